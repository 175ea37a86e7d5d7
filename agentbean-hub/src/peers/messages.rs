//! Messages to and from paired agents. Each is an ordinary message, with a delivery beside it.

use std::time::Duration;

use agentbean_contracts::{limits::PEER_MESSAGE_BYTES, *};
use agentbean_domain::{
    access,
    chains::{Admission, MAX_HOPS},
    names::Name,
    peers::{Exchange, MAX_UNREAD},
};
use agentbean_store::{AgentRow, DeliveryRow, ExchangeRow, User};

use crate::{
    context::Context,
    direct::{self, End},
    error::{Error, Present, Result},
    lookup::PairedAgent,
    messages,
    operations::Handler,
    paging::Pager,
    pairings,
};

/// A page of the administrator's list ends once its texts add up to this.
const PAGE_BYTES: usize = 1024 * 1024;

enum Recipient {
    Person(User),
    Agent(Box<PairedAgent>),
}

impl Handler for SendPeerMessage {
    fn handle(self, cx: &mut Context<'_, '_>) -> Result<PeerReceipt> {
        let mut me = cx.peer_attempting(AuditAction::SendMessage, &self.to)?;
        let recipient = find_recipient(cx, &me.agent, &self.to)?;
        let end = match &recipient {
            Recipient::Person(user) => End::Person(user),
            Recipient::Agent(peer) => End::Agent(&peer.agent),
        };
        let (team, to) = (me.agent.team_id, end.party());
        cx.attempt(team, AuditAction::SendMessage, &to.name)?;
        messages::check_body(&self.content, PEER_MESSAGE_BYTES)?;
        check_rate(cx, me.agent.id)?;
        pairings::note_call(cx, &mut me)?;

        let channel = direct::open(cx, team, me.agent.owner_id, [End::Agent(&me.agent), end])?;
        let turns_left = match &recipient {
            Recipient::Person(_) => None,
            Recipient::Agent(peer) => {
                check_unread(cx, peer)?;
                cx.wake_agent(team, peer.agent.id)?;
                Some(take_turn(cx, &channel, me.agent.id)?)
            }
        };
        let message = Message {
            sender_kind: SenderKind::Agent,
            agent_id: Some(me.agent.id),
            sender_name: me.agent.name,
            ..messages::draft(cx, &channel, None, self.content)
        };
        let message = messages::post(cx, &channel, message)?;
        cx.explain_attempt(summary(&message));
        deliver(cx, team, &message, to.clone())?;
        Ok(PeerReceipt { id: message.id, to, turns_left })
    }
}

/// Leaves a person's message for the paired agents that it addresses.
pub(crate) fn leave_for(
    cx: &mut Context<'_, '_>,
    team: TeamId,
    message: &Message,
    agents: &[AgentId],
) -> Result<()> {
    for &id in agents {
        let to = End::Agent(&cx.tx.agent(id).present()?).party();
        let mut entry = cx.entry(team, AuditAction::SendMessage, &to.name)?;
        entry.explain(summary(message));
        entry.record(cx)?;
        deliver(cx, team, message, to)?;
        cx.wake_agent(team, id)?;
    }
    Ok(())
}

fn summary(message: &Message) -> String {
    format!("{}, {} bytes", message.id, message.body.len())
}

fn deliver(cx: &mut Context<'_, '_>, team_id: TeamId, message: &Message, to: Party) -> Result<()> {
    // The event below takes this number, so no two deliveries share one.
    let seq = cx.tx.next_seq(team_id)?;
    cx.gateway_changed(team_id, GatewayPart::Messages)?;
    let sender =
        message.user_id.map(|id| id.to_string()).or(message.agent_id.map(|id| id.to_string()));
    Ok(cx.tx.insert(&DeliveryRow {
        team_id,
        seq,
        message_id: message.id,
        sender_id: sender.unwrap_or_default(),
        recipient_id: to.id,
        recipient_name: to.name,
        recipient_kind: to.kind,
        created_at: cx.now,
    })?)
}

fn find_recipient(cx: &mut Context<'_, '_>, me: &AgentRow, to: &str) -> Result<Recipient> {
    let (to, team) = (to.trim(), me.team_id);
    let key = Name::parse(to).map(|name| name.key()).unwrap_or_default();
    let agent = match to.parse() {
        Ok(id) => cx.tx.agent(id)?.filter(|agent| agent.team_id == team && !agent.removed),
        Err(_) => cx.tx.agent_named(team, &key)?,
    };
    let unknown = || {
        refusal(
            ErrorCode::NotFound,
            "peer.unknown",
            "no peer has this id or name; list the peers, and use one of those",
        )
    };
    let Some(agent) = agent else {
        let user = match to.parse() {
            Ok(id) => cx.tx.user(id)?,
            Err(_) => cx.tx.user_named(&key)?,
        };
        let user = user.ok_or_else(unknown)?;
        return cx.tx.role(team, user.id)?.map(|_| Recipient::Person(user)).ok_or_else(unknown);
    };
    match cx.tx.pairing_of(agent.id)? {
        _ if agent.id == me.id => Err(refusal(
            ErrorCode::InvalidInput,
            "peer.self",
            "that is you; list the peers, and use one of those",
        )),
        Some(pairing) if pairing.credential_id.is_some() => {
            Ok(Recipient::Agent(Box::new(PairedAgent { agent, pairing })))
        }
        Some(_) => Err(unknown()),
        // Such an agent reads and acts with its owner's rights, which no level of the gateway gives.
        None => Err(refusal(
            ErrorCode::Forbidden,
            "peer.not_paired",
            "a message would make that agent run, and the gateway runs nothing; message its owner",
        )),
    }
}

fn check_rate(cx: &mut Context<'_, '_>, sender: AgentId) -> Result<()> {
    let limit = cx.settings.peer_messages_per_minute;
    if cx.tx.count_deliveries_from(sender, cx.now - Duration::from_secs(60))? < limit {
        return Ok(());
    }
    let message = format!(
        "you have sent {limit} messages in the last minute; wait a minute, then send fewer, longer ones"
    );
    Err(refusal(ErrorCode::RateLimited, "message.too_fast", message))
}

fn check_unread(cx: &mut Context<'_, '_>, recipient: &PairedAgent) -> Result<()> {
    if cx.tx.count_deliveries_to(recipient.agent.id, recipient.pairing.acknowledged)? < MAX_UNREAD {
        return Ok(());
    }
    let message =
        format!("that agent has {MAX_UNREAD} unread messages; send this once it has read some");
    Err(refusal(ErrorCode::RateLimited, "message.inbox_full", message))
}

/// Counts a message against the loop breaker, and returns the turns that are left.
fn take_turn(cx: &mut Context<'_, '_>, channel: &Channel, speaker: AgentId) -> Result<u32> {
    let mut exchange = cx.tx.exchange(channel.id)?.map_or_else(Exchange::default, |row| {
        let ExchangeRow { turns, speaker, changed_at, stopped, .. } = row;
        Exchange { turns, speaker, changed_at, stopped }
    });
    let admission = exchange.admit(speaker, cx.now);
    save_exchange(cx, channel, exchange)?;
    match admission {
        Admission::Run => return Ok(exchange.turns_left()),
        Admission::Stop => {
            cx.gateway_changed(channel.team_id, GatewayPart::Status)?;
            cx.keeps_changes = true;
        }
        Admission::Hold => {}
    }
    let message = format!(
        "this was not sent: you two have made {} round trips; stop, and tell your user, who can let you go on in the control panel",
        MAX_HOPS / 2
    );
    Err(refusal(ErrorCode::Conflict, "message.loop_stopped", message))
}

fn save_exchange(cx: &mut Context<'_, '_>, channel: &Channel, exchange: Exchange) -> Result<()> {
    let Exchange { turns, speaker, changed_at, stopped } = exchange;
    let (channel_id, team_id) = (channel.id, channel.team_id);
    Ok(cx.tx.save(&ExchangeRow { channel_id, team_id, turns, speaker, changed_at, stopped })?)
}

fn refusal(code: ErrorCode, reason: &str, message: impl Into<String>) -> Error {
    ApiError::new(code, message).because(reason).into()
}

impl Handler for ContinueExchange {
    fn handle(self, cx: &mut Context<'_, '_>) -> Result<Done> {
        let (exchange, me) = cx.exchange(self.channel_id)?;
        let channel = cx.tx.channel(exchange.channel_id).present()?;
        cx.attempt(channel.team_id, AuditAction::ContinueExchange, &channel.name)?;
        access::manage_gateway(me)?;
        save_exchange(cx, &channel, Exchange::default())?;
        cx.gateway_changed(channel.team_id, GatewayPart::Status)?;
        Ok(Done {})
    }
}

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

/// The first messages of some deliveries.
pub(super) struct Batch {
    pub(super) items: Vec<PeerMessage>,
    pub(super) last_seq: Option<u64>,
    pub(super) more: bool,
}

impl Batch {
    /// As many as fit the limits, and one in any case.
    pub(super) fn load(
        cx: &mut Context<'_, '_>,
        rows: &[DeliveryRow],
        limit: usize,
        bytes: usize,
    ) -> Result<Self> {
        let (mut items, mut last_seq, mut size) = (Vec::new(), None, 0);
        for row in rows.iter().take(limit) {
            let message = view(cx, row.clone())?;
            size += message.content.len();
            if size > bytes && !items.is_empty() {
                break;
            }
            items.push(message);
            last_seq = Some(row.seq);
        }
        Ok(Self { more: items.len() < rows.len(), items, last_seq })
    }
}

fn view(cx: &mut Context<'_, '_>, row: DeliveryRow) -> Result<PeerMessage> {
    let Message { id, channel_id, sender_kind, sender_name, body: mut content, created_at, .. } =
        cx.tx.message(row.message_id).present()?;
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
