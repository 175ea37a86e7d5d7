//! Why an agent did not get what it asked for.

/// Why an agent did not get what it asked for.
///
/// Programs branch on [`code`](Self::code), which is stable. The message is written for the agent
/// and says what to do next. It never holds a file's content or an absolute path, and never tells
/// whether a protected or ungranted file exists.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// `access.chat_only`: the agent is at [`Level::ChatOnly`](crate::Level::ChatOnly).
    #[error(
        "you may not read this project or request access to it; ask its owner to raise your level"
    )]
    ChatOnly,
    /// `access.not_granted`: no live grant covers the query.
    #[error(
        "no grant covers this; request access to the file, its directory or the project, and try \
         again once a person has approved it"
    )]
    NotGranted,
    /// `request.invalid`: a request's reason is blank or too long.
    #[error("give a reason for the request, of 2000 bytes at most")]
    InvalidReason,
    /// `request.too_many`: the agent has too many open requests.
    #[error("you have too many open requests; wait until a person has answered some")]
    TooManyRequests,
    /// `path.invalid`: the text is not a [`ProjectPath`](crate::ProjectPath).
    #[error("the path {why}; give one relative to the project's root, such as `src/main.rs`")]
    InvalidPath {
        /// What is wrong with it.
        why: &'static str,
    },
    /// `path.not_found`: nothing has this path.
    #[error("nothing has this path; list its directory to see the names, which `/` separates")]
    NotFound,
    /// `path.link`: the path is, or passes through, a symbolic link or a junction.
    #[error("the path leads through a link, and links are never followed; use the real path")]
    Link,
    /// `path.special`: the path is a FIFO, a socket or a device.
    #[error("this is a pipe, socket or device; choose a regular file or a directory")]
    Special,
    /// `path.not_a_file`: a directory was given to read.
    #[error("this is a directory; list it, then read one of its files")]
    NotAFile,
    /// `path.not_a_directory`: a file was given to list.
    #[error("this is a file; read it, or list its directory")]
    NotADirectory,
    /// `file.protected`: a name in the path is protected, whether or not it exists.
    #[error("this path is protected ({why}) and no grant opens it; carry on without it")]
    Protected {
        /// The kind of rule that protects it.
        why: String,
    },
    /// `file.credential`: the text holds what looks like a credential.
    #[error(
        "this file is withheld, since line {line} looks like a credential ({kind}); carry on \
         without it, or ask the owner to move the secret out"
    )]
    Credential {
        /// The kind of credential.
        kind: &'static str,
        /// Its line, counted from 1.
        line: usize,
    },
    /// `file.screened`: the embedder's own [content check](crate::Rules::screen_content) objected.
    #[error("this file is withheld ({why}); carry on without it")]
    Screened {
        /// The check's reason.
        why: &'static str,
    },
    /// `file.hard_linked`: the file has another name, which may be a protected one.
    #[error(
        "this file has several hard links, and another of its names may be protected; ask the \
         owner to replace it with a copy"
    )]
    HardLinked,
    /// `file.binary`: the file holds NUL.
    #[error(
        "this file is binary, or UTF-16 without a byte order mark; only text can be read, so \
         carry on without it"
    )]
    Binary,
    /// `file.encoding`: the text is neither UTF-8 nor UTF-16 with a byte order mark.
    #[error("this file's encoding is {found}; ask the owner to save it as UTF-8")]
    Encoding {
        /// What is known of the encoding.
        found: &'static str,
    },
    /// `file.too_large`: the file is over [`MAX_FILE_BYTES`](crate::MAX_FILE_BYTES).
    #[error("this file is over 1 MiB; ask the owner for the part that you need")]
    TooLarge,
    /// `file.unreadable`: the operating system would not open it.
    #[error("the system would not open this; try again, or ask the owner to check its permissions")]
    Unreadable,
    /// `query.invalid`: a pattern, a glob or a line range makes no sense.
    #[error("{why}")]
    InvalidQuery {
        /// What is wrong, and how to mend it.
        why: String,
    },
    /// `query.too_slow`: a search ran past its time limit.
    #[error("the search took too long; narrow it by path or glob, or simplify the pattern")]
    TooSlow,
    /// `cursor.invalid`: the cursor is damaged, or belongs to another query or an older text.
    #[error(
        "this cursor is not from the same query, or the file has changed since; ask again \
         without a cursor"
    )]
    InvalidCursor,
    /// `git.no_repository`: the project is not in a Git work tree.
    #[error("this project is not in a Git work tree; list or search its files instead")]
    NoRepository,
    /// `git.nested_repository`: the path is, or lies in, a submodule or a nested repository.
    #[error(
        "this path belongs to a submodule or a nested repository, which is not looked into; ask \
         the owner to share that folder as a project of its own"
    )]
    NestedRepository,
    /// `git.failed`: the repository could not be read.
    #[error(
        "the Git repository could not be read; try again, or ask the owner to run `git status`"
    )]
    GitFailed,
    /// `io.failed`: the disk failed, or the system ran out of memory or handles.
    #[error("the system could not read the project; try again shortly")]
    Io,
    /// `audit.failed`: the [`AuditSink`](crate::AuditSink) failed, so nothing was released.
    #[error("this could not be recorded in the audit log, so it was not done; try again shortly")]
    AuditFailed,
    /// `store.failed`: the [`GrantStore`](crate::GrantStore) failed, so nothing was released.
    #[error("the grant's use could not be saved, so nothing was read; try again shortly")]
    StoreFailed,
}

/// The class of a [`Refusal`], by which a server picks a status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RefusalKind {
    /// The input is wrong (HTTP 400).
    Invalid,
    /// A rule forbids it (403).
    Forbidden,
    /// It is not there (404).
    NotFound,
    /// It is past a limit (413).
    TooLarge,
    /// Something failed, and a later try may work (503).
    Unavailable,
}

impl Refusal {
    /// The stable code, such as `access.not_granted`.
    pub fn code(&self) -> &'static str {
        self.classify().0
    }

    /// The class of refusal.
    pub fn kind(&self) -> RefusalKind {
        self.classify().1
    }

    fn classify(&self) -> (&'static str, RefusalKind) {
        use RefusalKind::{Forbidden, Invalid, NotFound, TooLarge, Unavailable};
        match self {
            Self::ChatOnly => ("access.chat_only", Forbidden),
            Self::NotGranted => ("access.not_granted", Forbidden),
            Self::InvalidReason => ("request.invalid", Invalid),
            Self::TooManyRequests => ("request.too_many", Unavailable),
            Self::InvalidPath { .. } => ("path.invalid", Invalid),
            Self::NotFound => ("path.not_found", NotFound),
            Self::Link => ("path.link", Forbidden),
            Self::Special => ("path.special", Forbidden),
            Self::NotAFile => ("path.not_a_file", Invalid),
            Self::NotADirectory => ("path.not_a_directory", Invalid),
            Self::Protected { .. } => ("file.protected", Forbidden),
            Self::Credential { .. } => ("file.credential", Forbidden),
            Self::Screened { .. } => ("file.screened", Forbidden),
            Self::HardLinked => ("file.hard_linked", Forbidden),
            Self::Binary => ("file.binary", Forbidden),
            Self::Encoding { .. } => ("file.encoding", Forbidden),
            Self::TooLarge => ("file.too_large", TooLarge),
            Self::Unreadable => ("file.unreadable", Forbidden),
            Self::InvalidQuery { .. } => ("query.invalid", Invalid),
            Self::TooSlow => ("query.too_slow", TooLarge),
            Self::InvalidCursor => ("cursor.invalid", Invalid),
            Self::NoRepository => ("git.no_repository", NotFound),
            Self::NestedRepository => ("git.nested_repository", Invalid),
            Self::GitFailed => ("git.failed", Unavailable),
            Self::Io => ("io.failed", Unavailable),
            Self::AuditFailed => ("audit.failed", Unavailable),
            Self::StoreFailed => ("store.failed", Unavailable),
        }
    }

    pub(crate) fn invalid_query(why: impl Into<String>) -> Self {
        Self::InvalidQuery { why: why.into() }
    }
}
