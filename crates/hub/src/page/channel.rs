//! A two-way channel to a page. It is a WebSocket or, for a device that cannot open one, a stream of events
//! down and a POST for each batch of frames up. Safari on iOS opens no WebSocket under a certificate that the
//! person has only accepted.

use std::collections::HashMap;
use std::convert::Infallible;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::extract::rejection::JsonRejection;
use axum::extract::ws::{Message, WebSocketUpgrade};
use axum::extract::{FromRequestParts, Path, State};
use axum::http::header;
use axum::http::request::Parts;
use axum::response::sse::{Event, Sse};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use futures_util::{Sink, SinkExt, Stream, StreamExt, stream};
use tieline_core::{Code, DeviceId, Refusal};
use tieline_engine::DeviceSession;
use tieline_protocol::{Bytes, Frame, random_key};
use tokio::sync::mpsc;
use tokio_util::sync::PollSender;

use super::{Answer, Hub, LONGEST_MESSAGE, PROTOCOL};

/// Frames that wait in either direction of a stream.
const BUFFERED: usize = 8;

pub(super) type Outgoing = Pin<Box<dyn Sink<Message, Error = ()> + Send>>;
pub(super) type Incoming = Pin<Box<dyn Stream<Item = Message> + Send>>;

/// The streams that are open, by id.
#[derive(Clone, Default)]
pub(super) struct Streams(Arc<Mutex<HashMap<String, Uplink>>>);

#[derive(Clone)]
struct Uplink {
    device: DeviceId,
    frames: mpsc::Sender<Message>,
}

/// A page's request for a channel.
pub(super) enum Channel {
    Socket(WebSocketUpgrade, Option<DeviceSession>),
    Stream(Streams, DeviceSession),
}

impl FromRequestParts<Hub> for Channel {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, hub: &Hub) -> Result<Self, Response> {
        let wants_stream = parts.headers.get(header::ACCEPT).is_some_and(|it| it == "text/event-stream");
        match parts.extensions.get::<DeviceSession>().cloned() {
            Some(session) if wants_stream => Ok(Self::Stream(hub.site.streams.clone(), session)),
            session => match WebSocketUpgrade::from_request_parts(parts, hub).await {
                Ok(upgrade) => Ok(Self::Socket(upgrade, session)),
                Err(rejection) => Err(rejection.into_response()),
            },
        }
    }
}

impl Channel {
    pub fn session(&self) -> Option<&DeviceSession> {
        match self {
            Self::Socket(_, session) => session.as_ref(),
            Self::Stream(_, session) => Some(session),
        }
    }

    /// `talk` is ended when the page leaves, or its device is revoked.
    pub fn open<Talk: Future + Send>(
        self,
        talk: impl FnOnce(Outgoing, Incoming) -> Talk + Send + 'static,
    ) -> Response {
        let allowed = self.session().map(|session| session.allowed.clone()).unwrap_or_default();
        let talk =
            async move |outgoing, incoming| drop(allowed.run_until_cancelled(talk(outgoing, incoming)).await);
        match self {
            Self::Socket(upgrade, _) => upgrade
                .protocols([PROTOCOL])
                .max_message_size(LONGEST_MESSAGE)
                .on_upgrade(async move |socket| {
                    let (outgoing, incoming) = socket.split();
                    let incoming = incoming.scan((), |(), frame| std::future::ready(frame.ok()));
                    talk(Box::pin(outgoing.sink_map_err(drop)) as Outgoing, Box::pin(incoming) as Incoming)
                        .await
                }),
            Self::Stream(streams, DeviceSession { id: device, .. }) => {
                let ((down, mut to_page), (up, mut from_page)) =
                    (mpsc::channel(BUFFERED), mpsc::channel(BUFFERED));
                let id = random_key();
                streams.lock().insert(id.clone(), Uplink { device, frames: up });
                let opened = stream::iter([Frame::Opened(id.clone())]);
                tokio::spawn(async move {
                    let outgoing = PollSender::new(down.clone()).sink_map_err(drop);
                    let incoming = stream::poll_fn(move |context| from_page.poll_recv(context));
                    tokio::select! {
                        () = talk(Box::pin(outgoing), Box::pin(incoming)) => {}
                        () = down.closed() => {}
                    }
                    streams.lock().remove(&id);
                });
                let frames = stream::poll_fn(move |context| to_page.poll_recv(context));
                let frames = opened.chain(frames.filter_map(async |message| to_frame(message)));
                let event =
                    |frame| Ok::<_, Infallible>(Event::default().json_data(frame).expect("plain data"));
                // Or else nginx would hold the stream back.
                ([("x-accel-buffering", "no")], Sse::new(frames.map(event))).into_response()
            }
        }
    }
}

/// The page posts one batch at a time, which keeps its frames in order.
pub(super) async fn receive(
    State(hub): State<Hub>,
    Extension(session): Extension<DeviceSession>,
    Path(id): Path<String>,
    frames: Result<Json<Vec<Frame>>, JsonRejection>,
) -> Answer<()> {
    let ended = || Refusal::new(Code::UnknownId, "That stream has ended.", "Open another.");
    let uplink =
        hub.site.streams.lock().get(&id).filter(|it| it.device == session.id).cloned().ok_or_else(ended)?;
    for message in frames?.0.into_iter().filter_map(to_message) {
        uplink.frames.send(message).await.map_err(|_| ended())?;
    }
    Ok(Json(()))
}

impl Streams {
    fn lock(&self) -> MutexGuard<'_, HashMap<String, Uplink>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn to_frame(message: Message) -> Option<Frame> {
    match message {
        Message::Text(text) => Some(Frame::Text(text.to_string())),
        Message::Binary(bytes) => Some(Frame::Binary(Bytes(bytes.into()))),
        Message::Ping(bytes) => Some(Frame::Ping(Bytes(bytes.into()))),
        Message::Pong(_) | Message::Close(_) => None,
    }
}

fn to_message(frame: Frame) -> Option<Message> {
    match frame {
        Frame::Text(text) => Some(Message::text(text)),
        Frame::Binary(Bytes(bytes)) => Some(Message::binary(bytes)),
        Frame::Pong(Bytes(bytes)) => Some(Message::Pong(bytes.into())),
        Frame::Opened(_) | Frame::Ping(_) => None,
    }
}
