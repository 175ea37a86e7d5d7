//! Turning the runtimes that are installed into a new user's first agents.

use std::{env, fs, io, path::Path};

use agentbean_client::Client;
use agentbean_contracts::*;

use crate::{Error, Profile, Settings, error::at};

/// A folder's absolute path without links, in the form that agents and the hub take.
pub fn full_path(folder: &Path) -> io::Result<String> {
    let path = dunce::canonicalize(folder)?.into_os_string().into_string();
    path.map_err(|_| io::Error::new(io::ErrorKind::InvalidFilename, "its path is not Unicode"))
}

/// The full path of a folder that may be given to an agent unasked: not the root, the home folder
/// or one that holds it.
pub fn project_folder(folder: &Path) -> Option<String> {
    let path = full_path(folder).ok()?;
    let home = env::home_dir().and_then(|home| full_path(&home).ok());
    let too_wide = Path::new(&path).parent().is_none()
        || home.is_some_and(|home| Path::new(&home).starts_with(&path));
    (!too_wide).then_some(path)
}

/// Adds each installed runtime as an agent on the suggested folder, in the mode that asks before it
/// acts, and returns them. A runtime that cannot hold that mode is left for its owner to add.
///
/// Call it once the device is ready, so that the hub knows its runtimes. Once a device has had an
/// agent this does nothing, so an agent that was removed stays removed.
pub async fn offer_runtimes(
    owner: &Client,
    profile: &Profile,
    settings: &Settings,
) -> Result<Vec<Agent>, Error> {
    let marker = settings.state_folder.join(format!("offered-{}", profile.device_id));
    let Some(folder) = settings.suggested_folder.as_ref().filter(|_| !marker.exists()) else {
        return Ok(Vec::new());
    };
    let (team_id, device_id, mode) = (profile.team_id, profile.device_id, PermissionMode::Default);
    let agents = owner.all(|paging| ListAgents { team_id, channel_id: None, paging }).await?;
    let has_agents = agents.iter().any(|agent| agent.device_id == device_id);

    let mut offered = Vec::new();
    for runtime in settings.catalogue.scan() {
        if has_agents
            || runtime.state != RuntimeState::Ready
            || !runtime.modes.iter().any(|held| held.mode == mode)
        {
            continue;
        }
        let setup = AgentSetup {
            launch: Launch::Runtime { id: runtime.id.clone() },
            folder: folder.clone(),
            mode,
            model: None,
        };
        match owner.call(CreateAgent { device_id, name: runtime.id, setup, offered: true }).await {
            Ok(agent) => offered.push(agent),
            Err(error) if error.code() == Some(ErrorCode::Conflict) => {}
            Err(error) => return Err(error.into()),
        }
    }
    if has_agents || !offered.is_empty() {
        fs::write(&marker, "").map_err(at(&marker))?;
    }
    Ok(offered)
}
