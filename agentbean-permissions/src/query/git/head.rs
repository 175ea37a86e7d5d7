//! What is checked out. Refs are read here, through handles, since `gix` would block on a FIFO.

use std::{
    io::{BufRead, BufReader, Read},
    path::Path,
};

use gix::{ObjectId, refs::FullName};

use super::repository::failed;
use crate::{Refusal, folder::Folder, git_dirs::GitDirs};

/// As in Git.
const MAX_SYMBOLIC_REFS: usize = 5;
const MAX_PACKED_REFS_BYTES: u64 = 256 << 20;

pub(super) struct Head {
    /// There is none if it is detached.
    pub branch: Option<String>,
    /// There is none before a branch's first commit.
    pub commit: Option<ObjectId>,
}

impl Head {
    pub fn read(dirs: &GitDirs) -> Result<Self, Refusal> {
        let mut value = loose(&dirs.own, "HEAD")?.ok_or(Refusal::GitFailed)?;
        let mut branch = None;
        for _ in 0..=MAX_SYMBOLIC_REFS {
            let Some(name) = value.strip_prefix("ref:").map(str::trim) else {
                let commit = ObjectId::from_hex(value.trim().as_bytes()).map_err(failed)?;
                return Ok(Self { branch, commit: Some(commit) });
            };
            // A valid name holds no `..`.
            branch = Some(FullName::try_from(name).map_err(failed)?.shorten().to_string());
            let found = loose(&dirs.common, name).transpose();
            match found.or_else(|| packed(&dirs.common, name).transpose()) {
                Some(found) => value = found?,
                None => return Ok(Self { branch, commit: None }),
            }
        }
        Err(Refusal::GitFailed)
    }
}

fn loose(git_dir: &Path, name: &str) -> Result<Option<String>, Refusal> {
    let mut folder = Folder::ambient(git_dir).map_err(failed)?;
    let mut names = name.split('/').peekable();
    while let Some(name) = names.next() {
        match folder.describe(name) {
            Err(Refusal::NotFound) => break,
            Ok(entry) if entry.is_dir() => folder = folder.open(name).map_err(failed)?,
            Ok(entry) if entry.is_file() && names.peek().is_some() => break,
            _ => {
                let bytes = folder.read_setting(name).map_err(failed)?;
                return String::from_utf8(bytes).map(Some).map_err(failed);
            }
        }
    }
    Ok(None)
}

fn packed(git_dir: &Path, name: &str) -> Result<Option<String>, Refusal> {
    let (file, metadata) = match Folder::ambient(git_dir).and_then(|it| it.open_file("packed-refs"))
    {
        Err(Refusal::NotFound) => return Ok(None),
        opened => opened.map_err(failed)?,
    };
    if metadata.len() > MAX_PACKED_REFS_BYTES {
        return Err(Refusal::GitFailed);
    }
    let ending = format!(" {name}");
    for line in BufReader::new(file.take(metadata.len())).split(b'\n') {
        if let Some(id) = line.map_err(failed)?.trim_ascii_end().strip_suffix(ending.as_bytes()) {
            return Ok(Some(String::from_utf8_lossy(id).into_owned()));
        }
    }
    Ok(None)
}
