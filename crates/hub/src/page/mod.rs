//! The page's HTTP and WebSocket server, on loopback. Everything passes the [`guard`] first.
//! Paired [`devices`] have a server of their own, with some of the same routes.

mod artifacts;
mod assets;
pub(crate) mod channel;
pub mod devices;
mod events;
mod files;
mod guard;
mod keys;
pub(crate) mod pane;
mod terminals;

use std::io;

use axum::extract::rejection::JsonRejection;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::serve::ListenerExt;
use axum::{Json, Router, middleware};
use serde_json::{Value, json};
use tieline_core::{Code, Refusal};
use tokio_util::task::AbortOnDropHandle;

pub use self::keys::{Expiries, IDLE_LIFE, Keys};
use crate::Home;
use crate::api::{CALL_LIMIT, Command, not_understood};
use crate::engine::Inbox;

/// The subprotocol of our WebSockets. A browser can send no other header, so the token rides beside it.
const PROTOCOL: &str = "tieline";

/// That a page sends on a WebSocket.
const LONGEST_MESSAGE: usize = 64 * 1024;

/// Stops listening when it is dropped.
pub struct Server {
    pub port: u16,
    _task: AbortOnDropHandle<io::Result<()>>,
}

#[derive(Clone)]
struct Hub {
    home: Home,
    inbox: Inbox,
    streams: channel::Streams,
}

impl Hub {
    fn new(home: Home, inbox: Inbox) -> Self {
        Self { home, inbox, streams: channel::Streams::default() }
    }
}

struct Refused(Refusal);

type Answer<T> = Result<Json<T>, Refused>;

pub fn serve(listener: std::net::TcpListener, home: Home, inbox: Inbox, keys: Keys) -> io::Result<Server> {
    let port = listener.local_addr()?.port();
    let hub = Hub::new(home, inbox);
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
        .layer(middleware::from_fn_with_state(guard::Gate { keys, port }, guard::admit))
        .layer(middleware::map_response(guard::harden))
        .with_state(hub);
    listener.set_nonblocking(true)?;
    // A key must not wait to share a packet.
    let listener =
        tokio::net::TcpListener::from_std(listener)?.tap_io(|stream| drop(stream.set_nodelay(true)));
    Ok(Server {
        port,
        _task: AbortOnDropHandle::new(tokio::spawn(axum::serve(listener, routes).into_future())),
    })
}

async fn call(
    State(hub): State<Hub>,
    headers: HeaderMap,
    command: Result<Json<Command>, JsonRejection>,
) -> Answer<Value> {
    let Json(command) = command?;
    Ok(Json(match headers.get("idempotency-key") {
        // Its hash is of one size, however long it is.
        Some(key) => hub.inbox.call_once(blake3::hash(key.as_bytes()).to_string(), command).await?,
        None => hub.inbox.call_as_person(command).await?,
    }))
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
