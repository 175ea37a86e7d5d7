//! Typed client for an AgentBean hub, with a reconnecting event stream.
