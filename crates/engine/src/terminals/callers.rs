//! Who is calling: the person, a terminal's agent, or an agent outside Tieline.

use std::path::Path;

use tieline_core::{Code, Party};
use tieline_protocol::{Origin, Ticket, VERBS_NAME};

use super::OpenTerminal;
use crate::ledger::{self, Terminal};
use crate::{Context, Outcome, refuse};

pub fn identify(cx: &Context, origin: &Origin) -> Outcome<Party> {
    match origin {
        Origin::Page => Ok(Party::Person),
        Origin::Spool(terminal) => Ok(Party::Terminal(*terminal)),
        Origin::Host { host, terminal, .. } => match cx.terminals.get(*terminal) {
            Some(open) if open.record.host() == Some(host) => Ok(Party::Terminal(*terminal)),
            _ => unknown("This process comes from no open terminal of its host."),
        },
        Origin::Socket { pid, ticket, as_agent, .. } => {
            identify_process(cx, *pid, ticket.as_ref(), *as_agent)
        }
    }
}

fn identify_process(cx: &Context, pid: u32, ticket: Option<&Ticket>, as_agent: bool) -> Outcome<Party> {
    // The process ids of another machine mean nothing here.
    let local = || cx.terminals.all().filter(|open| open.is_local());
    let by_ticket = local().find(|open| ticket.is_some() && open.ticket.as_ref() == ticket);
    if as_agent && let Some(open) = by_ticket {
        return Ok(Party::Terminal(open.id()));
    }
    let ancestors = cx.machine.ancestors(pid);
    let by_ancestry = ancestors.iter().find_map(|&pid| local().find(|it| it.record.keeper_pid == Some(pid)));
    // Both are asked, so that a shell terminal's ticket cannot make the person of an agent.
    let mut agents = None;
    for open in by_ticket.into_iter().chain(by_ancestry) {
        if agents.is_none()
            && (as_agent || is_under_agent(cx, open, &ancestors) || runs_former_agent(cx, open)?)
        {
            agents = Some(open);
        }
    }
    match agents {
        Some(open) => Ok(Party::Terminal(open.id())),
        None if as_agent => unknown(&format!("`{VERBS_NAME}` works only inside an open Tieline terminal.")),
        None if ancestors.is_empty() => unknown("The calling process cannot be found."),
        None if by_ticket.is_none() && may_be_an_agents(cx, ticket)? => {
            unknown("This process comes from a terminal that has closed, and may be its agent's.")
        }
        None if by_ancestry.is_none() && cx.machine.is_under_outside_agent(pid) => Ok(Party::Outside),
        None if by_ancestry.is_none() && cx.machine.is_in_stray_terminal(pid) => unknown(
            "This process comes from a terminal that the ledger does not know, and may be its agent's.",
        ),
        None => Ok(Party::Person),
    }
}

/// In a shell terminal the person's commands descend from the shell and from no agent. One that
/// has cut itself loose could be either's, so once an agent has run there it is not trusted.
fn is_under_agent(cx: &Context, OpenTerminal { record, .. }: &OpenTerminal, ancestors: &[u32]) -> bool {
    if record.launched_agent.is_some() {
        return true;
    }
    // An agent stays one when a mistake has taken its contract away.
    let is_agent = |&pid: &u32| Some(pid) == record.agent_pid || cx.machine.is_agent(pid);
    match ancestors.iter().position(|&pid| Some(pid) == record.program_pid) {
        Some(shell) => ancestors[..=shell].iter().any(is_agent),
        None => record.seen_agent.is_some(),
    }
}

/// Its program has the name of a kind of agent whose contract has since been mistyped, moved or deleted.
fn runs_former_agent(cx: &Context, open: &OpenTerminal) -> ledger::Result<bool> {
    let name =
        open.record.recipe.command.first().and_then(|program| Path::new(program).file_name()?.to_str());
    name.map_or(Ok(false), |kind| cx.ledger.has_run_agent(kind))
}

fn may_be_an_agents(cx: &Context, ticket: Option<&Ticket>) -> ledger::Result<bool> {
    let Some(id) = ticket.and_then(Ticket::terminal) else { return Ok(false) };
    // What an earlier generation ran is no longer known.
    let may_have_had_one = |it: Terminal| it.launched_agent.or(it.seen_agent).is_some() || it.generation > 1;
    Ok(cx.ledger.terminal(id)?.is_some_and(may_have_had_one))
}

/// The caller is under an agent that its terminal's own agent started.
pub fn is_child_agent(cx: &Context, origin: &Origin, caller: Party) -> bool {
    match (origin, caller.terminal().and_then(|id| cx.terminals.get(id))) {
        (Origin::Socket { pid, .. }, Some(open)) => {
            cx.machine.is_under_child_agent(*pid, open.record.keeper_pid)
        }
        (Origin::Host { is_child_agent, .. }, _) => *is_child_agent,
        _ => false,
    }
}

fn unknown(cause: &str) -> Outcome<Party> {
    refuse(Code::UnknownCaller, cause, "The person uses `tieline`, in a terminal of their own.")
}
