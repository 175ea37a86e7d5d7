//! Keeping levels and grants across restarts.

use std::io;

use crate::{Grant, GrantId, Level};

/// Keeps one [`Engine`](crate::Engine)'s levels and grants across restarts.
///
/// The engine loads them once, decides from memory, and writes each change through. It is locked
/// meanwhile, so the store must not call it. Open requests are not kept: agents ask again. Where
/// several processes share grants, keep them yourself and call [`decide`](crate::decide).
///
/// Wrap an error of your own with [`io::Error::other`].
pub trait GrantStore: Send {
    /// All that was saved.
    fn load(&mut self) -> io::Result<Saved>;

    /// Saves an agent's level.
    fn save_level(&mut self, agent: &str, level: Level) -> io::Result<()>;

    /// Saves a grant.
    fn save_grant(&mut self, agent: &str, grant: &Grant) -> io::Result<()>;

    /// Forgets a grant that is spent, revoked or expired. An unknown id is no error.
    fn remove_grant(&mut self, id: GrantId) -> io::Result<()>;
}

/// What a [`GrantStore`] holds.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Saved {
    /// Each agent with its level.
    pub levels: Vec<(String, Level)>,
    /// Each grant, after the agent that holds it.
    pub grants: Vec<(String, Grant)>,
}

/// The default, which leaves everything to the engine's memory.
pub(super) struct Unsaved;

impl GrantStore for Unsaved {
    fn load(&mut self) -> io::Result<Saved> {
        Ok(Saved::default())
    }

    fn save_level(&mut self, _: &str, _: Level) -> io::Result<()> {
        Ok(())
    }

    fn save_grant(&mut self, _: &str, _: &Grant) -> io::Result<()> {
        Ok(())
    }

    fn remove_grant(&mut self, _: GrantId) -> io::Result<()> {
        Ok(())
    }
}
