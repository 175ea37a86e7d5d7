//! The folder that holds all of AgentBean's state, and the hub that runs on it.

use std::{
    env,
    fs::{self, File, TryLockError},
    io::{self, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use serde::{Deserialize, Serialize};

use crate::Client;

/// Why the home folder cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum HomeError {
    /// Neither `AGENTBEAN_HOME` nor a home folder is set.
    #[error("there is no home folder; set AGENTBEAN_HOME")]
    Unset,
    /// A file or folder cannot be read or written.
    #[error("cannot use {}: {cause}; check its permissions, or set AGENTBEAN_HOME to another folder", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// What failed.
        cause: io::Error,
    },
    /// Another hub holds the folder.
    #[error("a hub already runs on {} ({holder}); use it with `agentbean open`, stop it, or set AGENTBEAN_HOME to another folder", home.display())]
    HubRunning {
        /// The folder.
        home: PathBuf,
        /// That hub's process and address.
        holder: String,
    },
    /// No hub holds the folder.
    #[error("no hub runs on {}; start one with `agentbean up`", .0.display())]
    NoHub(PathBuf),
    /// The hub's address or token is damaged.
    #[error(transparent)]
    Client(#[from] crate::Error),
}

fn at(path: &Path) -> impl FnOnce(io::Error) -> HomeError {
    move |cause| HomeError::Io { path: path.to_owned(), cause }
}

/// `AGENTBEAN_HOME`, by default `~/.agentbean`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Home(PathBuf);

/// Where a running hub can be found.
#[derive(Serialize, Deserialize)]
struct Address {
    url: String,
    pid: u32,
}

impl Home {
    /// The folder that the environment names. It is not created yet.
    pub fn from_env() -> Result<Self, HomeError> {
        let chosen =
            env::var_os("AGENTBEAN_HOME").filter(|path| !path.is_empty()).map(PathBuf::from);
        chosen
            .or_else(|| Some(env::home_dir()?.join(".agentbean")))
            .map(Self)
            .ok_or(HomeError::Unset)
    }

    /// This folder.
    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self(path.into())
    }

    /// The file in which users extend the runtime catalogue.
    pub fn runtimes_file(&self) -> PathBuf {
        self.0.join("runtimes.toml")
    }

    /// The state of the device that `agentbean up` runs.
    pub fn local_device_folder(&self) -> PathBuf {
        self.0.join("devices").join("local")
    }

    /// Claims the folder for this process's hub. The claim ends with the process, however it ends.
    pub fn lock_hub(&self) -> Result<HubLock, HomeError> {
        let folder = self.hub_file("");
        create_private_folder(&folder).map_err(at(&folder))?;
        let path = self.hub_file("lock");
        let file = File::options()
            .create(true)
            .truncate(false)
            .write(true)
            .open(&path)
            .map_err(at(&path))?;
        // A command that is only looking for a hub holds the lock for an instant.
        for _ in 0..10 {
            match file.try_lock() {
                Ok(()) => {
                    // Until this hub has an address, the last one's must not be trusted with the token.
                    let _ = fs::remove_file(self.hub_file("address.json"));
                    return Ok(HubLock { home: self.clone(), _file: file });
                }
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(20)),
                Err(TryLockError::Error(error)) => return Err(at(&path)(error)),
            }
        }
        let holder = self.address().map_or_else(
            || "still starting".into(),
            |Address { url, pid }| format!("process {pid}, at {url}"),
        );
        Err(HomeError::HubRunning { home: self.0.clone(), holder })
    }

    /// The administrator's API token, once a hub has run here.
    pub fn token(&self) -> Result<Option<String>, HomeError> {
        let path = self.hub_file("token");
        match fs::read_to_string(&path) {
            Ok(token) => Ok(Some(token.trim_start_matches('\u{feff}').trim().to_owned())
                .filter(|token| !token.is_empty())),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(at(&path)(error)),
        }
    }

    /// A client of the hub that runs here, as its administrator.
    pub fn client(&self) -> Result<Client, HomeError> {
        // After a crash the address is stale, and another program may have the port.
        let lock = File::open(self.hub_file("lock"));
        let running =
            lock.is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)));
        match (self.address().filter(|_| running), self.token()?) {
            (Some(address), Some(token)) => Ok(Client::new(&address.url, &token)?),
            _ => Err(self.no_hub()),
        }
    }

    /// The error for a command that needs a hub here.
    pub fn no_hub(&self) -> HomeError {
        HomeError::NoHub(self.0.clone())
    }

    fn address(&self) -> Option<Address> {
        serde_json::from_slice(&fs::read(self.hub_file("address.json")).ok()?).ok()
    }

    fn hub_file(&self, name: &str) -> PathBuf {
        self.0.join("hub").join(name)
    }
}

/// The right to run the hub on a [`Home`].
#[derive(Debug)]
pub struct HubLock {
    home: Home,
    _file: File,
}

impl HubLock {
    /// The hub's database file.
    pub fn database(&self) -> PathBuf {
        self.home.hub_file("hub.db")
    }

    /// Lets [`Home::client`] find the hub.
    pub fn publish(&self, url: &str, token: &str) -> Result<(), HomeError> {
        let write = |name, text: &str| {
            let path = self.home.hub_file(name);
            write_private_file(&path, text.as_bytes()).map_err(at(&path))
        };
        if self.home.token()?.as_deref() != Some(token) {
            write("token", token)?;
        }
        let address = Address { url: url.to_owned(), pid: std::process::id() };
        write("address.json", &serde_json::to_string(&address).map_err(crate::Error::from)?)
    }
}

/// Creates a folder, and any missing above it, that only this user can enter.
///
/// On Windows it inherits its parent's access list, which under a user's profile is private.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Replaces a file with one that only this user can read. A crash leaves the old one or the new one.
pub fn write_private_file(path: &Path, content: &[u8]) -> io::Result<()> {
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(content)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    #[cfg(unix)]
    File::open(folder)?.sync_all()?;
    Ok(())
}
