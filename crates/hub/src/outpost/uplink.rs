//! What an outpost does for the hub while they are connected.

use std::io;
use std::time::Duration;

use futures_util::{StreamExt, stream};
use tieline_agents::process;
use tieline_core::{Sight, Stance, TerminalId};
use tieline_protocol::{Job, Response, WatchEvent, WatchSpec, parse_answer};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::net::UnixStream;
use tokio::sync::mpsc;

use super::Outpost;
use crate::line::{Channel, ChannelKind, Line, Mode};

/// How much waiting news is abridged at once.
const BACKLOG: usize = 1024;
const ENDING_CHECK: Duration = Duration::from_secs(3);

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
        let (teller, mut told) = mpsc::unbounded_channel();
        let commands = self.0.local.watch(spec, move |news| drop(teller.send(news)));
        let news = stream::poll_fn(|context| told.poll_recv(context)).inspect(|news| match news {
            WatchEvent::Greeted { ticket, keeper_pid, .. } => {
                self.admit(id, ticket.clone(), Some(*keeper_pid));
                tokio::spawn(self.clone().learn_identity(id));
            }
            WatchEvent::Gone => self.clear_away(id, generation),
            _ => {}
        });
        let news = news.ready_chunks(BACKLOG).flat_map(|backlog| stream::iter(abridge(backlog)));
        let mut is_unseen = true;
        let news = news.flat_map(move |news| {
            let is_first_sight = matches!(news, WatchEvent::Seen { .. }) && std::mem::take(&mut is_unseen);
            let ahead = provisional(&news).filter(|_| is_first_sight && self.0.outbox.count_of(id) > 0);
            stream::iter(ahead.into_iter().chain([news]))
        });
        let news = news.then(|news| self.after_stored_sends(id, news)).boxed();
        let obey = |command| {
            commands.send(command).ok();
            None::<()>
        };
        channel.converse(news, obey).await.map(drop)
    }

    /// A turn must not seem to have ended without its answer while that is still stored here.
    async fn after_stored_sends(&self, terminal: TerminalId, news: WatchEvent) -> WatchEvent {
        if matches!(news, WatchEvent::Seen { finished: Some(_), .. }) {
            tokio::select! {
                () = self.0.outbox.emptied_of(terminal) => {}
                () = self.long_ended(terminal) => {}
            }
        }
        news
    }

    /// A hub with a full disk takes no send, and must still learn that a terminal has closed.
    async fn long_ended(&self, terminal: TerminalId) {
        loop {
            tokio::time::sleep(ENDING_CHECK).await;
            let keeper = self.0.terminals.borrow().get(&terminal).and_then(|(_, keeper)| *keeper);
            if !keeper.is_some_and(process::is_alive) {
                return;
            }
        }
    }
}

/// The hub takes a stored send only after a sight, and the sight of a turn's end waits for the stored sends.
/// This one goes ahead of both. It ends no turn, and lets nothing be typed.
fn provisional(news: &WatchEvent) -> Option<WatchEvent> {
    let WatchEvent::Seen { sight, judgement, as_of, details, finished: Some(_), recall } = news else {
        return None;
    };
    let sight = Sight { stance: Stance::Starting, failure: None, ..sight.clone() };
    Some(WatchEvent::Seen {
        sight,
        judgement: *judgement,
        as_of: *as_of,
        details: details.clone(),
        finished: None,
        recall: recall.clone(),
    })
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
