//! The record of what agents and people did.

use std::{
    collections::VecDeque,
    io,
    sync::{Arc, Mutex, PoisonError},
    time::SystemTime,
};

use crate::{Action, Basis, Grant, Level, ProjectPath, Refusal, Request, Scope};

/// Records what an [`Engine`](crate::Engine) does, before the caller learns of it.
///
/// Events arrive one at a time, in the order in which they took effect. The engine is locked
/// meanwhile, so the sink must not call it. Any `FnMut(AuditEvent) -> io::Result<()>` is a sink.
pub trait AuditSink: Send {
    /// Records one event.
    ///
    /// # Errors
    ///
    /// An error stops whatever would give access: the read fails, the approval is not made. What
    /// takes access away holds regardless.
    fn record(&mut self, event: AuditEvent) -> io::Result<()>;
}

impl<F: FnMut(AuditEvent) -> io::Result<()> + Send> AuditSink for F {
    fn record(&mut self, event: AuditEvent) -> io::Result<()> {
        self(event)
    }
}

/// One thing that happened. It holds no file content and no search text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AuditEvent {
    /// When, by the engine's clock.
    pub at: SystemTime,
    /// The agent that did it, or to which it was done.
    pub agent: String,
    /// What happened.
    pub activity: Activity,
}

/// What an [`AuditEvent`] records.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Activity {
    /// The agent was put at this level.
    LevelSet(Level),
    /// The agent asked for access.
    Requested(Request),
    /// The agent asked for access, and no person was asked.
    RequestRefused {
        /// What it asked for.
        scope: Scope,
        /// Why not.
        refusal: Refusal,
    },
    /// A person approved a request.
    Approved {
        /// The request.
        request: Request,
        /// The grant that this made.
        grant: Grant,
    },
    /// A person denied a request.
    Denied(Request),
    /// A person revoked a grant.
    Revoked(Grant),
    /// The agent ran a query, or tried to.
    Queried {
        /// The kind of query.
        action: Action,
        /// Its target.
        path: ProjectPath,
        /// Why it was answered, or why not.
        outcome: Result<Basis, Refusal>,
    },
}

/// An [`AuditSink`] that keeps the latest events in memory. Its clones share them.
#[derive(Clone, Debug)]
pub struct MemoryAudit {
    events: Arc<Mutex<VecDeque<AuditEvent>>>,
    capacity: usize,
}

impl MemoryAudit {
    /// Keeps the latest `capacity` events.
    pub fn new(capacity: usize) -> Self {
        Self { events: Arc::default(), capacity }
    }

    /// The events, oldest first.
    pub fn events(&self) -> Vec<AuditEvent> {
        self.events.lock().unwrap_or_else(PoisonError::into_inner).iter().cloned().collect()
    }
}

impl AuditSink for MemoryAudit {
    fn record(&mut self, event: AuditEvent) -> io::Result<()> {
        let mut events = self.events.lock().unwrap_or_else(PoisonError::into_inner);
        events.push_back(event);
        if events.len() > self.capacity {
            events.pop_front();
        }
        Ok(())
    }
}
