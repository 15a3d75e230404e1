//! Keys, which make a repeat harmless. A sender has one set of them, whatever the verb.

use tieline_core::{Code, Message, MessageId, Party, Refusal, address};
use tieline_protocol::{Draft, Purpose};

use super::{artifacts, find_message_to_answer};
use crate::{Context, Outcome, ledger, refuse, terminals};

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

/// What an earlier command with this key made: nothing, one message, or the parts of a round.
pub fn sent_with(cx: &Context, sender: Party, key: &str) -> Outcome<Vec<Message>> {
    if !(1..=KEY_LIMIT).contains(&key.len()) || key.contains(char::is_control) {
        let cause = format!("A key is one line of 1 to {KEY_LIMIT} bytes.");
        return refuse(Code::Usage, cause, "Use a short text that is unique to this message.");
    }
    if let Some(only) = cx.ledger.message_with_key(sender, key)? {
        return Ok(vec![only]);
    }
    if cx.ledger.has_expired_send(sender, key)? {
        let cause = "A message with that key was sent, and has since expired.";
        return refuse(Code::AlreadyDone, cause, "Give each message a key of its own.");
    }
    let part = |index| cx.ledger.message_with_key(sender, &key_of_part(key, index)).transpose();
    Ok((0..).map_while(part).collect::<ledger::Result<_>>()?)
}

/// Whether the draft is the one that made `first`, its text apart.
pub fn was_sent_for(cx: &Context, first: &Message, draft: &Draft) -> bool {
    let has_same_receiver = match &draft.purpose {
        Purpose::Reply { to } | Purpose::FollowUp { to, .. } => {
            find_message_to_answer(cx, *to, first.from).is_ok_and(|asked| first.reply_to == Some(asked.id))
        }
        Purpose::Request { target, .. } | Purpose::Note { target } => {
            first.round.is_none() && first.reply_to.is_none() && !names_another(cx, first, target)
        }
    };
    first.kind == draft.purpose.kind()
        && has_same_receiver
        && artifacts::carries(first, draft.attachment.as_ref())
}

/// A target that no longer names anybody may be its receiver's old name.
fn names_another(cx: &Context, first: &Message, target: &str) -> bool {
    if address::is_person(target) {
        return first.to != Party::Person;
    }
    terminals::resolve(cx, first.from, target).is_ok_and(|it| Party::Terminal(it.address.id) != first.to)
}
