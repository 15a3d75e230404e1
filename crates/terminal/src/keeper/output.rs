//! Takes the program's output into the screen model, minding its synchronized updates.

use std::time::Duration;

use tokio::time::Instant;

use super::serve::Keeper;

/// Output is taken in pieces of at most this size, between which requests get their turn.
pub const PIECE: usize = 32 * 1024;

/// Several times what a PTY holds (68 KiB on Linux), so only a program that keeps writing exceeds it.
const MOST_DRAINED: usize = 256 * 1024;
/// Mostly there is nothing to drain, and clearing a large buffer would be all of the cost.
const DRAINED_PIECE: usize = 4096;

/// A synchronized update that stays open this long is shown as it is, as terminals do.
const UPDATE_TIME: Duration = Duration::from_millis(150);
const UPDATE_START: &[u8] = b"\x1b[?2026h";
const UPDATE_END: &[u8] = b"\x1b[?2026l";

impl Keeper {
    /// Takes all the output that is ready. False if there is no end to it.
    pub(super) fn drain(&mut self) -> bool {
        let mut buffer = [0; DRAINED_PIECE];
        (0..MOST_DRAINED / DRAINED_PIECE).any(|_| {
            let length = self.program.read_ready(&mut buffer);
            self.take_output(&buffer[..length]);
            length < DRAINED_PIECE
        })
    }

    /// Stops at the last finished update to serve those who wait for one, since a program that draws
    /// without pause may always have the next one open.
    pub(super) fn take_frames(&mut self, output: &[u8]) {
        let finished =
            memchr::memmem::find_iter(output, UPDATE_END).last().map_or(0, |start| start + UPDATE_END.len());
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
        self.emulator.set_author(self.program.foreground());
        let fed = self.emulator.feed(output);
        self.typing.report(&fed.replies);
        self.broadcast(fed.passed);
        let open_since_before = match self.update_ends {
            Some(_) if memchr::memmem::find(output, UPDATE_END).is_some() => None,
            ends => ends,
        };
        self.update_ends =
            self.emulator.is_updating().then(|| open_since_before.unwrap_or(Instant::now() + UPDATE_TIME));
        self.screen_changed();
    }
}
