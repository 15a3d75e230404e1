//! Taking in a new message. Every check comes before the first change.

use std::time::Duration;

use tieline_core::{
    Code, Evidence, Kind, Link, Message, MessageId, Party, Reason, Refusal, State, TerminalId, WAITING_LIMIT,
    check_body,
};

use super::waiting::Awaited;
use super::{Engine, Outcome, fresh_id, unix_millis};
use crate::api::{Draft, LONGEST_DEFAULT_WAIT, Purpose};
use crate::ledger;

const KEY_LIMIT: usize = 256;
/// For an agent whose contract does not say how long its shell tool waits.
const CAUTIOUS_WAIT: Duration = Duration::from_secs(25);

impl Engine {
    pub(super) fn send(&mut self, sender: Party, draft: Draft) -> Outcome<Awaited> {
        let id = match self.ledger.message_with_key(sender, &draft.key)? {
            Some(first) => self.check_repeat(&first, &draft.purpose).map(|()| first.id)?,
            None => self.admit(sender, &draft)?,
        };
        Ok(match draft.purpose {
            Purpose::Request { wait: Some(wait), .. } => {
                Awaited::Answer(id, wait.timeout.unwrap_or_else(|| self.default_wait(sender)))
            }
            _ => Awaited::Receipt(id),
        })
    }

    /// A sender that repeats itself may reword its message, but one for someone else is no repeat.
    fn check_repeat(&self, first: &Message, purpose: &Purpose) -> Result<(), Refusal> {
        let is_for_another = match purpose {
            Purpose::Reply { to } => first.reply_to != Some(*to),
            Purpose::Request { target, .. } | Purpose::Note { target } => {
                self.resolve(first.from, target).is_ok_and(|it| Party::Terminal(it.address.id) != first.to)
            }
        };
        if is_for_another {
            let cause = format!("That key is already that of {}, which went elsewhere.", first.id);
            return Err(Refusal::new(Code::KeyReused, cause, "Give each message a key of its own."));
        }
        Ok(())
    }

    fn admit(&mut self, from: Party, Draft { purpose, body, key }: &Draft) -> Outcome<MessageId> {
        check_body(body)?;
        check_key(key)?;
        let (kind, to, asked) = match purpose {
            Purpose::Request { target, .. } => {
                (Kind::Request, Party::Terminal(self.resolve_open(from, target)?), None)
            }
            Purpose::Note { target } => (Kind::Note, Party::Terminal(self.resolve_open(from, target)?), None),
            Purpose::Reply { to } => {
                let asked = self.find_message(*to)?;
                asked.check_replier(from)?;
                // With no agent there to read it, the answer goes to the person's board.
                let has_agent =
                    |id: &TerminalId| self.seats.get(id).is_some_and(|seat| seat.agent().is_some());
                (
                    Kind::Reply,
                    asked.reply_channel().filter(has_agent).map_or(asked.from, Party::Terminal),
                    Some(asked),
                )
            }
        };
        let link = to.terminal().map(|receiver| self.check_way(from, receiver, kind)).transpose()?.flatten();

        let state = match (from, to) {
            (_, Party::Person) => State::Delivered(Evidence::Board),
            (Party::Person, Party::Terminal(_)) => State::Queued(Reason::InLine),
            (Party::Terminal(sender), Party::Terminal(receiver)) => {
                State::Queued(self.loop_guard(sender, receiver)?.unwrap_or(Reason::InLine))
            }
        };
        let reply_to = asked.as_ref().map(|asked| asked.id);
        if let Some(asked) = asked {
            self.proven_by_reply(asked)?;
        }
        if let Some(link) = link {
            self.save_link(&link)?;
        }
        let message = Message { reply_to, ..self.new_message(kind, from, to, body.clone(), state)? };
        Ok(self.post(&message, Some(key))?)
    }

    /// Returns the link as this message leaves it, where it needs one.
    fn check_way(&self, from: Party, receiver: TerminalId, kind: Kind) -> Outcome<Option<Link>> {
        self.check_receiver(from, receiver)?;
        let Some(sender) = from.terminal() else { return Ok(None) };
        let mut link = self.link(sender, receiver)?;
        link.request_for_message(kind.permission(), self.files.settings.links.auto_approve)?;
        Ok(Some(link))
    }

    pub(super) fn check_receiver(&self, from: Party, receiver: TerminalId) -> Outcome<()> {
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
        if self.ledger.count_on_their_way(from, Party::Terminal(receiver))? >= WAITING_LIMIT {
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
        // None may overtake those that the guard still holds.
        let is_held = self.ledger.count_exchanged_since(from, to, since)? >= messages
            || self.ledger.has_waiting_for(&reason, from, to)?;
        Ok(is_held.then_some(reason))
    }

    fn proven_by_reply(&mut self, asked: Message) -> ledger::Result<()> {
        let proven = State::Delivered(Evidence::Reply);
        match asked.state {
            State::Delivered(_) | State::Answered(_) => self.ledger.mark_read_by_person(asked.id),
            State::Cancelled(_) | State::Failed(_) => self.record(asked, proven),
            _ => self.settle(asked, proven),
        }
    }

    /// The person's word to an agent that would otherwise wait for ever.
    pub(super) fn note_from_person(&mut self, receiver: TerminalId, body: String) -> ledger::Result<()> {
        let queued = State::Queued(Reason::InLine);
        let note = self.new_message(Kind::Note, Party::Person, Party::Terminal(receiver), body, queued)?;
        self.post(&note, None).map(drop)
    }

    pub(super) fn new_message(
        &self,
        kind: Kind,
        from: Party,
        to: Party,
        body: String,
        state: State,
    ) -> ledger::Result<Message> {
        Ok(Message {
            id: fresh_id(|id| self.ledger.message(id))?,
            kind,
            from,
            to,
            via: None,
            reply_to: None,
            body,
            original_body: None,
            state,
            approved: false,
            typed: false,
            sent_at: unix_millis(),
        })
    }

    pub(super) fn post(&mut self, message: &Message, key: Option<&str>) -> ledger::Result<MessageId> {
        if message.from == Party::Person {
            self.attend(message);
        }
        self.ledger.add_message(message, key)?;
        self.announce(message)?;
        self.review(message.id)?;
        Ok(message.id)
    }

    /// The person had a hand in this message, so its two ends are not talking unattended.
    pub(super) fn attend(&mut self, message: &Message) {
        for terminal in [message.from.terminal(), message.to.terminal(), message.via].into_iter().flatten() {
            self.seats.entry(terminal).and_modify(|seat| seat.activity.attended_at = unix_millis());
        }
    }

    fn default_wait(&self, sender: Party) -> Duration {
        match sender {
            Party::Person => LONGEST_DEFAULT_WAIT,
            Party::Terminal(id) => {
                let occupant = self.seats.get(&id).and_then(|seat| seat.occupant.as_ref());
                let allowed = occupant.and_then(|occupant| occupant.contract().longest_wait());
                allowed.unwrap_or(CAUTIOUS_WAIT).min(LONGEST_DEFAULT_WAIT)
            }
        }
    }
}

pub(super) fn check_key(key: &str) -> Result<(), Refusal> {
    if (1..=KEY_LIMIT).contains(&key.len()) {
        return Ok(());
    }
    let cause = format!("A key has 1 to {KEY_LIMIT} bytes.");
    Err(Refusal::new(Code::Usage, cause, "Use a short text that is unique to this message."))
}
