//! Walks the work tree beside what Git tracks.

use std::collections::BTreeMap;

use super::{
    FileState,
    compare::Comparer,
    excludes::Excludes,
    repository::{Repository, failed},
    tracked::{Row, TrackedPaths},
};
use crate::{
    Project, ProjectPath, Refusal,
    folder::{Folder, unless_refused},
    git_dirs::DOT_GIT,
};

type Rows = BTreeMap<ProjectPath, Row>;

/// The branch, and every path within `limit` that is neither clean nor protected.
pub(super) fn run(
    project: &Project,
    limit: &ProjectPath,
) -> Result<(Option<String>, Rows), Refusal> {
    let (folders, is_on_disk) = folders_along(project, limit)?;
    let repository = &Repository::of(project).map_err(|refusal| match refusal {
        Refusal::NoRepository if folders.iter().any(|it| it.holds(DOT_GIT)) => {
            Refusal::NestedRepository
        }
        other => other,
    })?;
    let index = &repository.gix.index_or_empty().map_err(failed)?;
    let tracked = TrackedPaths::read(repository, index)?;
    if folders.iter().any(|it| tracked.is_submodule(&it.path) || is_nested(it, &tracked)) {
        return Err(Refusal::NestedRepository);
    }
    let mut excludes = Excludes::new(repository)?;
    let is_ignored = excludes.descend_to_project()?;
    let mut scan = Scan {
        project,
        limit,
        excludes,
        tracked,
        comparer: Comparer::new(repository, index)?,
        rows: Rows::new(),
    };
    scan.folder(&project.root, is_ignored)?;

    let Scan { tracked, mut rows, .. } = scan;
    let mut is_known = is_on_disk;
    for missing in tracked.into_rest().filter(|it| it.path.is_within(limit)) {
        let row = missing.row(false, |_, _| Ok(None))?;
        let is_news = row != Row::default();
        // A protected path must not show even by making its folder known.
        if (is_news || !is_known) && may_be_named(project, &missing.path)? {
            is_known = true;
            if is_news {
                let untracked = rows.get(&missing.path).and_then(|it| it.unstaged);
                rows.insert(missing.path, Row { unstaged: row.unstaged.or(untracked), ..row });
            }
        }
    }
    if is_known { Ok((repository.head.branch.clone(), rows)) } else { Err(Refusal::NotFound) }
}

/// The folders below the root that `path` leads through or to, and whether it is there. It refuses
/// as the other queries do, except that Git may have news of a path that is gone.
fn folders_along(project: &Project, path: &ProjectPath) -> Result<(Vec<Folder>, bool), Refusal> {
    match project.locate(path) {
        Ok(place) => Ok((place.above.into_iter().chain([place.folder]).skip(1).collect(), true)),
        Err(Refusal::NotFound) => {
            let parent = path.as_str().rsplit_once('/').map_or("", |(parent, _)| parent);
            Ok((folders_along(project, &parent.parse()?)?.0, false))
        }
        Err(refusal) => Err(refusal),
    }
}

fn is_nested(folder: &Folder, tracked: &TrackedPaths) -> bool {
    !tracked.any_in(&folder.path) && folder.holds(DOT_GIT)
}

/// Whether a tracked path that the scan did not meet is unprotected.
fn may_be_named(project: &Project, path: &ProjectPath) -> Result<bool, Refusal> {
    let names: Vec<_> = path.names().collect();
    let mut folder = Some(project.root.clone());
    for (depth, name) in names.iter().enumerate() {
        let is_folder = depth + 1 < names.len();
        let has_sibling = &mut |name: &str| folder.as_ref().is_some_and(|it| it.holds(name));
        if project.check_name(&names[..depth], name, is_folder, has_sibling).is_err() {
            return Ok(false);
        }
        if is_folder && let Some(parent) = folder {
            folder = unless_refused(parent.spelling(name).and_then(|name| parent.open(&name)))?;
        }
    }
    Ok(true)
}

struct Scan<'a> {
    project: &'a Project,
    limit: &'a ProjectPath,
    excludes: Excludes<'a>,
    tracked: TrackedPaths,
    comparer: Comparer<'a>,
    rows: Rows,
}

impl Scan<'_> {
    fn folder(&mut self, folder: &Folder, is_ignored: bool) -> Result<(), Refusal> {
        let entries = folder.entries()?;
        let depth = self.excludes.enter(folder)?;
        let parents: Vec<_> = folder.path.names().collect();
        for (path, kind) in entries {
            let has_sibling = &mut |name: &str| folder.holds(name);
            if !(path.is_within(self.limit) || self.limit.is_within(&path)) {
                continue;
            }
            if self.project.check_name(&parents, path.name(), kind.is_dir(), has_sibling).is_err() {
                self.tracked.take(&path);
                self.tracked.forget(&path);
            } else if kind.is_dir() && !self.tracked.is_submodule(&path) {
                self.subfolder(folder, &path, is_ignored)?;
            } else if path.is_within(self.limit) {
                let is_storable = kind.is_file() || kind.is_symlink();
                self.entry(folder, path, is_ignored || !is_storable)?;
            }
        }
        self.excludes.leave(depth);
        Ok(())
    }

    fn subfolder(
        &mut self,
        parent: &Folder,
        path: &ProjectPath,
        is_ignored: bool,
    ) -> Result<(), Refusal> {
        let is_ignored = is_ignored || self.excludes.hide(path, true);
        if is_ignored && !self.tracked.any_in(path) {
            return Ok(());
        }
        let scanned = parent.open(path.name()).and_then(|folder| {
            if !is_nested(&folder, &self.tracked) {
                return self.folder(&folder, is_ignored);
            }
            if path.is_within(self.limit) {
                let nested_repository =
                    Row { unstaged: Some(FileState::Untracked), ..Row::default() };
                self.rows.insert(folder.path, nested_repository);
            }
            Ok(())
        });
        if self.limit.is_within(path) {
            return scanned;
        }
        if unless_refused(scanned)?.is_none() {
            // What could not be looked at is not known to be deleted.
            self.tracked.forget(path);
        }
        Ok(())
    }

    fn entry(
        &mut self,
        folder: &Folder,
        path: ProjectPath,
        is_ignored: bool,
    ) -> Result<(), Refusal> {
        let tracked = self.tracked.take(&path);
        let mut row = Row::default();
        if let Some(tracked) = &tracked {
            let on_disk = |version, stat| self.comparer.difference(folder, &path, version, stat);
            row = unless_refused(tracked.row(true, on_disk))?.unwrap_or_default();
        }
        let is_indexed = tracked.is_some_and(|tracked| tracked.index.is_some());
        if !is_indexed && !is_ignored && !self.excludes.hide(&path, false) {
            row.unstaged = Some(FileState::Untracked);
        }
        if row != Row::default() {
            self.rows.insert(path, row);
        }
        Ok(())
    }
}
