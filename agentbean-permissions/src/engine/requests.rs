//! Requests for access, and a person's answers to them.

use std::time::SystemTime;

use super::{Activity, AdminError, Engine};
use crate::{Grant, GrantId, Refusal, RequestId, Scope, Term, access::check_request_under};

const MAX_OPEN_REQUESTS: usize = 32;
const MAX_REASON_BYTES: usize = 2000;

/// An agent's request for access, waiting for a person.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "camelCase"))]
pub struct Request {
    /// Its id.
    pub id: RequestId,
    /// Who asks.
    pub agent: String,
    /// For what.
    pub scope: Scope,
    /// Why, in the agent's own words. Show it as untrusted text.
    pub reason: String,
    /// When.
    pub requested_at: SystemTime,
}

impl Engine {
    /// Files an agent's request for access. If it has one open for the same scope, that is returned.
    ///
    /// No file is looked at, so the agent learns nothing of what exists.
    ///
    /// # Errors
    ///
    /// Those of [`check_request`](crate::check_request), under this project's rules;
    /// [`Refusal::InvalidReason`]; [`Refusal::TooManyRequests`] beyond 32 open ones;
    /// [`Refusal::AuditFailed`].
    pub fn request(&self, agent: &str, scope: Scope, reason: &str) -> Result<Request, Refusal> {
        let (mut state, now) = self.lock();
        let open: Vec<_> = state.requests.values().filter(|it| it.agent == agent).collect();
        let same = open.iter().find(|it| it.scope == scope).map(|&it| it.clone());
        let mut checked = check_request_under(&self.project.rules, state.level(agent), &scope);
        if reason.trim().is_empty() || reason.len() > MAX_REASON_BYTES {
            checked = checked.and(Err(Refusal::InvalidReason));
        }
        if same.is_none() && open.len() >= MAX_OPEN_REQUESTS {
            checked = checked.and(Err(Refusal::TooManyRequests));
        }
        if let Err(refusal) = checked {
            let activity = Activity::RequestRefused { scope, refusal: refusal.clone() };
            state.record(now, agent, activity).map_err(|_| Refusal::AuditFailed)?;
            return Err(refusal);
        }
        let request = same.unwrap_or_else(|| Request {
            id: RequestId(state.new_id()),
            agent: agent.to_owned(),
            scope,
            reason: reason.to_owned(),
            requested_at: now,
        });
        let activity = Activity::Requested(request.clone());
        state.record(now, agent, activity).map_err(|_| Refusal::AuditFailed)?;
        state.requests.insert(request.id, request.clone());
        Ok(request)
    }

    /// The open requests of all agents, oldest first.
    pub fn requests(&self) -> Vec<Request> {
        self.lock().0.requests.values().cloned().collect()
    }

    /// Approves a request, which closes it and makes a grant.
    ///
    /// # Errors
    ///
    /// [`AdminError`]. No grant is made, and an open request stays open.
    pub fn approve(&self, request: RequestId, term: Term) -> Result<Grant, AdminError> {
        let (mut state, now) = self.lock();
        let request = state.requests.get(&request).cloned().ok_or(AdminError::NoSuchRequest)?;
        if term.duration().is_zero() {
            return Err(AdminError::EmptyTerm);
        }
        let (id, agent) = (request.id, request.agent.clone());
        let grant = Grant::new(GrantId(state.new_id()), request.scope.clone(), term, now);
        // Recorded first: after a crash, the log may show a grant too many, but never one too few.
        state.record(now, &agent, Activity::Approved { request, grant: grant.clone() })?;
        state.store.save_grant(&agent, &grant).map_err(AdminError::Store)?;
        state.requests.remove(&id);
        state.grants.insert(agent, grant.clone());
        Ok(grant)
    }

    /// Denies a request, which closes it.
    ///
    /// # Errors
    ///
    /// [`AdminError`]. The request is closed even if the audit fails.
    pub fn deny(&self, request: RequestId) -> Result<(), AdminError> {
        let (mut state, now) = self.lock();
        let request = state.requests.remove(&request).ok_or(AdminError::NoSuchRequest)?;
        state.record(now, &request.agent.clone(), Activity::Denied(request))
    }
}
