//! Permits, and the release of an answer.

use std::{fmt, time::SystemTime};

use super::{Activity, Engine, State};
use crate::{Action, Basis, ProjectPath, Query, Refusal, decide, query::Admitted};

/// Leave for one agent to run one query, from [`Engine::permit`].
///
/// A permit carries its query, so nobody can have one path checked and another read. It reserves
/// nothing: the decision is made again before the answer is released.
///
/// ```
/// # use agentbean_permissions::*;
/// fn read(engine: &Engine, query: ReadFile) -> Result<FileText, Refusal> {
///     let permit = engine.permit("claude", query)?;
///     permit.run()
/// }
/// ```
///
/// It cannot be forged,
///
/// ```compile_fail,E0451
/// # use agentbean_permissions::*;
/// fn read(engine: &Engine, query: ReadFile) -> Result<FileText, Refusal> {
///     let permit = Permit { engine, agent: "claude", query };
///     permit.run()
/// }
/// ```
///
/// used twice,
///
/// ```compile_fail,E0382
/// # use agentbean_permissions::*;
/// fn read(permit: Permit<'_, ReadFile>) -> Result<FileText, Refusal> {
///     permit.run()?;
///     permit.run()
/// }
/// ```
///
/// copied,
///
/// ```compile_fail,E0599
/// # use agentbean_permissions::*;
/// fn read(permit: Permit<'_, ReadFile>) -> Result<FileText, Refusal> {
///     permit.clone().run()
/// }
/// ```
///
/// or aimed elsewhere.
///
/// ```compile_fail,E0616
/// # use agentbean_permissions::*;
/// fn read(mut permit: Permit<'_, ReadFile>) -> Result<FileText, Refusal> {
///     permit.query.path = "secret.txt".parse()?;
///     permit.run()
/// }
/// ```
#[must_use = "a permit reads nothing until it is run"]
pub struct Permit<'e, Q> {
    engine: &'e Engine,
    agent: &'e str,
    query: Q,
}

impl Engine {
    /// Decides whether `agent` may run `query`. It touches no file.
    ///
    /// # Errors
    ///
    /// [`Refusal::ChatOnly`] or [`Refusal::NotGranted`], which is audited.
    pub fn permit<'e, Q: Query>(
        &'e self,
        agent: &'e str,
        query: Q,
    ) -> Result<Permit<'e, Q>, Refusal> {
        let (mut state, now) = self.lock();
        if let Err(refusal) = state.decide(agent, Q::ACTION, query.path(), now) {
            state.settle(agent, Q::ACTION, query.path(), Err(refusal), now)?;
        }
        Ok(Permit { engine: self, agent, query })
    }

    /// Gets a [permit](Self::permit) and [runs](Permit::run) it.
    ///
    /// # Errors
    ///
    /// Any [`Refusal`].
    pub fn run<Q: Query>(&self, agent: &str, query: Q) -> Result<Q::Output, Refusal> {
        self.permit(agent, query)?.run()
    }
}

impl<Q: Query> Permit<'_, Q> {
    /// The query that it permits.
    pub fn query(&self) -> &Q {
        &self.query
    }

    /// Runs the query, and blocks until it is done.
    ///
    /// The files are read with the engine unlocked. Then, in one critical section, the decision is
    /// made again, a one-use grant is spent and the audit sink is told. Only then is the answer
    /// released.
    ///
    /// # Errors
    ///
    /// Any [`Refusal`]. None spends a grant.
    pub fn run(self) -> Result<Q::Output, Refusal> {
        let Self { engine, agent, query } = self;
        let answer = query.answer(Admitted(&engine.project));

        let (mut state, now) = engine.lock();
        // An agent that has lost its access does not even learn why the read failed.
        let outcome = state
            .decide(agent, Q::ACTION, query.path(), now)
            .and_then(|basis| answer.as_ref().map(|_| basis).map_err(Refusal::clone));
        state.settle(agent, Q::ACTION, query.path(), outcome, now)?;
        answer
    }
}

impl State {
    fn decide(
        &self,
        agent: &str,
        action: Action,
        path: &ProjectPath,
        now: SystemTime,
    ) -> Result<Basis, Refusal> {
        decide(self.level(agent), self.grants.candidates(agent, path), action, path, now)
    }

    /// Spends and records. The answer may be released only if this succeeds.
    fn settle(
        &mut self,
        agent: &str,
        action: Action,
        path: &ProjectPath,
        mut outcome: Result<Basis, Refusal>,
        now: SystemTime,
    ) -> Result<(), Refusal> {
        let mut spent = None;
        if let Ok(Basis::OneUse(id)) = outcome {
            match self.store.remove_grant(id) {
                Ok(()) => spent = self.grants.remove(id),
                Err(_) => outcome = Err(Refusal::StoreFailed),
            }
        }
        let activity = Activity::Queried { action, path: path.clone(), outcome: outcome.clone() };
        if self.record(now, agent, activity).is_err() {
            if let Some((agent, grant)) = spent {
                // If this fails too, the grant ends at the next restart, which is the safe side.
                let _ = self.store.save_grant(&agent, &grant);
                self.grants.insert(agent, grant);
            }
            return Err(Refusal::AuditFailed);
        }
        outcome.map(drop)
    }
}

impl<Q: fmt::Debug> fmt::Debug for Permit<'_, Q> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Permit").field("agent", &self.agent).field("query", &self.query).finish()
    }
}
