//! The checks on every request: the `Host`, the `Origin` and the token. And the headers on every response.

use axum::extract::{Query, Request, State};
use axum::http::header::{self, AsHeaderName};
use axum::http::{HeaderName, HeaderValue, Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use serde::Deserialize;
use tieline_core::{Code, Refusal};
use tieline_engine::requests::SaveExpiries;

use super::Refused;
use super::keys::cookie_for;
use crate::hub::Hub;

const HOSTS: [&str; 2] = ["127.0.0.1", "localhost"];
/// The longest that browsers keep a cookie.
const COOKIE_DAYS: u32 = 400;

/// Inline styles are allowed because xterm.js colours its cells with them. No script is.
const HEADERS: [(&str, &str); 5] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; \
         font-src 'self'; connect-src 'self'; manifest-src 'self'; base-uri 'none'; form-action 'none'; \
         frame-ancestors 'none'",
    ),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    // Not `no-referrer`, under which a browser may send `Origin: null` to us too.
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
];

#[derive(Clone)]
pub(super) struct Gate {
    pub hub: Hub,
    pub port: u16,
}

#[derive(Deserialize)]
struct SignIn {
    token: Option<String>,
    code: Option<String>,
}

pub(super) async fn admit(State(gate): State<Gate>, request: Request, next: Next) -> Response {
    let is_api = request.uri().path().starts_with("/api/");
    if let Err(refusal) = check_source(&gate, &request) {
        return Refused(refusal).into_response();
    }
    let now = jiff::Timestamp::now().as_millisecond();
    let code = if is_api { None } else { sign_in(&request).and_then(|it| it.code) };
    if let Some(token) = code.and_then(|code| gate.hub.site.keys.redeem(&code, now)) {
        return Redirect::to(&format!("/?token={token}")).into_response();
    }
    let admitted = check_token(&gate, &request, is_api, now);
    if let Some(expiries) = gate.hub.site.keys.take_changes() {
        gate.hub.tell(SaveExpiries(expiries));
    }
    match admitted {
        Ok(cookie) => {
            let mut response = next.run(request).await;
            response.headers_mut().extend(cookie.map(|cookie| (header::SET_COOKIE, cookie)));
            response
        }
        // A person will read this one, in their browser.
        Err(refusal) if !is_api => (StatusCode::UNAUTHORIZED, refusal.to_string()).into_response(),
        Err(refusal) => Refused(refusal).into_response(),
    }
}

pub(super) async fn harden(mut response: Response) -> Response {
    let headers = response.headers_mut();
    headers.extend(
        HEADERS.map(|(name, value)| (HeaderName::from_static(name), HeaderValue::from_static(value))),
    );
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    response
}

fn check_source(gate: &Gate, request: &Request) -> Result<(), Refusal> {
    let host = text(request, header::HOST).unwrap_or_default();
    if !HOSTS.iter().any(|name| host == format!("{name}:{}", gate.port)) {
        return Err(forbidden("The request is addressed to another host."));
    }
    check_origin(request, &format!("http://{host}"))
}

pub(super) fn check_origin(request: &Request, own: &str) -> Result<(), Refusal> {
    // Browsers name the origin of all but a plain GET.
    let is_plain = request.method() == Method::GET && !request.headers().contains_key(header::UPGRADE);
    match request.headers().get(header::ORIGIN) {
        Some(origin) if origin == own => Ok(()),
        None if is_plain => Ok(()),
        _ => Err(forbidden("The request does not come from Tieline's own page.")),
    }
}

fn forbidden(cause: &str) -> Refusal {
    let next = "Open the page at the address that `tieline` or `tieline pair` gives.";
    Refusal::new(Code::Forbidden, cause, next)
}

pub(super) fn offered_tokens(request: &Request) -> impl Iterator<Item = &str> {
    /// Our protocol's name, and a token.
    const MOST_PROTOCOLS: usize = 2;
    let bearer = text(request, header::AUTHORIZATION).and_then(|value| value.strip_prefix("Bearer "));
    let protocols =
        text(request, header::SEC_WEBSOCKET_PROTOCOL).into_iter().flat_map(|list| list.split(','));
    bearer.into_iter().chain(protocols.take(MOST_PROTOCOLS)).map(str::trim)
}

/// Returns the cookie to set, if this request signs the browser in.
fn check_token(
    gate: &Gate,
    request: &Request,
    is_api: bool,
    now: i64,
) -> Result<Option<HeaderValue>, Refusal> {
    if offered_tokens(request).any(|token| gate.hub.site.keys.accept_token(token, now)) {
        return Ok(None);
    }
    if !is_api {
        let name = format!("tieline-{}=", gate.port);
        let offered = sign_in(request).and_then(|it| it.token);
        if let Some(token) = offered.filter(|token| gate.hub.site.keys.accept_token(token, now)) {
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
        if ours.any(|cookie| gate.hub.site.keys.accept_cookie(cookie, now)) {
            return Ok(None);
        }
    }
    let cause = "This browser is not signed in to Tieline.";
    Err(Refusal::new(Code::SignedOut, cause, "Run `tieline` in a terminal."))
}

fn sign_in(request: &Request) -> Option<SignIn> {
    Query::try_from_uri(request.uri()).ok().map(|query| query.0)
}

pub(super) fn text(request: &Request, name: impl AsHeaderName) -> Option<&str> {
    request.headers().get(name)?.to_str().ok()
}
