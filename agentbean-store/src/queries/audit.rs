//! The audit log. Nothing changes or deletes a record.

use agentbean_contracts::{AuditEvent, TeamId, UserId};

use crate::{Result, Tx};

record!(AuditEvent in audit(id) {
    id, at, actor_id, actor_name, action, project, target, allowed, reason, detail,
});

/// An audit record with its place in its team's log.
#[derive(Debug, Clone, PartialEq)]
pub struct AuditRow {
    /// The record.
    pub event: AuditEvent,
    /// Its team.
    pub team_id: TeamId,
    /// Its number. A team's records count from 1.
    pub seq: u64,
    /// The owner of the project concerned.
    pub owner_id: Option<UserId>,
}

record!(AuditRow in audit(team_id, seq) { ..event: AuditEvent, team_id, seq, owner_id });

/// A page of audit records to fetch, newest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct AuditSearch<'a> {
    /// The team.
    pub team_id: TeamId,
    /// Only those with this `seq` or a greater one.
    pub from: u64,
    /// Only those with a smaller `seq`.
    pub before: u64,
    /// Only those about this person's projects.
    pub owner_id: Option<UserId>,
    /// Only refusals.
    pub refused_only: bool,
    /// Only those that hold this text, in any case of its ASCII letters.
    pub text: &'a str,
    /// The records to return at most.
    pub limit: u32,
}

impl Tx<'_> {
    /// The number of a team's last audit record, or 0.
    pub fn audit_head(&mut self, team: TeamId) -> Result<u64> {
        let sql = "SELECT seq FROM audit WHERE team_id = $1 ORDER BY seq DESC LIMIT 1";
        Ok(self.scalar(sql, params![team])?.unwrap_or(0))
    }

    /// The records that a search selects.
    pub fn audit_records(&mut self, search: AuditSearch<'_>) -> Result<Vec<AuditRow>> {
        let AuditSearch { team_id, from, before, owner_id, refused_only, text, limit } = search;
        let literal = text.replace('!', "!!").replace('%', "!%").replace('_', "!_");
        let filter = "WHERE team_id = $1 AND seq >= $2 AND seq < $3 \
                      AND COALESCE(owner_id, '') = COALESCE($4, owner_id, '') AND allowed + $5 < 2 \
                      AND LOWER(id || ' ' || actor_name || ' ' || action || ' ' || COALESCE(project, '') || ' ' \
                      || target || ' ' || COALESCE(reason, '') || ' ' || detail) LIKE LOWER($6) ESCAPE '!' \
                      ORDER BY seq DESC LIMIT $7";
        let pattern = format!("%{literal}%");
        self.all(filter, params![team_id, from, before, owner_id, refused_only, pattern, limit])
    }
}
