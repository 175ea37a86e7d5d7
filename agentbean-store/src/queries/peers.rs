//! Messages to and from paired agents, and the turns that two of them have taken.

use agentbean_contracts::{AgentId, ChannelId, MessageId, SenderKind, TeamId, Timestamp};

use crate::{Result, Tx};

/// One message's passage to or from a paired agent.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct DeliveryRow {
    /// The team.
    pub team_id: TeamId,
    /// Its place in the team's order.
    pub seq: u64,
    /// The message.
    pub message_id: MessageId,
    /// The id of the agent or person who wrote it.
    pub sender_id: String,
    /// The id of the agent or person whom it is for.
    pub recipient_id: String,
    /// Their name at the time.
    pub recipient_name: String,
    /// Whether they are an agent or a person.
    pub recipient_kind: SenderKind,
    /// When.
    pub created_at: Timestamp,
}

record!(DeliveryRow in deliveries(team_id, seq) {
    team_id, seq, message_id, sender_id, recipient_id, recipient_name, recipient_kind, created_at,
});

/// The loop breaker's state for two paired agents.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ExchangeRow {
    /// Their direct conversation.
    pub channel_id: ChannelId,
    /// Its team.
    pub team_id: TeamId,
    /// The turns so far.
    pub turns: u32,
    /// Whose turn it last was.
    pub speaker: Option<AgentId>,
    /// When it last had a message, or was stopped.
    pub changed_at: Timestamp,
    /// Whether it waits for a person.
    pub stopped: bool,
}

record!(ExchangeRow in exchanges(channel_id) { channel_id, team_id, turns, speaker, changed_at, stopped });

impl Tx<'_> {
    /// The deliveries to an agent after `seq`, oldest first.
    pub fn deliveries_to(
        &mut self,
        agent: AgentId,
        seq: u64,
        limit: u32,
    ) -> Result<Vec<DeliveryRow>> {
        self.all(
            "WHERE recipient_id = $1 AND seq > $2 ORDER BY seq LIMIT $3",
            params![agent, seq, limit],
        )
    }

    /// How many deliveries an agent has had after `seq`.
    pub fn count_deliveries_to(&mut self, agent: AgentId, seq: u64) -> Result<u32> {
        let sql = "SELECT COUNT(*) FROM deliveries WHERE recipient_id = $1 AND seq > $2";
        Ok(self.scalar(sql, params![agent, seq])?.unwrap_or(0))
    }

    /// How many messages an agent has sent after `time`.
    pub fn count_deliveries_from(&mut self, agent: AgentId, time: Timestamp) -> Result<u32> {
        let sql = "SELECT COUNT(*) FROM deliveries WHERE sender_id = $1 AND created_at > $2";
        Ok(self.scalar(sql, params![agent, time])?.unwrap_or(0))
    }

    /// A team's deliveries before `seq`, newest first.
    pub fn team_deliveries(
        &mut self,
        team: TeamId,
        seq: u64,
        limit: u32,
    ) -> Result<Vec<DeliveryRow>> {
        self.all(
            "WHERE team_id = $1 AND seq < $2 ORDER BY seq DESC LIMIT $3",
            params![team, seq, limit],
        )
    }

    /// The exchange in a direct conversation.
    pub fn exchange(&mut self, channel: ChannelId) -> Result<Option<ExchangeRow>> {
        self.one("WHERE channel_id = $1", params![channel])
    }

    /// Some of a team's stopped exchanges.
    pub fn stopped_exchanges(&mut self, team: TeamId) -> Result<Vec<ExchangeRow>> {
        self.all("WHERE team_id = $1 AND stopped = 1 ORDER BY channel_id LIMIT 100", params![team])
    }
}
