//! The testkit's integration tests.

#![allow(clippy::unwrap_used, reason = "a test's helpers fail by panicking, as the test does")]

mod dialects;
mod model;
mod scripted_model;
