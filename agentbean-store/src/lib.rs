//! Storage for the AgentBean hub: transactions, an event log and SQLite with group commit.
