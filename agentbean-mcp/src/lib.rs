//! AgentBean's MCP tools, what serves them, and the set-up of the hosts that call them.

mod fields;
pub mod gateway;
#[cfg(feature = "http")]
mod http;

pub use gateway::{Backend, operation_of};
#[cfg(feature = "http")]
pub use http::HttpService;
pub use rmcp;
