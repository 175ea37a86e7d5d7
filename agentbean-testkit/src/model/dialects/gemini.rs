//! Google's Gemini API.

use axum::response::sse::Event;
use serde_json::{Value, json};

use super::{Dialect, Reply, TOKENS, Tool, Turn, Wire, event, items, text_of};

pub struct Gemini {
    serial: usize,
}

impl Gemini {
    fn response(&self, parts: &[Value]) -> Value {
        json!({
            "responseId": format!("response-{}", self.serial),
            "candidates": [{ "index": 0, "content": { "role": "model", "parts": parts } }],
        })
    }

    fn last_response(&self, text: &str, reply: &Reply) -> Value {
        let mut parts = vec![json!({ "text": text })];
        parts.extend(
            reply
                .call
                .iter()
                .map(|call| json!({ "functionCall": { "name": call.name, "args": call.input } })),
        );
        let mut response = self.response(&parts);
        response["candidates"][0]["finishReason"] = json!("STOP");
        response["usageMetadata"] = json!({ "promptTokenCount": TOKENS, "candidatesTokenCount": TOKENS, "totalTokenCount": 2 * TOKENS });
        response
    }
}

impl Wire for Gemini {
    const DIALECT: Dialect = Dialect::Gemini;

    fn turns(body: &Value) -> Vec<Turn> {
        let mut turns = Vec::new();
        for content in items(&body["contents"]) {
            let parts = &content["parts"];
            if content["role"] == "model" {
                turns.push(Turn::Assistant { text: text_of(parts) });
                continue;
            }
            let results = items(parts).filter_map(|part| part["functionResponse"].get("response"));
            turns.extend(results.map(|result| {
                let error = result.get("error");
                Turn::ToolResult {
                    text: text_of(error.unwrap_or(&result["output"])),
                    failed: error.is_some(),
                }
            }));
            turns.extend(Turn::user(&text_of(parts)));
        }
        turns
    }

    fn tools(body: &Value) -> Vec<Tool<'_>> {
        items(&body["tools"])
            .flat_map(|group| items(&group["functionDeclarations"]))
            .filter_map(|tool| {
                let schema = tool.get("parametersJsonSchema").unwrap_or(&tool["parameters"]);
                Some(Tool { name: tool["name"].as_str()?, schema })
            })
            .collect()
    }

    fn new(serial: usize, _model: String) -> Self {
        Self { serial }
    }

    fn opening(&self) -> Vec<Event> {
        Vec::new()
    }

    fn text(&self, text: &str) -> Event {
        event(&self.response(&[json!({ "text": text })]))
    }

    fn closing(&self, reply: &Reply) -> Vec<Event> {
        vec![event(&self.last_response("", reply))]
    }

    fn whole(&self, reply: &Reply) -> Value {
        self.last_response(&reply.whole_text(), reply)
    }
}
