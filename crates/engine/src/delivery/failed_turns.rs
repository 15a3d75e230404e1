//! Turns that ended in an error, such as a usage limit. The courier holds messages back meanwhile.

use tieline_core::courier::Courier;
use tieline_core::turn::FailedTurn;
use tieline_core::{Message, Notice, Reason, TerminalId, WaitReason};

use super::Delivery;
use crate::event::Event;
use crate::{Context, ledger, messages, terminals};

impl Delivery {
    pub fn has_failed(&self, terminal: TerminalId) -> bool {
        self.receivers.get(&terminal).is_some_and(|receiver| receiver.failed_at.is_some())
    }

    /// The failure that keeps an open request from being answered.
    pub fn failure_holding(&self, cx: &Context, request: &Message) -> Option<WaitReason> {
        let failure = self.courier(request.to.terminal()?).failure()?;
        let is_stuck = request.state.is_free() || request.awaits_answer();
        // An answer that came before the error needs nothing more of its sender.
        let is_answered = || cx.ledger.coming_reply(request.id).is_ok_and(|reply| reply.is_some());
        (is_stuck && !is_answered()).then_some(failure)
    }

    /// The courier has just seen a sight with this `failure`, or with none.
    pub fn note_failure(
        &mut self,
        cx: &mut Context,
        id: TerminalId,
        failure: Option<FailedTurn>,
    ) -> ledger::Result<()> {
        let Some(receiver) = self.receivers.get_mut(&id) else { return Ok(()) };
        let failed_at = failure.as_ref().map(|failure| failure.at);
        if std::mem::replace(&mut receiver.failed_at, failed_at) == failed_at {
            return Ok(());
        }
        let address = terminals::address_of(cx, id)?;
        let open = cx.ledger.open_requests_to(id)?;
        let Some(FailedTurn { words, .. }) = failure else {
            terminals::log(cx, id, "recovered", &format!("Messages to {address} are no longer held."))?;
            return open.iter().try_for_each(|request| self.withdraw(cx, Notice::Failed(request.id)));
        };
        terminals::log(cx, id, "failed", &format!("A turn of {address} failed: {words}"))?;
        let reason = WaitReason::TurnFailed { words };
        let mut requests = Vec::new();
        for request in open {
            if self.failure_holding(cx, &request).is_some()
                && !cx.ledger.has_step(request.id, reason.code())?
            {
                messages::log_step(cx, request.id, reason.code(), &reason.to_string())?;
                requests.push(request);
            }
        }
        cx.emit(Event::TurnFailed { reason, requests });
        Ok(())
    }

    /// The failure stays in the agent's transcript, so its watcher goes on reporting it. This marks it as past.
    pub fn dismiss_failure(&self, cx: &mut Context, id: TerminalId) -> ledger::Result<()> {
        if let Some(failed_at) = self.receivers.get(&id).and_then(|receiver| receiver.failed_at) {
            terminals::change(cx, id, |terminal| terminal.dismissed_failure = Some(failed_at))?;
        }
        Ok(())
    }

    /// The person says that the cause is mended, so what is held goes in.
    pub fn lift_failure(&mut self, cx: &mut Context, id: TerminalId) -> ledger::Result<()> {
        self.dismiss_failure(cx, id)?;
        self.drive(cx, id, Courier::forget_failure)?;
        self.note_failure(cx, id, None)
    }
}
