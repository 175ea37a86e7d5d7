//! The embedded files, with their types, lifetimes and compressed forms.

use axum::{
    http::{HeaderMap, header},
    response::{IntoResponse, Response},
};
use include_dir::{Dir, include_dir};

static FILES: Dir<'_> = include_dir!("$AGENTBEAN_WEB_ASSETS");

/// The folder of files whose names hold a hash of their content.
pub(crate) const HASHED: &str = "assets/";

/// Content codings with their file extensions, best first.
const CODINGS: [(&str, &str); 2] = [("br", "br"), ("gzip", "gz")];

/// The file at `path`, in the smallest form that the request accepts.
pub(crate) fn respond(path: &str, request: &HeaderMap) -> Option<Response> {
    let plain = FILES.get_file(path)?;
    let lifetime =
        if path.starts_with(HASHED) { "public, max-age=31536000, immutable" } else { "no-cache" };
    let headers = [
        (header::CONTENT_TYPE, content_type(path)),
        (header::CACHE_CONTROL, lifetime),
        (header::VARY, "accept-encoding"),
    ];
    let compressed = CODINGS.iter().filter(|(coding, _)| accepts(request, coding)).find_map(
        |(coding, extension)| Some((*coding, FILES.get_file(format!("{path}.{extension}"))?)),
    );
    Some(match compressed {
        Some((coding, file)) => {
            (headers, [(header::CONTENT_ENCODING, coding)], file.contents()).into_response()
        }
        None => (headers, plain.contents()).into_response(),
    })
}

fn accepts(request: &HeaderMap, coding: &str) -> bool {
    let lines = request.get_all(header::ACCEPT_ENCODING).iter();
    lines.filter_map(|line| line.to_str().ok()).flat_map(|line| line.split(',')).any(|offer| {
        let mut parts = offer.split(';').map(str::trim);
        parts.next().is_some_and(|name| name.eq_ignore_ascii_case(coding))
            && !parts.any(|part| part.strip_prefix("q=").is_some_and(|q| q.parse() == Ok(0.0)))
    })
}

fn content_type(path: &str) -> &'static str {
    match path.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("txt") => "text/plain; charset=utf-8",
        Some("svg") => "image/svg+xml",
        Some("woff2") => "font/woff2",
        _ => "application/octet-stream",
    }
}
