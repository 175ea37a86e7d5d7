//! The envelope of every answer, and its errors.

use crate::wire::apply;

words! {
    /// Why an operation failed. Programs branch on the code; the message is for people.
    pub enum ErrorCode {
        /// The input is malformed or breaks a rule.
        InvalidInput = "invalid_input",
        /// The credential is missing, wrong, expired or revoked.
        Unauthenticated = "unauthenticated",
        /// The caller can see the record but may not do this.
        Forbidden = "forbidden",
        /// The record does not exist, or the caller may not see it.
        NotFound = "not_found",
        /// No operation has this name.
        UnknownOperation = "unknown_operation",
        /// The record's state does not allow this: a name is taken, or it has already ended.
        Conflict = "conflict",
        /// The input is past a stated limit.
        TooLarge = "too_large",
        /// The caller has sent too much too fast, or its recipient has too much unread. Retry later.
        RateLimited = "rate_limited",
        /// The device speaks a protocol version that the hub does not.
        Incompatible = "incompatible",
        /// Storage, or the device that shares a folder, is unavailable. Nothing was acknowledged; retry with the same key.
        Unavailable = "unavailable",
        /// A fault in the hub.
        Internal = "internal",
    }
}

impl ErrorCode {
    /// The HTTP status that accompanies this code.
    pub const fn http_status(self) -> u16 {
        match self {
            Self::InvalidInput | Self::Incompatible => 400,
            Self::Unauthenticated => 401,
            Self::Forbidden => 403,
            Self::NotFound | Self::UnknownOperation => 404,
            Self::Conflict => 409,
            Self::TooLarge => 413,
            Self::RateLimited => 429,
            Self::Internal => 500,
            Self::Unavailable => 503,
        }
    }
}

/// A refusal or failure.
#[apply(record)]
#[derive(thiserror::Error)]
#[error("{message}")]
pub struct ApiError {
    /// The stable code.
    pub code: ErrorCode,
    /// What went wrong and how to fix it.
    pub message: String,
    /// A finer stable code, where the gateway has one, such as `access.not_granted`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

impl ApiError {
    /// An error with this code and message.
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), reason: None }
    }

    /// The same error with a finer code.
    #[must_use]
    pub fn because(self, reason: impl Into<String>) -> Self {
        Self { reason: Some(reason.into()), ..self }
    }
}

/// The answer to every operation.
#[apply(record)]
#[cfg_attr(feature = "schema", schemars(rename = "AckOf{T}"))]
pub struct Ack<T> {
    /// Whether the operation succeeded.
    pub ok: bool,
    /// The output, if it did.
    pub data: Option<T>,
    /// The reason, if it did not.
    pub error: Option<ApiError>,
    /// The audit record of this call, for operations that write one.
    pub audit_event_id: Option<String>,
}

impl<T> Ack<T> {
    /// The output or the error.
    pub fn into_result(self) -> Result<T, ApiError> {
        match (self.data, self.error) {
            (_, Some(error)) => Err(error),
            (Some(data), None) => Ok(data),
            (None, None) => Err(ApiError::new(ErrorCode::Internal, "the answer holds no data")),
        }
    }
}

impl<T> From<Result<T, ApiError>> for Ack<T> {
    fn from(result: Result<T, ApiError>) -> Self {
        let (data, error) = match result {
            Ok(data) => (Some(data), None),
            Err(error) => (None, Some(error)),
        };
        Self { ok: error.is_none(), data, error, audit_event_id: None }
    }
}

/// The output of an operation that has nothing to report.
#[apply(record)]
pub struct Done {}

/// One page of a list.
#[apply(record)]
#[cfg_attr(feature = "schema", schemars(rename = "PageOf{T}"))]
pub struct Page<T> {
    /// The items.
    pub items: Vec<T>,
    /// Pass this as `cursor` for the next page. Null on the last.
    pub next_cursor: Option<String>,
}

/// Which page of a list to return.
#[apply(record)]
#[derive(Default)]
pub struct Paging {
    /// The `nextCursor` of the previous page.
    pub cursor: Option<String>,
    /// Items to return: 50 unless given, 500 at most.
    pub limit: Option<u32>,
}

/// Whether the caller may do something, so that no client has to infer it.
#[apply(record)]
pub struct Permission {
    /// Whether the operation would be accepted now.
    pub allowed: bool,
    /// Why not.
    pub reason: Option<String>,
}
