//! Whether a file in the work tree is a version that Git holds.

use std::{io::Read, path::Path, time::UNIX_EPOCH};

use cap_std::fs::Metadata;
use gix::{
    filter::plumbing::{
        Pipeline,
        eol::AutoCrlf,
        pipeline::{CrlfRoundTripCheck, Options},
    },
    index::{
        State,
        entry::{Mode, Stat},
    },
    objs::{Find, Kind},
    worktree::{Stack, stack::state::attributes::Source},
};

use super::{
    FileState,
    head::Head,
    repository::{Repository, failed},
    tracked::{Version, kind},
};
use crate::{
    ProjectPath, Refusal,
    folder::Folder,
    git_dirs::{DOT_GIT, GitDirs},
    platform,
};

/// A bigger file counts as modified as soon as its times differ from the index.
const MAX_HASHED_BYTES: u64 = 64 << 20;

pub(super) struct Comparer<'a> {
    repository: &'a Repository,
    index: &'a State,
    attributes: Stack,
    conversions: Pipeline,
}

impl<'a> Comparer<'a> {
    pub fn new(repository: &'a Repository, index: &'a State) -> Result<Self, Refusal> {
        let gix = &repository.gix;
        let mut eol_config = gix::filter::Pipeline::options(gix).map_err(failed)?.eol_config;
        if cfg!(windows) && gix.config_snapshot().string("core.autocrlf").is_none() {
            // Git for Windows sets this in the system's configuration, which is not read.
            eol_config.auto_crlf = AutoCrlf::Enabled;
        }
        let options = Options {
            // A driver is the only way in which a conversion runs a command.
            drivers: Vec::new(),
            eol_config,
            crlf_roundtrip_check: CrlfRoundTripCheck::Skip,
            encodings_with_roundtrip_check: Vec::new(),
        };
        Ok(Self {
            repository,
            index,
            // As staged: `gix` would open those in the work tree by path.
            attributes: gix.attributes_only(index, Source::IdMapping).map_err(failed)?.detach(),
            conversions: Pipeline::new(Default::default(), gix.object_hash(), options),
        })
    }

    /// How the entry at `path` differs from `version`, which had `stat` when Git last saw it.
    pub fn difference(
        &mut self,
        folder: &Folder,
        path: &ProjectPath,
        version: Version,
        stat: Option<Stat>,
    ) -> Result<Option<FileState>, Refusal> {
        let metadata = folder.describe(path.name())?;
        let mode = self.mode(&metadata, version.mode);
        if kind(mode) != kind(version.mode) {
            return Ok(Some(FileState::TypeChanged));
        }
        let is_same = match stat {
            _ if mode != version.mode => false,
            _ if mode.is_submodule() => self.is_submodule_at(folder, path, version),
            // Git records a size of 0 for a file that it wants looked at again.
            Some(stat) if stat.size != 0 && stat.size != metadata.len() as u32 => false,
            Some(stat) if self.is_untouched(&metadata, stat) => true,
            _ => self.content(folder, path, &metadata).is_some_and(|content| {
                let id = gix::objs::compute_hash(version.id.kind(), Kind::Blob, &content);
                id.is_ok_and(|id| id == version.id)
            }),
        };
        Ok((!is_same).then_some(FileState::Modified))
    }

    /// One that is not checked out has not moved. One whose `HEAD` cannot be read may have.
    fn is_submodule_at(&self, parent: &Folder, path: &ProjectPath, version: Version) -> bool {
        let Ok(folder) = parent.open(path.name()) else { return false };
        let mut on_disk = self.repository.top.clone();
        on_disk.extend(self.repository.git_path(path).names());
        let head = || GitDirs::of(&folder, &on_disk).and_then(|dirs| Head::read(&dirs));
        !folder.holds(DOT_GIT) || head().is_ok_and(|head| head.commit == Some(version.id))
    }

    /// The mode that Git would give an entry. What the file system cannot hold stays as recorded.
    fn mode(&self, metadata: &Metadata, recorded: Mode) -> Mode {
        let file_system = self.repository.file_system;
        if metadata.is_dir() {
            return Mode::COMMIT;
        }
        if metadata.is_symlink() || (recorded == Mode::SYMLINK && !file_system.has_links) {
            return Mode::SYMLINK;
        }
        let facts = platform::git_facts(metadata).filter(|_| file_system.has_executable_bit);
        let is_executable = facts.map_or(recorded == Mode::FILE_EXECUTABLE, |it| it.is_executable);
        if is_executable { Mode::FILE_EXECUTABLE } else { Mode::FILE }
    }

    fn is_untouched(&self, metadata: &Metadata, stat: Stat) -> bool {
        let modified =
            metadata.modified().ok().and_then(|it| it.into_std().duration_since(UNIX_EPOCH).ok());
        let changed = (stat.ctime.secs, stat.ctime.nsecs);
        // A file from the second in which the index was written may have changed unseen.
        i64::from(stat.mtime.secs) < self.index.timestamp().unix_seconds()
            && stat.size != 0
            && modified.is_some_and(|it| {
                (it.as_secs() as u32, it.subsec_nanos()) == (stat.mtime.secs, stat.mtime.nsecs)
            })
            && platform::git_facts(metadata).is_none_or(|facts| facts.changed == changed)
    }

    /// What Git would store for an entry, if it can be read.
    fn content(
        &mut self,
        folder: &Folder,
        path: &ProjectPath,
        metadata: &Metadata,
    ) -> Option<Vec<u8>> {
        if metadata.is_symlink() {
            let target = gix::path::into_bstr(folder.link_text(path.name()).ok()?).ok()?;
            return Some(gix::path::to_unix_separators_on_windows(target).to_vec());
        }
        if !metadata.is_file() || metadata.len() > MAX_HASHED_BYTES {
            return None;
        }
        let (file, _) = folder.open_file(path.name()).ok()?;
        let git_path = self.repository.git_path(path);
        let (git_path, objects) = (git_path.as_str(), &self.repository.gix.objects);
        let attributes = self.attributes.at_entry(git_path, None, objects).ok()?;
        let converted = self.conversions.convert_to_git(
            file.take(MAX_HASHED_BYTES + 1),
            Path::new(git_path),
            &mut |_, outcome| _ = attributes.matching_attributes(outcome),
            &mut |buffer| match self.index.entry_by_path(git_path.into()) {
                Some(entry) => Ok(objects.try_find(&entry.id, buffer)?.map(drop)),
                None => Ok(None),
            },
        );
        let mut content = Vec::new();
        converted.ok()?.read_to_end(&mut content).ok()?;
        Some(content)
    }
}
