//! Reaching a keeper as a viewer does. One on a host is behind the same socket, which the hub relays.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use tieline_core::{Code, Refusal, TerminalId};
use tieline_terminal::client::Connection;
use tieline_terminal::protocol::{Event, Request};
use tieline_terminal::screen::Screen;

use crate::Home;
use crate::api::{TerminalState, TerminalView};

/// Only a keeper that is stopped takes this long.
const DEADLINE: Duration = Duration::from_secs(30);

pub async fn reach(home: &Home, terminal: &TerminalView) -> Result<Connection, Refusal> {
    if terminal.state == TerminalState::Unreachable {
        return Err(cut_off(terminal));
    }
    connect(home, terminal.id, terminal.generation).await
}

/// The screen as it is now. What the hub last heard may be a moment old.
pub async fn look(home: &Home, terminal: &TerminalView) -> Result<Screen, Refusal> {
    screen_of(&mut reach(home, terminal).await?).await
}

pub(crate) async fn connect(home: &Home, id: TerminalId, generation: u32) -> Result<Connection, Refusal> {
    in_time(Connection::open(&home.keeper_socket(id, generation))).await
}

/// With the screen, as text.
pub async fn history(home: &Home, terminal: &TerminalView) -> Result<String, Refusal> {
    match exchange(&mut reach(home, terminal).await?, Request::History).await? {
        Some(Event::History(text)) => Ok(text),
        _ => Err(just_ended()),
    }
}

pub(crate) async fn screen_of(keeper: &mut Connection) -> Result<Screen, Refusal> {
    match exchange(keeper, Request::Look).await? {
        Some(Event::View(view)) => Ok(Arc::unwrap_or_clone(view.screen)),
        _ => Err(just_ended()),
    }
}

/// For the answer to a `close`.
pub fn check_closed(terminal: &TerminalView) -> Result<(), Refusal> {
    if terminal.state == TerminalState::Closed {
        return Ok(());
    }
    let cause = format!("{} has not closed: its keeper does not answer.", terminal.address());
    Err(Refusal::new(Code::Io, cause, "It closes as soon as its keeper runs again."))
}

async fn exchange(keeper: &mut Connection, request: Request) -> Result<Option<Event>, Refusal> {
    in_time(async {
        keeper.send(request).await?;
        keeper.receive().await
    })
    .await
}

fn just_ended() -> Refusal {
    unreachable(&io::Error::other("it has just ended"))
}

async fn in_time<T>(exchange: impl Future<Output = io::Result<T>>) -> Result<T, Refusal> {
    let answer = tokio::time::timeout(DEADLINE, exchange).await.map_err(io::Error::from);
    answer.flatten().map_err(|error| unreachable(&error))
}

pub fn unreachable(error: &io::Error) -> Refusal {
    let cause = format!("The terminal cannot be reached: {error}.");
    Refusal::new(Code::TerminalClosed, cause, "`tieline ls` shows its state.")
}

pub(crate) fn cut_off(terminal: &TerminalView) -> Refusal {
    let cause = format!("The host of {} is unreachable.", terminal.address());
    Refusal::new(Code::HostUnreachable, cause, "It keeps running there. `tieline host ls` says more.")
}
