//! The runtimes of a device: those of its catalogue, and the built-in scout.

use std::path::Path;

use agentbean_acp::{Catalogue, Error};
use agentbean_contracts::{
    AgentSetup, Launch, ModeInfo, PermissionMode, Risk, RuntimeInfo, RuntimeState, SCOUT_RUNTIME,
};

pub(crate) fn is_scout(launch: &Launch) -> bool {
    matches!(launch, Launch::Runtime { id } if id == SCOUT_RUNTIME)
}

/// As [`Catalogue::runtime_id`], with the scout.
pub fn runtime_id<'c>(catalogue: &'c Catalogue, name: &str) -> Result<&'c str, Error> {
    match catalogue.runtime_id(name) {
        _ if name.trim().eq_ignore_ascii_case(SCOUT_RUNTIME) => Ok(SCOUT_RUNTIME),
        Err(Error::UnknownRuntime { id, mut known }) => {
            known.push(SCOUT_RUNTIME.to_owned());
            Err(Error::UnknownRuntime { id, known })
        }
        found => found,
    }
}

/// As [`Catalogue::check`], with the scout.
pub fn check_setup(catalogue: &Catalogue, setup: &AgentSetup) -> Result<(), Error> {
    let folder = Path::new(&setup.folder);
    if !is_scout(&setup.launch) {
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
    // The hub takes this id to mean an agent that never writes, so no program may have it.
    runtimes.retain(|runtime| runtime.id != SCOUT_RUNTIME);
    runtimes.push(RuntimeInfo {
        id: SCOUT_RUNTIME.to_owned(),
        name: "Scout".to_owned(),
        state: RuntimeState::Ready,
        install: String::new(),
        // In no mode can it change anything.
        modes: PermissionMode::ALL
            .iter()
            .map(|&mode| ModeInfo { mode, risk: Risk::Normal })
            .collect(),
    });
    runtimes
}
