//! What an outpost does for the hub while they are connected.

use std::io;

use futures_util::{StreamExt, stream};
use tieline_protocol::{Job, Response, WatchEvent, WatchSpec, parse_answer};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::net::UnixStream;
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;

use super::Outpost;
use crate::line::{Channel, ChannelKind, Line, Mode};

/// How much waiting news is abridged at once.
const BACKLOG: usize = 1024;

impl Outpost {
    pub(super) async fn serve_uplink(self, bridge: UnixStream) {
        let error = self.carry_line(bridge).await.unwrap_or_else(|error| error);
        tracing::info!(%error, "the hub is out of reach");
    }

    /// Returns why it ended.
    async fn carry_line(&self, bridge: UnixStream) -> io::Result<io::Error> {
        let (reader, writer) = bridge.into_split();
        let mut reader = BufReader::new(reader);
        let mut environment = String::new();
        reader.read_line(&mut environment).await?;
        self.0.local.environment.send_replace(serde_json::from_str(&environment)?);
        let ((line, exchange), outpost) = (Line::new(), self.clone());
        self.0.uplink.send_replace(Some(line.clone()));
        tracing::info!("the hub has connected");
        let serve = move |kind, channel| outpost.clone().serve(kind, channel);
        tokio::select! {
            error = exchange.run((reader, writer), Mode::Server, serve) => Ok(error),
            error = self.0.outbox.forward(&line) => error,
        }
    }

    async fn serve(self, kind: ChannelKind, mut channel: Channel) -> io::Result<()> {
        match kind {
            ChannelKind::Watch(spec) => self.relay_watcher(spec, channel).await,
            ChannelKind::View { id, generation } => {
                let keeper = UnixStream::connect(self.0.local.home.keeper_socket(id, generation)).await?;
                channel.splice(keeper).await
            }
            // On its own, since half a launch or half a worktree is worse than an answer that nobody hears.
            ChannelKind::Job(job) => channel.send(&tokio::spawn(self.run_job(*job)).await?).await,
            ChannelKind::Leave => {
                // The end of the line is the answer.
                self.leave();
                Ok(())
            }
            _ => Ok(()),
        }
    }

    async fn run_job(self, job: Job) -> Response {
        let Job::Start { reservation, .. } = &job else {
            return Response::of(self.0.local.clone().run(job).await);
        };
        let id = reservation.terminal.id;
        let generation = reservation.terminal.generation;
        let _launching = self.0.launching.read().await;
        let ticket = reservation.ticket.clone();
        self.admit(id, ticket.clone(), None);
        let started = self.0.local.clone().run(job).await;
        match started.clone().and_then(parse_answer::<(u32, u32)>) {
            Ok((keeper_pid, _)) => self.admit(id, ticket, Some(keeper_pid)),
            Err(_) => self.clear_away(id, generation),
        }
        Response::of(started)
    }

    async fn relay_watcher(&self, spec: WatchSpec, channel: Channel) -> io::Result<()> {
        drop(self.0.launching.write().await);
        let id = spec.id;
        let generation = spec.generation;
        let (teller, told) = mpsc::unbounded_channel();
        let commands = self.0.local.watch(spec, move |news| drop(teller.send(news)));
        let (passer, mut passed) = mpsc::unbounded_channel();
        let _ordering = AbortOnDropHandle::new(tokio::spawn(self.clone().pass_on_in_order(id, told, passer)));
        let news = stream::poll_fn(|context| passed.poll_recv(context)).inspect(|news| match news {
            WatchEvent::Greeted { ticket, keeper_pid, .. } => {
                self.admit(id, ticket.clone(), Some(*keeper_pid));
                tokio::spawn(self.clone().learn_identity(id));
            }
            WatchEvent::Gone => self.clear_away(id, generation),
            _ => {}
        });
        let news = news.ready_chunks(BACKLOG).flat_map(|backlog| stream::iter(abridge(backlog))).boxed();
        let obey = |command| {
            commands.send(command).ok();
            None::<()>
        };
        channel.converse(news, obey).await.map(drop)
    }
}

/// On a slow line a moving screen must not pile up. Of sights in a row with one stance, the last says all.
fn abridge(mut backlog: Vec<WatchEvent>) -> Vec<WatchEvent> {
    backlog.reverse();
    backlog.dedup_by(|earlier, later| {
        matches!(
            (earlier, later),
            (WatchEvent::Seen { sight, finished: None, recall: None, .. }, WatchEvent::Seen { sight: next, .. }) if sight.stance == next.stance
        )
    });
    backlog.reverse();
    backlog
}
