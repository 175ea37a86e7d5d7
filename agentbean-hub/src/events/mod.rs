//! Who may read which events, and the operation that starts them.

mod delivery;
mod feed;

use agentbean_contracts::*;
use agentbean_store::{Audience, LoggedEvent};
use axum::extract::ws::Utf8Bytes;

pub(crate) use self::{delivery::Delivery, feed::feed};
use crate::{
    context::{Context, Followup},
    error::{Error, Result},
    operations::Handler,
};

/// Someone who follows a team's log.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Reader {
    Person { id: UserId, private_channels: Vec<ChannelId> },
    Device(DeviceId),
    Agent(AgentId),
}

impl Reader {
    /// The caller as a reader of this team's log, if they may be one.
    fn calling(cx: &mut Context<'_, '_>, team: TeamId) -> Result<Self> {
        if let Ok(device) = cx.device_id() {
            let is_its_team = cx.tx.device_team(device)? == Some(team);
            return is_its_team
                .then_some(Self::Device(device))
                .ok_or_else(|| Error::not_found("team"));
        }
        let id = cx.team(team)?.id;
        let mut private_channels = cx.tx.private_channels_of(id)?;
        private_channels.sort_unstable();
        Ok(Self::Person { id, private_channels })
    }

    fn is_in(&self, audience: Audience) -> bool {
        match (self, audience) {
            (Self::Person { .. }, Audience::Team) => true,
            (Self::Person { id, .. }, Audience::Person(person)) => *id == person,
            (Self::Person { private_channels, .. }, Audience::Channel(id)) => {
                private_channels.binary_search(&id).is_ok()
            }
            (Self::Device(id), Audience::Device(device)) => *id == device,
            (Self::Agent(id), Audience::Agent(agent)) => *id == agent,
            _ => false,
        }
    }
}

/// A reader's place in a team's log.
pub(crate) struct Followed {
    team: TeamId,
    reader: Reader,
    cursor: u64,
}

impl Handler for Subscribe {
    fn handle(self, cx: &mut Context<'_, '_>) -> Result<Subscription> {
        let team = self.team_id;
        let reader = Reader::calling(cx, team)?;
        let subscription = match self.cursor {
            Some(cursor) if cx.tx.reaches(team, cursor)? => Subscription { cursor, reset: false },
            given => Subscription { cursor: cx.tx.head(team)?, reset: given.is_some() },
        };
        cx.followup =
            Some(Followup::Follow(Followed { team, reader, cursor: subscription.cursor }));
        Ok(subscription)
    }
}

/// A [`ServerFrame::Event`] around the JSON that the log already holds.
fn frame_of(event: &LoggedEvent) -> Utf8Bytes {
    format!(r#"{{"event":{{"seq":{},"event":{}}}}}"#, event.seq, event.json).into()
}
