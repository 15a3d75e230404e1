//! Keeps each message's state, its link's verdict and its receiver's courier in step.

use std::path::Path;

use tieline_core::courier::Parcel;
use tieline_core::envelope::Wording;
use tieline_core::{Code, Envelope, Kind, Message, MessageId, Party, Passage, Refusal, State, TerminalId};

use super::seat::Seat;
use super::{Engine, Outcome};
use crate::ledger;

impl Engine {
    /// For an id that the ledger or a courier gave.
    pub(super) fn message(&self, id: MessageId) -> ledger::Result<Message> {
        self.ledger.message(id)?.ok_or(rusqlite::Error::QueryReturnedNoRows)
    }

    /// For an id that a caller gave.
    pub(super) fn find_message(&self, id: MessageId) -> Outcome<Message> {
        let unknown = || {
            Refusal::new(Code::UnknownId, format!("There is no message {id}."), "`link status` lists yours.")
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
        self.audience.receipts = None;
        let Message { id, kind, state, .. } = message;
        let detail = match (state.reason(), state.evidence()) {
            (Some(reason), _) => format!(". {reason}"),
            (None, Some(evidence)) => format!(" (evidence: {evidence})."),
            (None, None) => ".".to_owned(),
        };
        let (from, to) = (self.name_of(message.from)?, self.name_of(message.to)?);
        self.ledger.log(
            id,
            state.name(),
            &format!("The {kind} from {from} to {to} is {}{detail}", state.name()),
        )?;

        if let (State::Delivered(_), Some(asked)) = (state, message.reply_to) {
            let asked = self.message(asked)?;
            if let Some(answered) = asked.answered() {
                self.record(asked, answered)?;
            }
        }
        Ok(())
    }

    /// Ends a delivery from outside the courier.
    pub(super) fn settle(&mut self, message: Message, state: State) -> ledger::Result<()> {
        let id = message.id;
        if let Some(receiver) = message.to.terminal() {
            self.drive(receiver, |courier, now| courier.forget(id, now))?;
        }
        // Driving reads the record first, and proof that it found there stands.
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
        let Some(receiver) = self.message(id)?.to.terminal() else { return Ok(()) };
        // Proof that is due to be read must not be overwritten by the state that is passed on below.
        self.drive(receiver, |_, _| ())?;
        let message = self.message(id)?;
        if !message.state.is_on_its_way() {
            return Ok(());
        }
        let link = message.from.terminal().map(|sender| self.link(sender, receiver)).transpose()?;
        let passage = link.as_ref().map_or(Passage::Free, |link| link.passage(&message));
        if let Some(link) = link.filter(|_| passage == Passage::Free && message.kind == Kind::Request) {
            self.open_return_link(&link)?;
        }
        let Some(seat) = self.seats.get(&receiver) else { return Ok(()) };
        let envelope = self.envelope(&message, seat)?;
        let parcel = Parcel { id, envelope, state: message.state, passage, typed: message.typed };
        self.drive(receiver, |courier, now| courier.accept(parcel, now)).map(drop)
    }

    fn envelope(&self, message: &Message, seat: &Seat) -> ledger::Result<Envelope> {
        let contract = seat.agent().and_then(|kind| self.files.contracts.get(kind));
        let own_folder = seat.occupant.as_ref().and_then(|occupant| occupant.running.folder());
        let folder = own_folder.as_deref().unwrap_or(Path::new(&seat.terminal.project_folder));
        let sender = message.from.terminal().map(|_| self.name_of(message.from)).transpose()?;
        let asked = message.reply_to.map(|asked| self.message(asked)).transpose()?;
        let wording = Wording {
            question: asked
                .as_ref()
                .filter(|asked| asked.reply_channel() == Some(seat.id()))
                .map(|asked| &*asked.body),
            sender: sender.as_deref(),
            verbs: &contract
                .map_or(crate::api::VERBS_NAME.to_owned(), |it| it.verbs_command(&self.home.verbs())),
            escape: &|text| {
                contract.map_or_else(|| text.to_owned(), |contract| contract.escape(text, folder))
            },
        };
        Ok(Envelope::new(message, &wording))
    }
}
