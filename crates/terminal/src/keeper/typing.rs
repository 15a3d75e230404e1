//! Everything on its way to the program, in order: the person's keys, the lease that holds them back,
//! and the keeper's own writes. No I/O and no clock.

use std::collections::VecDeque;
use std::mem;
use std::time::Duration;

use bytes::{Buf, BytesMut};
use tokio::time::Instant;

use super::peer::PeerId;
use crate::input::{Kind, Stroke};

/// With this much unread, viewers' input waits in their sockets, and queries go unanswered.
const MOST_QUEUED: usize = 1 << 20;

#[derive(Default)]
pub struct Typing {
    /// Each is a write of its own.
    queue: VecDeque<BytesMut>,
    /// The last write in the queue is the person's, and more of theirs may join it.
    joinable: bool,
    lease: Option<Lease>,
    /// What the keeper would have written into the middle of the person's paste.
    after_paste: Vec<u8>,
    /// Bytes in all three of those places.
    waiting: usize,
    pasting: bool,
    keys: u64,
    last_key: LastKey,
}

struct Lease {
    owner: PeerId,
    hold: Duration,
    held: Vec<Stroke>,
    ends: Option<Instant>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum LastKey {
    #[default]
    Never,
    Unread,
    Read(Instant),
}

impl Typing {
    pub fn person(&mut self, stroke: Stroke, now: Instant) {
        self.waiting += stroke.bytes.len();
        match &mut self.lease {
            Some(lease) if stroke.kind != Kind::Report || !lease.held.is_empty() => {
                lease.ends = lease.ends.or(now.checked_add(lease.hold));
                lease.held.push(stroke);
            }
            _ => self.pass(stroke),
        }
    }

    /// An answer to a query, or a report.
    pub fn report(&mut self, bytes: &[u8]) {
        // Only the end of the person's paste lets these out, so they must leave room for it.
        if self.has_room() && self.after_paste.len() + bytes.len() <= MOST_QUEUED / 2 {
            self.write(bytes);
        }
    }

    pub fn write(&mut self, bytes: &[u8]) {
        self.waiting += bytes.len();
        if self.pasting {
            self.after_paste.extend_from_slice(bytes);
        } else {
            self.push_own(bytes);
        }
    }

    pub fn lease(&mut self, owner: PeerId, hold: Duration) {
        let (held, ends) = self.lease.take().map(|lease| (lease.held, lease.ends)).unwrap_or_default();
        self.lease = Some(Lease { owner, hold, held, ends });
    }

    pub fn release(&mut self, owner: PeerId) {
        if let Some(lease) = self.lease.take_if(|lease| lease.owner == owner) {
            lease.held.into_iter().for_each(|stroke| self.pass(stroke));
        }
    }

    /// When the oldest held key must be let through.
    pub fn deadline(&self) -> Option<Instant> {
        self.lease.as_ref()?.ends
    }

    pub fn expire(&mut self, now: Instant) {
        if let Some(lease) = &self.lease
            && lease.ends.is_some_and(|end| end <= now)
        {
            self.release(lease.owner);
        }
    }

    pub fn next_write(&self) -> Option<&[u8]> {
        self.queue.front().map(|bytes| &bytes[..])
    }

    pub fn wrote(&mut self, length: usize) {
        self.waiting -= length;
        self.queue[0].advance(length);
        self.queue.pop_front_if(|bytes| bytes.is_empty());
    }

    pub fn has_room(&self) -> bool {
        self.waiting < MOST_QUEUED
    }

    pub fn is_pasting(&self) -> bool {
        self.pasting
    }

    pub fn keys(&self) -> u64 {
        self.keys
    }

    pub fn has_unread_key(&self) -> bool {
        self.last_key == LastKey::Unread
    }

    /// The program has read all that was written to it.
    pub fn caught_up(&mut self, now: Instant) {
        if self.has_unread_key() && self.queue.is_empty() && !self.pasting {
            self.last_key = LastKey::Read(now);
        }
    }

    pub fn since_last_key(&self, now: Instant) -> Option<Duration> {
        match self.last_key {
            LastKey::Never => None,
            LastKey::Unread => Some(Duration::ZERO),
            LastKey::Read(at) => Some((now - at).max(Duration::from_nanos(1))),
        }
    }

    fn pass(&mut self, stroke: Stroke) {
        // Programs tell Alt keys from Escape by whether the bytes come in one read.
        match self.queue.back_mut() {
            Some(last) if self.joinable => last.extend_from_slice(&stroke.bytes),
            _ => self.queue.push_back(stroke.bytes[..].into()),
        }
        self.joinable = true;
        if stroke.kind != Kind::Report {
            self.keys += u64::from(!self.pasting);
            self.last_key = LastKey::Unread;
        }
        if let Kind::Paste { ends } = stroke.kind {
            self.pasting = !ends;
            if ends {
                let deferred = mem::take(&mut self.after_paste);
                self.push_own(&deferred);
            }
        }
    }

    fn push_own(&mut self, bytes: &[u8]) {
        if !bytes.is_empty() {
            self.queue.push_back(bytes.into());
            self.joinable = false;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_of_queries_during_a_paste_leaves_room_for_its_end() {
        let mut typing = Typing::default();
        typing.person(Stroke { kind: Kind::Paste { ends: false }, bytes: b"start".into() }, Instant::now());
        (0..MOST_QUEUED).for_each(|_| typing.report(b"answer"));
        assert!(typing.has_room());
    }
}
