//! `/mcp`: the gateway's tools over Streamable HTTP. It keeps no session, so each request is
//! authenticated afresh.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use agentbean_contracts::{CLIENT_ID_HEADER, Caller as Kind, ErrorCode};
use agentbean_mcp::Backend;
use axum::{
    extract::{Request, State},
    response::{IntoResponse, Response},
};

use super::{caller::Caller, failed_ack};
use crate::{Hub, auth::TokenHash, error::Result, operations::Call};

pub(super) async fn serve(State(hub): State<Hub>, request: Request) -> Result<Response> {
    let (head, body) = request.into_parts();
    let token =
        Caller::check(&head.headers, &hub.database().settings)?.any_token(&hub, &head.uri).await?;
    let admit = || hub.database().read(move |cx| cx.admit(Kind::Paired, token));
    if token.is_none() || !head.headers.contains_key(CLIENT_ID_HEADER) {
        admit().await?;
    }
    let caller =
        Arc::new(PairedCaller { hub: hub.clone(), token, was_admitted: AtomicBool::new(false) });
    let response = hub.mcp().handle(caller.clone(), Request::from_parts(head, body)).await;
    // A secret that was once right may have been revoked. An operation checks that by itself.
    if !caller.was_admitted.load(Ordering::Acquire) {
        admit().await?;
    }
    Ok(response.into_response())
}

struct PairedCaller {
    hub: Hub,
    token: Option<TokenHash>,
    was_admitted: AtomicBool,
}

#[async_trait::async_trait]
impl Backend for PairedCaller {
    async fn call(&self, operation: &'static str, input: Vec<u8>) -> String {
        let call = Call { operation, input: &input, token: self.token, idempotency_key: None };
        let result = self.hub.run(call).await;
        let was_admitted =
            !result.as_ref().is_err_and(|error| error.api.code == ErrorCode::Unauthenticated);
        self.was_admitted.store(was_admitted, Ordering::Release);
        result.map_or_else(failed_ack, |reply| reply.ack)
    }
}
