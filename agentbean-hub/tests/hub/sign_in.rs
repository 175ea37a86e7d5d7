use std::time::Duration;

use agentbean_client::Client;
use agentbean_contracts::*;
use agentbean_testkit::hub::{TestHub, next_update};
use serde_json::json;

use crate::world::*;

/// A browser that has signed in with a new link.
struct Browser {
    code: String,
    set_cookie: String,
    page_key: String,
}

impl Browser {
    async fn new(hub: &TestHub) -> Self {
        let code = hub.client().call(CreateSignInLink {}).await.unwrap().code;
        let response = post(hub, "auth:sign-in")
            .body(json!({ "code": code }).to_string())
            .send()
            .await
            .unwrap();
        let set_cookie = response.headers()["set-cookie"].to_str().unwrap().to_owned();
        let ack: Ack<SignedIn> = serde_json::from_slice(&response.bytes().await.unwrap()).unwrap();
        Self { code, set_cookie, page_key: ack.data.unwrap().page_key }
    }

    fn cookie(&self) -> &str {
        self.set_cookie.split(';').next().unwrap()
    }

    fn token(&self) -> String {
        [self.cookie().split_once('=').unwrap().1, &self.page_key].concat()
    }

    fn whoami(&self, hub: &TestHub) -> reqwest::RequestBuilder {
        post(hub, &format!("auth:whoami?pageKey={}", self.page_key))
            .header("cookie", format!("other=1; {}", self.cookie()))
    }
}

#[tokio::test]
async fn a_link_works_once_and_leaves_a_cookie_that_scripts_cannot_read() {
    let hub = TestHub::start().await.unwrap();
    let browser = Browser::new(&hub).await;
    assert!(
        browser.set_cookie.contains("HttpOnly") && browser.set_cookie.contains("SameSite=Strict")
    );
    assert_eq!(outcome(browser.whoami(&hub)).await.1["data"]["teamId"], json!(hub.admin().team_id));
    // This is all that a server on another port of the host can learn.
    for path in ["auth:whoami", "auth:whoami?pageKey="] {
        assert_eq!(outcome(post(&hub, path).header("cookie", browser.cookie())).await.0, 401);
    }

    for code in [&browser.code, &hub.admin().token, &browser.token()] {
        assert_eq!(
            outcome(post(&hub, "auth:sign-in").body(json!({ "code": code }).to_string())).await.0,
            401
        );
    }
}

#[tokio::test]
async fn links_and_sessions_expire() {
    let hub =
        TestHub::start_with(|settings| settings.link_lifetime = Duration::ZERO).await.unwrap();
    let link = hub.client().call(CreateSignInLink {}).await.unwrap();
    assert_eq!(
        code(hub.client().call(SignIn { code: link.code }).await),
        ErrorCode::Unauthenticated
    );

    let hub =
        TestHub::start_with(|settings| settings.session_lifetime = Duration::ZERO).await.unwrap();
    assert_eq!(outcome(Browser::new(&hub).await.whoami(&hub)).await.0, 401);
}

#[tokio::test]
async fn signing_out_or_replacing_a_token_closes_its_sockets() {
    let hub = TestHub::start().await.unwrap();
    let browser = Client::new(hub.url(), &Browser::new(&hub).await.token()).unwrap();
    let mut sockets =
        [&browser, hub.client()].map(|client| client.connect(hub.admin().team_id, None).1);
    for events in &mut sockets {
        events.connected().await.unwrap();
    }

    browser.call(SignOut {}).await.unwrap();
    assert_eq!(code(hub.client().call(SignOut {}).await), ErrorCode::InvalidInput);
    let same_account = hub.hub().set_admin_token("a-new-token-of-enough-length").await.unwrap();
    assert_eq!(same_account.user_id, hub.admin().user_id);
    for events in &mut sockets {
        let ending = next_update(events, |_| None::<()>).await.unwrap_err();
        assert_eq!(
            ending.downcast_ref::<agentbean_client::Error>().unwrap().code(),
            Some(ErrorCode::Unauthenticated)
        );
    }
}

#[tokio::test]
async fn other_sites_and_host_names_are_refused_even_with_a_cookie() {
    let hub = TestHub::start_with(|settings| {
        settings.public_origins = vec!["https://hub.example".into()]
    })
    .await
    .unwrap();
    let browser = Browser::new(&hub).await;
    let whoami = || browser.whoami(&hub);
    assert_eq!(outcome(whoami().header("origin", hub.url())).await.0, 200);
    for origin in ["https://other.example", "http://127.0.0.1:1", "null"] {
        assert_eq!(outcome(whoami().header("origin", origin)).await.0, 403, "{origin}");
    }
    let named =
        |host| post(&hub, "auth:whoami").bearer_auth(&hub.admin().token).header("host", host);
    assert_eq!(outcome(named("rebound.example")).await.0, 403);
    assert_eq!(outcome(named("hub.example").header("origin", "https://hub.example")).await.0, 200);

    let socket = reqwest::Client::builder().no_proxy().build().unwrap().get(format!(
        "{}/api/v1/socket?pageKey={}",
        hub.url(),
        browser.page_key
    ));
    assert_eq!(
        outcome(
            socket.header("cookie", browser.cookie()).header("origin", "https://other.example")
        )
        .await
        .0,
        403
    );
}

#[tokio::test]
async fn no_secret_is_stored() {
    let hub = TestHub::start().await.unwrap();
    let browser = Browser::new(&hub).await;
    let device = RegisterDevice { team_id: hub.admin().team_id, name: "laptop".into() };
    let device = hub
        .client()
        .call_json(RegisterDevice::NAME, json!(device).to_string().into())
        .await
        .unwrap()
        .data
        .unwrap();

    let files = ["db", "db-wal"]
        .map(|extension| std::fs::read(hub.database().with_extension(extension)).unwrap());
    let stored = String::from_utf8_lossy(&files.concat()).into_owned();
    assert!(stored.contains("laptop"));
    for secret in
        [&hub.admin().token, &browser.page_key, &browser.code, device["token"].as_str().unwrap()]
    {
        assert!(!stored.contains(secret));
    }
}
