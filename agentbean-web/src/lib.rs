//! The AgentBean web UI, embedded in your binary.
//!
//! The UI talks to the hub's public API on its own origin, so mount [`router`] as the fallback of
//! the router that serves `/api/v1`.
//!
//! ```
//! use axum::{Router, routing::get};
//!
//! let hub = Router::new().route("/health", get(async || "ok"));
//! let app: Router = hub.fallback_service(agentbean_web::router());
//! ```

mod assets;

use axum::{
    Router,
    http::{HeaderMap, HeaderName, StatusCode, Uri, header},
    response::{IntoResponse, Response},
    routing::get,
};

/// The page runs only its own files and talks only to its own origin, whatever a message holds.
const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
    img-src 'self'; font-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; \
    frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'";

const SECURITY_HEADERS: [(HeaderName, &str); 5] = [
    (header::CONTENT_SECURITY_POLICY, CONTENT_SECURITY_POLICY),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::X_FRAME_OPTIONS, "DENY"),
    (header::REFERRER_POLICY, "no-referrer"),
    (HeaderName::from_static("cross-origin-opener-policy"), "same-origin"),
];

/// Serves the UI's files, and its page at every other path outside `/api/` and `/assets/`.
pub fn router() -> Router {
    Router::new().fallback_service(get(serve))
}

async fn serve(uri: Uri, request: HeaderMap) -> Response {
    let path = uri.path().trim_start_matches('/');
    let is_page = !path.starts_with("api/") && !path.starts_with(assets::HASHED);
    let response = assets::respond(path, &request)
        .or_else(|| is_page.then(|| assets::respond("index.html", &request)).flatten())
        .unwrap_or_else(|| (StatusCode::NOT_FOUND, "not found").into_response());
    (SECURITY_HEADERS, response).into_response()
}
