//! A connection to a keeper.

use std::io;
use std::path::Path;

use futures_util::{Sink, SinkExt, Stream, future, stream};
use tokio::net::UnixStream;

use crate::protocol::{Event, Greeting, Request, VERSION};
use crate::wire::{self, Reader, Writer};

#[derive(Debug)]
pub struct Connection {
    pub(crate) reader: Reader,
    pub(crate) writer: Writer,
    pub(crate) greeting: Greeting,
    /// It has been a viewer since the program's first byte.
    pub(crate) attached: bool,
}

impl Connection {
    pub async fn open(socket: &Path) -> io::Result<Self> {
        let (mut reader, writer) = wire::to_keeper(UnixStream::connect(socket).await?);
        let greeting: Greeting = wire::receive(&mut reader).await?.ok_or_else(|| {
            io::Error::new(
                io::ErrorKind::UnexpectedEof,
                "it has just ended, or its host has lost the connection or its socket",
            )
        })?;
        if greeting.version != VERSION {
            let cause = format!(
                "the terminal's keeper speaks protocol {}, and this program {VERSION}: restart the terminal",
                greeting.version
            );
            return Err(io::Error::new(io::ErrorKind::Unsupported, cause));
        }
        Ok(Self { reader, writer, greeting, attached: false })
    }

    pub fn greeting(&self) -> &Greeting {
        &self.greeting
    }

    pub async fn send(&mut self, request: Request) -> io::Result<()> {
        self.writer.send(wire::encode(&request)).await
    }

    /// `None` once the keeper has gone. Cancel-safe.
    pub async fn receive(&mut self) -> io::Result<Option<Event>> {
        wire::receive(&mut self.reader).await
    }

    /// For a client that must go on receiving while its input waits for the program to read.
    pub fn split(self) -> (impl Sink<Request, Error = io::Error>, impl Stream<Item = Event>) {
        let requests = self.writer.with(|request| future::ok(wire::encode(&request)));
        let events = stream::unfold(self.reader, |mut reader| async {
            Some((wire::receive(&mut reader).await.ok()??, reader))
        });
        (requests, events)
    }
}
