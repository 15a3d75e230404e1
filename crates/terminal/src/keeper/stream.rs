//! The program's output on its way to viewers, some of which are slow.

use std::time::Duration;

use tokio::time::Instant;

use super::peer::{Peer, PeerId};
use super::serve::Keeper;
use crate::protocol::Event;
use crate::wire;

/// When every viewer is this far behind, the program waits, as it would for a slow terminal.
const BEHIND: usize = 64 * 1024;

/// The program waits no longer than this for a viewer that takes nothing at all.
const STALL_TIME: Duration = Duration::from_secs(2);

/// A viewer this far behind misses output, and gets a snapshot once it has caught up.
const LOST: usize = 4 << 20;

/// The same for a guest, which a flood always outruns. This much is still to be drawn after Ctrl-C.
const GUEST_LOST: usize = 1 << 20;

impl Keeper {
    pub(super) fn broadcast(&mut self, output: Vec<u8>) {
        if output.is_empty() || self.peers.values().all(|peer| peer.viewer.is_none()) {
            return;
        }
        let frame = wire::encode(&Event::Output(output));
        for Peer { viewer, outbox, .. } in self.peers.values_mut() {
            let Some(viewer) = viewer else { continue };
            let most = if viewer.is_guest() { GUEST_LOST } else { LOST };
            if outbox.backlog() == 0 {
                viewer.snapshot_length = 0;
            }
            viewer.lost |= outbox.backlog() > most + viewer.snapshot_length;
            if !viewer.lost {
                outbox.send_frame(frame.clone());
            }
        }
    }

    pub(super) fn send_snapshot(&mut self, id: PeerId) {
        let Some(Peer { viewer: Some(viewer), outbox, is_pipe, .. }) = self.peers.get_mut(&id) else {
            return;
        };
        let frame = wire::encode(&if *is_pipe {
            let lines = self.emulator.history_text();
            Event::Output(lines.lines().flat_map(|line| [line, "\r\n"]).collect::<String>().into_bytes())
        } else {
            Event::Snapshot(self.emulator.snapshot())
        });
        viewer.lost = false;
        viewer.snapshot_length = frame.len();
        outbox.send_frame(frame);
    }

    /// Sends a snapshot to each viewer that missed output and has caught up, or at the end to all that did.
    pub(super) fn resync_viewers(&mut self, is_end: bool) {
        let lost = self.peers.iter().filter(|(_, peer)| {
            peer.viewer.as_ref().is_some_and(|viewer| viewer.lost) && (is_end || peer.outbox.backlog() == 0)
        });
        for id in lost.map(|(id, _)| *id).collect::<Vec<_>>() {
            self.send_snapshot(id);
        }
    }

    /// Until when the program's output stays unread, unless a viewer moves first.
    pub(super) fn output_pause(&self) -> Option<Instant> {
        let slowest_end = self.pacers().map(|peer| peer.outbox.moved + STALL_TIME).max()?;
        (self.pacers().all(is_behind) && Instant::now() < slowest_end).then_some(slowest_end)
    }

    pub(super) fn waits_for_pipe(&self) -> bool {
        self.pacers().any(|peer| peer.is_pipe) && self.pacers().all(is_behind)
    }

    /// The viewers that the program may wait for.
    fn pacers(&self) -> impl Iterator<Item = &Peer> {
        self.peers.values().filter(|peer| peer.viewer.as_ref().is_some_and(|viewer| !viewer.is_guest()))
    }
}

fn is_behind(peer: &Peer) -> bool {
    peer.outbox.backlog() > BEHIND
}
