//! When a search must end.

use std::time::{Duration, Instant};

use crate::Refusal;

/// The default never comes.
#[derive(Clone, Copy, Default)]
pub(crate) struct Deadline(Option<Instant>);

impl Deadline {
    pub fn after(limit: Duration) -> Self {
        Self(Instant::now().checked_add(limit))
    }

    pub fn check(self) -> Result<(), Refusal> {
        if self.0.is_some_and(|end| Instant::now() >= end) { Err(Refusal::TooSlow) } else { Ok(()) }
    }
}
