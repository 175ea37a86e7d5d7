//! JSON-RPC on standard input and output.

use std::{
    io::{self, Write},
    path::PathBuf,
    process,
    sync::mpsc,
    thread,
};

use serde_json::{Value, json};

use super::log::{self, Received};

/// A result, or an error's code and message.
pub(super) type Answer = Result<Value, (i32, String)>;

/// Reads and logs messages on a thread of their own, so that a cancel is seen during a turn.
pub(super) fn listen(log: Option<PathBuf>) -> mpsc::Receiver<Value> {
    let (sender, inbox) = mpsc::channel();
    thread::spawn(move || -> io::Result<()> {
        for line in io::stdin().lines() {
            let Ok(message) = serde_json::from_str::<Value>(&line?) else { continue };
            if let (Some(file), Some(received)) = (&log, received(&message)) {
                log::append(file, &received).inspect_err(|error| eprintln!("--log: {error}"))?;
            }
            sender.send(message).map_err(io::Error::other)?;
        }
        Ok(())
    });
    inbox
}

pub(super) fn received(message: &Value) -> Option<Received> {
    let method = message["method"].as_str()?.to_owned();
    Some(Received { pid: process::id(), method, params: message["params"].clone() })
}

pub(super) fn send_line(line: impl Into<Vec<u8>>) -> io::Result<()> {
    let mut line = line.into();
    line.push(b'\n');
    io::stdout().write_all(&line)
}

pub(super) fn respond(id: &Value, answer: Answer) -> io::Result<()> {
    let response = match answer {
        Ok(result) => json!({"jsonrpc": "2.0", "id": id, "result": result}),
        Err((code, message)) => {
            json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}})
        }
    };
    send_line(response.to_string())
}

/// The frame of a session update.
pub(super) fn update(session_id: &str, update: &Value) -> String {
    let params = json!({"sessionId": session_id, "update": update});
    json!({"jsonrpc": "2.0", "method": "session/update", "params": params}).to_string()
}

/// An update that carries text from `user_message`, `agent_message` or `agent_thought`.
pub(super) fn chunk(source: &str, text: &str) -> Value {
    json!({"sessionUpdate": format!("{source}_chunk"), "content": {"type": "text", "text": text}})
}
