//! Finds the repository that a project belongs to, and makes sure that it does.

use std::{
    fs,
    path::{Path, PathBuf},
};

use gix::discover::path::{from_gitdir_file, from_plain_file};

use crate::{Project, ProjectPath, Refusal};

/// What `gix` opens by path. As a link, each could bring in another repository's names; as a FIFO,
/// it would block.
const OPENED_BY_PATH: [&str; 10] = [
    "HEAD",
    "commondir",
    "config",
    "config.worktree",
    "gitdir",
    "index",
    "info/attributes",
    "objects",
    "packed-refs",
    "refs",
];

pub(super) struct Repository {
    pub gix: gix::Repository,
    /// The top of the work tree.
    pub top: PathBuf,
    /// The project's folder, from the top.
    pub prefix: ProjectPath,
    pub file_system: FileSystem,
}

/// What the repository's configuration says of its file system.
#[derive(Clone, Copy)]
pub(super) struct FileSystem {
    pub ignores_case: bool,
    pub decomposes_unicode: bool,
    pub has_executable_bit: bool,
    pub has_links: bool,
}

impl Repository {
    pub fn of(project: &Project) -> Result<Self, Refusal> {
        let has_git = |folder: &&Path| folder.join(".git").symlink_metadata().is_ok();
        let top = project.folder().ancestors().find(has_git).ok_or(Refusal::NoRepository)?;
        let git_dir = git_dir_of(top).ok_or(Refusal::NoRepository)?;
        let options = gix::open::Options::isolated()
            .open_path_as_is(true)
            .config_overrides(["core.attributesFile=", "gitoxide.core.indexFile=index"]);
        let gix = options.open(git_dir).map_err(failed)?;
        // A gitfile or `core.worktree` may lead to a repository that describes some other folder.
        if gix.workdir().and_then(|it| fs::canonicalize(it).ok()).as_deref() != Some(top) {
            return Err(Refusal::NoRepository);
        }
        let below_top = project.folder().iter().skip(top.iter().count());
        let names: Option<Vec<_>> = below_top.map(|name| name.to_str()).collect();
        let prefix =
            ProjectPath::parse(&names.ok_or(Refusal::GitFailed)?.join("/")).map_err(failed)?;
        let options = gix.filesystem_options().map_err(failed)?;
        let file_system = FileSystem {
            ignores_case: options.ignore_case,
            decomposes_unicode: options.precompose_unicode,
            has_executable_bit: options.executable_bit,
            has_links: options.symlink,
        };
        Ok(Self { gix, top: top.to_owned(), prefix, file_system })
    }

    pub fn branch(&self) -> Result<Option<String>, Refusal> {
        Ok(self.gix.head_name().map_err(failed)?.map(|name| name.shorten().to_string()))
    }

    /// The path by which Git knows a path of the project.
    pub fn git_path(&self, path: &ProjectPath) -> ProjectPath {
        if path.is_root() { self.prefix.clone() } else { self.prefix.child(path.as_str()) }
    }
}

fn git_dir_of(top: &Path) -> Option<PathBuf> {
    let dot_git = top.join(".git");
    let git_dir = match dot_git.symlink_metadata().ok()?.file_type() {
        kind if kind.is_dir() => dot_git,
        kind if kind.is_file() => fs::canonicalize(from_gitdir_file(&dot_git).ok()?).ok()?,
        _ => return None,
    };
    if !is_self_contained(&git_dir) {
        return None;
    }
    let Some(common) = from_plain_file(&git_dir.join("commondir")) else { return Some(git_dir) };
    // Only a repository itself can make a folder its linked work tree, by an entry of its own.
    let common = fs::canonicalize(git_dir.join(common.ok()?)).ok()?;
    (git_dir.parent()? == common.join("worktrees") && is_self_contained(&common)).then_some(git_dir)
}

fn is_self_contained(git_dir: &Path) -> bool {
    let mut present = OPENED_BY_PATH.iter().flat_map(|name| git_dir.join(name).symlink_metadata());
    present.all(|entry| entry.is_file() || entry.is_dir())
}

/// Git's errors name absolute paths, so an agent gets none of their text.
pub(super) fn failed<E>(_: E) -> Refusal {
    Refusal::GitFailed
}
