//! The binaries, as a user runs them.

#![expect(clippy::unwrap_used, clippy::expect_used, reason = "helpers of tests")]

mod commands;
mod crashes;
#[cfg(unix)]
mod processes;
mod starting;
#[path = "../support/mod.rs"]
mod support;
#[cfg(target_os = "linux")]
mod terminal;
