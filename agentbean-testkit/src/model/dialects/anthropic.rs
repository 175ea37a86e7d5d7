//! Anthropic's Messages API.

use axum::response::sse::Event;
use serde_json::{Value, json};

use super::{Dialect, Reply, TOKENS, Tool, Turn, Wire, items, named_event, text_of};

pub struct Anthropic {
    serial: usize,
    model: String,
}

impl Anthropic {
    fn message(&self, content: &[Value], stop_reason: Option<&str>) -> Value {
        json!({
            "type": "message",
            "id": format!("msg_{}", self.serial),
            "role": "assistant",
            "model": self.model,
            "content": content,
            "stop_reason": stop_reason,
            "usage": { "input_tokens": TOKENS, "output_tokens": TOKENS },
        })
    }

    fn tool_use(&self, name: &str, input: &Value) -> Value {
        json!({ "type": "tool_use", "id": format!("toolu_{}", self.serial), "name": name, "input": input })
    }
}

impl Wire for Anthropic {
    const DIALECT: Dialect = Dialect::Anthropic;

    fn turns(body: &Value) -> Vec<Turn> {
        let mut turns = Vec::new();
        for message in items(&body["messages"]) {
            let content = &message["content"];
            if message["role"] == "assistant" {
                turns.push(Turn::Assistant { text: text_of(content) });
            } else if message["role"] == "user" {
                let results = items(content).filter(|block| block["type"] == "tool_result");
                turns.extend(results.map(|result| Turn::ToolResult {
                    text: text_of(&result["content"]),
                    failed: result["is_error"] == true,
                }));
                turns.extend(Turn::user(&text_of(content)));
            }
        }
        turns
    }

    fn tools(body: &Value) -> Vec<Tool<'_>> {
        items(&body["tools"])
            .filter_map(|tool| {
                Some(Tool { name: tool["name"].as_str()?, schema: &tool["input_schema"] })
            })
            .collect()
    }

    fn new(serial: usize, model: String) -> Self {
        Self { serial, model }
    }

    fn opening(&self) -> Vec<Event> {
        vec![
            named_event(&json!({ "type": "message_start", "message": self.message(&[], None) })),
            block_start(0, &json!({ "type": "text", "text": "" })),
        ]
    }

    fn text(&self, text: &str) -> Event {
        block_delta(0, &json!({ "type": "text_delta", "text": text }))
    }

    fn closing(&self, reply: &Reply) -> Vec<Event> {
        let mut events = vec![block_stop(0)];
        if let Some(call) = &reply.call {
            let input =
                json!({ "type": "input_json_delta", "partial_json": call.input.to_string() });
            events.push(block_start(1, &self.tool_use(&call.name, &json!({}))));
            events.extend([block_delta(1, &input), block_stop(1)]);
        }
        events.push(named_event(&json!({
            "type": "message_delta",
            "delta": { "stop_reason": stop_reason(reply) },
            "usage": { "output_tokens": TOKENS },
        })));
        events.push(named_event(&json!({ "type": "message_stop" })));
        events
    }

    fn whole(&self, reply: &Reply) -> Value {
        let mut content = vec![json!({ "type": "text", "text": reply.whole_text() })];
        content.extend(reply.call.iter().map(|call| self.tool_use(&call.name, &call.input)));
        self.message(&content, Some(stop_reason(reply)))
    }
}

fn stop_reason(reply: &Reply) -> &'static str {
    if reply.call.is_some() { "tool_use" } else { "end_turn" }
}

fn block_start(index: u8, block: &Value) -> Event {
    named_event(&json!({ "type": "content_block_start", "index": index, "content_block": block }))
}

fn block_delta(index: u8, delta: &Value) -> Event {
    named_event(&json!({ "type": "content_block_delta", "index": index, "delta": delta }))
}

fn block_stop(index: u8) -> Event {
    named_event(&json!({ "type": "content_block_stop", "index": index }))
}
