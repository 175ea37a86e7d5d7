//! A scripted ACP agent, a scripted model server and a throwaway hub for tests.

pub mod agent;
#[cfg(feature = "hub")]
pub mod hub;
pub mod model;
pub mod real;
