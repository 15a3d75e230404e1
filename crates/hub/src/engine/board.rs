//! What a sender or a receiver can see of their own messages, take, and withdraw.

use tieline_core::{Code, Kind, Message, MessageId, Party, Reason, Refusal, State};

use super::history::EXCERPT;
use super::{Engine, Outcome};
use crate::api::{Board, MessageView, Owed};
use crate::ledger::{self, LONGEST_LIST, Pile};

/// The texts on one board, in bytes. Once that is spent, the earlier messages show only their starts.
const BOARD_TEXT_LIMIT: usize = 4 << 20;

impl Engine {
    pub(super) fn board(&self, caller: Party, most: u32, settled: u32) -> ledger::Result<Board> {
        let (mut more, mut room) = (false, BOARD_TEXT_LIMIT);
        let mut latest = |pile, limit: u32| -> ledger::Result<Vec<MessageView>> {
            let mut views = self.ledger.latest(pile, limit.saturating_add(1), |message| {
                let mut view = self.message_view(&message, caller)?;
                view.cut(room.max(EXCERPT));
                room = room.saturating_sub(text_size(&view));
                Ok(view)
            })?;
            more |= views.len() > limit as usize;
            views.truncate(limit as usize);
            views.reverse();
            Ok(views)
        };
        let waiting = latest(Pile::OpenTo(caller), most)?;
        let open = latest(Pile::OpenFrom(caller), most)?;
        let mut sent = latest(Pile::SettledFrom(caller), settled.min(most - open.len() as u32))?;
        sent.extend(open);
        sent.sort_by_key(|message| message.sent_at);
        Ok(Board { sent, waiting, more })
    }

    pub(super) fn owed(&self, caller: Party) -> ledger::Result<Owed> {
        // A request is proven a moment after the agent has begun on it.
        let is_owed = |it: &Message| {
            it.awaits_answer() || (it.kind == Kind::Request && matches!(it.state, State::Delivering(_)))
        };
        let owed =
            self.ledger.latest(Pile::OpenTo(caller), LONGEST_LIST, |it| Ok(is_owed(&it).then_some(it.id)))?;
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

    pub(super) fn take_inbox(&mut self, caller: Party) -> ledger::Result<Vec<MessageView>> {
        match caller {
            Party::Person => self.take_oldest_unread(),
            Party::Terminal(_) => self.take_waiting(caller, |_| true),
        }
    }

    /// The person may have any number of unread replies, and asks until none is left.
    fn take_oldest_unread(&self) -> ledger::Result<Vec<MessageView>> {
        let (mut taken, mut size) = (Vec::new(), 0);
        for id in self.ledger.oldest_unread(LONGEST_LIST)? {
            if size >= BOARD_TEXT_LIMIT {
                break;
            }
            self.ledger.mark_read_by_person(id)?;
            size += text_size(taken.push_mut(self.message_view(&self.message(id)?, Party::Person)?));
        }
        Ok(taken)
    }

    /// Hands the caller's command what would otherwise be typed. Nothing is typed for the person.
    pub(super) fn take_waiting(
        &mut self,
        caller: Party,
        wanted: impl Fn(&Message) -> bool,
    ) -> ledger::Result<Vec<MessageView>> {
        let mut taken = Vec::new();
        let Party::Terminal(terminal) = caller else { return Ok(taken) };
        for Message { id, .. } in self.ledger.on_their_way_to(caller)?.into_iter().filter(wanted) {
            if let Some(envelope) = self.drive(terminal, |courier, now| courier.hand_over(id, now))?.flatten()
            {
                let view = self.message_view(&self.message(id)?, caller)?;
                taken.push(MessageView { envelope: Some(envelope.text().to_owned()), ..view });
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
                if self.ledger.mark_read_by_person(reply.id)? {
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
        if let Party::Terminal(terminal) = caller {
            self.drive(terminal, |courier, now| ids.iter().for_each(|&id| courier.printed(id, now)))?;
        }
        Ok(())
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

fn text_size(view: &MessageView) -> usize {
    let own: usize = view.body.iter().chain(&view.original_body).map(String::len).sum();
    own + view.reply.as_deref().map_or(0, text_size)
}
