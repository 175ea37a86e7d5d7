//! The things that an agent can ask of a project.

mod filter;
#[cfg(feature = "git")]
mod git;
mod list;
mod pattern;
mod read;
mod search;

#[cfg(feature = "git")]
pub use git::{Change, Changes, FileState, GitChanges, GitStatus, Status, StatusEntry};
pub use list::{Entry, EntryKind, ListFiles, Listing};
pub use read::{FileText, ReadFile};
pub use search::{Match, Matches, Search};

use crate::{Action, Project, ProjectPath, Refusal};

/// The size of the largest file that is read or searched: 1 MiB.
pub const MAX_FILE_BYTES: usize = 1 << 20;

/// The default `max_bytes` of a query: 24 KiB.
///
/// It bounds an answer's text or list as JSON would spell it, escapes included.
pub const DEFAULT_ANSWER_BYTES: usize = 24 << 10;

/// The highest `max_bytes` of a query: 1 MiB. A higher one counts as this.
pub const MAX_ANSWER_BYTES: usize = 1 << 20;

/// Something to ask of a project, through [`Engine::run`](crate::Engine::run).
///
/// Only this crate's types implement it.
pub trait Query {
    /// The answer.
    type Output;

    /// What it does.
    const ACTION: Action;

    /// What it does that to. Its answer names nothing outside this path.
    fn path(&self) -> &ProjectPath;

    #[doc(hidden)]
    fn answer(&self, admitted: Admitted<'_>) -> Result<Self::Output, Refusal>;
}

/// A project, as a permit hands it to a query. No other crate can name or make this, which seals
/// [`Query`] and keeps `answer` out of reach.
pub struct Admitted<'a>(pub(crate) &'a Project);
