//! The record of what was set up, by which it is checked and undone.

use std::{
    collections::BTreeMap,
    fs::File,
    path::{Path, PathBuf},
};

use agentbean_client::{Home, create_private_folder, write_private_file};
use agentbean_contracts::{ClientId, TeamId};
use serde::{Deserialize, Serialize};

use super::{
    HostError, Places,
    error::{at, unusable},
    files,
};

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Ledger {
    pub setups: Vec<Record>,
    pub(super) origins: Vec<Origin>,
}

/// One host's configuration that names one identity.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Record {
    #[serde(flatten)]
    pub places: Places,
    pub identity: String,
    /// Its client in each local database. This outlives a lost secret, so that no one else's pairing
    /// of the same name is taken over.
    #[serde(default)]
    pub clients: BTreeMap<TeamId, ClientId>,
}

/// How a file was before our part was added to it.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Origin {
    pub path: PathBuf,
    /// None if we made the file.
    pub backup: Option<PathBuf>,
    pub made_folders: Vec<PathBuf>,
}

fn file(home: &Home) -> PathBuf {
    home.path().join("hosts.json")
}

impl Ledger {
    pub fn load(home: &Home) -> Result<Self, HostError> {
        let path = file(home);
        let Some(text) = files::read(&path)? else { return Ok(Self::default()) };
        serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .map_err(|_| unusable(&path)("it is damaged; delete it, and pair each host again"))
    }

    /// Keeps other set-ups waiting until the returned file is dropped.
    pub(super) fn lock(home: &Home) -> Result<File, HostError> {
        create_private_folder(home.path()).map_err(at(home.path()))?;
        let path = home.path().join("hosts.lock");
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let file = options.create(true).append(true).read(true).open(&path).map_err(at(&path))?;
        file.lock().map_err(at(&path))?;
        Ok(file)
    }

    pub(super) fn save(&self, home: &Home) -> Result<(), HostError> {
        let path = file(home);
        let json = serde_json::to_vec_pretty(self).map_err(std::io::Error::from);
        json.and_then(|json| write_private_file(&path, &json)).map_err(at(&path))
    }

    pub(super) fn origin(&self, path: &Path) -> Option<&Origin> {
        self.origins.iter().find(|origin| origin.path == path)
    }

    pub(super) fn clients(&self, identity: &str) -> BTreeMap<TeamId, ClientId> {
        self.using(identity).flat_map(|record| record.clients.clone()).collect()
    }

    pub fn using(&self, identity: &str) -> impl Iterator<Item = &Record> {
        self.setups.iter().filter(move |record| record.identity == identity)
    }
}
