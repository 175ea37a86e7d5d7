//! A real bridge, driven as a host drives it.

use std::{path::Path, process::Stdio, time::Duration};

use agentbean_client::Home;
use agentbean_contracts::{Ack, ApiError, Operation};
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines},
    process::{Child, ChildStdin, ChildStdout, Command},
};

use crate::gateway;

/// Longer than the bridge waits for a hub, so that its own message is the one shown.
const PATIENCE: Duration = Duration::from_secs(35);

pub(super) struct Probe {
    input: ChildStdin,
    output: Lines<BufReader<ChildStdout>>,
    last_id: u32,
    _process: Child,
}

impl Probe {
    pub async fn start(bridge: &Path, home: &Home, identity: &str) -> Result<Self, String> {
        let mut process = Command::new(bridge)
            .args(["--identity", identity])
            .env("AGENTBEAN_HOME", home.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .kill_on_drop(true)
            .spawn()
            .map_err(broken)?;
        let pipes = process.stdin.take().zip(process.stdout.take());
        let (input, output) = pipes.ok_or_else(|| broken("it has no pipes"))?;
        let output = BufReader::new(output).lines();
        let mut probe = Self { input, output, last_id: 0, _process: process };

        let client = json!({"name": "agentbean-doctor", "version": env!("CARGO_PKG_VERSION")});
        let hello =
            json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client});
        probe.request("initialize", hello).await?;
        probe.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"})).await?;
        Ok(probe)
    }

    /// Calls the tool of an operation. The inner error is the tool's own.
    pub async fn call<O: Operation>(
        &mut self,
        input: O,
    ) -> Result<Result<O::Output, ApiError>, String> {
        let mut names = gateway::tools().iter().map(|tool| &tool.name);
        let name = names.find(|name| gateway::operation_of(name) == Some(O::NAME));
        let mut result =
            self.request("tools/call", json!({"name": name, "arguments": input})).await?;
        let ack = result.get_mut("structuredContent").map(Value::take).unwrap_or_default();
        Ok(serde_json::from_value::<Ack<O::Output>>(ack).map_err(broken)?.into_result())
    }

    async fn send(&mut self, message: Value) -> Result<(), String> {
        self.input.write_all(format!("{message}\n").as_bytes()).await.map_err(broken)
    }

    async fn request(&mut self, method: &str, params: Value) -> Result<Value, String> {
        self.last_id += 1;
        let id = self.last_id;
        self.send(json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})).await?;
        let line = tokio::time::timeout(PATIENCE, self.output.next_line()).await.map_err(broken)?;
        let line = line.map_err(broken)?.ok_or_else(|| broken("it ended without an answer"))?;
        let mut answer: Value = serde_json::from_str(&line).map_err(broken)?;
        answer.get_mut("result").map(Value::take).ok_or_else(|| broken(&line))
    }
}

fn broken(cause: impl std::fmt::Display) -> String {
    format!("agentbean-bridge does not work ({cause}); install AgentBean again")
}
