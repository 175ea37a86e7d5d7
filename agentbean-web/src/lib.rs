//! The AgentBean web UI and a router that serves it.
