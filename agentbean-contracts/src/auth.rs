//! People, teams and signing in.

use crate::{Paging, TeamId, Timestamp, UserId, wire::apply};

words! {
    /// A person's standing in a team.
    pub enum Role {
        /// The one person who owns the team.
        Owner = "owner",
        /// A manager besides the owner.
        Admin = "admin",
        /// Everyone else.
        Member = "member",
    }
}

/// A person in a team.
#[apply(record)]
pub struct Member {
    /// The person.
    pub id: UserId,
    /// The name that mentions them.
    pub name: String,
    /// Their role.
    pub role: Role,
}

/// The caller and their team.
#[apply(record)]
pub struct Identity {
    /// The caller.
    pub user_id: UserId,
    /// The caller's name.
    pub name: String,
    /// The first team that the caller joined.
    pub team_id: TeamId,
    /// That team's name.
    pub team_name: String,
    /// That team's part of a web address.
    pub team_slug: String,
    /// The caller's role in it.
    pub role: Role,
}

/// Trades a one-time sign-in code for a session: an HttpOnly cookie, and a key for the page to keep.
#[apply(record)]
pub struct SignIn {
    /// The code of a sign-in link.
    pub code: String,
}

/// A new browser session.
#[apply(record)]
pub struct SignedIn {
    /// Who it is for.
    #[serde(flatten)]
    pub identity: Identity,
    /// Send this as the query parameter `pageKey` of each request. Browsers give a host's cookies to
    /// all of its ports, so the cookie alone is no credential.
    pub page_key: String,
}

/// Ends the caller's browser session and closes its sockets.
#[apply(record)]
pub struct SignOut {}

/// Tells who the caller is.
#[apply(record)]
pub struct WhoAmI {}

/// Makes a one-time link that signs a browser in as the caller.
#[apply(record)]
pub struct CreateSignInLink {}

/// A one-time sign-in link.
#[apply(record)]
pub struct SignInLink {
    /// The code that `auth:sign-in` takes.
    pub code: String,
    /// The link, relative to the hub's address. The code is in its fragment, which no proxy logs.
    pub path: String,
    /// When it stops working.
    pub expires_at: Timestamp,
}

/// Lists the people in a team.
#[apply(record)]
pub struct ListMembers {
    /// The team.
    pub team_id: TeamId,
    /// The page.
    #[serde(flatten)]
    pub paging: Paging,
}
