//! Approvals.

use agentbean_contracts::{Approval, ApprovalId, DispatchId, TeamId, Timestamp, UserId};

use crate::{Result, Tx, Window};

record!(Approval in approvals(id) {
    id, dispatch_id, agent_id, channel_id, options, approver_ids, status, chosen_option_id,
    expires_at, tool_call,
});

/// An approval with its team.
#[derive(Debug, Clone, PartialEq)]
pub struct ApprovalRow {
    /// The approval.
    pub approval: Approval,
    /// Its team.
    pub team_id: TeamId,
}

record!(ApprovalRow in approvals(id) { ..approval: Approval, team_id });

impl Tx<'_> {
    /// An approval.
    pub fn approval(&mut self, id: ApprovalId) -> Result<Option<ApprovalRow>> {
        self.one("WHERE id = $1", params![id])
    }

    /// A team's open approvals, in channels that this person can see.
    pub fn open_approvals(
        &mut self,
        team: TeamId,
        user: UserId,
        window: Window<'_>,
    ) -> Result<Vec<Approval>> {
        let filter = "JOIN channels ON channels.id = channel_id \
                      WHERE approvals.team_id = $1 AND status = 'open' AND approvals.id > $3 \
                      AND (private = 0 OR EXISTS (SELECT 1 FROM channel_people \
                      WHERE user_id = $2 AND channel_people.channel_id = channels.id)) \
                      ORDER BY approvals.id LIMIT $4";
        self.all(filter, params![team, user, window.after, window.limit])
    }

    /// A run's open approvals.
    pub fn open_approvals_of(&mut self, dispatch: DispatchId) -> Result<Vec<ApprovalRow>> {
        self.all("WHERE dispatch_id = $1 AND status = 'open'", params![dispatch])
    }

    /// Some of the open approvals whose time is up.
    pub fn overdue_approvals(&mut self, now: Timestamp) -> Result<Vec<ApprovalId>> {
        self.column(
            "SELECT id FROM approvals WHERE status = 'open' AND expires_at <= $1 LIMIT 100",
            params![now],
        )
    }
}
