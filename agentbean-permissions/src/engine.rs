//! The engine: one project, and who may read what in it.

mod audit;
mod clock;
mod grants;
mod permit;
mod requests;
mod store;

use std::{
    collections::{BTreeMap, HashMap},
    fmt,
    hash::{BuildHasher, RandomState},
    io,
    sync::{Mutex, MutexGuard, PoisonError},
    time::SystemTime,
};

pub use audit::{Activity, AuditEvent, AuditSink, MemoryAudit};
pub use clock::Clock;
use grants::Grants;
pub use permit::Permit;
pub use requests::Request;
pub use store::{GrantStore, Saved};

use crate::{Grant, GrantId, Level, Project, RequestId};

/// Guards one [`Project`].
///
/// Share it between threads; their queries run side by side. An agent is any name that you choose,
/// and you vouch for it: take it from a credential, never from what the agent says.
///
/// | Call for agents | Call only for people |
/// |---|---|
/// | [`run`](Self::run), [`permit`](Self::permit) | [`set_level`](Self::set_level) |
/// | [`request`](Self::request) | [`requests`](Self::requests), [`approve`](Self::approve), [`deny`](Self::deny) |
/// | [`level`](Self::level), [`grants`](Self::grants) | [`all_grants`](Self::all_grants), [`revoke`](Self::revoke), [`revoke_all`](Self::revoke_all) |
pub struct Engine {
    project: Project,
    state: Mutex<State>,
}

struct State {
    clock: Box<dyn Clock>,
    store: Box<dyn GrantStore>,
    audit: Box<dyn AuditSink>,
    levels: HashMap<String, Level>,
    requests: BTreeMap<RequestId, Request>,
    grants: Grants,
    last_id: u128,
}

/// Why a person's decision failed. Unlike a [`Refusal`](crate::Refusal), it is not for agents' eyes.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum AdminError {
    /// No open request has this id.
    #[error("no open request has this id; it may have been answered already")]
    NoSuchRequest,
    /// No live grant has this id.
    #[error("no live grant has this id; it may be spent, expired or revoked already")]
    NoSuchGrant,
    /// The term is zero minutes.
    #[error("approve for one use, or for a minute or more")]
    EmptyTerm,
    /// The [`GrantStore`] failed.
    #[error("the grant store failed: {0}")]
    Store(#[source] io::Error),
    /// The [`AuditSink`] failed.
    #[error("the audit log failed: {0}")]
    Audit(#[source] io::Error),
}

impl Engine {
    /// An engine on the system's clock that keeps grants in memory and no audit log. Every agent
    /// starts at [`Level::ChatOnly`].
    pub fn new(project: Project) -> Self {
        let state = State {
            clock: Box::new(SystemTime::now),
            store: Box::new(store::Unsaved),
            audit: Box::new(|_| Ok(())),
            levels: HashMap::new(),
            requests: BTreeMap::new(),
            grants: Grants::default(),
            // A random start, so that an id from before a restart names nothing new.
            last_id: u128::from(RandomState::new().hash_one(())) << 64,
        };
        Self { project, state: Mutex::new(state) }
    }

    /// Tells the time by `clock`.
    #[must_use]
    pub fn with_clock(mut self, clock: impl Clock + 'static) -> Self {
        self.state_mut().clock = Box::new(clock);
        self
    }

    /// Records every request, decision and query in `sink`.
    #[must_use]
    pub fn with_audit(mut self, sink: impl AuditSink + 'static) -> Self {
        self.state_mut().audit = Box::new(sink);
        self
    }

    /// Takes its levels and grants from `store`, and saves every later change there.
    ///
    /// # Errors
    ///
    /// [`AdminError::Store`].
    pub fn with_store(mut self, mut store: impl GrantStore + 'static) -> Result<Self, AdminError> {
        let saved = store.load().map_err(AdminError::Store)?;
        let state = self.state_mut();
        state.store = Box::new(store);
        state.levels = saved.levels.into_iter().collect();
        state.grants = Grants::default();
        for (agent, grant) in saved.grants {
            state.grants.insert(agent, grant);
        }
        Ok(self)
    }

    /// The project that it guards.
    pub fn project(&self) -> &Project {
        &self.project
    }

    /// An agent's level.
    pub fn level(&self, agent: &str) -> Level {
        self.lock().0.level(agent)
    }

    /// Puts an agent at a level. Its grants and requests stay.
    ///
    /// # Errors
    ///
    /// [`AdminError`]. A lower level holds in this process regardless; a higher one does not.
    pub fn set_level(&self, agent: &str, level: Level) -> Result<(), AdminError> {
        let (mut state, now) = self.lock();
        if level <= state.level(agent) {
            state.levels.insert(agent.to_owned(), level);
            let saved = state.store.save_level(agent, level).map_err(AdminError::Store);
            return saved.and(state.record(now, agent, Activity::LevelSet(level)));
        }
        state.record(now, agent, Activity::LevelSet(level))?;
        state.store.save_level(agent, level).map_err(AdminError::Store)?;
        state.levels.insert(agent.to_owned(), level);
        Ok(())
    }

    /// An agent's live grants.
    pub fn grants(&self, agent: &str) -> Vec<Grant> {
        let (state, _) = self.lock();
        state.grants.all().filter(|(holder, _)| holder == agent).map(|(_, it)| it.clone()).collect()
    }

    /// Every live grant, after the agent that holds it.
    pub fn all_grants(&self) -> Vec<(String, Grant)> {
        self.lock().0.grants.all().cloned().collect()
    }

    /// Revokes a grant. From then on it releases no answer, even to a query that has begun.
    ///
    /// # Errors
    ///
    /// [`AdminError`]. The grant is gone from this process regardless, but if the store failed it
    /// returns at a restart, unless a repeat of this call reaches the store.
    pub fn revoke(&self, grant: GrantId) -> Result<(), AdminError> {
        let (mut state, now) = self.lock();
        state.revoke(grant, now)
    }

    /// Revokes every grant of every agent, and says how many there were. Levels stay.
    ///
    /// # Errors
    ///
    /// The first error of a [`revoke`](Self::revoke). All the grants are revoked regardless.
    pub fn revoke_all(&self) -> Result<usize, AdminError> {
        let (mut state, now) = self.lock();
        let ids: Vec<_> = state.grants.all().map(|(_, grant)| grant.id).collect();
        let outcomes: Vec<_> = ids.iter().map(|&id| state.revoke(id, now)).collect();
        outcomes.into_iter().collect::<Result<(), _>>().map(|()| ids.len())
    }

    /// Enters the critical section. Expired grants are dropped here, so a clock that is later set
    /// back revives none.
    fn lock(&self) -> (MutexGuard<'_, State>, SystemTime) {
        // Only an embedder's code can panic in here, and the state is sound wherever that is called.
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        let now = state.clock.now();
        while let Some(id) = state.grants.remove_expired(now) {
            // A grant that stays in the store is just as expired when it is loaded.
            let _ = state.store.remove_grant(id);
        }
        (state, now)
    }

    fn state_mut(&mut self) -> &mut State {
        self.state.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn level(&self, agent: &str) -> Level {
        self.levels.get(agent).copied().unwrap_or_default()
    }

    fn new_id(&mut self) -> u128 {
        self.last_id += 1;
        self.last_id
    }

    fn record(
        &mut self,
        at: SystemTime,
        agent: &str,
        activity: Activity,
    ) -> Result<(), AdminError> {
        self.audit
            .record(AuditEvent { at, agent: agent.to_owned(), activity })
            .map_err(AdminError::Audit)
    }

    fn revoke(&mut self, id: GrantId, now: SystemTime) -> Result<(), AdminError> {
        let held = self.grants.remove(id);
        let saved = self.store.remove_grant(id).map_err(AdminError::Store);
        saved.and(match held {
            Some((agent, grant)) => self.record(now, &agent, Activity::Revoked(grant)),
            None => Err(AdminError::NoSuchGrant),
        })
    }
}

impl fmt::Debug for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Engine").field("project", &self.project).finish_non_exhaustive()
    }
}
