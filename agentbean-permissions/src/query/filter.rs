//! A search's `glob`.

use crate::{ProjectPath, Refusal, glob::Glob};

pub(super) struct Filter {
    glob: Glob,
    excludes: bool,
    names_files: bool,
    names_folders: bool,
    /// Where the search starts.
    folder: ProjectPath,
}

impl Filter {
    pub fn new(text: &str, folder: &ProjectPath) -> Result<Self, Refusal> {
        let excluded = text.strip_prefix('!');
        let glob = Glob::new(excluded.unwrap_or(text)).map_err(|why| {
            Refusal::invalid_query(format!("give a glob such as `*.rs`; this is none: {why}"))
        })?;
        let last_name = text.rsplit('/').next().unwrap_or(text);
        Ok(Self {
            glob,
            excludes: excluded.is_some(),
            names_files: !last_name.is_empty(),
            // `*.js` does not ask for all that is in `next.js`, nor `src/*` for every depth.
            names_folders: excluded.is_some() || !last_name.contains(['*', '?']),
            folder: folder.clone(),
        })
    }

    pub fn admits(&self, file: &ProjectPath) -> bool {
        let any_folder = |path: &str, skip: usize| {
            let mut ends = path.match_indices('/').skip(skip);
            ends.any(|(end, _)| self.glob.matches(&path[..end]))
        };
        let matches = |path: &str, skip: usize| {
            (self.names_files && self.glob.matches(path))
                || (self.names_folders && any_folder(path, skip))
        };
        // The folder that was asked for is not itself excluded.
        let skip = if self.excludes { self.folder.names().count() } else { 0 };
        let is_named = matches(file.as_str(), skip)
            || (!self.folder.is_root() && matches(file.below(&self.folder), 0));
        is_named != self.excludes
    }
}
