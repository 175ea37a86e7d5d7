//! The hub through its typed client and its raw transports, on real SQLite.

#![expect(clippy::unwrap_used, reason = "helpers of tests")]

mod agents;
mod approvals;
mod authorization;
mod dispatches;
mod events;
mod messages;
mod sessions;
mod sign_in;
mod transport;
mod world;
