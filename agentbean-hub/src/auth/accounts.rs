//! What the program that hosts a hub can do without a credential: make teams and people.

use agentbean_contracts::{ApiError, Event, Member, Role, TeamId, UserId};
use agentbean_domain::names::Name;
use agentbean_store::{Audience, Credential, CredentialKind, Log, Membership, Team, User};

use super::TokenHash;
use crate::{
    Hub, channels,
    context::{Context, new_id},
    error::{Error, Present, Result},
};

/// The characters that an administrator's token has at least.
pub const MIN_TOKEN_CHARS: usize = 16;

/// A person, their team and their API token.
#[derive(Clone)]
pub struct Account {
    /// The person.
    pub user_id: UserId,
    /// Their team.
    pub team_id: TeamId,
    /// Their bearer token. The hub keeps only its hash.
    pub token: String,
}

impl std::fmt::Debug for Account {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("Account")
            .field("user_id", &self.user_id)
            .field("team_id", &self.team_id)
            .finish_non_exhaustive()
    }
}

impl Hub {
    /// Makes `token` the first administrator's API token, revoking any earlier one. On a new
    /// database, this also makes that account and its team.
    pub async fn set_admin_token(&self, token: &str) -> Result<Account, ApiError> {
        if token.len() < MIN_TOKEN_CHARS || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
            let rule = format!("{MIN_TOKEN_CHARS} or more ASCII characters and no spaces");
            return Err(Error::invalid(format!(
                "the administrator's token needs {rule}; choose another"
            ))
            .into());
        }
        let token = token.to_owned();
        let work = move |cx: &mut Context<'_, '_>| {
            cx.tx.lock(Log::System)?;
            let (hash, earlier) = (TokenHash::of(&token).stored(), cx.tx.host_credential()?);
            let user_id = match &earlier {
                Some(earlier) => earlier.user_id,
                None => found_team(cx, "My Team", "admin", true)?.0,
            };
            if earlier.as_ref().is_none_or(|earlier| earlier.hash != hash) {
                earlier.map(|earlier| cx.revoke(earlier.id)).transpose()?;
                let kind = CredentialKind::Host;
                cx.tx.insert(&Credential {
                    id: new_id(),
                    hash,
                    kind,
                    user_id,
                    device_id: None,
                    agent_id: None,
                    expires_at: None,
                })?;
            }
            Ok(Account {
                user_id,
                team_id: cx.tx.first_membership(user_id).present()?.team_id,
                token,
            })
        };
        Ok(self.database().write(work).await?)
    }

    /// Makes a team and a new person who owns it.
    pub async fn add_team(&self, team_name: &str, owner_name: &str) -> Result<Account, ApiError> {
        let (team_name, owner_name) = (team_name.to_owned(), owner_name.to_owned());
        let work = move |cx: &mut Context<'_, '_>| {
            cx.tx.lock(Log::System)?;
            let (user_id, team_id) = found_team(cx, &team_name, &owner_name, false)?;
            with_token(cx, user_id, team_id)
        };
        Ok(self.database().write(work).await?)
    }

    /// Makes a new person who is a member of a team.
    pub async fn add_member(&self, team_id: TeamId, name: &str) -> Result<Account, ApiError> {
        let name = name.to_owned();
        let work = move |cx: &mut Context<'_, '_>| {
            cx.tx.lock(Log::System)?;
            cx.tx.team(team_id)?.ok_or_else(|| Error::not_found("team"))?;
            let user_id = add_person(cx, team_id, &name, Role::Member, false)?;
            with_token(cx, user_id, team_id)
        };
        Ok(self.database().write(work).await?)
    }
}

/// Such a token lasts as long as a browser session.
fn with_token(cx: &mut Context<'_, '_>, user_id: UserId, team_id: TeamId) -> Result<Account> {
    let token = cx.issue(
        CredentialKind::Token,
        user_id,
        None,
        Some(cx.now + cx.settings.session_lifetime),
    )?;
    Ok(Account { user_id, team_id, token })
}

fn found_team(
    cx: &mut Context<'_, '_>,
    name: &str,
    owner_name: &str,
    sysadmin: bool,
) -> Result<(UserId, TeamId)> {
    let name = Name::parse(name)?;
    let key = name.key();
    let slug = key
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("-");
    if cx.tx.team_at(&slug)?.is_some() {
        return Err(Error::conflict(format!(
            "a team already has the address {slug:?}; choose another name"
        )));
    }
    let team = Team { id: new_id(), name: name.as_str().to_owned(), slug, created_at: cx.now };
    cx.tx.insert(&team)?;
    let owner = add_person(cx, team.id, owner_name, Role::Owner, sysadmin)?;
    channels::create(cx, team.id, owner, channels::EVERYONE, false)?;
    Ok((owner, team.id))
}

fn add_person(
    cx: &mut Context<'_, '_>,
    team_id: TeamId,
    name: &str,
    role: Role,
    sysadmin: bool,
) -> Result<UserId> {
    cx.tx.lock(team_id)?;
    let name = Name::parse(name)?;
    let name_key = name.key();
    if cx.tx.user_named(&name_key)?.is_some() || cx.tx.agent_named(team_id, &name_key)?.is_some() {
        return Err(Error::conflict(format!(
            "the name {:?} is taken; choose another",
            name.as_str()
        )));
    }
    let user = User {
        id: new_id(),
        name: name.as_str().to_owned(),
        name_key,
        sysadmin,
        created_at: cx.now,
    };
    cx.tx.insert(&user)?;
    cx.tx.insert(&Membership { team_id, user_id: user.id, role, joined_at: cx.now })?;
    cx.tell(
        team_id,
        Audience::Team,
        Event::MemberUpdated { member: Member { id: user.id, name: user.name, role } },
    )?;
    Ok(user.id)
}
