//! Standard input, cut into keys.

use std::io;
use std::time::Duration;

use anyhow::{Result, ensure};
use rustix::event::{PollFd, PollFlags, Timespec, poll};

const PASTE_START: &[u8] = b"\x1b[200~";
const PASTE_END: &[u8] = b"\x1b[201~";

pub enum Key {
    Character(char),
    Paste(String),
    Enter,
    Backspace,
    /// Ctrl-C or Ctrl-U.
    Erase,
    Other,
    Focus(bool),
    /// The terminal's answer to [`QUERY`](crate::screen::QUERY).
    Answer,
}

#[derive(Default)]
pub struct Input {
    unfinished: Vec<u8>,
}

/// Whether there is something to read, or comes within `limit`.
pub fn wait(limit: Option<Duration>) -> Result<bool> {
    let (stdin, limit) = (io::stdin(), limit.map(Timespec::try_from).transpose()?);
    Ok(rustix::io::retry_on_intr(|| poll(&mut [PollFd::new(&stdin, PollFlags::IN)], limit.as_ref()))? > 0)
}

impl Input {
    /// All the whole keys that can be read without waiting, each with its bytes.
    pub fn read(&mut self) -> Result<Vec<(Key, Vec<u8>)>> {
        let mut buffer = [0; 4096];
        while wait(Some(Duration::ZERO))? {
            let count = rustix::io::read(io::stdin(), &mut buffer)?;
            ensure!(count > 0, "the terminal has closed");
            self.unfinished.extend(&buffer[..count]);
        }
        let mut keys = Vec::new();
        while let Some((key, length)) = first_key(&self.unfinished) {
            keys.push((key, self.unfinished.drain(..length).collect()));
        }
        Ok(keys)
    }
}

/// The first key and its length, unless its end is still to come.
fn first_key(bytes: &[u8]) -> Option<(Key, usize)> {
    if let Some(rest) = bytes.strip_prefix(PASTE_START) {
        let length = rest.windows(PASTE_END.len()).position(|window| window == PASTE_END)?;
        let text = String::from_utf8_lossy(&rest[..length]).replace('\r', "\n");
        return Some((Key::Paste(text), PASTE_START.len() + length + PASTE_END.len()));
    }
    Some(match bytes {
        [] | [0x1b] => return None,
        [0x1b, b'[', rest @ ..] => {
            let end = rest.iter().position(|byte| (b'@'..=b'~').contains(byte))?;
            let key = match &rest[..=end] {
                b"I" => Key::Focus(true),
                b"O" => Key::Focus(false),
                b"0n" => Key::Answer,
                _ => Key::Other,
            };
            (key, end + 3)
        }
        [b'\r', ..] => (Key::Enter, 1),
        [0x7f, ..] => (Key::Backspace, 1),
        [0x03 | 0x15, ..] => (Key::Erase, 1),
        [0..0x20, ..] => (Key::Other, 1),
        [first, ..] => {
            let length = first.leading_ones().max(1) as usize;
            (Key::Character(String::from_utf8_lossy(bytes.get(..length)?).chars().next()?), length)
        }
    })
}
