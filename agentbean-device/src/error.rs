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
