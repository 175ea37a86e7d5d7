//! The AgentBean server as a library: operations, events and an axum router.
