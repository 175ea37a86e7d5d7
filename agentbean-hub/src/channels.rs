//! Channels and their agents.

use agentbean_contracts::*;
use agentbean_domain::{access, names::Name};
use agentbean_store::{Audience, ChannelRow};

use crate::{
    context::{Context, new_id},
    error::{Error, Result},
    operations::Handler,
    paging::Pager,
};

/// The channel that every team has, and that every new agent joins.
pub(crate) const EVERYONE: &str = "all";

impl Handler for ListChannels {
    fn handle(self, cx: &mut Context<'_, '_>) -> Result<Page<Channel>> {
        let me = cx.team(self.team_id)?;
        let pager = Pager::new(self.paging)?;
        let channels = cx.tx.channels_for(self.team_id, me.id, pager.window::<ChannelId>()?)?;
        Ok(pager.page(channels, |channel| channel.id, |channel| channel))
    }
}

impl Handler for CreateChannel {
    fn handle(self, cx: &mut Context<'_, '_>) -> Result<Channel> {
        let me = cx.team(self.team_id)?;
        create(cx, self.team_id, me.id, &self.name, self.private)
    }
}

impl Handler for AddChannelAgent {
    fn handle(self, cx: &mut Context<'_, '_>) -> Result<Done> {
        let place = cx.channel(self.channel_id)?;
        let agent = cx.team_agent(place.channel.team_id, self.agent_id)?;
        if place.channel.direct.is_some() {
            return Err(Error::invalid("a direct conversation has two ends only; use a channel"));
        }
        access::add_agent_to_channel(place.me, place.channel.created_by, agent.owner_id)?;
        add_agent(cx, &place.channel, agent.id)?;
        Ok(Done {})
    }
}

pub(crate) fn create(
    cx: &mut Context<'_, '_>,
    team_id: TeamId,
    creator: UserId,
    name: &str,
    private: bool,
) -> Result<Channel> {
    let name = Name::parse(name)?;
    if cx.tx.channel_named(team_id, &name.key())?.is_some() {
        return Err(Error::conflict(format!(
            "a channel is already named {:?}; choose another name",
            name.as_str()
        )));
    }
    let channel = Channel {
        id: new_id(),
        team_id,
        name: name.as_str().to_owned(),
        private,
        direct: None,
        created_by: creator,
        created_at: cx.now,
    };
    cx.tx.insert(&ChannelRow { channel: channel.clone(), name_key: name.key() })?;
    let mut audience = Audience::Team;
    if private {
        cx.tx.add_channel_person(channel.id, creator)?;
        audience = Audience::Person(creator);
    }
    cx.tell(team_id, audience, Event::ChannelUpdated { channel: channel.clone() })?;
    Ok(channel)
}

pub(crate) fn add_agent(
    cx: &mut Context<'_, '_>,
    channel: &Channel,
    agent_id: AgentId,
) -> Result<()> {
    if cx.tx.add_channel_agent(channel.id, agent_id)? {
        cx.tell_channel(channel, Event::ChannelAgentAdded { channel_id: channel.id, agent_id })?;
    }
    Ok(())
}
