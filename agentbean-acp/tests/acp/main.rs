//! The crate as its users see it, against the scripted agent.
#![allow(clippy::unwrap_used, clippy::panic)]

mod catalogue;
mod environment;
mod framing;
mod modes;
#[cfg(unix)]
mod processes;
mod rig;
mod sessions;
mod turns;
