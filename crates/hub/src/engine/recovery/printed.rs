//! Sends the final message of a turn as the answer that its agent did not send.

use tieline_core::turn::FinishedTurn;
use tieline_core::{Kind, Message, MessageId, Notice, Party, TerminalId, check_body, printed};

use crate::api::{Topic, key_or_fresh};
use crate::engine::{Engine, Failure, Outcome};
use crate::ledger::{self, Subject};

/// The step after which a message's turn is not judged again, though a new hub is told of it once more.
const JUDGED: &str = "turn_ended";

impl Engine {
    pub(crate) fn send_printed_answer(&mut self, id: TerminalId, turn: &FinishedTurn) -> ledger::Result<()> {
        if !self.files.settings.autopilot.send_printed {
            return Ok(());
        }
        let mut starters = Vec::new();
        for starter in self.received(id, &turn.started_by)? {
            let request = self.request_behind(starter.clone())?;
            let has_replied =
                self.ledger.replies_to(request.id)?.iter().any(|it| it.sent_at >= starter.sent_at);
            // After a reply, the final message only says that the agent has replied.
            if has_replied || self.ledger.has_step(starter.id, JUDGED)? {
                return Ok(());
            }
            starters.push((starter.id, request));
        }
        let held = self.received(id, &turn.messages)?.into_iter().map(|it| self.request_behind(it));
        let held = held.collect::<ledger::Result<Vec<_>>>()?;
        let own = self.open_messages_from(id)?;
        for (starter, request) in starters {
            let is_open = request.awaits_answer() || request.state.is_on_its_way();
            if !is_open || self.coming_reply(request.id)?.is_some() {
                continue;
            }
            let outcome = match printed::check(turn, &request, starter != request.id, &held, &own) {
                Err(withheld) => format!("was not sent, since {withheld}."),
                Ok(()) => match self.post_printed(&request, &turn.final_message) {
                    Ok(reply) => format!("was sent as the reply {reply}."),
                    Err(Failure::Refused(refusal)) => format!("could not be sent. {}", refusal.cause),
                    Err(Failure::Ledger(error)) => return Err(error),
                },
            };
            self.log_step(
                starter,
                JUDGED,
                &format!("The turn ended with no reply. Its final message {outcome}"),
            )?;
        }
        Ok(())
    }

    fn post_printed(&mut self, request: &Message, text: &str) -> Outcome<MessageId> {
        check_body(text)?;
        let mut reply = Message { printed: true, ..self.new_reply(Kind::Reply, request, text.to_owned())? };
        let link = self.check_way(&mut reply)?;
        let (sender, asked) = (self.name_of(request.to)?, request.id);
        let text = format!("Autopilot sent what {sender} printed as its answer to {asked}.");
        self.ledger.log(Topic::Autopilot, Subject::Message(asked), "printed", &text)?;
        Ok(self.post_over(link, &reply, &key_or_fresh(None))?)
    }

    /// A transcript may also quote envelopes that were meant for others.
    fn received(&self, receiver: TerminalId, ids: &[MessageId]) -> ledger::Result<Vec<Message>> {
        let mut messages = Vec::new();
        for &id in ids {
            messages.extend(self.ledger.message(id)?.filter(|it| it.to == Party::Terminal(receiver)));
        }
        Ok(messages)
    }

    /// A nudge stands for its request.
    fn request_behind(&self, message: Message) -> ledger::Result<Message> {
        match message.notice {
            Some(Notice::Nudge(request)) => self.message(request),
            _ => Ok(message),
        }
    }
}
