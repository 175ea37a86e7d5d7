//! Overseeing the gateway: its state, and the emergency disconnect.

use agentbean_contracts::*;
use agentbean_domain::access::{self, Person};
use agentbean_store::{Audience, Window};

use crate::{
    context::Context,
    error::{Present, Result, permission},
    grants,
    operations::Handler,
};

impl Handler for GetGateway {
    fn handle(self, cx: &mut Context<'_, '_>) -> Result<Gateway> {
        let me = cx.team(self.team_id)?;
        state(cx, self.team_id, me)
    }
}

impl Handler for DisconnectGateway {
    fn handle(self, cx: &mut Context<'_, '_>) -> Result<Gateway> {
        let (me, team) = (cx.team(self.team_id)?, self.team_id);
        cx.attempt(team, AuditAction::Disconnect, "")?;
        access::manage_gateway(me)?;
        cx.tx.disconnect(team, cx.now)?;
        for pairing in cx.tx.team_pairings(team, Window::ALL)? {
            let peer = cx.peer_of(pairing)?;
            grants::cut_off(cx, peer, me.id)?;
        }
        cx.gateway_changed(team, GatewayPart::Status)?;
        state(cx, team, me)
    }
}

impl Handler for ResumeGateway {
    fn handle(self, cx: &mut Context<'_, '_>) -> Result<Gateway> {
        let (me, team) = (cx.team(self.team_id)?, self.team_id);
        cx.attempt(team, AuditAction::Resume, "")?;
        access::manage_gateway(me)?;
        cx.tx.reconnect(team)?;
        cx.gateway_changed(team, GatewayPart::Status)?;
        state(cx, team, me)
    }
}

fn state(cx: &mut Context<'_, '_>, team: TeamId, me: Person) -> Result<Gateway> {
    let manage = permission(access::manage_gateway(me).map_err(Into::into))?;
    let mut stopped = Vec::new();
    if manage.allowed {
        for exchange in cx.tx.stopped_exchanges(team)? {
            let Channel { id: channel_id, name, .. } =
                cx.tx.channel(exchange.channel_id).present()?;
            stopped.push(StoppedExchange { channel_id, name, stopped_at: exchange.changed_at });
        }
    }
    Ok(Gateway { disconnected_at: cx.tx.disconnected_at(team)?, stopped, manage })
}

impl Context<'_, '_> {
    /// Refuses while the emergency disconnect holds.
    pub(crate) fn check_connected(&mut self, team: TeamId) -> Result<()> {
        let Some(_) = self.tx.disconnected_at(team)? else { return Ok(()) };
        let message = "the emergency disconnect is on; an administrator can lift it in the control \
                       panel, or with DELETE /api/emergency-disconnect";
        Err(ApiError::new(ErrorCode::Forbidden, message).because("gateway.disconnected").into())
    }

    pub(crate) fn gateway_changed(&mut self, team: TeamId, part: GatewayPart) -> Result<()> {
        self.tell(team, Audience::Team, Event::GatewayChanged { part })
    }
}
