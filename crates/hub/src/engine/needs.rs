//! Needs you: the one list of what waits for the person, and what they can do about each thing.

use std::fmt::Display;

use tieline_core::{Decision, Link, Message, Need, Party, Reason, State};

use super::Engine;
use crate::api::{ActionView, Command, MessageRow, NeedView, PersonVerb, Verb};
use crate::ledger;

impl Engine {
    pub(super) fn needs(&self) -> ledger::Result<Vec<NeedView>> {
        let mut rows = self.stored_needs()?;
        rows.extend(self.dialogs());
        Ok(rows)
    }

    /// Those about links and messages.
    pub(super) fn stored_needs(&self) -> ledger::Result<Vec<NeedView>> {
        let mut rows = Vec::new();
        for link in self.ledger.links()? {
            let (from, to) = (Party::Terminal(link.from), Party::Terminal(link.to));
            let (need, reason, terms) = match (
                link.waits_because(self.files.settings.links.auto_approve),
                link.quarantined_because(),
            ) {
                (Some(reason), _) => (Need::LinkRequest, reason, self.consent(&link, link.requested)?),
                (_, Some(reason))
                    if self.can_relink(&link) && self.ledger.has_waiting_for(&reason, from, to)? =>
                {
                    (Need::Quarantine, reason, Vec::new())
                }
                _ => continue,
            };
            let actions =
                need.actions().iter().map(|&(label, decision)| link_action(label, decision, &link)).collect();
            rows.push(NeedView {
                link: Some(self.link_view(&link)?),
                terms,
                ..row(link.id, need, &reason, actions)
            });
        }
        rows.extend(self.ledger.all_on_their_way(|message| self.need_of(&message))?.into_iter().flatten());
        Ok(rows)
    }

    fn need_of(&self, message: &Message) -> ledger::Result<Option<NeedView>> {
        let Some((need, reason)) = Need::of_message(&message.state).zip(message.state.reason()) else {
            return Ok(None);
        };
        Ok(Some(NeedView {
            message: Some(self.message_view(message, Party::Person)?),
            terms: if need == Need::Delegation { self.terms_of_delegation(message)? } else { Vec::new() },
            ..row(message.id, need, reason, self.actions_on(message))
        }))
    }

    pub(super) fn dialogs(&self) -> impl Iterator<Item = NeedView> {
        self.seats.values().filter_map(|seat| {
            let reason =
                seat.courier.obstacle(self.now()).filter(|it| matches!(it, Reason::Dialog { .. }))?;
            let terminal = Some(self.terminal_view(&seat.terminal));
            Some(NeedView {
                terminal,
                ..row(seat.id(), Need::Dialog, &reason, vec![open_terminal(seat.id())])
            })
        })
    }

    pub(super) fn message_row(&self, message: &Message) -> ledger::Result<MessageRow> {
        Ok(MessageRow {
            message: self.message_view(message, Party::Person)?,
            need: Need::of_message(&message.state),
            actions: self.actions_on(message),
        })
    }

    pub(super) fn actions_on(&self, message: &Message) -> Vec<ActionView> {
        let offered: &[_] = match Need::of_message(&message.state) {
            Some(need) => need.actions(),
            None if matches!(message.state, State::Queued(_)) => &[("Cancel", Decision::Reject)],
            None if !message.awaits_answer() => &[],
            None if self.check_nudge(message).is_ok() => {
                &[("Nudge", Decision::Nudge), ("Stop waiting", Decision::Reject)]
            }
            None => &[("Stop waiting", Decision::Reject)],
        };
        let has_receiver = message.state == State::Queued(Reason::Delegation)
            || message.to.terminal().is_some_and(|to| !self.has_left(to));
        let is_possible = |(_, decision): &&(_, Decision)| {
            has_receiver || !matches!(decision, Decision::Approve | Decision::Resend)
        };
        offered
            .iter()
            .filter(is_possible)
            .map(|&(label, decision)| message_action(label, decision, message))
            .collect()
    }

    pub(super) fn actions_on_link(&self, link: &Link) -> Vec<ActionView> {
        let offered = Need::Quarantine.actions().iter().filter(|_| link.quarantine.is_some());
        let possible = offered.filter(|(_, decision)| *decision != Decision::Relink || self.can_relink(link));
        possible.map(|&(label, decision)| link_action(label, decision, link)).collect()
    }
}

fn row(id: impl Display, kind: Need, reason: &Reason, actions: Vec<ActionView>) -> NeedView {
    let (id, reason) = (id.to_string(), reason.into());
    NeedView { id, kind, reason, message: None, link: None, terminal: None, terms: Vec::new(), actions }
}

pub(super) fn action(label: &str, command: impl Into<Command>, words: impl Display) -> ActionView {
    ActionView { label: label.to_owned(), command: Some(command.into()), line: format!("tieline {words}") }
}

pub(super) fn open_terminal(id: impl Display) -> ActionView {
    ActionView { label: "Open".to_owned(), command: None, line: format!("tieline attach {id}") }
}

fn message_action(label: &str, decision: Decision, message: &Message) -> ActionView {
    let id = message.id;
    let verb = match decision {
        Decision::Reject if message.from == Party::Person && matches!(message.state, State::Queued(_)) => {
            return action(label, Verb::Cancel { id }, format_args!("link cancel {id}"));
        }
        Decision::Approve => PersonVerb::Approve { id: id.into(), edited: None, only: None },
        Decision::Received => PersonVerb::Received { id },
        Decision::Resend => PersonVerb::Resend { id },
        Decision::Nudge => PersonVerb::Nudge { id },
        _ => PersonVerb::Reject { id: id.into(), because: None },
    };
    action(label, verb, format_args!("{decision} {id}"))
}

fn link_action(label: &str, decision: Decision, link: &Link) -> ActionView {
    let id = link.id.to_string();
    let verb = match decision {
        Decision::Approve => PersonVerb::Approve { id, edited: None, only: Some(link.requested) },
        Decision::Relink => PersonVerb::Relink { target: Some(id) },
        Decision::Clear => PersonVerb::Clear { target: Some(id) },
        _ => PersonVerb::Reject { id, because: None },
    };
    action(label, verb, format_args!("{decision} {}", link.id))
}
