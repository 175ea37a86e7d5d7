//! The audit log.
//!
//! A handler names what it [attempts](Context::attempt) before it decides. The record then commits
//! with the handler's changes, or, if the handler refuses, by itself before the refusal is sent.

use agentbean_contracts::*;
use agentbean_domain::access;
use agentbean_permissions::{ProjectPath, screening::find_credential};
use agentbean_store::{AuditRow, AuditSearch, ProjectRow};

use crate::{
    context::{Context, new_id},
    error::{Error, Present, Result},
    operations::Handler,
    paging::Pager,
};

/// Records that one page of a search looks at.
const SEARCH_SPAN: u64 = 20_000;

/// Bytes in a search, and that are kept of each text of a refusal.
const TEXT_BYTES: usize = 512;

/// Something that is done or tried, yet to be recorded.
#[derive(Debug, Clone)]
pub(crate) struct Entry(Box<AuditRow>);

impl Entry {
    pub(crate) fn id(&self) -> AuditId {
        self.0.event.id
    }

    /// Lets the project's owner see the record too.
    pub(crate) fn concerns(&mut self, project_name: &str, owner: UserId) {
        (self.0.event.project, self.0.owner_id) = (Some(project_name.to_owned()), Some(owner));
    }

    pub(crate) fn explain(&mut self, detail: impl ToString) {
        self.0.event.detail = detail.to_string();
    }

    pub(crate) fn refused(mut self, error: &ApiError) -> Self {
        let event = &mut self.0.event;
        event.allowed = false;
        event.reason = Some(error.reason.clone().unwrap_or_else(|| error.code.to_string()));
        // Such a message may quote what was searched for.
        let quotes_search =
            event.action == AuditAction::Search && error.code == ErrorCode::InvalidInput;
        event.detail = if quotes_search { String::new() } else { error.message.clone() };
        self
    }

    pub(crate) fn record(self, cx: &mut Context<'_, '_>) -> Result<()> {
        let mut row = *self.0;
        let AuditEvent { target, detail, reason, allowed, .. } = &mut row.event;
        let limit = if *allowed { ProjectPath::MAX_BYTES } else { TEXT_BYTES };
        [target, detail].into_iter().chain(reason).for_each(|text| make_fit(text, limit));
        cx.tx.lock(row.team_id)?;
        row.seq = cx.tx.audit_head(row.team_id)? + 1;
        Ok(cx.tx.insert(&row)?)
    }
}

/// An agent chooses its paths and recipients, so they may be anything.
fn make_fit(text: &mut String, limit: usize) {
    text.truncate(text.floor_char_boundary(4 * limit));
    if find_credential("", text).is_some() {
        *text = "(withheld: it looks like a credential)".to_owned();
    }
    text.truncate(text.floor_char_boundary(limit));
}

/// A path in its one spelling, so that padding cannot hide it from a search of the log.
pub(crate) fn path_as_audited(path: &str) -> String {
    ProjectPath::parse(path).map_or_else(|_| path.to_owned(), String::from)
}

impl Context<'_, '_> {
    /// An entry in the caller's name, or the hub's.
    pub(crate) fn entry(
        &mut self,
        team_id: TeamId,
        action: AuditAction,
        target: &str,
    ) -> Result<Entry> {
        let caller = self
            .credential
            .as_ref()
            .map(|caller| (caller.user_id, caller.device_id, caller.agent_id));
        let (actor_id, actor_name) = match caller {
            Some((_, _, Some(id))) => (Some(id.to_string()), self.tx.agent(id).present()?.name),
            Some((_, Some(id), _)) => {
                (Some(id.to_string()), self.tx.device(id).present()?.device.name)
            }
            Some((id, ..)) => (Some(id.to_string()), self.tx.user(id).present()?.name),
            None => (None, "AgentBean".to_owned()),
        };
        let event = AuditEvent {
            id: new_id(),
            at: self.now,
            actor_id,
            actor_name,
            action,
            project: None,
            target: target.to_owned(),
            allowed: true,
            reason: None,
            detail: String::new(),
        };
        Ok(Entry(Box::new(AuditRow { event, team_id, seq: 0, owner_id: None })))
    }

    /// Names what this call is about to do. It is recorded however the call ends.
    pub(crate) fn attempt(
        &mut self,
        team: TeamId,
        action: AuditAction,
        target: &str,
    ) -> Result<&mut Entry> {
        let entry = self.entry(team, action, target)?;
        Ok(self.attempted.insert(entry))
    }

    pub(crate) fn attempt_concerns(&mut self, project: &ProjectRow) {
        self.attempted.iter_mut().for_each(|entry| entry.concerns(&project.name, project.owner_id));
    }

    pub(crate) fn explain_attempt(&mut self, detail: impl std::fmt::Display) {
        self.attempted.iter_mut().for_each(|entry| entry.explain(&detail));
    }
}

impl Handler for ListAudit {
    fn handle(self, cx: &mut Context<'_, '_>) -> Result<Page<AuditEvent>> {
        let (me, team_id) = (cx.team(self.team_id)?, self.team_id);
        let text = self.query.as_deref().unwrap_or_default().trim();
        if text.len() > TEXT_BYTES {
            return Err(Error::too_large("the search", TEXT_BYTES, "bytes"));
        }
        let pager = Pager::new(self.paging)?;
        let before = pager.seq()?.unwrap_or(u64::MAX).min(cx.tx.audit_head(team_id)? + 1);
        let from = before.saturating_sub(SEARCH_SPAN);
        let rows = cx.tx.audit_records(AuditSearch {
            team_id,
            from,
            before,
            owner_id: access::overseen_owner(me),
            refused_only: self.refused_only,
            text,
            limit: pager.rows(),
        })?;
        let mut page = pager.page(rows, |row| row.seq, |row| row.event);
        page.next_cursor = page.next_cursor.or_else(|| (from > 1).then(|| from.to_string()));
        Ok(page)
    }
}
