//! Agents.

use agentbean_contracts::{
    AccessLevel, AgentId, AgentProblem, AgentSetup, AgentStatus, ChannelId, DeviceId, TeamId,
    UserId,
};

use crate::{Result, Tx, Window};

/// An agent with its set-up, which its team does not see.
#[derive(Debug, Clone, PartialEq)]
pub struct AgentRow {
    /// The agent.
    pub id: AgentId,
    /// Its team.
    pub team_id: TeamId,
    /// Its device's owner, or who paired it.
    pub owner_id: UserId,
    /// Its device, unless it is paired.
    pub device_id: Option<DeviceId>,
    /// Its name.
    pub name: String,
    /// Its name, folded. It is unique among the team's agents that are not removed.
    pub name_key: String,
    /// How it runs, unless it is paired.
    pub setup: Option<AgentSetup>,
    /// What it may read, if it is paired.
    pub level: Option<AccessLevel>,
    /// The status last announced.
    pub status: AgentStatus,
    /// What its device last reported.
    pub problem: Option<AgentProblem>,
    /// Its folder as its device resolves it.
    pub real_folder: Option<String>,
    /// Whether a program set it up, not its owner.
    pub offered: bool,
    /// Whether it is a tombstone, kept so that history has its author.
    pub removed: bool,
}

record!(AgentRow in agents(id) {
    id, team_id, owner_id, device_id, name, name_key, setup, level, status, problem, real_folder,
    offered, removed,
});

impl Tx<'_> {
    /// An agent, removed or not.
    pub fn agent(&mut self, id: AgentId) -> Result<Option<AgentRow>> {
        self.one("WHERE id = $1", params![id])
    }

    /// The team's agent with this folded name.
    pub fn agent_named(&mut self, team: TeamId, name_key: &str) -> Result<Option<AgentRow>> {
        self.one("WHERE team_id = $1 AND name_key = $2 AND removed = 0", params![team, name_key])
    }

    /// A team's agents.
    pub fn team_agents(&mut self, team: TeamId, window: Window<'_>) -> Result<Vec<AgentRow>> {
        let filter = "WHERE team_id = $1 AND removed = 0 AND id > $2 ORDER BY id LIMIT $3";
        self.all(filter, params![team, window.after, window.limit])
    }

    /// A channel's agents.
    pub fn channel_agents(
        &mut self,
        channel: ChannelId,
        window: Window<'_>,
    ) -> Result<Vec<AgentRow>> {
        let filter = "JOIN channel_agents ON agent_id = id \
                      WHERE channel_id = $1 AND removed = 0 AND agent_id > $2 ORDER BY agent_id LIMIT $3";
        self.all(filter, params![channel, window.after, window.limit])
    }

    /// A device's agents.
    pub fn device_agents(&mut self, device: DeviceId) -> Result<Vec<AgentRow>> {
        self.all("WHERE device_id = $1 AND removed = 0 ORDER BY id", params![device])
    }
}
