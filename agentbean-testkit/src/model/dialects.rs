//! The providers' wire formats. Each reads a conversation and spells a reply; none decides.

mod anthropic;
mod chat_completions;
mod gemini;
mod responses;

use axum::response::sse::Event;
use serde_json::Value;

use super::script::Reply;
use super::tools::Tool;
use super::{Dialect, Turn};

pub(super) use anthropic::Anthropic;
pub(super) use chat_completions::ChatCompletions;
pub(super) use gemini::Gemini;
pub(super) use responses::Responses;

/// The size reported for every prompt and reply: so small that no agent compacts its history.
pub(super) const TOKENS: u32 = 10;

/// One reply in one dialect.
pub(super) trait Wire: Send + Sync {
    const DIALECT: Dialect;

    fn turns(body: &Value) -> Vec<Turn>;

    fn tools(body: &Value) -> Vec<Tool<'_>>;

    /// `serial` makes the reply's ids unique, since agents merge messages and calls that share one.
    fn new(serial: usize, model: String) -> Self;

    /// The events before the first text.
    fn opening(&self) -> Vec<Event>;

    fn text(&self, text: &str) -> Event;

    /// The events after the last text, with the tool call if there is one.
    fn closing(&self, reply: &Reply) -> Vec<Event>;

    /// The reply when it is not streamed.
    fn whole(&self, reply: &Reply) -> Value;
}

/// The elements of `list`; none if it is not an array.
fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// The text of content that is either a string or a list of parts.
fn text_of(content: &Value) -> String {
    match content.as_str() {
        Some(text) => text.to_owned(),
        None => {
            items(content).filter_map(|part| part["text"].as_str()).collect::<Vec<_>>().join("\n")
        }
    }
}

fn event(data: &Value) -> Event {
    Event::default().data(data.to_string())
}

/// An event that is named after its `type`.
fn named_event(data: &Value) -> Event {
    Event::default().event(data["type"].as_str().unwrap_or_default()).data(data.to_string())
}
