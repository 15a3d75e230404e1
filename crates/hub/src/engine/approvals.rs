//! The person's decisions on what waits for them.

use tieline_core::text::harmless_line;
use tieline_core::{
    Code, Evidence, Link, Message, MessageId, Need, Party, Permissions, Reason, Refusal, State, TerminalId,
    check_body, check_own_prompt,
};

use super::commands::Answer;
use super::waiting::Awaited;
use super::{Engine, Outcome};
use crate::api::{Decided, MessageView};
use crate::ledger;

enum Subject {
    Message(Message),
    Link(Link),
}

impl Engine {
    pub(super) fn approve(
        &mut self,
        id: &str,
        edited: Option<String>,
        only: Option<Permissions>,
    ) -> Outcome<Answer> {
        match self.subject(id)? {
            Subject::Message(message) => self.submit(message, edited).map(Answer::Later),
            Subject::Link(_) if edited.is_some() => {
                let next = "Approve it as it is, or choose its permissions with `tieline connect`.";
                Err(Refusal::new(Code::Usage, "A link request has no text to edit.", next).into())
            }
            Subject::Link(mut link) => {
                self.check_not_quarantined(&link)?;
                link.approve(only.unwrap_or(Permissions::all()));
                self.save_link(&link)?;
                Ok(Answer::now(self.link_view(&link)?))
            }
        }
    }

    /// Submit for a message that its link holds, and Submit now for one that waits for its receiver.
    fn submit(&mut self, mut message: Message, edited: Option<String>) -> Outcome<Awaited> {
        let id = message.id;
        let forces = match (&message.state, Need::of_message(&message.state)) {
            (State::Queued(Reason::Exited), _) => {
                message.to.terminal().map(|receiver| self.check_present(receiver)).transpose()?;
                false
            }
            (_, Some(Need::Approval | Need::LoopGuard | Need::Delegation)) => false,
            (State::Queued(reason), _) if reason.is_hold() => {
                let next = "Settle the link first; `tieline links` lists it.";
                return Err(Refusal::new(
                    Code::WrongState,
                    format!("{id} waits for its link. {reason}"),
                    next,
                )
                .into());
            }
            // A second Submit must not turn into a Submit now.
            (State::Queued(_), need) if need.is_some() || !message.approved => true,
            _ => return Err(message.wrong_state("waiting for you").into()),
        };
        if forces && self.would_be_run(&message) {
            let cause = format!(
                "A shell or a REPL reads {}, and would run the text as commands.",
                self.name_of(message.to)?
            );
            let next = format!(
                "Start an agent there, and it goes in by itself. Or cancel it with `tieline reject {id}`."
            );
            return Err(Refusal::new(Code::ShellCommand, cause, next).into());
        }
        if let Some(body) = edited.filter(|body| *body != message.body) {
            check_body(&body)?;
            if message.is_own_prompt() {
                check_own_prompt(&body)?;
            }
            let before = std::mem::replace(&mut message.body, body);
            message.original_body.get_or_insert(before);
            self.ledger.save_edit(&message)?;
            self.index(&message)?;
            self.log_step(id, "edited", "The person edited the text.")?;
        }
        (message.approved, message.editing) = (true, false);
        self.ledger.save_state(&message)?;
        self.log_step(
            id,
            "approved",
            if forces { "The person chose Submit now." } else { "The person approved it." },
        )?;
        self.attend(&message);
        match message.state {
            State::Queued(Reason::Exited) => self.record(message.clone(), State::Queued(Reason::InLine))?,
            State::Queued(Reason::Delegation) => self.allow_helper(message.clone())?,
            _ => {}
        }
        self.review(id)?;
        if let Some(receiver) = message.to.terminal().filter(|_| forces) {
            self.drive(receiver, |courier, now| courier.force(id, now))?;
        }
        Ok(Awaited::Receipt(id))
    }

    /// While the person edits a message, no change of its link or its receiver lets the original through.
    pub(super) fn set_editing(&mut self, id: MessageId, editing: bool) -> Outcome<MessageView> {
        let message = self.find_message(id)?;
        if editing && !matches!(message.state, State::Queued(_)) {
            return Err(message.wrong_state("queued").into());
        }
        self.ledger.save_state(&Message { editing, ..message })?;
        self.review(id)?;
        self.status(Party::Person, id)
    }

    /// Only the person's own prompt is meant for a shell.
    pub(super) fn would_be_run(&self, message: &Message) -> bool {
        let seat = message.to.terminal().and_then(|id| self.seats.get(&id));
        seat.is_some_and(|seat| seat.courier.runs_input()) && !message.is_own_prompt()
    }

    pub(super) fn reject(&mut self, id: &str, because: Option<&str>) -> Outcome<Decided> {
        because.map(check_body).transpose()?;
        match self.subject(id)? {
            Subject::Link(mut link) => {
                link.reject();
                let rejected = self.save_narrowed_link(&link, &Reason::Rejected)?;
                self.tell_of_rejection(link.from, &rejected, because)?;
                Ok(Decided::Link(self.link_view(&link)?))
            }
            Subject::Message(request) if request.awaits_answer() && request.to == Party::Person => {
                self.close_request(request.clone(), Reason::Dismissed)?;
                if let Some(asker) = request.from.terminal().filter(|_| self.needs_telling(&request, because))
                {
                    self.tell(asker, &format!("I will not answer your request {}.", request.id), because)?;
                }
                Ok(Decided::Message(Box::new(self.status(Party::Person, request.id)?)))
            }
            Subject::Message(request) if request.awaits_answer() => {
                self.close_request(request.clone(), Reason::StoppedWaiting)?;
                self.tell_of_stopping(&request, because)?;
                Ok(Decided::Message(Box::new(self.status(Party::Person, request.id)?)))
            }
            Subject::Message(message) => {
                let reason = match message.state {
                    State::Queued(_) => Reason::Rejected,
                    State::Unconfirmed(_) => Reason::Dismissed,
                    _ => {
                        return Err(message.wrong_state("queued, unconfirmed or awaiting its answer").into());
                    }
                };
                self.settle(message.clone(), State::Cancelled(reason.clone()))?;
                if let Some(sender) = message.from.terminal().filter(|_| reason == Reason::Rejected) {
                    self.tell_of_rejection(sender, std::slice::from_ref(&message), because)?;
                }
                Ok(Decided::Message(Box::new(self.status(Party::Person, message.id)?)))
            }
        }
    }

    /// A sender whose `--wait` is about to say so needs no note, unless the person has more to say.
    fn needs_telling(&self, message: &Message, because: Option<&str>) -> bool {
        because.is_some() || !self.awaits_answer_to(message)
    }

    fn tell_of_rejection(
        &mut self,
        sender: TerminalId,
        rejected: &[Message],
        because: Option<&str>,
    ) -> ledger::Result<()> {
        let untold: Vec<&Message> = rejected.iter().filter(|it| self.needs_telling(it, because)).collect();
        let Some(first) = untold.first() else { return Ok(()) };
        let list: Vec<String> =
            untold.iter().map(|message| format!("{} {}", message.kind, message.id)).collect();
        let verdict =
            format!("I rejected your {}; {} will not get that.", list.join(", "), self.name_of(first.to)?);
        self.tell(sender, &verdict, because)
    }

    /// An asker waits by ending its turn, so without a word it would never go on.
    fn tell_of_stopping(&mut self, request: &Message, because: Option<&str>) -> ledger::Result<()> {
        let asker = request.from.terminal().filter(|_| self.needs_telling(request, because));
        let Some(asker) = asker else { return Ok(()) };
        let (id, receiver) = (request.id, self.name_of(request.to)?);
        self.tell(asker, &format!("Stop waiting for {receiver} to answer your request {id}."), because)
    }

    fn tell(&mut self, sender: TerminalId, verdict: &str, because: Option<&str>) -> ledger::Result<()> {
        if self.has_agent(sender) {
            let lines: Vec<&str> = std::iter::once(verdict).chain(because).collect();
            self.post_note(sender, lines.join("\n"), None)?;
        }
        Ok(())
    }

    pub(super) fn mark_received(&mut self, id: MessageId) -> Outcome<MessageView> {
        let message = self.find_message(id)?;
        match message.state {
            _ if message.to == Party::Person => return self.show(Party::Person, id),
            State::Unconfirmed(_) => {}
            State::Queued(_) if message.typed => {}
            _ => return Err(message.wrong_state("unconfirmed").into()),
        }
        self.settle(message, State::Delivered(Evidence::Person))?;
        self.status(Party::Person, id)
    }

    /// It keeps its id, so that late evidence of the first copy stops the second.
    pub(super) fn resend(&mut self, id: MessageId) -> Outcome<Awaited> {
        let mut message = self.find_message(id)?;
        let (Some(Need::Unconfirmed | Need::GaveUp), Party::Terminal(receiver)) =
            (Need::of_message(&message.state), message.to)
        else {
            return Err(message.wrong_state("unconfirmed or given up").into());
        };
        self.check_present(receiver)?;
        (message.approved, message.editing) = (true, false);
        self.attend(&message);
        self.log_step(id, "resent", "The person chose to send it again.")?;
        self.record(message, State::Queued(Reason::InLine))?;
        self.review(id)?;
        Ok(Awaited::Receipt(id))
    }

    fn subject(&self, id: &str) -> Outcome<Subject> {
        let listed = "`tieline pending` lists what waits for you.";
        if let Ok(id) = id.parse() {
            return self.find_message(id).map(Subject::Message);
        }
        if id.parse::<TerminalId>().is_ok() {
            let next = format!("Answer it yourself, with `tieline attach {id}`.");
            return Err(
                Refusal::new(Code::WrongState, "Tieline never answers an agent's dialog.", next).into()
            );
        }
        match id.parse().ok().map(|id| self.ledger.link(id)).transpose()?.flatten() {
            Some(link) if !link.requested.is_empty() => Ok(Subject::Link(link)),
            Some(_) => {
                Err(Refusal::new(Code::WrongState, format!("No request waits on the link {id}."), listed)
                    .into())
            }
            None => {
                let cause = format!("`{}` is no message or link.", harmless_line(id));
                Err(Refusal::new(Code::UnknownId, cause, listed).into())
            }
        }
    }
}
