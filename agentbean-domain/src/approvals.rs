//! How an agent's request to act is settled.

use agentbean_contracts::{Approval, ApprovalStatus, Timestamp};

/// Why an answer does not count.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ReplyError {
    /// It was answered, it expired, or its run ended.
    #[error("this request is already {0}; if the agent still needs it, ask the agent again")]
    Settled(ApprovalStatus),
    /// The agent offered no such option.
    #[error("the agent offered no such option; use one of: {}", .0.join(", "))]
    UnknownOption(Vec<String>),
}

/// An approval is answered once, and not at or after its expiry, even if nothing has marked it
/// expired yet.
pub fn check_open(approval: &Approval, now: Timestamp) -> Result<(), ReplyError> {
    match approval.status {
        ApprovalStatus::Open if now < approval.expires_at => Ok(()),
        ApprovalStatus::Open => Err(ReplyError::Settled(ApprovalStatus::Expired)),
        settled => Err(ReplyError::Settled(settled)),
    }
}

/// The status that choosing `option_id` gives an approval that is [open](check_open).
pub fn reply(
    approval: &Approval,
    option_id: &str,
    now: Timestamp,
) -> Result<ApprovalStatus, ReplyError> {
    check_open(approval, now)?;
    match approval.options.iter().find(|option| option.option_id == option_id) {
        Some(option) if option.kind.allows() => Ok(ApprovalStatus::Approved),
        Some(_) => Ok(ApprovalStatus::Rejected),
        None => {
            let offered = approval.options.iter().map(|option| option.option_id.clone());
            Err(ReplyError::UnknownOption(offered.collect()))
        }
    }
}
