//! The keeper's state and its loop.

use std::collections::BTreeMap;
use std::io;
use std::time::Duration;

use bytes::Bytes;
use rustix::process::Signal;
use tokio::signal::unix::{self, SignalKind};
use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, sleep_until, timeout};

use super::holder::Holder;
use super::launch::Socket;
use super::peer::{Notice, Peer, PeerId};
use super::program::{Change, Program};
use super::typing::Typing;
use super::viewers::Presence;
use super::views::Sight;
use crate::emulator::Emulator;
use crate::protocol::{Event, Exit, Greeting};
use crate::wire::{self, Reader, Writer};

/// Output is taken in pieces of at most this size, between which requests get their turn.
const PIECE: usize = 32 * 1024;

/// Several times what a PTY holds (68 KiB on Linux), so only a program that keeps writing exceeds it.
const MOST_DRAINED: usize = 256 * 1024;

/// A synchronized update that stays open this long is shown as it is, as terminals do.
const UPDATE_TIME: Duration = Duration::from_millis(150);
const UPDATE_START: &[u8] = b"\x1b[?2026h";
const UPDATE_END: &[u8] = b"\x1b[?2026l";

/// Time for a program to save its state between the hang-up and the kill.
const CLOSING_TIME: Duration = Duration::from_secs(3);

/// After the program's exit, a client that takes nothing for this long is left behind.
const FAREWELL_TIME: Duration = Duration::from_secs(60);

/// Enough to keep the loop fed. Beyond it, clients wait in their sockets.
const MOST_NOTICES: usize = 16;

type Notices = mpsc::Receiver<(PeerId, Notice)>;

pub struct Keeper {
    pub(super) program: Program,
    pub(super) emulator: Emulator,
    pub(super) typing: Typing,
    pub(super) peers: BTreeMap<PeerId, Peer>,
    pub(super) presence: Presence,
    pub(super) holder: Holder,
    pub(super) sight: Sight,
    /// When the open synchronized update is given up on.
    pub(super) update_ends: Option<Instant>,
    kill_at: Option<Instant>,
    greeting: Greeting,
    last_peer: PeerId,
    notices: mpsc::Sender<(PeerId, Notice)>,
    room: watch::Sender<bool>,
}

/// Taken before the program starts, so that its exit cannot be missed.
pub struct Signals {
    child: unix::Signal,
    hang_up: unix::Signal,
    terminate: unix::Signal,
}

impl Signals {
    pub fn new() -> io::Result<Self> {
        Ok(Self {
            child: unix::signal(SignalKind::child())?,
            hang_up: unix::signal(SignalKind::hangup())?,
            terminate: unix::signal(SignalKind::terminate())?,
        })
    }
}

impl Keeper {
    pub fn new(program: Program, emulator: Emulator, greeting: Greeting) -> (Self, Notices) {
        let (notices, receiver) = mpsc::channel(MOST_NOTICES);
        let keeper = Self {
            program,
            emulator,
            typing: Typing::default(),
            peers: BTreeMap::new(),
            presence: Presence::default(),
            holder: Holder::default(),
            sight: Sight::default(),
            update_ends: None,
            kill_at: None,
            greeting,
            last_peer: PeerId::default(),
            notices,
            room: watch::Sender::new(true),
        };
        (keeper, receiver)
    }

    pub fn admit(&mut self, reader: Reader, writer: Writer, welcome: Bytes) -> PeerId {
        self.last_peer.0 += 1;
        let mut peer =
            Peer::new(self.last_peer, (reader, writer), self.notices.clone(), self.room.subscribe());
        peer.outbox.send_frame(welcome);
        self.peers.insert(self.last_peer, peer);
        self.last_peer
    }

    pub(super) async fn serve(
        mut self,
        socket: Socket,
        mut signals: Signals,
        mut notices: Notices,
    ) -> io::Result<()> {
        let mut buffer = vec![0; PIECE];
        let exit = loop {
            let paused_until = self.output_pause();
            let deadline = self.deadline().into_iter().chain(paused_until).min();
            let unwritten = self.typing.next_write();
            tokio::select! {
                length = self.program.read(&mut buffer), if paused_until.is_none() && !self.waits_for_pipe() => {
                    let first = length?;
                    let length = first + self.program.read_ready(&mut buffer[first..]);
                    self.take_frames(&buffer[..length]);
                    tokio::task::yield_now().await;
                }
                written = self.program.write(unwritten.unwrap_or_default()), if unwritten.is_some() => {
                    // Input that the PTY rejects has no reader left.
                    self.typing.wrote(written.unwrap_or(unwritten.map_or(0, <[u8]>::len)));
                    self.sight.stir();
                }
                Some((id, notice)) = notices.recv() => self.take_notice(id, notice),
                accepted = socket.listener.accept() => if let Ok((stream, _)) = accepted {
                    let (reader, writer) = wire::open(stream);
                    self.admit(reader, writer, wire::encode(&self.greeting));
                },
                _ = signals.child.recv() => match self.program.reap() {
                    Some(Change::Exited(exit)) => break exit,
                    Some(Change::Stopped { signal }) => self.stopped(signal),
                    Some(Change::Continued) => self.continued(),
                    None => {}
                },
                _ = signals.hang_up.recv() => self.close(),
                _ = signals.terminate.recv() => self.close(),
                () = sleep_until(deadline.unwrap_or_else(Instant::now)), if deadline.is_some() => {}
            }
            self.settle();
        };
        drop(socket);
        self.farewell(exit, notices).await;
        Ok(())
    }

    pub(super) fn close(&mut self) {
        self.program.signal(Signal::HUP);
        self.program.signal(Signal::CONT);
        self.kill_at.get_or_insert(Instant::now() + CLOSING_TIME);
    }

    /// Takes all the output that is ready. False if there is no end to it.
    pub(super) fn drain(&mut self) -> bool {
        let mut buffer = vec![0; MOST_DRAINED];
        let length = self.program.read_ready(&mut buffer);
        buffer[..length].chunks(PIECE).for_each(|piece| self.take_output(piece));
        length < MOST_DRAINED
    }

    /// Stops at the last finished update to serve those who wait for one, since a program that draws
    /// without pause may always have the next one open.
    fn take_frames(&mut self, output: &[u8]) {
        let finished = memchr::memmem::rfind(output, UPDATE_END).map_or(0, |start| start + UPDATE_END.len());
        let (finished, rest) = output.split_at(finished);
        self.take_output(finished);
        if !finished.is_empty() && memchr::memmem::find(rest, UPDATE_START).is_some() {
            self.show_finished_update();
        }
        self.take_output(rest);
    }

    fn take_output(&mut self, output: &[u8]) {
        if output.is_empty() {
            return;
        }
        self.emulator.reports_mut().author = self.program.foreground();
        let fed = self.emulator.feed(output);
        self.typing.report(&fed.replies);
        self.broadcast(fed.passed);
        let open_since_before =
            self.update_ends.filter(|_| memchr::memmem::find(output, UPDATE_END).is_none());
        self.update_ends =
            self.emulator.is_updating().then(|| open_since_before.unwrap_or(Instant::now() + UPDATE_TIME));
        self.screen_changed();
    }

    fn take_notice(&mut self, id: PeerId, notice: Notice) {
        let Some(peer) = self.peers.get_mut(&id) else { return };
        match notice {
            Notice::Request(request) => peer.requests.push_back(request),
            Notice::Sent { length } => peer.outbox.sent(length),
            Notice::Gone => peer.gone = true,
        }
    }

    /// Does all that has become possible or due.
    fn settle(&mut self) {
        let now = Instant::now();
        if self.kill_at.take_if(|at| *at <= now).is_some() {
            self.program.signal(Signal::KILL);
        }
        if self.update_ends.take_if(|at| *at <= now).is_some() {
            self.emulator.abandon_update();
        }
        self.typing.expire(now);
        self.answer_requests();
        self.dismiss_gone();
        self.flush_keys(now);
        self.resync_viewers(false);
        self.tell_focus();
        self.observe(now);
        self.publish(now);
        self.room.send_if_modified(|room| std::mem::replace(room, self.typing.has_room()) != *room);
    }

    fn dismiss_gone(&mut self) {
        let gone: Vec<_> =
            self.peers.extract_if(.., |_, peer| peer.gone && peer.requests.is_empty()).collect();
        for (id, peer) in gone {
            self.typing.release(id);
            if let Some(viewer) = peer.viewer {
                self.viewer_left(id, viewer);
            }
        }
    }

    fn deadline(&self) -> Option<Instant> {
        [self.kill_at, self.update_ends, self.typing.deadline(), self.keys_deadline(), self.views_deadline()]
            .into_iter()
            .flatten()
            .min()
    }

    async fn farewell(mut self, exit: Exit, mut notices: Notices) {
        self.drain();
        let unfinished = self.emulator.finish();
        self.broadcast(unfinished);
        self.resync_viewers(true);
        self.publish_last();
        self.peers.values_mut().for_each(|peer| peer.outbox.send(&Event::Exited(exit)));
        loop {
            self.peers.retain(|_, peer| peer.outbox.backlog > 0);
            if self.peers.is_empty() {
                return;
            }
            match timeout(FAREWELL_TIME, notices.recv()).await {
                Ok(Some((id, notice @ Notice::Sent { .. }))) => self.take_notice(id, notice),
                Err(_) => self.peers.retain(|_, peer| peer.is_pipe),
                Ok(_) => {}
            }
        }
    }
}
