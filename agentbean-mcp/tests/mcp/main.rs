//! The tools, as a host sees them.

#![expect(clippy::unwrap_used, reason = "helpers of tests")]

#[cfg(feature = "http")]
mod http;
mod schemas;
mod stream;

use std::sync::Arc;

use agentbean_mcp::Backend;
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};

/// A call that has reached the backend. `answer` closes when the call is dropped.
struct Call {
    operation: &'static str,
    input: Value,
    answer: oneshot::Sender<String>,
}

struct Recorder(mpsc::UnboundedSender<Call>);

#[async_trait::async_trait]
impl Backend for Recorder {
    async fn call(&self, operation: &'static str, input: Vec<u8>) -> String {
        let (answer, answered) = oneshot::channel();
        let input = serde_json::from_slice(&input).unwrap();
        self.0.send(Call { operation, input, answer }).unwrap();
        answered.await.unwrap()
    }
}

fn backend() -> (Arc<dyn Backend>, mpsc::UnboundedReceiver<Call>) {
    let (sender, calls) = mpsc::unbounded_channel();
    (Arc::new(Recorder(sender)), calls)
}

fn request(method: &str, params: Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params })
}

fn tool_call(tool: &str, arguments: Value) -> Value {
    request("tools/call", json!({ "name": format!("agentbridge_{tool}"), "arguments": arguments }))
}

async fn soon<T>(future: impl Future<Output = T>) -> T {
    tokio::time::timeout(std::time::Duration::from_secs(60), future).await.unwrap()
}
