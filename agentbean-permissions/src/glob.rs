//! Globs, anchored as in `.gitignore`.

use globset::{GlobBuilder, GlobSet};

use crate::path::composed;

const MAX_GLOB_BYTES: usize = 1024;

/// Matches paths in either Unicode form.
#[derive(Clone)]
pub(crate) struct Glob(GlobSet);

impl Glob {
    /// The error says what is wrong with the glob.
    pub fn new(glob: &str) -> Result<Self, String> {
        if glob.len() > MAX_GLOB_BYTES {
            return Err(format!("it is over {MAX_GLOB_BYTES} bytes"));
        }
        let glob = composed(glob.trim_end_matches('/'));
        let anchored = match glob.strip_prefix("./").or_else(|| glob.strip_prefix('/')) {
            Some(from_root) => from_root.to_owned(),
            None if glob.contains('/') => glob.into_owned(),
            None => format!("**/{glob}"),
        };
        GlobBuilder::new(&anchored)
            .literal_separator(true)
            .backslash_escape(true)
            .build()
            .and_then(|glob| GlobSet::builder().add(glob).build())
            .map(Self)
            .map_err(|error| error.kind().to_string())
    }

    pub fn matches(&self, path: &str) -> bool {
        self.0.is_match(&*composed(path))
    }
}
