//! Who is calling, and which terminal they mean.

use tieline_agents::{Running, process};
use tieline_core::address::{self, Address};
use tieline_core::text::harmless_line;
use tieline_core::{Code, Party, Refusal, TerminalId};

use super::seat::Seat;
use super::{Engine, Origin, Outcome};
use crate::api::{Ticket, VERBS_NAME};
use crate::environment;
use crate::ledger::Terminal;

impl Engine {
    pub(super) fn place(&self, origin: &Origin) -> Outcome<Party> {
        let (pid, ticket, as_agent) = match origin {
            Origin::Page => return Ok(Party::Person),
            Origin::Spool(terminal) => return Ok(Party::Terminal(*terminal)),
            Origin::Host { host, terminal, .. } => {
                let seat = self.seats.get(terminal).filter(|seat| seat.terminal.host() == Some(host));
                let unknown = || unplaced("This process comes from no open terminal of its host.");
                return seat.map(|seat| Party::Terminal(seat.id())).ok_or_else(unknown);
            }
            Origin::Socket { pid, ticket, as_agent } => (*pid, ticket.as_ref(), *as_agent),
        };
        // The process ids of another machine mean nothing here.
        let seats = || self.seats.values().filter(|seat| seat.machine.is_local());
        let by_ticket = seats().find(|seat| ticket.is_some() && seat.ticket.as_ref() == ticket);
        if let Some(seat) = by_ticket.filter(|_| as_agent) {
            return Ok(Party::Terminal(seat.id()));
        }
        let ancestors = process::ancestors(pid);
        let by_ancestry =
            ancestors.iter().find_map(|&pid| seats().find(|seat| seat.terminal.keeper_pid == Some(pid)));
        // Both are asked, so that a shell terminal's ticket cannot make the person of an agent.
        let mut places = by_ticket.into_iter().chain(by_ancestry);
        match places.find(|seat| as_agent || self.is_under_agent(seat, &ancestors)) {
            Some(seat) => Ok(Party::Terminal(seat.id())),
            None if as_agent => {
                Err(unplaced(&format!("`{VERBS_NAME}` works only inside an open Tieline terminal.")))
            }
            None if ancestors.is_empty() => Err(unplaced("The calling process cannot be found.")),
            None if by_ticket.is_none() && self.was_an_agents(ticket)? => {
                Err(unplaced("This process comes from a terminal that has closed, and may be its agent's."))
            }
            None if by_ancestry.is_none() && self.is_under_outside_agent(pid) => Ok(Party::Outside),
            None => Ok(Party::Person),
        }
    }

    /// A test suite that an agent runs has a home of its own, and is the person there.
    fn is_under_outside_agent(&self, pid: u32) -> bool {
        let comes_here =
            |agent: Running| self.home.is_reached_from(&environment::from_pairs(agent.environment()));
        self.files.contracts.above(pid).any(comes_here)
    }

    /// In a shell terminal the person's commands descend from the shell and from no agent. One that
    /// has cut itself loose could be either's, so once an agent has run there it is not trusted.
    fn is_under_agent(&self, seat: &Seat, ancestors: &[u32]) -> bool {
        let terminal = &seat.terminal;
        if terminal.launched_agent.is_some() {
            return true;
        }
        // An agent stays one when a mistake has taken its contract away.
        let is_agent =
            |&pid: &u32| Some(pid) == terminal.agent_pid || self.files.contracts.running(pid).is_some();
        match ancestors.iter().position(|&pid| Some(pid) == terminal.program_pid) {
            Some(shell) => ancestors[..=shell].iter().any(is_agent),
            None => terminal.seen_agent.is_some(),
        }
    }

    pub(super) fn is_from_child_agent(&self, origin: &Origin, caller: Party) -> bool {
        match (origin, caller.terminal().and_then(|id| self.seats.get(&id))) {
            (Origin::Socket { pid, .. }, Some(seat)) => {
                self.local.is_under_child_agent(*pid, seat.terminal.keeper_pid)
            }
            (Origin::Host { is_child_agent, .. }, _) => *is_child_agent,
            _ => false,
        }
    }

    fn was_an_agents(&self, ticket: Option<&Ticket>) -> Outcome<bool> {
        let Some(id) = ticket.and_then(Ticket::terminal) else { return Ok(false) };
        // What an earlier generation ran is no longer known.
        let may_have_had_one =
            |it: Terminal| it.launched_agent.or(it.seen_agent).is_some() || it.generation > 1;
        Ok(self.ledger.terminal(id)?.is_some_and(may_have_had_one))
    }

    pub(super) fn resolve(&self, caller: Party, target: &str) -> Outcome<Terminal> {
        // Nothing fits but what has the name or id at its end. Only a refusal needs the others, to list them.
        let last_word = harmless_line(target.trim().rsplit('/').next().unwrap_or_default());
        let namesakes = self.ledger.terminals_called(last_word.trim_start_matches('@'))?;
        match self.resolve_among(namesakes, caller, target) {
            Ok(terminal) => Ok(terminal),
            Err(_) => Ok(self.resolve_among(self.ledger.terminals()?, caller, target)?),
        }
    }

    /// An agent's own project comes first, and it means itself only if nothing else fits.
    fn resolve_among(&self, all: Vec<Terminal>, caller: Party, target: &str) -> Result<Terminal, Refusal> {
        let own = caller.terminal().and_then(|id| self.seats.get(&id)).map(|seat| &seat.terminal);
        let addresses = |wanted: &dyn Fn(&Terminal) -> bool| -> Vec<Address> {
            all.iter().filter(|terminal| wanted(terminal)).map(|terminal| terminal.address.clone()).collect()
        };
        let is_peer = |it: &Terminal| it.closed_at.is_none() && caller != Party::Terminal(it.address.id);
        let near =
            addresses(&|it| is_peer(it) && own.is_some_and(|own| own.project_folder == it.project_folder));
        let open = addresses(&is_peer);
        let id = address::resolve(target, &[&near, &open, &addresses(&|_| true)], &open)?;
        Ok(all.into_iter().find(|terminal| terminal.address.id == id).expect("one of those offered"))
    }

    /// For a command that needs a live terminal other than the caller's.
    pub(super) fn resolve_open(&self, caller: Party, target: &str) -> Outcome<TerminalId> {
        let terminal = self.resolve(caller, target)?;
        if caller == Party::Terminal(terminal.address.id) {
            let cause = format!("{} is your own terminal.", terminal.address);
            return Err(Refusal::new(Code::OwnTerminal, cause, "`link peers` lists the others.").into());
        }
        Ok(self.open_seat(terminal.address.id)?.id())
    }

    /// An open terminal or, for an agent, the person.
    pub(super) fn resolve_receiver(&self, caller: Party, target: &str) -> Outcome<Party> {
        match caller {
            _ if !address::is_person(target) => self.resolve_open(caller, target).map(Party::Terminal),
            Party::Terminal(_) | Party::Outside => Ok(Party::Person),
            Party::Person => {
                Err(Refusal::new(Code::OwnTerminal, "You are the person.", "`link peers` lists the agents.")
                    .into())
            }
        }
    }

    /// For an id that a caller gave.
    pub(super) fn known(&self, id: TerminalId) -> Outcome<TerminalId> {
        let unknown = || {
            Refusal::new(Code::UnknownId, format!("There is no terminal {id}."), "`tieline ls` lists them.")
        };
        Ok(self.ledger.terminal(id)?.filter(|terminal| !terminal.is_removed).ok_or_else(unknown)?.address.id)
    }

    pub(super) fn open_seat(&self, id: TerminalId) -> Outcome<&Seat> {
        if let Some(seat) = self.seats.get(&id) {
            return Ok(seat);
        }
        let cause = format!("{} is closed.", self.terminal(self.known(id)?)?.address);
        let next = format!(
            "`link peers` lists the agents that are open. The person reopens this one with `tieline restart {id}`."
        );
        Err(Refusal::new(Code::TerminalClosed, cause, next).into())
    }

    /// It is closed, or its agent has left its shell behind.
    pub(super) fn has_left(&self, id: TerminalId) -> bool {
        self.seats.get(&id).is_none_or(Seat::agent_has_left)
    }

    pub(super) fn has_agent(&self, id: TerminalId) -> bool {
        self.seats.get(&id).is_some_and(|seat| seat.agent().is_some())
    }
}

fn unplaced(cause: &str) -> super::Failure {
    Refusal::new(Code::UnknownCaller, cause, "The person uses `tieline`, in a terminal of their own.").into()
}
