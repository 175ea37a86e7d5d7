//! The AgentBean daemon as a library: runs a hub's dispatches on local agents.
