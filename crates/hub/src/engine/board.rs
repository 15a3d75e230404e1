//! What a sender or a receiver can see of their own messages, take, and withdraw.

use tieline_core::{Code, Kind, Message, MessageId, Party, Reason, Refusal, State};

use super::budget::TextBudget;
use super::{Engine, Outcome};
use crate::api::{Board, MessageView, Owed};
use crate::ledger::{self, LONGEST_LIST, MessageFilter};

impl Engine {
    pub(super) fn board(&self, caller: Party, most: u32, settled: u32) -> ledger::Result<Board> {
        let (mut more, mut budget) = (false, TextBudget::default());
        let mut latest = |filter, limit: u32| -> ledger::Result<Vec<MessageView>> {
            let mut views = self.ledger.latest(filter, limit.saturating_add(1), |message| {
                Ok(budget.fit(self.message_view(&message, caller)?))
            })?;
            more |= views.len() > limit as usize;
            views.truncate(limit as usize);
            views.reverse();
            Ok(views)
        };
        let waiting = latest(MessageFilter::OpenTo(caller), most)?;
        let open = latest(MessageFilter::OpenFrom(caller), most)?;
        let mut sent = latest(MessageFilter::SettledFrom(caller), settled.min(most - open.len() as u32))?;
        sent.extend(open);
        sent.sort_by_key(|message| message.sent_at);
        Ok(Board { sent, waiting, more })
    }

    pub(super) fn owed(&self, caller: Party) -> ledger::Result<Owed> {
        // A request is proven a moment after the agent has begun on it.
        let is_owed = |it: &Message| {
            it.awaits_answer() || (it.kind == Kind::Request && matches!(it.state, State::Delivering(_)))
        };
        let owed = self
            .ledger
            .latest(MessageFilter::OpenTo(caller), LONGEST_LIST, |it| Ok(is_owed(&it).then_some(it.id)))?;
        let requests: Vec<MessageId> = owed.into_iter().rev().flatten().collect();
        let latest = caller.terminal().and_then(|id| self.seats.get(&id)?.latest_message);
        Ok(Owed { is_unmistakable: latest.is_some_and(|latest| requests == [latest]), requests })
    }

    pub(super) fn status(&self, caller: Party, id: MessageId) -> Outcome<MessageView> {
        Ok(self.message_view(&self.own_message(caller, id)?, caller)?)
    }

    pub(super) fn show(&self, caller: Party, id: MessageId) -> Outcome<MessageView> {
        let message = self.readable_message(caller, id)?;
        if caller == Party::Person {
            self.ledger.mark_read_by_person(id)?;
        }
        Ok(self.message_view(&message, caller)?)
    }

    pub(super) fn take_inbox(&mut self, caller: Party) -> Outcome<Vec<MessageView>> {
        let next = match caller {
            Party::Terminal(_) => return Ok(self.take_waiting(caller, |_| true)?),
            Party::Outside => "Send with --wait, or look for the answer in `link status`.",
            Party::Person => "Yours is `tieline link inbox`, in the hub's own version.",
        };
        Err(Refusal::new(Code::AgentOnly, "Only an agent in a Tieline terminal has this inbox.", next).into())
    }

    /// The person may have any number of unread replies, and asks until none is left.
    pub(super) fn unread(&self, after: Option<MessageId>) -> ledger::Result<Vec<MessageView>> {
        let (mut unread, mut budget) = (Vec::new(), TextBudget::default());
        for id in self.ledger.oldest_unread(after, LONGEST_LIST)? {
            if budget.is_spent() {
                break;
            }
            budget.count(unread.push_mut(self.message_view(&self.message(id)?, Party::Person)?));
        }
        Ok(unread)
    }

    /// Hands the caller's command what would otherwise be typed. Nothing is typed for the person.
    pub(super) fn take_waiting(
        &mut self,
        caller: Party,
        wanted: impl Fn(&Message) -> bool,
    ) -> ledger::Result<Vec<MessageView>> {
        let (mut taken, mut budget) = (Vec::new(), TextBudget::default());
        let Party::Terminal(terminal) = caller else { return Ok(taken) };
        for Message { id, .. } in self.ledger.on_their_way_to(caller)?.into_iter().filter(wanted) {
            if taken.len() == LONGEST_LIST as usize {
                break;
            }
            if let Some(envelope) = self.drive(terminal, |courier, now| courier.hand_over(id, now))?.flatten()
            {
                let view = self.message_view(&self.message(id)?, caller)?;
                taken.push(budget.fit(MessageView { envelope: Some(envelope.text().to_owned()), ..view }));
            }
        }
        Ok(taken)
    }

    /// Looks at no other of the person's unread replies, of which there may be any number.
    pub(super) fn take_replies(
        &mut self,
        caller: Party,
        asked: &[MessageId],
    ) -> ledger::Result<Vec<MessageView>> {
        if caller != Party::Person {
            return self.take_waiting(caller, |it| it.reply_to.is_some_and(|id| asked.contains(&id)));
        }
        let mut taken = Vec::new();
        for &id in asked {
            for reply in self.ledger.replies_to(id)? {
                if reply.to == Party::Person && !self.ledger.has_step(reply.id, "read")? {
                    taken.push(self.message_view(&reply, caller)?);
                }
            }
        }
        Ok(taken)
    }

    pub(super) fn take_requests(&mut self, caller: Party) -> ledger::Result<Vec<MessageView>> {
        self.take_waiting(caller, |message| message.kind == Kind::Request)
    }

    pub(super) fn printed(&mut self, caller: Party, ids: &[MessageId]) -> ledger::Result<()> {
        match caller {
            Party::Terminal(terminal) => self
                .drive(terminal, |courier, now| ids.iter().for_each(|&id| courier.printed(id, now)))
                .map(drop),
            Party::Person => ids.iter().try_for_each(|&id| self.ledger.mark_read_by_person(id)),
            Party::Outside => Ok(()),
        }
    }

    pub(super) fn cancel(&mut self, caller: Party, id: MessageId) -> Outcome<MessageView> {
        let message = self.own_message(caller, id)?;
        if message.from != caller {
            let next = "Only its sender can withdraw it; the person uses `tieline reject`.";
            return Err(Refusal::new(Code::NotYourMessage, format!("You did not send {id}."), next).into());
        }
        match message.state {
            State::Queued(_) => self.settle(message, State::Cancelled(Reason::Withdrawn))?,
            State::Cancelled(Reason::Withdrawn) => {}
            _ => return Err(message.wrong_state("queued").into()),
        }
        self.status(caller, id)
    }

    pub(super) fn readable_message(&self, caller: Party, id: MessageId) -> Outcome<Message> {
        let message = self.own_message(caller, id)?;
        if message.is_readable_by(caller) { Ok(message) } else { Err(message.not_readable().into()) }
    }

    pub(super) fn own_message(&self, caller: Party, id: MessageId) -> Outcome<Message> {
        let message = self.find_message(id)?;
        if !message.concerns(caller) {
            let cause = format!("{id} is neither from you nor to you.");
            return Err(Refusal::new(Code::NotYourMessage, cause, "`link status` lists yours.").into());
        }
        Ok(message)
    }
}
