//! `POST /api/v1/OPERATION`.

use std::time::Duration;

use agentbean_contracts::limits::REQUEST_BYTES;
use axum::{
    body::Body,
    extract::{Path, Request, State, rejection::PathRejection},
    http::{HeaderMap, header},
    response::Response,
};
use futures_util::StreamExt;

use super::{caller::Caller, json};
use crate::{
    Hub,
    context::Followup,
    error::{Error, Result},
    operations::Call,
};

/// How long the rest of an oversized body is read and thrown away. Closing at once would reset the
/// connection before most clients had read why.
const DISCARD: Duration = Duration::from_secs(1);

pub(super) async fn call(
    State(hub): State<Hub>,
    operation: Result<Path<String>, PathRejection>,
    request: Request,
) -> Result<Response> {
    let (head, body) = request.into_parts();
    let settings = &hub.database().settings;
    let caller = Caller::check(&head.headers, settings)?;
    let input = read(body).await?;
    let (token, idempotency_key) =
        (caller.any_token(&hub, &head.uri).await?, idempotency_key(&head.headers));
    let operation = operation.as_deref().map_or("", String::as_str);
    let reply = hub.run(Call { operation, input: &input, token, idempotency_key }).await?;

    let mut response = json(reply.ack);
    if let Some(Followup::Session(token)) = reply.followup {
        response
            .headers_mut()
            .insert(header::SET_COOKIE, caller.session_cookie(token, settings.session_lifetime)?);
    }
    Ok(response)
}

pub(super) fn idempotency_key(headers: &HeaderMap) -> Option<String> {
    headers.get("idempotency-key").map(|key| String::from_utf8_lossy(key.as_bytes()).into_owned())
}

pub(super) async fn read(body: Body) -> Result<Vec<u8>> {
    let (mut chunks, mut bytes) = (body.into_data_stream(), Vec::new());
    while let Some(chunk) = chunks.next().await {
        let chunk = chunk.map_err(|error| {
            Error::invalid(format!("the body could not be read ({error}); send it again"))
        })?;
        if bytes.len() + chunk.len() > REQUEST_BYTES {
            let _ = tokio::time::timeout(DISCARD, async {
                while let Some(Ok(_)) = chunks.next().await {}
            })
            .await;
            return Err(Error::too_large("the request", REQUEST_BYTES, "bytes"));
        }
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes)
}
