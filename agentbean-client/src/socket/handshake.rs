//! Opening the WebSocket through `reqwest`, so that TLS and proxies are set up in one place.

use agentbean_contracts::{Ack, Done};
use reqwest::{Method, StatusCode, Upgraded, header};
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{
        handshake::client::generate_key,
        protocol::{Role, WebSocketConfig},
    },
};

use crate::{Client, Error, http::TIMEOUT};

pub(super) type Socket = WebSocketStream<Upgraded>;

pub(super) async fn open(client: &Client) -> Result<Socket, Error> {
    tokio::time::timeout(TIMEOUT, upgrade(client))
        .await
        .map_err(|elapsed| client.unreachable(&elapsed))?
}

async fn upgrade(client: &Client) -> Result<Socket, Error> {
    let unreachable = |error| client.unreachable(&error as &reqwest::Error);
    let request = client
        .request(Method::GET, "socket")
        .header(header::CONNECTION, "upgrade")
        .header(header::UPGRADE, "websocket")
        .header(header::SEC_WEBSOCKET_VERSION, "13")
        .header(header::SEC_WEBSOCKET_KEY, generate_key());
    let response = request.send().await.map_err(unreachable)?;
    let status = response.status();
    if status != StatusCode::SWITCHING_PROTOCOLS {
        let ack =
            serde_json::from_slice::<Ack<Done>>(&response.bytes().await.map_err(unreachable)?);
        // Anything but the hub's own refusal is a proxy's page, shown while the hub is away.
        let away =
            || Error::Unreachable { url: client.url().to_owned(), cause: status.to_string() };
        return Err(ack.ok().and_then(|ack| ack.error).map_or_else(away, Error::Refused));
    }
    // A device may be given many long requests at once. The hub bounds each of them.
    let config = WebSocketConfig::default()
        .read_buffer_size(16 * 1024)
        .max_frame_size(None)
        .max_message_size(None);
    Ok(WebSocketStream::from_raw_socket(
        response.upgrade().await.map_err(unreachable)?,
        Role::Client,
        Some(config),
    )
    .await)
}
