//! Agent Input: the person's prompt to a terminal, or their message to those that it mentions.

use tieline_core::{
    BODY_LIMIT, Kind, Message, Party, TerminalId, body_too_large, check_body, check_own_prompt,
};

use super::team::{key_of_part, repeat_of};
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
        let Composition { id, text, source, mentions, helpers, keeps_draft, key } = composition;
        let mut receivers: Vec<TerminalId> = Vec::new();
        for &mention in mentions {
            receivers.extend(Some(mention).filter(|mention| mention != id && !receivers.contains(mention)));
        }
        let kind = if !receivers.is_empty() && mentions.contains(id) { Kind::Request } else { Kind::Note };
        if receivers.is_empty() && helpers.is_empty() {
            check_own_prompt(text)?;
            receivers.push(*id);
        }

        let earlier = self.sent_with(Party::Person, key)?;
        let mut sent: Vec<_> =
            earlier.iter().map(|it| repeat_of(it, text, true)).collect::<Result<_, _>>()?;
        if sent.is_empty() {
            self.check_composition(composition, &receivers)?;
            let candidates = helpers.iter().map(|helper| self.candidate(helper, self.workplace_in(*id)?));
            let candidates: Vec<_> = candidates.collect::<Outcome<_>>()?;
            let is_round = receivers.len() + candidates.len() > 1;
            let mut post = |engine: &mut Self, message: Message| {
                let round = is_round.then(|| *sent.first().unwrap_or(&message.id));
                let message = Message { via: Some(*id), round, ..message };
                engine.post(&message, Some(&key_of_part(key, sent.len()))).map(|id| sent.push(id))
            };
            for receiver in receivers {
                self.link_mention(*id, receiver, kind)?;
                post(self, self.new_message(kind, Party::Person, Party::Terminal(receiver), text.clone())?)?;
            }
            for candidate in candidates {
                let task = self.keep_place(&candidate, Party::Person, text.clone())?;
                post(self, task.clone())?;
                self.start_helper(&Message { via: Some(*id), ..task }, &candidate.workplace)?;
            }
            self.ledger.add_to_history(*id, source)?;
            if !keeps_draft {
                self.ledger.save_draft(*id, "")?;
            }
        }
        sent.into_iter().map(|id| self.status(Party::Person, id)).collect()
    }

    fn check_composition(
        &self,
        Composition { id, text, source, .. }: &Composition,
        receivers: &[TerminalId],
    ) -> Outcome<()> {
        check_body(text)?;
        check_body(source)?;
        self.known(*id)?;
        receivers.iter().try_for_each(|&receiver| self.check_receiver(Party::Person, receiver))
    }

    fn link_mention(&mut self, from: TerminalId, to: TerminalId, kind: Kind) -> ledger::Result<()> {
        if from == to || !self.has_agent(from) {
            return Ok(());
        }
        let mut link = self.link(from, to)?;
        link.open_for_mention();
        self.save_link(&link)?;
        if kind == Kind::Request {
            let mut back = self.link(to, from)?;
            back.relink();
            back.open_for_reply();
            self.save_link(&back)?;
        }
        Ok(())
    }
}
