//! What a scout remembers of a conversation: its timed grant, and where the last page ended. Both
//! live only in this process.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use agentbean_contracts::{AgentId, AgentSetup, BoundAgent, ChannelId, Job};

use super::lookup::Lookup;
use crate::projects::OpenProject;

/// Longer than a timed grant, so that none ends early.
const KEPT_FOR: Duration = Duration::from_secs(30 * 60);
const KEPT: usize = 64;

pub(super) struct Session {
    pub(super) id: String,
    /// The folder, once a request has needed it. Its engine holds the grants.
    pub(super) project: Option<Arc<OpenProject>>,
    pub(super) next_page: Option<Lookup>,
    owner: (AgentId, ChannelId, AgentSetup),
}

/// Idle sessions, longest idle first.
#[derive(Default)]
pub(crate) struct Sessions(Mutex<VecDeque<(Session, Instant)>>);

impl Sessions {
    /// The job's session, or a new one.
    pub(super) fn take(&self, job: &Job) -> Session {
        let (owner, mut idle) = ((job.agent_id, job.channel_id, job.setup.clone()), self.idle());
        let position = idle.iter().position(|(session, _)| {
            job.session_id.as_ref() == Some(&session.id) && session.owner == owner
        });
        match position.and_then(|position| idle.remove(position)) {
            Some((session, _)) => session,
            None => {
                let id = uuid::Uuid::now_v7().to_string();
                Session { id, project: None, next_page: None, owner }
            }
        }
    }

    pub(super) fn keep(&self, session: Session) {
        let mut idle = self.idle();
        idle.push_back((session, Instant::now()));
        if idle.len() > KEPT {
            idle.pop_front();
        }
    }

    /// Drops those that have idled too long, and those of agents that were removed.
    pub(crate) fn prune(&self, agents: &[BoundAgent]) {
        self.idle().retain(|(session, since)| {
            since.elapsed() < KEPT_FOR && agents.iter().any(|agent| agent.id == session.owner.0)
        });
    }

    fn idle(&self) -> MutexGuard<'_, VecDeque<(Session, Instant)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
