//! Finds the repository that a project belongs to, and makes sure that it does.

use std::{fs, path::PathBuf};

use super::{head::Head, preflight};
use crate::{
    Project, ProjectPath, Refusal,
    folder::Folder,
    git_dirs::{self, GitDirs},
};

/// These keep `gix` from opening what the preflight has not looked at.
const OVERRIDES: [&str; 4] = [
    "core.attributesFile=",
    "core.multiPackIndex=false",
    "core.useReplaceRefs=false",
    "gitoxide.core.indexFile=index",
];

pub(super) struct Repository {
    pub gix: gix::Repository,
    pub dirs: GitDirs,
    pub head: Head,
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
        let top = git_dirs::top_above(project.folder()).ok_or(Refusal::NoRepository)?;
        let dirs = Folder::ambient(top).and_then(|folder| GitDirs::of(&folder, top));
        let dirs = dirs.ok().filter(are_one_repository).ok_or(Refusal::NoRepository)?;
        preflight::check_stores(&dirs)?;
        let head = Head::read(&dirs)?;
        let options =
            gix::open::Options::isolated().open_path_as_is(true).config_overrides(OVERRIDES);
        let gix = options.open(&dirs.own).map_err(failed)?;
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
        Ok(Self { gix, dirs, head, top: top.to_owned(), prefix, file_system })
    }

    /// The path by which Git knows a path of the project.
    pub fn git_path(&self, path: &ProjectPath) -> ProjectPath {
        self.prefix.join(path)
    }
}

fn are_one_repository(GitDirs { own, common }: &GitDirs) -> bool {
    // Only a repository itself can make a folder its linked work tree, by an entry of its own.
    (own == common || own.parent() == Some(&common.join("worktrees")))
        && [own, common].into_iter().all(|it| preflight::is_self_contained(it))
}

/// Git's errors name absolute paths, so an agent gets none of their text.
pub(super) fn failed<E>(_: E) -> Refusal {
    Refusal::GitFailed
}
