//! Which part reacts to what: to a watcher's report, and to each other's events.

use std::time::Duration;

use tieline_agents::{Entry, Role};
use tieline_core::courier::{Courier, Time};
use tieline_core::{Departure, Link, Notice, Party, Sight, Stance, State, TerminalId};
use tieline_protocol::WatchEvent;

use super::Engine;
use crate::event::Event;
use crate::{ledger, links, sending, team, terminals, turns};

impl Engine {
    /// Has the parts react until none has anything more to report.
    pub(crate) fn drain_events(&mut self) -> ledger::Result<()> {
        while let Some(event) = self.cx.next_event() {
            self.react(&event)?;
            turns::on_event(&mut self.cx, &event)?;
            self.waiters.on_event(&event);
            self.autopilot.on_event(&mut self.cx, &mut self.delivery, &self.waiters, &event)?;
            self.pushes.on_event(&event);
            self.layout.on_event(&event);
            self.page_lists.on_event(&event);
        }
        Ok(())
    }

    fn react(&mut self, event: &Event) -> ledger::Result<()> {
        let Self { cx, delivery, .. } = self;
        match *event {
            Event::SettingsChanged { ref before } => {
                if cx.config.approves_links() && !before.links.auto_approve {
                    links::approve_waiting(cx, delivery)?;
                }
                // The envelopes say whether a final message is sent.
                if cx.settings().autopilot.send_printed != before.autopilot.send_printed {
                    cx.terminals.ids().into_iter().try_for_each(|id| delivery.sync_all_to(cx, id))?;
                }
            }
            Event::TerminalStarted(id) => {
                links::reword_quarantines_of(cx, delivery, id)?;
                team::tell_role(cx, delivery, id)?;
            }
            Event::WatcherStarted(id) => delivery.start_over(cx, id)?,
            Event::EnvelopesOutdated(id) => delivery.sync_all_to(cx, id)?,
            Event::AgentArrived(id) => links::cancel_requests_of(cx, delivery, id)?,
            Event::AgentLeft(id, departure) => {
                delivery.dismiss_failure(cx, id)?;
                links::quarantine_all_of(cx, delivery, id, departure)?;
                delivery.drive(cx, id, |courier, _| courier.close())?;
                team::cancel_delegations_of(cx, delivery, id)?;
                // What they say would be out of date by the time another agent read them, unless it is that a send failed.
                let mut waiting = cx.ledger.on_their_way_to(Party::Terminal(id))?;
                waiting.retain(|it| !it.notice.is_some_and(Notice::outlasts_agent));
                delivery.withdraw_notices(cx, waiting)?;
            }
            Event::TerminalClosed(id) => delivery.remove(cx, id)?,
            Event::MessageChanged(ref message) => {
                if matches!(message.state, State::Cancelled(_) | State::Failed(_)) {
                    team::drop_unstarted_helper(cx, message.to)?;
                }
            }
            Event::RequestReleased { from, to } => {
                drop(links::change(cx, delivery, (to, from), Link::open_for_reply)?)
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) fn on_watch_event(
        &mut self,
        id: TerminalId,
        watcher: u64,
        event: WatchEvent,
    ) -> ledger::Result<()> {
        let Self { cx, delivery, .. } = self;
        if !cx.terminals.is_watched_by(id, watcher) {
            return Ok(());
        }
        match event {
            WatchEvent::Greeted { ticket, keeper_pid, program_pid } => {
                terminals::greeted(cx, id, ticket, keeper_pid, program_pid)?
            }
            WatchEvent::Occupied { occupant, departure } => {
                if let Some(departure) = departure {
                    terminals::note_departure(cx, id, departure)?;
                    self.drain_events()?;
                }
                terminals::note_process(&mut self.cx, id, occupant, departure.is_some())?;
            }
            WatchEvent::Seen { mut sight, judgement, as_of, details, finished, recall } => {
                if let Some(recall) = recall {
                    delivery.drive(cx, id, |courier, now| courier.recall(*recall, now))?;
                }
                terminals::note_sight(cx, id, &sight, details, finished)?;
                // A working agent is seen very often, and takes nothing but at a door.
                if sight.stance != Stance::Working || sight.door.is_some() {
                    sending::check_copies(cx, delivery, id)?;
                }
                // The envelopes are reworded, and a finished turn is answered, before anything is typed.
                self.drain_events()?;
                let open = self.cx.terminals.get(id);
                if open.is_some_and(|open| open.has_settled()) {
                    sight.timing.settle = Duration::ZERO;
                }
                let dismissed = open.and_then(|open| open.record.dismissed_failure);
                sight.failure.take_if(|failure| Some(failure.at) == dismissed);
                let failure = sight.failure.clone();
                self.delivery.see(&mut self.cx, id, sight, Some(judgement), as_of)?;
                self.delivery.note_failure(&mut self.cx, id, failure)?;
            }
            WatchEvent::Recorded(Entry { role: Role::Prompt, text }) => {
                delivery.drive(cx, id, |courier, now| courier.prompt_recorded(&text, now))?
            }
            WatchEvent::Recorded(Entry { role: Role::ToolResult, text }) => {
                delivery.drive(cx, id, |courier, now| courier.output_recorded(&text, now))?
            }
            WatchEvent::Conversation(conversation) => terminals::note_conversation(cx, id, conversation)?,
            WatchEvent::Written => delivery.drive(cx, id, Courier::written)?,
            WatchEvent::Refused => delivery.drive(cx, id, |courier, _| courier.refused())?,
            WatchEvent::Unreachable => {
                terminals::mark_cut_off(cx, id)?;
                delivery.see(cx, id, Sight::UNREACHABLE, None, Time::ZERO)?;
            }
            WatchEvent::Unresponsive => {
                terminals::mark_unresponsive(cx, id);
                delivery.see(cx, id, Sight::unresponsive(), None, Time::ZERO)?;
            }
            WatchEvent::Ending(ending) => cx.terminals.note_ending(id, ending),
            WatchEvent::Lost => {
                cx.terminals.disconnect(id);
                terminals::watch(cx, id);
            }
            WatchEvent::Gone => self.close(id)?,
        }
        self.drain_events()
    }

    /// Its agent leaves first, so that the parts can deal with that while the terminal is still open.
    pub(crate) fn close(&mut self, id: TerminalId) -> ledger::Result<()> {
        terminals::note_departure(&mut self.cx, id, Departure::Closed)?;
        self.drain_events()?;
        terminals::closed(&mut self.cx, id)?;
        self.drain_events()
    }

    /// With no last report from its watcher, the messages that its agent's commands took become unconfirmed.
    pub(crate) fn close_without_report(&mut self, id: TerminalId) -> ledger::Result<()> {
        self.cx.terminals.disconnect(id);
        self.delivery.start_over(&mut self.cx, id)?;
        self.close(id)
    }
}
