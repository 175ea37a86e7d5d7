//! The loop breaker for paired agents.

use agentbean_contracts::*;
use agentbean_domain::{
    access,
    chains::{Admission, MAX_HOPS},
    peers::Exchange,
};
use agentbean_store::ExchangeRow;

use crate::{
    context::Context,
    error::{Present, Result},
    operations::Handler,
};

/// Counts a message against the loop breaker, and returns the turns that are left.
pub(super) fn take_turn(
    cx: &mut Context<'_, '_>,
    channel: &Channel,
    speaker: AgentId,
) -> Result<u32> {
    let row = cx.tx.exchange(channel.id)?;
    let was_prompted =
        row.map(|row| cx.tx.has_heard_from_an_agent(speaker, row.changed_seq)).transpose()?;
    let mut exchange = row.map_or_else(Exchange::default, |row| {
        let ExchangeRow { turns, speaker, changed_at, stopped, .. } = row;
        Exchange { turns, speaker, changed_at, stopped }
    });
    let admission = exchange.admit(speaker, was_prompted == Some(true), cx.now);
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
        "this was not sent: the exchange has had its {MAX_HOPS} turns; stop, and tell your user, who can let it go on in the control panel"
    );
    Err(ApiError::new(ErrorCode::Conflict, message).because("message.loop_stopped").into())
}

fn save_exchange(cx: &mut Context<'_, '_>, channel: &Channel, exchange: Exchange) -> Result<()> {
    let Exchange { turns, speaker, changed_at, stopped } = exchange;
    let (channel_id, team_id) = (channel.id, channel.team_id);
    let changed_seq = cx.tx.head(team_id)?;
    Ok(cx.tx.save(&ExchangeRow {
        channel_id,
        team_id,
        turns,
        speaker,
        changed_at,
        changed_seq,
        stopped,
    })?)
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
