//! Looks at what `gix` will open by path, where a FIFO would block it and a device might never end.

use std::{
    collections::BTreeSet,
    fs::{self, DirEntry},
    path::Path,
};

use super::repository::failed;
use crate::{MAX_FILE_BYTES, Refusal, git_dirs::GitDirs};

/// As a link, each of these could also bring in another repository's names.
const FIXED_NAMES: [&str; 10] = [
    "HEAD",
    "commondir",
    "config",
    "config.worktree",
    "gitdir",
    "index",
    "info/attributes",
    "objects",
    "packed-refs",
    "refs",
];

const MAX_OBJECT_STORES: usize = 64;

pub(super) fn is_self_contained(git_dir: &Path) -> bool {
    let mut present = FIXED_NAMES.iter().flat_map(|name| git_dir.join(name).symlink_metadata());
    present.all(|entry| entry.is_file() || entry.is_dir())
}

/// Checks shared indexes, alternates, packs and loose objects. It costs a listing of their folders.
pub(super) fn check_stores(dirs: &GitDirs) -> Result<(), Refusal> {
    let is_shared_index = |entry: &DirEntry| {
        entry.file_name().to_string_lossy().to_ascii_lowercase().starts_with("sharedindex.")
    };
    entries(&dirs.own)?.filter(is_shared_index).try_for_each(check)?;

    let objects = dirs.common.join("objects");
    let (mut due, mut seen) = (vec![objects.clone()], BTreeSet::new());
    while let Some(store) = due.pop() {
        if !fs::canonicalize(&store).is_ok_and(|real| seen.insert(real)) {
            continue;
        }
        if seen.len() > MAX_OBJECT_STORES {
            return Err(Refusal::GitFailed);
        }
        for folder in entries(&store)? {
            let name = folder.file_name();
            if name.len() == 2 || name.eq_ignore_ascii_case("pack") {
                entries(&folder.path())?.try_for_each(check)?;
            }
        }
        let alternates = store.join("info/alternates");
        let Ok(metadata) = alternates.metadata() else { continue };
        if !metadata.is_file() || metadata.len() > MAX_FILE_BYTES as u64 {
            return Err(Refusal::GitFailed);
        }
        let others = gix::odb::alternate::parse(&fs::read(alternates).map_err(failed)?);
        // `gix` starts every relative path at the first store.
        due.extend(others.map_err(failed)?.iter().map(|other| objects.join(other)));
    }
    Ok(())
}

/// There are none in what is no folder, or has just been pruned.
fn entries(folder: &Path) -> Result<impl Iterator<Item = DirEntry> + use<>, Refusal> {
    match fs::read_dir(folder) {
        Err(_) if folder.is_dir() => Err(Refusal::GitFailed),
        listing => Ok(listing.into_iter().flatten().flatten()),
    }
}

fn check(entry: DirEntry) -> Result<(), Refusal> {
    let is_harmless = entry.file_type().is_ok_and(|kind| kind.is_file())
        || entry.path().metadata().map_or(true, |target| target.is_file() || target.is_dir());
    is_harmless.then_some(()).ok_or(Refusal::GitFailed)
}
