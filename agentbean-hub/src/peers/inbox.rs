//! Fetching and awaiting messages. Only a cursor that comes back acknowledges any, so an answer
//! that never arrives loses nothing.

use std::{
    collections::HashSet,
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use agentbean_contracts::{limits::WAIT_SECONDS, *};
use tokio::time::{Instant, timeout_at};

use super::{batches::Batch, present_peer};
use crate::{
    context::Context,
    error::{Error, Result},
    operations::{Admitted, Reply, Staged},
};

/// What one answer holds at most, unless a single message is longer.
const PAGE_MESSAGES: usize = 50;
const PAGE_BYTES: usize = 24 * 1024;

impl Staged for GetPeerMessages {
    async fn serve(self, call: Admitted) -> Result<Reply> {
        call.finish(true, move |cx| inbox(cx, self.cursor.as_deref())).await
    }
}

impl Staged for WaitForMessage {
    async fn serve(self, call: Admitted) -> Result<Reply> {
        let seconds = self.timeout_seconds.unwrap_or(WAIT_SECONDS).min(WAIT_SECONDS);
        let deadline = Instant::now() + Duration::from_secs(seconds.into());
        let (team, agent) = call
            .read(|cx| cx.calling_peer().map(|peer| (peer.agent.team_id, peer.agent.id)))
            .await?;
        let _only_wait = call.hub.waits().begin(agent)?;
        loop {
            // Listening before looking leaves no gap between the two.
            let woken = call.hub.delivery().woken(team, agent);
            let cursor = self.cursor.clone();
            let inbox = call.write(move |cx| inbox(cx, cursor.as_deref())).await?;
            let has_news = !inbox.items.is_empty() || !inbox.decided.is_empty();
            if has_news || !timeout_at(deadline, woken).await.unwrap_or(false) {
                return Reply::of(inbox, None);
            }
        }
    }
}

fn inbox(cx: &mut Context<'_, '_>, cursor: Option<&str>) -> Result<Inbox> {
    let mut peer = present_peer(cx)?;
    let (agent, acknowledged) = (peer.agent.id, peer.pairing.acknowledged);
    let after = match cursor.map(str::trim).filter(|cursor| !cursor.is_empty()) {
        Some(cursor) => cursor.parse().map_err(|_| bad_cursor())?,
        None => acknowledged,
    };
    if after > acknowledged {
        // A made-up number would acknowledge messages that the agent was never given.
        if !cx.tx.was_delivered(agent, after)? {
            return Err(bad_cursor());
        }
        peer.pairing.acknowledged = after;
        cx.tx.save(&peer.pairing)?;
    }
    let rows = cx.tx.deliveries_to(agent, after, PAGE_MESSAGES as u32 + 1)?;
    let Batch { items, decided, last_seq, more } =
        Batch::load(cx, &rows, PAGE_MESSAGES, PAGE_BYTES)?;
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
