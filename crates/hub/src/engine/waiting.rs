//! Calls whose response waits for something to happen.

use std::time::Duration;

use tieline_core::courier::Time;
use tieline_core::{Message, MessageId, Party, Reason, State, TerminalId};

use super::commands::Answer;
use super::{Effect, Engine, Responder};
use crate::api::Receipt;
use crate::ledger;

/// A sender hears within this time, whatever has become of the message by then.
const RECEIPT_DEADLINE: Duration = Duration::from_millis(1900);
/// Longer than a keeper gives its program before it kills it.
const CLOSING_DEADLINE: Duration = Duration::from_secs(15);

#[derive(Clone, Copy)]
pub enum Awaited {
    /// Delivered, or known to wait.
    Receipt(MessageId),
    Answer(MessageId, Duration),
    /// The same for each message of a round: with a time, all their answers.
    Round(MessageId, Option<Duration>),
    Closing(TerminalId),
}

pub(super) struct Waiter {
    caller: Party,
    awaited: Awaited,
    pub until: Time,
    pub responder: Responder,
    /// Its command is part of the transaction in hand.
    pub is_new: bool,
}

impl Waiter {
    pub fn new(caller: Party, awaited: Awaited, responder: Responder, now: Time) -> Self {
        let patience = match awaited {
            Awaited::Receipt(_) | Awaited::Round(_, None) => RECEIPT_DEADLINE,
            Awaited::Answer(_, timeout) | Awaited::Round(_, Some(timeout)) => timeout,
            Awaited::Closing(_) => CLOSING_DEADLINE,
        };
        Self { caller, awaited, until: now.saturating_add(patience), responder, is_new: true }
    }
}

/// Delivered, or known to wait.
pub(super) fn is_decided(message: &Message) -> bool {
    !matches!(message.state, State::Queued(Reason::InLine) | State::Delivering(_))
}

impl Engine {
    /// It may yet be answered, and no failed turn of its receiver's stands in the way.
    pub(super) fn is_worth_waiting_for(&self, request: &Message) -> bool {
        let is_open =
            matches!(request.state, State::Queued(_) | State::Delivering(_)) || request.awaits_answer();
        is_open && self.failure_holding(request).is_none()
    }

    pub(super) fn serve_waiters(&mut self) -> ledger::Result<()> {
        self.waiters.retain(|waiter| !waiter.responder.is_closed());
        let (now, touched) = (self.now(), std::mem::take(&mut self.touched));
        for index in (0..self.waiters.len()).rev() {
            let Waiter { caller, awaited, until, is_new, .. } = self.waiters[index];
            let overdue = until <= now || self.stopping;
            // The person may wait on a message of anybody's.
            let concerned = touched.contains(&caller) || (caller == Party::Person && !touched.is_empty());
            if (is_new || overdue || concerned)
                && let Some(Answer::Now(view)) = self.outcome(caller, awaited, overdue)?
            {
                let (responder, response) =
                    (self.waiters.remove(index).responder, self.response(caller, view));
                self.effects.push(Effect::Respond { responder, response, is_new });
            }
        }
        Ok(())
    }

    pub(super) fn awaits_answer_to(&self, request: &Message) -> bool {
        self.waiters.iter().any(|waiter| match waiter.awaited {
            Awaited::Answer(asked, _) => asked == request.id,
            Awaited::Round(round, wait) => {
                wait.is_some() && request.round == Some(round) && waiter.caller == request.from
            }
            Awaited::Receipt(_) | Awaited::Closing(_) => false,
        })
    }

    fn outcome(&mut self, caller: Party, awaited: Awaited, overdue: bool) -> ledger::Result<Option<Answer>> {
        Ok(match awaited {
            Awaited::Receipt(id) => {
                let message = self.message(id)?;
                let view = (overdue || is_decided(&message))
                    .then(|| self.message_view(&message, caller))
                    .transpose()?;
                view.map(Answer::now)
            }
            Awaited::Answer(id, _) => self.answer(caller, id, overdue)?.map(Answer::now),
            Awaited::Round(id, wait) => self.round(caller, id, wait.is_some(), overdue)?.map(Answer::now),
            Awaited::Closing(id) if overdue || !self.seats.contains_key(&id) => {
                Some(Answer::now(self.terminal_view(&self.terminal(id)?)))
            }
            Awaited::Closing(_) => None,
        })
    }

    /// A request for the caller ends the wait too, so that two agents cannot wait for each other.
    fn answer(&mut self, caller: Party, id: MessageId, overdue: bool) -> ledger::Result<Option<Receipt>> {
        let mut replies = self.take_replies(caller, &[id])?.into_iter();
        let reply = replies.next();
        let mut incoming: Vec<_> = replies.collect();
        if reply.is_none() {
            incoming = self.take_requests(caller)?;
        }
        let asked = self.message(id)?;
        if reply.is_none() && incoming.is_empty() && self.is_worth_waiting_for(&asked) && !overdue {
            return Ok(None);
        }
        self.autopilot.told(id);
        let mut message = self.message_view(&asked, caller)?;
        message.reply = reply.map(Box::new).or(message.reply);
        Ok(Some(Receipt { message, incoming }))
    }
}
