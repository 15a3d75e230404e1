//! `ls`, `attach`, `screen`, `rename` and `close`, and the keeper's own entry point.

use serde_json::json;
use tieline_agents::Contracts;
use tieline_agents::screen::{Reading, recording};
use tieline_core::{Code, Refusal, Stance};
use tieline_machine::client::Client;
use tieline_machine::keepers;
use tieline_protocol::{LastScreen, TerminalState, TerminalView, verb};
use tieline_terminal::client::Connection;
use tieline_terminal::viewer::Console;

use super::Outcome;
pub use crate::attaching::probe;
use crate::attaching::{self, Ending};
use crate::report::{DONE, Report, say};
use crate::window::require_terminal;
use crate::{picker, render, stranded};

pub fn list(client: &Client) -> Outcome {
    let terminals = client.call(verb::Terminals {})?;
    Ok(Report::new(
        &terminals,
        render::terminals(&terminals, "No terminals yet. Start one with `tieline run -- claude`."),
    ))
}

pub async fn attach(client: &Client, target: Option<String>) -> Outcome {
    let chosen = match target.clone() {
        Some(target) => client.call(verb::Locate { target }).map(Some),
        None => pick_open(client).await,
    };
    let terminal = match chosen {
        Ok(Some(terminal)) => terminal,
        Ok(None) => return Ok(Report::silent(DONE)),
        Err(refusal) => return stranded::reach(client, target.as_deref(), refusal).await,
    };
    let connection = attaching::reach(client, &terminal).await?;
    view(client, terminal, connection, probe()?).await
}

/// Those that need the person come first.
async fn pick_open(client: &Client) -> Result<Option<TerminalView>, Refusal> {
    require_terminal("Name the terminal. `tieline ls` lists them.")?;
    let mut terminals = client.call(verb::Terminals {})?;
    terminals.retain(|it| it.state != TerminalState::Closed && !client.is_inside(it.id));
    terminals.sort_by_key(|it| attaching::urgency(it).unwrap_or(u8::MAX));
    if terminals.is_empty() {
        let next = "Start one with `tieline run -- claude`, or bring them back with `tieline resume`.";
        return Err(Refusal::new(Code::UnknownTarget, "No terminal is open.", next));
    }
    Ok(picker::pick("Attach to", &terminals, false).await?.pop())
}

pub fn rename(client: &Client, target: String, name: String) -> Outcome {
    let renamed = client.call(verb::Rename { target, name }).map_err(|refusal| match refusal.code {
        Code::BadName => Refusal { next: "Choose another.".to_owned(), ..refusal },
        _ => refusal,
    })?;
    Ok(Report::new(&renamed, format!("It is now {}.", renamed.address())))
}

pub async fn screen(client: &Client, target: String, history: bool, record: bool) -> Outcome {
    let terminal: TerminalView = match client.call(verb::Locate { target: target.clone() }) {
        Err(refusal) if refusal.code == Code::TerminalClosed && !record => {
            return last_screen(client, target);
        }
        located => located?,
    };
    let text = if history {
        keepers::history(client.home(), &terminal).await?
    } else if record {
        let screen = keepers::look(client.home(), &terminal).await?;
        let (contracts, _) = Contracts::load(&client.home().contracts());
        let contract = terminal.agent.as_deref().and_then(|kind| contracts.get(kind));
        let reading = contract.map_or(Reading::of(Stance::Unknown, 0..0), |it| it.screen.read(&screen));
        recording::with_expectation(&screen, &reading)
    } else {
        keepers::look(client.home(), &terminal).await?.text()
    };
    Ok(Report::new(&json!({ "id": terminal.id, "text": text }), &text))
}

fn last_screen(client: &Client, target: String) -> Outcome {
    let LastScreen { terminal, text } = client.call(verb::LastScreen { target })?;
    let Some(text) = text else {
        let cause = format!(
            "{} is closed, and left no last screen, as after a power cut or on a full disk.",
            terminal.address()
        );
        return Err(Refusal::new(Code::TerminalClosed, cause, "`tieline restart` opens it again."));
    };
    say(&format!("{} is {}. This was its last screen.", terminal.address(), render::state(&terminal)));
    Ok(Report::new(&json!({ "id": terminal.id, "text": text, "exit_status": terminal.exit_status }), &text))
}

pub fn close(client: &Client, target: String) -> Outcome {
    let terminal = client.call(verb::Close { target })?;
    terminal.check_closed()?;
    Ok(Report::new(&terminal, format!("{} is closed.", terminal.address())))
}

pub fn keep() -> Outcome {
    tieline_terminal::keeper::main().map_err(|error| Refusal::io("The keeper failed", error))?;
    Ok(Report::silent(DONE))
}

pub async fn view(
    client: &Client,
    terminal: TerminalView,
    connection: Connection,
    console: Console,
) -> Outcome {
    match attaching::show(client, terminal, connection, console).await? {
        Ending::Exited(exit) => Ok(Report::silent(exit.status())),
        Ending::Detached(terminal) => {
            say(&running(&terminal));
            Ok(Report::silent(DONE))
        }
    }
}

pub fn running(terminal: &TerminalView) -> String {
    format!("{} is running. Go to it with `tieline attach {}`.", terminal.address(), terminal.id)
}
