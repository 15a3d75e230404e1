//! The routes that devices have, and the checks before them.

use axum::extract::rejection::JsonRejection;
use axum::extract::{DefaultBodyLimit, FromRequest, Request, State};
use axum::http::{HeaderMap, header};
use axum::middleware::{Next, from_fn, from_fn_with_state, map_response};
use axum::response::Response;
use axum::routing::{get, post, put};
use axum::{Extension, Json, Router};
use serde_json::Value;
use tieline_core::{BODY_LIMIT, Code, Refusal};
use tieline_engine::DeviceSession;
use tieline_engine::requests::{Authenticate, DescribeDevice, PairDevice, Subscribe};
use tieline_protocol::{Command, DeviceRole, OwnDevice, PairRequest, Paired, Subscription};

use super::roles;
use crate::page::{self, Answer, Hub, Refused, artifacts, assets, channel, events, files, guard, terminals};
use crate::push;

/// The most bytes that a pairing request or a subscription may have.
const SMALL_BODY: usize = 4096;
/// A message and the editor's form of it, with each byte spelled as six.
const CALL_BODY: usize = 12 * BODY_LIMIT;

/// `proxy` is the origin of the person's proxy, if one is in front.
pub(super) fn all(hub: Hub, proxy: Option<String>) -> Router {
    let for_control = Router::new()
        .route("/api/files", get(files::find))
        .route("/api/uploads", post(files::upload))
        .route_layer(from_fn(require_control));
    let for_paired = Router::new()
        .route("/api/call", post(call).layer(DefaultBodyLimit::max(CALL_BODY)))
        .route("/api/events", get(events::stream))
        .route("/api/terminals/{id}", get(terminals::view))
        .route("/api/channels/{id}", post(channel::receive))
        .route("/api/artifacts/{id}", get(artifacts::serve))
        .route("/api/device", get(own_device))
        .route("/api/push", put(subscribe))
        .merge(for_control)
        .route_layer(from_fn_with_state(hub.clone(), admit));
    // The page's files hold no secret, and a device needs them in order to pair.
    for_paired
        .route("/api/pair", post(pair))
        .fallback(get(assets::serve))
        .layer(DefaultBodyLimit::max(SMALL_BODY))
        .layer(from_fn_with_state(proxy, check_origin))
        .layer(map_response(guard::harden))
        .with_state(hub)
}

/// Any name may lead here: a token is kept by its origin, so a page under another name has none.
async fn check_origin(
    State(proxy): State<Option<String>>,
    request: Request,
    next: Next,
) -> Result<Response, Refused> {
    let direct = || format!("https://{}", guard::text(&request, header::HOST).unwrap_or_default());
    guard::check_origin(&request, &proxy.unwrap_or_else(direct))?;
    Ok(next.run(request).await)
}

async fn admit(State(hub): State<Hub>, mut request: Request, next: Next) -> Result<Response, Refused> {
    let tokens: Vec<String> = guard::offered_tokens(&request).map(str::to_owned).collect();
    let session = hub.run(Authenticate(tokens)).await?;
    request.extensions_mut().insert(session.clone());
    // A request whose body is still on its way must not outlive a revocation.
    let response = session.allowed.run_until_cancelled(next.run(request)).await;
    Ok(response.ok_or_else(|| {
        Refusal::new(Code::HubUnreachable, "The hub cut this device's connection.", "Try again.")
    })?)
}

async fn require_control(
    Extension(session): Extension<DeviceSession>,
    request: Request,
    next: Next,
) -> Result<Response, Refused> {
    roles::require(session.role, Some(DeviceRole::Control))?;
    Ok(next.run(request).await)
}

async fn call(
    hub: State<Hub>,
    Extension(session): Extension<DeviceSession>,
    headers: HeaderMap,
    command: Result<Json<Command>, JsonRejection>,
) -> Answer<Value> {
    page::call(hub, headers, Ok(Json(roles::permit(session.role, command?.0)?))).await
}

async fn pair(State(hub): State<Hub>, request: Request) -> Answer<Paired> {
    let tokens: Vec<String> = guard::offered_tokens(&request).map(str::to_owned).collect();
    let Json(request) = Json::<PairRequest>::from_request(request, &()).await?;
    Ok(Json(hub.run(PairDevice { request, tokens }).await?))
}

async fn own_device(
    State(hub): State<Hub>,
    Extension(session): Extension<DeviceSession>,
) -> Answer<OwnDevice> {
    let key = push::Key::of(hub.home())
        .map_err(|error| Refusal::io("The key for notifications cannot be used", error))?;
    Ok(Json(OwnDevice { device: hub.run(DescribeDevice(session.id)).await?, push_key: key.public() }))
}

/// Null ends the subscription.
async fn subscribe(
    State(hub): State<Hub>,
    Extension(session): Extension<DeviceSession>,
    subscription: Result<Json<Option<Subscription>>, JsonRejection>,
) -> Answer<()> {
    let Json(subscription) = subscription?;
    subscription.as_ref().map(push::check).transpose()?;
    Ok(Json(hub.run(Subscribe { device: session.id, subscription }).await?))
}
