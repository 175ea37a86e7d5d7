//! What a handler works with.

use std::time::SystemTime;

use agentbean_contracts::{AgentId, Channel, DeviceId, Event, Id, TeamId, Timestamp};
use agentbean_store::{Audience, Credential, Tx};

use crate::{Settings, audit::Entry, error::Result, events::Followed};

/// One transaction, with the time and the caller that it runs for.
pub(crate) struct Context<'a, 'c> {
    /// Unchecked access. A record that the input names comes from a look-up in `lookup` instead.
    pub(crate) tx: &'a mut Tx<'c>,
    pub(crate) settings: &'a Settings,
    pub(crate) now: Timestamp,
    /// `None` for the hub's own work, and when signing in.
    pub(crate) credential: Option<Credential>,
    pub(crate) followup: Option<Followup>,
    /// What the call is to be audited as.
    pub(crate) attempted: Option<Entry>,
    /// Whether a refusal leaves the changes made so far in place.
    pub(crate) keeps_changes: bool,
}

/// What a handler asks for once its transaction has committed.
pub(crate) enum Followup {
    /// Keep this half of a session's token in the browser's cookie, or forget the one it has.
    Session(Option<String>),
    /// Send these events on the caller's socket.
    Follow(Followed),
    /// Pass a frame to those who are listening now.
    Relay { team: TeamId, audience: Audience, frame: String },
}

impl<'a, 'c> Context<'a, 'c> {
    pub(crate) fn new(tx: &'a mut Tx<'c>, settings: &'a Settings) -> Self {
        Self {
            tx,
            settings,
            now: SystemTime::now().into(),
            credential: None,
            followup: None,
            attempted: None,
            keeps_changes: false,
        }
    }

    pub(crate) fn tell(&mut self, team: TeamId, audience: Audience, event: Event) -> Result<()> {
        self.tx.append(team, audience, &event)?;
        Ok(())
    }

    pub(crate) fn tell_channel(&mut self, channel: &Channel, event: Event) -> Result<()> {
        self.tell(channel.team_id, audience_of(channel), event)
    }

    /// Has a device call `device:sync` now, not at its next heartbeat.
    pub(crate) fn wake(&mut self, team: TeamId, device: DeviceId) -> Result<()> {
        self.tell(team, Audience::Device(device), Event::DeviceWoken { agents_changed: false })
    }

    /// Has a paired agent's wait look again.
    pub(crate) fn wake_agent(&mut self, team: TeamId, agent: AgentId) -> Result<()> {
        self.tell(team, Audience::Agent(agent), Event::AgentWoken)
    }
}

pub(crate) fn audience_of(channel: &Channel) -> Audience {
    if channel.private { Audience::Channel(channel.id) } else { Audience::Team }
}

pub(crate) fn new_id<I: Id>() -> I {
    I::from_uuid(uuid::Uuid::now_v7())
}
