//! Listing a directory.

use super::{Admitted, DEFAULT_ANSWER_BYTES, Query};
use crate::{
    Action, ProjectPath, Refusal,
    deadline::Deadline,
    folder::{Child, Folder},
    page::{Budget, Cursors, Item, json_bytes},
    walk::Walk,
};

/// Lists a directory.
///
/// Protected names are absent, and so is what cannot be read by name: links, FIFOs, devices and
/// names that are not Unicode.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ListFiles {
    /// The directory.
    pub path: ProjectPath,
    /// Whether to list every depth. Only then is what Git ignores left out.
    pub recursive: bool,
    /// The `next_cursor` of the same query's last answer.
    pub cursor: Option<String>,
    /// The bound on the answer; see [`DEFAULT_ANSWER_BYTES`].
    pub max_bytes: usize,
}

impl ListFiles {
    /// Lists what lies directly in `path`.
    pub fn new(path: ProjectPath) -> Self {
        Self { path, recursive: false, cursor: None, max_bytes: DEFAULT_ANSWER_BYTES }
    }
}

/// The answer to [`ListFiles`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "camelCase"))]
pub struct Listing {
    /// The entries, sorted by the bytes of their paths.
    pub entries: Vec<Entry>,
    /// Present if there are more.
    pub next_cursor: Option<String>,
}

/// A file or a directory.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Entry {
    /// Its path from the project's root.
    pub path: ProjectPath,
    /// Which of the two it is.
    pub kind: EntryKind,
    /// A file's size in bytes.
    pub size: Option<u64>,
}

/// What an [`Entry`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "camelCase"))]
pub enum EntryKind {
    /// A regular file.
    File,
    /// A directory.
    Directory,
}

impl Query for ListFiles {
    type Output = Listing;
    const ACTION: Action = Action::List;

    fn path(&self) -> &ProjectPath {
        &self.path
    }

    fn answer(&self, Admitted(project): Admitted<'_>) -> Result<Listing, Refusal> {
        let start = project.locate(&self.path)?;
        if start.file.is_some() {
            return Err(Refusal::NotADirectory);
        }
        let cursors = Cursors::of((Self::ACTION, start.path(), self.recursive));
        let after = cursors.resume(&self.cursor)?;
        let budget = Budget::new(self.max_bytes);
        let visit = |folder: &Folder, child: &Child| {
            let is_new = child.path.as_str() != after.path;
            Ok(if is_new { vec![describe(folder, child)?] } else { Vec::new() })
        };
        let deadline = Deadline::default();
        let walk = Walk { project, recursive: self.recursive, from: &after.path, budget, deadline };
        let (entries, next_cursor) = budget.page(walk.run(start, || visit)?, &cursors);
        Ok(Listing { entries, next_cursor })
    }
}

fn describe(folder: &Folder, child: &Child) -> Result<Entry, Refusal> {
    let path = child.path.clone();
    if child.is_folder {
        return Ok(Entry { path, kind: EntryKind::Directory, size: None });
    }
    let metadata = folder.describe(path.name())?;
    let entry = Entry { path, kind: EntryKind::File, size: Some(metadata.len()) };
    metadata.is_file().then_some(entry).ok_or(Refusal::Special)
}

impl Item for Entry {
    fn path(&self) -> &ProjectPath {
        &self.path
    }

    fn json_bytes(&self) -> usize {
        r#"{"path":"","kind":"file","size":123456789012},"#.len() + json_bytes(self.path.as_str())
    }
}
