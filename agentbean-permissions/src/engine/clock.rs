//! The time by which grants expire.

use std::time::SystemTime;

/// Tells an [`Engine`](crate::Engine) the time. The default is `SystemTime::now`, and any closure
/// like it will do.
pub trait Clock: Send {
    /// The present moment.
    fn now(&self) -> SystemTime;
}

impl<F: Fn() -> SystemTime + Send> Clock for F {
    fn now(&self) -> SystemTime {
        self()
    }
}
