//! Taking in a new message. Every check comes before the first change.

use std::time::Duration;

use tieline_core::{
    Code, Evidence, Kind, Link, Message, MessageId, Notice, Party, Reason, Refusal, State, TerminalId,
    WAITING_LIMIT, check_body,
};

use super::team::repeat_of;
use super::waiting::Awaited;
use super::{Engine, Outcome, fresh_id, unix_millis};
use crate::api::{Draft, LONGEST_DEFAULT_WAIT, Purpose, Wait};
use crate::ledger;

/// For an agent whose contract does not say how long its shell tool waits.
const CAUTIOUS_WAIT: Duration = Duration::from_secs(25);

impl Engine {
    pub(super) fn send(&mut self, sender: Party, draft: Draft) -> Outcome<Awaited> {
        let id = match self.sent_with(sender, &draft.key)?.first() {
            Some(first) => repeat_of(first, self.was_sent_for(first, &draft.purpose))?,
            None => self.admit(sender, &draft)?,
        };
        let wait = if let Purpose::Request { wait, .. } = draft.purpose { wait } else { None };
        Ok(self.receipt_or_answer(sender, id, wait))
    }

    pub(super) fn receipt_or_answer(&self, sender: Party, id: MessageId, wait: Option<Wait>) -> Awaited {
        wait.map_or(Awaited::Receipt(id), |wait| Awaited::Answer(id, self.patience(sender, wait)))
    }

    fn was_sent_for(&self, first: &Message, purpose: &Purpose) -> bool {
        match purpose {
            Purpose::Reply { to } => {
                self.question(*to, first.from).is_ok_and(|asked| first.reply_to == Some(asked.id))
            }
            Purpose::Request { target, .. } => self.was_sent_alone(first, Kind::Request, target),
            Purpose::Note { target } => {
                first.artifact.is_none() && self.was_sent_alone(first, Kind::Note, target)
            }
        }
    }

    fn admit(&mut self, from: Party, Draft { purpose, body, key, now }: &Draft) -> Outcome<MessageId> {
        check_body(body)?;
        let (kind, to, asked) = match purpose {
            Purpose::Request { target, .. } => {
                (Kind::Request, Party::Terminal(self.resolve_open(from, target)?), None)
            }
            Purpose::Note { target } => (Kind::Note, Party::Terminal(self.resolve_open(from, target)?), None),
            Purpose::Reply { to } => {
                let asked = self.question(*to, from)?;
                // With no agent there to read it, the answer goes to the person's board.
                let channel = asked.reply_channel().filter(|&id| self.has_agent(id));
                (Kind::Reply, channel.map_or(asked.from, Party::Terminal), Some(asked))
            }
        };
        let reply_to = asked.as_ref().map(|asked| asked.id);
        let mut message = Message { reply_to, now: *now, ..self.new_message(kind, from, to, body.clone())? };
        let link = self.check_way(&mut message)?;
        if let Some(asked) = asked {
            self.proven_by_reply(asked)?;
        }
        Ok(self.post_over(link, &message, key)?)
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
            message.state = State::Delivered(Evidence::Board);
            return Ok(None);
        };
        match message.kind {
            // An answer is kept for an asker that may yet be resumed.
            Kind::Reply if self.terminal(receiver)?.is_removed => {
                let cause =
                    format!("{} was removed, so nobody is left to answer.", self.name_of(message.to)?);
                return Err(Refusal::new(Code::TerminalClosed, cause, "Tell the person instead.").into());
            }
            Kind::Reply => self.check_room(message.from, receiver)?,
            Kind::Request | Kind::Note => self.check_receiver(message.from, receiver)?,
        }
        let Some(sender) = message.from.terminal() else { return Ok(None) };
        let mut link = self.link(sender, receiver)?;
        link.request_for_message(message.permission(), self.files.settings.links.auto_approve)?;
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
        let proven = State::Delivered(Evidence::Reply);
        match asked.state {
            State::Delivered(_) | State::Answered(_) => self.ledger.mark_read_by_person(asked.id).map(drop),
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
            Party::Terminal(id) => {
                let kind = self.seats.get(&id).and_then(|seat| seat.agent());
                let allowed = kind.and_then(|kind| self.files.contracts.get(kind)?.longest_wait());
                allowed.unwrap_or(CAUTIOUS_WAIT).min(LONGEST_DEFAULT_WAIT)
            }
        }
    }
}
