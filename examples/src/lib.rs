//! One small program for each way to embed AgentBean.
