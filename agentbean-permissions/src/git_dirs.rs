//! Where a work tree keeps its repository. Finding out never blocks, and needs no Git library.

use std::{
    fs,
    path::{Path, PathBuf},
};

use crate::{Refusal, folder::Folder};

pub(crate) const DOT_GIT: &str = ".git";

/// Both are canonical. They differ only for a linked work tree.
pub(crate) struct GitDirs {
    /// It holds `HEAD` and the index.
    #[cfg(feature = "git")]
    pub own: PathBuf,
    /// It holds the objects, the branches and `info/exclude`.
    pub common: PathBuf,
}

impl GitDirs {
    /// `top` is the top of a work tree, and lies at the canonical path `on_disk`.
    pub fn of(top: &Folder, on_disk: &Path) -> Result<Self, Refusal> {
        let own = if top.describe(DOT_GIT)?.is_dir() {
            on_disk.join(DOT_GIT)
        } else {
            follow(top, on_disk, DOT_GIT, "gitdir: ")?
        };
        let common = match follow(&Folder::ambient(&own)?, &own, "commondir", "") {
            Err(Refusal::NotFound) => own.clone(),
            found => found?,
        };
        Ok(Self {
            #[cfg(feature = "git")]
            own,
            common,
        })
    }

    /// The folder that holds `exclude`.
    pub fn info(&self) -> Result<Folder, Refusal> {
        Folder::ambient(&self.common.join("info"))
    }
}

/// The top of the work tree that holds `folder`.
pub(crate) fn top_above(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|it| it.join(DOT_GIT).symlink_metadata().is_ok())
}

/// The path that a file names after `label`.
fn follow(folder: &Folder, on_disk: &Path, name: &str, label: &str) -> Result<PathBuf, Refusal> {
    let bytes = folder.read_setting(name)?;
    let target = str::from_utf8(&bytes).ok().and_then(|text| text.trim_end().strip_prefix(label));
    target.and_then(|it| fs::canonicalize(on_disk.join(it)).ok()).ok_or(Refusal::NoRepository)
}
