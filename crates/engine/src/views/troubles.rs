//! Diagnosis of what is stuck: messages, requests, and agents that wait for each other.

use std::collections::BTreeSet;

use tieline_core::circles::circles;
use tieline_core::{Message, Party, State, TerminalId, WaitReason};
use tieline_protocol::{ActionView, Command, PersonVerb, Surroundings, Trouble, verb};

use super::Views;
use crate::ledger::{self, Terminal};
use crate::{links, terminals};

impl Views<'_> {
    pub fn troubles(self) -> ledger::Result<Vec<Trouble>> {
        let open = self.cx.ledger.all_open(|message| Ok(message.without_texts()))?;
        let mut unanswered = Vec::new();
        for request in open.iter().filter(|message| message.awaits_answer()) {
            if self.cx.ledger.coming_reply(request.id)?.is_none() {
                unanswered.push(request);
            }
        }
        let ends = |request: &Message| request.from.terminal().zip(request.to.terminal());
        // One who is at work may yet answer.
        let waits: BTreeSet<_> =
            unanswered.iter().filter_map(|it| ends(it)).filter(|&(_, to)| self.is_at_rest(to)).collect();

        let mut troubles = Vec::new();
        for circle in circles(&waits) {
            let names = circle.iter().chain(circle.first()).map(|&id| terminals::address_of(self.cx, id));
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
                let from = terminals::name_of(self.cx, message.from)?;
                let to = terminals::name_of(self.cx, message.to)?;
                let Message { kind, id, state, .. } = message;
                let title = format!("The {kind} {id} from {from} to {to} is {}", state.name());
                troubles.push(Trouble { title, text, terminal: Some(receiver), actions });
            }
        }
        Ok(troubles)
    }

    /// Also returns the fixes that lie outside the message itself. What will move on by itself is not stuck.
    fn why_stuck(
        self,
        message: &Message,
        receiver: TerminalId,
    ) -> ledger::Result<Option<(String, Vec<ActionView>)>> {
        use WaitReason::*;
        let cx = self.cx;
        let link = message.from.terminal().map(|sender| links::between(cx, sender, receiver)).transpose()?;
        let link_fixes = link.as_ref().map(|link| self.actions_on_link(link)).unwrap_or_default();
        let reason = match &message.state {
            State::Delivering(_) | State::Queued(InLine | Starting | Working | PersonTyping) => {
                return Ok(None);
            }
            State::Queued(reason) => Some(reason.clone()),
            State::Unconfirmed(_) => None,
            _ => link
                .as_ref()
                .and_then(|link| link.quarantined_because())
                .or(self.delivery.failure_holding(cx, message)),
        };
        let cause =
            reason.as_ref().map(ToString::to_string).or(message.state.reason().map(ToString::to_string));
        let text =
            |advice: &str| cause.as_ref().map_or(advice.to_owned(), |cause| format!("{cause} {advice}"));

        let mut ends = [message.to, message.from].into_iter().filter_map(Party::terminal);
        let is_pending_helper = cx.ledger.known_terminal(receiver)?.generation == 0;
        if !is_pending_helper && let Some(away) = ends.find(|&end| cx.terminals.has_left(end)) {
            let terminal = cx.ledger.known_terminal(away)?;
            let advice = format!("No agent runs in {}.", terminal.address);
            return Ok(Some((text(&advice), way_back(terminal).into_iter().chain(link_fixes).collect())));
        }
        let open = vec![ActionView::open_terminal(receiver)];
        let (advice, actions) = match &reason {
            Some(Quarantined { .. }) => ("Both ends are back.", link_fixes),
            Some(LinkRequested) => {
                let row = link.map(|link| self.need_of_link(&link)).transpose()?.flatten();
                // Read access is granted only where its consent is shown.
                let actions = row.filter(|row| row.terms.is_empty()).map(|row| row.actions);
                ("It is in Needs you.", actions.unwrap_or_default())
            }
            Some(DiskFull) => ("It goes in once there is room.", Vec::new()),
            Some(HostUnreachable) => ("`tieline host ls` says why.", Vec::new()),
            Some(reason) if reason.is_hold() => ("It is in Needs you.", Vec::new()),
            Some(NoContract | GaveUp { .. } | TurnFailed { .. } | NoSubmitKey { .. } | Unresponsive) => {
                ("It is in Needs you.", open)
            }
            Some(reason) if reason.is_unread() => {
                ("It goes in once that contract is mended or put back.", open)
            }
            Some(_) => ("It goes in once the terminal shows an empty composer.", open),
            None if matches!(message.state, State::Unconfirmed(_)) => {
                ("Look at the terminal to see whether it went in.", open)
            }
            None if self.is_at_rest(receiver) => {
                ("Its receiver has gone idle without answering.", Vec::new())
            }
            None => return Ok(None),
        };
        Ok(Some((text(advice), actions)))
    }

    fn is_at_rest(self, id: TerminalId) -> bool {
        let is_quiet =
            |open: &terminals::OpenTerminal| !open.agent_has_left() && !open.details.has_background_tasks;
        self.cx.terminals.get(id).is_some_and(is_quiet)
            && !self.delivery.courier(id).is_engaged(self.cx.now())
    }
}

/// Resume team leaves an open shell alone, and starts nothing but agents.
fn way_back(terminal: Terminal) -> Option<ActionView> {
    let id = terminal.address.id;
    let surroundings = Surroundings::default();
    let is_closed = terminal.closed_at.is_some();
    if is_closed && terminal.last_agent().is_some() {
        let words = format!("resume {}", tieline_agents::shell_word(terminal.address.project.as_ref()));
        let resume = verb::Resume { project: terminal.project_folder, only: Vec::new(), surroundings };
        return Some(ActionView::new("Resume team", resume, words));
    }
    let restart = verb::Restart { target: id.into(), fresh: false, surroundings };
    let would_help = !terminal.is_removed && (is_closed || terminal.conversation().is_some());
    would_help.then(|| ActionView::new("Restart", restart, format_args!("restart {id}")))
}
