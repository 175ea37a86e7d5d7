//! The loop breaker.
//!
//! A chain is a person's message, the runs that it starts, the runs that their answers start, and so
//! on. The person's own request is hop 1.
//!
//! ```
//! use agentbean_domain::chains::{Admission, Chain, MAX_HOPS};
//!
//! let mut chain = Chain::start(1);
//! assert_eq!(chain.admit(MAX_HOPS), Admission::Run);
//! assert_eq!(chain.admit(MAX_HOPS + 1), Admission::Stop);
//! assert_eq!(chain.admit(2), Admission::Hold);
//! assert!(chain.go_on());
//! assert_eq!(chain.admit(MAX_HOPS + 1), Admission::Run);
//! ```

/// The hops that a chain may take before a person must let it go on.
pub const MAX_HOPS: u32 = 12;

/// The runs that a chain may start before a person must let it go on.
pub const MAX_RUNS: u32 = 40;

/// A chain's state. Store it with the dispatches, so that a stop survives a restart.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Chain {
    /// The runs that it has started.
    pub runs: u32,
    /// The deepest hop that it may reach.
    pub hop_limit: u32,
    /// The runs that it may start.
    pub run_limit: u32,
    /// Whether it waits for a person.
    pub stopped: bool,
}

/// What happens to a request that an agent's answer makes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Admission {
    /// It is dispatched.
    Run,
    /// It is held, and the chain stops here. Tell the conversation.
    Stop,
    /// It is held, since the chain has stopped. The conversation has been told.
    Hold,
}

impl Chain {
    /// The chain of a person's message to this many agents. A person's own requests are never held.
    pub fn start(runs: u32) -> Self {
        Self { runs, hop_limit: MAX_HOPS, run_limit: MAX_RUNS, stopped: false }
    }

    /// Decides on one more run at this hop, and counts it.
    pub fn admit(&mut self, hop: u32) -> Admission {
        if self.stopped {
            Admission::Hold
        } else if hop > self.hop_limit || self.runs >= self.run_limit {
            self.stopped = true;
            Admission::Stop
        } else {
            self.runs += 1;
            Admission::Run
        }
    }

    /// Gives a stopped chain a new allowance, and says whether it was stopped.
    pub fn go_on(&mut self) -> bool {
        if self.stopped {
            self.hop_limit = self.hop_limit.saturating_add(MAX_HOPS);
            self.run_limit = self.runs.saturating_add(MAX_RUNS);
        }
        std::mem::take(&mut self.stopped)
    }
}
