//! Taking in a new message. Every check comes before the first change.

use std::time::Duration;

use tieline_core::{
    Code, Evidence, Kind, Link, Message, MessageId, Notice, Party, Reason, Refusal, State, TerminalId,
    WAITING_LIMIT, check_answer, check_body,
};

use tieline_core::text::preview;

use super::team::{carries, describe, repeat_of};
use super::waiting::Awaited;
use super::{Engine, Outcome, fresh_id, unix_millis};
use crate::api::{Draft, LONGEST_DEFAULT_WAIT, Purpose, Wait};
use crate::ledger;

/// For an agent whose contract does not say how long its shell tool waits.
const CAUTIOUS_WAIT: Duration = Duration::from_secs(25);
/// In characters. It is shown inside a reason.
const CONCERN_LENGTH: usize = 600;

impl Engine {
    pub(super) fn send(&mut self, sender: Party, draft: Draft) -> Outcome<Awaited> {
        let id = match self.sent_with(sender, &draft.key)?.first() {
            Some(first) => repeat_of(first, &draft.body, self.was_sent_for(first, &draft))?,
            None => self.admit(sender, &draft)?,
        };
        Ok(self.receipt_or_answer(sender, id, draft.purpose.wait()))
    }

    pub(super) fn receipt_or_answer(&self, sender: Party, id: MessageId, wait: Option<Wait>) -> Awaited {
        wait.map_or(Awaited::Receipt(id), |wait| Awaited::Answer(id, self.patience(sender, wait)))
    }

    fn was_sent_for(&self, first: &Message, draft: &Draft) -> bool {
        let answers = |to: &MessageId, kind| {
            let asked = self.question(*to, first.from);
            first.kind == kind && asked.is_ok_and(|asked| first.reply_to == Some(asked.id))
        };
        let is_alike = match &draft.purpose {
            Purpose::Reply { to } => answers(to, Kind::Reply),
            Purpose::FollowUp { to, .. } => answers(to, Kind::Request),
            Purpose::Request { target, .. } => self.was_sent_alone(first, Kind::Request, target),
            Purpose::Note { target } => self.was_sent_alone(first, Kind::Note, target),
        };
        is_alike && carries(first, draft.attachment.as_ref())
    }

    fn admit(&mut self, from: Party, draft: &Draft) -> Outcome<MessageId> {
        let Draft { purpose, body, key, now, attachment, concern } = draft;
        check_body(body)?;
        if matches!(purpose, Purpose::Reply { .. } | Purpose::FollowUp { .. }) {
            check_answer(body)?;
        }
        let new = |kind, target| -> Outcome<Message> {
            Ok(self.new_message(kind, from, self.resolve_receiver(from, target)?, body.clone())?)
        };
        let mut message = match purpose {
            Purpose::Request { target, .. } => new(Kind::Request, target)?,
            Purpose::Note { target } => new(Kind::Note, target)?,
            Purpose::Reply { to } => self.new_reply(Kind::Reply, &self.question(*to, from)?, body.clone())?,
            Purpose::FollowUp { to, .. } => {
                self.new_reply(Kind::Request, &self.question(*to, from)?, body.clone())?
            }
        };
        message.now = *now;
        message.concern = self.concern_over(&message, concern.as_deref());
        message.artifact = attachment.as_ref().map(describe).transpose()?;
        let link = self.check_way(&mut message)?;
        self.store_attachment(&[&message], attachment.as_ref())?;
        Ok(self.post_over(link, &message, key)?)
    }

    /// `found` is what the caller's own process made of the files that it read.
    pub(super) fn concern_over(&self, message: &Message, found: Option<&str>) -> Option<String> {
        let has_no_link = message.from == Party::Outside && !self.files.settings.links.auto_approve;
        let concern = found
            .or(has_no_link.then_some("It is from an agent outside Tieline, and auto-approve is off."))?;
        (![message.from, message.to].contains(&Party::Person)).then(|| preview(concern, CONCERN_LENGTH))
    }

    /// An answer to the person goes to the agent in the terminal that they asked from, if there is one.
    pub(super) fn new_reply(&self, kind: Kind, asked: &Message, body: String) -> ledger::Result<Message> {
        let channel = asked.reply_channel().filter(|&id| self.has_agent(id));
        let to = channel.map_or(asked.from, Party::Terminal);
        Ok(Message { reply_to: Some(asked.id), ..self.new_message(kind, asked.to, to, body)? })
    }

    /// An answer to a nudge is meant for its request.
    fn question(&self, id: MessageId, replier: Party) -> Outcome<Message> {
        let asked = self.find_message(id)?;
        asked.check_replier(replier)?;
        match asked.notice {
            Some(Notice::Nudge(request)) => self.find_message(request),
            _ => Ok(asked),
        }
    }

    /// Gives a new message its first state. Returns the link as it leaves it, where it needs one.
    pub(super) fn check_way(&self, message: &mut Message) -> Outcome<Option<Link>> {
        let Party::Terminal(receiver) = message.to else {
            if let Some(review) = message.review() {
                let cause = format!("{review} But one to an agent outside Tieline cannot wait for that.");
                return Err(Refusal::new(Code::NotPermitted, cause, "Send it to the person instead.").into());
            }
            if message.kind != Kind::Reply {
                self.check_room_on_board(message.from)?;
            }
            message.state = State::Delivered(Evidence::Board);
            return Ok(None);
        };
        match message.reply_to {
            // An answer is kept for an asker that may yet be resumed.
            Some(_) if self.terminal(receiver)?.is_removed => {
                let cause =
                    format!("{} was removed, so nobody is left to answer.", self.name_of(message.to)?);
                return Err(Refusal::new(Code::TerminalClosed, cause, "Tell the person instead.").into());
            }
            Some(_) => self.check_room(message.from, receiver)?,
            None => self.check_receiver(message.from, receiver)?,
        }
        let Some(sender) = message.from.terminal() else { return Ok(None) };
        let mut link = self.link(sender, receiver)?;
        link.request_for_message(message.permissions(), self.files.settings.links.auto_approve)?;
        if let Some(reason) = self.loop_guard(sender, receiver)? {
            message.state = State::Queued(reason);
        }
        Ok(Some(link))
    }

    pub(super) fn post_over(
        &mut self,
        link: Option<Link>,
        message: &Message,
        key: &str,
    ) -> ledger::Result<MessageId> {
        if let Some(asked) = message.reply_to {
            self.proven_by_reply(self.message(asked)?)?;
        }
        link.iter().try_for_each(|link| self.save_link(link))?;
        self.post(message, Some(key))
    }

    pub(super) fn check_receiver(&self, from: Party, receiver: TerminalId) -> Outcome<()> {
        self.check_present(receiver)?;
        self.check_room(from, receiver)
    }

    pub(super) fn check_present(&self, receiver: TerminalId) -> Outcome<()> {
        let seat = self.open_seat(receiver)?;
        let address = &seat.terminal.address;
        if seat.agent_has_left() {
            let kind = seat.terminal.last_agent().filter(|kind| self.files.contracts.get(kind).is_none());
            if let Some(kind) = kind {
                let cause = format!(
                    "The contract `{kind}` cannot be read, so the agent in {address} is not recognised."
                );
                return Err(
                    Refusal::new(Code::UnknownAgent, cause, "The person can mend or restore it.").into()
                );
            }
            let cause = format!("The agent in {address} has exited.");
            return Err(Refusal::new(
                Code::AgentExited,
                cause,
                "`link peers` lists the agents that are open.",
            )
            .into());
        }
        Ok(())
    }

    fn check_room(&self, from: Party, receiver: TerminalId) -> Outcome<()> {
        if self.ledger.count_on_their_way(from, Party::Terminal(receiver))? >= WAITING_LIMIT {
            let address = self.name_of(Party::Terminal(receiver))?;
            let cause = format!("{WAITING_LIMIT} of your messages already wait for {address}.");
            let next = "Wait for them to go in, or withdraw some with `link cancel`.";
            return Err(Refusal::new(Code::LinkFull, cause, next).into());
        }
        Ok(())
    }

    fn check_room_on_board(&self, from: Party) -> Outcome<()> {
        if self.ledger.count_waiting_for_person(from, WAITING_LIMIT)? >= WAITING_LIMIT {
            let cause = format!("{WAITING_LIMIT} of your messages already wait for the person.");
            return Err(Refusal::new(Code::LinkFull, cause, "Wait for them to be read.").into());
        }
        Ok(())
    }

    fn loop_guard(&self, sender: TerminalId, receiver: TerminalId) -> ledger::Result<Option<Reason>> {
        let limit = &self.files.settings.loop_guard;
        let (messages, minutes) = (limit.messages.get(), limit.minutes.get());
        let attended =
            [sender, receiver].into_iter().filter_map(|id| Some(self.seats.get(&id)?.activity.attended_at));
        let since = attended.fold(unix_millis() - i64::from(minutes) * 60_000, i64::max);
        let (from, to, reason) =
            (Party::Terminal(sender), Party::Terminal(receiver), Reason::LoopGuard { messages, minutes });
        let exchanged =
            self.ledger.count_sent_since(from, to, since)? + self.ledger.count_sent_since(to, from, since)?;
        // None may overtake those that the guard still holds.
        let is_held = exchanged >= messages || self.ledger.has_waiting_for(&reason, from, to)?;
        Ok(is_held.then_some(reason))
    }

    fn proven_by_reply(&mut self, asked: Message) -> ledger::Result<()> {
        self.withdraw_notices(Notice::Nudge(asked.id))?;
        self.withdraw_notices(Notice::Failed(asked.id))?;
        let proven = State::Delivered(Evidence::Reply);
        match asked.state {
            State::Delivered(_) | State::Answered(_) => self.ledger.mark_read_by_person(asked.id),
            State::Cancelled(_) | State::Failed(_) => self.record(asked, proven),
            _ => self.settle(asked, proven),
        }
    }

    pub(super) fn new_message(
        &self,
        kind: Kind,
        from: Party,
        to: Party,
        body: String,
    ) -> ledger::Result<Message> {
        Ok(Message::new(fresh_id(|id| self.ledger.message(id))?, kind, from, to, body, unix_millis()))
    }

    pub(super) fn post(&mut self, message: &Message, key: Option<&str>) -> ledger::Result<MessageId> {
        if message.from == Party::Person && message.notice.is_none() {
            self.attend(message);
        }
        self.ledger.add_message(message, key)?;
        self.announce(message)?;
        self.index(message)?;
        self.review(message.id)?;
        Ok(message.id)
    }

    /// The person had a hand in this message, so its two ends are not talking unattended.
    pub(super) fn attend(&mut self, message: &Message) {
        for terminal in [message.from.terminal(), message.to.terminal(), message.via].into_iter().flatten() {
            self.seats.entry(terminal).and_modify(|seat| seat.activity.attended_at = unix_millis());
        }
    }

    pub(super) fn patience(&self, sender: Party, Wait { timeout }: Wait) -> Duration {
        timeout.unwrap_or_else(|| self.default_wait(sender))
    }

    fn default_wait(&self, sender: Party) -> Duration {
        match sender {
            Party::Person => LONGEST_DEFAULT_WAIT,
            Party::Outside => CAUTIOUS_WAIT,
            Party::Terminal(id) => {
                let kind = self.seats.get(&id).and_then(|seat| seat.agent());
                let allowed = kind.and_then(|kind| self.files.contracts.get(kind)?.longest_wait());
                allowed.unwrap_or(CAUTIOUS_WAIT).min(LONGEST_DEFAULT_WAIT)
            }
        }
    }
}
