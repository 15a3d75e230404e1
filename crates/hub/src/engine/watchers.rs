//! Adopting terminals and hearing from their watchers: what their screens show, and the agents that
//! come and go there.

use std::time::Duration;

use tieline_agents::{Entry, Role};
use tieline_core::courier::{Courier, Time};
use tieline_core::{Composer, Departure, Party, Sight, Stance, TerminalId};
use tieline_terminal::protocol::Request;

use super::recovery::{Autopilot, save_agent};
use super::seat::Seat;
use super::{Effect, Engine, Input};
use crate::api::Ticket;
use crate::environment::{self, Account};
use crate::ledger::{self, Terminal};
use crate::machine::{AgentProcess, Details, WatchCommand, WatchEvent};

/// One frozen keeper must not keep a new hub from answering.
const ADOPTION_DEADLINE: Duration = Duration::from_secs(2);

impl Engine {
    /// Starts from the ledger, as a new hub does. Of what this one knew, only what no write could have undone stays.
    pub(super) fn adopt_keepers(&mut self) -> ledger::Result<()> {
        self.early_calls.get_or_insert_default();
        self.adoption_ends = self.now() + ADOPTION_DEADLINE;
        self.effects.retain(|effect| !matches!(effect, Effect::WatchCommand(..)));
        self.autopilot = Autopilot::default();
        self.audience.forget_stored();
        self.touched.insert(Party::Person);
        self.connect_hosts()?;
        let open: Vec<Terminal> =
            self.ledger.terminals()?.into_iter().filter(|it| it.closed_at.is_none()).collect();
        let (mut before, mut started) = (std::mem::take(&mut self.seats), Vec::new());
        for terminal in open {
            let id = terminal.address.id;
            let machine = self.machine(terminal.host()).expect("removing a host closes its terminals");
            let earlier = before.remove(&id).filter(|seat| seat.terminal.generation == terminal.generation);
            if earlier
                .as_ref()
                .is_none_or(|seat| seat.watcher.is_some() || seat.terminal.program_pid.is_some())
            {
                started.push(id);
            }
            self.seats.insert(id, Seat::new(terminal, machine, self.now()).after(earlier));
        }
        self.follow_files()?;
        for id in started {
            self.post_watcher(id)?;
            self.review_messages_to(id)?;
        }
        self.recall_departures()?;
        if std::mem::replace(&mut self.has_started_helpers, true) {
            Ok(())
        } else {
            self.start_approved_helpers()
        }
    }

    pub(super) fn has_adopted(&self) -> bool {
        let is_heard = |seat: &Seat| seat.has_been_seen() || seat.is_cut_off || seat.watcher.is_none();
        self.now() > self.adoption_ends || self.seats.values().all(is_heard)
    }

    pub(crate) fn post_watcher(&mut self, terminal: TerminalId) -> ledger::Result<()> {
        if let Some(seat) = self.seats.get_mut(&terminal).filter(|seat| seat.watcher.is_none()) {
            self.watchers += 1;
            let (inbox, watcher) = (self.inbox.clone(), self.watchers);
            let tell = move |news| inbox.post(Input::WatchEvent { terminal, watcher, news });
            seat.watcher_number = watcher;
            seat.watcher = Some(seat.machine.watch(seat.brief(), tell));
        }
        self.carry_out_actions(terminal)
    }

    pub(super) fn hear(&mut self, id: TerminalId, watcher: u64, news: WatchEvent) -> ledger::Result<()> {
        let Some(seat) = self.seats.get_mut(&id).filter(|seat| seat.watcher_number == watcher) else {
            return Ok(());
        };
        match news {
            WatchEvent::Greeted { ticket, keeper_pid, program_pid } => {
                self.greet(id, ticket, keeper_pid, program_pid)
            }
            WatchEvent::Occupied { occupant, departure } => self.change_occupant(id, occupant, departure),
            WatchEvent::Seen { mut sight, judgement, as_of, details, finished } => {
                seat.is_unresponsive = false;
                seat.activity.see(&sight);
                sight.failure.take_if(|failure| Some(failure.at) == seat.terminal.dismissed_failure);
                let failure = sight.failure.clone();
                self.note_details(id, details)?;
                if let Some(turn) = finished {
                    self.send_printed_answer(id, &turn)?;
                }
                // Only now, since a write that the steps above led to rests on the sight before.
                self.seats.entry(id).and_modify(|seat| seat.judgement = Some(judgement));
                self.see(id, sight, as_of)?;
                self.note_failure(id, failure)
            }
            WatchEvent::Recorded(Entry { role: Role::Prompt, text }) => {
                self.drive(id, |courier, now| courier.prompt_recorded(&text, now)).map(drop)
            }
            WatchEvent::Recorded(Entry { role: Role::ToolResult, text }) => {
                self.drive(id, |courier, now| courier.output_recorded(&text, now)).map(drop)
            }
            WatchEvent::Conversation(conversation) => self.note_conversation(id, conversation),
            WatchEvent::Written => self.drive(id, |courier, now| courier.written(now)).map(drop),
            WatchEvent::Refused => self.drive(id, |courier, _| courier.refused()).map(drop),
            WatchEvent::Unreachable => {
                seat.is_cut_off = true;
                self.stop_watching(id)?;
                self.see(id, Sight::UNREACHABLE, Time::ZERO)
            }
            WatchEvent::Unresponsive => {
                seat.is_unresponsive = true;
                self.see(id, Sight::unresponsive(), Time::ZERO)
            }
            WatchEvent::Ending(ending) => {
                seat.ending = Some(ending);
                Ok(())
            }
            WatchEvent::Lost => {
                seat.disconnect();
                self.post_watcher(id)?;
                self.review_messages_to(id)
            }
            WatchEvent::Gone => self.closed(id),
        }
    }

    fn greet(
        &mut self,
        id: TerminalId,
        ticket: Ticket,
        keeper_pid: u32,
        program_pid: u32,
    ) -> ledger::Result<()> {
        let Some(seat) = self.seats.get_mut(&id) else { return Ok(()) };
        let was_unreported = seat.terminal.program_pid.is_none();
        seat.machine.admit(id, seat.ticket.get_or_insert(ticket));
        if seat.environment.is_none() && seat.machine.is_local() {
            // The keeper of an earlier version that a hub started has that hub's environment instead.
            let stored = &seat.terminal.recipe.environment;
            seat.environment = environment::of_process(keeper_pid)
                .filter(|found| stored.iter().all(|(name, value)| found.get(name) == Some(value)));
        }
        let contract = seat.terminal.launched_agent.as_ref().and_then(|kind| self.files.contracts.get(kind));
        let own = seat.environment.as_ref().filter(|_| seat.machine.is_local());
        let account = own.zip(contract).map(|(own, contract)| Account::of(own, contract));
        if seat.is_closing {
            self.order(id, WatchCommand::Keeper(Request::Close));
        }
        let terminal = self.change_terminal(id, |terminal| {
            (terminal.keeper_pid, terminal.program_pid) = (Some(keeper_pid), Some(program_pid));
            terminal.recipe.account = terminal.recipe.account.take().or(account);
        })?;
        // Its launcher ended, or lost the connection, before it could report.
        if was_unreported { self.announce_opening(&terminal) } else { Ok(()) }
    }

    fn note_details(&mut self, id: TerminalId, details: Details) -> ledger::Result<()> {
        let Some(seat) = self.seats.get_mut(&id) else { return Ok(()) };
        let before = std::mem::replace(&mut seat.details, details);
        if seat.details.has_background_tasks {
            self.autopilot.stir(id);
        }
        let now = seat.details.clone();
        self.note_mode(id, now.mode)?;
        // The envelopes name only the ways to answer that work.
        if (before.has_reply_tool, before.has_turns) != (now.has_reply_tool, now.has_turns) {
            self.review_messages_to(id)?;
        }
        Ok(())
    }

    fn see(&mut self, id: TerminalId, sight: Sight, as_of: Time) -> ledger::Result<()> {
        if sight.stance != Stance::Idle(Composer::Empty) {
            self.autopilot.stir(id);
        }
        let see = |courier: &mut Courier, now: Time| {
            courier.record_read(as_of.min(now));
            courier.see(sight, now);
        };
        self.drive(id, see).map(drop)
    }

    fn change_occupant(
        &mut self,
        id: TerminalId,
        successor: Option<AgentProcess>,
        departure: Option<Departure>,
    ) -> ledger::Result<()> {
        let seat = &self.seats[&id];
        let pid = |occupant: &Option<AgentProcess>| occupant.as_ref().map(|occupant| occupant.pid);
        // A watcher's first look, or the launched agent coming up, changes nothing for the person.
        let is_newcomer = seat.has_been_seen() && pid(&seat.occupant) != pid(&successor);
        match departure {
            Some(upset) => self.vacate(id, upset)?,
            None if is_newcomer && seat.terminal.launched_agent.is_none() => {
                self.cancel_link_requests_of(id)?
            }
            None => {}
        }
        if let Some(recognised) = successor.as_ref().filter(|occupant| !occupant.presumed) {
            self.change_terminal(id, |terminal| {
                save_agent(terminal, recognised);
                (terminal.seen_agent, terminal.agent_pid) =
                    (Some(recognised.kind.clone()), Some(recognised.pid));
            })?;
        }
        self.seats.entry(id).and_modify(|seat| seat.occupant = successor);
        // The envelopes are worded for the agent that will read them.
        self.review_messages_to(id)
    }

    /// The agent is gone, and its last evidence is in: keeps what was meant for it.
    pub(super) fn vacate(&mut self, id: TerminalId, upset: Departure) -> ledger::Result<()> {
        self.seats.entry(id).and_modify(|seat| seat.conversation = None);
        self.change_terminal(id, |terminal| terminal.agent_pid = None)?;
        self.dismiss_failure(id)?;
        self.quarantine_links_of(id, upset)?;
        self.drive(id, |courier, _| courier.close())?;
        self.cancel_delegations_of(id)?;
        self.autopilot.departed(id, self.now());
        self.withdraw_notices_to(id)
    }
}
