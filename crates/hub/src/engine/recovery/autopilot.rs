//! Autopilot's rules for nudging, telling an asker and relinking. They write a notice or lift a quarantine.

use std::collections::BTreeMap;
use std::time::Duration;

use tieline_core::courier::Time;
use tieline_core::printed::awaits_peer_for;
use tieline_core::{Kind, Link, Message, MessageId, Notice, Party, Reason, State, TerminalId, notice};

use crate::api::Topic;
use crate::engine::Engine;
use crate::engine::seat::Seat;
use crate::ledger::{self, LONGEST_LIST, MessageFilter, Subject};

#[derive(Default)]
pub struct Autopilot {
    /// Since when each agent has been idle. `None` once it has been dealt with for this spell.
    idle: BTreeMap<TerminalId, Option<Time>>,
    departures: BTreeMap<TerminalId, Time>,
    /// Requests that ended for good without their askers' having a hand in it.
    lost: Vec<MessageId>,
}

impl Autopilot {
    pub fn stir(&mut self, terminal: TerminalId) {
        self.idle.remove(&terminal);
    }

    pub fn departed(&mut self, terminal: TerminalId, now: Time) {
        self.stir(terminal);
        self.departures.insert(terminal, now);
    }

    /// The asker's own `--wait` has just said how its request ended.
    pub fn told(&mut self, request: MessageId) {
        self.lost.retain(|&lost| lost != request);
    }

    pub fn note(&mut self, message: &Message) {
        use Reason::{CannotStart, LinkRemoved, TerminalChanged, TerminalGone};
        if let (State::Delivered(_), Party::Terminal(receiver)) = (&message.state, message.to) {
            self.stir(receiver);
        }
        let reason = message.state.reason().or(message.closed.as_ref());
        if message.kind == Kind::Request
            && matches!(
                reason,
                Some(LinkRemoved | TerminalChanged | TerminalGone { .. } | CannotStart { .. })
            )
        {
            self.lost.push(message.id);
        }
    }
}

impl Engine {
    /// A hub that has just started does not know who was told before.
    pub(crate) fn recall_departures(&mut self) -> ledger::Result<()> {
        for terminal in self.ledger.terminals()? {
            self.autopilot.departed(terminal.address.id, self.now());
        }
        Ok(())
    }

    pub(crate) fn fly(&mut self) -> ledger::Result<()> {
        let (now, rules) = (self.now(), self.files.settings.autopilot.clone());
        let is_due = |since: Time| since + Duration::from_secs(rules.idle_seconds.get().into()) <= now;

        // The one nudge is not spent on an agent whose screen shows work that will wake it.
        let is_idle =
            |seat: &&Seat| seat.courier.obstacle(now).is_none() && !seat.details.has_background_tasks;
        let idle = self.seats.values().filter(|seat| rules.nudge && is_idle(seat));
        for id in idle.map(|seat| seat.id()).collect::<Vec<_>>() {
            if self.autopilot.idle.entry(id).or_insert(Some(now)).take_if(|since| is_due(*since)).is_some() {
                self.nudge_once(id)?;
            }
        }
        let departed: Vec<_> = self.autopilot.departures.extract_if(.., |_, since| is_due(*since)).collect();
        if rules.tell_asker {
            departed.into_iter().try_for_each(|(id, _)| self.tell_askers_of_departure(id))?;
        }
        Ok(())
    }

    /// In the transaction that lost them, so that no crash comes between.
    pub(crate) fn tell_askers_of_losses(&mut self) -> ledger::Result<()> {
        let (lost, is_on) =
            (std::mem::take(&mut self.autopilot.lost), self.files.settings.autopilot.tell_asker);
        lost.into_iter().filter(|_| is_on).try_for_each(|id| self.tell_asker_of_loss(id))
    }

    fn nudge_once(&mut self, id: TerminalId) -> ledger::Result<()> {
        let own = Party::Terminal(id);
        let sent = self.open_messages_from(id)?;
        for request in self.requests_to(id)? {
            if awaits_peer_for(&request, &sent)
                || self.check_nudge(&request).is_err()
                || self.has_given(Notice::Nudge(request.id))?
            {
                continue;
            }
            let text = format!(
                "Autopilot nudged {}, which went idle without answering {}.",
                self.name_of(own)?,
                request.id
            );
            self.ledger.log(Topic::Autopilot, Subject::Message(request.id), "nudged", &text)?;
            self.post_nudge(&request, id)?;
        }
        Ok(())
    }

    /// The latest, without their texts.
    pub(super) fn open_messages_from(&self, sender: TerminalId) -> ledger::Result<Vec<Message>> {
        let without_text = |it: Message| Ok(Message { body: String::new(), ..it });
        self.ledger.latest(MessageFilter::OpenFrom(Party::Terminal(sender)), LONGEST_LIST, without_text)
    }

    /// The latest open ones, in order. None of the rules needs their texts.
    pub(super) fn requests_to(&self, receiver: TerminalId) -> ledger::Result<Vec<Message>> {
        let request =
            |it: Message| Ok((it.kind == Kind::Request).then(|| Message { body: String::new(), ..it }));
        let latest =
            self.ledger.latest(MessageFilter::OpenTo(Party::Terminal(receiver)), LONGEST_LIST, request)?;
        Ok(latest.into_iter().rev().flatten().collect())
    }

    fn tell_askers_of_departure(&mut self, id: TerminalId) -> ledger::Result<()> {
        for request in self.requests_to(id)? {
            let link = request.from.terminal().map(|asker| self.link(asker, id)).transpose()?;
            let quarantine = link.and_then(|link| link.quarantine);
            let is_cut_off = self.has_left(id) || quarantine.is_some_and(|it| it.left.contains_key(&id));
            let is_stranded =
                |reply: Message| matches!(reply.state, State::Queued(Reason::Quarantined { .. }));
            if is_cut_off && self.coming_reply(request.id)?.is_none_or(is_stranded) {
                self.tell_asker(&request, notice::receiver_left(request.id, &self.name_of(request.to)?))?;
            }
        }
        Ok(())
    }

    fn tell_asker_of_loss(&mut self, id: MessageId) -> ledger::Result<()> {
        let request = self.message(id)?;
        let Some(reason) = request.state.reason().or(request.closed.as_ref()) else { return Ok(()) };
        self.tell_asker(&request, notice::never_answered(id, &self.name_of(request.to)?, reason))
    }

    fn tell_asker(&mut self, request: &Message, words: String) -> ledger::Result<()> {
        let notice = Notice::Unanswered(request.id);
        let Some(asker) = request.from.terminal().filter(|&asker| self.has_agent(asker)) else {
            return Ok(());
        };
        if !self.has_given(notice)? {
            let text = format!(
                "Autopilot told {} that {} will not be answered.",
                self.name_of(request.from)?,
                request.id
            );
            self.ledger.log(Topic::Autopilot, Subject::Message(request.id), "told", &text)?;
            self.post_note(asker, words, Some(notice))?;
        }
        Ok(())
    }

    /// One that the hub took back was never read.
    fn has_given(&self, notice: Notice) -> ledger::Result<bool> {
        Ok(self.ledger.notices(notice)?.iter().any(|it| it.state != State::Cancelled(Reason::Obsolete)))
    }

    /// The requests on this link can be answered again.
    pub(crate) fn expect_answers_on(&mut self, link: &Link) -> ledger::Result<()> {
        self.autopilot.stir(link.to);
        let open = self.requests_to(link.to)?;
        let mut requests = open.iter().filter(|it| it.from == Party::Terminal(link.from));
        requests.try_for_each(|request| self.withdraw_notices(Notice::Unanswered(request.id)))
    }

    /// A terminal has just been found in its conversation.
    pub(super) fn relink_those_as_before(&mut self, id: TerminalId) -> ledger::Result<()> {
        let conversation_of = |end| self.seats.get(&end)?.conversation.as_deref();
        let mut links =
            if self.files.settings.autopilot.relink { self.ledger.links_of(id)? } else { Vec::new() };
        links.retain(|link| self.can_relink(link) && link.is_as_before(conversation_of));
        for link in self.lift_quarantines(links)? {
            let text = format!(
                "Autopilot relinked {} to {}: both are in the same conversations as before.",
                link.from, link.to
            );
            self.ledger.log(Topic::Autopilot, Subject::Link(link.id), "relinked", &text)?;
        }
        Ok(())
    }
}
