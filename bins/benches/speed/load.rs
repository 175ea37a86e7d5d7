//! Clients that cost little, since they share the cores with what they measure.

use agentbean_contracts::{ChannelId, SendMessage};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::TcpStream,
};
use tokio_tungstenite::{
    WebSocketStream, client_async_with_config,
    tungstenite::{client::IntoClientRequest, protocol::WebSocketConfig},
};

/// A hub or a baseline.
#[derive(Clone)]
pub struct Target {
    pub pid: u32,
    pub port: u16,
    pub token: String,
}

pub type Socket = WebSocketStream<TcpStream>;

/// One kept-alive HTTP connection.
pub struct Http {
    stream: BufReader<TcpStream>,
    token: String,
    pub body: Vec<u8>,
}

impl Target {
    pub fn of(machine: &crate::Machine, hub: &crate::support::Running) -> Self {
        Self { pid: hub.pid(), port: hub.port(), token: machine.home().token().unwrap().unwrap() }
    }

    async fn stream(&self) -> TcpStream {
        let stream = TcpStream::connect(("127.0.0.1", self.port)).await.unwrap();
        stream.set_nodelay(true).unwrap();
        stream
    }

    pub async fn http(&self) -> Http {
        Http {
            stream: BufReader::new(self.stream().await),
            token: self.token.clone(),
            body: Vec::new(),
        }
    }

    pub async fn socket(&self) -> Socket {
        let mut request = "ws://127.0.0.1/api/v1/socket".into_client_request().unwrap();
        request
            .headers_mut()
            .insert("authorization", format!("Bearer {}", self.token).parse().unwrap());
        let config = WebSocketConfig::default().read_buffer_size(4096);
        client_async_with_config(request, self.stream().await, Some(config)).await.unwrap().0
    }
}

impl Http {
    pub async fn post(&mut self, operation: &str, input: &str) {
        let (token, length) = (&self.token, input.len());
        let headers = format!(
            "host: 127.0.0.1\r\nauthorization: Bearer {token}\r\ncontent-type: application/json"
        );
        self.exchange(&format!("POST /api/v1/{operation} HTTP/1.1\r\n{headers}\r\ncontent-length: {length}\r\n\r\n{input}")).await;
    }

    /// Sends a request, and reads an answer that must be a success.
    pub async fn exchange(&mut self, request: &str) {
        self.stream.write_all(request.as_bytes()).await.unwrap();
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            assert!(self.stream.read_line(&mut head).await.unwrap() > 0);
        }
        let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
        self.body.resize(length.parse().unwrap(), 0);
        self.stream.read_exact(&mut self.body).await.unwrap();
        assert!(head.starts_with("HTTP/1.1 200"), "{head}{}", String::from_utf8_lossy(&self.body));
    }
}

const WORDS: &str = "the build fails after we merge this branch, so please check why `parse_config` returns \
    None on Windows. 刷新令牌 怎么实现 这个测试 **done** https://ci.example/run/4821 \"quoted\" let x = y?; 🎉\n";

/// Mostly short chat in English, Chinese and code, one in 20 long, one in 20 with a mention. Its
/// client id is random, the worst case for an index.
pub fn varied_message(random: &mut fastrand::Rng, channel: ChannelId) -> SendMessage {
    static VOCABULARY: std::sync::LazyLock<Vec<&str>> =
        std::sync::LazyLock::new(|| WORDS.split_inclusive(' ').collect());
    let length = if random.u8(..20) == 0 { random.usize(100..400) } else { random.usize(2..30) };
    let mut body = String::from(if random.u8(..20) == 0 { "@admin " } else { "so " });
    body.extend((0..length).map(|_| VOCABULARY[random.usize(..VOCABULARY.len())]));
    SendMessage {
        client_message_id: Some(format!("{:032x}", random.u128(..))),
        ..SendMessage::new(channel, body)
    }
}
