//! Limits on what paired agents send each other.
//!
//! They live in people's own terminals, where nobody sees the prompt that began a conversation. So
//! the loop breaker counts the turns of an [`Exchange`] in place of the hops of a chain.
//!
//! ```
//! use agentbean_domain::{
//!     chains::{Admission, MAX_HOPS},
//!     contracts::{AgentId, Timestamp},
//!     peers::Exchange,
//! };
//!
//! let (agents, now) = ([AgentId::from_u128(1), AgentId::from_u128(2)], Timestamp(0));
//! let mut exchange = Exchange::default();
//! for turn in 0..MAX_HOPS as usize {
//!     assert_eq!(exchange.admit(agents[turn % 2], false, now), Admission::Run);
//! }
//! assert_eq!(exchange.admit(agents[0], false, now), Admission::Stop);
//! ```

use std::time::Duration;

use agentbean_contracts::{AgentId, Timestamp};

use crate::chains::{Admission, MAX_HOPS};

/// The messages that a paired agent may send in a minute.
pub const MESSAGES_PER_MINUTE: u32 = 60;

/// The messages that may wait for a paired agent before other agents' are refused.
pub const MAX_UNREAD: u32 = 500;

/// A pause after which a message begins a new exchange, as it is no longer an automatic reply.
pub const QUIET: Duration = Duration::from_secs(10 * 60);

/// Two agents taking turns. Store it, so that a stop survives a restart.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Exchange {
    /// The turns so far. Several messages from one agent, with none to it in between, are one turn.
    pub turns: u32,
    /// Whose turn it last was.
    pub speaker: Option<AgentId>,
    /// When it last had a message, or was stopped.
    pub changed_at: Timestamp,
    /// Whether it waits for a person, who lets it go on by starting it afresh.
    pub stopped: bool,
}

impl Exchange {
    /// Decides on one more message, and counts it. No pause ends a stop.
    ///
    /// `was_prompted` says whether any agent has written to the speaker since this exchange's last
    /// message. That makes a turn too, so a ring of three is stopped like a pair.
    pub fn admit(&mut self, speaker: AgentId, was_prompted: bool, now: Timestamp) -> Admission {
        if self.stopped {
            return Admission::Hold;
        }
        if self.changed_at + QUIET <= now {
            *self = Self::default();
        }
        self.changed_at = now;
        if was_prompted || self.speaker != Some(speaker) {
            if self.turns_left() == 0 {
                self.stopped = true;
                return Admission::Stop;
            }
            (self.turns, self.speaker) = (self.turns + 1, Some(speaker));
        }
        Admission::Run
    }

    /// The turns that may follow the current one.
    pub fn turns_left(&self) -> u32 {
        MAX_HOPS.saturating_sub(self.turns)
    }
}
