//! What allowed each agent's last read of a file, so that its next need not be decided twice.
//!
//! This is only a guess at the first decision. The second is made in full, so a stale guess costs
//! one file read whose outcome is withheld.

use std::{
    collections::HashMap,
    sync::{Mutex, MutexGuard, PoisonError},
};

use agentbean_contracts::ProjectPlace;
use agentbean_permissions::{Action, ProjectPath, Scope};
use agentbean_store::ProjectRow;

use crate::auth::TokenHash;

/// Secrets that are remembered at most. One that was replaced is never looked up again.
const CAPACITY: usize = 1024;

/// A scope that an agent could read in more than once.
pub(super) struct Opening {
    /// The project as the agent named it.
    pub(super) named: Option<String>,
    pub(super) project: ProjectRow,
    pub(super) scope: Scope,
}

#[derive(Default)]
pub(super) struct Recent(Mutex<HashMap<Option<TokenHash>, Opening>>);

impl Recent {
    /// The project in which this read is likely to be allowed.
    pub(super) fn guess(
        &self,
        caller: Option<TokenHash>,
        place: &ProjectPlace,
    ) -> Option<ProjectRow> {
        let path = ProjectPath::parse(&place.path).ok()?;
        let openings = self.openings();
        let opening = openings.get(&caller)?;
        (opening.named == place.project && opening.scope.allows(Action::Read, &path))
            .then(|| opening.project.clone())
    }

    pub(super) fn set(&self, caller: Option<TokenHash>, opening: Option<Opening>) {
        let mut openings = self.openings();
        if openings.len() >= CAPACITY {
            openings.clear();
        }
        match opening {
            Some(opening) => openings.insert(caller, opening),
            None => openings.remove(&caller),
        };
    }

    fn openings(&self) -> MutexGuard<'_, HashMap<Option<TokenHash>, Opening>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
