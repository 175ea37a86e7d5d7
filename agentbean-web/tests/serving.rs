//! What a browser gets from the router.

use axum::{
    body::{Body, to_bytes},
    http::{HeaderMap, Request},
};
use tower::ServiceExt;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

async fn fetch(method: &str, path: &str, codings: &str) -> Outcome<(u16, HeaderMap, Vec<u8>)> {
    let request = Request::builder().method(method).uri(path).header("accept-encoding", codings);
    let response = agentbean_web::router().oneshot(request.body(Body::empty())?).await?;
    let (head, body) = response.into_parts();
    Ok((head.status.as_u16(), head.headers, to_bytes(body, usize::MAX).await?.into()))
}

#[tokio::test]
async fn app_routes_get_the_page_under_a_strict_policy() -> Outcome {
    for path in ["/", "/sign-in", "/team/channels/chn_1", "/../Cargo.toml"] {
        let (status, headers, body) = fetch("GET", path, "").await?;
        assert_eq!(status, 200, "{path}");
        assert!(body.starts_with(b"<!doctype html>"), "{path}");
        assert_eq!(headers["content-type"], "text/html; charset=utf-8");
        assert_eq!(headers["cache-control"], "no-cache");
        assert_eq!(headers["x-content-type-options"], "nosniff");
        assert_eq!(headers["referrer-policy"], "no-referrer");
        let policy = headers["content-security-policy"].to_str()?;
        assert!(policy.contains("default-src 'none'") && policy.contains("frame-ancestors 'none'"));
        assert!(!policy.contains("unsafe"));
    }
    Ok(())
}

#[tokio::test]
async fn hashed_files_are_immutable_and_compressed_as_asked() -> Outcome {
    let page = String::from_utf8(fetch("GET", "/", "").await?.2)?;
    let script = page.split('"').find(|part| part.ends_with(".js")).ok_or("no script")?;
    let plain = fetch("GET", script, "").await?.2;
    for (asked, expected) in [
        ("gzip, deflate, br", Some("br")),
        ("GZIP", Some("gzip")),
        ("br;q=0, gzip;q=0.5", Some("gzip")),
        ("identity", None),
    ] {
        let (_, headers, body) = fetch("GET", script, asked).await?;
        let coding = headers.get("content-encoding").map(|value| value.to_str()).transpose()?;
        assert_eq!(coding, expected, "{asked}");
        assert_eq!(body.len() < plain.len(), expected.is_some());
        assert_eq!(headers["content-type"], "text/javascript; charset=utf-8");
        assert!(headers["cache-control"].to_str()?.contains("immutable"));
    }
    Ok(())
}

#[tokio::test]
async fn the_page_never_stands_in_for_a_file_or_the_api() -> Outcome {
    assert_eq!(fetch("GET", "/assets/gone.js", "").await?.0, 404);
    assert_eq!(fetch("GET", "/api/v2/anything", "").await?.0, 404);
    assert_eq!(fetch("POST", "/", "").await?.0, 405);
    Ok(())
}
