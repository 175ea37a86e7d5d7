//! OpenAI's Chat Completions API.

use axum::response::sse::Event;
use serde_json::{Value, json};

use super::{Dialect, Reply, TOKENS, Tool, Turn, Wire, event, items, text_of};

pub struct ChatCompletions {
    serial: usize,
    model: String,
}

impl ChatCompletions {
    fn completion(&self, object: &str, choice: &Value) -> Value {
        let mut completion = json!({
            "object": object,
            "id": format!("chatcmpl-{}", self.serial),
            "created": 0,
            "model": self.model,
            "choices": [choice],
        });
        if !choice["finish_reason"].is_null() {
            completion["usage"] = json!({ "prompt_tokens": TOKENS, "completion_tokens": TOKENS, "total_tokens": 2 * TOKENS });
        }
        completion
    }

    fn chunk(&self, delta: &Value, finish_reason: Option<&str>) -> Event {
        let choice = json!({ "index": 0, "delta": delta, "finish_reason": finish_reason });
        event(&self.completion("chat.completion.chunk", &choice))
    }

    fn tool_calls(&self, reply: &Reply) -> Option<Value> {
        let call = reply.call.as_ref()?;
        Some(json!([{
            "index": 0,
            "type": "function",
            "id": format!("call_{}", self.serial),
            "function": { "name": call.name, "arguments": call.input.to_string() },
        }]))
    }
}

impl Wire for ChatCompletions {
    const DIALECT: Dialect = Dialect::ChatCompletions;

    fn turns(body: &Value) -> Vec<Turn> {
        let turn = |message: &Value| {
            let text = text_of(&message["content"]);
            match message["role"].as_str()? {
                "user" => Turn::user(&text),
                "assistant" => Some(Turn::Assistant { text }),
                "tool" => Some(Turn::unflagged_result(text)),
                _ => None,
            }
        };
        items(&body["messages"]).filter_map(turn).collect()
    }

    fn tools(body: &Value) -> Vec<Tool<'_>> {
        items(&body["tools"])
            .map(|tool| &tool["function"])
            .filter_map(|tool| {
                Some(Tool { name: tool["name"].as_str()?, schema: &tool["parameters"] })
            })
            .collect()
    }

    fn new(serial: usize, model: String) -> Self {
        Self { serial, model }
    }

    fn opening(&self) -> Vec<Event> {
        vec![self.chunk(&json!({ "role": "assistant" }), None)]
    }

    fn text(&self, text: &str) -> Event {
        self.chunk(&json!({ "content": text }), None)
    }

    fn closing(&self, reply: &Reply) -> Vec<Event> {
        let call =
            self.tool_calls(reply).map(|calls| self.chunk(&json!({ "tool_calls": calls }), None));
        let finish = self.chunk(&json!({}), Some(finish_reason(reply)));
        call.into_iter().chain([finish, Event::default().data("[DONE]")]).collect()
    }

    fn whole(&self, reply: &Reply) -> Value {
        let message = json!({ "role": "assistant", "content": reply.whole_text(), "tool_calls": self.tool_calls(reply) });
        let choice =
            json!({ "index": 0, "message": message, "finish_reason": finish_reason(reply) });
        self.completion("chat.completion", &choice)
    }
}

fn finish_reason(reply: &Reply) -> &'static str {
    if reply.call.is_some() { "tool_calls" } else { "stop" }
}
