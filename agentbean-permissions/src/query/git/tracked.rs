//! What `HEAD` and the index hold for each path of the project.

use std::collections::BTreeMap;

use gix::{
    ObjectId,
    index::{
        State,
        entry::{Flags, Mode, Stage, Stat},
    },
};

use super::{
    FileState,
    repository::{FileSystem, Repository, failed},
};
use crate::{ProjectPath, Refusal, path::composed};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Version {
    pub id: ObjectId,
    pub mode: Mode,
}

#[derive(Clone, Copy)]
pub(super) struct Indexed {
    pub version: Version,
    pub stat: Stat,
    pub flags: Flags,
}

#[derive(Default)]
pub(super) struct Tracked {
    /// From the project's root.
    pub path: ProjectPath,
    pub head: Option<Version>,
    pub index: Option<Indexed>,
}

/// The states of one path.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Row {
    pub staged: Option<FileState>,
    pub unstaged: Option<FileState>,
    /// How the work tree differs from `HEAD`.
    pub overall: Option<FileState>,
}

impl Tracked {
    /// `on_disk` says how the work tree differs from a version, given what the index knows of it.
    pub fn row(
        &self,
        is_present: bool,
        mut on_disk: impl FnMut(Version, Option<Stat>) -> Result<Option<FileState>, Refusal>,
    ) -> Result<Row, Refusal> {
        use FileState::{Added, Conflicted, Deleted, Modified, TypeChanged};
        let Some(Indexed { version, stat, flags }) = self.index else {
            return Ok(Row { staged: Some(Deleted), unstaged: None, overall: Some(Deleted) });
        };
        if flags.stage() != Stage::Unconflicted {
            let state = Some(Conflicted);
            return Ok(Row { staged: state, unstaged: state, overall: state });
        }
        let is_intended = flags.contains(Flags::INTENT_TO_ADD);
        let staged = match self.head {
            None => (!is_intended).then_some(Added),
            Some(_) if is_intended => Some(Deleted),
            Some(head) if head == version => None,
            Some(head) if kind(head.mode) == kind(version.mode) => Some(Modified),
            Some(_) => Some(TypeChanged),
        };
        let unstaged = if flags.intersects(Flags::SKIP_WORKTREE | Flags::ASSUME_VALID) {
            None
        } else if !is_present {
            Some(Deleted)
        } else if is_intended {
            Some(Added)
        } else {
            on_disk(version, Some(stat))?
        };
        let overall = match (self.head, staged, unstaged) {
            (head, _, Some(Deleted)) => head.map(|_| Deleted),
            (None, ..) => Some(Added),
            (Some(head), Some(_), Some(_)) => on_disk(head, None)?,
            _ => staged.or(unstaged),
        };
        Ok(Row { staged, unstaged, overall })
    }
}

/// A mode without its executable bit.
pub(super) fn kind(mode: Mode) -> Mode {
    if mode == Mode::FILE_EXECUTABLE { Mode::FILE } else { mode }
}

/// The tracked paths of a project, looked up as the repository's file system would.
pub(super) struct TrackedPaths {
    by_key: BTreeMap<String, Tracked>,
    file_system: FileSystem,
}

impl TrackedPaths {
    pub fn read(repository: &Repository, index: &State) -> Result<Self, Refusal> {
        let gix = &repository.gix;
        let tree = match repository.head.commit {
            // The hash kinds may differ in a damaged repository.
            Some(commit) if commit.kind() != gix.object_hash() => return Err(Refusal::GitFailed),
            Some(commit) => {
                gix.find_object(commit).map_err(failed)?.peel_to_tree().map_err(failed)?.id
            }
            None => ObjectId::empty_tree(gix.object_hash()),
        };
        let head = gix.index_from_tree(&tree).map_err(failed)?;
        let mut paths = Self { by_key: BTreeMap::new(), file_system: repository.file_system };
        for entry in head.entries() {
            if let Some(tracked) = paths.entry(&repository.prefix, entry.path(&head)) {
                tracked.head = Some(Version { id: entry.id, mode: entry.mode });
            }
        }
        for entry in index.entries() {
            let path = entry.path(index);
            if entry.mode.is_sparse() {
                paths.expand_folder(&repository.prefix, path);
            } else if let Some(tracked) = paths.entry(&repository.prefix, path) {
                let version = Version { id: entry.id, mode: entry.mode };
                tracked.index = Some(Indexed { version, stat: entry.stat, flags: entry.flags });
            }
        }
        Ok(paths)
    }

    /// Takes a path out, so that what is left at the end is what the work tree lacks.
    pub fn take(&mut self, path: &ProjectPath) -> Option<Tracked> {
        self.by_key.remove(&self.key(path.as_str()))
    }

    pub fn is_submodule(&self, path: &ProjectPath) -> bool {
        let indexed = self.by_key.get(&self.key(path.as_str())).and_then(|tracked| tracked.index);
        indexed.is_some_and(|indexed| indexed.version.mode.is_submodule())
    }

    pub fn any_in(&self, folder: &ProjectPath) -> bool {
        self.by_key.range(self.keys_in(folder)).any(|(_, tracked)| tracked.index.is_some())
    }

    /// Takes out all that lies in a folder.
    pub fn forget(&mut self, folder: &ProjectPath) {
        self.by_key.extract_if(self.keys_in(folder), |_, _| true).for_each(drop);
    }

    pub fn into_rest(self) -> impl Iterator<Item = Tracked> {
        self.by_key.into_values()
    }

    /// A sparse index has one entry for a whole folder that is not checked out.
    fn expand_folder(&mut self, prefix: &ProjectPath, git_path: &[u8]) {
        let git_path = git_path.strip_suffix(b"/").unwrap_or(git_path);
        let Some(folder) = self.in_project(prefix, git_path) else { return };
        let (stat, flags) = (Stat::default(), Flags::SKIP_WORKTREE);
        for (_, tracked) in self.by_key.range_mut(self.keys_in(&folder)) {
            tracked.index = tracked.head.map(|version| Indexed { version, stat, flags });
        }
    }

    fn entry(&mut self, prefix: &ProjectPath, git_path: &[u8]) -> Option<&mut Tracked> {
        let path = self.in_project(prefix, git_path)?;
        let key = self.key(path.as_str());
        Some(self.by_key.entry(key).or_insert_with(|| Tracked { path, ..Tracked::default() }))
    }

    fn in_project(&self, prefix: &ProjectPath, git_path: &[u8]) -> Option<ProjectPath> {
        let mut rest = str::from_utf8(git_path).ok()?;
        for expected in prefix.names() {
            let (name, below) = rest.split_once('/')?;
            rest = (name == expected || self.key(name) == self.key(expected)).then_some(below)?;
        }
        ProjectPath::parse(rest).ok().filter(|path| *path == rest && !path.is_root())
    }

    fn keys_in(&self, folder: &ProjectPath) -> std::ops::Range<String> {
        let key = self.key(folder.as_str());
        // `0` is the character after `/`.
        format!("{key}/")..format!("{key}0")
    }

    fn key(&self, path: &str) -> String {
        let path = if self.file_system.decomposes_unicode { composed(path) } else { path.into() };
        if self.file_system.ignores_case { path.to_ascii_lowercase() } else { path.into_owned() }
    }
}
