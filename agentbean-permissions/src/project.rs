//! A shared folder, and how a path is found in it.

use std::{
    collections::HashSet,
    io,
    path::{Path, PathBuf},
    sync::RwLock,
};

use cap_std::{ambient_authority, fs::Dir};

use crate::{
    ProjectPath, Refusal, Rules,
    folder::Folder,
    location::Locations,
    platform,
    screening::{self, Protection},
};

/// A folder to share, held open, with the [`Rules`] that apply in it.
///
/// It has no way to read. Give it to an [`Engine`](crate::Engine).
#[derive(Debug)]
pub struct Project {
    pub(crate) root: Folder,
    pub(crate) rules: Rules,
    /// The files that a search has found to be withheld for their text.
    pub(crate) withheld: RwLock<HashSet<ProjectPath>>,
    folder: PathBuf,
    folder_name: String,
    /// The name of a folder such as `secrets`, if the project is one or lies in one.
    secrets_folder: Option<String>,
    locations: Locations,
}

/// Why [`Rules`] or a [`Project`] could not be made. It is for the owner, and names paths.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SetupError {
    /// The folder is missing, is no folder, or may not be read.
    #[error("cannot open {}: {source}; share a folder that you can read", folder.display())]
    Open {
        /// The folder, as it was given.
        folder: PathBuf,
        /// What the system said.
        source: io::Error,
    },
    /// The folder is, or lies in, a credential folder, `.git` or a protected location.
    #[error("cannot share {}, since {} is protected; share another folder", folder.display(), location.display())]
    ProtectedFolder {
        /// The folder.
        folder: PathBuf,
        /// The protected place.
        location: PathBuf,
    },
    /// It cannot be told where a protected location is.
    #[error("cannot tell where {} is, to protect it: {source}; give its real path", location.display())]
    Location {
        /// The location, as it was given.
        location: PathBuf,
        /// What the system said.
        source: io::Error,
    },
    /// A rule is not a glob.
    #[error("`{glob}` is not a glob: {why}")]
    InvalidGlob {
        /// The rule.
        glob: String,
        /// What is wrong with it.
        why: String,
    },
}

/// Where a path led.
pub(crate) struct Place {
    /// The folders above `folder`, from the root down.
    pub above: Vec<Folder>,
    /// The folder that the path names, or that holds its file.
    pub folder: Folder,
    /// The file that the path names, as it is spelled on disk.
    pub file: Option<ProjectPath>,
}

impl Place {
    pub fn path(&self) -> &ProjectPath {
        self.file.as_ref().unwrap_or(&self.folder.path)
    }
}

impl Project {
    /// Opens `folder`. Links in `folder` itself are followed, now and never again.
    ///
    /// # Errors
    ///
    /// [`SetupError`], if the folder cannot be opened or is itself protected.
    pub fn open(folder: impl AsRef<Path>, rules: Rules) -> Result<Self, SetupError> {
        let failed = |source| SetupError::Open { folder: folder.as_ref().to_owned(), source };
        let folder = std::fs::canonicalize(&folder).map_err(failed)?;
        if let Some(location) = folder.ancestors().find(|it| holds_secrets(it)).map(Path::to_owned)
        {
            return Err(SetupError::ProtectedFolder { folder, location });
        }
        Ok(Self {
            locations: Locations::inside(&folder, &rules.locations)?,
            root: Folder::root(
                Dir::open_ambient_dir(&folder, ambient_authority()).map_err(failed)?,
            ),
            withheld: RwLock::default(),
            folder_name: name_of(&folder),
            secrets_folder: folder
                .ancestors()
                .map(name_of)
                .find(|it| screening::is_for_secrets(it)),
            folder,
            rules,
        })
    }

    /// The folder's canonical path. It is for the owner: don't show it to agents.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Refuses a protected entry of the folder whose path is `parents`.
    pub(crate) fn check_name(
        &self,
        parents: &[&str],
        name: &str,
        is_folder: bool,
        has_sibling: &mut dyn FnMut(&str) -> bool,
    ) -> Result<(), Refusal> {
        self.rules.check_name(parents, name, is_folder, has_sibling)?;
        if self.locations.include(parents, name) {
            return Err(Refusal::Protected { why: "it is this program's own data".into() });
        }
        if parents.is_empty() || self.secrets_folder.is_some() {
            // `.docker/config.json` is no less secret when `.docker` is the project, nor
            // `secrets/prod/db.yaml` when `secrets` or `prod` is.
            let above = [
                self.secrets_folder.as_deref().unwrap_or_default(),
                parents.last().copied().unwrap_or(&self.folder_name),
            ];
            let found = screening::protected_name(&above, name, is_folder, &mut |_| false);
            if let Some(why) = found.filter(|why| why.is_secret()) {
                return Err(Refusal::Protected { why: why.to_string() });
            }
        }
        Ok(())
    }

    /// Walks down to `path` by handle, checking each name before it is opened.
    pub(crate) fn locate(&self, path: &ProjectPath) -> Result<Place, Refusal> {
        let names: Vec<_> = path.names().collect();
        let mut place = Place { above: Vec::new(), folder: self.root.clone(), file: None };
        for (depth, name) in names.iter().enumerate() {
            if place.file.is_some() {
                return Err(Refusal::NotFound);
            }
            let folder = &place.folder;
            let check = |is_folder| {
                self.check_name(&names[..depth], name, is_folder, &mut |it| folder.holds(it))
            };
            // On the way down nearly every name is a plain folder, and opening it proves that.
            let is_likely_folder =
                depth + 1 < names.len() && platform::is_plain(name) && check(true).is_ok();
            if let Some(inner) = is_likely_folder.then(|| folder.open(name).ok()).flatten() {
                place.above.push(std::mem::replace(&mut place.folder, inner));
                continue;
            }
            match find(folder, name) {
                Ok((name, true)) if check(true).is_ok() => {
                    let inner = folder.open(&name)?;
                    place.above.push(std::mem::replace(&mut place.folder, inner));
                }
                Ok((name, false)) if check(false).is_ok() => {
                    place.file = Some(folder.path.child(&name));
                }
                found => {
                    // A protected name gets one answer, whatever is there or is not.
                    check(false)?;
                    check(true)?;
                    return Err(found.err().unwrap_or(Refusal::NotFound));
                }
            }
        }
        Ok(place)
    }
}

/// An entry's spelling on disk, and whether it is a folder.
fn find(folder: &Folder, name: &str) -> Result<(String, bool), Refusal> {
    let name = folder.spelling(name)?;
    match folder.describe(&name)?.file_type() {
        kind if kind.is_dir() || kind.is_file() => Ok((name, kind.is_dir())),
        kind if kind.is_symlink() => Err(Refusal::Link),
        _ => Err(Refusal::Special),
    }
}

fn holds_secrets(folder: &Path) -> bool {
    let parent = folder.parent().map(name_of).unwrap_or_default();
    matches!(
        screening::protected_name(&[&parent], &name_of(folder), true, &mut |_| false),
        Some(Protection::CredentialFolder | Protection::VersionControl)
    )
}

fn name_of(folder: &Path) -> String {
    folder.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
