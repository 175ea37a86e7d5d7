//! Where a request comes from, and which token it bears.

use std::time::Duration;

use agentbean_contracts::{CLIENT_ID_HEADER, ErrorCode};
use axum::http::{HeaderMap, HeaderName, HeaderValue, Uri, header, uri::Authority};
use cookie::{Cookie, SameSite};

use crate::{
    Hub, Settings,
    auth::TokenHash,
    error::{Error, Result},
};

/// A request whose `Host` and `Origin` are this hub's.
pub(super) struct Caller<'r> {
    headers: &'r HeaderMap,
    host: Authority,
}

fn text(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

impl<'r> Caller<'r> {
    /// `Host` stops a hostile name that resolves to loopback. `Origin` stops any other page from using
    /// the browser's cookie, even a page on another port of this machine.
    pub(super) fn check(headers: &'r HeaderMap, settings: &Settings) -> Result<Self> {
        let public = || settings.public_origins.iter().map(String::as_str);
        let is_at = |origin: &str, host: &Authority| {
            origin.split_once("://").is_some_and(|(_, at)| host == at)
        };
        let host = text(headers, header::HOST).and_then(|host| host.parse::<Authority>().ok());
        let host = host
            .filter(|host| is_loopback(host.host()) || public().any(|origin| is_at(origin, host)));
        let host = host.ok_or_else(|| {
            Error::new(
                ErrorCode::Forbidden,
                "this hub does not answer to that host name; use 127.0.0.1",
            )
        })?;
        let is_ours = |origin: &str| {
            public().any(|ours| ours == origin)
                || (is_loopback(host.host()) && is_at(origin, &host))
        };
        if !text(headers, header::ORIGIN).is_none_or(is_ours) {
            return Err(Error::new(
                ErrorCode::Forbidden,
                "pages of other sites cannot call this hub; use its own address",
            ));
        }
        Ok(Self { headers, host })
    }

    /// A paired agent's secret if the request names a client, and otherwise as [`token`](Self::token).
    pub(super) async fn any_token(&self, hub: &Hub, uri: &Uri) -> Result<Option<TokenHash>> {
        let Some(id) = text(self.headers, HeaderName::from_static(CLIENT_ID_HEADER)) else {
            return Ok(self.token(uri));
        };
        match (id.trim().parse(), self.bearer()) {
            (Ok(id), Some(secret)) => {
                Box::pin(hub.secrets().token(hub.database(), id, secret)).await
            }
            _ => Ok(None),
        }
    }

    fn bearer(&self) -> Option<&str> {
        let (scheme, token) = text(self.headers, header::AUTHORIZATION)?.split_once(' ')?;
        scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
    }

    /// The bearer token, or else the session whose halves are the cookie and the page's key.
    pub(super) fn token(&self, uri: &Uri) -> Option<TokenHash> {
        if self.headers.contains_key(header::AUTHORIZATION) {
            return self.bearer().map(TokenHash::of);
        }
        let page_key = uri.query()?.split('&').find_map(|pair| pair.strip_prefix("pageKey="))?;
        // Other programs on this host may have set cookies that are not ASCII.
        let cookies = String::from_utf8_lossy(self.headers.get(header::COOKIE)?.as_bytes());
        let name = self.cookie_name();
        Cookie::split_parse(cookies)
            .flatten()
            .find(|cookie| cookie.name() == name)
            .map(|cookie| TokenHash::of(&[cookie.value(), page_key].concat()))
    }

    /// A `Set-Cookie` value that keeps this session, or forgets the one there is.
    pub(super) fn session_cookie(
        &self,
        token: Option<String>,
        lifetime: Duration,
    ) -> Result<HeaderValue> {
        let lifetime = if token.is_some() { lifetime } else { Duration::ZERO };
        let cookie = Cookie::build((self.cookie_name(), token.unwrap_or_default()))
            .path("/api/v1")
            .http_only(true)
            .same_site(SameSite::Strict)
            .secure(
                text(self.headers, header::ORIGIN)
                    .is_some_and(|origin| origin.starts_with("https:")),
            )
            .max_age(lifetime.try_into().map_err(Error::internal)?);
        cookie.to_string().try_into().map_err(Error::internal)
    }

    /// Browsers share cookies between ports, so two hubs on one machine need two names.
    fn cookie_name(&self) -> String {
        format!("agentbean_{}", self.host.port_u16().unwrap_or_default())
    }
}

fn is_loopback(host: &str) -> bool {
    host == "127.0.0.1" || host == "[::1]" || host.eq_ignore_ascii_case("localhost")
}
