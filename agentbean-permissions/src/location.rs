//! Places on disk that an embedder protects.

use std::{
    fs, io,
    path::{Component, Path, PathBuf},
};

use crate::{SetupError, path::composed};

const COMPANIONS: [&str; 4] = ["", "-wal", "-shm", "-journal"];
const MAX_LINKS: usize = 40;

/// The protected places inside one project, each as folded names from its root.
#[derive(Debug)]
pub(crate) struct Locations(Vec<Vec<String>>);

impl Locations {
    /// `root` must be canonical.
    pub fn inside(root: &Path, locations: &[PathBuf]) -> Result<Self, SetupError> {
        let root_names = folded_names(root);
        let mut inside = Vec::new();
        for location in locations {
            let failed = |source| SetupError::Location { location: location.clone(), source };
            let named = std::path::absolute(location).map_err(failed)?;
            let real = resolve(&named, MAX_LINKS).map_err(failed)?;
            if root_names.starts_with(&folded_names(&real)) {
                let (folder, location) = (root.to_owned(), location.clone());
                return Err(SetupError::ProtectedFolder { folder, location });
            }
            // Companions stand beside the link or beside its target, as the program chooses.
            for (base, suffix) in
                [&named, &real].into_iter().flat_map(|b| COMPANIONS.map(|s| (b, s)))
            {
                let mut place: PathBuf = base.components().collect();
                place.as_mut_os_string().push(suffix);
                let names = folded_names(&resolve(&place, MAX_LINKS).map_err(failed)?);
                inside.extend(names.strip_prefix(&root_names[..]).map(<[String]>::to_vec));
            }
        }
        Ok(Self(inside))
    }

    /// Whether this very entry is such a place.
    pub fn include(&self, parents: &[&str], name: &str) -> bool {
        self.0.iter().any(|place| {
            place.len() == parents.len() + 1
                && place.iter().zip(parents.iter().chain([&name])).all(|(a, b)| *a == fold(b))
        })
    }
}

/// Like `canonicalize`, for a path whose end may not exist, or may be a link to what does not.
fn resolve(path: &Path, links_left: usize) -> io::Result<PathBuf> {
    let error = match fs::canonicalize(path) {
        Ok(real) => return Ok(real),
        Err(error) => error,
    };
    let (Some(parent), Some(last)) = (path.parent(), path.components().next_back()) else {
        return Err(error);
    };
    let mut parent = resolve(parent, links_left)?;
    if last == Component::ParentDir {
        parent.pop();
        return Ok(parent);
    }
    let entry = parent.join(last);
    match fs::read_link(&entry) {
        Ok(target) => resolve(&parent.join(target), links_left.checked_sub(1).ok_or(error)?),
        Err(_) => Ok(entry),
    }
}

fn folded_names(path: &Path) -> Vec<String> {
    path.iter().map(|name| fold(&name.to_string_lossy())).collect()
}

fn fold(name: &str) -> String {
    composed(name).to_lowercase()
}
