//! The device profiles in a [`Home`]: `local` for the hub that runs there, and one for each hub
//! that the machine has joined.

use std::{fs, io, path::PathBuf};

use agentbean_client::{Client, Home};
use agentbean_contracts::{limits::NAME_CHARS, *};

use crate::{Error, Profile, error::at};

/// The profile of the device that runs beside the home's own hub.
pub(crate) const LOCAL: &str = "local";

/// The state folder of the profile with this id, which may not be `local`.
pub fn profile_folder(home: &Home, id: &str) -> Result<PathBuf, Error> {
    let is_plain = (1..=NAME_CHARS).contains(&id.chars().count())
        && id.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c))
        && !id.starts_with(['.', '-'])
        && !id.ends_with('.');
    if is_plain && !id.eq_ignore_ascii_case(LOCAL) {
        Ok(home.devices_folder().join(id))
    } else {
        Err(Error::ProfileId)
    }
}

/// The id and state folder of each saved profile but `local`, damaged ones included, in order.
pub fn joined_profiles(home: &Home) -> Result<Vec<(String, PathBuf)>, Error> {
    let devices = home.devices_folder();
    let entries = match fs::read_dir(&devices) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        entries => {
            entries.and_then(Iterator::collect::<io::Result<Vec<_>>>).map_err(at(&devices))?
        }
    };
    let mut profiles: Vec<_> = entries
        .iter()
        .map(|entry| (entry.file_name().to_string_lossy().into_owned(), entry.path()))
        .filter(|(id, folder)| !id.eq_ignore_ascii_case(LOCAL) && Profile::is_saved_in(folder))
        .collect();
    profiles.sort();
    Ok(profiles)
}

/// The local device's state folder for a hub whose database is not the home's own. That hub does
/// not know the profile `local`, which must outlast it.
pub fn other_database_folder(home: &Home, team_id: TeamId) -> PathBuf {
    home.local_device_folder().join("teams").join(team_id.to_string())
}

/// The device that is running beside the home's hub, whose administrator `admin` acts as.
pub async fn local_device(
    home: &Home,
    admin: &Client,
    team_id: TeamId,
) -> Result<Option<agentbean_contracts::Device>, Error> {
    let mut saved = Vec::new();
    for folder in [other_database_folder(home, team_id), home.local_device_folder()] {
        saved.extend(Profile::load(&folder)?.map(|profile| profile.device_id));
    }
    let devices = admin.all(|paging| ListDevices { team_id, paging }).await?;
    Ok(devices
        .into_iter()
        .filter(|device| saved.contains(&device.id))
        .max_by_key(|device| device.online))
}
