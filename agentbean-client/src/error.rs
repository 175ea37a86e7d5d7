//! Why a call failed.

use agentbean_contracts::{ApiError, ErrorCode};

/// Why a call failed.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The hub said no.
    #[error(transparent)]
    Refused(#[from] ApiError),
    /// No answer came. A write may or may not have happened.
    #[error("cannot reach the hub at {url} ({cause}); check that it is running")]
    Unreachable {
        /// The hub's address.
        url: String,
        /// What failed.
        cause: String,
    },
    /// The address or the token cannot be used.
    #[error("{0}")]
    Settings(String),
    /// What came back is not an AgentBean answer.
    #[error(
        "the answer is not one that this client can read ({0}); check the hub's address and version"
    )]
    Unreadable(String),
    /// The connection has ended for good.
    #[error("the connection is closed; connect again")]
    Closed,
}

impl Error {
    /// The hub's code, if the hub refused.
    pub fn code(&self) -> Option<ErrorCode> {
        match self {
            Self::Refused(error) => Some(error.code),
            _ => None,
        }
    }

    /// Whether the same call may succeed later.
    pub fn is_transient(&self) -> bool {
        matches!(self, Self::Unreachable { .. }) || self.code() == Some(ErrorCode::Unavailable)
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::Unreadable(error.to_string())
    }
}
