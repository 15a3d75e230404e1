//! The one connection between a hub and an outpost, over `ssh`'s standard input and output. It
//! carries many channels, each with its own flow control, so a flooding terminal holds up no other.
//! A channel opens with its [`ChannelKind`], and each message on it is a line of JSON.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::Poll;
use std::time::Duration;

use futures_util::{SinkExt, Stream, StreamExt};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tieline_core::TerminalId;
use tieline_protocol::{CALL_LIMIT, Job, Response, Verb, WatchSpec, not_understood};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::UnixStream;
use tokio::sync::{Semaphore, mpsc, oneshot};
use tokio::task::JoinSet;
use tokio_util::codec::{Framed, LinesCodec};
use tokio_util::compat::{Compat, FuturesAsyncReadCompatExt, TokioAsyncReadCompatExt};
use tokio_util::io::InspectReader;
pub use yamux::Mode;

/// An outpost's first words. The number is raised by any change to what is said here that the
/// version before could not read.
pub const GREETING: &str = "Tieline outpost, protocol ";
pub const PROTOCOL: u32 = 1;

const BEAT: Duration = Duration::from_secs(2);
/// A sleeping laptop closes nothing, so an end gives up after this many beats without a byte.
const SILENT_BEATS: u32 = 5;
/// One for each terminal, viewer and call. Each may hold a window of unread bytes.
const MOST_CHANNELS: usize = 1024;
const WINDOW: usize = yamux::DEFAULT_CREDIT as usize;
/// A channel's opening line may hold an artifact, so only this many are read at once.
const OPENINGS_AT_ONCE: usize = 8;
/// What a large artifact may take beyond its window, to fill a long connection.
const SPARE_WINDOW: usize = 8 << 20;

#[derive(Serialize, Deserialize)]
pub enum ChannelKind {
    Beats,

    // From the hub.
    /// Commands go there, and events come back.
    Watch(WatchSpec),
    /// The keeper's own bytes follow.
    View {
        id: TerminalId,
        generation: u32,
    },
    /// Answered by a [`Response`], as are the two below.
    #[serde(rename = "Errand")]
    Job(Box<Job>),
    /// The host is removed.
    Leave,

    // From an outpost. None can hold a verb of the person's.
    Call {
        terminal: TerminalId,
        is_child_agent: bool,
        verb: Verb,
    },
    /// A send whose caller has long had its answer.
    Stored {
        terminal: TerminalId,
        verb: Verb,
        /// It is no time of day, since the two clocks may differ.
        #[serde(default)]
        age: Duration,
    },
    /// A stored send whose file has been lost.
    Lost {
        terminal: TerminalId,
        fingerprint: String,
    },
}

#[derive(Clone)]
pub struct Line(mpsc::UnboundedSender<oneshot::Sender<yamux::Stream>>);

/// The half of a line that does the work. Dropping it ends every channel.
pub struct Exchange(Line, mpsc::UnboundedReceiver<oneshot::Sender<yamux::Stream>>);

pub struct Channel(Framed<Compat<yamux::Stream>, LinesCodec>);

impl Line {
    pub fn new() -> (Self, Exchange) {
        let (sender, openings) = mpsc::unbounded_channel();
        (Self(sender.clone()), Exchange(Self(sender), openings))
    }

    pub async fn open(&self, kind: &ChannelKind) -> io::Result<Channel> {
        let (opener, opened) = oneshot::channel();
        self.0.send(opener).map_err(|_| cut())?;
        let mut channel = Channel::new(opened.await.map_err(|_| cut())?);
        channel.send(kind).await.map(|()| channel)
    }

    /// After an error it may or may not have been carried out.
    pub async fn call(&self, kind: &ChannelKind) -> io::Result<Response> {
        self.open(kind).await?.receive().await
    }

    pub fn has_ended(&self) -> bool {
        self.0.is_closed()
    }

    pub async fn ended(&self) {
        self.0.closed().await;
    }

    async fn beat(self) -> io::Result<()> {
        let mut channel = self.open(&ChannelKind::Beats).await?;
        loop {
            tokio::time::sleep(BEAT).await;
            channel.send(&()).await?;
        }
    }
}

impl Exchange {
    /// Has `serve` take each channel that the other end opens. Returns why the line ended.
    pub async fn run<Serving: Future<Output = io::Result<()>> + Send + 'static>(
        self,
        (reader, writer): (impl AsyncRead + Unpin, impl AsyncWrite + Unpin),
        mode: Mode,
        serve: impl Fn(ChannelKind, Channel) -> Serving + Clone + Send + 'static,
    ) -> io::Error {
        let Self(line, mut openings) = self;
        let has_heard = Arc::new(AtomicBool::new(true));
        let reader = InspectReader::new(reader, |_| has_heard.store(true, Ordering::Relaxed));
        let mut config = yamux::Config::default();
        config.set_max_num_streams(MOST_CHANNELS);
        config.set_max_connection_receive_window(Some(MOST_CHANNELS * WINDOW + SPARE_WINDOW));
        let mut connection = yamux::Connection::new(tokio::io::join(reader, writer).compat(), config, mode);

        let mut tasks = JoinSet::new();
        let mut openers = VecDeque::new();
        let mut silent_beats = 0;
        tasks.spawn(line.beat());
        let turns = Arc::new(Semaphore::new(OPENINGS_AT_ONCE));
        let mut beats = tokio::time::interval(BEAT);
        // Time that this process stood still is no silence of the other's.
        beats.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        loop {
            let inbound = poll_fn(|context| {
                while let Poll::Ready(Some(opener)) = openings.poll_recv(context) {
                    openers.push_back(opener);
                }
                while !openers.is_empty()
                    && let Poll::Ready(stream) = connection.poll_new_outbound(context)?
                {
                    openers.pop_front().map(|opener: oneshot::Sender<_>| opener.send(stream));
                }
                connection.poll_next_inbound(context)
            });
            tokio::select! {
                inbound = inbound => match inbound {
                    Some(Ok(stream)) => drop(tasks.spawn(Channel::new(stream).serve(turns.clone(), serve.clone()))),
                    Some(Err(error)) => return io::Error::other(error),
                    None => return cut(),
                },
                Some(_) = tasks.join_next() => {}
                _ = beats.tick() => {
                    silent_beats = if has_heard.swap(false, Ordering::Relaxed) { 0 } else { silent_beats + 1 };
                    if silent_beats == SILENT_BEATS {
                        return io::Error::new(io::ErrorKind::TimedOut, "the connection went silent");
                    }
                }
            }
        }
    }
}

impl Channel {
    fn new(stream: yamux::Stream) -> Self {
        Self(Framed::new(stream.compat(), LinesCodec::new_with_max_length(CALL_LIMIT)))
    }

    pub async fn send(&mut self, message: &(impl Serialize + Sync)) -> io::Result<()> {
        self.0.send(serde_json::to_string(message)?).await.map_err(io::Error::other)
    }

    /// Cancel-safe. The end of the channel is an error too.
    pub async fn receive<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        Ok(serde_json::from_str(&self.0.next().await.ok_or_else(cut)?.map_err(io::Error::other)?)?)
    }

    /// Sends and receives at once, so that two full windows cannot wait for each other. It ends with
    /// `outgoing`, with the channel, or with the first thing that `hear` returns.
    pub async fn converse<Heard: DeserializeOwned, Last>(
        self,
        outgoing: impl Stream<Item: Serialize>,
        mut hear: impl FnMut(Heard) -> Option<Last>,
    ) -> io::Result<Option<Last>> {
        let (sink, mut lines) = self.0.split::<String>();
        let outgoing = outgoing.map(|message| Ok(serde_json::to_string(&message).map_err(io::Error::from)?));
        let listen = async {
            loop {
                let line = lines.next().await.ok_or_else(cut)?.map_err(io::Error::other)?;
                if let Some(last) = hear(serde_json::from_str(&line)?) {
                    return Ok(Some(last));
                }
            }
        };
        tokio::select! {
            // What has arrived is heard, even if nothing more can be sent.
            biased;
            last = listen => last,
            sent = outgoing.forward(sink) => sent.map(|()| None).map_err(io::Error::other),
        }
    }

    /// Sends the response, unless the caller leaves first. `None` leaves the call unanswered.
    pub async fn answer(mut self, response: impl Future<Output = Option<Response>>) -> io::Result<()> {
        let response = tokio::select! {
            response = response => response,
            _ = self.0.next() => None,
        };
        self.send(&response.ok_or_else(cut)?).await
    }

    /// Joins it to a keeper or its viewer. The keeper speaks first, so no byte has been read ahead.
    pub async fn splice(self, mut socket: UnixStream) -> io::Result<()> {
        tokio::io::copy_bidirectional(&mut self.0.into_inner(), &mut socket).await.map(drop)
    }

    async fn serve<Serving: Future<Output = io::Result<()>>>(
        mut self,
        turns: Arc<Semaphore>,
        serve: impl Fn(ChannelKind, Self) -> Serving,
    ) -> io::Result<()> {
        let kind = {
            let _turn = turns.acquire().await;
            self.receive().await
        };
        match kind {
            Ok(ChannelKind::Beats) => loop {
                self.receive::<()>().await?;
            },
            Ok(kind) => serve(kind, self).await,
            Err(error) if error.kind() == io::ErrorKind::InvalidData => {
                self.send(&Response::from(not_understood(&error))).await
            }
            Err(error) => Err(error),
        }
    }
}

fn cut() -> io::Error {
    io::Error::new(io::ErrorKind::UnexpectedEof, "the connection was cut")
}
