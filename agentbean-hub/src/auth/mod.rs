//! Signing in and out, and who the caller is.

mod accounts;
mod credentials;

use agentbean_contracts::*;
use agentbean_store::CredentialKind;

pub(crate) use self::credentials::{TokenHash, hash};
pub use self::{
    accounts::{Account, MIN_TOKEN_CHARS},
    credentials::new_token,
};
use crate::{
    context::{Context, Followup},
    error::{Error, Present, Result},
    operations::Handler,
    paging::Pager,
};

impl Handler for SignIn {
    fn handle(self, cx: &mut Context<'_, '_>) -> Result<SignedIn> {
        let link = cx.unexpired_credential(TokenHash::of(self.code.trim()))?;
        let user = match link.filter(|link| link.kind == CredentialKind::Link) {
            // Of two callers with one link, only one deletes it.
            Some(link) if cx.tx.delete_credential(link.id)? => link.user_id,
            _ => {
                let message = "this sign-in link is wrong, used or expired; run `agentbean open` for a new one";
                return Err(Error::new(ErrorCode::Unauthenticated, message));
            }
        };
        let mut token = cx.issue(
            CredentialKind::Session,
            user,
            None,
            Some(cx.now + cx.settings.session_lifetime),
        )?;
        let page_key = token.split_off(token.len() / 2);
        cx.followup = Some(Followup::Session(Some(token)));
        Ok(SignedIn { identity: identity(cx, user)?, page_key })
    }
}

impl Handler for SignOut {
    fn handle(self, cx: &mut Context<'_, '_>) -> Result<Done> {
        let session =
            cx.credential.as_ref().filter(|credential| credential.kind == CredentialKind::Session);
        let session = session.ok_or_else(|| {
            Error::invalid("only a browser session can sign out, and this is an API token")
        })?;
        cx.revoke(session.id)?;
        cx.followup = Some(Followup::Session(None));
        Ok(Done {})
    }
}

impl Handler for WhoAmI {
    fn handle(self, cx: &mut Context<'_, '_>) -> Result<Identity> {
        identity(cx, cx.user_id()?)
    }
}

impl Handler for CreateSignInLink {
    fn handle(self, cx: &mut Context<'_, '_>) -> Result<SignInLink> {
        let expires_at = cx.now + cx.settings.link_lifetime;
        let code = cx.issue(CredentialKind::Link, cx.user_id()?, None, Some(expires_at))?;
        Ok(SignInLink { path: format!("/sign-in#{code}"), code, expires_at })
    }
}

impl Handler for ListMembers {
    fn handle(self, cx: &mut Context<'_, '_>) -> Result<Page<Member>> {
        cx.team(self.team_id)?;
        let pager = Pager::new(self.paging)?;
        let users = cx.tx.team_users(self.team_id, pager.window::<UserId>()?)?;
        let members = users.into_iter().map(|user| {
            Ok(Member {
                role: cx.tx.role(self.team_id, user.id).present()?,
                id: user.id,
                name: user.name,
            })
        });
        Ok(pager.page(
            members.collect::<Result<_>>()?,
            |member: &Member| member.id,
            |member| member,
        ))
    }
}

fn identity(cx: &mut Context<'_, '_>, user_id: UserId) -> Result<Identity> {
    let name = cx.tx.user(user_id).present()?.name;
    let membership = cx.tx.first_membership(user_id)?.ok_or_else(|| Error::not_found("team"))?;
    let team = cx.tx.team(membership.team_id).present()?;
    Ok(Identity {
        user_id,
        name,
        team_id: team.id,
        team_name: team.name,
        team_slug: team.slug,
        role: membership.role,
    })
}
