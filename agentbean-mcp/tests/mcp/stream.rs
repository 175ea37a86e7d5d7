//! The tools on a pair of pipes.

use agentbean_mcp::{gateway::Server, rmcp::service::serve_directly};
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream},
    sync::mpsc,
};

use crate::{Call, backend, soon, tool_call};

struct Host {
    pipe: BufReader<DuplexStream>,
    calls: mpsc::UnboundedReceiver<Call>,
}

impl Host {
    fn new() -> Self {
        let ((backend, calls), (pipe, transport)) = (backend(), tokio::io::duplex(1 << 16));
        tokio::spawn(serve_directly(Server::new(backend), transport, None).waiting());
        Self { pipe: BufReader::new(pipe), calls }
    }

    async fn send(&mut self, message: Value) {
        self.pipe.write_all(format!("{message}\n").as_bytes()).await.unwrap();
    }

    async fn call(&mut self, tool: &str, arguments: Value) -> Call {
        self.send(tool_call(tool, arguments)).await;
        soon(self.calls.recv()).await.unwrap()
    }

    async fn answer(&mut self) -> Value {
        let mut line = String::new();
        soon(self.pipe.read_line(&mut line)).await.unwrap();
        serde_json::from_str(&line).unwrap()
    }
}

#[tokio::test]
async fn a_result_is_the_ack_as_text_and_as_structure() {
    let mut host = Host::new();
    for ok in [true, false] {
        let call = host.call("read_file", json!({ "path": "a" })).await;
        assert_eq!((call.operation, call.input), ("project:read-file", json!({ "path": "a" })));
        let ack = json!({ "ok": ok, "auditEventId": "1" });
        call.answer.send(ack.to_string()).unwrap();
        let result = &host.answer().await["result"];
        assert_eq!(result["content"], json!([{ "type": "text", "text": ack.to_string() }]));
        assert_eq!((&result["structuredContent"], &result["isError"]), (&ack, &json!(!ok)));
    }
}

#[tokio::test]
async fn what_a_model_plainly_meant_is_passed_on() {
    for (tool, sent, meant) in [
        ("get_messages", json!({ "cursor": 7 }), json!({ "cursor": "7" })),
        (
            "wait_for_message",
            json!({ "cursor": "", "timeoutSeconds": 5.0 }),
            json!({ "timeoutSeconds": 5 }),
        ),
        ("list_files", json!({ "path": null, "recursive": "True" }), json!({ "recursive": true })),
        (
            "read_file",
            json!({ "startLine": "3", "lineCount": -1.5 }),
            json!({ "startLine": 3, "lineCount": -1.5 }),
        ),
        ("request_project_access", json!({ "scope": "File" }), json!({ "scope": "file" })),
        (
            "send_message",
            json!({ "to": "", "content": " 1 " }),
            json!({ "to": "", "content": " 1 " }),
        ),
    ] {
        assert_eq!(Host::new().call(tool, sent).await.input, meant);
    }
}

#[tokio::test]
async fn no_other_operation_can_be_named() {
    let mut host = Host::new();
    host.send(crate::request("tools/call", json!({ "name": "access:approve" }))).await;
    assert_eq!(host.answer().await["error"]["code"], -32602);
    assert!(host.calls.is_empty());
}

#[tokio::test]
async fn a_cancelled_call_is_dropped() {
    let mut host = Host::new();
    let mut call = host.call("wait_for_message", json!({})).await;
    let params = json!({ "requestId": 1 });
    host.send(json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": params }))
        .await;
    soon(call.answer.closed()).await;
}
