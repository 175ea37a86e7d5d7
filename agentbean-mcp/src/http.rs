//! The tools over Streamable HTTP.

use std::{convert::Infallible, fmt::Display, sync::Arc};

use agentbean_contracts::limits::REQUEST_BYTES;
use bytes::Bytes;
use http::{Request, Response};
use http_body::Body;
use rmcp::transport::streamable_http_server::{
    StreamableHttpServerConfig, StreamableHttpService, session::never::NeverSessionManager,
};
use tokio_util::sync::CancellationToken;

use crate::gateway::{Backend, Server};

/// Answers MCP requests over HTTP. It keeps no sessions, and answers in plain JSON.
///
/// It checks no credential and no `Host` or `Origin` header. Whoever mounts it must check all
/// three first.
#[derive(Clone)]
pub struct HttpService {
    config: StreamableHttpServerConfig,
    sessions: Arc<NeverSessionManager>,
}

impl HttpService {
    /// A service whose calls in progress end when `stopped` is cancelled.
    pub fn new(stopped: CancellationToken) -> Self {
        let config = StreamableHttpServerConfig::default()
            .disable_allowed_hosts()
            .with_legacy_session_mode(false)
            .with_json_response(true)
            .with_max_request_body_bytes(REQUEST_BYTES)
            .with_cancellation_token(stopped);
        Self { config, sessions: Arc::default() }
    }

    /// Answers one request for the caller that `backend` is bound to. Dropping the future drops the
    /// backend's call.
    pub async fn handle<B>(
        &self,
        backend: Arc<dyn Backend>,
        request: Request<B>,
    ) -> Response<impl Body<Data = Bytes, Error = Infallible> + Send + use<B>>
    where
        B: Body + Send + 'static,
        B::Error: Display,
    {
        let server = move || Ok(Server::new(backend.clone()));
        StreamableHttpService::new(server, self.sessions.clone(), self.config.clone())
            .handle(request)
            .await
    }
}
