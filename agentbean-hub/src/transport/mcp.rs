//! `/mcp`: the gateway's tools over Streamable HTTP. It keeps no session, so each request is
//! authenticated afresh.

use std::sync::Arc;

use agentbean_contracts::Caller as Kind;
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
    hub.database().read(move |cx| cx.admit(Kind::Paired, token)).await?;
    let caller = Arc::new(PairedCaller { hub: hub.clone(), token });
    Ok(hub.mcp().handle(caller, Request::from_parts(head, body)).await.into_response())
}

struct PairedCaller {
    hub: Hub,
    token: Option<TokenHash>,
}

#[async_trait::async_trait]
impl Backend for PairedCaller {
    async fn call(&self, operation: &'static str, input: Vec<u8>) -> String {
        let call = Call { operation, input: &input, token: self.token, idempotency_key: None };
        self.hub.run(call).await.map_or_else(failed_ack, |reply| reply.ack)
    }
}
