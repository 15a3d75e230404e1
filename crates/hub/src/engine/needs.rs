//! Needs you: the one list of what waits for the person, and what they can do about each thing.

use std::fmt::Display;

use tieline_core::{Decision, Kind, Link, Message, Need, Party, Reason, State};

use super::Engine;
use super::budget::TextBudget;
use crate::api::{ActionView, Command, MessageRow, NeedView, PersonVerb, Verb};
use crate::ledger::{self, MessageFilter};

/// Of each text that the page shows in a receipt or in Needs you. `link show` has the rest.
pub(super) const TEXT_LIMIT: usize = 4096;
/// How many requests to the person are listed, and how many unread messages. Earlier ones move up as
/// these are settled.
const MOST_FOR_THE_PERSON: u32 = 50;

impl Engine {
    pub(super) fn needs(&self) -> ledger::Result<Vec<NeedView>> {
        let mut rows = self.stored_needs()?;
        rows.extend(self.needs_of_terminals());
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
        let mut budget = TextBudget::default();
        let fitted = |message: Message| {
            let row = self.need_of(&message)?;
            Ok(row.map(|row| NeedView { message: row.message.map(|view| budget.fit(view)), ..row }))
        };
        rows.extend(self.ledger.all_on_their_way(fitted)?.into_iter().flatten());
        rows.extend(self.for_the_person(|message| self.need_of(&message))?.into_iter().flatten());
        Ok(rows)
    }

    /// The latest requests that await their answer and the latest of what they have not read, oldest first.
    pub(super) fn for_the_person<T>(
        &self,
        keep: impl Fn(Message) -> ledger::Result<T>,
    ) -> ledger::Result<Vec<T>> {
        let mut messages =
            self.ledger.latest(MessageFilter::OpenTo(Party::Person), MOST_FOR_THE_PERSON, |message| {
                (message.kind != Kind::Request).then(|| keep(message)).transpose()
            })?;
        messages.extend(
            self.ledger.latest(MessageFilter::AskedOfPerson, MOST_FOR_THE_PERSON, |it| keep(it).map(Some))?,
        );
        Ok(messages.into_iter().rev().flatten().collect())
    }

    fn need_and_reason(&self, message: &Message) -> ledger::Result<Option<(Need, Reason)>> {
        if message.to != Party::Person {
            return Ok(Need::of_message(&message.state).zip(message.state.reason().cloned()));
        }
        Ok(if message.kind == Kind::Request {
            let is_unanswered = message.awaits_answer() && self.coming_reply(message.id)?.is_none();
            is_unanswered.then_some((Need::Request, Reason::AsksPerson))
        } else {
            (!self.ledger.has_step(message.id, "read")?).then_some((Need::Unread, Reason::Unread))
        })
    }

    fn need_of(&self, message: &Message) -> ledger::Result<Option<NeedView>> {
        let Some((need, reason)) = self.need_and_reason(message)? else { return Ok(None) };
        let mut view = self.message_view(message, Party::Person)?;
        if message.to == Party::Person {
            // Nothing is approved on the strength of this text, and `link show` has the rest.
            view.cut(TEXT_LIMIT);
        }
        Ok(Some(NeedView {
            message: Some(view),
            terms: if need == Need::Delegation { self.terms_of_delegation(message)? } else { Vec::new() },
            ..row(message.id, need, &reason, self.actions_for(message, Some(need)))
        }))
    }

    /// A dialog, a silent keeper or a failed turn.
    pub(super) fn needs_of_terminals(&self) -> impl Iterator<Item = NeedView> {
        self.seats.values().filter_map(|seat| {
            let (id, reason) = (seat.id(), seat.courier.obstacle(self.now())?);
            let need = match reason {
                Reason::Dialog { .. } => Need::Dialog,
                Reason::TurnFailed { .. } => Need::TurnFailed,
                Reason::Unresponsive => Need::Unresponsive,
                _ => return None,
            };
            let actions = need.actions().iter().map(|&(label, decision)| match decision {
                Decision::Approve => {
                    action(label, PersonVerb::TryAgain { id }, format_args!("{decision} {id}"))
                }
                _ => open_terminal(id),
            });
            let terminal = Some(self.terminal_view(&seat.terminal));
            Some(NeedView { terminal, ..row(id, need, &reason, actions.collect()) })
        })
    }

    pub(super) fn message_row(&self, message: &Message) -> ledger::Result<MessageRow> {
        let need = self.need_and_reason(message)?.map(|(need, _)| need);
        let actions = self.actions_for(message, need);
        Ok(MessageRow { message: self.message_view(message, Party::Person)?, need, actions })
    }

    /// For a message to an agent.
    pub(super) fn actions_on(&self, message: &Message) -> Vec<ActionView> {
        self.actions_for(message, Need::of_message(&message.state))
    }

    fn actions_for(&self, message: &Message, need: Option<Need>) -> Vec<ActionView> {
        let offered: &[_] = match need {
            Some(need) => need.actions(),
            None if matches!(message.state, State::Queued(_)) => &[("Cancel", Decision::Reject)],
            None if !message.awaits_answer() || message.to == Party::Person => &[],
            None if self.check_nudge(message).is_ok() => {
                &[("Nudge", Decision::Nudge), ("Stop waiting", Decision::Reject)]
            }
            None => &[("Stop waiting", Decision::Reject)],
        };
        let has_receiver = message.state == State::Queued(Reason::Delegation)
            || message.to.terminal().is_some_and(|to| !self.has_left(to));
        let would_be_run = matches!(need, Some(Need::SubmitNow | Need::GaveUp)) && self.would_be_run(message);
        let is_possible = |(_, decision): &&(_, Decision)| match decision {
            Decision::Approve => has_receiver && !would_be_run,
            Decision::Resend => has_receiver,
            _ => true,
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
        Decision::Answer => {
            let verb = PersonVerb::Answer { id, text: String::new() };
            return action(label, verb, format_args!("{decision} {id} TEXT"));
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
