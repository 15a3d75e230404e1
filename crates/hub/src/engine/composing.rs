//! Agent Input: the person's prompt to a terminal, or their message to those that it mentions.

use tieline_core::{
    BODY_LIMIT, Kind, Message, MessageId, Party, Reason, State, TerminalId, body_too_large, check_body,
    check_own_prompt,
};

use super::sending::check_key;
use super::{Engine, Outcome};
use crate::api::{Composition, Editor, MessageView};
use crate::ledger;

impl Engine {
    pub(super) fn editor(&self, id: TerminalId) -> Outcome<Editor> {
        Ok(self.ledger.editor(self.known(id)?)?)
    }

    pub(super) fn save_draft(&self, id: TerminalId, text: &str) -> Outcome<()> {
        if text.len() > BODY_LIMIT {
            return Err(body_too_large().into());
        }
        Ok(self.ledger.save_draft(self.known(id)?, text)?)
    }

    pub(super) fn send_composition(&mut self, composition: &Composition) -> Outcome<Vec<MessageView>> {
        let Composition { id, text, source, mentions, key } = composition;
        let mut receivers: Vec<TerminalId> = Vec::new();
        for &mention in mentions {
            receivers.extend(Some(mention).filter(|mention| mention != id && !receivers.contains(mention)));
        }
        let kind = if !receivers.is_empty() && mentions.contains(id) { Kind::Request } else { Kind::Note };
        if receivers.is_empty() {
            check_own_prompt(text)?;
            receivers.push(*id);
        }

        let keyed = |receiver: &TerminalId| format!("{key} {receiver}");
        let earlier =
            receivers.iter().map(|receiver| self.ledger.message_with_key(Party::Person, &keyed(receiver)));
        let mut sent: Vec<MessageId> =
            earlier.collect::<ledger::Result<Vec<_>>>()?.iter().flatten().map(|it| it.id).collect();
        if sent.is_empty() {
            self.check_composition(composition, &receivers)?;
            for receiver in &receivers {
                self.link_mention(*id, *receiver, kind)?;
                let (to, queued) = (Party::Terminal(*receiver), State::Queued(Reason::InLine));
                let message = Message {
                    via: Some(*id),
                    ..self.new_message(kind, Party::Person, to, text.clone(), queued)?
                };
                sent.push(self.post(&message, Some(&keyed(receiver)))?);
            }
            self.ledger.add_to_history(*id, source)?;
            self.ledger.save_draft(*id, "")?;
        }
        sent.into_iter().map(|id| self.status(Party::Person, id)).collect()
    }

    fn check_composition(
        &self,
        Composition { id, text, source, key, .. }: &Composition,
        receivers: &[TerminalId],
    ) -> Outcome<()> {
        check_body(text)?;
        check_body(source)?;
        check_key(key)?;
        self.known(*id)?;
        receivers.iter().try_for_each(|&receiver| self.check_receiver(Party::Person, receiver))
    }

    fn link_mention(&mut self, from: TerminalId, to: TerminalId, kind: Kind) -> ledger::Result<()> {
        if from == to || self.seats.get(&from).is_none_or(|seat| seat.agent().is_none()) {
            return Ok(());
        }
        let mut link = self.link(from, to)?;
        link.open_for_mention();
        self.save_link(&link)?;
        if kind == Kind::Request { self.open_return_link(&link) } else { Ok(()) }
    }
}
