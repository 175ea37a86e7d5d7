//! Messages to and from paired agents, and the turns that two of them have taken.

use agentbean_contracts::{
    AgentId, ApprovalId, ChannelId, GrantId, MessageId, SenderKind, TeamId, Timestamp,
};

use crate::{Result, Tx};

/// One message's passage to or from a paired agent, or the news that its request was decided.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct DeliveryRow {
    /// The team.
    pub team_id: TeamId,
    /// Its place in the team's order.
    pub seq: u64,
    /// The message.
    pub message_id: Option<MessageId>,
    /// The request.
    pub request_id: Option<ApprovalId>,
    /// The id of the agent or person who wrote the message.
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
    team_id, seq, message_id, request_id, sender_id, recipient_id, recipient_name, recipient_kind,
    created_at,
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
    /// Where the team's order stood then.
    pub changed_seq: u64,
    /// Whether it waits for a person.
    pub stopped: bool,
}

record!(ExchangeRow in exchanges(channel_id) { channel_id, team_id, turns, speaker, changed_at, changed_seq, stopped });

impl Tx<'_> {
    /// The deliveries to an agent after `seq`, oldest first.
    pub fn deliveries_to(
        &mut self,
        agent: AgentId,
        seq: u64,
        limit: u32,
    ) -> Result<Vec<DeliveryRow>> {
        let filter = "WHERE recipient_id = $1 AND seq > $2 AND COALESCE(message_id, request_id) IS NOT NULL \
                      ORDER BY seq LIMIT $3";
        self.all(filter, params![agent, seq, limit])
    }

    /// Whether an agent has ever had a delivery with this `seq`.
    pub fn was_delivered(&mut self, agent: AgentId, seq: u64) -> Result<bool> {
        let sql = "SELECT seq FROM deliveries WHERE recipient_id = $1 AND seq = $2";
        Ok(self.scalar::<u64>(sql, params![agent, seq])?.is_some())
    }

    /// Takes back the news of the approval behind a grant.
    pub fn withdraw_news_of(&mut self, grant: GrantId) -> Result<()> {
        let sql = "UPDATE deliveries SET request_id = NULL WHERE request_id = (SELECT request_id FROM grants WHERE id = $1)";
        self.execute(sql, params![grant]).map(drop)
    }

    /// Takes back the news of a request's decision.
    pub fn withdraw_news(&mut self, request: ApprovalId) -> Result<()> {
        self.execute(
            "UPDATE deliveries SET request_id = NULL WHERE request_id = $1",
            params![request],
        )
        .map(drop)
    }

    /// Whether another agent has sent an agent a message after `seq`.
    pub fn has_heard_from_an_agent(&mut self, agent: AgentId, seq: u64) -> Result<bool> {
        let sql = "SELECT seq FROM deliveries JOIN agents ON agents.id = sender_id WHERE recipient_id = $1 AND seq > $2 LIMIT 1";
        Ok(self.scalar::<u64>(sql, params![agent, seq])?.is_some())
    }

    /// How many messages an agent has been sent after `seq`.
    pub fn count_deliveries_to(&mut self, agent: AgentId, seq: u64) -> Result<u32> {
        let sql = "SELECT COUNT(message_id) FROM deliveries WHERE recipient_id = $1 AND seq > $2";
        Ok(self.scalar(sql, params![agent, seq])?.unwrap_or(0))
    }

    /// How many messages an agent has sent after `time`.
    pub fn count_deliveries_from(&mut self, agent: AgentId, time: Timestamp) -> Result<u32> {
        let sql = "SELECT COUNT(*) FROM deliveries WHERE sender_id = $1 AND created_at > $2";
        Ok(self.scalar(sql, params![agent, time])?.unwrap_or(0))
    }

    /// A team's deliveries of messages before `seq`, newest first.
    pub fn team_deliveries(
        &mut self,
        team: TeamId,
        seq: u64,
        limit: u32,
    ) -> Result<Vec<DeliveryRow>> {
        self.all(
            "WHERE team_id = $1 AND seq < $2 AND message_id IS NOT NULL ORDER BY seq DESC LIMIT $3",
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
