//! Needs you: the one list of what waits for the person, and what they can do about each thing.

use std::fmt::Display;

use tieline_core::approval::{self, Receiver};
use tieline_core::text::harmless_line;
use tieline_core::{Decision, Kind, Link, Message, Need, Party, Reason, State, ViewReason, WaitReason};
use tieline_protocol::{ActionView, Command, MessageRow, NeedView, ReasonView, verb};

use super::{TextBudget, Views};
use crate::ledger::{self, MessageFilter};
use crate::team::LandingRequest;
use crate::{links, sending, team, terminals};

/// The most bytes of each text that the page shows in a receipt or in Needs you. `link show` has the rest.
pub const TEXT_LIMIT: usize = 4096;
/// How many requests to the person are listed, and how many unread messages. Earlier ones move up as
/// these are settled.
const MOST_FOR_THE_PERSON: u32 = 50;

impl Views<'_> {
    pub fn needs(self) -> ledger::Result<Vec<NeedView>> {
        Ok([self.stored_needs()?, self.needs_of_terminals()].concat())
    }

    /// The rows about links and messages.
    pub fn stored_needs(self) -> ledger::Result<Vec<NeedView>> {
        let mut rows = Vec::new();
        for link in self.cx.ledger.links()? {
            rows.extend(self.need_of_link(&link)?);
        }
        let mut budget = TextBudget::default();
        let fitted = |message: Message| {
            let row = self.need_of(&message)?;
            Ok(row.map(|row| NeedView { message: row.message.map(|view| budget.fit(view)), ..row }))
        };
        rows.extend(self.cx.ledger.all_on_their_way(fitted)?.into_iter().flatten());
        rows.extend(self.for_the_person(|message| self.need_of(&message))?.into_iter().flatten());
        Ok(rows)
    }

    pub(super) fn need_of_link(self, link: &Link) -> ledger::Result<Option<NeedView>> {
        let cx = self.cx;
        let from = Party::Terminal(link.from);
        let to = Party::Terminal(link.to);
        let need = if let Some(reason) = link.waits_because(cx.config.approves_links()) {
            NeedView {
                terms: links::terms(cx, link, link.requested)?,
                actions: Need::LinkRequest.actions().iter().map(|&offer| link_action(offer, link)).collect(),
                ..row(link.id, Need::LinkRequest, &reason)
            }
        } else if let Some(reason) = link.quarantined_because()
            && (cx.ledger.has_waiting_for(&reason, from, to)? || self.holds_up_an_answer(link)?)
        {
            let away = [link.from, link.to].into_iter().filter(|&end| cx.terminals.has_left(end));
            let advice = |end| {
                Ok(format!("To relink it, first run `tieline restart {}`.", terminals::address_of(cx, end)?))
            };
            let terms = away.map(advice).collect::<ledger::Result<_>>()?;
            NeedView { terms, actions: self.actions_on_link(link), ..row(link.id, Need::Quarantine, &reason) }
        } else {
            return Ok(None);
        };
        Ok(Some(NeedView { link: Some(links::view(cx, link)?), ..need }))
    }

    /// Both ends are back, and only the quarantine keeps the receiver from being reminded of a request.
    fn holds_up_an_answer(self, link: &Link) -> ledger::Result<bool> {
        if !links::can_relink(self.cx, link) {
            return Ok(false);
        }
        for request in self.cx.ledger.open_requests_to(link.to)? {
            // A reply that is on its way has a row of its own.
            if request.from == Party::Terminal(link.from)
                && self.cx.ledger.coming_reply(request.id)?.is_none()
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The latest requests that await their answer and the latest of what they have not read, oldest first.
    pub fn for_the_person<T>(self, keep: impl Fn(Message) -> ledger::Result<T>) -> ledger::Result<Vec<T>> {
        let ledger = &self.cx.ledger;
        let mut messages =
            ledger.latest(MessageFilter::OpenTo(Party::Person), MOST_FOR_THE_PERSON, |it| {
                (it.kind != Kind::Request).then(|| keep(it)).transpose()
            })?;
        let asked = ledger.latest(MessageFilter::AskedOfPerson, MOST_FOR_THE_PERSON, &keep)?;
        messages.extend(asked.into_iter().map(Some));
        Ok(messages.into_iter().rev().flatten().collect())
    }

    fn need_and_reason(self, message: &Message) -> ledger::Result<Option<(Need, &dyn Reason)>> {
        let ledger = &self.cx.ledger;
        Ok(if message.to != Party::Person {
            Need::of_message(&message.state).zip(message.state.reason())
        } else if message.kind == Kind::Request {
            let is_unanswered = message.awaits_answer() && ledger.coming_reply(message.id)?.is_none();
            match is_unanswered && team::landing_asked_by(self.cx, message.id)?.is_some() {
                true => Some((Need::Landing, &ViewReason::AsksToLand)),
                false => is_unanswered.then_some((Need::Request, &ViewReason::AsksPerson)),
            }
        } else {
            (!ledger.has_step(message.id, "read")?).then_some((Need::Unread, &ViewReason::Unread))
        })
    }

    fn need_of(self, message: &Message) -> ledger::Result<Option<NeedView>> {
        let Some((need, reason)) = self.need_and_reason(message)? else { return Ok(None) };
        let mut view = self.message(message, Party::Person)?;
        if message.to == Party::Person {
            // Nothing is approved on the strength of this text, and `link show` has the rest.
            view.cut(TEXT_LIMIT);
        }
        Ok(Some(NeedView {
            message: Some(view),
            terms: match need {
                Need::Delegation | Need::Setup => team::terms(self.cx, message)?,
                Need::Landing => self.landing_terms(message)?,
                _ => Vec::new(),
            },
            actions: self.actions_for(message, Some(need)),
            ..row(message.id, need, reason)
        }))
    }

    fn landing_terms(self, message: &Message) -> ledger::Result<Vec<String>> {
        let Some(LandingRequest { terminal, onto, squash, .. }) =
            team::landing_asked_by(self.cx, message.id)?
        else {
            return Ok(Vec::new());
        };
        let address = terminals::address_of(self.cx, terminal)?;
        let form = if squash { " as one commit" } else { "" };
        Ok(vec![harmless_line(&format!(
            "The work of {address} lands on {onto}{form}, unless it has changed since this diff. If it \
             conflicts, nothing lands, and its agent is asked to resolve that."
        ))])
    }

    /// The rows about a dialog, a silent keeper or a failed turn.
    pub fn needs_of_terminals(self) -> Vec<NeedView> {
        let rows = self.cx.terminals.all().filter_map(|open| {
            let id = open.id();
            let reason = self.obstacle(id)?;
            let need = match reason {
                WaitReason::Dialog { .. } => Need::Dialog,
                WaitReason::TurnFailed { .. } => Need::TurnFailed,
                WaitReason::Unresponsive => Need::Unresponsive,
                _ => return None,
            };
            let actions = need.actions().iter().map(|&(label, decision)| match decision {
                Decision::Approve => {
                    ActionView::new(label, verb::TryAgain { id }, format_args!("{decision} {id}"))
                }
                _ => ActionView::open_terminal(id),
            });
            let terminal = Some(self.terminal(&open.record));
            Some(NeedView { terminal, actions: actions.collect(), ..row(id, need, &reason) })
        });
        rows.collect()
    }

    pub fn message_row(self, message: &Message) -> ledger::Result<MessageRow> {
        let need = self.need_and_reason(message)?.map(|(need, _)| need);
        let actions = self.actions_for(message, need);
        Ok(MessageRow { message: self.message(message, Party::Person)?, need, actions })
    }

    /// What the person can do about a message to an agent.
    pub fn actions_on(self, message: &Message) -> Vec<ActionView> {
        self.actions_for(message, Need::of_message(&message.state))
    }

    fn actions_for(self, message: &Message, need: Option<Need>) -> Vec<ActionView> {
        let terminal = message.to.terminal();
        let receiver = Receiver {
            is_present: terminal.is_some_and(|id| !self.cx.terminals.has_left(id)),
            runs_input: terminal.is_some_and(|id| self.delivery.courier(id).runs_input()),
            can_be_nudged: sending::check_nudge(self.cx, self.delivery, message).is_ok(),
        };
        let offers = approval::decisions(message, need, receiver);
        let can_be_learned =
            matches!(&message.state, State::Queued(reason) if reason.is_mended_by_learning());
        let learn = terminal.filter(|_| can_be_learned && receiver.is_present).map(ActionView::learn);
        learn.into_iter().chain(offers.into_iter().map(|offer| message_action(offer, message))).collect()
    }

    pub fn actions_on_link(self, link: &Link) -> Vec<ActionView> {
        if link.quarantine.is_none() {
            return Vec::new();
        }
        let is_possible =
            |(_, decision): &(_, Decision)| *decision != Decision::Relink || links::can_relink(self.cx, link);
        let offers = Need::Quarantine.actions().iter().copied();
        offers.filter(is_possible).map(|offer| link_action(offer, link)).collect()
    }
}

fn row(id: impl Display, kind: Need, reason: &dyn Reason) -> NeedView {
    NeedView {
        id: id.to_string(),
        kind,
        reason: ReasonView::new(reason),
        message: None,
        link: None,
        terminal: None,
        terms: Vec::new(),
        actions: Vec::new(),
    }
}

fn message_action((label, decision): (&str, Decision), message: &Message) -> ActionView {
    let id = message.id;
    let command: Command = match decision {
        Decision::Reject if message.from == Party::Person && matches!(message.state, State::Queued(_)) => {
            return ActionView::new(label, verb::Cancel { id }, format_args!("link cancel {id}"));
        }
        Decision::Answer => {
            let answer = verb::Answer { id, text: String::new() };
            return ActionView::new(label, answer, format_args!("{decision} {id} TEXT"));
        }
        Decision::Approve => verb::Approve { id: id.into(), edited: None, only: None }.into(),
        Decision::Received => verb::Received { id }.into(),
        Decision::Resend => verb::Resend { id }.into(),
        Decision::Nudge => verb::Nudge { id }.into(),
        _ => verb::Reject { id: id.into(), because: None }.into(),
    };
    ActionView::new(label, command, format_args!("{decision} {id}"))
}

fn link_action((label, decision): (&str, Decision), link: &Link) -> ActionView {
    let id = link.id.to_string();
    let command: Command = match decision {
        Decision::Approve => verb::Approve { id, edited: None, only: Some(link.requested) }.into(),
        Decision::Relink => verb::Relink { target: Some(id) }.into(),
        Decision::Clear => verb::Clear { target: Some(id) }.into(),
        _ => verb::Reject { id, because: None }.into(),
    };
    ActionView::new(label, command, format_args!("{decision} {}", link.id))
}
