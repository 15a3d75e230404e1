//! The page's HTTP and WebSocket server, on loopback. Everything passes the [`guard`] first.
//! Paired [`devices`] have a server of their own, with some of the same routes.

mod artifacts;
mod assets;
mod channel;
pub mod devices;
mod events;
mod files;
mod guard;
mod keys;
mod pane;
mod site;
mod terminals;

use std::io;
use std::net::{Ipv4Addr, SocketAddr};

use axum::extract::rejection::JsonRejection;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::serve::ListenerExt;
use axum::{Json, Router, middleware};
use serde_json::{Value, json};
use tieline_core::{Code, Refusal};
use tieline_protocol::{CALL_LIMIT, Command, Origin, not_understood};
use tokio::net::TcpListener;
use tokio_util::task::AbortOnDropHandle;

pub use self::keys::expiry_if_used_now;
pub use self::site::{Site, restore};
use crate::hub::{Hub, stopping};

/// The subprotocol of our WebSockets. A browser can send no other header, so the token rides beside it.
const PROTOCOL: &str = "tieline";

/// That a page sends on a WebSocket.
const LONGEST_MESSAGE: usize = 64 * 1024;

/// Stops listening when it is dropped.
struct Server {
    port: u16,
    _task: AbortOnDropHandle<io::Result<()>>,
}

struct Refused(Refusal);

type Answer<T> = Result<Json<T>, Refused>;

/// Binds without waiting, and returns the port that it got.
fn bind(address: SocketAddr) -> io::Result<(TcpListener, u16)> {
    let listener = std::net::TcpListener::bind(address)?;
    listener.set_nonblocking(true)?;
    let port = listener.local_addr()?.port();
    Ok((TcpListener::from_std(listener)?, port))
}

fn serve(wanted_port: u16, hub: Hub) -> io::Result<Server> {
    let (listener, port) = bind((Ipv4Addr::LOCALHOST, wanted_port).into())?;
    let routes = Router::new()
        .route("/api/call", post(call))
        .route("/api/events", get(events::stream))
        .route("/api/terminals", post(terminals::open))
        .route("/api/terminals/{id}", get(terminals::view))
        .route("/api/artifacts/{id}", get(artifacts::serve))
        .route("/api/folders", get(files::folders))
        .route("/api/files", get(files::find))
        .route("/api/uploads", post(files::upload))
        .fallback(get(assets::serve))
        .layer(DefaultBodyLimit::max(CALL_LIMIT))
        .layer(middleware::from_fn_with_state(guard::Gate { hub: hub.clone(), port }, guard::admit))
        .layer(middleware::map_response(guard::harden))
        .with_state(hub);
    // A key must not wait to share a packet.
    let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
    let task = tokio::spawn(axum::serve(listener, routes).into_future());
    Ok(Server { port, _task: AbortOnDropHandle::new(task) })
}

async fn call(
    State(hub): State<Hub>,
    headers: HeaderMap,
    command: Result<Json<Command>, JsonRejection>,
) -> Answer<Value> {
    let Json(command) = command?;
    // Its hash is of one size, however long it is.
    let key = headers.get("idempotency-key").map(|key| blake3::hash(key.as_bytes()).to_string());
    Ok(Json(hub.dispatch(Origin::Page, key, command).await.ok_or_else(stopping)?.outcome?))
}

impl From<Refusal> for Refused {
    fn from(refusal: Refusal) -> Self {
        Self(refusal)
    }
}

impl From<JsonRejection> for Refused {
    fn from(rejection: JsonRejection) -> Self {
        Self(not_understood(&rejection.body_text()))
    }
}

impl IntoResponse for Refused {
    fn into_response(self) -> Response {
        let status = match self.0.code {
            Code::SignedOut => StatusCode::UNAUTHORIZED,
            Code::Forbidden => StatusCode::FORBIDDEN,
            Code::TooManyAttempts => StatusCode::TOO_MANY_REQUESTS,
            _ => StatusCode::BAD_REQUEST,
        };
        (status, Json(json!({ "error": self.0 }))).into_response()
    }
}
