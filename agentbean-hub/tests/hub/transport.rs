use agentbean_contracts::{limits::*, *};
use agentbean_testkit::hub::TestHub;
use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream, tungstenite::client::IntoClientRequest};

use crate::world::*;

type Socket = WebSocketStream<MaybeTlsStream<tokio::net::TcpStream>>;

/// The administrator's socket, with no help from the typed client.
pub async fn socket(hub: &TestHub) -> Socket {
    let mut request =
        format!("{}/api/v1/socket", hub.url().replace("http", "ws")).into_client_request().unwrap();
    request
        .headers_mut()
        .insert("authorization", format!("Bearer {}", hub.admin().token).parse().unwrap());
    tokio_tungstenite::connect_async(request).await.unwrap().0
}

pub async fn subscribe(socket: &mut Socket, team_id: TeamId) {
    let call = json!({ "id": 1, "operation": "event:subscribe", "input": { "teamId": team_id } });
    socket.send(call.to_string().into()).await.unwrap();
    socket.next().await.unwrap().unwrap();
}

#[tokio::test]
async fn bad_input_gets_a_code_and_a_message_that_names_the_cause() {
    let hub = TestHub::start().await.unwrap();
    let send =
        |body: Value| json!({ "channelId": hub.channel(), "body": body }).to_string().into_bytes();
    let history =
        |paging: &str| format!(r#"{{"channelId":"{}",{paging}}}"#, hub.channel()).into_bytes();
    for (operation, body, status, code, cause) in [
        ("message:send", b"{\"body\": ".to_vec(), 400, "invalid_input", "not valid JSON"),
        ("message:send", b"{\"body\": \"\xff\"}".to_vec(), 400, "invalid_input", "unicode"),
        (
            "message:send",
            b"{\"body\": \"\\ud83d\"}".to_vec(),
            400,
            "invalid_input",
            "not valid JSON",
        ),
        (
            "channel:history",
            history(&format!("\"x\":{}", "[".repeat(100_000))),
            400,
            "invalid_input",
            "recursion",
        ),
        ("message:send", b"{}".to_vec(), 400, "invalid_input", "channelId"),
        (
            "message:send",
            br#"{"channelId":"all","body":"x"}"#.to_vec(),
            400,
            "invalid_input",
            "chn_",
        ),
        ("message:send", send(json!(7)), 400, "invalid_input", "body"),
        ("message:send", send(json!(" \n")), 400, "invalid_input", "empty"),
        ("message:send", send(json!("a\0b")), 400, "invalid_input", "NUL"),
        ("message:send", send(json!("x".repeat(MESSAGE_BYTES + 1))), 413, "too_large", "262144"),
        ("message:send", vec![b' '; 4 * REQUEST_BYTES], 413, "too_large", "2097152"),
        ("channel:history", history(r#""cursor":"x""#), 400, "invalid_input", "nextCursor"),
        ("channel:history", history(r#""limit":0"#), 400, "invalid_input", "limit"),
        ("dispatch:cancel", Vec::new(), 400, "invalid_input", "dispatchId or a channelId"),
        ("message:shout", Vec::new(), 404, "unknown_operation", "openapi.json"),
        ("message/send", Vec::new(), 404, "unknown_operation", "openapi.json"),
    ] {
        let (actual, ack) =
            outcome(post(&hub, operation).bearer_auth(&hub.admin().token).body(body)).await;
        assert_eq!(
            (actual, &ack["ok"], &ack["error"]["code"]),
            (status, &json!(false), &json!(code)),
            "{ack}"
        );
        assert!(ack["error"]["message"].as_str().unwrap().contains(cause), "{ack}");
    }
    assert_eq!(hub.client().call(ChannelHistory::new(hub.channel())).await.unwrap().items, []);
}

#[tokio::test]
async fn json_as_editors_save_it_and_the_longest_message_are_accepted() {
    let hub = TestHub::start().await.unwrap();
    let saved = format!(
        "\u{feff}{{\r\n  \"channelId\": \"{}\",\r\n  \"body\": \"hi\"\r\n}}\r\n\r\n",
        hub.channel()
    );
    assert_eq!(
        outcome(post(&hub, "message%3Asend").bearer_auth(&hub.admin().token).body(saved)).await.1["data"]
            ["body"],
        "hi"
    );
    let escaped = "\u{1}".repeat(MESSAGE_BYTES);
    assert_eq!(hub.send(&escaped).await.unwrap().message.body, escaped);
}

#[tokio::test]
async fn an_idempotency_key_repeats_the_first_answer_even_after_a_restart() {
    let mut hub = TestHub::start().await.unwrap();
    let create = async |hub: &TestHub, name| {
        let body = json!({ "teamId": hub.admin().team_id, "name": name }).to_string();
        outcome(
            post(hub, "channel:create")
                .bearer_auth(&hub.admin().token)
                .header("idempotency-key", "k1")
                .body(body),
        )
        .await
    };
    let first = create(&hub, "design").await;
    hub.restart().await.unwrap();
    assert_eq!((first.0, create(&hub, "design").await), (200, first.clone()));
    assert_eq!(create(&hub, "other").await.0, 409);
}

#[tokio::test]
async fn a_socket_answers_bad_frames_and_goes_on() {
    let hub = TestHub::start().await.unwrap();
    let mut socket = socket(&hub).await;
    for (frame, id, code) in [
        ("{", json!(null), json!("invalid_input")),
        (r#"{"id":1,"operation":"nope"}"#, json!(1), json!("unknown_operation")),
        (r#"{"id":2,"operation":"message:send","input":{}}"#, json!(2), json!("invalid_input")),
        (r#"{"id":3,"operation":"auth:whoami"}"#, json!(3), json!(null)),
    ] {
        socket.send(frame.into()).await.unwrap();
        let frame: Value =
            serde_json::from_slice(&socket.next().await.unwrap().unwrap().into_data()).unwrap();
        assert_eq!(
            (&frame["answer"]["id"], &frame["answer"]["ack"]["error"]["code"]),
            (&id, &code)
        );
    }

    let (connection, _) = hub.client().connect(hub.admin().team_id, None);
    assert_eq!(
        code(connection.call(SendMessage::new(hub.channel(), "x".repeat(REQUEST_BYTES))).await),
        ErrorCode::TooLarge
    );
}

#[tokio::test]
async fn health_and_the_openapi_document_need_no_credential() {
    let hub = TestHub::start().await.unwrap();
    let get = |path| {
        outcome(
            reqwest::Client::builder()
                .no_proxy()
                .build()
                .unwrap()
                .get(format!("{}{path}", hub.url())),
        )
    };
    assert_eq!(get("/health").await.1["ok"], true);
    let document = get("/api/v1/openapi.json").await.1;
    assert_eq!(document["paths"].as_object().unwrap().len(), OPERATIONS.len());
    for operation in OPERATIONS {
        assert!(
            document["paths"][format!("/api/v1/{}", operation.name)]["post"]["description"]
                .is_string()
        );
    }
    let text = document.to_string();
    for reference in text.split("\"$ref\":\"#").skip(1) {
        assert!(
            document.pointer(reference.split('"').next().unwrap()).is_some(),
            "{reference:.60}"
        );
    }
}
