//! One connection, as the keeper sees it. The keeper never waits for a client, and reads its next
//! request only when it has dealt with the last.

use std::collections::VecDeque;
use std::task::{Context, Poll, ready};

use futures_util::StreamExt;

use super::outbox::Outbox;
use super::viewers::Viewer;
use super::views::Watch;
use crate::protocol::Request;
use crate::wire::{self, Reader, Writer};

/// Input is taken in pieces of at most this size, so that it can wait for room.
const INPUT_PIECE: usize = 32 * 1024;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct PeerId(pub u64);

pub struct Peer {
    /// `None` once the client has left, or has sent something that is no request.
    reader: Option<Reader>,
    pub outbox: Outbox,
    /// What waits for a synchronized update to end, or for the program to read.
    pub requests: VecDeque<Request>,
    pub watch: Option<Watch>,
    pub viewer: Option<Viewer>,
    pub pretends_focus: bool,
    /// See [`Request::Pipe`].
    pub is_pipe: bool,
}

impl Peer {
    pub fn new(reader: Reader, writer: Writer) -> Self {
        Self {
            reader: Some(reader),
            outbox: Outbox::new(writer),
            requests: VecDeque::new(),
            watch: None,
            viewer: None,
            pretends_focus: false,
            is_pipe: false,
        }
    }

    pub fn is_gone(&self) -> bool {
        self.reader.is_none() || self.outbox.has_overflowed()
    }

    /// Ready when a request has come, some of the backlog has gone out, or the client has left.
    pub fn poll(&mut self, context: &mut Context) -> Poll<()> {
        let read = self.poll_request(context);
        let written = self.outbox.poll(context);
        if read.is_ready() { read } else { written }
    }

    fn poll_request(&mut self, context: &mut Context) -> Poll<()> {
        if !self.requests.is_empty() {
            return Poll::Pending;
        }
        let Some(reader) = &mut self.reader else {
            return Poll::Pending;
        };
        match wire::decode(ready!(reader.poll_next_unpin(context))) {
            Ok(Some(Request::Input(bytes))) => {
                self.requests.extend(bytes.chunks(INPUT_PIECE).map(|piece| Request::Input(piece.to_vec())));
            }
            Ok(Some(request)) => self.requests.push_back(request),
            Ok(None) | Err(_) => self.reader = None,
        }
        Poll::Ready(())
    }
}
