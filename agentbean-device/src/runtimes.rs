//! The runtimes of a device: those of its catalogue, and the built-in scout.

use std::path::Path;

use agentbean_acp::{Catalogue, Error};
use agentbean_contracts::{
    AgentSetup, Launch, ModeInfo, PermissionMode, RuntimeInfo, RuntimeState,
};

/// The runtime id of the built-in agent that searches and shows a folder's files. It is not a
/// language model, and runs inside the device. A runtime of this id in the catalogue replaces it.
pub const SCOUT: &str = "scout";

pub(crate) fn has_scout(catalogue: &Catalogue) -> bool {
    catalogue.runtime_id(SCOUT).is_err()
}

pub(crate) fn is_scout(catalogue: &Catalogue, launch: &Launch) -> bool {
    matches!(launch, Launch::Runtime { id } if id == SCOUT) && has_scout(catalogue)
}

/// As [`Catalogue::runtime_id`], with the scout.
pub fn runtime_id<'c>(catalogue: &'c Catalogue, name: &str) -> Result<&'c str, Error> {
    match catalogue.runtime_id(name) {
        Err(_) if name.trim().eq_ignore_ascii_case(SCOUT) => Ok(SCOUT),
        Err(Error::UnknownRuntime { id, mut known }) => {
            known.extend(has_scout(catalogue).then(|| SCOUT.to_owned()));
            Err(Error::UnknownRuntime { id, known })
        }
        found => found,
    }
}

/// As [`Catalogue::check`], with the scout.
pub fn check_setup(catalogue: &Catalogue, setup: &AgentSetup) -> Result<(), Error> {
    let folder = Path::new(&setup.folder);
    if !is_scout(catalogue, &setup.launch) {
        catalogue.check(setup)
    } else if folder.is_absolute() && folder.is_dir() {
        Ok(())
    } else {
        Err(Error::FolderMissing { folder: setup.folder.clone() })
    }
}

/// The scout comes last, since a coding agent is the better first choice.
pub(crate) fn scan(catalogue: &Catalogue) -> Vec<RuntimeInfo> {
    let mut runtimes = catalogue.scan();
    runtimes.extend(has_scout(catalogue).then(|| RuntimeInfo {
        id: SCOUT.to_owned(),
        name: "Scout".to_owned(),
        state: RuntimeState::Ready,
        install: String::new(),
        modes:
            PermissionMode::ALL.iter().map(|&mode| ModeInfo { mode, risk: mode.risk() }).collect(),
    }));
    runtimes
}
