//! The `.gitignore` files that apply in a folder.

use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::{
    ProjectPath, Refusal,
    folder::{Child, Folder, unless_refused},
    text,
};

pub(crate) const FILE_NAME: &str = ".gitignore";

/// Each file's patterns with its folder, from the root down.
#[derive(Clone, Default)]
pub(crate) struct Ignores(Vec<Arc<(ProjectPath, Gitignore)>>);

impl Ignores {
    /// Adds the file in `folder`, if it has one.
    pub fn add(&mut self, folder: &Folder) -> Result<(), Refusal> {
        let mut buffer = Vec::new();
        let Some(bytes) = unless_refused(folder.read(FILE_NAME, &mut buffer))? else {
            return Ok(());
        };
        // As in Git, a comment in some code page or a bad pattern costs no other line.
        let lines = text::decode(bytes).unwrap_or_else(|_| String::from_utf8_lossy(bytes));
        let mut builder = GitignoreBuilder::new(".");
        for line in lines.lines() {
            let _ = builder.add_line(None, line);
        }
        self.0
            .extend(builder.build().ok().map(|patterns| Arc::new((folder.path.clone(), patterns))));
        Ok(())
    }

    pub fn hide(&self, child: &Child) -> bool {
        let mut verdicts = self
            .0
            .iter()
            .rev()
            .map(|file| file.1.matched(child.path.below(&file.0), child.is_folder));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }
}
