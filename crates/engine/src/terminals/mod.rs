//! Which terminals are open, and what runs in each.

mod addresses;
mod attention;
mod callers;
mod lifecycle;
mod projects;
mod shares;
mod watching;

use std::collections::BTreeMap;

use tieline_core::address::{OUTSIDE_AGENT, PERSON};
use tieline_core::courier::Time;
use tieline_core::text::harmless_line;
use tieline_core::{Party, TerminalId};
use tieline_protocol::{Agent, AgentProcess, Details, Environment, Ticket, Topic, WorkingFolder};
use tieline_terminal::keeper::Ending;

pub use self::addresses::*;
use self::attention::Attention;
pub use self::callers::*;
pub use self::lifecycle::*;
pub use self::projects::*;
use self::shares::Shares;
pub use self::watching::*;
use crate::Context;
use crate::ledger::{self, Subject, Terminal};

#[derive(Default)]
pub struct Terminals {
    open: BTreeMap<TerminalId, OpenTerminal>,
    /// Gives each watcher its number.
    watchers_started: u64,
    /// The environment of each helper whose start is held. It is never written down.
    held_environments: BTreeMap<TerminalId, Environment>,
}

/// Other parts get it only by shared reference, so they can read its public fields and change none.
pub struct OpenTerminal {
    /// Its row in the ledger.
    pub record: Terminal,
    pub details: Details,
    pub attention: Attention,
    pub shares: Shares,
    /// Its host is unreachable.
    pub is_cut_off: bool,
    /// It was taken for closed while it ran on.
    pub was_found_again: bool,
    pub is_unresponsive: bool,
    /// All that it was opened with, if this hub opened it or could read that from its keeper.
    pub environment: Option<Environment>,
    /// The conversation that its present agent was found to be in.
    pub conversation: Option<String>,
    process: Option<AgentProcess>,
    /// The number of its watcher. It has none until the launcher has started a keeper.
    watcher: Option<u64>,
    has_been_seen: bool,
    /// A new hub learns it when the keeper greets it.
    ticket: Option<Ticket>,
    opened_at: Time,
    /// The process that is to start its keeper, unless that is the hub.
    launcher: Option<u32>,
    launcher_died_at: Option<Time>,
    /// The closed generation before, which comes back should this one fail to start.
    predecessor: Option<Terminal>,
    /// The person has closed it, and that command may have been lost with a connection.
    is_closing: bool,
    /// The latest that is known of how it ends.
    ending: Option<Ending>,
}

impl Terminals {
    pub fn get(&self, id: TerminalId) -> Option<&OpenTerminal> {
        self.open.get(&id)
    }

    pub fn all(&self) -> impl Iterator<Item = &OpenTerminal> {
        self.open.values()
    }

    pub fn ids(&self) -> Vec<TerminalId> {
        self.open.keys().copied().collect()
    }

    /// The open agents other than the caller, by project and name.
    pub fn peers_of(&self, caller: Party) -> Vec<&OpenTerminal> {
        let is_peer = |it: &&OpenTerminal| it.agent().is_some() && caller != Party::Terminal(it.id());
        let mut peers: Vec<_> = self.all().filter(is_peer).collect();
        peers.sort_by_key(|peer| (&peer.record.address.project, &peer.record.address.name));
        peers
    }

    /// It is closed, or its agent has left its shell behind.
    pub fn has_left(&self, id: TerminalId) -> bool {
        self.get(id).is_none_or(OpenTerminal::agent_has_left)
    }

    pub fn has_agent(&self, id: TerminalId) -> bool {
        self.get(id).is_some_and(|open| open.agent().is_some())
    }

    pub fn hold_environment(&mut self, helper: TerminalId, environment: Environment) {
        self.held_environments.insert(helper, environment);
    }

    pub fn take_environment(&mut self, helper: TerminalId) -> Option<Environment> {
        self.held_environments.remove(&helper)
    }

    fn update(&mut self, id: TerminalId, change: impl FnOnce(&mut OpenTerminal)) {
        self.open.entry(id).and_modify(change);
    }
}

impl OpenTerminal {
    fn new(record: Terminal, opened_at: Time) -> Self {
        Self {
            record,
            details: Details::default(),
            attention: Attention::default(),
            shares: Shares::default(),
            is_cut_off: false,
            was_found_again: false,
            is_unresponsive: false,
            environment: None,
            conversation: None,
            process: None,
            watcher: None,
            has_been_seen: false,
            ticket: None,
            opened_at,
            launcher: None,
            launcher_died_at: None,
            predecessor: None,
            is_closing: false,
            ending: None,
        }
    }

    pub fn id(&self) -> TerminalId {
        self.record.address.id
    }

    pub fn opened_at(&self) -> Time {
        self.opened_at
    }

    pub fn is_local(&self) -> bool {
        self.record.host().is_none()
    }

    pub fn is_watched(&self) -> bool {
        self.watcher.is_some()
    }

    /// The kind of agent that runs in it or, until it has been seen, that did when it last was.
    pub fn agent(&self) -> Option<&str> {
        match &self.process {
            Some(process) => Some(&process.kind),
            None if self.agent_has_left() => None,
            None => self.record.launched_agent.as_deref().or(self.record.seen_agent.as_deref()),
        }
    }

    /// The agent that runs in it has finished starting, as this hub or an earlier one saw.
    pub fn has_settled(&self) -> bool {
        self.record.agent_pid.is_some() && self.record.saved.as_ref().is_some_and(|saved| saved.has_settled)
    }

    pub fn agent_has_left(&self) -> bool {
        let is_known = self.has_been_seen || (self.is_cut_off && self.record.agent_pid.is_none());
        is_known && self.process.is_none() && self.record.seen_agent.is_some()
    }

    /// Its agent, as a job on its machine names it.
    pub fn running_agent(&self) -> Option<Agent> {
        let AgentProcess { kind, pid, .. } = self.process.clone()?;
        Some(Agent { terminal: self.id(), generation: self.record.generation, kind, pid })
    }
}

/// Changes a terminal's row, be it open or closed, and returns the row as it then is.
pub fn change(
    cx: &mut Context,
    id: TerminalId,
    change: impl FnOnce(&mut Terminal),
) -> ledger::Result<Terminal> {
    let before = cx.ledger.known_terminal(id)?;
    let mut terminal = before.clone();
    change(&mut terminal);
    if terminal != before {
        cx.ledger.save_terminal(&terminal)?;
        cx.terminals.update(id, |open| open.record = terminal.clone());
    }
    Ok(terminal)
}

pub fn log(cx: &mut Context, id: TerminalId, event: &str, text: &str) -> ledger::Result<()> {
    cx.ledger.log(Topic::Terminal, Subject::Terminal(id), event, text)
}

pub fn address_of(cx: &Context, id: TerminalId) -> ledger::Result<String> {
    Ok(match cx.terminals.get(id) {
        Some(open) => open.record.address.to_string(),
        None => cx.ledger.known_terminal(id)?.address.to_string(),
    })
}

pub fn name_of(cx: &Context, party: Party) -> ledger::Result<String> {
    match party {
        Party::Person => Ok(PERSON.to_owned()),
        Party::Outside => Ok(OUTSIDE_AGENT.to_owned()),
        Party::Terminal(id) => address_of(cx, id),
    }
}

/// Where its agent is seen to work, or else where it was started.
pub fn working_folder(cx: &Context, terminal: &Terminal) -> WorkingFolder {
    let seen = cx.terminals.get(terminal.address.id).and_then(|open| open.details.folder.clone());
    seen.unwrap_or_else(|| WorkingFolder {
        path: harmless_line(&terminal.recipe.folder.to_string_lossy()),
        branch: terminal.worktree().map(|worktree| worktree.branch.clone()),
    })
}
