//! What a person's decision about a paired agent amounts to. Which reads a grant then allows is
//! the business of `agentbean-permissions`.

use std::time::Duration;

use agentbean_contracts::{AccessLevel, ApprovalOption, OptionKind, UserId, limits::GRANT_MINUTES};

/// The minutes after which a one-use grant that nobody has used lapses.
const UNUSED_MINUTES: u32 = 60;

/// An agent's level in one project. Only a folder's owner grants access to it, so trust reaches no
/// further than the projects of the person who gave it.
pub fn level_in_project(level: AccessLevel, set_by: UserId, owner: UserId) -> AccessLevel {
    match level {
        AccessLevel::TrustedRead if set_by != owner => AccessLevel::AskBeforeRead,
        level => level,
    }
}

/// How long a grant lasts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Term {
    /// Whether the first successful read spends it.
    pub once: bool,
    /// Its minutes.
    pub minutes: u32,
}

/// An approval that names no usable term.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("approve with `once`, or with `minutes` from 1 to {GRANT_MINUTES}")]
pub struct TermError;

impl Term {
    /// The term that an approver named. Naming none means one use.
    pub fn new(once: Option<bool>, minutes: Option<u32>) -> Result<Self, TermError> {
        match (once.unwrap_or(minutes.is_none()), minutes) {
            (once, Some(minutes @ 1..=GRANT_MINUTES)) => Ok(Self { once, minutes }),
            (true, None) => Ok(Self { once: true, minutes: UNUSED_MINUTES }),
            _ => Err(TermError),
        }
    }

    /// The term that one of the [`options`] stands for. `None` for the one that denies.
    pub fn of_option(option_id: &str) -> Option<Self> {
        offered().find(|term| term.option().option_id == option_id)
    }

    /// Its length.
    pub fn duration(self) -> Duration {
        Duration::from_secs(u64::from(self.minutes) * 60)
    }

    /// The option that stands for it, whether or not it is one of those offered.
    pub fn option(self) -> ApprovalOption {
        let (option_id, kind) = if self.once {
            ("once".to_owned(), OptionKind::AllowOnce)
        } else {
            (format!("minutes-{}", self.minutes), OptionKind::AllowAlways)
        };
        ApprovalOption { option_id, kind, name: format!("Allow {self}") }
    }
}

impl std::fmt::Display for Term {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self { once: true, .. } => formatter.write_str("once"),
            Self { minutes: 1, .. } => formatter.write_str("for 1 minute"),
            Self { minutes, .. } => write!(formatter, "for {minutes} minutes"),
        }
    }
}

/// The id of the option that denies a request.
pub const DENY: &str = "deny";

/// The answers that a request for access offers.
pub fn options() -> Vec<ApprovalOption> {
    let (option_id, name) = (DENY.to_owned(), "Deny".to_owned());
    let deny = ApprovalOption { option_id, kind: OptionKind::RejectOnce, name };
    offered().map(Term::option).chain([deny]).collect()
}

fn offered() -> impl Iterator<Item = Term> {
    [(true, UNUSED_MINUTES), (false, 15), (false, 60)]
        .into_iter()
        .map(|(once, minutes)| Term { once, minutes })
}
