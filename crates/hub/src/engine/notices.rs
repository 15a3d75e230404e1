//! Notes that the hub writes: nudges, and the others of [`Notice`].

use tieline_core::{
    Code, Kind, Message, MessageId, Notice, Party, Permission, Reason, Refusal, State, TerminalId, notice,
};

use super::waiting::Awaited;
use super::{Engine, Outcome};
use crate::ledger;

impl Engine {
    /// A second nudge is the first again, for as long as that one has not been typed.
    pub(super) fn nudge(&mut self, id: MessageId) -> Outcome<Awaited> {
        let request = self.find_message(id)?;
        let receiver = self.check_nudge(&request)?;
        let earlier = self.ledger.notices(Notice::Nudge(id))?;
        let is_coming = |nudge: &&Message| matches!(nudge.state, State::Queued(_) | State::Delivering(_));
        if let Some(nudge) = earlier.iter().find(is_coming) {
            return Ok(Awaited::Receipt(nudge.id));
        }
        self.log_step(id, "nudged", "The person nudged its receiver.")?;
        Ok(Awaited::Receipt(self.post_nudge(&request, receiver)?))
    }

    /// Returns the receiver of a request that could do with a nudge.
    pub(super) fn check_nudge(&self, request: &Message) -> Outcome<TerminalId> {
        let id = request.id;
        let Some(receiver) = request.to.terminal().filter(|_| request.awaits_answer()) else {
            return Err(request.wrong_state("a delivered request that awaits its answer").into());
        };
        if let Some(reply) = self.coming_reply(id)? {
            let next = format!("`link status {}` shows what that waits for.", reply.id);
            return Err(
                Refusal::new(Code::WrongState, format!("{id} has an answer on its way."), next).into()
            );
        }
        self.check_present(receiver)?;
        if let Some(failure) = self.failure_holding(request) {
            let next = format!("Mend that, and try again with `tieline approve {receiver}`.");
            return Err(Refusal::new(Code::WrongState, failure.to_string(), next).into());
        }
        if let Some(asker) = request.from.terminal() {
            self.check_not_quarantined(&self.link(asker, receiver)?)?;
            if self.link(receiver, asker)?.withheld.contains(Permission::Send) {
                let cause = format!("{id} cannot be answered: the person closed the link back to its asker.");
                let next = format!("Open it with `tieline connect {receiver} {asker} --for send`.");
                return Err(Refusal::new(Code::NotPermitted, cause, next).into());
            }
        }
        Ok(receiver)
    }

    pub(super) fn coming_reply(&self, request: MessageId) -> ledger::Result<Option<Message>> {
        Ok(self.ledger.replies_to(request)?.into_iter().find(|reply| reply.state.is_on_its_way()))
    }

    pub(super) fn post_nudge(
        &mut self,
        request: &Message,
        receiver: TerminalId,
    ) -> ledger::Result<MessageId> {
        let asker =
            if request.from == Party::Person { "the person".to_owned() } else { self.name_of(request.from)? };
        self.post_note(receiver, notice::nudge(request.id, &asker), Some(Notice::Nudge(request.id)))
    }

    /// With no `notice`, the words are the person's.
    pub(super) fn post_note(
        &mut self,
        receiver: TerminalId,
        body: String,
        notice: Option<Notice>,
    ) -> ledger::Result<MessageId> {
        let note = self.new_message(Kind::Note, Party::Person, Party::Terminal(receiver), body)?;
        self.post(&Message { notice, ..note }, None)
    }

    pub(super) fn withdraw_notices(&mut self, notice: Notice) -> ledger::Result<()> {
        self.withdraw(self.ledger.notices(notice)?)
    }

    /// What they say would be out of date by the time another agent read them.
    pub(super) fn withdraw_notices_to(&mut self, receiver: TerminalId) -> ledger::Result<()> {
        self.withdraw(self.ledger.on_their_way_to(Party::Terminal(receiver))?)
    }

    pub(super) fn withdraw(&mut self, messages: impl IntoIterator<Item = Message>) -> ledger::Result<()> {
        let is_untyped_notice = |it: &Message| it.notice.is_some() && matches!(it.state, State::Queued(_));
        let mut notices = messages.into_iter().filter(is_untyped_notice);
        notices.try_for_each(|notice| self.settle(notice, State::Cancelled(Reason::Obsolete)))
    }
}
