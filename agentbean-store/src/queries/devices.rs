//! Devices.

use agentbean_contracts::{Device, DeviceId, TeamId, Timestamp, UserId};

use crate::{Result, Tx, Window};

record!(Device in devices(id) { id, team_id, owner_id, name, online, facts });

/// A device with its last sign of life.
#[derive(Debug, Clone, PartialEq)]
pub struct DeviceRow {
    /// The device.
    pub device: Device,
    /// About when the hub last heard from it.
    pub heard_at: Timestamp,
}

record!(DeviceRow in devices(id) { ..device: Device, heard_at });

impl Tx<'_> {
    /// A device.
    pub fn device(&mut self, id: DeviceId) -> Result<Option<DeviceRow>> {
        self.one("WHERE id = $1", params![id])
    }

    /// A device's team, without reading the rest of it.
    pub fn device_team(&mut self, id: DeviceId) -> Result<Option<TeamId>> {
        self.scalar("SELECT team_id FROM devices WHERE id = $1", params![id])
    }

    /// Whether a device is online, without reading the rest of it.
    pub fn device_is_online(&mut self, id: DeviceId) -> Result<bool> {
        Ok(self.scalar("SELECT online FROM devices WHERE id = $1", params![id])?.unwrap_or(false))
    }

    /// A person's devices in a team.
    pub fn devices_of(
        &mut self,
        team: TeamId,
        owner: UserId,
        window: Window<'_>,
    ) -> Result<Vec<Device>> {
        let filter = "WHERE team_id = $1 AND owner_id = $2 AND id > $3 ORDER BY id LIMIT $4";
        self.all(filter, params![team, owner, window.after, window.limit])
    }

    /// Some of the online devices that were last heard before `time`.
    pub fn devices_silent_since(&mut self, time: Timestamp) -> Result<Vec<DeviceId>> {
        self.column(
            "SELECT id FROM devices WHERE online = 1 AND heard_at < $1 LIMIT 100",
            params![time],
        )
    }
}
