//! Keys, which make a repeat harmless. A sender has one set of them, whatever the verb.

use tieline_core::{Code, Kind, Message, MessageId, Party, Refusal, address};

use crate::engine::{Engine, Outcome};
use crate::ledger;

const KEY_LIMIT: usize = 256;

/// No sender's own key can be the same, since none has a line break.
pub fn key_of_part(key: &str, index: usize) -> String {
    format!("{key}\n{index}")
}

/// A receipt for another message, or for other words, would hide that these were dropped.
pub fn repeat_of(first: &Message, body: &str, is_otherwise_alike: bool) -> Result<MessageId, Refusal> {
    if is_otherwise_alike && first.original_body.as_ref().unwrap_or(&first.body).trim_end() == body.trim_end()
    {
        return Ok(first.id);
    }
    let cause =
        format!("That key is already that of {}, which is another message. This one was not sent.", first.id);
    Err(Refusal::new(Code::KeyReused, cause, "Give each message a key of its own."))
}

impl Engine {
    /// What an earlier command with this key made: nothing, one message, or the parts of a round.
    pub(crate) fn sent_with(&self, sender: Party, key: &str) -> Outcome<Vec<Message>> {
        if !(1..=KEY_LIMIT).contains(&key.len()) || key.contains(char::is_control) {
            let cause = format!("A key is one line of 1 to {KEY_LIMIT} bytes.");
            let next = "Use a short text that is unique to this message.";
            return Err(Refusal::new(Code::Usage, cause, next).into());
        }
        if let Some(only) = self.ledger.message_with_key(sender, key)? {
            return Ok(vec![only]);
        }
        if self.ledger.has_expired_send(sender, key)? {
            let cause = "A message with that key was sent, and has since expired.";
            return Err(Refusal::new(Code::AlreadyDone, cause, "Give each message a key of its own.").into());
        }
        let part = |index| self.ledger.message_with_key(sender, &key_of_part(key, index)).transpose();
        Ok((0..).map_while(part).collect::<ledger::Result<_>>()?)
    }

    /// A target that no longer names anybody may be its receiver's old name.
    pub(crate) fn was_sent_alone(&self, first: &Message, kind: Kind, target: &str) -> bool {
        let is_another = if address::is_person(target) {
            first.to != Party::Person
        } else {
            self.resolve(first.from, target).is_ok_and(|it| Party::Terminal(it.address.id) != first.to)
        };
        first.kind == kind && first.round.is_none() && first.reply_to.is_none() && !is_another
    }
}
