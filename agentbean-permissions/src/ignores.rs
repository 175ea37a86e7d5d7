//! The ignore files that apply in a folder. Their text is never given out.

mod dialect;

use std::{path::Path, sync::Arc};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::{
    Project, ProjectPath, Refusal,
    folder::{Folder, unless_refused},
    git_dirs::{self, DOT_GIT, GitDirs},
    text,
};

pub(crate) const FILE_NAME: &str = ".gitignore";

/// Many more could outgrow the limit on one automaton, and all be lost.
const PATTERNS_PER_SET: usize = 500;

/// Sets of patterns, of which a later one overrules an earlier.
#[derive(Clone, Default)]
pub(crate) struct Ignores {
    /// The project's folder, from the top of the repository above it.
    prefix: ProjectPath,
    /// Each with the folder that it starts at, which is spelled from that top too.
    sets: Vec<Arc<(ProjectPath, Gitignore)>>,
}

impl Ignores {
    /// What the repository that holds the project says from above it. That is nothing if it ignores
    /// the whole project, which was shared in order to be read.
    pub fn above(project: &Project) -> Result<Self, Refusal> {
        let mut ignores = Self::default();
        let Some(top) = git_dirs::top_above(project.folder()) else { return Ok(ignores) };
        let (mut on_disk, mut path) = (top.to_owned(), ProjectPath::root());
        for name in project.folder().iter().skip(top.iter().count()) {
            if let Some(folder) = unless_refused(Folder::ambient(&on_disk))? {
                if path.is_root() {
                    ignores.add_excludes(&folder, top)?;
                }
                ignores.add(&folder, FILE_NAME, &path)?;
            }
            on_disk.push(name);
            path = path.child(&name.to_string_lossy());
            if ignores.hide(&path, true) {
                return Ok(Self::default());
            }
        }
        // Only a pattern for every name, such as `data/*`, matches this one.
        let hides_all = ignores.hide(&path.child("\u{1}\u{1}"), true);
        Ok(if hides_all { Self::default() } else { Self { prefix: path, ..ignores } })
    }

    /// Adds the files of a folder of the project. A repository's top starts afresh.
    pub fn enter(
        &mut self,
        project: &Project,
        folder: &Folder,
        holds: impl Fn(&str) -> bool,
    ) -> Result<(), Refusal> {
        if holds(DOT_GIT) {
            *self = Self::default();
            let mut on_disk = project.folder().to_owned();
            on_disk.extend(folder.path.names());
            self.add_excludes(folder, &on_disk)?;
        }
        if holds(FILE_NAME) {
            self.add(folder, FILE_NAME, &self.prefix.join(&folder.path))?;
        }
        Ok(())
    }

    pub fn hide(&self, path: &ProjectPath, is_folder: bool) -> bool {
        let prefixed = (!self.prefix.is_root()).then(|| self.prefix.join(path));
        let path = prefixed.as_ref().unwrap_or(path);
        let mut verdicts =
            self.sets.iter().rev().map(|set| set.1.matched(path.below(&set.0), is_folder));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }

    fn add_excludes(&mut self, top: &Folder, on_disk: &Path) -> Result<(), Refusal> {
        let info = unless_refused(GitDirs::of(top, on_disk).and_then(|dirs| dirs.info()))?;
        info.map_or(Ok(()), |info| self.add(&info, "exclude", &top.path))
    }

    fn add(&mut self, folder: &Folder, name: &str, base: &ProjectPath) -> Result<(), Refusal> {
        let Some(bytes) = unless_refused(folder.read_setting(name))? else { return Ok(()) };
        // As in Git, a comment in some code page or a bad pattern costs no other line.
        let bytes = text::as_utf8(&bytes).unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        // Among other line endings, a lone CR is part of a name, as in macOS's `Icon\r`.
        let lines = text.split(if text.contains('\n') { '\n' } else { '\r' });
        let patterns: Vec<_> = lines.filter_map(dialect::translate).collect();
        for patterns in patterns.chunks(PATTERNS_PER_SET) {
            let mut builder = GitignoreBuilder::new(".");
            for pattern in patterns {
                let _ = builder.add_line(None, pattern);
            }
            self.sets.extend(builder.build().ok().map(|set| Arc::new((base.clone(), set))));
        }
        Ok(())
    }
}
