//! Turns that ended in an error, such as a usage limit. The courier holds messages back meanwhile.

use tieline_core::turn::FailedTurn;
use tieline_core::{Code, Message, Notice, Party, Reason, Refusal, TerminalId, notice};

use crate::api::{TerminalView, Topic};
use crate::engine::{Engine, Outcome};
use crate::ledger::{self, Subject};

impl Engine {
    /// The failure that keeps an open request from being answered.
    pub(crate) fn failure_holding(&self, request: &Message) -> Option<Reason> {
        let failure = self.seats.get(&request.to.terminal()?)?.courier.failure()?;
        let is_stuck = request.state.is_free() || request.awaits_answer();
        // An answer that came before the error needs nothing more of its sender.
        let is_answered = || self.coming_reply(request.id).is_ok_and(|reply| reply.is_some());
        (is_stuck && !is_answered()).then_some(failure)
    }

    /// The courier has just been told of `failure`.
    pub(crate) fn note_failure(&mut self, id: TerminalId, failure: Option<FailedTurn>) -> ledger::Result<()> {
        let Some(seat) = self.seats.get_mut(&id) else { return Ok(()) };
        let failed_at = failure.as_ref().map(|failure| failure.at);
        if std::mem::replace(&mut seat.failed_at, failed_at) == failed_at {
            return Ok(());
        }
        let requests = self.requests_to(id)?;
        let Some(FailedTurn { words, .. }) = failure else {
            let text = format!("Messages to {} are no longer held.", self.name_of(Party::Terminal(id))?);
            self.ledger.log(Topic::Terminal, Subject::Terminal(id), "recovered", &text)?;
            return requests.iter().try_for_each(|request| self.withdraw_notices(Notice::Failed(request.id)));
        };
        let receiver = self.name_of(Party::Terminal(id))?;
        self.ledger.log(
            Topic::Terminal,
            Subject::Terminal(id),
            "failed",
            &format!("A turn of {receiver} failed: {words}"),
        )?;
        for request in requests {
            let Some(reason) = self.failure_holding(&request) else { continue };
            self.touched.insert(request.from);
            if self.ledger.has_step(request.id, reason.code())? {
                continue;
            }
            self.log_step(request.id, reason.code(), &reason.to_string())?;
            // A `--wait` is about to end with the same news.
            let is_told = self.awaits_answer_to(&request) || !self.files.settings.autopilot.tell_asker;
            if let Party::Terminal(asker) = request.from
                && self.has_agent(asker)
                && !is_told
            {
                let words = notice::turn_failed(request.id, &receiver, &reason);
                self.post_note(asker, words, Some(Notice::Failed(request.id)))?;
            }
        }
        Ok(())
    }

    /// The person says that the cause is mended: what is held goes in, and each unanswered request is nudged.
    pub(crate) fn try_again(&mut self, id: TerminalId) -> Outcome<TerminalView> {
        if self.open_seat(id)?.failed_at.is_none() {
            let cause = format!("No turn of {} has failed.", self.name_of(Party::Terminal(id))?);
            let next =
                format!("Tieline never answers an agent's dialog: do that with `tieline attach {id}`.");
            return Err(Refusal::new(Code::WrongState, cause, next).into());
        }
        self.dismiss_failure(id)?;
        self.drive(id, |courier, now| courier.forget_failure(now))?;
        self.note_failure(id, None)?;
        for request in self.requests_to(id)? {
            if self.check_nudge(&request).is_ok() {
                self.nudge(request.id)?;
            }
        }
        Ok(self.terminal_view(&self.terminal(id)?))
    }

    /// The failure stays in the agent's transcript, so its watcher goes on reporting it.
    pub(crate) fn dismiss_failure(&mut self, id: TerminalId) -> ledger::Result<()> {
        if let Some(failed_at) = self.seats.get(&id).and_then(|seat| seat.failed_at) {
            self.change_terminal(id, |terminal| terminal.dismissed_failure = Some(failed_at))?;
        }
        Ok(())
    }
}
