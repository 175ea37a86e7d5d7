//! Grants. One whose time is up stays `active` here, so queries for those that count take the time.

use agentbean_contracts::{AgentId, Grant, GrantId, TeamId, Timestamp, UserId};

use crate::{Result, Tx, Window};

record!(Grant in grants(id) { id, request_id, agent_id, agent_name, target, once, status, expires_at });

/// A grant with those who may see it.
#[derive(Debug, Clone, PartialEq)]
pub struct GrantRow {
    /// The grant.
    pub grant: Grant,
    /// Its team.
    pub team_id: TeamId,
    /// Its project's owner.
    pub owner_id: UserId,
}

record!(GrantRow in grants(id) { ..grant: Grant, team_id, owner_id });

impl Tx<'_> {
    /// A grant.
    pub fn grant(&mut self, id: GrantId) -> Result<Option<GrantRow>> {
        self.one("WHERE id = $1", params![id])
    }

    /// A team's grants, newest first: all of them, or those on one person's projects.
    pub fn team_grants(
        &mut self,
        team: TeamId,
        owner: Option<UserId>,
        window: Window<'_>,
    ) -> Result<Vec<GrantRow>> {
        let filter = "WHERE team_id = $1 AND owner_id = COALESCE($2, owner_id) AND id < $3 ORDER BY id DESC LIMIT $4";
        self.all(filter, params![team, owner, window.before(), window.limit])
    }

    /// As [`team_grants`](Self::team_grants), but only those that count at `now`.
    pub fn active_team_grants(
        &mut self,
        team: TeamId,
        owner: Option<UserId>,
        now: Timestamp,
        window: Window<'_>,
    ) -> Result<Vec<GrantRow>> {
        // Sorting by an expression keeps the query off the index of all the grants there have been.
        let filter = "WHERE team_id = $1 AND owner_id = COALESCE($2, owner_id) AND status = 'active' \
                      AND expires_at > $3 AND id || '' < $4 ORDER BY id || '' DESC LIMIT $5";
        self.all(filter, params![team, owner, now, window.before(), window.limit])
    }

    /// An agent's grants that count at `now`, those that end soonest first.
    pub fn active_grants_of(&mut self, agent: AgentId, now: Timestamp) -> Result<Vec<GrantRow>> {
        let filter =
            "WHERE agent_id = $1 AND status = 'active' AND expires_at > $2 ORDER BY expires_at";
        self.all(filter, params![agent, now])
    }
}
