//! A scripted ACP agent, a scripted model server and a throwaway hub for tests.

pub mod agent;
pub mod model;
pub mod real;
