//! What is never returned: the built-in rules, and those that an embedder adds.

use std::{fmt, path::PathBuf, sync::Arc};

use crate::{ProjectPath, Refusal, SetupError, glob::Glob, path::composed, screening};

type ContentCheck = dyn Fn(&ProjectPath, &str) -> Option<&'static str> + Send + Sync;

/// What a [`Project`](crate::Project) never returns, at any level.
///
/// The default is the [built-in rules](crate::screening). You can add to them, and cannot take any
/// away.
///
/// ```
/// use agentbean_permissions::Rules;
///
/// let rules = Rules::default()
///     .protect_name("*.dump")?
///     .protect_name("docs/salaries")?
///     .protect_location("/var/lib/my-tool/state.db")
///     .screen_content(|_path, text| text.contains("CONFIDENTIAL").then_some("it is confidential"));
/// # Ok::<(), agentbean_permissions::SetupError>(())
/// ```
#[derive(Clone, Default)]
pub struct Rules {
    names: Vec<Glob>,
    checks: Vec<Arc<ContentCheck>>,
    pub(crate) locations: Vec<PathBuf>,
}

impl Rules {
    /// Protects what a glob matches, in any letter case, and all that a matching directory holds.
    ///
    /// As in `.gitignore`, a glob with a slash before its end is matched against the path from the
    /// project's root, and any other against names at every depth.
    ///
    /// # Errors
    ///
    /// [`SetupError::InvalidGlob`].
    pub fn protect_name(mut self, glob: &str) -> Result<Self, SetupError> {
        let compiled = Glob::new(&glob.to_lowercase())
            .map_err(|why| SetupError::InvalidGlob { glob: glob.to_owned(), why })?;
        self.names.push(compiled);
        Ok(self)
    }

    /// Protects a place on disk, such as your own state folder or database, if it lies inside the
    /// project. A project that lies inside the place cannot be opened.
    ///
    /// The place need not exist yet, and may be named through links. SQLite's `-wal`, `-shm` and
    /// `-journal` companions are protected with it. A relative path starts at the current directory.
    #[must_use]
    pub fn protect_location(mut self, location: impl Into<PathBuf>) -> Self {
        self.locations.push(location.into());
        self
    }

    /// Adds a check of a file's whole text, which gives a reason to withhold the file, or `None`.
    ///
    /// The agent sees the reason. A search calls the check from several threads.
    #[must_use]
    pub fn screen_content(
        mut self,
        check: impl Fn(&ProjectPath, &str) -> Option<&'static str> + Send + Sync + 'static,
    ) -> Self {
        self.checks.push(Arc::new(check));
        self
    }

    pub(crate) fn check_name(
        &self,
        parents: &[&str],
        name: &str,
        is_folder: bool,
        has_sibling: &mut dyn FnMut(&str) -> bool,
    ) -> Result<(), Refusal> {
        if let Some(why) =
            screening::protected_name(parents, &composed(name), is_folder, has_sibling)
        {
            return Err(Refusal::Protected { why: why.to_string() });
        }
        if !self.names.is_empty() {
            let path = [parents, &[name]].concat().join("/").to_lowercase();
            if self.names.iter().any(|glob| glob.matches(&path)) {
                return Err(Refusal::Protected { why: "a rule of this project names it".into() });
            }
        }
        Ok(())
    }

    pub(crate) fn check_content(&self, path: &ProjectPath, text: &str) -> Result<(), Refusal> {
        if let Some(found) = screening::find_credential(path.name(), text) {
            return Err(Refusal::Credential { kind: found.kind, line: found.line });
        }
        let objection = self.checks.iter().find_map(|check| check(path, text));
        objection.map_or(Ok(()), |why| Err(Refusal::Screened { why }))
    }
}

impl fmt::Debug for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Rules").field("locations", &self.locations).finish_non_exhaustive()
    }
}
