//! People, teams and credentials.

use agentbean_contracts::{
    AgentId, CredentialId, DeviceId, Role, TeamId, Timestamp, UnknownWord, UserId,
};

use crate::{Result, Tx, Window};

/// A person.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct User {
    /// The person.
    pub id: UserId,
    /// Their name.
    pub name: String,
    /// Their name, folded. It is unique.
    pub name_key: String,
    /// Whether they administer the whole hub.
    pub sysadmin: bool,
    /// When the account was made.
    pub created_at: Timestamp,
}

record!(User in users(id) { id, name, name_key, sysadmin, created_at });

/// A team.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Team {
    /// The team.
    pub id: TeamId,
    /// Its name.
    pub name: String,
    /// Its part of a web address. It is unique.
    pub slug: String,
    /// When it was made.
    pub created_at: Timestamp,
}

record!(Team in teams(id) { id, name, slug, created_at });

/// A person's place in a team.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Membership {
    /// The team.
    pub team_id: TeamId,
    /// The person.
    pub user_id: UserId,
    /// Their role.
    pub role: Role,
    /// When they joined.
    pub joined_at: Timestamp,
}

record!(Membership in members(team_id, user_id) { team_id, user_id, role, joined_at });

/// What a credential is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CredentialKind {
    /// The first administrator's token, which whoever starts the hub supplies.
    Host,
    /// A person's API token.
    Token,
    /// A browser's session.
    Session,
    /// A one-time sign-in link. It is good for nothing but signing in.
    Link,
    /// A device's token.
    Device,
    /// A paired agent's secret. Its hash is a salted one.
    Client,
}

impl CredentialKind {
    pub(crate) const fn as_str(self) -> &'static str {
        match self {
            Self::Host => "host",
            Self::Token => "token",
            Self::Session => "session",
            Self::Link => "link",
            Self::Device => "device",
            Self::Client => "client",
        }
    }
}

impl std::str::FromStr for CredentialKind {
    type Err = UnknownWord;

    fn from_str(word: &str) -> Result<Self, UnknownWord> {
        let mut kinds =
            [Self::Host, Self::Token, Self::Session, Self::Link, Self::Device, Self::Client]
                .into_iter();
        kinds
            .find(|kind| kind.as_str() == word)
            .ok_or_else(|| UnknownWord { word: word.into(), expected: &[] })
    }
}

/// A secret that proves who a caller is. Only its hash is stored.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Credential {
    /// The credential.
    pub id: CredentialId,
    /// The secret's hash.
    pub hash: String,
    /// What it is for.
    pub kind: CredentialKind,
    /// The person, or the owner of the device or agent.
    pub user_id: UserId,
    /// The device, for a device's token.
    pub device_id: Option<DeviceId>,
    /// The agent, for a paired agent's secret.
    pub agent_id: Option<AgentId>,
    /// When it stops working.
    pub expires_at: Option<Timestamp>,
}

record!(Credential in credentials(id) { id, hash, kind, user_id, device_id, agent_id, expires_at });

impl Tx<'_> {
    /// A person.
    pub fn user(&mut self, id: UserId) -> Result<Option<User>> {
        self.one("WHERE id = $1", params![id])
    }

    /// The person with this folded name.
    pub fn user_named(&mut self, name_key: &str) -> Result<Option<User>> {
        self.one("WHERE name_key = $1", params![name_key])
    }

    /// A team's people.
    pub fn team_users(&mut self, team: TeamId, window: Window<'_>) -> Result<Vec<User>> {
        let filter = "JOIN members ON user_id = id WHERE team_id = $1 AND user_id > $2 ORDER BY user_id LIMIT $3";
        self.all(filter, params![team, window.after, window.limit])
    }

    /// A team.
    pub fn team(&mut self, id: TeamId) -> Result<Option<Team>> {
        self.one("WHERE id = $1", params![id])
    }

    /// The team with this slug.
    pub fn team_at(&mut self, slug: &str) -> Result<Option<Team>> {
        self.one("WHERE slug = $1", params![slug])
    }

    /// A person's role in a team, if they are in it.
    pub fn role(&mut self, team: TeamId, user: UserId) -> Result<Option<Role>> {
        self.scalar(
            "SELECT role FROM members WHERE team_id = $1 AND user_id = $2",
            params![team, user],
        )
    }

    /// The first team that a person joined.
    pub fn first_membership(&mut self, user: UserId) -> Result<Option<Membership>> {
        self.one("WHERE user_id = $1 ORDER BY joined_at LIMIT 1", params![user])
    }

    /// The credential with this hash, expired or not.
    pub fn credential(&mut self, hash: &str) -> Result<Option<Credential>> {
        self.one("WHERE hash = $1", params![hash])
    }

    /// The first administrator's credential.
    pub fn host_credential(&mut self) -> Result<Option<Credential>> {
        self.one("WHERE kind = 'host'", params![])
    }

    /// Deletes a credential, and says whether it existed.
    pub fn delete_credential(&mut self, id: CredentialId) -> Result<bool> {
        Ok(self.execute("DELETE FROM credentials WHERE id = $1", params![id])? > 0)
    }

    /// Some of the credentials that have expired.
    pub fn expired_credentials(&mut self, now: Timestamp) -> Result<Vec<CredentialId>> {
        self.column("SELECT id FROM credentials WHERE expires_at <= $1 LIMIT 100", params![now])
    }
}
