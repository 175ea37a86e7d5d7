//! HTTP and WebSocket. Neither knows any operation by name.

mod caller;
mod http;
mod socket;

use std::sync::LazyLock;

use agentbean_contracts::{Ack, ErrorCode};
use axum::{
    Router,
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
    routing::{any, get, post},
};
use serde::Serialize;

use crate::{
    Hub,
    error::{Error, Result},
};

pub(crate) fn router(hub: Hub) -> Router {
    Router::new()
        .route("/health", get(health))
        .route("/api/v1/openapi.json", get(openapi))
        .route("/api/v1/socket", get(socket::upgrade))
        .route("/api/v1/{operation}", post(http::call).fallback(no_such_route))
        .route("/api/v1/{operation}/{*rest}", any(no_such_route))
        .with_state(hub)
}

async fn health() -> Response {
    respond(Ok(serde_json::json!({ "version": env!("CARGO_PKG_VERSION") })))
}

async fn openapi() -> Response {
    static DOCUMENT: LazyLock<String> =
        LazyLock::new(|| agentbean_contracts::openapi().to_string());
    ([(header::CONTENT_TYPE, "application/json")], DOCUMENT.as_str()).into_response()
}

async fn no_such_route() -> Error {
    Error::new(
        ErrorCode::UnknownOperation,
        "call an operation as POST /api/v1/NAME; /api/v1/openapi.json lists them",
    )
}

/// An `Ack` with its fitting status.
fn respond<T: Serialize>(result: Result<T>) -> Response {
    let status = result.as_ref().err().map_or(200, |error| error.0.code.http_status());
    let status = StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    let body = serde_json::to_vec(&Ack::from(result.map_err(|error| error.0))).unwrap_or_default();
    (status, [(header::CONTENT_TYPE, HeaderValue::from_static("application/json"))], body)
        .into_response()
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        respond::<()>(Err(self))
    }
}
