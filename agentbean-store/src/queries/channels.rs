//! Channels and their members.

use agentbean_contracts::{AgentId, Channel, ChannelId, TeamId, UserId};

use crate::{Result, Tx, Window};

record!(Channel in channels(id) { id, team_id, name, private, direct, created_by, created_at });

/// A channel as it is inserted.
#[derive(Debug, Clone, PartialEq)]
pub struct ChannelRow {
    /// The channel.
    pub channel: Channel,
    /// Its name, folded, or the ids of a direct conversation's ends. It is unique in the team.
    pub name_key: String,
}

record!(ChannelRow in channels(id) { ..channel: Channel, name_key });

impl Tx<'_> {
    /// A channel.
    pub fn channel(&mut self, id: ChannelId) -> Result<Option<Channel>> {
        self.one("WHERE id = $1", params![id])
    }

    /// The team's channel with this folded name.
    pub fn channel_named(&mut self, team: TeamId, name_key: &str) -> Result<Option<Channel>> {
        self.one("WHERE team_id = $1 AND name_key = $2", params![team, name_key])
    }

    /// A team's public channels, and the private ones that list this person.
    pub fn channels_for(
        &mut self,
        team: TeamId,
        user: UserId,
        window: Window<'_>,
    ) -> Result<Vec<Channel>> {
        let filter = "WHERE team_id = $1 AND id > $3 AND (private = 0 OR EXISTS \
                      (SELECT 1 FROM channel_people WHERE user_id = $2 AND channel_id = channels.id)) \
                      ORDER BY id LIMIT $4";
        self.all(filter, params![team, user, window.after, window.limit])
    }

    /// The private channels that list a person, in order.
    pub fn private_channels_of(&mut self, user: UserId) -> Result<Vec<ChannelId>> {
        self.column(
            "SELECT channel_id FROM channel_people WHERE user_id = $1 ORDER BY channel_id",
            params![user],
        )
    }

    /// Whether a private channel lists a person.
    pub fn channel_lists(&mut self, channel: ChannelId, user: UserId) -> Result<bool> {
        let sql = "SELECT user_id FROM channel_people WHERE user_id = $1 AND channel_id = $2";
        Ok(self.scalar::<UserId>(sql, params![user, channel])?.is_some())
    }

    /// Lists a person in a private channel, and says whether that is new.
    pub fn add_channel_person(&mut self, channel: ChannelId, user: UserId) -> Result<bool> {
        let sql = "INSERT INTO channel_people (user_id, channel_id) VALUES ($1, $2) ON CONFLICT DO NOTHING";
        Ok(self.execute(sql, params![user, channel])? > 0)
    }

    /// The agents that were added to a channel.
    pub fn channel_agent_ids(&mut self, channel: ChannelId) -> Result<Vec<AgentId>> {
        self.column("SELECT agent_id FROM channel_agents WHERE channel_id = $1", params![channel])
    }

    /// Adds an agent to a channel, and says whether that is new.
    pub fn add_channel_agent(&mut self, channel: ChannelId, agent: AgentId) -> Result<bool> {
        let sql = "INSERT INTO channel_agents (channel_id, agent_id) VALUES ($1, $2) ON CONFLICT DO NOTHING";
        Ok(self.execute(sql, params![channel, agent])? > 0)
    }
}
