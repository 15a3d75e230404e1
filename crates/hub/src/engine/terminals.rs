//! A terminal's life: reserved, started, renamed, closed.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use tieline_core::address::{Address, NAME_LIMIT, check_name};
use tieline_core::text::harmless;
use tieline_core::{Code, Departure, Party, Refusal, TerminalId};
use tieline_terminal::protocol::{Exit, Request};

use super::seat::Seat;
use super::waiting::Awaited;
use super::{Engine, Outcome, fresh_id, unix_millis};
use crate::api::{Arrival, LastScreen, Opening, Recipe, Reservation, TerminalView, Ticket, Topic};
use crate::environment::without_secrets;
use crate::keepers;
use crate::ledger::{self, Saved, Subject, Terminal};
use crate::machine::{Place, WatchCommand};

/// A launcher that has not reported by then was killed.
const START_DEADLINE: Duration = Duration::from_secs(60);

/// `claude`, or else `claude-2`, and so on.
pub(super) fn first_free_name(base: Option<&str>, is_free: impl Fn(&str) -> bool) -> String {
    let base = base.and_then(|base| check_name(base).ok()).unwrap_or("terminal".into());
    let numbered = |number: u32| {
        let ending = format!("-{number}");
        String::from_iter(base.chars().take(NAME_LIMIT - ending.len())) + &ending
    };
    let mut names = std::iter::once(base.clone()).chain((2..).map(numbered));
    names.find(|name| is_free(name)).expect("names never run out")
}

impl Engine {
    /// A closed terminal of the same name comes back as its next generation, with its links in quarantine.
    pub(super) fn reserve(&mut self, opening: Opening) -> Outcome<Reservation> {
        let machine = self.machine(Place::of(&opening.project_folder).host)?;
        let name = self.free_name(&opening)?;
        let is_replaced = |seat: &&Seat| {
            seat.terminal.project_folder == opening.project_folder && seat.terminal.address.name == name
        };
        if let Some(ended) = self.seats.values().find(is_replaced).map(Seat::id) {
            self.close_unheard(ended)?;
        }
        let Opening { project_folder, agent, recipe, environment, arrival, .. } = opening;
        let recipe = Recipe { environment: without_secrets(&environment, &self.files.contracts), ..recipe };
        let predecessor = self.ledger.terminal_named(&project_folder, &name)?;
        let (id, generation) = match &predecessor {
            Some(closed) => (closed.address.id, closed.generation + 1),
            None => (fresh_id(|id| self.ledger.terminal(id))?, 1),
        };
        let model = agent.as_ref().and_then(|kind| self.files.settings.models.get(kind)).cloned();
        let address = Address { id, project: Place::of(&project_folder).name(), name };
        let mut terminal = Terminal::new(address, project_folder, generation, agent, recipe);
        if let Some(Terminal { saved, delegation, dismissed_failure, .. }) = predecessor.clone() {
            terminal.dismissed_failure = dismissed_failure;
            let saved = saved.filter(|_| arrival == Arrival::Resumed);
            (terminal.saved, terminal.delegation) =
                (saved.map(|saved| Saved { recipe: None, ..saved }), delegation);
        }
        self.ledger.save_terminal(&terminal)?;
        let ticket = Ticket::issue(id);
        machine.admit(id, &ticket);
        let mut seat = Seat::new(terminal.clone(), machine, self.now());
        (seat.ticket, seat.predecessor, seat.environment) =
            (Some(ticket.clone()), predecessor, Some(environment));
        self.seats.insert(id, seat);
        self.review_messages_to(id)?;
        let history_lines = Some(self.files.settings.retention.history_lines);
        Ok(Reservation { terminal: self.terminal_view(&terminal), ticket, model, history_lines })
    }

    /// A terminal whose program has just ended holds its name no longer.
    fn free_name(&self, opening: &Opening) -> Outcome<String> {
        let chosen = opening.name.as_deref().map(check_name).transpose()?;
        let kept =
            if opening.arrival == Arrival::Delegated { Vec::new() } else { self.ledger.kept_places()? };
        let holder = |name: &str| {
            let is_namesake =
                |it: &Terminal| it.project_folder == opening.project_folder && it.address.name == name;
            let open = self.seats.values().find(|seat| is_namesake(&seat.terminal) && !seat.has_ended());
            open.map(|seat| &seat.terminal).or_else(|| kept.iter().find(|it| is_namesake(it)))
        };
        let Some(name) = chosen else {
            let Recipe { command, profile, .. } = &opening.recipe;
            let program = command.first().and_then(|program| Path::new(program).file_name()?.to_str());
            let base = profile.as_deref().or(opening.agent.as_deref()).or(program);
            let spoken_for = self.names_spoken_for(&opening.project_folder)?;
            return Ok(first_free_name(base, |name| holder(name).is_none() && !spoken_for.contains(name)));
        };
        if let Some(Terminal { address, .. }) = holder(&name) {
            let next = format!("Choose another name, or go to it with `tieline attach {}`.", address.id);
            return Err(Refusal::new(Code::NameTaken, format!("{address} is already open."), next).into());
        }
        match self.ledger.terminal_named(&opening.project_folder, &name)? {
            Some(closed) if closed.conversation().is_some() && !opening.replaces => {
                let cause = format!("{} is closed, and has a saved conversation.", closed.address);
                let next = format!(
                    "Go on with it by `tieline restart {}`, choose another name, or add --replace to give it up.",
                    closed.address.id
                );
                Err(Refusal::new(Code::NameTaken, cause, next).into())
            }
            _ => Ok(name),
        }
    }

    /// A newcomer that took one of these by chance would become somebody's helper, or cost the person a
    /// saved conversation.
    fn names_spoken_for(&self, project_folder: &str) -> ledger::Result<BTreeSet<String>> {
        let mut names = BTreeSet::new();
        for terminal in self.ledger.terminals()?.into_iter().filter(|it| it.project_folder == project_folder)
        {
            if terminal.delegation.is_some() || terminal.conversation().is_some() {
                names.insert(terminal.address.name);
            }
        }
        Ok(names)
    }

    pub(super) fn started(
        &mut self,
        id: TerminalId,
        keeper_pid: u32,
        program_pid: u32,
    ) -> Outcome<TerminalView> {
        self.open_seat(id)?;
        let terminal = self.change_terminal(id, |terminal| {
            (terminal.keeper_pid, terminal.program_pid) = (Some(keeper_pid), Some(program_pid));
        })?;
        self.announce_opening(&terminal)?;
        self.post_watcher(id)?;
        Ok(self.terminal_view(&terminal))
    }

    pub(super) fn announce_opening(
        &mut self,
        Terminal { address, project_folder, .. }: &Terminal,
    ) -> ledger::Result<()> {
        self.keep_project(project_folder, Some(address.id))?;
        self.ledger.log(
            Topic::Terminal,
            Subject::Terminal(address.id),
            "opened",
            &format!("{address} opened."),
        )?;
        self.reword_quarantines_of(address.id)
    }

    pub(super) fn abandon(&mut self, id: TerminalId) -> ledger::Result<()> {
        let Some(seat) = self.seats.get_mut(&id).filter(|seat| seat.watcher.is_none()) else { return Ok(()) };
        let predecessor = seat.predecessor.take();
        self.closed(id)?;
        predecessor
            .map_or_else(|| self.ledger.discard_terminal(id), |closed| self.ledger.save_terminal(&closed))
    }

    pub(super) fn close_unstarted(&mut self) -> ledger::Result<()> {
        let is_overdue =
            |seat: &&Seat| seat.watcher.is_none() && seat.opened_at + START_DEADLINE < self.now();
        let overdue: Vec<TerminalId> = self.seats.values().filter(is_overdue).map(Seat::id).collect();
        overdue.into_iter().try_for_each(|id| self.closed(id))
    }

    pub(super) fn locate(&self, target: &str) -> Outcome<TerminalView> {
        Ok(self.terminal_view(&self.terminal(self.resolve_open(Party::Person, target)?)?))
    }

    pub(super) fn rename(&mut self, target: &str, name: &str) -> Outcome<TerminalView> {
        let (Terminal { address, project_folder, .. }, name) =
            (self.resolve(Party::Person, target)?, check_name(name)?);
        if let Some(holder) =
            self.ledger.terminal_named(&project_folder, &name)?.filter(|it| it.address != address)
        {
            let cause = format!("There is already a terminal {}.", holder.address);
            return Err(Refusal::new(Code::NameTaken, cause, "Choose another name.").into());
        }
        self.ledger.add_former_address(&address)?;
        let terminal = self.change_terminal(address.id, |terminal| terminal.address.name = name)?;
        self.ledger.log(
            Topic::Terminal,
            Subject::Terminal(address.id),
            "renamed",
            &format!("{address} is now {}.", terminal.address),
        )?;
        Ok(self.terminal_view(&terminal))
    }

    pub(super) fn seen(&mut self, id: TerminalId) -> Outcome<()> {
        let id = self.known(id)?;
        self.seats.entry(id).and_modify(|seat| seat.activity.is_unread = false);
        Ok(())
    }

    pub(super) fn close(&mut self, target: &str) -> Outcome<Awaited> {
        let id = self.resolve(Party::Person, target)?.address.id;
        match self.seats.get(&id) {
            Some(seat) if seat.watcher.is_none() => self.closed(id)?,
            Some(seat) if seat.is_cut_off => {
                return Err(keepers::cut_off(&self.terminal_view(&seat.terminal)).into());
            }
            _ => {
                self.seats.entry(id).and_modify(|seat| seat.is_closing = true);
                self.order(id, WatchCommand::Keeper(Request::Close));
            }
        }
        Ok(Awaited::Closing(id))
    }

    /// Without its watcher's last reading, what its own commands took may or may not have reached it.
    pub(super) fn close_unheard(&mut self, id: TerminalId) -> ledger::Result<()> {
        self.seats.entry(id).and_modify(Seat::disconnect);
        self.review_messages_to(id)?;
        self.closed(id)
    }

    pub(super) fn closed(&mut self, id: TerminalId) -> ledger::Result<()> {
        self.vacate(id, Departure::Closed)?;
        let ending = self.seats.get_mut(&id).and_then(|seat| seat.ending.take());
        let terminal = self.change_terminal(id, |terminal| {
            terminal.closed_at = Some(unix_millis());
            terminal.exit_status = ending.as_ref().and_then(|ending| ending.exit).map(Exit::status);
        })?;
        self.seats.remove(&id);
        self.review_messages_to(id)?;
        // Until this is on disk, a later hub needs what the keeper left.
        if !self.disk.is_full() {
            self.local.clear_away(id, terminal.generation);
        }
        self.touched.insert(Party::Person);
        if terminal.program_pid.is_none() {
            return Ok(());
        }
        self.ledger.save_last_screen(id, ending.as_ref().map(|ending| ending.screen.as_str()))?;
        let status = terminal.exit_status.map(|status| format!(", with status {status}")).unwrap_or_default();
        self.ledger.log(
            Topic::Terminal,
            Subject::Terminal(id),
            "closed",
            &format!("{} closed{status}.", terminal.address),
        )
    }

    pub(super) fn last_screen(&self, target: &str) -> Outcome<LastScreen> {
        let terminal = self.resolve(Party::Person, target)?;
        let text = self.ledger.last_screen(terminal.address.id)?.map(|text| harmless(&text));
        Ok(LastScreen { terminal: self.terminal_view(&terminal), text })
    }

    pub(super) fn change_terminal(
        &mut self,
        id: TerminalId,
        change: impl FnOnce(&mut Terminal),
    ) -> ledger::Result<Terminal> {
        let mut terminal = self.terminal(id)?;
        let before = terminal.clone();
        change(&mut terminal);
        if terminal != before {
            self.ledger.save_terminal(&terminal)?;
            self.seats.entry(id).and_modify(|seat| seat.terminal = terminal.clone());
        }
        Ok(terminal)
    }

    pub(super) fn terminal(&self, id: TerminalId) -> ledger::Result<Terminal> {
        self.ledger.terminal(id)?.ok_or_else(|| ledger::Error::missing(id))
    }
}
