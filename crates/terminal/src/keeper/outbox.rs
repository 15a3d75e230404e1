//! What a client has yet to take.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use bytes::{Buf, Bytes, BytesMut};
use tokio::io::AsyncWrite;
use tokio::net::unix::OwnedWriteHalf;
use tokio::time::Instant;
use tokio_util::codec::{Encoder, LengthDelimitedCodec};

use crate::protocol::Event;
use crate::system;
use crate::wire::{self, Writer};

/// A client that leaves this much unread, besides its longest answer, is hung up on. Output alone
/// never comes near it: only a client that keeps asking does.
const MOST_UNREAD: usize = 16 << 20;

/// A frame this long is a history or a snapshot, and the memory that it took is worth giving back.
const LONG_FRAME: usize = 256 * 1024;

pub struct Outbox {
    socket: OwnedWriteHalf,
    codec: LengthDelimitedCodec,
    unsent: BytesMut,
    /// The longest frame since the client last had nothing to take.
    longest: usize,
    /// When it last took some, or had none to take.
    pub moved: Instant,
}

impl Outbox {
    pub fn new(writer: Writer) -> Self {
        let codec = writer.encoder().clone();
        Self {
            socket: writer.into_inner(),
            codec,
            unsent: BytesMut::new(),
            longest: 0,
            moved: Instant::now(),
        }
    }

    pub fn backlog(&self) -> usize {
        self.unsent.len()
    }

    pub fn has_overflowed(&self) -> bool {
        self.backlog() > MOST_UNREAD + self.longest
    }

    pub fn send(&mut self, event: &Event) {
        self.send_frame(wire::encode(event));
    }

    pub fn send_frame(&mut self, frame: Bytes) {
        let was_idle = self.unsent.is_empty();
        self.longest = self.longest.max(frame.len());
        // Only a screen of the largest size, with a long link in every cell, is too long for a frame.
        let _ = self.codec.encode(frame, &mut self.unsent);
        if was_idle {
            self.moved = Instant::now();
            self.take_outcome(self.socket.try_write(&self.unsent));
        }
    }

    /// Ready when some of the backlog has gone out.
    pub fn poll(&mut self, context: &mut Context) -> Poll<()> {
        if self.unsent.is_empty() {
            return Poll::Pending;
        }
        let outcome = ready!(Pin::new(&mut self.socket).poll_write(context, &self.unsent));
        self.take_outcome(outcome);
        Poll::Ready(())
    }

    fn take_outcome(&mut self, outcome: io::Result<usize>) {
        match outcome {
            Ok(length) => self.unsent.advance(length),
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => return,
            // A client that has left may still have requests unread, so only the reader finds it gone.
            Err(_) => self.unsent.clear(),
        }
        self.moved = Instant::now();
        if self.unsent.is_empty() {
            self.unsent = BytesMut::new();
            if std::mem::take(&mut self.longest) > LONG_FRAME {
                system::release_free_memory();
            }
        }
    }
}
