//! Keeps other sites away from the server, and the page away from other sites.

use axum::extract::{Request, State};
use axum::http::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, HOST, ORIGIN, X_CONTENT_TYPE_OPTIONS,
};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::Response;

use super::http::BadRequest;
use super::http::HttpError;

const OWN_HOSTS: [&str; 3] = ["127.0.0.1", "localhost", "[::1]"];

/// Passes on the requests that come from the map's own page, or from a program on this machine.
pub async fn admit(
    State(policy): State<HeaderValue>,
    request: Request,
    next: Next,
) -> Result<Response, HttpError> {
    if let Some(cause) = objection(request.headers(), request.uri().path()) {
        return Err(HttpError::new(StatusCode::FORBIDDEN, cause));
    }
    let mut response = next.run(request).await;
    response.headers_mut().extend([
        (CONTENT_SECURITY_POLICY, policy),
        (X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff")),
        (CACHE_CONTROL, HeaderValue::from_static("no-store")),
    ]);
    Ok(response)
}

/// The host may have any port, so that a tunnel works. The origin must have the same one.
fn objection(headers: &HeaderMap, path: &str) -> Option<&'static str> {
    let host = headers.get(HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
    let is_own =
        |host: Authority| OWN_HOSTS.iter().any(|own| host.host().eq_ignore_ascii_case(own));
    if host.contains('@') || !host.parse().is_ok_and(is_own) {
        return Some(
            "the Host header does not name this machine\nhint: use 127.0.0.1 or localhost",
        );
    }
    let own_origin = format!("http://{host}");
    let foreign = headers.get_all(ORIGIN).iter().any(|origin| *origin != own_origin);
    // Browsers send no Origin when another site embeds an address. A link to the page is fine.
    let site = headers.get("sec-fetch-site").filter(|_| path != "/");
    let embedded = site.is_some_and(|site| site != "same-origin" && site != "none");
    (foreign || embedded).then_some("the request comes from another site")
}

/// The policy that lets the page load nothing from elsewhere but pictures from the host of `tiles`.
pub fn content_policy(tiles: &str) -> Result<HeaderValue, BadRequest> {
    let policy = || {
        let (scheme, rest) = tiles.split_once("://")?;
        let host = rest.split('/').next()?.replace("{s}", "*");
        let is_plain = host.chars().all(|c| c.is_ascii_alphanumeric() || "*.:-".contains(c));
        let is_template = ["{z}", "{x}", "{y}"].iter().all(|key| rest.contains(key));
        (matches!(scheme, "http" | "https") && is_plain && is_template).then_some(())?;
        HeaderValue::try_from(format!(
            "default-src 'self'; img-src 'self' data: {scheme}://{host}; \
             base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
        ))
        .ok()
    };
    policy().ok_or_else(|| {
        BadRequest(format!(
            "--tiles must be an http or https URL with {{z}}, {{x}} and {{y}}: {tiles}"
        ))
    })
}
