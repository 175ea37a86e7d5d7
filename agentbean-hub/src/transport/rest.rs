//! The gateway's REST routes. Each is another address for one operation, whose input is the query,
//! the body and the id in the path together.

use agentbean_contracts::{Caller as Kind, *};
use axum::{
    Router,
    extract::{Query, RawPathParams, Request, State, rejection::RawPathParamsRejection},
    response::Response,
    routing::{MethodFilter, MethodRouter, on},
};
use serde_json::{Map, Value};

use super::{caller::Caller, http, json};
use crate::{
    Hub,
    error::{Error, Result},
    operations::{Call, parse},
};

/// The fields that a query gives as JSON numbers or flags. All others are text, whatever they hold.
const LITERALS: [&str; 9] = [
    "limit",
    "startLine",
    "lineCount",
    "maxBytes",
    "recursive",
    "regex",
    "ignoreCase",
    "activeOnly",
    "refusedOnly",
];

pub(super) fn routes() -> Router<Hub> {
    use MethodFilter as M;
    let routes = [
        ("/api/client/peers", to::<ListPeers>(M::GET)),
        ("/api/client/runtime-status", to::<RegisterPeer>(M::GET)),
        ("/api/client/permissions", to::<GetPermissions>(M::GET)),
        (
            "/api/client/messages",
            to::<GetPeerMessages>(M::GET).merge(to::<SendPeerMessage>(M::POST)),
        ),
        ("/api/client/access-requests", to::<RequestAccess>(M::POST)),
        ("/api/client/files", to::<ListFiles>(M::GET)),
        ("/api/client/file", to::<ReadFile>(M::GET)),
        ("/api/client/search", to::<SearchProject>(M::GET)),
        ("/api/client/git/status", to::<GetGitStatus>(M::GET)),
        ("/api/client/git/diff", to::<GetGitDiff>(M::GET)),
        ("/api/agents", to::<ListAgents>(M::GET)),
        ("/api/messages", to::<ListPeerMessages>(M::GET)),
        ("/api/audit", to::<ListAudit>(M::GET)),
        ("/api/project", to::<ListProjects>(M::GET)),
        ("/api/access-requests", to::<ListAccessRequests>(M::GET)),
        ("/api/access-requests/{approvalId}/approve", to::<ApproveAccess>(M::POST)),
        ("/api/access-requests/{approvalId}/deny", to::<DenyAccess>(M::POST)),
        ("/api/grants", to::<ListGrants>(M::GET)),
        ("/api/grants/{agentId}", to::<SetAccessLevel>(M::PUT)),
        ("/api/grants/{grantId}/revoke", to::<RevokeGrant>(M::POST)),
        (
            "/api/emergency-disconnect",
            to::<DisconnectGateway>(M::POST).merge(to::<ResumeGateway>(M::DELETE)),
        ),
        ("/api/adapter-identities", to::<ListPairings>(M::GET)),
        ("/api/adapter-identities/pair", to::<CreatePairing>(M::POST)),
        ("/api/adapter-identities/{clientId}/rotate", to::<RotatePairing>(M::POST)),
        ("/api/adapter-identities/{clientId}/revoke", to::<RevokePairing>(M::POST)),
    ];
    let no_such_route = async || {
        let message =
            "the gateway has no such route, or it takes another method; its manual lists them";
        Error::new(ErrorCode::UnknownOperation, message)
    };
    let router = Router::new().route("/api/{*rest}", axum::routing::any(no_such_route));
    routes
        .into_iter()
        .fold(router, |router, (path, route)| router.route(path, route.fallback(no_such_route)))
}

fn to<O: Operation>(method: MethodFilter) -> MethodRouter<Hub> {
    on(method, |State(hub), ids, request| forward(hub, O::NAME, O::CALLER, ids, request))
}

async fn forward(
    hub: Hub,
    operation: &'static str,
    kind: Kind,
    ids: Result<RawPathParams, RawPathParamsRejection>,
    request: Request,
) -> Result<Response> {
    let (head, body) = request.into_parts();
    let token =
        Caller::check(&head.headers, &hub.database().settings)?.any_token(&hub, &head.uri).await?;
    let body = http::read(body).await?;
    let input = gather(&head.uri, &body, ids);

    let mut team = None;
    // Bad input is reported only to a caller with a credential. These routes name no team, so a
    // person's is their first.
    if kind != Kind::Paired || input.is_err() {
        let kind = if kind == Kind::Paired { kind } else { Kind::Person };
        let membership = hub.database().read(move |cx| {
            cx.admit(kind, token)?;
            Ok(cx.user_id().ok().map(|me| cx.tx.first_membership(me)).transpose()?.flatten())
        });
        team = membership.await?.map(|membership| membership.team_id);
    }
    let mut input = input?;
    team.map(|team| input.entry("teamId").or_insert(team.to_string().into()));

    let (input, idempotency_key) =
        (serde_json::to_vec(&input)?, http::idempotency_key(&head.headers));
    Ok(json(hub.run(Call { operation, input: &input, token, idempotency_key }).await?.ack))
}

fn gather(
    uri: &axum::http::Uri,
    body: &[u8],
    ids: Result<RawPathParams, RawPathParamsRejection>,
) -> Result<Map<String, Value>> {
    let Query(query) = Query::<Vec<(String, String)>>::try_from_uri(uri).map_err(Error::invalid)?;
    let mut input = Map::new();
    for (key, text) in query.into_iter().filter(|(_, text)| !text.is_empty()) {
        let literal = LITERALS.contains(&key.as_str()).then(|| text.parse().ok()).flatten();
        input.insert(key, literal.unwrap_or(Value::String(text)));
    }
    input.extend(parse::<Map<String, Value>>(body)?);
    input.extend(ids.map_err(Error::invalid)?.iter().map(|(key, id)| (key.to_owned(), id.into())));
    Ok(input)
}
