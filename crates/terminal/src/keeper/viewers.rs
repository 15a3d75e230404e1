//! The keeper's side of viewers: their keys and focus, and Ctrl-Z.

use std::time::Duration;

use rustix::process::Signal;
use tokio::time::Instant;

use super::peer::PeerId;
use super::serve::Keeper;
use crate::emulator::OuterTerminal;
use crate::escape::Sequence;
use crate::input::{Decoder, Kind, Stroke};
use crate::outer::{Answer, colour_queries};
use crate::protocol::Event;
use crate::screen::Size;
use crate::settings::{FOCUS_REPORTS, SCHEME_REPORTS};

/// A SIGSTOP this soon after Ctrl-Z is the program's own doing. Any other comes from outside.
const SUSPENDING_TIME: Duration = Duration::from_secs(5);

pub struct Viewer {
    decoder: Decoder,
    /// When the start of a sequence is taken for a key after all.
    flush_at: Option<Instant>,
    pub size: Option<Size>,
    /// What a guest's pane is like.
    pub guest: Option<OuterTerminal>,
    focused: bool,
    /// It has missed output.
    pub lost: bool,
    /// A snapshot that it has yet to take, which does not count against it, however long.
    pub snapshot_length: usize,
    /// It was asked for its colours again.
    recolouring: bool,
    /// Its last input ended within a line.
    mid_line: bool,
}

/// Where the person is.
#[derive(Default)]
pub struct Presence {
    /// No viewer has focus, by the last reports.
    away: bool,
    /// The last focus report that the program got said so.
    told_away: bool,
    /// When the last key was pressed, if it was Ctrl-Z.
    suspending: Option<Instant>,
    /// The viewer that the last key came from.
    typist: Option<PeerId>,
    /// The viewer that went to its shell when the program stopped.
    suspended: Option<PeerId>,
}

impl Viewer {
    pub fn is_guest(&self) -> bool {
        self.guest.is_some()
    }
}

impl Presence {
    pub fn is_suspended(&self) -> bool {
        self.suspended.is_some()
    }
}

impl Keeper {
    pub(super) fn add_viewer(&mut self, id: PeerId, size: Option<Size>) {
        let Some(peer) = self.peers.get_mut(&id) else { return };
        peer.viewer.get_or_insert(Viewer {
            decoder: Decoder::new(),
            flush_at: None,
            size,
            guest: None,
            focused: size.is_some(),
            lost: false,
            snapshot_length: 0,
            recolouring: false,
            mid_line: false,
        });
        self.presence.away &= size.is_none();
        self.hold(id);
    }

    pub(super) fn attach(&mut self, id: PeerId, size: Option<Size>, outer: Option<OuterTerminal>) {
        if let Some(outer) = outer {
            self.take_native_outer(outer);
        }
        self.add_viewer(id, size);
        if let Some(size) = size {
            self.resize(id, size);
            self.wake();
        }
        self.send_snapshot(id);
    }

    pub(super) fn viewer_left(&mut self, id: PeerId, viewer: Viewer) {
        if let Some(end) = viewer.decoder.abandon() {
            self.typing.person(end, Instant::now());
        }
        if self.presence.suspended == Some(id) {
            self.wake();
        }
        self.pass_on_from(id);
    }

    pub(super) fn resize(&mut self, id: PeerId, size: Size) {
        match self.viewer(id) {
            Some(viewer) => {
                viewer.size = Some(size);
                self.hold(id);
            }
            None => self.take_size(size, false),
        }
    }

    pub(super) fn take_input(&mut self, id: PeerId, bytes: &[u8]) {
        let now = Instant::now();
        let Some(viewer) = self.viewer(id) else { return };
        let strokes = viewer.decoder.decode(bytes);
        viewer.flush_at = viewer.decoder.patience().map(|patience| now + patience);
        viewer.mid_line = !bytes.ends_with(b"\n");
        strokes.into_iter().for_each(|stroke| self.take_stroke(id, stroke, now));
    }

    pub(super) fn end_input(&mut self, id: PeerId) {
        if let Some(key) = self.program.end_of_input_key() {
            // Within a line, the first press only hands that line over.
            let presses = 1 + usize::from(self.viewer(id).is_some_and(|viewer| viewer.mid_line));
            self.take_input(id, &vec![key; presses]);
        }
    }

    pub(super) fn keys_deadline(&self) -> Option<Instant> {
        self.peers.values().filter_map(|peer| peer.viewer.as_ref()?.flush_at).min()
    }

    pub(super) fn flush_keys(&mut self, now: Instant) {
        let due = self.peers.iter_mut().filter_map(|(id, peer)| {
            let viewer = peer.viewer.as_mut()?;
            viewer.flush_at.take_if(|at| *at <= now).map(|_| (*id, viewer.decoder.flush()))
        });
        for (id, stroke) in due.collect::<Vec<_>>() {
            self.take_stroke(id, stroke, now);
        }
    }

    pub(super) fn is_unfocused(&self) -> bool {
        self.presence.told_away && self.emulator.settings().is_on(FOCUS_REPORTS)
    }

    /// Reports focus if the program believes otherwise.
    pub(super) fn tell_focus(&mut self) {
        let away = self.presence.away && !self.peers.values().any(|peer| peer.pretends_focus);
        let is_heard = self.emulator.settings().is_on(FOCUS_REPORTS) && self.typing.has_room();
        if away != self.presence.told_away && is_heard {
            self.presence.told_away = away;
            self.typing.write(if away { b"\x1b[O" } else { b"\x1b[I" });
        }
    }

    /// Sends the viewer that asked for it to its shell. With none, the program goes on at once.
    pub(super) fn stopped(&mut self, signal: i32) {
        let asked = self.presence.suspending.take().filter(|at| at.elapsed() < SUSPENDING_TIME);
        if signal != Signal::TSTP.as_raw() && asked.is_none() {
            return;
        }
        self.drain();
        match self.presence.typist.filter(|id| self.peers.contains_key(id)) {
            Some(id) => {
                self.presence.suspended = Some(id);
                self.send(id, &Event::Suspended);
            }
            None => self.program.signal(Signal::CONT),
        }
    }

    pub(super) fn continued(&mut self) {
        self.presence.suspended = None;
    }

    pub(super) fn resume(&mut self, outer: Option<OuterTerminal>) {
        if self.presence.is_suspended()
            && let Some(outer) = outer
        {
            self.take_native_outer(outer);
            self.emulator.follow_outer_cursor();
            self.screen_changed();
        }
        self.wake();
    }

    fn wake(&mut self) {
        if self.presence.suspended.take().is_some() {
            self.program.signal(Signal::CONT);
        }
    }

    fn take_stroke(&mut self, id: PeerId, stroke: Stroke, now: Instant) {
        match stroke.kind {
            Kind::Focus(focused) => {
                if let Some(viewer) = self.viewer(id) {
                    viewer.focused = focused;
                }
                self.presence.away =
                    !self.peers.values().flat_map(|peer| &peer.viewer).any(|viewer| viewer.focused);
                return self.tell_focus();
            }
            // The clipboard, for a query that was spelled so as to get past the keeper.
            Kind::Report if stroke.bytes.starts_with(b"\x1b]52;") => return,
            Kind::Report => {
                if let Some(answer) = self.native_outer().learn(Sequence::parse(&stroke.bytes)) {
                    return self.take_answer(id, answer);
                }
            }
            Kind::Key | Kind::Paste { .. } => {
                self.presence.typist = Some(id);
                self.presence.suspending = stroke.find_control(b'z').map(|_| now);
                if self.viewer(id).is_some_and(|viewer| !viewer.is_guest()) {
                    self.hold(id);
                }
                self.wake();
            }
        }
        self.typing.person(stroke, now);
    }

    /// A program that hears of a new colour scheme asks for the colours, so those are fetched first.
    fn take_answer(&mut self, id: PeerId, answer: Answer) {
        let Some(viewer) = self.viewer(id) else { return };
        match answer {
            Answer::Scheme => {
                viewer.recolouring = true;
                self.send(id, &Event::Output(colour_queries().into_bytes()));
            }
            Answer::Last if std::mem::take(&mut viewer.recolouring) => self.tell_scheme(),
            Answer::Last | Answer::Other => {}
        }
    }

    pub(super) fn viewer(&mut self, id: PeerId) -> Option<&mut Viewer> {
        self.peers.get_mut(&id)?.viewer.as_mut()
    }

    pub(super) fn take_outer(&mut self, outer: OuterTerminal) {
        let before = std::mem::replace(self.emulator.outer_mut(), outer).scheme;
        if before != self.emulator.outer().scheme {
            self.tell_scheme();
        }
    }

    fn tell_scheme(&mut self) {
        if let Some(scheme) = self.emulator.outer().scheme
            && self.emulator.settings().is_on(SCHEME_REPORTS)
        {
            self.typing.report(scheme.report().as_bytes());
        }
    }
}
