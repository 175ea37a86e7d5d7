//! A device's identity at one hub.

use std::{fmt, fs, io, path::Path};

use agentbean_client::{Client, create_private_folder, write_private_file};
use agentbean_contracts::{DeviceId, ListDevices, RegisterDevice, TeamId, limits::NAME_CHARS};
use serde::{Deserialize, Serialize};

use crate::{Error, error::at};

const FILE: &str = "profile.json";

/// A device's hub, team and credential.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Profile {
    /// The hub's address.
    pub server_url: String,
    /// The team.
    pub team_id: TeamId,
    /// The device.
    pub device_id: DeviceId,
    token: String,
}

impl Profile {
    /// Registers this machine as a new device of the person whom `owner` signs in as.
    pub async fn register(owner: &Client, team_id: TeamId) -> Result<Self, Error> {
        let host = gethostname::gethostname();
        let host = host.to_string_lossy();
        let name: String = host
            .chars()
            .filter(|&c| c.is_alphanumeric() || "-_.".contains(c))
            .take(NAME_CHARS)
            .collect();
        let name = if name.contains(char::is_alphanumeric) { name } else { "device".to_owned() };
        let device = owner.call(RegisterDevice { team_id, name }).await?;
        Ok(Self {
            server_url: owner.url().to_owned(),
            team_id,
            device_id: device.id,
            token: device.token,
        })
    }

    /// The profile saved in a folder, pointed at `owner`'s hub. If there is none, or the hub does not
    /// know that device, it registers a new one and saves that.
    pub async fn load_or_register(
        folder: &Path,
        owner: &Client,
        team_id: TeamId,
    ) -> Result<Self, Error> {
        if let Some(saved) = Self::load(folder)? {
            let known = owner.all(|paging| ListDevices { team_id, paging }).await?;
            if known.iter().any(|device| device.id == saved.device_id) {
                return Ok(Self { server_url: owner.url().to_owned(), ..saved });
            }
        }
        let profile = Self::register(owner, team_id).await?;
        profile.save(folder)?;
        Ok(profile)
    }

    /// The profile saved in a folder, if there is one.
    pub fn load(folder: &Path) -> Result<Option<Self>, Error> {
        let path = folder.join(FILE);
        match fs::read_to_string(&path) {
            Ok(json) => serde_json::from_str(json.trim_start_matches('\u{feff}'))
                .map_err(|cause| Error::Profile { path, cause }),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(at(&path)(error)),
        }
    }

    /// Saves it in a folder, where only this user can read it.
    pub fn save(&self, folder: &Path) -> Result<(), Error> {
        create_private_folder(folder).map_err(at(folder))?;
        let path = folder.join(FILE);
        let json = serde_json::to_vec_pretty(self).map_err(io::Error::from);
        json.and_then(|json| write_private_file(&path, &json)).map_err(at(&path))
    }

    pub(crate) fn client(&self) -> Result<Client, Error> {
        Ok(Client::new(&self.server_url, &self.token)?)
    }
}

impl fmt::Debug for Profile {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Profile")
            .field("server_url", &self.server_url)
            .field("device_id", &self.device_id)
            .finish_non_exhaustive()
    }
}
