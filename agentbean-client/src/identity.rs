//! Paired agents' credentials, kept in private files in the home folder.
//!
//! A file holds one JSON object for each local database that knows the identity, so that one entry
//! in a host's configuration works with whichever hub runs.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use agentbean_contracts::{AgentId, ClientId, TeamId, limits::NAME_CHARS};
use reqwest::{Method, header::CONTENT_TYPE};
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize, Serializer};

use crate::{
    Client, Error, Home, HomeError, create_private_folder, http::TIMEOUT, write_private_file,
};

/// Why a saved identity cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum IdentityError {
    /// The text cannot be the name of an identity's file.
    #[error(
        "{0:?} cannot name an identity; start with a letter or digit, and use up to {NAME_CHARS} \
         letters, digits, spaces, `-`, `_` and `.`"
    )]
    InvalidName(String),
    /// None has this name.
    #[error(
        "no identity named {name:?} is saved in {}; make it with `agentbean pair HOST --name {name:?}`",
        home.display()
    )]
    Missing {
        /// The name.
        name: String,
        /// The home folder.
        home: PathBuf,
    },
    /// It is saved, but for other databases than the running hub's.
    #[error(
        "{0:?} is paired with another database than the running hub's; pair it with this one too, with `agentbean pair HOST --name {0:?}`"
    )]
    OtherDatabase(String),
    /// Its file is not what was saved.
    #[error("{} is damaged; run `agentbean pair` again to replace it", .0.display())]
    Damaged(PathBuf),
    /// The home folder cannot be used, or no hub runs on it.
    #[error(transparent)]
    Home(#[from] HomeError),
    /// The saved address or secret cannot be sent.
    #[error(transparent)]
    Client(#[from] Error),
}

fn at(path: &Path) -> impl FnOnce(io::Error) -> IdentityError {
    move |cause| HomeError::Io { path: path.to_owned(), cause }.into()
}

/// What a paired agent signs in with.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SavedIdentity {
    /// The client's id.
    pub client_id: ClientId,
    /// Its secret.
    #[serde(serialize_with = "exposed", deserialize_with = "hidden")]
    client_secret: SecretString,
    /// The agent that it acts as.
    pub agent_id: AgentId,
    /// The hub's address, unless it is the one that runs on the same home folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub server_url: Option<String>,
    /// The team of the local hub that ran when it was saved.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    team_id: Option<TeamId>,
}

fn exposed<S: Serializer>(secret: &SecretString, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(secret.expose_secret())
}

fn hidden<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<SecretString, D::Error> {
    String::deserialize(deserializer).map(Into::into)
}

impl PartialEq for SavedIdentity {
    fn eq(&self, other: &Self) -> bool {
        (self.client_id, self.agent_id, &self.server_url, self.client_secret.expose_secret())
            == (
                other.client_id,
                other.agent_id,
                &other.server_url,
                other.client_secret.expose_secret(),
            )
    }
}

impl SavedIdentity {
    /// An identity on the hub at `server_url`, or else on the hub of the home folder that keeps it.
    pub fn new(
        client_id: ClientId,
        secret: &str,
        agent_id: AgentId,
        server_url: Option<String>,
    ) -> Self {
        Self { client_id, client_secret: secret.into(), agent_id, server_url, team_id: None }
    }

    fn serves(&self, team_id: Option<TeamId>) -> bool {
        self.team_id.is_none() || self.team_id == team_id
    }

    /// The form of a name under which its identity is saved: lower case, with no surplus spaces.
    pub fn key(name: &str) -> Result<String, IdentityError> {
        let key = name.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
        let valid = key.starts_with(char::is_alphanumeric)
            && key.chars().count() <= NAME_CHARS
            && key.chars().all(|c| c.is_alphanumeric() || matches!(c, ' ' | '-' | '_' | '.'));
        if valid { Ok(key) } else { Err(IdentityError::InvalidName(name.to_owned())) }
    }

    /// Where its hub is now. A local hub may come back on another port, so ask again for each use.
    pub fn url(&self, home: &Home) -> Result<String, IdentityError> {
        match &self.server_url {
            Some(url) => Ok(url.clone()),
            None => Ok(home.hub_url()?),
        }
    }

    /// The options that `agentbean pair` needs to take a new secret for it, if its hub is remote.
    pub fn renewal(&self) -> Option<String> {
        Some(format!(" --server-url {} --client-id {}", self.server_url.as_ref()?, self.client_id))
    }

    /// A client that acts as this agent, at the address that its hub has now.
    pub fn client(&self, home: &Home) -> Result<Client, IdentityError> {
        Ok(Client::paired(&self.url(home)?, self.client_id, self.client_secret.expose_secret())?)
    }
}

impl Home {
    /// The folder of saved identities.
    pub fn identities_folder(&self) -> PathBuf {
        self.path().join("identities")
    }

    /// The file of the identity with this name, in any letter case.
    pub fn identity_file(&self, name: &str) -> Result<PathBuf, IdentityError> {
        Ok(self.identities_folder().join(SavedIdentity::key(name)? + ".json"))
    }

    /// The identity with this name, in any letter case: a remote one, or that of the running hub.
    pub fn identity(&self, name: &str) -> Result<SavedIdentity, IdentityError> {
        Ok(self.identity_and_url(name)?.0)
    }

    /// The [identity](Self::identity) with this name, and where its hub is now.
    pub fn identity_and_url(&self, name: &str) -> Result<(SavedIdentity, String), IdentityError> {
        let mut saved = self.identities_named(name)?;
        if let Some(remote) = saved.pop_if(|saved| saved.server_url.is_some()) {
            let url = remote.url(self)?;
            return Ok((remote, url));
        }
        let hub = self.running_hub().ok_or_else(|| self.no_hub())?;
        let found = saved.into_iter().find(|saved| saved.serves(hub.team_id));
        Ok((found.ok_or_else(|| IdentityError::OtherDatabase(name.to_owned()))?, hub.url))
    }

    /// All that is saved under this name: one remote identity, or one for each local database.
    pub fn identities_named(&self, name: &str) -> Result<Vec<SavedIdentity>, IdentityError> {
        let path = self.identity_file(name)?;
        let bytes = fs::read(&path).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => {
                IdentityError::Missing { name: name.to_owned(), home: self.path().to_owned() }
            }
            _ => at(&path)(error),
        })?;
        let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
        let saved: Result<Vec<_>, _> =
            serde_json::Deserializer::from_slice(json).into_iter().collect();
        // The parser's complaint could quote the secret.
        saved.ok().filter(|saved| !saved.is_empty()).ok_or(IdentityError::Damaged(path))
    }

    /// Saves an identity where only this user can read it. A local one replaces only the running
    /// hub's, and a remote one all with that name.
    pub fn save_identity(&self, name: &str, identity: &SavedIdentity) -> Result<(), IdentityError> {
        let team_id = self.hub_team().filter(|_| identity.server_url.is_none());
        let mut saved = match team_id {
            Some(_) => self.of_other_databases(name, team_id)?,
            None => Vec::new(),
        };
        saved.push(SavedIdentity { team_id, ..identity.clone() });
        self.write_identities(name, &saved)
    }

    /// Deletes an [identity](Self::identity), and tells how many other databases' secrets stay under
    /// its name. No hub is told.
    pub fn remove_identity(&self, name: &str) -> Result<usize, IdentityError> {
        let kept = self.of_other_databases(name, self.hub_team())?;
        self.write_identities(name, &kept)?;
        Ok(kept.len())
    }

    fn of_other_databases(
        &self,
        name: &str,
        team_id: Option<TeamId>,
    ) -> Result<Vec<SavedIdentity>, IdentityError> {
        match self.identities_named(name) {
            Err(IdentityError::Missing { .. } | IdentityError::Damaged(_)) => Ok(Vec::new()),
            saved => Ok(saved?.into_iter().filter(|saved| !saved.serves(team_id)).collect()),
        }
    }

    fn write_identities(&self, name: &str, saved: &[SavedIdentity]) -> Result<(), IdentityError> {
        let (folder, path) = (self.identities_folder(), self.identity_file(name)?);
        if saved.is_empty() {
            return match fs::remove_file(&path) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
                removed => removed.map_err(at(&path)),
            };
        }
        create_private_folder(&folder).map_err(at(&folder))?;
        let objects: Result<Vec<_>, _> = saved.iter().map(serde_json::to_string_pretty).collect();
        let text = objects.map_err(Error::from)?.join("\n");
        write_private_file(&path, text.as_bytes()).map_err(at(&path))
    }

    /// The names of the saved identities, sorted.
    pub fn identities(&self) -> Result<Vec<String>, IdentityError> {
        let folder = self.identities_folder();
        let entries = match fs::read_dir(&folder) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.map_err(at(&folder))?,
        };
        let mut names = Vec::new();
        for entry in entries {
            let file = entry.map_err(at(&folder))?.file_name();
            let name = file.to_str().and_then(|file| file.strip_suffix(".json"));
            names.extend(name.and_then(|name| SavedIdentity::key(name).ok()));
        }
        names.sort();
        Ok(names)
    }
}

impl Client {
    /// Calls an operation by name, and returns the answer's text unread.
    ///
    /// It never tries again: if a local hub has just died, its port may be another program's.
    pub async fn relay(&self, operation: &str, input: Vec<u8>) -> Result<String, Error> {
        let request = self.request(Method::POST, operation);
        let request = request.header(CONTENT_TYPE, "application/json").timeout(TIMEOUT).body(input);
        let answer = async { request.send().await?.text().await };
        answer.await.map_err(|error| self.unreachable(&error))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn identity(server_url: Option<&str>) -> SavedIdentity {
        let url = server_url.map(str::to_owned);
        SavedIdentity::new(ClientId::from_u128(1), "made-up", AgentId::from_u128(2), url)
    }

    #[test]
    fn an_identity_is_found_in_any_letter_case_until_it_is_removed() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path().join("home"));
        assert!(home.identities().unwrap().is_empty());
        home.save_identity("Zoë", &identity(None)).unwrap();
        assert_eq!(home.identities_named(" ZOË ").unwrap(), [identity(None)]);
        assert_eq!(home.identities().unwrap(), ["zoë"]);
        assert!(!format!("{:?}", identity(None)).contains("made-up"));

        assert_eq!(home.remove_identity("zoË").unwrap(), 0);
        assert!(matches!(home.identity("zoë"), Err(IdentityError::Missing { .. })));
    }

    #[test]
    fn a_name_cannot_leave_the_folder() {
        for name in ["", "..", "../hub/token", "a/b", "a\\b", "c:x", ".hidden", &"a".repeat(65)] {
            assert!(
                matches!(SavedIdentity::key(name), Err(IdentityError::InvalidName(_))),
                "{name}"
            );
        }
    }

    #[test]
    fn a_local_identity_follows_the_running_hub_and_no_stale_address() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path());
        for url in ["http://127.0.0.1:1", "http://127.0.0.1:2"] {
            let lock = home.lock_hub().unwrap();
            lock.publish(url, None, "token", TeamId::from_u128(3)).unwrap();
            assert_eq!(identity(None).client(&home).unwrap().url(), url);
        }
        let stopped = identity(None).client(&home);
        assert!(matches!(stopped, Err(IdentityError::Home(HomeError::NoHub(_)))));
        let remote = identity(Some("http://127.0.0.1:3")).client(&home).unwrap();
        assert_eq!(remote.url(), "http://127.0.0.1:3");
    }
}
