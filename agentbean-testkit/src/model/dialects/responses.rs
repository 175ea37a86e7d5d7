//! OpenAI's Responses API.

use axum::response::sse::Event;
use serde_json::{Value, json};

use super::{Dialect, Reply, TOKENS, Tool, Turn, Wire, items, named_event, text_of};

pub struct Responses {
    serial: usize,
    model: String,
}

impl Responses {
    fn response(&self, status: &str, output: &[Value]) -> Value {
        json!({
            "object": "response",
            "id": format!("resp_{}", self.serial),
            "model": self.model,
            "status": status,
            "output": output,
            "usage": { "input_tokens": TOKENS, "output_tokens": TOKENS, "total_tokens": 2 * TOKENS },
        })
    }

    fn message_id(&self) -> String {
        format!("msg_{}", self.serial)
    }

    fn message(&self, text: &str) -> Value {
        let content = json!([{ "type": "output_text", "text": text }]);
        json!({ "type": "message", "id": self.message_id(), "role": "assistant", "content": content })
    }

    fn call(&self, reply: &Reply) -> Option<Value> {
        let call = reply.call.as_ref()?;
        let (kind, field, input) = match call.input.as_str() {
            Some(free_form) => ("custom_tool_call", "input", free_form.to_owned()),
            None => ("function_call", "arguments", call.input.to_string()),
        };
        Some(
            json!({ "type": kind, "call_id": format!("call_{}", self.serial), "name": call.name, field: input }),
        )
    }
}

impl Wire for Responses {
    const DIALECT: Dialect = Dialect::Responses;

    fn turns(body: &Value) -> Vec<Turn> {
        if let Some(prompt) = body["input"].as_str() {
            return Turn::user(prompt).into_iter().collect();
        }
        let turn = |item: &Value| match item["role"].as_str().or(item["type"].as_str())? {
            "user" => Turn::user(&text_of(&item["content"])),
            "assistant" => Some(Turn::Assistant { text: text_of(&item["content"]) }),
            "function_call_output" | "custom_tool_call_output" => {
                Some(Turn::unflagged_result(text_of(&item["output"])))
            }
            _ => None,
        };
        items(&body["input"]).filter_map(turn).collect()
    }

    fn tools(body: &Value) -> Vec<Tool<'_>> {
        items(&body["tools"])
            .filter_map(|tool| {
                Some(Tool { name: tool["name"].as_str()?, schema: &tool["parameters"] })
            })
            .collect()
    }

    fn new(serial: usize, model: String) -> Self {
        Self { serial, model }
    }

    fn opening(&self) -> Vec<Event> {
        let response = self.response("in_progress", &[]);
        vec![
            named_event(&json!({ "type": "response.created", "response": response })),
            item_event("response.output_item.added", 0, &self.message("")),
        ]
    }

    fn text(&self, text: &str) -> Event {
        named_event(&json!({
            "type": "response.output_text.delta",
            "item_id": self.message_id(),
            "output_index": 0,
            "content_index": 0,
            "delta": text,
        }))
    }

    fn closing(&self, reply: &Reply) -> Vec<Event> {
        let mut events =
            vec![item_event("response.output_item.done", 0, &self.message(&reply.whole_text()))];
        if let Some(call) = self.call(reply) {
            events.push(item_event("response.output_item.added", 1, &call));
            events.push(item_event("response.output_item.done", 1, &call));
        }
        events.push(named_event(
            &json!({ "type": "response.completed", "response": self.whole(reply) }),
        ));
        events
    }

    fn whole(&self, reply: &Reply) -> Value {
        let mut output = vec![self.message(&reply.whole_text())];
        output.extend(self.call(reply));
        self.response("completed", &output)
    }
}

fn item_event(kind: &str, index: u8, item: &Value) -> Event {
    named_event(&json!({ "type": kind, "output_index": index, "item": item }))
}
