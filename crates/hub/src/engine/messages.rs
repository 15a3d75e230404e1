//! Keeps each message's state, its link's verdict and its receiver's courier in step.

use std::borrow::Cow;

use tieline_core::courier::Parcel;
use tieline_core::envelope::{Sender, Wording};
use tieline_core::{
    Clearance, Code, Envelope, Kind, Message, MessageId, Notice, Party, Reason, Refusal, State, TerminalId,
};

use super::seat::Seat;
use super::{Engine, Outcome};
use crate::ledger;

impl Engine {
    /// For an id that the ledger or a courier gave.
    pub(super) fn message(&self, id: MessageId) -> ledger::Result<Message> {
        self.ledger.message(id)?.ok_or_else(|| ledger::Error::missing(id))
    }

    /// For an id that a caller gave.
    pub(super) fn find_message(&self, id: MessageId) -> Outcome<Message> {
        let unknown = || {
            Refusal::new(
                Code::UnknownId,
                format!("There is no message {id}, or it has expired."),
                "`link status` lists yours.",
            )
        };
        Ok(self.ledger.message(id)?.ok_or_else(unknown)?)
    }

    /// Writes down a change of state, and what follows from it.
    pub(super) fn record(&mut self, mut message: Message, state: State) -> ledger::Result<()> {
        message.typed |= matches!(state, State::Unconfirmed(_));
        message.state = state;
        self.ledger.save_state(&message)?;
        self.announce(&message)
    }

    pub(super) fn announce(&mut self, message: &Message) -> ledger::Result<()> {
        self.touched.extend([message.from, message.to]);
        self.orchestrations.note(message);
        let Message { id, kind, state, .. } = message;
        let detail = match (state.reason(), state.evidence()) {
            (Some(reason), _) => format!(". {reason}"),
            (None, Some(evidence)) => format!(" (evidence: {evidence})."),
            (None, None) => ".".to_owned(),
        };
        let (from, to) = (self.sender_of(message)?, self.name_of(message.to)?);
        let printed = if message.printed { "printed " } else { "" };
        let text = format!("The {printed}{kind} from {from} to {to} is {}{detail}", state.name());
        self.ledger.log_step(*id, state.name(), &text, &state.sentence())?;

        if !message.is_open() {
            self.audience.settled(*id);
        }
        self.autopilot.note(message);
        match (state, message.reply_to) {
            (State::Delivered(_), Some(asked)) => self.answered(asked),
            (State::Cancelled(_) | State::Failed(_), _) => self.give_up_place(message.to),
            _ => Ok(()),
        }
    }

    fn sender_of(&self, message: &Message) -> ledger::Result<String> {
        if message.notice.is_some() { Ok("Tieline".to_owned()) } else { self.name_of(message.from) }
    }

    fn answered(&mut self, id: MessageId) -> ledger::Result<()> {
        let asked = self.message(id)?;
        asked.answered().map_or(Ok(()), |answered| self.record(Message { closed: None, ..asked }, answered))
    }

    /// Nobody waits for a delivered request's answer any more.
    pub(super) fn close_request(&mut self, request: Message, reason: Reason) -> ledger::Result<()> {
        let sentence = reason.to_string();
        let request = Message { closed: Some(reason), ..request };
        self.ledger.save_state(&request)?;
        self.log_step(request.id, "closed", &sentence)?;
        self.touched.extend([request.from, request.to]);
        self.audience.settled(request.id);
        self.autopilot.note(&request);
        self.withdraw_notices(Notice::Nudge(request.id))
    }

    /// For what the person did to a message.
    pub(super) fn log_step(&self, id: MessageId, event: &str, sentence: &str) -> ledger::Result<()> {
        self.ledger.log_step(id, event, sentence, sentence)
    }

    /// Lets a search find it by its text, its id or its ends.
    pub(super) fn index(&self, message: &Message) -> ledger::Result<()> {
        let (from, to) = (self.sender_of(message)?, self.name_of(message.to)?);
        let name = message.artifact.as_ref().map_or("", |artifact| &artifact.name);
        self.ledger.feature(message.id, &format!("{} {from} {to} {name} {}", message.id, message.body))
    }

    /// Ends a delivery from outside the courier.
    pub(super) fn settle(&mut self, message: Message, state: State) -> ledger::Result<()> {
        let id = message.id;
        if let Some(receiver) = message.to.terminal() {
            self.drive(receiver, |courier, now| courier.forget(id, now))?;
        }
        // Proof that the courier had yet to record stands.
        let message = self.message(id)?;
        if message.state.is_on_its_way() { self.record(message, state) } else { Ok(()) }
    }

    pub(super) fn review_messages_to(&mut self, receiver: TerminalId) -> ledger::Result<()> {
        for message in self.ledger.on_their_way_to(Party::Terminal(receiver))? {
            self.review(message.id)?;
        }
        Ok(())
    }

    /// Gives a message to its courier as things now stand.
    pub(super) fn review(&mut self, id: MessageId) -> ledger::Result<()> {
        let Some(receiver) = self.ledger.receiver_of(id)?.terminal() else { return Ok(()) };
        // A state that it has yet to record must not be overwritten by the one that is passed on below.
        self.carry_out_actions(receiver)?;
        let message = self.message(id)?;
        if !message.state.is_on_its_way() || message.state == State::Queued(Reason::Delegation) {
            return Ok(());
        }
        let link = message.from.terminal().map(|sender| self.link(sender, receiver)).transpose()?;
        let clearance = link.as_ref().map_or(message.clearance(), |link| link.clearance(&message));
        if let Some(link) = link.filter(|_| clearance == Clearance::Free && message.kind == Kind::Request) {
            self.open_return_link(&link)?;
        }
        let Some(seat) = self.seats.get(&receiver) else {
            let state = clearance.applied_to(&message.state).filter(|state| *state != message.state);
            return state.map_or(Ok(()), |state| self.record(message, state));
        };
        let envelope = self.envelope(&message, seat)?;
        let parcel = Parcel { id, envelope, state: message.state, clearance, typed: message.typed };
        self.drive(receiver, |courier, now| courier.accept(parcel, now)).map(drop)
    }

    pub(super) fn envelope(&self, message: &Message, seat: &Seat) -> ledger::Result<Envelope> {
        let contract = seat.agent().and_then(|kind| self.files.contracts.get(kind));
        let sender = message.from.terminal().map(|id| self.describe_sender(id, seat)).transpose()?;
        let asked = message.reply_to.map(|asked| self.message(asked)).transpose()?;
        let [copy, body_copy] = [self.artifact_path(message), Some(self.body_path(message.id))]
            .map(|path| Some(path.filter(|_| seat.machine.is_local())?.display().to_string()));
        let wording = Wording {
            question: asked
                .as_ref()
                .filter(|asked| asked.reply_channel() == Some(seat.id()))
                .map(|asked| &*asked.body),
            sender: sender.as_ref().map(|(address, folder, branch)| Sender {
                address,
                folder,
                branch: branch.as_deref(),
            }),
            has_reply_tool: seat.details.has_reply_tool,
            sends_printed: self.files.settings.autopilot.send_printed && seat.details.has_turns,
            copy: copy.as_deref(),
            body_copy: body_copy.as_deref(),
            verbs: &contract
                .map_or(crate::api::VERBS_NAME.to_owned(), |it| it.verbs_command(&seat.machine.verbs())),
            escape: &|text| {
                contract.map_or_else(|| text.to_owned(), |contract| seat.machine.escape(contract, text))
            },
        };
        Ok(Envelope::new(message, &wording))
    }

    /// Its address, folder and branch. The folder names its machine if that is not the receiver's.
    fn describe_sender(
        &self,
        id: TerminalId,
        receiver: &Seat,
    ) -> ledger::Result<(String, String, Option<String>)> {
        let sender = match self.seats.get(&id) {
            Some(seat) => Cow::Borrowed(&seat.terminal),
            None => Cow::Owned(self.terminal(id)?),
        };
        let (folder, branch) = self.folder_and_branch(&sender);
        let folder = match sender.host() {
            host if host == receiver.terminal.host() || folder.is_empty() => folder,
            Some(host) => format!("{folder} on the machine {host}"),
            None => format!("{folder} on the person's own machine"),
        };
        Ok((sender.address.to_string(), folder, branch))
    }
}
