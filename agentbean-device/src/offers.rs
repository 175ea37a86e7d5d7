//! Turning the runtimes that are installed into a new user's first agents.

use std::{
    env, fs, io,
    path::{Path, PathBuf},
};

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
/// acts, and returns them. A runtime that cannot hold that mode is left for its owner to add. If its
/// name is taken, as by a paired host, the agent is `NAME-agent`.
///
/// Call it once the device is ready, so that the hub knows its runtimes. Once a device has had an
/// agent other than a scout this does nothing, so an agent that was removed stays removed.
pub async fn offer_runtimes(
    owner: &Client,
    profile: &Profile,
    settings: &Settings,
) -> Result<Vec<Agent>, Error> {
    let Some(offer) = Offer::new("offered", owner, profile, settings) else {
        return Ok(Vec::new());
    };
    let has_agents = offer.has_agent(|runtime| runtime != Some(SCOUT_RUNTIME)).await?;
    let mut offered = Vec::new();
    for runtime in settings.catalogue.scan() {
        let asks_first = runtime.modes.iter().any(|held| held.mode == PermissionMode::Default);
        if !has_agents && runtime.state == RuntimeState::Ready && asks_first {
            let added = match offer.add(&runtime.id, &runtime.id).await? {
                None => offer.add(&runtime.id, &format!("{}-agent", runtime.id)).await?,
                added => added,
            };
            offered.extend(added);
        }
    }
    if has_agents || !offered.is_empty() {
        offer.close()?;
    }
    Ok(offered)
}

/// Adds [`@scout`](SCOUT_RUNTIME) on the suggested folder, unless the device has a scout or the name is taken.
///
/// Call it once the device is ready. It adds one at most once, so a scout that was removed stays
/// removed.
pub async fn offer_scout(
    owner: &Client,
    profile: &Profile,
    settings: &Settings,
) -> Result<Option<Agent>, Error> {
    let Some(offer) = Offer::new("offered-scout", owner, profile, settings) else {
        return Ok(None);
    };
    let has_scout = offer.has_agent(|runtime| runtime == Some(SCOUT_RUNTIME)).await?;
    let scout = if has_scout { None } else { offer.add(SCOUT_RUNTIME, SCOUT_RUNTIME).await? };
    offer.close()?;
    Ok(scout)
}

/// An offer that has yet to be made on a device.
struct Offer<'a> {
    owner: &'a Client,
    profile: &'a Profile,
    folder: &'a str,
    marker: PathBuf,
}

impl<'a> Offer<'a> {
    fn new(
        name: &str,
        owner: &'a Client,
        profile: &'a Profile,
        settings: &'a Settings,
    ) -> Option<Self> {
        let marker = settings.state_folder.join(format!("{name}-{}", profile.device_id));
        let folder = settings.suggested_folder.as_deref()?;
        (settings.runs_agents && !marker.exists()).then_some(Self {
            owner,
            profile,
            folder,
            marker,
        })
    }

    async fn has_agent(&self, of_runtime: fn(Option<&str>) -> bool) -> Result<bool, Error> {
        let (team_id, device) = (self.profile.team_id, Some(self.profile.device_id));
        let agents =
            self.owner.all(|paging| ListAgents { team_id, channel_id: None, paging }).await?;
        Ok(agents
            .iter()
            .any(|agent| agent.device_id == device && of_runtime(agent.runtime.as_deref())))
    }

    /// Adds an agent of the runtime, unless the name is taken.
    async fn add(&self, runtime: &str, name: &str) -> Result<Option<Agent>, Error> {
        let setup = AgentSetup {
            launch: Launch::Runtime { id: runtime.to_owned() },
            folder: self.folder.to_owned(),
            mode: PermissionMode::Default,
            model: None,
        };
        let (device_id, name) = (self.profile.device_id, name.to_owned());
        match self.owner.call(CreateAgent { device_id, name, setup, offered: true }).await {
            Err(error) if error.code() == Some(ErrorCode::Conflict) => Ok(None),
            added => Ok(Some(added?)),
        }
    }

    fn close(self) -> Result<(), Error> {
        fs::write(&self.marker, "").map_err(at(&self.marker))
    }
}
