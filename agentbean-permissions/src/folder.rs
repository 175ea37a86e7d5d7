//! An open folder. Every file is reached through one, a single name at a time and through no link.

use std::{
    io::{self, Read},
    path::Path,
    sync::Arc,
};

use cap_fs_ext::{DirExt, FollowSymlinks, MetadataExt, OpenOptionsFollowExt, OpenOptionsSyncExt};
use cap_std::{
    ambient_authority,
    fs::{Dir, File, FileType, Metadata, OpenOptions},
};

use crate::{MAX_FILE_BYTES, ProjectPath, Refusal, path::same_text, platform};

#[derive(Clone, Debug)]
pub(crate) struct Folder {
    dir: Arc<Dir>,
    /// As it is spelled on disk.
    pub path: ProjectPath,
}

/// A regular file or a folder that can be opened by its path.
pub(crate) struct Child {
    pub path: ProjectPath,
    pub is_folder: bool,
}

impl Folder {
    pub fn root(dir: Dir) -> Self {
        Self { dir: Arc::new(dir), path: ProjectPath::root() }
    }

    /// Opens a folder of Git's, or one above the project. No text from it may reach an agent.
    pub fn ambient(path: &Path) -> Result<Self, Refusal> {
        Dir::open_ambient_dir(path, ambient_authority()).map(Self::root).map_err(refusal)
    }

    pub fn open(&self, name: &str) -> Result<Self, Refusal> {
        let dir = self.dir.open_dir_nofollow(name).map_err(refusal)?;
        Ok(Self { dir: Arc::new(dir), path: self.path.child(name) })
    }

    /// Describes an entry itself, never what it links to.
    pub fn describe(&self, name: &str) -> Result<Metadata, Refusal> {
        self.dir.symlink_metadata(name).map_err(refusal)
    }

    pub fn holds(&self, name: &str) -> bool {
        self.describe(name).is_ok()
    }

    /// How this folder spells `name`: exactly so if it can, or else in another Unicode form.
    pub fn spelling(&self, name: &str) -> Result<String, Refusal> {
        if platform::is_plain(name) {
            return Ok(name.to_owned());
        }
        let mut forms = Vec::new();
        for entry in self.dir.entries().map_err(refusal)? {
            let listed = entry.map_err(refusal)?.file_name().into_string().ok();
            forms.extend(listed.filter(|it| same_text(it, name) && platform::is_openable(it)));
        }
        forms.into_iter().min_by_key(|form| (form != name, form.clone())).ok_or(Refusal::NotFound)
    }

    /// The entries that a path can name, in no order, protected ones included.
    pub fn entries(&self) -> Result<Vec<(ProjectPath, FileType)>, Refusal> {
        let mut entries = Vec::new();
        if self.path.names().count() >= ProjectPath::MAX_DEPTH {
            return Ok(entries);
        }
        for entry in self.dir.entries().map_err(refusal)? {
            let entry = entry.map_err(refusal)?;
            let Ok(name) = entry.file_name().into_string() else { continue };
            let path = self.path.child(&name);
            if platform::is_openable(&name) && path.as_str().len() <= ProjectPath::MAX_BYTES {
                // Some file systems list no types.
                let listed = entry.file_type().ok().filter(|kind| *kind != FileType::unknown());
                let kind = listed.or_else(|| Some(entry.metadata().ok()?.file_type()));
                entries.extend(kind.map(|kind| (path, kind)));
            }
        }
        Ok(entries)
    }

    /// Opens a regular file. This never blocks, and the check is of the handle, so it does not
    /// matter what the name meant a moment ago.
    pub fn open_file(&self, name: &str) -> Result<(File, Metadata), Refusal> {
        let mut options = OpenOptions::new();
        options.read(true).follow(FollowSymlinks::No).nonblock(true);
        let file = self.dir.open_with(name, &options).map_err(refusal)?;
        let metadata = file.metadata().map_err(refusal)?;
        if metadata.is_file() { Ok((file, metadata)) } else { Err(Refusal::Special) }
    }

    /// The text of a link, which is not followed.
    #[cfg(feature = "git")]
    pub fn link_text(&self, name: &str) -> Result<std::path::PathBuf, Refusal> {
        self.dir.read_link_contents(name).map_err(refusal)
    }

    /// Reads a file that is small enough, and has no other name, into a reusable buffer.
    pub fn read<'b>(&self, name: &str, buffer: &'b mut Vec<u8>) -> Result<&'b [u8], Refusal> {
        let (file, metadata) = self.open_file(name)?;
        if metadata.nlink() > 1 {
            return Err(Refusal::HardLinked);
        }
        read_whole(file, &metadata, buffer)
    }

    /// Reads a file whose text is obeyed and never given out, so that it may have other names.
    pub fn read_setting(&self, name: &str) -> Result<Vec<u8>, Refusal> {
        let (file, metadata) = self.open_file(name)?;
        read_whole(file, &metadata, &mut Vec::new()).map(<[u8]>::to_vec)
    }
}

fn read_whole<'b>(
    mut file: File,
    metadata: &Metadata,
    buffer: &'b mut Vec<u8>,
) -> Result<&'b [u8], Refusal> {
    let size = usize::try_from(metadata.len()).unwrap_or(usize::MAX);
    // Asking for a byte more than there should be finds the end in the same call.
    let mut filled = 0;
    loop {
        if size.max(filled) > MAX_FILE_BYTES {
            return Err(Refusal::TooLarge);
        }
        let wanted = if filled > size { MAX_FILE_BYTES } else { size } + 1;
        if buffer.len() < wanted {
            buffer.resize(wanted, 0);
        }
        let read = file.read(&mut buffer[filled..wanted]).map_err(refusal)?;
        filled += read;
        if read == 0 || filled == size {
            return Ok(&buffer[..filled]);
        }
    }
}

fn refusal(error: io::Error) -> Refusal {
    use io::ErrorKind::{InvalidFilename, NotADirectory, NotFound};
    match error.kind() {
        NotFound | NotADirectory | InvalidFilename => Refusal::NotFound,
        _ if platform::is_system_fault(&error) => Refusal::Io,
        _ => Refusal::Unreadable,
    }
}

/// A walk passes over what it may not read. It stops if the machine fails or time is up, since
/// going on would give a wrong answer.
pub(crate) fn unless_refused<T>(result: Result<T, Refusal>) -> Result<Option<T>, Refusal> {
    match result {
        Err(failure @ (Refusal::Io | Refusal::TooSlow)) => Err(failure),
        other => Ok(other.ok()),
    }
}
