//! Invites, by which a device joins without ever holding its owner's credential.

use agentbean_contracts::*;
use agentbean_store::DeviceInviteRow;

use super::register;
use crate::{
    auth::{TokenHash, new_token},
    context::Context,
    error::{Error, Result},
    operations::Handler,
};

impl Handler for CreateDeviceInvite {
    fn handle(self, cx: &mut Context<'_, '_>) -> Result<DeviceInvite> {
        let (user_id, team_id) = (cx.team(self.team_id)?.id, self.team_id);
        let (code, expires_at) = (new_token()?, cx.now + cx.settings.invite_lifetime);
        let hash = TokenHash::of(&code).stored();
        cx.tx.insert(&DeviceInviteRow { hash, team_id, user_id, expires_at, used: false })?;
        Ok(DeviceInvite { code, expires_at })
    }
}

impl Handler for RedeemDeviceInvite {
    fn handle(self, cx: &mut Context<'_, '_>) -> Result<RegisteredDevice> {
        let hash = TokenHash::of(&self.code.trim().to_ascii_lowercase()).stored();
        let wrong = || refusal("invite.invalid", "is not one of this hub's; copy it again, or");
        let team = cx.tx.device_invite(&hash)?.ok_or_else(wrong)?.team_id;
        cx.tx.lock(team)?;
        let invite = cx.tx.device_invite(&hash)?.ok_or_else(wrong)?;
        cx.tx.role(team, invite.user_id)?.ok_or_else(wrong)?;
        if invite.used {
            return Err(refusal("invite.used", "has been used;"));
        }
        if invite.expires_at <= cx.now {
            return Err(refusal("invite.expired", "has expired;"));
        }
        let owner = invite.user_id;
        cx.tx.save(&DeviceInviteRow { used: true, ..invite })?;
        register(cx, team, owner, &self.name)
    }
}

fn refusal(reason: &str, cause: &str) -> Error {
    let message = format!("this invite code {cause} make a new one with `agentbean device invite`");
    ApiError::new(ErrorCode::Unauthenticated, message).because(reason).into()
}
