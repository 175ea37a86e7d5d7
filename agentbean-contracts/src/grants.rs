//! How much of a project a paired agent may read: levels, requests and grants.

use crate::{
    AgentId, ApprovalId, ApprovalStatus, GrantId, Paging, ProjectId, TeamId, Timestamp, wire::apply,
};

words! {
    /// What a paired agent may do.
    #[derive(Default)]
    pub enum AccessLevel {
        /// Message only.
        #[default]
        ChatOnly = "chat_only",
        /// Request access, then read what a project's owner approved.
        AskBeforeRead = "ask_before_read",
        /// Read the projects of the person who set this level without asking, and request others.
        TrustedRead = "trusted_read",
    }
}

words! {
    /// How much a request or a grant covers.
    pub enum AccessScope {
        /// Reading one file.
        File = "file",
        /// Listing, reading and searching a folder and all below it.
        Directory = "directory",
        /// The same for the whole project.
        Project = "project",
    }
}

/// A part of a project.
#[apply(record)]
pub struct AccessTarget {
    /// The project.
    pub project_id: ProjectId,
    /// Its name at the time.
    pub project_name: String,
    /// How much of it.
    pub scope: AccessScope,
    /// The file or folder. Empty for the whole project.
    pub path: String,
}

/// What a paired agent asks to read, and why.
#[apply(record)]
pub struct AccessWish {
    /// What.
    #[serde(flatten)]
    pub target: AccessTarget,
    /// Why, in the agent's own words.
    pub reason: String,
}

/// A request to read. It is also an approval, with the same id.
#[apply(record)]
pub struct AccessRequest {
    /// The request.
    pub id: ApprovalId,
    /// The agent that asks.
    pub agent_id: AgentId,
    /// Its name.
    pub agent_name: String,
    /// What it asks for.
    #[serde(flatten)]
    pub wish: AccessWish,
    /// Where it is in its life.
    pub status: ApprovalStatus,
    /// When it is rejected if still open.
    pub expires_at: Timestamp,
}

words! {
    /// Whether a grant still counts.
    pub enum GrantStatus {
        /// It does.
        Active = "active",
        /// Its one use is over.
        Spent = "spent",
        /// Its time is up.
        Expired = "expired",
        /// It was taken back.
        Revoked = "revoked",
    }
}

/// Leave to read a part of a project.
#[apply(record)]
pub struct Grant {
    /// The grant.
    pub id: GrantId,
    /// The request that it answers.
    pub request_id: ApprovalId,
    /// The agent.
    pub agent_id: AgentId,
    /// Its name.
    pub agent_name: String,
    /// What it covers.
    #[serde(flatten)]
    pub target: AccessTarget,
    /// Whether the first successful read spends it.
    pub once: bool,
    /// Whether it still counts.
    pub status: GrantStatus,
    /// When its time is up.
    pub expires_at: Timestamp,
}

/// Sets a paired agent's level. `chat_only` also ends its grants and open requests.
#[apply(record)]
pub struct SetAccessLevel {
    /// The agent.
    pub agent_id: AgentId,
    /// The level.
    pub level: AccessLevel,
}

/// Asks a project's owner for leave to read. While the same request is open, that one is returned.
#[apply(record)]
pub struct RequestAccess {
    /// The project's name or id. Needed only when several are shared.
    pub project: Option<String>,
    /// How much.
    pub scope: AccessScope,
    /// The file or folder, relative to the project's.
    pub path: Option<String>,
    /// Why, for the owner to read.
    pub reason: String,
}

/// Lists the requests for the caller's projects, newest first.
#[apply(record)]
pub struct ListAccessRequests {
    /// The team.
    pub team_id: TeamId,
    /// The page.
    #[serde(flatten)]
    pub paging: Paging,
}

/// Approves an open request, for one use unless `minutes` is given.
#[apply(record)]
pub struct ApproveAccess {
    /// The request.
    pub approval_id: ApprovalId,
    /// Whether the first successful read spends the grant.
    pub once: Option<bool>,
    /// How long the grant lasts: 1 to 1,440. An unused one-use grant lasts 60 unless given.
    pub minutes: Option<u32>,
}

/// Denies an open request.
#[apply(record)]
pub struct DenyAccess {
    /// The request.
    pub approval_id: ApprovalId,
}

/// Lists grants, newest first: all of the team's for a manager, else those on the caller's projects.
#[apply(record)]
pub struct ListGrants {
    /// The team.
    pub team_id: TeamId,
    /// Leave out those that no longer count.
    #[serde(default)]
    pub active_only: bool,
    /// The page.
    #[serde(flatten)]
    pub paging: Paging,
}

/// Takes a grant back. Once this has answered, no read succeeds on it.
#[apply(record)]
pub struct RevokeGrant {
    /// The grant.
    pub grant_id: GrantId,
}
