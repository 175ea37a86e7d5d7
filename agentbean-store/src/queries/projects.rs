//! Shared folders.

use agentbean_contracts::{DeviceId, ProjectId, TeamId, UserId};

use crate::{Result, Tx};

/// A shared folder.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ProjectRow {
    /// The project.
    pub id: ProjectId,
    /// Its team.
    pub team_id: TeamId,
    /// The device that reads it.
    pub device_id: DeviceId,
    /// That device's owner.
    pub owner_id: UserId,
    /// Its name.
    pub name: String,
    /// Its name, folded. It is unique among the team's projects that are not removed.
    pub name_key: String,
    /// Its path on the device.
    pub folder: String,
    /// Whether it is no longer shared.
    pub removed: bool,
}

record!(ProjectRow in projects(id) { id, team_id, device_id, owner_id, name, name_key, folder, removed });

impl Tx<'_> {
    /// A project that is still shared.
    pub fn project(&mut self, id: ProjectId) -> Result<Option<ProjectRow>> {
        self.one("WHERE id = $1 AND removed = 0", params![id])
    }

    /// A team's projects, oldest first.
    pub fn team_projects(&mut self, team: TeamId) -> Result<Vec<ProjectRow>> {
        self.all("WHERE team_id = $1 AND removed = 0 ORDER BY id", params![team])
    }
}
