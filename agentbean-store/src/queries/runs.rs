//! The saved steps of runs, and the sessions that runs continue.

use agentbean_contracts::{AgentId, DispatchId, Step};

use crate::{Result, Tx};

/// A saved stretch of a run's steps.
#[derive(Debug, Clone, PartialEq)]
pub struct Stretch {
    /// The run.
    pub dispatch_id: DispatchId,
    /// Where the stretch starts.
    pub starts_at: u64,
    /// Where the next one starts.
    pub ends_at: u64,
    /// The steps.
    pub steps: Vec<Step>,
}

record!(Stretch in stretches(dispatch_id, ends_at) { dispatch_id, starts_at, ends_at, steps });

/// An agent's session in one conversation.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SessionRow {
    /// The agent.
    pub agent_id: AgentId,
    /// The id of the thread's root, or else of the channel.
    pub conversation: String,
    /// The runtime's id of the session. `None` makes the next turn start a new one.
    pub session_id: Option<String>,
    /// The last message of the conversation that the session has been given.
    pub seen_seq: u64,
    /// Where a person last asked for a fresh session, or 0. No session is shown what came before.
    pub reset_seq: u64,
}

record!(SessionRow in sessions(agent_id, conversation) { agent_id, conversation, session_id, seen_seq, reset_seq });

impl Tx<'_> {
    /// Where a run's next stretch starts.
    pub fn saved_until(&mut self, dispatch: DispatchId) -> Result<u64> {
        let sql =
            "SELECT ends_at FROM stretches WHERE dispatch_id = $1 ORDER BY ends_at DESC LIMIT 1";
        Ok(self.scalar(sql, params![dispatch])?.unwrap_or(0))
    }

    /// A run's stretches that end after `position`, up to the one that brings their size to `bytes`.
    pub fn stretches(
        &mut self,
        dispatch: DispatchId,
        position: u64,
        bytes: usize,
    ) -> Result<Vec<Stretch>> {
        let size = |stretch: &Stretch| stretch.steps.iter().map(Step::size).sum();
        self.up_to(
            &["WHERE dispatch_id = $1 AND ends_at > $2 ORDER BY ends_at"],
            params![dispatch, position],
            bytes,
            size,
        )
    }

    /// An agent's session in a conversation.
    pub fn session(&mut self, agent: AgentId, conversation: &str) -> Result<Option<SessionRow>> {
        self.one("WHERE agent_id = $1 AND conversation = $2", params![agent, conversation])
    }

    /// Makes all of an agent's next turns start new sessions.
    pub fn forget_sessions(&mut self, agent: AgentId) -> Result<()> {
        self.execute("DELETE FROM sessions WHERE agent_id = $1", params![agent]).map(drop)
    }
}
