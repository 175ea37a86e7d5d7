//! Paths inside a project.

use std::{borrow::Cow, fmt, str::FromStr};

use unicode_normalization::UnicodeNormalization;

use crate::Refusal;

/// A path inside a project: relative, separated by `/`, and without `..`.
///
/// Parsing is the same on every system, so one machine can decide what another reads. A backslash
/// or a colon is part of a name; on Windows, such a name is never found.
///
/// ```
/// use agentbean_permissions::ProjectPath;
///
/// assert_eq!(ProjectPath::parse("./src//net/")?.as_str(), "src/net");
/// assert_eq!(ProjectPath::parse(".")?, ProjectPath::root());
/// assert_eq!(ProjectPath::parse("src/../..").unwrap_err().code(), "path.invalid");
/// # Ok::<(), agentbean_permissions::Refusal>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(try_from = "String"))]
pub struct ProjectPath(String);

impl ProjectPath {
    /// The length of the longest path, in bytes.
    pub const MAX_BYTES: usize = 4096;
    /// The most names that one path may have.
    pub const MAX_DEPTH: usize = 128;

    /// Validates a path. `.` and empty components are dropped, so `""` and `"."` are the root.
    ///
    /// # Errors
    ///
    /// [`Refusal::InvalidPath`] if the path is absolute or too long, or holds `..` or NUL.
    pub fn parse(text: &str) -> Result<Self, Refusal> {
        let invalid = |why| Err(Refusal::InvalidPath { why });
        if text.len() > Self::MAX_BYTES {
            return invalid("is longer than 4096 bytes");
        }
        if text.starts_with('/') {
            return invalid("is absolute");
        }
        if text.contains('\0') {
            return invalid("holds a NUL character");
        }
        let names: Vec<_> = text.split('/').filter(|name| !matches!(*name, "" | ".")).collect();
        if names.contains(&"..") {
            return invalid("holds `..`");
        }
        if names.len() > Self::MAX_DEPTH {
            return invalid("is more than 128 names deep");
        }
        Ok(Self(names.join("/")))
    }

    /// The project's own folder.
    pub const fn root() -> Self {
        Self(String::new())
    }

    /// Whether this is the project's own folder.
    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    /// The path as text, which is empty for the root. `Display` shows the root as `.`.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The last name, which is empty for the root.
    pub fn name(&self) -> &str {
        self.0.rsplit_once('/').map_or(&self.0, |(_, name)| name)
    }

    /// The names from the root down.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.split_terminator('/')
    }

    /// Whether this is `folder` or lies in it, by whole names and in either Unicode form.
    pub fn is_within(&self, folder: &Self) -> bool {
        let mut names = self.names();
        folder.names().all(|expected| names.next().is_some_and(|name| same_text(name, expected)))
    }

    /// The path of an entry that this folder was found to hold.
    pub(crate) fn child(&self, name: &str) -> Self {
        Self(if self.is_root() { name.to_owned() } else { [&self.0, "/", name].concat() })
    }

    pub(crate) fn join(&self, below: &Self) -> Self {
        if below.is_root() { self.clone() } else { self.child(&below.0) }
    }

    /// What follows `folder`, which must be spelled as it is in this path.
    pub(crate) fn below(&self, folder: &Self) -> &str {
        self.0.get(folder.0.len()..).unwrap_or_default().trim_start_matches('/')
    }
}

/// Text in Unicode's composed form (NFC).
pub(crate) fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { Cow::Borrowed(text) } else { Cow::Owned(text.nfc().collect()) }
}

/// Whether two texts differ at most in Unicode form.
pub(crate) fn same_text(a: &str, b: &str) -> bool {
    a == b || (!(a.is_ascii() && b.is_ascii()) && a.nfc().eq(b.nfc()))
}

impl fmt::Display for ProjectPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(if self.is_root() { "." } else { &self.0 })
    }
}

impl FromStr for ProjectPath {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self, Refusal> {
        Self::parse(text)
    }
}

impl TryFrom<String> for ProjectPath {
    type Error = Refusal;

    fn try_from(text: String) -> Result<Self, Refusal> {
        Self::parse(&text)
    }
}

impl From<ProjectPath> for String {
    fn from(path: ProjectPath) -> Self {
        path.0
    }
}

impl PartialEq<&str> for ProjectPath {
    fn eq(&self, other: &&str) -> bool {
        self.0 == *other
    }
}
