//! What viewers' terminals send, sorted into keys, focus and answers to queries.

use tokio::time::Instant;

use super::peer::PeerId;
use super::serve::Keeper;
use crate::escape::Sequence;
use crate::input::{Decoder, Kind, Stroke};

/// One viewer's.
pub struct Keyboard {
    decoder: Decoder,
    /// When the start of a sequence is taken for a key after all.
    flush_at: Option<Instant>,
    /// Its last input ended within a line.
    mid_line: bool,
}

impl Keyboard {
    pub fn new() -> Self {
        Self { decoder: Decoder::new(), flush_at: None, mid_line: false }
    }

    /// The end of a paste that it leaves unfinished.
    pub fn abandon(self) -> Option<Stroke> {
        self.decoder.abandon()
    }
}

impl Keeper {
    pub(super) fn take_input(&mut self, id: PeerId, bytes: &[u8]) {
        let now = Instant::now();
        let Some(keyboard) = self.viewer(id).map(|viewer| &mut viewer.keyboard) else { return };
        let strokes = keyboard.decoder.decode(bytes);
        keyboard.flush_at = keyboard.decoder.patience().map(|patience| now + patience);
        keyboard.mid_line = !bytes.ends_with(b"\n");
        strokes.into_iter().for_each(|stroke| self.take_stroke(id, stroke, now));
    }

    pub(super) fn end_input(&mut self, id: PeerId) {
        if let Some(key) = self.program.end_of_input_key() {
            // Within a line, the first press only hands that line over.
            let presses = 1 + usize::from(self.viewer(id).is_some_and(|viewer| viewer.keyboard.mid_line));
            self.take_input(id, &vec![key; presses]);
        }
    }

    pub(super) fn keys_deadline(&self) -> Option<Instant> {
        self.peers.values().filter_map(|peer| peer.viewer.as_ref()?.keyboard.flush_at).min()
    }

    pub(super) fn flush_keys(&mut self, now: Instant) {
        let due = self.peers.iter_mut().filter_map(|(id, peer)| {
            let keyboard = &mut peer.viewer.as_mut()?.keyboard;
            keyboard.flush_at.take_if(|at| *at <= now).map(|_| (*id, keyboard.decoder.flush()))
        });
        for (id, stroke) in due.collect::<Vec<_>>() {
            self.take_stroke(id, stroke, now);
        }
    }

    fn take_stroke(&mut self, id: PeerId, stroke: Stroke, now: Instant) {
        match stroke.kind {
            Kind::Focus(focused) => return self.take_focus(id, focused),
            // The clipboard, for a query that was spelled so as to get past the keeper.
            Kind::Report if stroke.bytes.starts_with(b"\x1b]52;") => return,
            Kind::Report => {
                if let Some(answer) = self.native_outer().learn(Sequence::parse(&stroke.bytes)) {
                    return self.take_answer(id, answer);
                }
            }
            Kind::Key | Kind::Paste { .. } => {
                self.presence.press(id, &stroke, now);
                if self.viewer(id).is_some_and(|viewer| !viewer.is_guest()) {
                    self.hold(id);
                }
                self.wake();
            }
        }
        self.typing.person(stroke, now);
    }
}
