//! Fetching and awaiting messages. Only a cursor that comes back acknowledges any, so an answer
//! that never arrives loses nothing.

use std::{
    collections::HashSet,
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use agentbean_contracts::{limits::WAIT_SECONDS, *};
use tokio::time::{Instant, timeout_at};

use super::messages::Batch;
use crate::{
    context::Context,
    error::{Error, Present, Result},
    grants,
    operations::{Admitted, Reply, Staged},
    pairings,
};

/// What one answer holds at most, unless a single message is longer.
const PAGE_MESSAGES: usize = 50;
const PAGE_BYTES: usize = 24 * 1024;

impl Staged for GetPeerMessages {
    async fn serve(self, call: Admitted) -> Result<Reply> {
        call.finish(true, move |cx| inbox(cx, self.cursor.as_deref(), &[])).await
    }
}

impl Staged for WaitForMessage {
    async fn serve(self, call: Admitted) -> Result<Reply> {
        let seconds = self.timeout_seconds.unwrap_or(WAIT_SECONDS).min(WAIT_SECONDS);
        let deadline = Instant::now() + Duration::from_secs(seconds.into());
        let (team, agent, open_requests) = call
            .read(|cx| {
                let agent = cx.calling_peer()?.agent;
                let open = cx.tx.open_requests(agent.team_id)?.into_iter().map(|row| row.approval);
                let own = open
                    .filter(|approval| approval.agent_id == agent.id)
                    .map(|approval| approval.id);
                Ok((agent.team_id, agent.id, own.collect::<Vec<_>>()))
            })
            .await?;
        let _only_wait = call.hub.waits().begin(agent)?;
        loop {
            // Listening before looking leaves no gap between the two.
            let woken = call.hub.delivery().woken(team, agent);
            let (cursor, open_requests) = (self.cursor.clone(), open_requests.clone());
            let inbox = call.write(move |cx| inbox(cx, cursor.as_deref(), &open_requests)).await?;
            let has_news = !inbox.items.is_empty() || !inbox.decided.is_empty();
            if has_news || !timeout_at(deadline, woken).await.unwrap_or(false) {
                return Reply::of(inbox, None);
            }
        }
    }
}

fn inbox(cx: &mut Context<'_, '_>, cursor: Option<&str>, awaited: &[ApprovalId]) -> Result<Inbox> {
    let mut peer = cx.calling_peer()?;
    pairings::note_call(cx, &mut peer)?;
    let (agent, acknowledged) = (peer.agent.id, peer.pairing.acknowledged);
    let after = match cursor.map(str::trim).filter(|cursor| !cursor.is_empty()) {
        Some(cursor) => cursor.parse().map_err(|_| bad_cursor())?,
        None => acknowledged,
    };
    if after > acknowledged {
        // A made-up number would acknowledge messages that the agent was never given.
        if cx.tx.deliveries_to(agent, after - 1, 1)?.first().is_none_or(|row| row.seq != after) {
            return Err(bad_cursor());
        }
        peer.pairing.acknowledged = after;
        cx.tx.save(&peer.pairing)?;
    }
    let rows = cx.tx.deliveries_to(agent, after, PAGE_MESSAGES as u32 + 1)?;
    let Batch { items, last_seq, more } = Batch::load(cx, &rows, PAGE_MESSAGES, PAGE_BYTES)?;
    let mut decided = Vec::new();
    for &id in awaited {
        let approval = cx.tx.approval(id).present()?.approval;
        if approval.status != ApprovalStatus::Open {
            decided.push(grants::request_view(cx, approval)?);
        }
    }
    Ok(Inbox { items, next_cursor: last_seq.unwrap_or(after).to_string(), more, decided })
}

fn bad_cursor() -> Error {
    Error::invalid("the cursor is not from your messages; pass the last nextCursor, or none")
}

/// The agents that are waiting in this process.
#[derive(Default)]
pub(crate) struct Waits(Mutex<HashSet<AgentId>>);

/// One agent's wait, which ends when this is dropped.
struct Wait<'a>(&'a Waits, AgentId);

impl Waits {
    fn begin(&self, agent: AgentId) -> Result<Wait<'_>> {
        if self.agents().insert(agent) {
            return Ok(Wait(self, agent));
        }
        let message = "you are waiting in another call already; let that one end, or get the messages without waiting";
        Err(ApiError::new(ErrorCode::Conflict, message).because("wait.in_progress").into())
    }

    fn agents(&self) -> MutexGuard<'_, HashSet<AgentId>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Wait<'_> {
    fn drop(&mut self) {
        self.0.agents().remove(&self.1);
    }
}
