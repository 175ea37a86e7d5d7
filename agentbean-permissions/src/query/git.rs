//! Git's view of the project: paths and states, never content.
//!
//! `gix` reads only the repository. The work tree is read here, through the project's handles, so
//! that no link is followed, no FIFO blocks and no protected file is opened.

mod compare;
mod excludes;
mod head;
mod preflight;
mod repository;
mod scan;
mod tracked;

use super::{Admitted, DEFAULT_ANSWER_BYTES, Query};
use crate::{
    Action, ProjectPath, Refusal,
    page::{Budget, Cursors, Item, json_bytes},
};

/// Gets the branch, and each path's staged and unstaged state, as `git status` does.
///
/// No command ever runs, whatever the repository configures. Protected names are absent. A rename
/// is a deletion and an addition, so that each path is checked by itself. Only the repository's
/// own configuration counts. A submodule is modified if it is at another commit; its files, like
/// those of a nested repository, are not looked at.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GitStatus {
    /// The directory or file to which the answer is limited.
    pub path: ProjectPath,
    /// The `next_cursor` of the same query's last answer.
    pub cursor: Option<String>,
    /// The bound on the answer; see [`DEFAULT_ANSWER_BYTES`].
    pub max_bytes: usize,
}

impl GitStatus {
    /// Gets the status of all under `path`.
    pub fn new(path: ProjectPath) -> Self {
        Self { path, cursor: None, max_bytes: DEFAULT_ANSWER_BYTES }
    }
}

/// The answer to [`GitStatus`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "camelCase"))]
pub struct Status {
    /// The branch, which may have no commit yet. There is none if `HEAD` is detached.
    pub branch: Option<String>,
    /// The paths that are not clean, sorted by their bytes.
    pub entries: Vec<StatusEntry>,
    /// Present if there are more.
    pub next_cursor: Option<String>,
}

/// A path that is not clean.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct StatusEntry {
    /// Its path from the project's root.
    pub path: ProjectPath,
    /// How the index differs from `HEAD`.
    pub staged: Option<FileState>,
    /// How the work tree differs from the index.
    pub unstaged: Option<FileState>,
}

/// Gets the tracked paths that differ from `HEAD`, staged or not, with one state each.
///
/// It is [`GitStatus`] in sum, and the same rules hold.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GitChanges {
    /// The directory or file to which the answer is limited.
    pub path: ProjectPath,
    /// The `next_cursor` of the same query's last answer.
    pub cursor: Option<String>,
    /// The bound on the answer; see [`DEFAULT_ANSWER_BYTES`].
    pub max_bytes: usize,
}

impl GitChanges {
    /// Gets the changes to all under `path`.
    pub fn new(path: ProjectPath) -> Self {
        Self { path, cursor: None, max_bytes: DEFAULT_ANSWER_BYTES }
    }
}

/// The answer to [`GitChanges`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "camelCase"))]
pub struct Changes {
    /// The changed paths, sorted by their bytes.
    pub entries: Vec<Change>,
    /// Present if there are more.
    pub next_cursor: Option<String>,
}

/// A tracked path that differs from `HEAD`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Change {
    /// Its path from the project's root.
    pub path: ProjectPath,
    /// How it differs.
    pub state: FileState,
}

/// How a path has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "snake_case"))]
pub enum FileState {
    /// It is new.
    Added,
    /// Its content, its executable bit or, for a submodule, its commit has changed.
    Modified,
    /// It is gone.
    Deleted,
    /// It has become, or has ceased to be, a link or a submodule.
    TypeChanged,
    /// Git does not know it. Only an unstaged state is ever this.
    Untracked,
    /// A merge left it in conflict. Both of its states are this.
    Conflicted,
}

impl Query for GitStatus {
    type Output = Status;
    const ACTION: Action = Action::GitStatus;

    fn path(&self) -> &ProjectPath {
        &self.path
    }

    fn answer(&self, Admitted(project): Admitted<'_>) -> Result<Status, Refusal> {
        let cursors = Cursors::of((Self::ACTION, &self.path));
        let after = cursors.resume(&self.cursor)?;
        let (branch, rows) = scan::run(project, &self.path)?;
        let entries = rows
            .into_iter()
            .filter(|(path, _)| path.as_str() > after.path.as_str())
            .map(|(path, row)| StatusEntry { path, staged: row.staged, unstaged: row.unstaged });
        let (entries, next_cursor) = Budget::new(self.max_bytes).page(entries, &cursors);
        Ok(Status { branch, entries, next_cursor })
    }
}

impl Query for GitChanges {
    type Output = Changes;
    const ACTION: Action = Action::GitChanges;

    fn path(&self) -> &ProjectPath {
        &self.path
    }

    fn answer(&self, Admitted(project): Admitted<'_>) -> Result<Changes, Refusal> {
        let cursors = Cursors::of((Self::ACTION, &self.path));
        let after = cursors.resume(&self.cursor)?;
        let (_, rows) = scan::run(project, &self.path)?;
        let changes = rows
            .into_iter()
            .filter(|(path, _)| path.as_str() > after.path.as_str())
            .filter_map(|(path, row)| Some(Change { path, state: row.overall? }));
        let (entries, next_cursor) = Budget::new(self.max_bytes).page(changes, &cursors);
        Ok(Changes { entries, next_cursor })
    }
}

impl Item for StatusEntry {
    fn path(&self) -> &ProjectPath {
        &self.path
    }

    fn json_bytes(&self) -> usize {
        let frame = r#"{"path":"","staged":"type_changed","unstaged":"type_changed"},"#.len();
        frame + json_bytes(self.path.as_str())
    }
}

impl Item for Change {
    fn path(&self) -> &ProjectPath {
        &self.path
    }

    fn json_bytes(&self) -> usize {
        r#"{"path":"","state":"type_changed"},"#.len() + json_bytes(self.path.as_str())
    }
}
