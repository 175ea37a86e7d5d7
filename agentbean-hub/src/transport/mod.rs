//! HTTP, WebSocket and MCP. Only the REST routes know any operation by name.

mod caller;
mod http;
mod mcp;
mod rest;
mod socket;

use std::sync::LazyLock;

use agentbean_contracts::{Ack, ErrorCode};
use axum::{
    Router,
    body::Body,
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
    routing::{any, get, post},
};

use crate::{Hub, error::Error};

pub(crate) fn router(hub: Hub) -> Router {
    Router::new()
        .route("/health", get(health))
        .route("/api/v1/openapi.json", get(openapi))
        .route("/api/v1/socket", get(socket::upgrade))
        .route("/api/v1/{operation}", post(http::call).fallback(no_such_route))
        .route("/api/v1/{operation}/{*rest}", any(no_such_route))
        .with_state(hub)
}

pub(crate) fn gateway_router(hub: Hub) -> Router {
    rest::routes().route("/mcp", any(mcp::serve)).with_state(hub)
}

async fn health() -> Response {
    let ack = Ack::from(Ok(serde_json::json!({ "version": env!("CARGO_PKG_VERSION") })));
    json(serde_json::to_string(&ack).unwrap_or_default())
}

async fn openapi() -> Response {
    static DOCUMENT: LazyLock<String> =
        LazyLock::new(|| agentbean_contracts::openapi().to_string());
    json(DOCUMENT.as_str())
}

async fn no_such_route() -> Error {
    Error::new(
        ErrorCode::UnknownOperation,
        "call an operation as POST /api/v1/NAME; /api/v1/openapi.json lists them",
    )
}

fn json(body: impl Into<Body>) -> Response {
    ([(header::CONTENT_TYPE, HeaderValue::from_static("application/json"))], body.into())
        .into_response()
}

fn failed_ack(error: Error) -> String {
    let audit_event_id = error.entry.map(|entry| entry.id().to_string());
    serde_json::to_string(&Ack::<()> { audit_event_id, ..Err(error.api).into() })
        .unwrap_or_default()
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.api.code.http_status())
            .unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        (status, json(failed_ack(self))).into_response()
    }
}
