//! Which untracked paths Git passes over.

use std::path::Path;

use gix::{glob::pattern::Case, ignore::Search};

use super::repository::{Repository, failed};
use crate::{
    ProjectPath, Refusal,
    folder::{Folder, unless_refused},
    ignores,
};

/// The ignore patterns in force, matched by Git's own rules.
pub(super) struct Excludes<'a> {
    repository: &'a Repository,
    search: Search,
    case: Case,
}

impl<'a> Excludes<'a> {
    pub fn new(repository: &'a Repository) -> Result<Self, Refusal> {
        let case = if repository.file_system.ignores_case { Case::Fold } else { Case::Sensitive };
        let mut excludes = Self { repository, search: Search::default(), case };
        if let Some(info) = unless_refused(repository.dirs.info())? {
            excludes.add_file(&info, "exclude", &ProjectPath::root())?;
        }
        Ok(excludes)
    }

    /// Adds the files above the project, and says whether they ignore the whole of it.
    pub fn descend_to_project(&mut self) -> Result<bool, Refusal> {
        let (mut folder, mut is_ignored) =
            (Folder::ambient(&self.repository.top).map_err(failed)?, false);
        for name in self.repository.prefix.names() {
            self.add_file(&folder, ignores::FILE_NAME, &folder.path)?;
            folder = folder.open(name).map_err(failed)?;
            is_ignored |= self.match_git_path(&folder.path, true);
        }
        Ok(is_ignored)
    }

    /// Adds the file in a folder of the project. Give the result to [`leave`](Self::leave).
    pub fn enter(&mut self, folder: &Folder) -> Result<usize, Refusal> {
        let depth = self.search.patterns.len();
        self.add_file(folder, ignores::FILE_NAME, &self.repository.git_path(&folder.path))?;
        Ok(depth)
    }

    pub fn leave(&mut self, depth: usize) {
        self.search.patterns.truncate(depth);
    }

    fn add_file(&mut self, folder: &Folder, name: &str, base: &ProjectPath) -> Result<(), Refusal> {
        let Some(bytes) = unless_refused(folder.read_setting(name))? else { return Ok(()) };
        let (source, top) = (base.child(name), Some(Path::new("")));
        self.search
            .add_patterns_buffer(&bytes, source.as_str(), top, Default::default())
            .map_err(failed)
    }

    pub fn hide(&self, path: &ProjectPath, is_folder: bool) -> bool {
        self.match_git_path(&self.repository.git_path(path), is_folder)
    }

    fn match_git_path(&self, path: &ProjectPath, is_folder: bool) -> bool {
        let found = self.search.pattern_matching_relative_path(
            path.as_str().into(),
            Some(is_folder),
            self.case,
        );
        found.is_some_and(|found| !found.pattern.is_negative())
    }
}
