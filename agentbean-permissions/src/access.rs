//! Who may read what: levels, scopes, grants, and the pure rule that joins them.

use std::{
    cmp::Reverse,
    time::{Duration, SystemTime},
};

use crate::{GrantId, ProjectPath, Refusal, Rules, path::same_text};

/// How far an agent is trusted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Level {
    /// It reads nothing, and may not ask to. Its grants count for nothing.
    #[default]
    ChatOnly,
    /// It may request access, and reads what a person has approved.
    AskBeforeRead,
    /// It reads without asking. Protected files stay protected.
    TrustedRead,
}

/// The part of a project that a request or a grant is for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(tag = "kind", content = "path", rename_all = "snake_case"))]
pub enum Scope {
    /// [`Action::Read`] of this one path, and nothing else.
    File(ProjectPath),
    /// Every action on this directory and all that lies in it.
    Directory(ProjectPath),
    /// Every action on the whole project.
    Project,
}

impl Scope {
    /// The file or directory, which is the root for [`Scope::Project`].
    pub fn path(&self) -> &ProjectPath {
        static ROOT: ProjectPath = ProjectPath::root();
        match self {
            Self::File(path) | Self::Directory(path) => path,
            Self::Project => &ROOT,
        }
    }

    /// Whether the scope takes in this action on this path.
    pub fn allows(&self, action: Action, path: &ProjectPath) -> bool {
        match self {
            Self::File(file) => action == Action::Read && same_text(file.as_str(), path.as_str()),
            _ => path.is_within(self.path()),
        }
    }

    /// Whether this scope allows everything that `other` does.
    pub fn covers(&self, other: &Self) -> bool {
        self.allows(if other.is_file() { Action::Read } else { Action::List }, other.path())
    }

    pub(crate) fn is_file(&self) -> bool {
        matches!(self, Self::File(_))
    }
}

/// How long an approval holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Term {
    /// For one answer, within an hour. Each page is an answer.
    Once,
    /// For any number of answers, during this many minutes.
    Minutes(u32),
}

impl Term {
    /// How long after its approval a grant expires.
    pub fn duration(self) -> Duration {
        match self {
            Self::Once => Duration::from_hours(1),
            Self::Minutes(minutes) => Duration::from_mins(minutes.into()),
        }
    }
}

/// A person's approval for one agent to read a scope.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "camelCase"))]
pub struct Grant {
    /// Its id.
    pub id: GrantId,
    /// What it opens.
    pub scope: Scope,
    /// Whether the first answer spends it.
    pub one_use: bool,
    /// The first moment at which it no longer holds.
    pub expires_at: SystemTime,
}

impl Grant {
    /// The grant that an approval at `now` makes.
    pub fn new(id: GrantId, scope: Scope, term: Term, now: SystemTime) -> Self {
        let expires_at = now.checked_add(term.duration()).unwrap_or(now);
        Self { id, scope, one_use: term == Term::Once, expires_at }
    }
}

/// What an agent does with a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Action {
    /// Lists a directory.
    List,
    /// Reads a file.
    Read,
    /// Searches the text of files.
    Search,
    /// Gets the staged and unstaged state of paths.
    GitStatus,
    /// Gets the tracked paths that differ from `HEAD`.
    GitChanges,
}

/// Why an action is allowed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Basis {
    /// The agent is at [`Level::TrustedRead`].
    Trusted,
    /// This timed grant covers it.
    Timed(GrantId),
    /// This one-use grant covers it, and must be spent before the answer is released.
    OneUse(GrantId),
}

/// Decides whether an agent at `level`, holding `grants`, may do `action` on `path`.
///
/// This is the rule that [`Engine`](crate::Engine) applies. Call it yourself if you keep grants
/// elsewhere, say in SQL: once before the read, and again in the transaction that spends the grant.
///
/// It looks at no disk. Paths are compared by whole names, letter case counts, and Unicode form
/// does not. Of several grants it picks a timed one before a one-use one, then the narrowest, then
/// the first to expire.
///
/// ```
/// use agentbean_permissions::{Action, Basis, Grant, GrantId, Level, Scope, Term, decide};
/// use std::time::SystemTime;
///
/// let now = SystemTime::now();
/// let grants = [Grant::new(GrantId(7), Scope::Directory("src".parse()?), Term::Once, now)];
/// let read = |path: &str| decide(Level::AskBeforeRead, &grants, Action::Read, &path.parse()?, now);
///
/// assert_eq!(read("src/main.rs"), Ok(Basis::OneUse(GrantId(7))));
/// assert_eq!(read("src-old/main.rs").unwrap_err().code(), "access.not_granted");
/// # Ok::<(), agentbean_permissions::Refusal>(())
/// ```
///
/// # Errors
///
/// [`Refusal::ChatOnly`] or [`Refusal::NotGranted`].
pub fn decide<'g>(
    level: Level,
    grants: impl IntoIterator<Item = &'g Grant>,
    action: Action,
    path: &ProjectPath,
    now: SystemTime,
) -> Result<Basis, Refusal> {
    match level {
        Level::ChatOnly => Err(Refusal::ChatOnly),
        Level::TrustedRead => Ok(Basis::Trusted),
        Level::AskBeforeRead => grants
            .into_iter()
            .filter(|grant| now < grant.expires_at && grant.scope.allows(action, path))
            .min_by_key(|grant| {
                let narrowness = (grant.scope.path().names().count(), grant.scope.is_file());
                (grant.one_use, Reverse(narrowness), grant.expires_at, grant.id)
            })
            .map(
                |grant| {
                    if grant.one_use { Basis::OneUse(grant.id) } else { Basis::Timed(grant.id) }
                },
            )
            .ok_or(Refusal::NotGranted),
    }
}

/// Decides whether an agent at `level` may ask a person for `scope`. It looks at no disk.
///
/// # Errors
///
/// [`Refusal::ChatOnly`]; [`Refusal::Protected`] for a path whose name alone protects it, which
/// spares the person an approval that would open nothing; [`Refusal::InvalidPath`] for a file
/// scope that names no file.
pub fn check_request(level: Level, scope: &Scope) -> Result<(), Refusal> {
    check_request_under(&Rules::default(), level, scope)
}

pub(crate) fn check_request_under(
    rules: &Rules,
    level: Level,
    scope: &Scope,
) -> Result<(), Refusal> {
    if level == Level::ChatOnly {
        return Err(Refusal::ChatOnly);
    }
    if scope.is_file() && scope.path().is_root() {
        return Err(Refusal::InvalidPath { why: "names no file" });
    }
    let names: Vec<_> = scope.path().names().collect();
    names.iter().enumerate().try_for_each(|(depth, name)| {
        let is_folder = depth + 1 < names.len() || !scope.is_file();
        rules.check_name(&names[..depth], name, is_folder, &mut |_| false)
    })
}
