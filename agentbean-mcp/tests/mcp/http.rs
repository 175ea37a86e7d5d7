//! The tools over HTTP, mounted in axum.

use std::net::SocketAddr;

use agentbean_contracts::limits::REQUEST_BYTES;
use agentbean_mcp::{HttpService, gateway::GUIDANCE, rmcp::model::ProtocolVersion};
use axum::{Router, body::Body, extract::Request};
use serde_json::{Value, json};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
    sync::mpsc,
};
use tokio_util::sync::CancellationToken;

use crate::{Call, backend, request, soon, tool_call};

async fn serve(stopped: CancellationToken) -> (SocketAddr, mpsc::UnboundedReceiver<Call>) {
    let ((backend, calls), service) = (backend(), HttpService::new(stopped));
    let handle =
        async move |request: Request| service.handle(backend, request).await.map(Body::new);
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(axum::serve(listener, Router::new().fallback(handle)).into_future());
    (address, calls)
}

/// Sends a message as that version of the protocol has it, under a name that is not loopback's.
async fn post(address: SocketAddr, version: &str, mut message: Value) -> TcpStream {
    let mut head = format!("mcp-protocol-version: {version}\r\n");
    if version >= "2026" {
        message["params"]["_meta"] = json!({
            "io.modelcontextprotocol/protocolVersion": version,
            "io.modelcontextprotocol/clientCapabilities": {},
        });
        head += &format!("mcp-method: {}\r\n", message["method"].as_str().unwrap());
        head.extend(message["params"]["name"].as_str().map(|name| format!("mcp-name: {name}\r\n")));
    }
    let body = message.to_string();
    let text = format!(
        "POST /mcp HTTP/1.1\r\nhost: hub.example\r\nconnection: close\r\n{head}\
         accept: application/json, text/event-stream\r\ncontent-type: application/json\r\n\
         content-length: {}\r\n\r\n{body}",
        body.len()
    );
    let mut stream = TcpStream::connect(address).await.unwrap();
    stream.write_all(text.as_bytes()).await.unwrap();
    stream
}

async fn result(mut stream: TcpStream) -> Value {
    let mut text = String::new();
    soon(stream.read_to_string(&mut text)).await.unwrap();
    let (head, body) = text.split_once("\r\n\r\n").unwrap();
    assert!(head.contains("application/json") && !head.contains("mcp-session-id"), "{text}");
    serde_json::from_str::<Value>(body).unwrap()["result"].take()
}

fn versions() -> impl Iterator<Item = &'static str> {
    ProtocolVersion::KNOWN_VERSIONS.iter().map(ProtocolVersion::as_str)
}

#[tokio::test]
async fn every_version_lists_and_calls_without_a_session() {
    let (address, mut calls) = serve(CancellationToken::new()).await;
    for version in versions() {
        let client = json!({ "name": "test", "version": "1" });
        let hello = json!({ "protocolVersion": version, "capabilities": {}, "clientInfo": client });
        let opening = match version {
            _ if version < "2026" => request("initialize", hello),
            _ => request("server/discover", json!({})),
        };
        let opened = result(post(address, version, opening).await).await;
        assert_eq!(opened["instructions"], GUIDANCE, "{version}");
        assert!(version >= "2026" || opened["protocolVersion"] == version);

        let listed = result(post(address, version, request("tools/list", json!({}))).await).await;
        assert_eq!(listed["tools"].as_array().unwrap().len(), 12, "{version}");

        let stream = post(address, version, tool_call("register", json!({}))).await;
        soon(calls.recv()).await.unwrap().answer.send(r#"{"ok":true}"#.into()).unwrap();
        assert_eq!(result(stream).await["isError"], false, "{version}");
    }
}

#[tokio::test]
async fn a_call_is_dropped_when_its_client_goes_away() {
    let (address, mut calls) = serve(CancellationToken::new()).await;
    for version in versions() {
        let stream = post(address, version, tool_call("wait_for_message", json!({}))).await;
        let mut call = soon(calls.recv()).await.unwrap();
        drop(stream);
        soon(call.answer.closed()).await;
    }
}

#[tokio::test]
async fn a_call_is_dropped_when_the_service_stops() {
    let stopped = CancellationToken::new();
    let (address, mut calls) = serve(stopped.clone()).await;
    let _stream = post(address, "2025-11-25", tool_call("wait_for_message", json!({}))).await;
    let mut call = soon(calls.recv()).await.unwrap();
    stopped.cancel();
    soon(call.answer.closed()).await;
}

#[tokio::test]
async fn a_body_past_the_limit_or_with_half_a_surrogate_pair_is_refused() {
    let cut = tool_call("send_message", json!({ "content": "CUT" })).to_string();
    for (body, status) in
        [(" ".repeat(REQUEST_BYTES + 1), 413), (cut.replace("CUT", r"\ud83d"), 400)]
    {
        let (backend, calls) = backend();
        let request = Request::post("/mcp")
            .header("host", "localhost")
            .header("accept", "application/json, text/event-stream")
            .header("content-type", "application/json")
            .body(Body::from(body));
        let service = HttpService::new(CancellationToken::new());
        let response = soon(service.handle(backend, request.unwrap())).await;
        assert_eq!((response.status().as_u16(), calls.len()), (status, 0));
    }
}
