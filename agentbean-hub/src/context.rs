//! What a handler works with.

use std::time::SystemTime;

use agentbean_contracts::{Channel, DeviceId, Event, Id, TeamId, Timestamp};
use agentbean_store::{Audience, Credential, Tx};

use crate::{Settings, error::Result, events::Followed};

/// One transaction, with the time and the caller that it runs for.
pub(crate) struct Context<'a, 'c> {
    /// Unchecked access. A record that the input names comes from a look-up in `lookup.rs` instead.
    pub(crate) tx: &'a mut Tx<'c>,
    pub(crate) settings: &'a Settings,
    pub(crate) now: Timestamp,
    /// `None` for the hub's own work, and when signing in.
    pub(crate) credential: Option<Credential>,
    pub(crate) followup: Option<Followup>,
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
        Self { tx, settings, now: SystemTime::now().into(), credential: None, followup: None }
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
}

pub(crate) fn audience_of(channel: &Channel) -> Audience {
    if channel.private { Audience::Channel(channel.id) } else { Audience::Team }
}

pub(crate) fn new_id<I: Id>() -> I {
    I::from_uuid(uuid::Uuid::now_v7())
}
