//! How each layer's errors become the API's.

use agentbean_contracts::{ApiError, ErrorCode};
use agentbean_domain::{
    access::Denial, approvals::ReplyError, dispatches::RetryError, names::NameError,
};
use agentbean_store::StoreError;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// An [`ApiError`] that other crates' errors convert into.
#[derive(Debug, Clone, thiserror::Error)]
#[error(transparent)]
pub(crate) struct Error(pub(crate) ApiError);

impl Error {
    pub(crate) fn new(code: ErrorCode, message: impl ToString) -> Self {
        Self(ApiError::new(code, message.to_string()))
    }

    pub(crate) fn invalid(message: impl ToString) -> Self {
        Self::new(ErrorCode::InvalidInput, message)
    }

    pub(crate) fn conflict(message: impl ToString) -> Self {
        Self::new(ErrorCode::Conflict, message)
    }

    /// The same answer whether the record is absent or hidden.
    pub(crate) fn not_found(kind: &str) -> Self {
        Self::new(ErrorCode::NotFound, format!("no such {kind} is visible to you; check its id"))
    }

    pub(crate) fn too_large(what: &str, limit: usize, unit: &str) -> Self {
        Self::new(
            ErrorCode::TooLarge,
            format!("{what} is over the limit of {limit} {unit}; send less"),
        )
    }

    /// The cause goes to the log alone: it may name records that the caller cannot see.
    pub(crate) fn internal(cause: impl std::fmt::Display) -> Self {
        tracing::error!(%cause, "an operation failed");
        Self::new(ErrorCode::Internal, "the hub failed and changed nothing; its log has the cause")
    }
}

/// For a record that a key in the database guarantees.
pub(crate) trait Present<T> {
    fn present(self) -> Result<T>;
}

impl<T> Present<T> for agentbean_store::Result<Option<T>> {
    fn present(self) -> Result<T> {
        self?.ok_or_else(|| {
            Error::internal(format_args!("a {} is missing", std::any::type_name::<T>()))
        })
    }
}

impl From<Error> for ApiError {
    fn from(error: Error) -> Self {
        error.0
    }
}

impl From<StoreError> for Error {
    fn from(error: StoreError) -> Self {
        match error {
            StoreError::Unavailable(_) => Self::new(ErrorCode::Unavailable, error),
            _ => Self::internal(error),
        }
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::internal(error)
    }
}

impl From<Denial> for Error {
    fn from(denial: Denial) -> Self {
        Self::new(ErrorCode::Forbidden, denial)
    }
}

impl From<NameError> for Error {
    fn from(error: NameError) -> Self {
        Self::invalid(error)
    }
}

impl From<RetryError> for Error {
    fn from(error: RetryError) -> Self {
        Self::conflict(error)
    }
}

impl From<ReplyError> for Error {
    fn from(error: ReplyError) -> Self {
        match error {
            ReplyError::UnknownOption(_) => Self::invalid(error),
            _ => Self::conflict(error),
        }
    }
}
