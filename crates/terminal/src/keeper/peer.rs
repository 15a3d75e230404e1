//! One connection, as the keeper sees it. Its socket is served by a task of its own, so that the
//! keeper never waits for a client.

use std::collections::VecDeque;

use bytes::Bytes;
use futures_util::SinkExt;
use tokio::sync::{mpsc, watch};
use tokio::time::Instant;

use super::viewers::Viewer;
use super::views::Watch;
use crate::protocol::{Event, Request};
use crate::wire::{self, Reader, Writer};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct PeerId(pub u64);

pub enum Notice {
    Request(Request),
    Sent { length: usize },
    Gone,
}

pub struct Peer {
    pub outbox: Outbox,
    /// Those that wait, in order, for a synchronized update to end.
    pub requests: VecDeque<Request>,
    pub gone: bool,
    pub watch: Option<Watch>,
    pub viewer: Option<Viewer>,
    pub pretends_focus: bool,
    /// See [`Request::Pipe`].
    pub is_pipe: bool,
}

pub struct Outbox {
    frames: mpsc::UnboundedSender<Bytes>,
    /// Bytes that the client has yet to take.
    pub backlog: usize,
    /// When it last took some, or had none to take.
    pub moved: Instant,
}

impl Peer {
    /// Input is read only while there is `room` for it.
    pub fn new(
        id: PeerId,
        (reader, writer): (Reader, Writer),
        notices: mpsc::Sender<(PeerId, Notice)>,
        room: watch::Receiver<bool>,
    ) -> Self {
        let (frames, unsent) = mpsc::unbounded_channel();
        tokio::spawn(read(id, reader, notices.clone(), room));
        tokio::spawn(write(id, writer, notices, unsent));
        Self {
            outbox: Outbox { frames, backlog: 0, moved: Instant::now() },
            requests: VecDeque::new(),
            gone: false,
            watch: None,
            viewer: None,
            pretends_focus: false,
            is_pipe: false,
        }
    }
}

impl Outbox {
    pub fn send(&mut self, event: &Event) {
        self.send_frame(wire::encode(event));
    }

    pub fn send_frame(&mut self, frame: Bytes) {
        if self.backlog == 0 {
            self.moved = Instant::now();
        }
        self.backlog += frame.len();
        // The writer lives as long as this sender.
        let _ = self.frames.send(frame);
    }

    pub fn sent(&mut self, length: usize) {
        self.backlog -= length;
        self.moved = Instant::now();
    }
}

async fn read(
    id: PeerId,
    mut reader: Reader,
    notices: mpsc::Sender<(PeerId, Notice)>,
    mut room: watch::Receiver<bool>,
) {
    while let Ok(Some(request)) = wire::receive(&mut reader).await {
        if matches!(request, Request::Input(_)) {
            let _ = room.wait_for(|room| *room).await;
        }
        let _ = notices.send((id, Notice::Request(request))).await;
    }
    let _ = notices.send((id, Notice::Gone)).await;
}

async fn write(
    id: PeerId,
    mut writer: Writer,
    notices: mpsc::Sender<(PeerId, Notice)>,
    mut frames: mpsc::UnboundedReceiver<Bytes>,
) {
    let mut is_open = true;
    while let Some(frame) = frames.recv().await {
        let length = frame.len();
        // A client that has left may still have requests unread, so only the reader reports it gone.
        is_open = is_open && writer.send(frame).await.is_ok();
        let _ = notices.send((id, Notice::Sent { length })).await;
    }
}
