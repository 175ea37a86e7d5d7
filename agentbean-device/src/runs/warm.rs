//! Idle agents' processes, kept so that a follow-up starts at once.

use std::{
    collections::VecDeque,
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use agentbean_acp::Session;
use agentbean_contracts::{AgentId, AgentSetup, BoundAgent, ChannelId, Job};
use futures_util::future::join_all;
use tokio::time::Instant;

struct Idle {
    agent_id: AgentId,
    channel_id: ChannelId,
    setup: AgentSetup,
    session: Session,
    since: Instant,
}

/// Longest idle first. Dropping a session ends its process.
pub(crate) struct WarmSessions {
    idle: Mutex<VecDeque<Idle>>,
    limit: usize,
    lifetime: Duration,
}

impl WarmSessions {
    pub(super) fn new(limit: usize, lifetime: Duration) -> Self {
        Self { idle: Mutex::default(), limit, lifetime }
    }

    /// The process that holds the job's session, if it is still fit for the job.
    pub(super) fn take(&self, job: &Job) -> Option<Session> {
        let mut idle = self.idle();
        let position = idle.iter().position(|idle| {
            (idle.agent_id, idle.channel_id, Some(idle.session.id()))
                == (job.agent_id, job.channel_id, job.session_id.as_deref())
        })?;
        idle.remove(position)
            .filter(|idle| idle.setup == job.setup && idle.session.is_alive())
            .map(|idle| idle.session)
    }

    pub(super) fn keep(&self, job: Job, session: Session) {
        let Job { agent_id, channel_id, setup, .. } = job;
        let mut idle = self.idle();
        // An agent that gives every session one id must not be handed an older one's process.
        idle.retain(|old| {
            (old.agent_id, old.channel_id, old.session.id()) != (agent_id, channel_id, session.id())
        });
        if session.is_alive() {
            idle.push_back(Idle { agent_id, channel_id, setup, session, since: Instant::now() });
        }
        if idle.len() > self.limit {
            idle.pop_front();
        }
    }

    /// Ends those that have idled too long, and those of agents that were removed or changed.
    pub(crate) fn prune(&self, agents: &[BoundAgent]) {
        self.idle().retain(|idle| {
            idle.since.elapsed() < self.lifetime
                && agents.iter().any(|agent| agent.id == idle.agent_id && agent.setup == idle.setup)
        });
    }

    pub(crate) async fn close_all(&self) {
        let idle = std::mem::take(&mut *self.idle());
        join_all(idle.into_iter().map(|idle| idle.session.close())).await;
    }

    fn idle(&self) -> MutexGuard<'_, VecDeque<Idle>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
