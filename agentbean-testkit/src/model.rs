//! A scripted language model on loopback, which real coding agents take for their provider.
//!
//! A [`Marker`] in the newest user message chooses the reply; the order of requests plays no part.
//! Of several markers the last wins, so a prompt may quote earlier messages before its request.
//!
//! | Marker | The model |
//! |---|---|
//! | `{{say TEXT}}` | streams `TEXT`, word by word |
//! | `{{write PATH with TEXT}}` | says [`WRITING`], calls the agent's write tool, then says [`DONE`] or [`REFUSED`] |
//! | `{{run COMMAND}}` | says [`RUNNING`], calls the agent's shell tool, then says [`DONE`] or [`REFUSED`] |
//! | `{{call TOOL JSON}}` | says [`CALLING`], calls the MCP tool, then says [`RETURNED`] or [`FAILED`] and its result |
//! | `{{hold}}` | says [`HOLDING`], waits for [`ModelServer::release`], then says [`RELEASED`] |
//! | `{{recall WORD}}` | says [`RECALL_SAID`], [`RECALL_HEARD`] or [`RECALL_UNKNOWN`] |
//! | `{{fail STATUS}}` | answers with that HTTP status, from 400 to 599 |
//! | none | says [`GREETING`] |
//!
//! A request that offers no tools is an agent asking for a title or a summary. It gets
//! [`GREETING`], whatever it quotes.
//!
//! The server speaks each [`Dialect`], streamed or not. For tests in other languages it also has
//! `POST /control/release`, `GET /control/held` and `GET /control/requests`, which answer in JSON
//! what the methods of those names do.
//!
//! ```
//! use agentbean_testkit::model::{Marker, ModelServer};
//!
//! # #[tokio::main]
//! # async fn main() -> std::io::Result<()> {
//! let model = ModelServer::start().await?;
//! // Give the agent `model.url()` as its provider, and send it this prompt.
//! let prompt = format!("Take a note. {}", Marker::write("note.txt", "hello"));
//! assert_eq!(prompt, "Take a note. {{write note.txt with hello}}");
//! assert!(model.requests().is_empty());
//! # Ok(())
//! # }
//! ```

mod dialects;
mod holds;
mod marker;
mod request;
mod script;
mod server;
mod tools;

pub use marker::Marker;
pub use request::{Dialect, ModelRequest, Turn};
pub use script::{
    CALLING, DONE, FAILED, GREETING, HOLDING, NO_TOOL, RECALL_HEARD, RECALL_SAID, RECALL_UNKNOWN,
    REFUSED, RELEASED, RETURNED, RUNNING, SEARCHING, WRITING,
};
pub use server::ModelServer;

/// The one model that `GET /v1/models` lists. Requests may name any model.
pub const MODEL_NAME: &str = "scripted";
