//! Why a device cannot run.

use std::{
    io,
    path::{Path, PathBuf},
};

/// Why a device cannot start, or has stopped.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The hub refused the device, or cannot be reached to register it.
    #[error(transparent)]
    Hub(#[from] agentbean_client::Error),
    /// A file or folder of its state cannot be read or written.
    #[error("cannot use {}: {cause}; check its permissions and the free space", path.display())]
    State {
        /// The file or folder.
        path: PathBuf,
        /// What failed.
        cause: io::Error,
    },
    /// Its profile cannot be read.
    #[error("the device profile {} is damaged ({cause}); restore it, or delete it to register this device again", path.display())]
    Profile {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: serde_json::Error,
    },
    /// A profile's id could not be a folder's name everywhere, or is `local`.
    #[error(
        "a profile's id is up to 64 letters, digits, `-`, `_` and inner dots, and not `local`; choose one such as `work`"
    )]
    ProfileId,
    /// A profile is already saved where a new one was to go.
    #[error("a device profile is already saved in {}; choose another profile id, or delete that folder", .0.display())]
    ProfileExists(PathBuf),
    /// No saved profile has this id.
    #[error("no device profile is named {id:?}; use one of [{}]", known.join(", "))]
    UnknownProfile {
        /// The id that was given.
        id: String,
        /// Those that there are.
        known: Vec<String>,
    },
    /// The machine is a device of several hubs, and none was chosen.
    #[error("this machine is a device of several hubs; choose one with --profile-id: {}", .0.join(", "))]
    SeveralProfiles(Vec<String>),
    /// The machine is no hub's device.
    #[error(
        "this machine runs no device; start one with `agentbean up` or `agentbean gateway`, or join a hub with `agentbean device connect`"
    )]
    NoDevice,
    /// The hub is on another machine, and its address is plain `http`.
    #[error(
        "over plain http, this device's token and its files would cross the network unencrypted; use the hub's https address, or accept that with --allow-http"
    )]
    Unencrypted,
    /// Another process runs this device.
    #[error("another process runs the device in {}; stop it first", .0.display())]
    AlreadyRunning(PathBuf),
    /// It has stopped, and has already said why.
    #[error("the device has stopped; start it again")]
    Stopped,
}

pub(crate) fn at(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |cause| Error::State { path: path.to_owned(), cause }
}
