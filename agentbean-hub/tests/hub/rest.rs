//! The gateway's REST routes and `/mcp`, with no help from the typed client.

use agentbean_contracts::RevokePairing;
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

use crate::{sharing::Sharing, world::outcome};

fn request(sharing: &Sharing, route: &str, body: &Value) -> RequestBuilder {
    let (method, path) = route.split_once(' ').unwrap();
    let http = reqwest::Client::builder().no_proxy().build().unwrap();
    let request =
        http.request(method.parse::<Method>().unwrap(), format!("{}{path}", sharing.url()));
    if body.is_null() {
        request
    } else {
        request.header("content-type", "application/json").body(body.to_string())
    }
}

fn as_client(request: RequestBuilder, identity: &Value) -> RequestBuilder {
    request
        .header("X-AgentBridge-Client-Id", identity["clientId"].as_str().unwrap())
        .bearer_auth(identity["clientSecret"].as_str().unwrap())
}

async fn data(request: RequestBuilder) -> Value {
    let (status, mut ack) = outcome(request).await;
    assert_eq!(status, 200, "{ack}");
    ack["data"].take()
}

#[tokio::test]
async fn the_whole_job_can_be_done_over_rest() {
    let sharing = Sharing::new().await;
    sharing.device.share("app", &[("123", "digits\n"), ("a b&c.txt", "odd\n")]).await.unwrap();
    let admin = async |route: &str, body| {
        data(request(&sharing, route, &body).bearer_auth(&sharing.admin().token)).await
    };
    let identity = admin("POST /api/adapter-identities/pair", json!({ "name": "claude" })).await;
    let raw = |route: &str, body| as_client(request(&sharing, route, &body), &identity);
    let get = async |path: &str| data(raw(&format!("GET /api/client/{path}"), Value::Null)).await;
    let id = |record: &Value, field: &str| record[field].as_str().unwrap().to_owned();

    assert_eq!(get("runtime-status").await["name"], "claude");
    assert_eq!(get("peers").await["items"][0]["name"], "codex");
    let sent =
        data(raw("POST /api/client/messages", json!({ "to": "codex", "content": "hello" }))).await;
    assert_eq!(admin("GET /api/messages", Value::Null).await["items"][0]["id"], sent["id"]);
    assert_eq!(get("messages?cursor=").await["items"], json!([]));

    admin(
        &format!("PUT /api/grants/{}", id(&identity, "agentId")),
        json!({ "level": "ask_before_read" }),
    )
    .await;
    let (status, refusal) = outcome(raw("GET /api/client/file?path=README.md", Value::Null)).await;
    assert_eq!((status, &refusal["error"]["reason"]), (403, &json!("access.not_granted")));
    let ask = async || {
        data(raw(
            "POST /api/client/access-requests",
            json!({ "scope": "project", "reason": "why" }),
        ))
        .await
    };
    admin(&format!("POST /api/access-requests/{}/deny", id(&ask().await, "id")), Value::Null).await;
    let grant = admin(
        &format!("POST /api/access-requests/{}/approve", id(&ask().await, "id")),
        json!({ "minutes": 5 }),
    )
    .await;
    assert_eq!(get("permissions").await["grants"][0], grant);
    assert_eq!(
        admin("GET /api/grants?activeOnly=true", Value::Null).await["items"],
        json!([grant])
    );
    assert_eq!(
        admin("GET /api/access-requests?limit=1", Value::Null).await["items"][0]["status"],
        "approved"
    );

    assert_eq!(get("file?path=123").await["content"], "digits\n");
    assert_eq!(get("file?path=a+b%26c.txt").await["content"], "odd\n");
    assert_eq!(get("file?path=src/main.rs&startLine=2").await["content"], "// source text\n");
    assert_eq!(get("files?path=src").await["items"][0]["path"], "src/main.rs");
    assert_eq!(get("search?query=SOURCE&path=&ignoreCase=true").await["items"][0]["line"], 2);
    for git in ["status", "diff"] {
        let (_, ack) = outcome(raw(&format!("GET /api/client/git/{git}"), Value::Null)).await;
        assert_eq!(ack["error"]["reason"], "git.no_repository");
    }
    assert_eq!(
        admin(&format!("POST /api/grants/{}/revoke", id(&grant, "id")), Value::Null).await["status"],
        "revoked"
    );

    assert_eq!(admin("GET /api/project", Value::Null).await["items"][0]["name"], "app");
    assert_eq!(admin("GET /api/agents", Value::Null).await["items"][1]["level"], "ask_before_read");
    assert_eq!(admin("GET /api/audit", Value::Null).await["items"][0]["action"], "grant.revoke");
    assert!(
        admin("POST /api/emergency-disconnect", Value::Null).await["disconnectedAt"].is_number()
    );
    assert!(
        admin("DELETE /api/emergency-disconnect", Value::Null).await["disconnectedAt"].is_null()
    );
    let client_id = id(&identity, "clientId");
    let rotated =
        admin(&format!("POST /api/adapter-identities/{client_id}/rotate"), Value::Null).await;
    assert_ne!(rotated["clientSecret"], identity["clientSecret"]);
    admin(&format!("POST /api/adapter-identities/{client_id}/revoke"), Value::Null).await;
    let identities = admin("GET /api/adapter-identities", Value::Null).await;
    assert_eq!(identities["items"][1]["revoked"], true);
    assert!(!identities.to_string().contains("abs_"));
}

#[tokio::test]
async fn each_door_checks_the_caller_before_the_input() {
    let sharing = Sharing::new().await;
    let identity = json!(sharing.identity);
    let ping = json!({ "jsonrpc": "2.0", "id": 1, "method": "ping" });
    let status = async |request: RequestBuilder| {
        request
            .header("accept", "application/json, text/event-stream")
            .send()
            .await
            .unwrap()
            .status()
            .as_u16()
    };
    for (route, body, for_client, expected) in [
        ("POST /mcp", ping, true, 200),
        ("POST /api/client/messages", json!([]), true, 400),
        ("GET /api/client/file?path=a&startLine=x", Value::Null, true, 400),
        ("POST /api/grants/%FF/revoke", Value::Null, false, 400),
        ("GET /api/audit", Value::Null, false, 200),
    ] {
        let plain = || request(&sharing, route, &body);
        let (client, admin) =
            (|| as_client(plain(), &identity), || plain().bearer_auth(&sharing.admin().token));
        let right = || if for_client { client() } else { admin() };
        assert_eq!(status(plain()).await, 401, "{route}");
        assert_eq!(status(if for_client { admin() } else { client() }).await, 403, "{route}");
        assert_eq!(status(right().header("origin", "http://evil.example")).await, 403, "{route}");
        assert_eq!(status(right().header("host", "evil.example")).await, 403, "{route}");
        assert_eq!(status(right()).await, expected, "{route}");
    }
    sharing.call(RevokePairing { client_id: sharing.identity.pairing.client_id }).await;
    for (method, params) in
        [("tools/list", json!({})), ("tools/call", json!({ "name": "agentbridge_register" }))]
    {
        let body = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
        assert_eq!(status(as_client(request(&sharing, "POST /mcp", &body), &identity)).await, 401);
    }
    for route in ["GET /api/client/nothing", "GET /api/emergency-disconnect"] {
        let (status, ack) = outcome(request(&sharing, route, &Value::Null)).await;
        assert_eq!((status, &ack["error"]["code"]), (404, &json!("unknown_operation")));
    }
}
