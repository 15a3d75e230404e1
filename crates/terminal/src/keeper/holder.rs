//! Which viewer holds the terminal: the one whose size and colours the program is given.

use super::peer::PeerId;
use super::serve::Keeper;
use super::viewers::Viewer;
use crate::emulator::OuterTerminal;
use crate::protocol::Event;
use crate::screen::Size;
use crate::system;

#[derive(Default)]
pub struct Holder {
    viewer: Option<PeerId>,
    /// The person's own terminal, set aside while a guest's is in force.
    native: Option<OuterTerminal>,
}

impl Keeper {
    pub(super) fn visit(&mut self, id: PeerId, size: Size, outer: OuterTerminal) {
        let is_new = self.viewer(id).is_none();
        if is_new {
            self.add_viewer(id, None);
        }
        let Some(viewer) = self.viewer(id) else { return };
        viewer.size = Some(size);
        viewer.guest = Some(outer);
        if self.holder.viewer.is_none_or(|holder| holder == id) {
            self.hold(id);
        } else if is_new {
            self.tell_size(id);
        }
        if is_new {
            self.send_snapshot(id);
        }
    }

    pub(super) fn peek(&mut self, id: PeerId) {
        self.add_viewer(id, None);
        self.viewer(id).into_iter().for_each(|viewer| viewer.guest = Some(OuterTerminal::default()));
        self.tell_size(id);
        self.send_snapshot(id);
    }

    /// A viewer without a size only looks, and cannot hold.
    pub(super) fn hold(&mut self, id: PeerId) {
        let Some(Viewer { size: Some(size), guest, .. }) = self.viewer(id) else { return };
        let size = *size;
        let guest = guest.clone();
        if guest.is_some() {
            self.holder.native.get_or_insert_with(|| self.emulator.outer().clone());
        }
        if let Some(outer) = guest.or_else(|| self.holder.native.take()) {
            self.take_outer(outer);
        }
        let changed_hands = self.holder.viewer.replace(id) != Some(id);
        self.take_size(size, changed_hands);
    }

    /// The newest of the person's own terminals comes first, since those can draw no other size.
    pub(super) fn pass_on_from(&mut self, id: PeerId) {
        if self.holder.viewer.take_if(|holder| *holder == id).is_none() {
            return;
        }
        let heirs = self.peers.iter().filter_map(|(id, peer)| {
            let viewer = peer.viewer.as_ref().filter(|viewer| viewer.size.is_some())?;
            Some((!viewer.is_guest(), *id))
        });
        if let Some((_, heir)) = heirs.max() {
            self.hold(heir);
        }
    }

    pub(super) fn take_size(&mut self, size: Size, changed_hands: bool) {
        let before = self.emulator.size();
        self.emulator.resize(size);
        let is_new = self.emulator.size() != before;
        if is_new {
            self.program.resize(&self.emulator);
            self.screen_changed();
            system::release_free_memory();
        }
        if is_new || changed_hands {
            self.peers.keys().copied().collect::<Vec<_>>().into_iter().for_each(|id| self.tell_size(id));
        }
    }

    /// Where what the person's own terminal says of itself is kept.
    pub(super) fn native_outer(&mut self) -> &mut OuterTerminal {
        self.holder.native.as_mut().unwrap_or(self.emulator.outer_mut())
    }

    pub(super) fn take_native_outer(&mut self, outer: OuterTerminal) {
        self.holder.native = None;
        self.take_outer(outer);
    }

    fn tell_size(&mut self, id: PeerId) {
        if self.viewer(id).is_some_and(|viewer| viewer.is_guest()) {
            let is_yours = self.holder.viewer == Some(id);
            self.send(id, &Event::Sized { size: self.emulator.size(), is_yours });
        }
    }
}
