//! Where the person is: whether a viewer has focus, and which one went to its shell on Ctrl-Z.

use std::time::Duration;

use rustix::process::Signal;
use tokio::time::Instant;

use super::peer::PeerId;
use super::serve::Keeper;
use crate::emulator::OuterTerminal;
use crate::input::Stroke;
use crate::protocol::Event;
use crate::settings::FOCUS_REPORTS;

/// A SIGSTOP this soon after Ctrl-Z is the program's own doing. Any other comes from outside.
const SUSPENDING_TIME: Duration = Duration::from_secs(5);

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

impl Presence {
    pub fn is_suspended(&self) -> bool {
        self.suspended.is_some()
    }

    pub fn has_suspended(&self, viewer: PeerId) -> bool {
        self.suspended == Some(viewer)
    }

    /// A terminal that has just been attached is taken to have focus.
    pub fn arrive(&mut self) {
        self.away = false;
    }

    pub fn press(&mut self, viewer: PeerId, stroke: &Stroke, now: Instant) {
        self.typist = Some(viewer);
        self.suspending = stroke.find_control(b'z').map(|_| now);
    }
}

impl Keeper {
    pub(super) fn take_focus(&mut self, id: PeerId, focused: bool) {
        if let Some(viewer) = self.viewer(id) {
            viewer.focused = focused;
        }
        self.presence.away = !self.peers.values().flat_map(|peer| &peer.viewer).any(|viewer| viewer.focused);
        self.tell_focus();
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

    pub(super) fn wake(&mut self) {
        if self.presence.suspended.take().is_some() {
            self.program.signal(Signal::CONT);
        }
    }
}
