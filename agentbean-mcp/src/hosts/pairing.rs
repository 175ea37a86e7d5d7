//! Getting an identity a secret that its hub accepts, and ending it.

use agentbean_client::{Client, Error, Home, HomeError, IdentityError, SavedIdentity};
use agentbean_contracts::*;

use super::{HostError, Ledger};

/// Where an identity's secret comes from.
#[derive(Clone, Copy)]
pub enum Credential<'a> {
    /// The saved one if it is still good, and otherwise a new one from the hub that runs here.
    Local,
    /// One that an administrator made.
    Given {
        /// The hub's address, unless it runs here.
        server_url: Option<&'a str>,
        /// Whether that address may be plain `http` to another machine.
        allow_http: bool,
        /// The client's id.
        client_id: ClientId,
        /// Its secret.
        secret: &'a str,
    },
}

/// A paired agent whose secret is saved.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Paired {
    /// Its client id.
    pub client_id: ClientId,
    /// The name by which others message it, which can differ from the identity's.
    pub name: String,
    /// What it may do.
    pub level: AccessLevel,
    /// Whether the saved secret is new.
    pub new_secret: bool,
}

/// What became of an identity when a set-up was undone.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Unpaired {
    /// Its pairing is revoked and its secret deleted.
    Revoked,
    /// Its secret is deleted. Only the administrator of the hub at this address can revoke it.
    Forgotten(String),
    /// It is kept, because this other configuration uses it.
    StillUsed(std::path::PathBuf),
    /// It is ended on the running hub, but its secrets for other databases are kept in this file.
    /// Each can be revoked only while its own hub runs.
    PairedElsewhere(std::path::PathBuf),
    /// There was none.
    Absent,
}

/// A missing or damaged file is a lost secret, which pairing again mends.
fn saved(home: &Home, name: &str) -> Result<Option<SavedIdentity>, HostError> {
    match home.identity(name) {
        Err(
            IdentityError::Missing { .. }
            | IdentityError::Damaged(_)
            | IdentityError::OtherDatabase(_)
            | IdentityError::Home(HomeError::NoHub(_)),
        ) => Ok(None),
        identity => Ok(Some(identity?)),
    }
}

pub(super) fn known_client(
    home: &Home,
    ledger: &Ledger,
    name: &str,
) -> Result<Option<ClientId>, HostError> {
    let recorded = || ledger.clients(name).remove(&home.hub_team()?);
    Ok(saved(home, name)?.map(|identity| identity.client_id).or_else(recorded))
}

async fn status(client: &Client) -> Result<PeerStatus, HostError> {
    client.call(RegisterPeer {}).await.map_err(|error| match error.code() {
        Some(ErrorCode::Unauthenticated) => HostError::WrongSecret,
        _ => error.into(),
    })
}

/// `named` tells that the user chose `name`, so that no other will do for the agent.
pub(super) async fn pair(
    home: &Home,
    name: &str,
    named: bool,
    known: Option<ClientId>,
    credential: Credential<'_>,
) -> Result<Paired, HostError> {
    let saved = saved(home, name)?;
    match (credential, saved) {
        (Credential::Given { server_url, allow_http, client_id, secret }, saved) => {
            let replaced = match server_url {
                Some(_) => home.identities_named(name).unwrap_or_default(),
                None => Vec::from_iter(saved),
            };
            for old in replaced.iter().filter(|old| old.client_id != client_id) {
                // A remote administrator may have revoked it, and paired the agent anew.
                if old.server_url.is_none() || is_accepted(&old.client(home)?).await.unwrap_or(true)
                {
                    return Err(HostError::IdentityTaken(name.to_owned()));
                }
            }
            let url = server_url.map_or_else(|| home.hub_url(), |url| Ok(url.trim().to_owned()))?;
            let client = Client::paired(&url, client_id, secret)?;
            if !allow_http && !is_private(client.url()) {
                return Err(HostError::Unencrypted);
            }
            let PeerStatus { agent_id, name: agent, level, .. } = status(&client).await?;
            let server_url = server_url.map(|_| client.url().to_owned());
            home.save_identity(name, &SavedIdentity::new(client_id, secret, agent_id, server_url))?;
            Ok(Paired { client_id, name: agent, level, new_secret: true })
        }
        (Credential::Local, Some(remote)) if remote.server_url.is_some() => {
            let PeerStatus { name, level, .. } = status(&remote.client(home)?).await?;
            Ok(Paired { client_id: remote.client_id, name, level, new_secret: false })
        }
        (Credential::Local, saved) => pair_here(home, name, named, known, saved).await,
    }
}

fn is_private(url: &str) -> bool {
    url::Url::parse(url).is_ok_and(|url| {
        url.scheme() == "https"
            || matches!(url.host_str(), Some("127.0.0.1" | "[::1]" | "localhost"))
    })
}

async fn pair_here(
    home: &Home,
    name: &str,
    named: bool,
    known: Option<ClientId>,
    saved: Option<SavedIdentity>,
) -> Result<Paired, HostError> {
    let admin = home.client()?;
    let team_id = admin.call(WhoAmI {}).await?.team_id;
    let pairings = admin.all(|paging| ListPairings { team_id, paging }).await?;
    let create = |name: String| admin.call(CreatePairing { team_id, name });
    let is_taken = |error: &Error| error.code() == Some(ErrorCode::Conflict);

    let issued = match pairings.into_iter().find(|pairing| Some(pairing.client_id) == known) {
        Some(ours) if ours.revoked => create(ours.name).await?,
        Some(Pairing { client_id, name, level, .. }) => {
            if let Some(saved) = saved
                && is_accepted(&saved.client(home)?).await?
            {
                return Ok(Paired { client_id, name, level, new_secret: false });
            }
            admin.call(RotatePairing { client_id }).await?
        }
        None => match create(name.to_owned()).await {
            // `agentbean up` gives a host's name to the agent that it launches itself.
            Err(error) if is_taken(&error) && !named => create(format!("{name}-terminal")).await,
            created => created,
        }
        .map_err(|error| {
            if is_taken(&error) { HostError::NameTaken(name.to_owned()) } else { error.into() }
        })?,
    };
    let Pairing { client_id, agent_id, name: agent, level, .. } = issued.pairing;
    let identity = SavedIdentity::new(client_id, &issued.client_secret, agent_id, None);
    if let Err(error) = home.save_identity(name, &identity) {
        if known != Some(client_id) {
            // Frees the name for the next try. Failing to is no worse than the error itself.
            let _ = admin.call(RevokePairing { client_id }).await;
        }
        return Err(error.into());
    }
    Ok(Paired { client_id, name: agent, level, new_secret: true })
}

/// An emergency disconnect refuses a good secret too, with another code.
async fn is_accepted(client: &Client) -> Result<bool, HostError> {
    match client.call(GetPermissions {}).await {
        Err(error) if error.code() == Some(ErrorCode::Unauthenticated) => Ok(false),
        Err(error) if error.code() != Some(ErrorCode::Forbidden) => Err(error.into()),
        _ => Ok(true),
    }
}

pub(super) async fn unpair(
    home: &Home,
    ledger: &Ledger,
    name: &str,
) -> Result<Unpaired, HostError> {
    let not_revoked =
        |cause| HostError::NotRevoked { name: name.to_owned(), cause: Box::new(cause) };
    let is_paired = || home.identities_named(name).is_ok() || !ledger.clients(name).is_empty();
    let remote = saved(home, name)?.and_then(|identity| identity.server_url);
    let outcome = match (remote, known_client(home, ledger, name)?) {
        (Some(url), _) => Unpaired::Forgotten(url),
        (None, Some(client_id)) => revoke(home, client_id).await.map_err(not_revoked)?,
        (None, None) if home.hub_url().is_err() && is_paired() => {
            return Err(not_revoked(home.no_hub().into()));
        }
        (None, None) => Unpaired::Absent,
    };
    Ok(match home.remove_identity(name)? {
        0 => outcome,
        _ => Unpaired::PairedElsewhere(home.identity_file(name)?),
    })
}

async fn revoke(home: &Home, client_id: ClientId) -> Result<Unpaired, HostError> {
    match home.client()?.call(RevokePairing { client_id }).await {
        Err(error) if error.code() == Some(ErrorCode::NotFound) => Ok(Unpaired::Absent),
        Err(error) if error.code() != Some(ErrorCode::Conflict) => Err(error.into()),
        _ => Ok(Unpaired::Revoked),
    }
}
