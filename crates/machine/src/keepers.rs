//! Reaching a keeper as a viewer does. One on a host is behind the same socket, which the hub relays.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tieline_agents::process;
use tieline_core::{Code, Refusal, TerminalId};
use tieline_protocol::{TICKET_VARIABLE, TerminalView, Ticket};
use tieline_terminal::client::Connection;
use tieline_terminal::protocol::{Event, Request};
use tieline_terminal::screen::Screen;

use crate::Home;
use crate::launch::KEEPER_ARGUMENT;
use crate::socket::{is_absent, is_listening};

/// Only a keeper that is stopped takes this long.
const DEADLINE: Duration = Duration::from_secs(30);
/// For a keeper to make its socket again, which one of an earlier version never does.
const RENEWAL_DEADLINE: Duration = Duration::from_secs(3);
/// The same wait, where it holds up the start of a hub.
const DISCOVERY_DEADLINE: Duration = Duration::from_secs(1);
const RENEWAL_PAUSE: Duration = Duration::from_millis(20);

pub async fn reach(home: &Home, terminal: &TerminalView) -> Result<Connection, Refusal> {
    terminal.check_reachable()?;
    in_time(open(home, terminal.id, terminal.generation, terminal.pid)).await
}

/// The socket may have been removed, or replaced by a dead one. The keeper of `program` then makes it again.
pub async fn open(
    home: &Home,
    id: TerminalId,
    generation: u32,
    program: Option<u32>,
) -> io::Result<Connection> {
    let socket = home.keeper_socket(id, generation);
    let deadline = Instant::now() + RENEWAL_DEADLINE;
    loop {
        let error = match Connection::open(&socket).await {
            Err(error) if is_absent(&error) => error,
            outcome => return outcome,
        };
        let Some(keeper) = program.and_then(keeper_of) else { return Err(error) };
        if deadline < Instant::now() {
            return Err(io::Error::other("it is still running, but its socket was deleted"));
        }
        home.prepare_sockets()?;
        tieline_terminal::keeper::ask_to_listen_again(keeper);
        tokio::time::sleep(RENEWAL_PAUSE).await;
    }
}

pub fn keeper_of(program: u32) -> Option<u32> {
    process::parent(program).filter(|&parent| is_keeper(parent))
}

fn is_keeper(pid: u32) -> bool {
    process::command(pid).is_some_and(|it| it.get(1..).is_some_and(|rest| rest == [KEEPER_ARGUMENT]))
}

/// The generation in which each of this home's terminals runs, whatever any ledger says. It blocks for a moment if
/// their sockets have gone, as with a home that was put back from a copy.
pub fn running(home: &Home) -> BTreeMap<TerminalId, u32> {
    let listening = || -> BTreeMap<_, _> {
        let sockets = home.keeper_sockets().filter(|(.., socket)| is_listening(socket));
        sockets.map(|(id, generation, _)| (id, generation)).collect::<BTreeSet<_>>().into_iter().collect()
    };
    let terminal_of = |program| {
        let environment = crate::environment_of(program).filter(|it| home.is_reached_from(it))?;
        Ticket::from_memo(environment.get(TICKET_VARIABLE)?.to_str()?.to_owned()).terminal()
    };
    let with_terminal = |keeper| Some((process::children(keeper).into_iter().find_map(terminal_of)?, keeper));
    let mut silent: Vec<_> =
        process::all().into_iter().filter(|&it| is_keeper(it)).filter_map(with_terminal).collect();
    let deadline = Instant::now() + DISCOVERY_DEADLINE;
    loop {
        let found = listening();
        silent.retain(|&(id, keeper)| !found.contains_key(&id) && process::is_alive(keeper));
        if silent.is_empty() || deadline < Instant::now() {
            return found;
        }
        silent.iter().for_each(|&(_, keeper)| tieline_terminal::keeper::ask_to_listen_again(keeper));
        std::thread::sleep(RENEWAL_PAUSE);
    }
}

/// The screen as it is now. What the hub last heard may be a moment old.
pub async fn look(home: &Home, terminal: &TerminalView) -> Result<Screen, Refusal> {
    screen_of(&mut reach(home, terminal).await?).await
}

pub async fn connect(home: &Home, id: TerminalId, generation: u32) -> Result<Connection, Refusal> {
    in_time(Connection::open(&home.keeper_socket(id, generation))).await
}

/// A terminal's scrollback and screen, as text.
pub async fn history(home: &Home, terminal: &TerminalView) -> Result<String, Refusal> {
    match exchange(&mut reach(home, terminal).await?, Request::History).await? {
        Some(Event::History(text)) => Ok(text),
        _ => Err(just_ended()),
    }
}

pub async fn screen_of(keeper: &mut Connection) -> Result<Screen, Refusal> {
    match exchange(keeper, Request::Look).await? {
        Some(Event::View(view)) => Ok(Arc::unwrap_or_clone(view.screen)),
        _ => Err(just_ended()),
    }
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
