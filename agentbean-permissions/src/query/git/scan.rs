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
};

type Rows = BTreeMap<ProjectPath, Row>;

/// The branch, and every path within `limit` that is neither clean nor protected.
pub(super) fn run(
    project: &Project,
    limit: &ProjectPath,
) -> Result<(Option<String>, Rows), Refusal> {
    is_missing_or_allowed(project, limit)?;
    let repository = &Repository::of(project)?;
    let index = &repository.gix.index_or_empty().map_err(failed)?;
    let mut excludes = Excludes::new(repository)?;
    let is_ignored = excludes.descend_to_project()?;
    let mut scan = Scan {
        project,
        limit,
        excludes,
        tracked: TrackedPaths::read(repository, index)?,
        comparer: Comparer::new(repository, index)?,
        rows: Rows::new(),
    };
    scan.folder(&project.root, is_ignored)?;

    let Scan { tracked, mut rows, .. } = scan;
    for missing in tracked.into_rest().filter(|it| it.path.is_within(limit)) {
        let row = missing.row(false, |_, _| Ok(None))?;
        if row != Row::default() && may_be_named(project, &missing.path)? {
            let untracked = rows.get(&missing.path).and_then(|it| it.unstaged);
            rows.insert(missing.path, Row { unstaged: row.unstaged.or(untracked), ..row });
        }
    }
    Ok((repository.branch()?, rows))
}

/// Refuses as the other queries do, except that Git may have news of a path that is gone.
fn is_missing_or_allowed(project: &Project, path: &ProjectPath) -> Result<(), Refusal> {
    match project.locate(path) {
        Ok(_) | Err(Refusal::NotFound) => Ok(()),
        Err(refusal) => Err(refusal),
    }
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
        let is_tracked = self.tracked.any_in(path);
        if is_ignored && !is_tracked {
            return Ok(());
        }
        let scanned = parent.open(path.name()).and_then(|folder| {
            if is_tracked || !folder.holds(".git") {
                return self.folder(&folder, is_ignored);
            }
            if path.is_within(self.limit) {
                let nested_repository =
                    Row { unstaged: Some(FileState::Untracked), ..Row::default() };
                self.rows.insert(folder.path, nested_repository);
            }
            Ok(())
        });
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
