//! Calls over HTTP.

use std::{sync::Arc, time::Duration};

use agentbean_contracts::{
    Ack, CLIENT_ID_HEADER, ClientId, Effect, Id, Operation, Page, Paging, limits::MAX_PAGE,
};
use reqwest::{Method, RequestBuilder, Url, header::CONTENT_TYPE, redirect::Policy};
use secrecy::{ExposeSecret, SecretString};
use serde::de::DeserializeOwned;

use crate::Error;

/// How long one attempt at a call may take.
pub(crate) const TIMEOUT: Duration = Duration::from_secs(30);

/// The pauses before each further attempt at a call that got no answer.
const RETRIES: [Duration; 2] = [Duration::from_millis(50), Duration::from_millis(400)];

/// A hub's address and a credential. Clones share their connections.
#[derive(Debug, Clone)]
pub struct Client {
    http: reqwest::Client,
    url: Arc<str>,
    token: SecretString,
    client_id: Option<ClientId>,
}

impl Client {
    /// A client of the hub at `url`, such as `http://127.0.0.1:4100`. Nothing is sent yet.
    pub fn new(url: &str, token: &str) -> Result<Self, Error> {
        let unusable = |why: &str| Error::Settings(format!("the hub's address {url:?} {why}"));
        let parsed = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let parsed = parsed.ok_or_else(|| unusable("must look like http://127.0.0.1:4100"))?;
        if parsed.scheme() == "https" && !cfg!(feature = "tls") {
            return Err(unusable("needs TLS; turn on the feature `tls` of agentbean-client"));
        }
        let token = token.trim();
        if !token.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Error::Settings(
                "the token holds spaces or characters outside ASCII; copy it again".into(),
            ));
        }

        let mut http = reqwest::Client::builder().redirect(Policy::none()).http1_only();
        // A proxy must never see the token of a hub on this machine.
        if matches!(parsed.host_str(), Some("127.0.0.1" | "[::1]" | "localhost")) {
            http = http.no_proxy();
        }
        // Loading the system's certificates would be most of a command's run time.
        #[cfg(feature = "tls")]
        if parsed.scheme() == "http" {
            http = http.tls_certs_only([]);
        }
        let http = http.build().map_err(|error| unusable(&format!("cannot be used: {error}")))?;
        Ok(Self {
            http,
            url: parsed.as_str().trim_end_matches('/').into(),
            token: token.into(),
            client_id: None,
        })
    }

    /// A client that acts as a paired agent. It makes calls over HTTP, and has no event stream.
    pub fn paired(url: &str, client_id: ClientId, secret: &str) -> Result<Self, Error> {
        Ok(Self { client_id: Some(client_id), ..Self::new(url, secret)? })
    }

    /// The hub's address, with no slash at its end.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// Calls an operation. If no answer comes it tries twice more; a write happens at most once.
    pub async fn call<O: Operation>(&self, input: O) -> Result<O::Output, Error> {
        let key = idempotency_key::<O>();
        Ok(self.post(O::NAME, serde_json::to_vec(&input)?, key).await?.into_result()?)
    }

    /// Calls an operation by name with JSON as it is given, and returns the hub's whole answer.
    pub async fn call_json(
        &self,
        operation: &str,
        input: Vec<u8>,
    ) -> Result<Ack<serde_json::Value>, Error> {
        self.post(operation, input, Some(new_key())).await
    }

    /// Every item of a list. `input` makes the call for one page.
    pub async fn all<O, T>(&self, input: impl Fn(Paging) -> O) -> Result<Vec<T>, Error>
    where
        O: Operation<Output = Page<T>>,
    {
        let (mut items, mut cursor) = (Vec::new(), None);
        loop {
            let page = self.call(input(Paging { cursor, limit: Some(MAX_PAGE) })).await?;
            items.extend(page.items);
            cursor = page.next_cursor;
            if cursor.is_none() {
                return Ok(items);
            }
        }
    }

    async fn post<T: DeserializeOwned>(
        &self,
        operation: &str,
        input: Vec<u8>,
        key: Option<String>,
    ) -> Result<Ack<T>, Error> {
        let mut pauses = RETRIES.into_iter();
        loop {
            let mut request =
                self.request(Method::POST, operation).header(CONTENT_TYPE, "application/json");
            if let Some(key) = &key {
                request = request.header("idempotency-key", key);
            }
            let sent =
                async { request.timeout(TIMEOUT).body(input.clone()).send().await?.bytes().await };
            match (sent.await, pauses.next()) {
                (Ok(answer), _) => return Ok(serde_json::from_slice(&answer)?),
                (Err(_), Some(pause)) => tokio::time::sleep(pause).await,
                (Err(error), None) => return Err(self.unreachable(&error)),
            }
        }
    }

    pub(crate) fn request(&self, method: Method, name: &str) -> RequestBuilder {
        // The name is one segment of the path, whatever it holds.
        let name = name
            .replace('%', "%25")
            .replace('/', "%2F")
            .replace('\\', "%5C")
            .replace('?', "%3F")
            .replace('#', "%23");
        let request = self
            .http
            .request(method, format!("{}/api/v1/{name}", self.url))
            .bearer_auth(self.token.expose_secret());
        match self.client_id {
            Some(id) => request.header(CLIENT_ID_HEADER, id.text().as_str()),
            None => request,
        }
    }

    pub(crate) fn unreachable(&self, error: &(dyn std::error::Error + 'static)) -> Error {
        let root =
            std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error);
        Error::Unreachable { url: self.url.to_string(), cause: root.to_string() }
    }
}

pub(crate) fn idempotency_key<O: Operation>() -> Option<String> {
    (O::EFFECT == Effect::Write).then(new_key)
}

fn new_key() -> String {
    uuid::Uuid::now_v7().simple().to_string()
}
