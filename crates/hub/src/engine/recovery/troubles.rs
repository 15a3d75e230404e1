//! Diagnosis of what is stuck: messages, requests, and agents that wait for each other.

use std::collections::BTreeSet;

use tieline_core::circles::circles;
use tieline_core::{Message, Need, Party, Reason, State, TerminalId};

use crate::api::{ActionView, Command, PersonVerb, Surroundings, Trouble};
use crate::engine::Engine;
use crate::engine::needs::{action, open_terminal};
use crate::ledger::{self, Terminal};

impl Engine {
    pub(crate) fn troubles(&self) -> ledger::Result<Vec<Trouble>> {
        let open = self
            .ledger
            .all_open(|message| Ok(Message { body: String::new(), original_body: None, ..message }))?;
        let mut unanswered = Vec::new();
        for request in open.iter().filter(|message| message.awaits_answer()) {
            if self.coming_reply(request.id)?.is_none() {
                unanswered.push(request);
            }
        }
        let ends = |request: &Message| request.from.terminal().zip(request.to.terminal());
        // One who is at work may yet answer.
        let waits: BTreeSet<_> =
            unanswered.iter().filter_map(|it| ends(it)).filter(|&(_, to)| self.is_at_rest(to)).collect();

        let mut troubles = Vec::new();
        for circle in circles(&waits) {
            let names = circle.iter().chain(circle.first()).map(|&id| self.name_of(Party::Terminal(id)));
            let first = unanswered.iter().find(|request| ends(request) == Some((circle[0], circle[1])));
            troubles.push(Trouble {
                title: format!("Waiting in a circle: {}", names.collect::<ledger::Result<Vec<_>>>()?.join(" → ")),
                text: "Each of these has asked the next and gone idle, so none will answer unless you nudge one or stop waiting.".to_owned(),
                terminal: Some(circle[1]),
                actions: first.map(|request| self.actions_on(request)).unwrap_or_default(),
            });
        }
        for message in open.iter().filter(|message| message.state.is_on_its_way()).chain(unanswered) {
            let Party::Terminal(receiver) = message.to else { continue };
            if let Some((text, mut actions)) = self.why_stuck(message, receiver)? {
                // A held message is approved only where its text and its terms are shown.
                let is_held = message.state.is_held();
                let approves =
                    |it: &ActionView| matches!(it.command, Some(Command::Person(PersonVerb::Approve { .. })));
                actions.extend(
                    self.actions_on(message).into_iter().filter(|action| !(is_held && approves(action))),
                );
                let (from, to) = (self.name_of(message.from)?, self.name_of(message.to)?);
                let title = format!(
                    "The {} {} from {from} to {to} is {}",
                    message.kind,
                    message.id,
                    message.state.name()
                );
                troubles.push(Trouble { title, text, terminal: Some(receiver), actions });
            }
        }
        Ok(troubles)
    }

    /// With the fixes that lie outside the message itself. What will move on by itself is not stuck.
    fn why_stuck(
        &self,
        message: &Message,
        receiver: TerminalId,
    ) -> ledger::Result<Option<(String, Vec<ActionView>)>> {
        let link = message.from.terminal().map(|sender| self.link(sender, receiver)).transpose()?;
        let quarantine = link.as_ref().and_then(|link| link.quarantined_because());
        let link_fixes = || link.iter().flat_map(|link| self.actions_on_link(link));
        let is_kept_place = self.terminal(receiver)?.generation == 0;
        let away = [message.to, message.from]
            .into_iter()
            .filter_map(Party::terminal)
            .find(|&end| self.has_left(end));
        let failure = self.failure_holding(message);
        let reason = message.state.reason().or(quarantine.as_ref()).or(failure.as_ref());
        let text = |advice: &str| reason.map_or(advice.to_owned(), |reason| format!("{reason} {advice}"));

        Ok(Some(match (reason, away.filter(|_| !is_kept_place)) {
            (Some(Reason::InLine | Reason::Starting | Reason::Working | Reason::PersonTyping), _) => {
                return Ok(None);
            }
            _ if matches!(message.state, State::Delivering(_)) => return Ok(None),
            (Some(reason @ Reason::Quarantined { .. }), None) => {
                (format!("{reason} Both ends are back."), link_fixes().collect())
            }
            (_, Some(away)) => {
                let terminal = self.terminal(away)?;
                let advice = format!("No agent runs in {}.", terminal.address);
                (text(&advice), way_back(terminal).into_iter().chain(link_fixes()).collect())
            }
            (Some(Reason::LinkRequested), None) => {
                let row = self
                    .stored_needs()?
                    .into_iter()
                    .find(|need| need.link.as_ref().map(|it| it.id) == link.as_ref().map(|it| it.id));
                // Read access is granted only where its consent is shown.
                (
                    text("It is in Needs you."),
                    row.filter(|row| row.terms.is_empty()).map(|row| row.actions).unwrap_or_default(),
                )
            }
            (Some(Reason::DiskFull), None) => (text("It goes in once there is room."), Vec::new()),
            (Some(Reason::HostUnreachable), None) => (text("`tieline host ls` says why."), Vec::new()),
            (Some(reason), None) if reason.is_hold() => (text("It is in Needs you."), Vec::new()),
            (
                Some(
                    Reason::NoContract
                    | Reason::GaveUp { .. }
                    | Reason::TurnFailed { .. }
                    | Reason::NoSubmitKey { .. }
                    | Reason::Unresponsive,
                ),
                None,
            ) => (text("It is in Needs you."), vec![open_terminal(receiver)]),
            (Some(_), None) if Need::of_message(&message.state) == Some(Need::Unconfirmed) => {
                (text("Look at the terminal to see whether it went in."), vec![open_terminal(receiver)])
            }
            (Some(_), None) => {
                (text("It goes in once the terminal shows an empty composer."), vec![open_terminal(receiver)])
            }
            (None, None) if self.is_at_rest(receiver) => {
                (text("Its receiver has gone idle without answering."), Vec::new())
            }
            (None, None) => return Ok(None),
        }))
    }

    fn is_at_rest(&self, id: TerminalId) -> bool {
        self.seats.get(&id).is_some_and(|seat| {
            !seat.agent_has_left()
                && !seat.courier.is_engaged(self.now())
                && !seat.details.has_background_tasks
        })
    }
}

/// Resume team leaves an open shell alone, and starts nothing but agents.
fn way_back(terminal: Terminal) -> Option<ActionView> {
    let (id, surroundings) = (terminal.address.id, Surroundings::default());
    let is_closed = terminal.closed_at.is_some();
    if is_closed && terminal.last_agent().is_some() {
        let words = format!("resume {}", tieline_agents::shell_word(terminal.address.project.as_ref()));
        let resume = PersonVerb::Resume { project: terminal.project_folder, surroundings };
        return Some(action("Resume team", resume, words));
    }
    let restart = PersonVerb::Restart { target: id.into(), fresh: false, surroundings };
    let would_help = !terminal.is_removed && (is_closed || terminal.conversation().is_some());
    would_help.then(|| action("Restart", restart, format_args!("restart {id}")))
}
