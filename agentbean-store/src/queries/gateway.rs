//! The emergency disconnect.

use agentbean_contracts::{TeamId, Timestamp};

use crate::{Result, Tx};

impl Tx<'_> {
    /// When a team's emergency disconnect began, if it holds.
    pub fn disconnected_at(&mut self, team: TeamId) -> Result<Option<Timestamp>> {
        self.scalar("SELECT since FROM disconnections WHERE team_id = $1", params![team])
    }

    /// Begins it, unless it holds already.
    pub fn disconnect(&mut self, team: TeamId, now: Timestamp) -> Result<()> {
        let sql =
            "INSERT INTO disconnections (team_id, since) VALUES ($1, $2) ON CONFLICT DO NOTHING";
        self.execute(sql, params![team, now]).map(drop)
    }

    /// Lifts it.
    pub fn reconnect(&mut self, team: TeamId) -> Result<()> {
        self.execute("DELETE FROM disconnections WHERE team_id = $1", params![team]).map(drop)
    }
}
