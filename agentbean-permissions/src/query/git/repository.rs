//! Reads a repository.

use super::{Change, StatusEntry};
use crate::{Project, ProjectPath, Refusal};

pub(super) fn status(
    _: &Project,
    _: &ProjectPath,
    _: &str,
) -> Result<(Option<String>, Vec<StatusEntry>), Refusal> {
    Err(Refusal::GitFailed)
}

pub(super) fn changes(_: &Project, _: &ProjectPath, _: &str) -> Result<Vec<Change>, Refusal> {
    Err(Refusal::GitFailed)
}
