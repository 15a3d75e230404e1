//! Reaching the terminals that still run when no hub can be started, as in a home that has become read-only, or
//! when the ledger has forgotten them. Their names are in the ledger, so they go by their ids.

use std::io::{self, IsTerminal};
use std::path::Path;
use std::time::Duration;

use futures_util::future::join_all;
use tieline_agents::{Contracts, process};
use tieline_core::text::harmless_line;
use tieline_core::{Code, Refusal, TerminalId};
use tieline_machine::client::Client;
use tieline_machine::keepers;
use tieline_protocol::Ticket;
use tieline_terminal::client::Connection;
use tieline_terminal::viewer::{self, Companion, Left};

use crate::attaching::probe;
use crate::commands::Outcome;
use crate::render;
use crate::report::{DONE, Report};

/// A keeper that is stopped must not hide the others.
const GREETING_DEADLINE: Duration = Duration::from_secs(5);

/// Attaches to the terminal whose id is `target`. Otherwise it adds those that run to the refusal.
pub async fn reach(client: &Client, target: Option<&str>, refusal: Refusal) -> Outcome {
    let is_hubless =
        matches!(refusal.code, Code::Io | Code::Ledger | Code::HubUnreachable) && client.home().has_no_hub();
    let is_stray =
        refusal.code == Code::UnknownTarget && target.is_some_and(|it| it.parse::<TerminalId>().is_ok());
    if !(is_hubless || is_stray) || !is_surely_the_person(client) {
        return Err(refusal);
    }
    let greet = async |(id, _, socket): (TerminalId, u32, std::path::PathBuf)| {
        Some((id, tokio::time::timeout(GREETING_DEADLINE, Connection::open(&socket)).await.ok()?.ok()?))
    };
    let mut running =
        Vec::from_iter(join_all(client.home().keeper_sockets().map(greet)).await.into_iter().flatten());
    if let Some(place) = running.iter().position(|(id, _)| target == Some(&id.to_string())) {
        return attach(running.swap_remove(place).1).await;
    }
    if running.is_empty() || !is_hubless {
        return Err(refusal);
    }
    let mut rows: Vec<String> = running.iter().map(|(id, keeper)| row(*id, keeper)).collect();
    rows.sort();
    let table = render::table("FOLDER\tPROGRAM\tID", rows, "");
    let next = format!(
        "{}\nMeanwhile `tieline attach ID` reaches the terminals that still run:\n{table}",
        refusal.next
    );
    Err(Refusal { next, ..refusal })
}

/// Without a hub to say who calls, whatever may be an agent is left out.
fn is_surely_the_person(client: &Client) -> bool {
    if !io::stdin().is_terminal() || Ticket::from_environment().is_some() {
        return false;
    }
    let (contracts, _) = Contracts::load(&client.home().contracts());
    let may_be_an_agent = |pid| keepers::keeper_of(pid).is_some() || contracts.is_agent(pid);
    !process::ancestors(std::process::id()).into_iter().any(may_be_an_agent)
}

/// A program's arguments may hold a secret, and are left out.
fn row(id: TerminalId, keeper: &Connection) -> String {
    let pid = keeper.greeting().program_pid;
    let program = process::command(pid).and_then(|words| Some(Path::new(words.first()?).file_name()?.into()));
    let [folder, program] = [process::folder(pid), program]
        .map(|path| path.map_or("-".to_owned(), |path| harmless_line(&path.to_string_lossy())));
    format!("{folder}\t{program}\t{id}")
}

async fn attach(keeper: Connection) -> Outcome {
    let (companion, _gestures, _orders) = Companion::pair();
    let left = viewer::attach(keeper, probe()?, companion).await;
    match left.map_err(|error| Refusal::io("This terminal failed", error))? {
        Left::Exited(exit) => Ok(Report::silent(exit.status())),
        Left::Detached => Ok(Report::silent(DONE)),
        Left::KeeperGone => Err(keepers::unreachable(&io::Error::other("its keeper has gone"))),
    }
}
