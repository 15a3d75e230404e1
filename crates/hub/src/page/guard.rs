//! The checks on every request: the `Host`, the `Origin` and the token. And the headers on every response.

use axum::extract::{Query, Request, State};
use axum::http::header::{self, AsHeaderName};
use axum::http::{HeaderName, HeaderValue, Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use tieline_core::{Code, Refusal};

use super::keys::cookie_for;
use super::{Hub, Refused};

const HOSTS: [&str; 2] = ["127.0.0.1", "localhost"];
/// The longest that browsers keep a cookie.
const COOKIE_DAYS: u32 = 400;

/// Inline styles are allowed because xterm.js colours its cells with them. No script is.
const HEADERS: [(&str, &str); 5] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; \
         font-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    // Not `no-referrer`, under which a browser may send `Origin: null` to us too.
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
];

#[derive(Deserialize)]
struct SignIn {
    token: String,
}

pub(super) async fn admit(State(hub): State<Hub>, request: Request, next: Next) -> Response {
    let is_api = request.uri().path().starts_with("/api/");
    let admitted = check_source(&hub, &request).and_then(|()| check_token(&hub, &request, is_api));
    let mut response = match admitted {
        Ok(cookie) => {
            let mut response = next.run(request).await;
            response.headers_mut().extend(cookie.map(|cookie| (header::SET_COOKIE, cookie)));
            response
        }
        // A person will read this one, in their browser.
        Err(refusal) if !is_api && refusal.code == Code::SignedOut => {
            (StatusCode::UNAUTHORIZED, refusal.to_string()).into_response()
        }
        Err(refusal) => Refused(refusal).into_response(),
    };
    let headers = response.headers_mut();
    headers.extend(
        HEADERS.map(|(name, value)| (HeaderName::from_static(name), HeaderValue::from_static(value))),
    );
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    response
}

fn check_source(hub: &Hub, request: &Request) -> Result<(), Refusal> {
    let forbidden = |cause| Err(Refusal::new(Code::Forbidden, cause, "Open the page with `tieline`."));
    let host = text(request, header::HOST).unwrap_or_default();
    if !HOSTS.iter().any(|name| host == format!("{name}:{}", hub.port)) {
        return forbidden("The request is addressed to another host.");
    }
    // Browsers name the origin of all but a plain GET.
    let is_plain = request.method() == Method::GET && !request.headers().contains_key(header::UPGRADE);
    match request.headers().get(header::ORIGIN) {
        Some(origin) if *origin == format!("http://{host}") => Ok(()),
        None if is_plain => Ok(()),
        _ => forbidden("The request does not come from Tieline's own page."),
    }
}

/// Returns the cookie to set, if this request signs the browser in.
fn check_token(hub: &Hub, request: &Request, is_api: bool) -> Result<Option<HeaderValue>, Refusal> {
    let bearer = text(request, header::AUTHORIZATION).and_then(|value| value.strip_prefix("Bearer "));
    let protocols =
        text(request, header::SEC_WEBSOCKET_PROTOCOL).into_iter().flat_map(|list| list.split(','));
    if bearer.into_iter().chain(protocols).any(|token| hub.keys.accept_token(token.trim())) {
        return Ok(None);
    }
    if !is_api {
        let name = format!("tieline-{}=", hub.port);
        let offered = Query::<SignIn>::try_from_uri(request.uri()).ok().map(|query| query.0.token);
        if let Some(token) = offered.filter(|token| hub.keys.accept_token(token)) {
            let lifetime = COOKIE_DAYS * 24 * 60 * 60;
            let cookie = format!(
                "{name}{}; Path=/; Max-Age={lifetime}; HttpOnly; SameSite=Strict",
                cookie_for(&token)
            );
            return Ok(cookie.try_into().ok());
        }
        let cookies =
            request.headers().get(header::COOKIE).map(|all| String::from_utf8_lossy(all.as_bytes()));
        let mut ours =
            cookies.iter().flat_map(|all| all.split(';')).filter_map(|one| one.trim().strip_prefix(&name));
        if ours.any(|cookie| hub.keys.accept_cookie(cookie)) {
            return Ok(None);
        }
    }
    Err(Refusal::new(
        Code::SignedOut,
        "This browser is not signed in to Tieline.",
        "Run `tieline` in a terminal.",
    ))
}

fn text(request: &Request, name: impl AsHeaderName) -> Option<&str> {
    request.headers().get(name)?.to_str().ok()
}
