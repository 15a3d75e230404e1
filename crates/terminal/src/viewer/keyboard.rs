//! Reads standard input, and watches it for the detach key.

use std::io::{self, Read};
use std::os::fd::OwnedFd;
use std::time::Instant;

use tokio::io::Interest;
use tokio::io::unix::AsyncFd;
use tokio::sync::mpsc;

use super::console::{READ_SIZE, read_before};
use crate::input::Decoder;
use crate::protocol::Request;
use crate::system;

/// With Ctrl. No agent that Tieline has a contract for binds that.
const DETACH: u8 = b'\\';

pub struct Keyboard {
    readiness: AsyncFd<OwnedFd>,
    /// Only looks on. Bytes are sent as they come, so that just the keeper waits after an Escape.
    decoder: Decoder,
    last_read: Instant,
}

impl Keyboard {
    pub fn new() -> io::Result<Self> {
        let readiness = system::register(rustix::stdio::stdin().try_clone_to_owned()?, Interest::READABLE)?;
        Ok(Self { readiness, decoder: Decoder::new(), last_read: Instant::now() })
    }

    /// Cancel-safe, and leaves no read behind that would take a key from the person's shell. The
    /// terminal stays in blocking mode, which the shell shares.
    pub async fn read(&self) -> io::Result<Vec<u8>> {
        let read = |_: &_| read_before(Instant::now())?.ok_or_else(|| io::ErrorKind::WouldBlock.into());
        self.readiness.async_io(Interest::READABLE, read).await
    }

    /// Cuts the bytes off at the detach key, and tells whether there was one.
    pub fn cut_at_detach_key(&mut self, bytes: &mut Vec<u8>) -> bool {
        if self.decoder.patience().is_some_and(|patience| self.last_read.elapsed() > patience) {
            self.decoder.flush();
        }
        self.last_read = Instant::now();
        let sent_already = self.decoder.held();
        let mut position = 0;
        for stroke in self.decoder.decode(bytes) {
            if let Some(offset) = stroke.find_control(DETACH) {
                bytes.truncate((position + offset).saturating_sub(sent_already));
                return true;
            }
            position += stroke.bytes.len();
        }
        false
    }
}

/// Passes on an input that is no terminal. Files cannot be waited for, so it takes a thread.
pub fn pipe_input(requests: mpsc::Sender<Request>) {
    std::thread::spawn(move || {
        let mut buffer = [0; READ_SIZE];
        let mut has_sent = false;
        while let Ok(length @ 1..) = io::stdin().read(&mut buffer) {
            has_sent = true;
            if requests.blocking_send(Request::Input(buffer[..length].to_vec())).is_err() {
                return;
            }
        }
        // An empty input means "just watch": its end must not reach an agent as Ctrl-D.
        if has_sent {
            let _ = requests.blocking_send(Request::EndOfInput);
        }
    });
}
