//! The loop breaker's state.

use agentbean_contracts::{AgentId, ChainId, ChannelId, MessageId, UserId};

use crate::{Result, Tx};

/// A chain of dispatches.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ChainRow {
    /// The chain.
    pub id: ChainId,
    /// Its channel.
    pub channel_id: ChannelId,
    /// The person who began it.
    pub requester_id: UserId,
    /// The runs that it has started.
    pub runs: u32,
    /// The deepest hop that it may reach.
    pub hop_limit: u32,
    /// The runs that it may start.
    pub run_limit: u32,
    /// The notice of its stop, for as long as it is stopped.
    pub notice_id: Option<MessageId>,
}

record!(ChainRow in chains(id) { id, channel_id, requester_id, runs, hop_limit, run_limit, notice_id });

/// A request that waits for its chain to go on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct HeldRequest {
    /// The chain.
    pub chain_id: ChainId,
    /// The answer that made the request.
    pub message_id: MessageId,
    /// The agent that it mentioned.
    pub agent_id: AgentId,
    /// The hop that it would be.
    pub hop: u32,
}

record!(HeldRequest in held_requests(chain_id, message_id, agent_id) { chain_id, message_id, agent_id, hop });

impl Tx<'_> {
    /// A chain.
    pub fn chain(&mut self, id: ChainId) -> Result<Option<ChainRow>> {
        self.one("WHERE id = $1", params![id])
    }

    /// Removes and returns a chain's held requests, oldest first.
    pub fn take_held_requests(&mut self, chain: ChainId) -> Result<Vec<HeldRequest>> {
        let held = self.all("WHERE chain_id = $1 ORDER BY message_id, agent_id", params![chain])?;
        self.execute("DELETE FROM held_requests WHERE chain_id = $1", params![chain])?;
        Ok(held)
    }
}
