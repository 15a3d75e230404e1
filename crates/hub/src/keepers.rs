//! Connections to keepers: the hub's own to each, and those of viewers.

use std::io;
use std::path::PathBuf;

use tieline_core::{Code, Refusal, TerminalId};
use tieline_terminal::client::Connection;
use tieline_terminal::protocol::{Event, Greeting, Request};
use tokio::sync::mpsc;

use crate::Home;
use crate::api::TerminalView;
use crate::engine::{Inbox, Input};

pub(crate) enum News {
    Greeted(Greeting),
    Event(Event),
    /// There is no keeper any more, or there never was one.
    Gone,
}

/// Relays until the keeper ends or the returned sender is dropped.
pub(crate) fn connect(
    socket: PathBuf,
    terminal: TerminalId,
    generation: u32,
    inbox: Inbox,
) -> mpsc::UnboundedSender<Request> {
    let (sender, requests) = mpsc::unbounded_channel();
    tokio::spawn(async move {
        let tell = |news| inbox.post(Input::Keeper { terminal, generation, news });
        if let Err(error) = relay(socket, requests, &tell).await {
            tracing::info!(%terminal, %error, "no keeper");
        }
        tell(News::Gone);
    });
    sender
}

async fn relay(
    socket: PathBuf,
    mut requests: mpsc::UnboundedReceiver<Request>,
    tell: &impl Fn(News),
) -> io::Result<()> {
    let mut connection = Connection::open(&socket).await?;
    tell(News::Greeted(connection.greeting().clone()));
    loop {
        tokio::select! {
            event = connection.receive() => match event? {
                Some(event) => tell(News::Event(event)),
                None => return Ok(()),
            },
            request = requests.recv() => match request {
                Some(request) => connection.send(request).await?,
                None => return Ok(()),
            },
        }
    }
}

pub async fn reach(home: &Home, terminal: &TerminalView) -> Result<Connection, Refusal> {
    Connection::open(&home.keeper_socket(terminal.id, terminal.generation))
        .await
        .map_err(|error| unreachable(&error))
}

pub fn unreachable(error: &io::Error) -> Refusal {
    let cause = format!("The terminal cannot be reached: {error}.");
    Refusal::new(Code::TerminalClosed, cause, "`tieline ls` shows its state.")
}
