//! Fetching a record includes authorizing it: what the caller may not see is not found.
//!
//! Each look-up also takes the record's team lock, so that a write decides on what stays true.

mod gateway;

use agentbean_contracts::{
    AgentId, ApprovalId, ChainId, Channel, ChannelId, DeviceId, DispatchId, ErrorCode, Message,
    MessageId, TeamId, UserId,
};
use agentbean_domain::access::Person;
use agentbean_store::{AgentRow, ApprovalRow, ChainRow, DeviceRow, DispatchRow, Tx, User};

pub(crate) use self::gateway::PairedAgent;
use crate::{
    context::Context,
    error::{Error, Present, Result},
};

/// A channel that the caller can see, and the caller's standing in its team.
pub(crate) struct Place {
    pub(crate) channel: Channel,
    pub(crate) me: Person,
}

impl Context<'_, '_> {
    /// The calling person.
    pub(crate) fn user_id(&self) -> Result<UserId> {
        let person = self
            .credential
            .as_ref()
            .filter(|credential| credential.device_id.is_none() && credential.agent_id.is_none());
        person.map(|credential| credential.user_id).ok_or_else(|| wrong_caller("a person's"))
    }

    /// The calling device.
    pub(crate) fn device_id(&self) -> Result<DeviceId> {
        self.credential
            .as_ref()
            .and_then(|credential| credential.device_id)
            .ok_or_else(|| wrong_caller("a device's"))
    }

    pub(crate) fn team(&mut self, id: TeamId) -> Result<Person> {
        self.tx.lock(id)?;
        self.standing(id, "team")
    }

    pub(crate) fn channel(&mut self, id: ChannelId) -> Result<Place> {
        let channel = self.locked("channel", |tx| tx.channel(id), |channel| channel.team_id)?;
        self.enter(channel, "channel")
    }

    pub(crate) fn message(&mut self, id: MessageId) -> Result<(Message, Place)> {
        self.in_channel("message", |tx| tx.message(id), |message| message.channel_id)
    }

    pub(crate) fn dispatch(&mut self, id: DispatchId) -> Result<(DispatchRow, Place)> {
        self.in_channel("dispatch", |tx| tx.dispatch(id), |row| row.dispatch.channel_id)
    }

    pub(crate) fn approval(&mut self, id: ApprovalId) -> Result<(ApprovalRow, Place)> {
        self.in_channel("approval", |tx| tx.approval(id), |row| row.approval.channel_id)
    }

    pub(crate) fn chain(&mut self, id: ChainId) -> Result<(ChainRow, Place)> {
        self.in_channel("chain", |tx| tx.chain(id), |chain| chain.channel_id)
    }

    /// The root of the thread that a message of this channel is in, or starts.
    pub(crate) fn thread_root(&mut self, channel: &Channel, id: MessageId) -> Result<Message> {
        let message = self.tx.message(id)?.filter(|message| message.channel_id == channel.id);
        match message.ok_or_else(|| Error::not_found("thread in this channel"))? {
            Message { thread_id: Some(root), .. } => self.thread_root(channel, root),
            root => Ok(root),
        }
    }

    pub(crate) fn agent(&mut self, id: AgentId) -> Result<(AgentRow, Person)> {
        let agent = self.locked(
            "agent",
            |tx| Ok(tx.agent(id)?.filter(|agent| !agent.removed)),
            |agent| agent.team_id,
        )?;
        let me = self.standing(agent.team_id, "agent")?;
        Ok((agent, me))
    }

    /// An agent of a team that the caller is known to be in.
    pub(crate) fn team_agent(&mut self, team: TeamId, id: AgentId) -> Result<AgentRow> {
        let agent = self.tx.agent(id)?.filter(|agent| !agent.removed && agent.team_id == team);
        agent.ok_or_else(|| Error::not_found("agent"))
    }

    /// A person of a team that the caller is known to be in.
    pub(crate) fn teammate(&mut self, team: TeamId, id: UserId) -> Result<User> {
        self.tx.role(team, id)?.ok_or_else(|| Error::not_found("person"))?;
        self.tx.user(id).present()
    }

    /// A device that the calling person owns.
    pub(crate) fn owned_device(&mut self, id: DeviceId) -> Result<DeviceRow> {
        let me = self.user_id()?;
        let load = |tx: &mut Tx<'_>| Ok(tx.device(id)?.filter(|row| row.device.owner_id == me));
        let row = self.locked("device", load, |row| row.device.team_id)?;
        self.standing(row.device.team_id, "device")?;
        Ok(row)
    }

    pub(crate) fn calling_device(&mut self) -> Result<DeviceRow> {
        let id = self.device_id()?;
        self.locked("device", |tx| tx.device(id), |row| row.device.team_id)
    }

    /// A turn that the calling device has claimed, by the dispatch that leads it.
    pub(crate) fn claimed_run(&mut self, id: DispatchId) -> Result<DispatchRow> {
        let device = self.device_id()?;
        let claimed = |row: &DispatchRow| {
            row.device_id == device
                && row.dispatch.started_at.is_some()
                && row.dispatch.joined_to.is_none()
        };
        self.locked("run", |tx| Ok(tx.dispatch(id)?.filter(claimed)), |row| row.team_id)
    }

    /// Loads a record under its team's lock. Only the record tells which team that is.
    pub(crate) fn locked<R>(
        &mut self,
        kind: &str,
        load: impl Fn(&mut Tx<'_>) -> agentbean_store::Result<Option<R>>,
        team_of: impl Fn(&R) -> TeamId,
    ) -> Result<R> {
        let record = load(self.tx)?.ok_or_else(|| Error::not_found(kind))?;
        if self.tx.lock(team_of(&record))? {
            return load(self.tx)?.ok_or_else(|| Error::not_found(kind));
        }
        Ok(record)
    }

    fn in_channel<R>(
        &mut self,
        kind: &str,
        load: impl Fn(&mut Tx<'_>) -> agentbean_store::Result<Option<R>>,
        channel_of: impl Fn(&R) -> ChannelId,
    ) -> Result<(R, Place)> {
        let with_team = |tx: &mut Tx<'_>| {
            let Some(record) = load(tx)? else { return Ok(None) };
            Ok(tx.channel(channel_of(&record))?.map(|channel| (record, channel)))
        };
        let (record, channel) = self.locked(kind, with_team, |(_, channel)| channel.team_id)?;
        Ok((record, self.enter(channel, kind)?))
    }

    fn enter(&mut self, channel: Channel, kind: &str) -> Result<Place> {
        let me = self.standing(channel.team_id, kind)?;
        if channel.private && !self.tx.channel_lists(channel.id, me.id)? {
            return Err(Error::not_found(kind));
        }
        Ok(Place { channel, me })
    }

    fn standing(&mut self, team: TeamId, kind: &str) -> Result<Person> {
        let id = self.user_id()?;
        let role = self.tx.role(team, id)?.ok_or_else(|| Error::not_found(kind))?;
        Ok(Person { id, role })
    }
}

pub(crate) fn wrong_caller(needed: &str) -> Error {
    Error::new(
        ErrorCode::Forbidden,
        format!("this operation takes {needed} credential; call it with one"),
    )
}
