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

/// An invitation for one device.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct DeviceInviteRow {
    /// The code's hash.
    pub hash: String,
    /// The team to join.
    pub team_id: TeamId,
    /// The person who will own the device.
    pub user_id: UserId,
    /// When it stops working.
    pub expires_at: Timestamp,
    /// Whether a device has used it.
    pub used: bool,
}

record!(DeviceInviteRow in device_invites(hash) { hash, team_id, user_id, expires_at, used });

impl Tx<'_> {
    /// The invite with this hash, usable or not.
    pub fn device_invite(&mut self, hash: &str) -> Result<Option<DeviceInviteRow>> {
        self.one("WHERE hash = $1", params![hash])
    }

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
