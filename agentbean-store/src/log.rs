//! The event logs: one for each team, and one for the system.

use std::sync::Arc;

use agentbean_contracts::{AgentId, ChannelId, DeviceId, Event, TeamId, UserId};

use crate::{
    Result, Tx, Value,
    column::{FromColumn, ToColumn, corrupt},
};

/// The events that each log keeps at least. A client further behind fetches its state again.
pub const RETAINED_EVENTS: u64 = 50_000;

/// Old events are deleted once in this many appends.
const PRUNE_INTERVAL: u64 = 256;

/// An ordered log of events, and the lock that its writers hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Log {
    /// Changes that belong to no team.
    System,
    /// A team's changes.
    Team(TeamId),
}

impl From<TeamId> for Log {
    fn from(team: TeamId) -> Self {
        Self::Team(team)
    }
}

/// Who may read an event. Membership is judged when the event is read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Audience {
    /// Every person in the team.
    Team,
    /// The people of a private channel.
    Channel(ChannelId),
    /// One person.
    Person(UserId),
    /// One device.
    Device(DeviceId),
    /// The wait of one paired agent.
    Agent(AgentId),
}

/// An event in a log.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LoggedEvent {
    /// The log.
    pub log: Log,
    /// Its number. A log counts from 1 and skips none.
    pub seq: u64,
    /// Who may read it.
    pub audience: Audience,
    /// The [`Event`] as JSON, encoded once for any number of readers.
    pub json: String,
}

record!(LoggedEvent in events(log, seq) { log, seq, audience, json });

/// The events that were committed together.
pub type Commit = Arc<[LoggedEvent]>;

impl Tx<'_> {
    /// The number of a log's last event, or 0.
    pub fn head(&mut self, log: impl Into<Log>) -> Result<u64> {
        let log = log.into();
        if let Some((_, head)) = self.head.filter(|&(cached, _)| cached == log) {
            return Ok(head);
        }
        let sql = "SELECT seq FROM events WHERE log = $1 ORDER BY seq DESC LIMIT 1";
        Ok(self.scalar(sql, params![log])?.unwrap_or(0))
    }

    /// Takes the log's lock, and returns the number that its next event will get.
    pub fn next_seq(&mut self, log: impl Into<Log>) -> Result<u64> {
        let log = log.into();
        self.lock(log)?;
        let head = self.head(log)?;
        self.head = Some((log, head));
        Ok(head + 1)
    }

    /// Adds an event that commits with the rest of the transaction, and returns its number.
    pub fn append(
        &mut self,
        log: impl Into<Log>,
        audience: Audience,
        event: &Event,
    ) -> Result<u64> {
        let log = log.into();
        let seq = self.next_seq(log)?;
        let event = LoggedEvent {
            log,
            seq,
            audience,
            json: serde_json::to_string(event).map_err(corrupt)?,
        };
        self.insert(&event)?;
        self.events.push(event);
        self.head = Some((log, seq));
        if seq > RETAINED_EVENTS && seq.is_multiple_of(PRUNE_INTERVAL) {
            self.execute(
                "DELETE FROM events WHERE log = $1 AND seq <= $2",
                params![log, seq - RETAINED_EVENTS],
            )?;
        }
        Ok(seq)
    }

    /// Whether this transaction has appended any event.
    pub fn has_appended(&self) -> bool {
        !self.events.is_empty()
    }

    /// Whether the log still holds every event after `cursor`.
    pub fn reaches(&mut self, log: impl Into<Log>, cursor: u64) -> Result<bool> {
        let log = log.into();
        let sql = "SELECT seq FROM events WHERE log = $1 ORDER BY seq LIMIT 1";
        let oldest: u64 = self.scalar(sql, params![log])?.unwrap_or(1);
        Ok((oldest - 1..=self.head(log)?).contains(&cursor))
    }

    /// The events after `cursor`, in order, up to the one that brings their size to `bytes`.
    pub fn events_after(
        &mut self,
        log: impl Into<Log>,
        cursor: u64,
        bytes: usize,
    ) -> Result<Vec<LoggedEvent>> {
        let filter = "WHERE log = $1 AND seq > $2 ORDER BY seq LIMIT 1000";
        self.up_to(&[filter], params![log.into(), cursor], bytes, |event: &LoggedEvent| {
            event.json.len()
        })
    }
}

impl ToColumn for Log {
    fn to_column(&self) -> Value<'_> {
        match self {
            Self::System => "system".to_column(),
            Self::Team(id) => id.to_column(),
        }
    }
}

impl FromColumn for Log {
    fn from_column(value: Value<'_>) -> Result<Self> {
        if value.text()? == "system" {
            Ok(Self::System)
        } else {
            TeamId::from_column(value).map(Self::Team)
        }
    }
}

impl ToColumn for Audience {
    fn to_column(&self) -> Value<'_> {
        match self {
            Self::Team => Value::Null,
            Self::Channel(id) => id.to_column(),
            Self::Person(id) => id.to_column(),
            Self::Device(id) => id.to_column(),
            Self::Agent(id) => id.to_column(),
        }
    }
}

impl FromColumn for Audience {
    fn from_column(value: Value<'_>) -> Result<Self> {
        if value == Value::Null {
            return Ok(Self::Team);
        }
        let id = value.text()?;
        let channel = id.parse().map(Self::Channel);
        channel
            .or_else(|_| id.parse().map(Self::Person))
            .or_else(|_| id.parse().map(Self::Device))
            .or_else(|_| id.parse().map(Self::Agent))
            .map_err(corrupt)
    }
}
