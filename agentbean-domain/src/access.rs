//! Who may do what. Each rule answers with the reason for a refusal.

use agentbean_contracts::{Role, UserId};

/// A person, with their role in the team concerned.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Person {
    /// The person.
    pub id: UserId,
    /// Their role.
    pub role: Role,
}

impl Person {
    fn manages_or_is(self, entitled: &[UserId], otherwise: Denial) -> Result<(), Denial> {
        allow_if(self.role != Role::Member || entitled.contains(&self.id), otherwise)
    }
}

/// Why a person may not do something.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Denial {
    /// See [`invoke_agent`].
    #[error("only this agent's owner can give it work; ask them")]
    Invoke,
    /// See [`remove_agent`].
    #[error("only this agent's owner or a team manager can remove it; ask one of them")]
    RemoveAgent,
    /// See [`add_agent_to_channel`].
    #[error(
        "only the channel's creator, the agent's owner or a team manager can add it; ask one of them"
    )]
    AddToChannel,
    /// See [`cancel_dispatch`].
    #[error(
        "only the requester, the agent's owner or a team manager can cancel this; ask one of them"
    )]
    Cancel,
    /// See [`rerun`].
    #[error("only the person who made this request can run it again; send your own")]
    Rerun,
    /// See [`answer_approval`].
    #[error("only the owner of this agent's device can answer its requests; ask them")]
    Approve,
    /// See [`manage_gateway`].
    #[error("only a team manager can do this in the gateway; ask one of them")]
    ManageGateway,
    /// See [`unshare`].
    #[error("only the owner of this folder, or its device, can stop sharing it; ask them")]
    Unshare,
}

fn allow_if(allowed: bool, otherwise: Denial) -> Result<(), Denial> {
    if allowed { Ok(()) } else { Err(otherwise) }
}

/// An agent can read its owner's files, so only the owner may invoke it. `requester` is the person
/// at the start of the chain, however many agents stand between.
pub fn invoke_agent(requester: UserId, owner: UserId) -> Result<(), Denial> {
    allow_if(requester == owner, Denial::Invoke)
}

/// The owner and managers may remove an agent.
pub fn remove_agent(person: Person, owner: UserId) -> Result<(), Denial> {
    person.manages_or_is(&[owner], Denial::RemoveAgent)
}

/// The channel's creator, the agent's owner and managers may add an agent to a channel they can see.
pub fn add_agent_to_channel(person: Person, creator: UserId, owner: UserId) -> Result<(), Denial> {
    person.manages_or_is(&[creator, owner], Denial::AddToChannel)
}

/// The requester, the agent's owner and managers may cancel a dispatch.
pub fn cancel_dispatch(person: Person, requester: UserId, owner: UserId) -> Result<(), Denial> {
    person.manages_or_is(&[requester, owner], Denial::Cancel)
}

/// Retrying a dispatch or continuing a chain spends the requester's authority, so only they may.
pub fn rerun(person: UserId, requester: UserId) -> Result<(), Denial> {
    allow_if(person == requester, Denial::Rerun)
}

/// The people who answer an agent's requests: the owner of its device.
pub fn approvers(owner: UserId) -> Vec<UserId> {
    vec![owner]
}

/// Only an approver may answer, whatever anyone's role.
pub fn answer_approval(person: UserId, approvers: &[UserId]) -> Result<(), Denial> {
    allow_if(approvers.contains(&person), Denial::Approve)
}

/// Managers pair agents, set their levels, read their messages and disconnect them.
pub fn manage_gateway(person: Person) -> Result<(), Denial> {
    person.manages_or_is(&[], Denial::ManageGateway)
}

/// Whose grants and audit records a person sees, and may revoke: those on their own projects, or,
/// as `None`, everyone's.
pub fn overseen_owner(person: Person) -> Option<UserId> {
    manage_gateway(person).is_err().then_some(person.id)
}

/// A folder's owner shares and unshares it.
pub fn unshare(person: UserId, owner: UserId) -> Result<(), Denial> {
    allow_if(person == owner, Denial::Unshare)
}
