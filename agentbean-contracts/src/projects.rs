//! Shared folders, and reading them.

use crate::{
    ApiError, DeviceId, Paging, Permission, ProjectId, ReadId, TeamId, UserId, wire::apply,
};

/// A folder that its owner lets paired agents read, under grants.
#[apply(record)]
pub struct Project {
    /// The project.
    pub id: ProjectId,
    /// Its name, unique in the team whatever the letter case.
    pub name: String,
    /// The person who grants access to it.
    pub owner_id: UserId,
    /// The device that reads it.
    pub device_id: DeviceId,
    /// Whether that device is connected.
    pub online: bool,
    /// Its path on the device. Only its owner and that device see this.
    pub folder: Option<String>,
    /// Whether `project:unshare` is available.
    pub unshare: Permission,
}

/// Lists a team's shared folders, oldest first. A device sees only its own.
#[apply(record)]
pub struct ListProjects {
    /// The team.
    pub team_id: TeamId,
    /// The page.
    #[serde(flatten)]
    pub paging: Paging,
}

/// Shares a folder of one of the caller's devices, or of the calling device, which must be online.
/// Sharing it again changes only its name.
#[apply(record)]
pub struct ShareProject {
    /// The device.
    pub device_id: DeviceId,
    /// The folder's absolute path.
    pub folder: String,
    /// A name for it. The last part of the path unless given.
    pub name: Option<String>,
}

/// Stops sharing a folder. Its grants and open requests end.
#[apply(record)]
pub struct UnshareProject {
    /// The project.
    pub project_id: ProjectId,
}

/// What every read names.
#[apply(record)]
#[derive(Default)]
pub struct ProjectPlace {
    /// The project's name or id. Needed only when several are shared.
    pub project: Option<String>,
    /// A path relative to the project's folder, with `/` between its parts. Empty for that folder.
    #[serde(default)]
    pub path: String,
    /// The `nextCursor` of the previous answer to the same call.
    pub cursor: Option<String>,
}

impl ProjectPlace {
    /// A path in the one shared project.
    pub fn at(path: impl Into<String>) -> Self {
        Self { path: path.into(), ..Self::default() }
    }
}

/// Lists a folder of a project, sorted by name.
#[apply(record)]
#[derive(Default)]
pub struct ListFiles {
    /// The folder.
    #[serde(flatten)]
    pub place: ProjectPlace,
    /// Whether to list all that is below it, apart from what `.gitignore` names.
    #[serde(default)]
    pub recursive: bool,
}

words! {
    /// What a listed name is.
    pub enum EntryKind {
        /// A file.
        File = "file",
        /// A folder.
        Directory = "directory",
    }
}

/// A file or folder of a project.
#[apply(record)]
pub struct FileEntry {
    /// Its path in the project.
    pub path: String,
    /// What it is.
    pub kind: EntryKind,
    /// A file's size in bytes.
    pub size: Option<u64>,
}

/// Reads a text file of a project.
#[apply(record)]
#[derive(Default)]
pub struct ReadFile {
    /// The file.
    #[serde(flatten)]
    pub place: ProjectPlace,
    /// The first line to return, counted from 1.
    pub start_line: Option<u32>,
    /// The lines to return at most.
    pub line_count: Option<u32>,
    /// The bytes to return at most: 24 KiB unless given, 256 KiB at most.
    pub max_bytes: Option<u32>,
}

/// A stretch of a file.
#[apply(record)]
pub struct FileText {
    /// The file's path in the project.
    pub path: String,
    /// The text.
    pub content: String,
    /// The line that it starts in.
    pub start_line: u64,
    /// The line that it ends in.
    pub end_line: u64,
    /// The lines in the whole file.
    pub total_lines: u64,
    /// Pass this as `cursor` for the rest. Null at the end.
    pub next_cursor: Option<String>,
}

/// Finds the lines that hold a text, in the files that `.gitignore` does not name.
#[apply(record)]
#[derive(Default)]
pub struct SearchProject {
    /// The folder or file to search.
    #[serde(flatten)]
    pub place: ProjectPlace,
    /// The text to find.
    pub query: String,
    /// Whether the query is a regular expression.
    #[serde(default)]
    pub regex: bool,
    /// Whether letter case does not matter.
    #[serde(default)]
    pub ignore_case: bool,
    /// Search only the files that match this, such as `*.rs`.
    pub glob: Option<String>,
}

/// A line that a search found.
#[apply(record)]
pub struct LineMatch {
    /// The file's path in the project.
    pub path: String,
    /// The line's number, counted from 1.
    pub line: u64,
    /// The line, cut around the match if it is long.
    pub text: String,
}

/// A page of what a search found.
#[apply(record)]
pub struct SearchResults {
    /// The lines.
    pub items: Vec<LineMatch>,
    /// The files that this page passed over because they are hard-linked or too large.
    pub skipped: u32,
    /// Pass this as `cursor` for the next page. Null on the last.
    pub next_cursor: Option<String>,
}

/// Lists what is staged, changed or untracked in a project.
#[apply(record)]
#[derive(Default)]
pub struct GetGitStatus {
    /// The folder to report on.
    #[serde(flatten)]
    pub place: ProjectPlace,
}

words! {
    /// How a path differs in Git. A rename is a deletion and an addition.
    pub enum GitState {
        /// It is new.
        Added = "added",
        /// Its content, type or mode changed.
        Modified = "modified",
        /// It is gone.
        Deleted = "deleted",
        /// A merge left it unresolved.
        Conflicted = "conflicted",
        /// Git does not track it.
        Untracked = "untracked",
    }
}

/// A path in a project's Git status.
#[apply(record)]
pub struct GitEntry {
    /// Its path in the project.
    pub path: String,
    /// How the index differs from the last commit.
    pub staged: Option<GitState>,
    /// How the file differs from the index.
    pub unstaged: Option<GitState>,
}

/// A page of a project's Git status.
#[apply(record)]
pub struct GitStatus {
    /// The current branch. Null if the head is detached.
    pub branch: Option<String>,
    /// The paths.
    pub items: Vec<GitEntry>,
    /// Pass this as `cursor` for the next page. Null on the last.
    pub next_cursor: Option<String>,
}

/// Lists the tracked paths that differ from the last commit. It shows no content.
#[apply(record)]
#[derive(Default)]
pub struct GetGitDiff {
    /// The folder to report on.
    #[serde(flatten)]
    pub place: ProjectPlace,
}

/// A path that differs from the last commit.
#[apply(record)]
pub struct GitChange {
    /// Its path in the project.
    pub path: String,
    /// How it differs.
    pub state: GitState,
}

/// A read that the hub has allowed, for a device to carry out and return by `project:answer`.
#[apply(record)]
pub struct ReadOrder {
    /// The read.
    pub read_id: ReadId,
    /// The shared folder's absolute path. A read is refused if this has come to lead through a link.
    pub folder: String,
    /// What to read in it. Null asks only whether it can be shared, and is answered by `folder`.
    pub query: Option<ProjectQuery>,
}

/// Any read: an object with one key, which names the variant.
#[apply(record)]
pub enum ProjectQuery {
    /// Answered by `entries`.
    List(ListFiles),
    /// Answered by `text`.
    Read(ReadFile),
    /// Answered by `matches`.
    Search(SearchProject),
    /// Answered by `gitStatus`.
    GitStatus(GetGitStatus),
    /// Answered by `gitChanges`.
    GitDiff(GetGitDiff),
}

/// What came of a read: an object with one key, which names the variant.
#[apply(record)]
pub enum ReadOutcome {
    /// The folder's path with links resolved, which is what is shared.
    Folder(String),
    /// A listing.
    Entries(crate::Page<FileEntry>),
    /// A file's text.
    Text(FileText),
    /// What a search found.
    Matches(SearchResults),
    /// A Git status.
    GitStatus(GitStatus),
    /// A summary of Git changes.
    GitChanges(crate::Page<GitChange>),
    /// Why the device's engine refused.
    Refused(ApiError),
}

/// Returns the outcome of a read that the calling device was given. A late one is dropped.
#[apply(record)]
pub struct AnswerRead {
    /// The read.
    pub read_id: ReadId,
    /// What came of it.
    pub outcome: ReadOutcome,
}
