//! Which terminal a caller means.

use tieline_core::address::{self, Address};
use tieline_core::text::harmless_line;
use tieline_core::{Code, Party, Refusal, TerminalId};
use tieline_protocol::Place;

use super::OpenTerminal;
use super::projects::project_here;
use crate::ledger::Terminal;
use crate::{Context, Outcome, refuse};

pub fn resolve(cx: &Context, caller: Party, target: &str) -> Outcome<Terminal> {
    // Nothing fits but what has the name or id at its end. Only a refusal needs the others, to list them.
    let last_word = harmless_line(target.trim().rsplit('/').next().unwrap_or_default());
    let namesakes = cx.ledger.terminals_called(last_word.trim_start_matches('@'))?;
    let home = match caller {
        Party::Terminal(id) => cx.terminals.get(id).map(|open| open.record.project_folder.clone()),
        Party::Person | Party::Outside => project_here(cx, &namesakes)?,
    };
    let among = |all: &[Terminal], address: fn(&Terminal) -> Address| {
        resolve_among(all, caller, home.as_deref(), target, address).cloned()
    };
    if let Ok(terminal) = among(&namesakes, |it| it.address.clone()) {
        return Ok(terminal);
    }
    // A project that was named apart from another still answers to the name of its folder.
    let by_folder =
        |it: &Terminal| Address { project: Place::of(&it.project_folder).name(), ..it.address.clone() };
    match among(&cx.ledger.terminals()?, |it| it.address.clone()) {
        Err(refusal) if refusal.code == Code::UnknownTarget => {
            Ok(among(&namesakes, by_folder).or(Err(refusal))?)
        }
        found => Ok(found?),
    }
}

/// The caller's own project comes first, and an agent means itself only if nothing else fits. A closed terminal
/// there must not be taken for an open one elsewhere.
fn resolve_among<'a>(
    all: &'a [Terminal],
    caller: Party,
    home: Option<&str>,
    target: &str,
    address: fn(&Terminal) -> Address,
) -> Result<&'a Terminal, Refusal> {
    let addresses = |wanted: &dyn Fn(&Terminal) -> bool| -> Vec<Address> {
        all.iter().filter(|terminal| wanted(terminal)).map(address).collect()
    };
    let is_other = |it: &Terminal| caller != Party::Terminal(it.address.id);
    let near = addresses(&|it| is_other(it) && home == Some(&it.project_folder));
    let open = addresses(&|it| is_other(it) && it.closed_at.is_none());
    let id = address::resolve(target, &[&near, &open, &addresses(&|_| true)], &open)?;
    Ok(all.iter().find(|terminal| terminal.address.id == id).expect("one of those offered"))
}

/// For a removal. Once the project's own terminal is gone, its bare name must not mean another project's.
pub fn resolve_in_project(cx: &Context, caller: Party, target: &str) -> Outcome<Terminal> {
    let terminal = resolve(cx, caller, target)?;
    let address = &terminal.address;
    let here = project_here(cx, &cx.ledger.terminals()?)?;
    if target.trim().trim_start_matches('@') == address.name
        && here.is_some_and(|here| here != terminal.project_folder)
    {
        let cause = format!("No terminal of the project here is called `{}`.", address.name);
        return refuse(Code::UnknownTarget, cause, format!("If you mean {address}, write that."));
    }
    Ok(terminal)
}

/// For a verb that needs a live terminal other than the caller's.
pub fn resolve_open<'a>(cx: &'a Context, caller: Party, target: &str) -> Outcome<&'a OpenTerminal> {
    let address = resolve(cx, caller, target)?.address;
    if caller == Party::Terminal(address.id) {
        let cause = format!("{address} is your own terminal.");
        return refuse(Code::OwnTerminal, cause, "`link peers` lists the others.");
    }
    find_open(cx, address.id)
}

/// An open terminal or, for an agent, the person.
pub fn resolve_receiver(cx: &Context, caller: Party, target: &str) -> Outcome<Party> {
    match caller {
        _ if !address::is_person(target) => Ok(Party::Terminal(resolve_open(cx, caller, target)?.id())),
        Party::Terminal(_) | Party::Outside => Ok(Party::Person),
        Party::Person => refuse(Code::OwnTerminal, "You are the person.", "`link peers` lists the agents."),
    }
}

/// Finds the terminal whose id a caller gave, and refuses an unknown id.
pub fn find(cx: &Context, id: TerminalId) -> Outcome<Terminal> {
    match cx.ledger.terminal(id)? {
        Some(terminal) if !terminal.is_removed => Ok(terminal),
        _ => refuse(Code::UnknownId, format!("There is no terminal {id}."), "`tieline ls` lists them."),
    }
}

pub fn find_open(cx: &Context, id: TerminalId) -> Outcome<&OpenTerminal> {
    if let Some(open) = cx.terminals.get(id) {
        return Ok(open);
    }
    let next = format!(
        "`link peers` lists the agents that are open. The person reopens this one with `tieline restart {id}`."
    );
    refuse(Code::TerminalClosed, format!("{} is closed.", find(cx, id)?.address), next)
}

/// Refuses a terminal that runs only a worktree's set-up command, or came no further than that.
pub fn check_not_setting_up(Terminal { address, assignment, closed_at, .. }: &Terminal) -> Outcome<()> {
    match (assignment.sets_up, closed_at) {
        (None, _) => Ok(()),
        (Some(_), None) => {
            refuse(Code::WrongState, format!("{address} is setting up a worktree."), "Wait for that to end.")
        }
        (Some(_), Some(_)) => {
            let next = format!("Remove it with `tieline rm {}`, and open a new one.", address.id);
            refuse(Code::WrongState, format!("{address} came no further than its worktree's set-up."), next)
        }
    }
}

/// Refuses a terminal that is closed, or whose agent has left.
pub fn check_present(cx: &Context, id: TerminalId) -> Outcome<()> {
    let open = find_open(cx, id)?;
    if !open.agent_has_left() {
        return Ok(());
    }
    let cause = format!("The agent in {} has exited.", open.record.address);
    refuse(Code::AgentExited, cause, "`link peers` lists the agents that are open.")
}
