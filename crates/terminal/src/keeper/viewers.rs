//! Viewers as they come and go.

use tokio::time::Instant;

use super::keys::Keyboard;
use super::peer::PeerId;
use super::serve::Keeper;
use crate::emulator::OuterTerminal;
use crate::screen::Size;

pub struct Viewer {
    pub keyboard: Keyboard,
    pub size: Option<Size>,
    /// What a guest's pane is like.
    pub guest: Option<OuterTerminal>,
    pub focused: bool,
    /// It has missed output.
    pub lost: bool,
    /// A snapshot that it has yet to take, which does not count against it, however long.
    pub snapshot_length: usize,
    /// It was asked for its colours again.
    pub recolouring: bool,
}

impl Viewer {
    pub fn is_guest(&self) -> bool {
        self.guest.is_some()
    }
}

impl Keeper {
    pub(super) fn viewer(&mut self, id: PeerId) -> Option<&mut Viewer> {
        self.peers.get_mut(&id)?.viewer.as_mut()
    }

    pub(super) fn add_viewer(&mut self, id: PeerId, size: Option<Size>) {
        let Some(peer) = self.peers.get_mut(&id) else { return };
        peer.viewer.get_or_insert(Viewer {
            keyboard: Keyboard::new(),
            size,
            guest: None,
            focused: size.is_some(),
            lost: false,
            snapshot_length: 0,
            recolouring: false,
        });
        if size.is_some() {
            self.presence.arrive();
        }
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
        if let Some(end) = viewer.keyboard.abandon() {
            self.typing.person(end, Instant::now());
        }
        if self.presence.has_suspended(id) {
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
}
