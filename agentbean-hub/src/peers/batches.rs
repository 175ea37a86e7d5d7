//! Deliveries as their readers get them, a bounded batch at a time.

use agentbean_contracts::{limits::PEER_MESSAGE_BYTES, *};
use agentbean_domain::access;
use agentbean_store::DeliveryRow;

use crate::{
    context::Context,
    error::{Present, Result},
    grants,
    operations::Handler,
    paging::Pager,
};

/// A page of the administrator's list ends once its texts add up to this.
const PAGE_BYTES: usize = 1024 * 1024;

impl Handler for ListPeerMessages {
    fn handle(self, cx: &mut Context<'_, '_>) -> Result<Page<PeerMessage>> {
        access::manage_gateway(cx.team(self.team_id)?)?;
        let pager = Pager::new(self.paging)?;
        let rows =
            cx.tx.team_deliveries(self.team_id, pager.seq()?.unwrap_or(u64::MAX), pager.rows())?;
        let batch = Batch::load(cx, &rows, pager.rows() as usize - 1, PAGE_BYTES)?;
        let next_cursor = batch.last_seq.filter(|_| batch.more).map(|seq| seq.to_string());
        Ok(Page { items: batch.items, next_cursor })
    }
}

/// What the first of some deliveries bring.
#[derive(Default)]
pub(super) struct Batch {
    pub(super) items: Vec<PeerMessage>,
    pub(super) decided: Vec<AccessRequest>,
    pub(super) last_seq: Option<u64>,
    pub(super) more: bool,
}

impl Batch {
    /// As many as fit the limits, in JSON, and one in any case.
    pub(super) fn load(
        cx: &mut Context<'_, '_>,
        rows: &[DeliveryRow],
        limit: usize,
        bytes: usize,
    ) -> Result<Self> {
        let (mut batch, mut size) = (Self::default(), 0);
        for (count, row) in rows.iter().enumerate() {
            let message = row.message_id.map(|id| view(cx, id, row.clone())).transpose()?;
            let approval = row.request_id.map(|id| cx.tx.approval(id).present()).transpose()?;
            let request = approval.map(|row| grants::request_view(cx, row.approval)).transpose()?;
            size += serde_json::to_vec(&(&message, &request))?.len();
            batch.more = count == limit || (count > 0 && size > bytes);
            if batch.more {
                break;
            }
            batch.items.extend(message);
            batch.decided.extend(request);
            batch.last_seq = Some(row.seq);
        }
        Ok(batch)
    }
}

fn view(cx: &mut Context<'_, '_>, id: MessageId, row: DeliveryRow) -> Result<PeerMessage> {
    let Message { channel_id, sender_kind, sender_name, body: mut content, created_at, .. } =
        cx.tx.message(id).present()?;
    // A person may write more than an agent's context should be given at once.
    if content.len() > PEER_MESSAGE_BYTES {
        content.truncate(content.floor_char_boundary(PEER_MESSAGE_BYTES));
        content.push_str("\n\n[Cut at 32 KiB. Ask the sender for the rest.]");
    }
    let channel = cx.tx.channel(channel_id).present()?;
    Ok(PeerMessage {
        id,
        from: Party { id: row.sender_id, name: sender_name, kind: sender_kind },
        to: Party { id: row.recipient_id, name: row.recipient_name, kind: row.recipient_kind },
        channel: channel.direct.is_none().then_some(channel.name),
        untrusted: true,
        content,
        created_at,
    })
}
