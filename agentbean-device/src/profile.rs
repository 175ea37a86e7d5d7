//! A device's identity at one hub.

use std::{fmt, fs, io, path::Path};

use agentbean_client::{Client, create_private_folder, write_private_file};
use agentbean_contracts::{limits::NAME_CHARS, *};
use serde::{Deserialize, Serialize};
use url::Url;

use crate::{Error, daemon::lock, error::at};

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
        let device = owner.call(RegisterDevice { team_id, name: machine_name() }).await?;
        Ok(Self::of(device, owner))
    }

    /// Joins a team with an invite, and saves the profile in a folder that holds none. The invite
    /// works once, so it is spent only when the address and the folder are known to be usable.
    ///
    /// Plain `http` to another machine is refused unless `allow_http` is set.
    pub async fn redeem(
        folder: &Path,
        server_url: &str,
        code: &str,
        allow_http: bool,
    ) -> Result<Self, Error> {
        let hub = Client::new(server_url.trim(), "")?;
        if !allow_http && is_unencrypted(hub.url()) {
            return Err(Error::Unencrypted);
        }
        let claimed = lock(folder);
        if Self::is_saved_in(folder) {
            return Err(Error::ProfileExists(folder.to_owned()));
        }
        let _lock = claimed?;
        let invite = RedeemDeviceInvite { code: code.trim().to_owned(), name: machine_name() };
        let profile = Self::of(hub.call(invite).await?, &hub);
        profile.save(folder)?;
        Ok(profile)
    }

    fn of(device: RegisteredDevice, hub: &Client) -> Self {
        let RegisteredDevice { id, team_id, token } = device;
        Self { server_url: hub.url().to_owned(), team_id, device_id: id, token }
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

    pub(crate) fn is_saved_in(folder: &Path) -> bool {
        folder.join(FILE).symlink_metadata().is_ok()
    }

    pub(crate) fn client(&self) -> Result<Client, Error> {
        Ok(Client::new(&self.server_url, &self.token)?)
    }
}

fn machine_name() -> String {
    let host = gethostname::gethostname();
    let host = host.to_string_lossy();
    let name: String = host
        .chars()
        .filter(|&c| c.is_alphanumeric() || "-_.".contains(c))
        .take(NAME_CHARS)
        .collect();
    if name.contains(char::is_alphanumeric) { name } else { "device".to_owned() }
}

fn is_unencrypted(url: &str) -> bool {
    !Url::parse(url).is_ok_and(|url| {
        url.scheme() == "https"
            || matches!(url.host_str(), Some("127.0.0.1" | "[::1]" | "localhost"))
    })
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
