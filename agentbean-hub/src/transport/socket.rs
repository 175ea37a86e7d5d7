//! The WebSocket: calls in, answers and events out.

use std::{pin::pin, time::Duration};

use agentbean_contracts::{CallFrame, limits::REQUEST_BYTES};
use axum::{
    extract::{
        State,
        ws::{Message, WebSocket, WebSocketUpgrade, rejection::WebSocketUpgradeRejection},
    },
    http::{HeaderMap, Uri},
    response::Response,
};
use futures_util::{
    FutureExt, SinkExt, StreamExt,
    future::{BoxFuture, ready},
    stream::{self, FuturesUnordered},
};
use serde_json::value::RawValue;
use tokio::time::{Instant, interval_at, timeout};
use tokio_util::sync::CancellationToken;

use super::{caller::Caller, failed_ack};
use crate::{
    Hub,
    auth::TokenHash,
    context::Followup,
    error::{Error, Result},
    events,
    operations::{Call, Reply, parse},
};

/// Calls that one socket may have in flight. Further ones wait unread.
const CALLS_IN_FLIGHT: usize = 64;

/// Pings keep proxies from closing a quiet socket. A peer that takes nothing for as long is dropped.
const PING_INTERVAL: Duration = Duration::from_secs(30);

/// Each socket keeps a buffer of this size, so it decides what 10,000 of them cost.
const READ_BUFFER_BYTES: usize = 4096;

pub(super) async fn upgrade(
    State(hub): State<Hub>,
    headers: HeaderMap,
    uri: Uri,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> Result<Response> {
    let token = Caller::check(&headers, &hub.database().settings)?.token(&uri);
    let credential = hub.database().read(move |cx| cx.authenticate(token)).await?;
    let closing = hub.delivery().closing(credential);
    let upgrade = upgrade.map_err(|rejection| {
        Error::invalid(format!("{rejection}; connect with a WebSocket client"))
    })?;
    let upgrade = upgrade
        .read_buffer_size(READ_BUFFER_BYTES)
        .max_message_size(REQUEST_BYTES)
        .max_frame_size(REQUEST_BYTES);
    Ok(upgrade.on_upgrade(async move |socket| serve(hub, token, socket, &closing).await))
}

async fn serve(
    hub: Hub,
    token: Option<TokenHash>,
    mut socket: WebSocket,
    closing: &CancellationToken,
) {
    let mut calls = FuturesUnordered::new();
    let mut feed = stream::pending().boxed();
    let mut pings = interval_at(Instant::now() + PING_INTERVAL, PING_INTERVAL);
    let mut closed = pin!(closing.cancelled());
    let last_words = loop {
        let sent = tokio::select! {
            () = &mut closed => break None,
            Some((id, result)) = calls.next() => {
                let ack = Result::map(result, |Reply { ack, followup }| {
                    if let Some(Followup::Follow(followed)) = followup {
                        feed = events::feed(hub.clone(), token, followed).boxed();
                    }
                    ack
                });
                send(&mut socket, [answer(id, ack)]).await
            }
            Some(batch) = feed.next() => match batch {
                Ok(frames) => send(&mut socket, frames.into_iter().map(Message::Text)).await,
                Err(error) => break Some(error),
            },
            received = socket.next(), if calls.len() < CALLS_IN_FLIGHT => {
                match received {
                    Some(Ok(Message::Text(frame))) => calls.push(start(&hub, token, frame.as_bytes())),
                    Some(Ok(Message::Binary(frame))) => calls.push(start(&hub, token, &frame)),
                    Some(Ok(_)) => {}
                    Some(Err(error)) => break Some(Error::invalid(format!("{error}; send frames of {REQUEST_BYTES} bytes at most"))),
                    None => return,
                }
                true
            }
            _ = pings.tick() => send(&mut socket, [Message::Ping(Default::default())]).await,
        };
        if !sent {
            return;
        }
    };
    let last_words = last_words.map(|error| answer(None, Err(error)));
    send(&mut socket, last_words.into_iter().chain([Message::Close(None)])).await;
}

fn start(
    hub: &Hub,
    token: Option<TokenHash>,
    frame: &[u8],
) -> BoxFuture<'static, (Option<u64>, Result<Reply>)> {
    match parse::<CallFrame<Option<Box<RawValue>>>>(frame) {
        Ok(CallFrame { id, operation, input, idempotency_key }) => {
            let input = input.as_deref().map_or("", RawValue::get).as_bytes();
            hub.run(Call { operation: &operation, input, token, idempotency_key })
                .map(move |result| (Some(id), result))
                .boxed()
        }
        Err(error) => ready((None, Err(error))).boxed(),
    }
}

/// A `ServerFrame::Answer` around JSON that is already encoded.
fn answer(id: Option<u64>, ack: Result<String>) -> Message {
    let (id, ack) = (serde_json::Value::from(id), ack.unwrap_or_else(failed_ack));
    Message::text(format!(r#"{{"answer":{{"id":{id},"ack":{ack}}}}}"#))
}

/// Writes frames with one flush, and says whether the peer took them in time.
async fn send(socket: &mut WebSocket, frames: impl IntoIterator<Item = Message>) -> bool {
    let write = async {
        for frame in frames {
            socket.feed(frame).await?;
        }
        socket.flush().await
    };
    matches!(timeout(PING_INTERVAL, write).await, Ok(Ok(())))
}
