//! Taking in a new message. Every check comes before the first change.

mod artifacts;
mod keys;
mod notices;
mod rounds;
mod stored;

use tieline_core::text::preview;
use tieline_core::{
    Code, Evidence, Kind, Link, Message, MessageId, Notice, Party, State, TerminalId, WAITING_LIMIT,
    check_answer, check_body,
};
use tieline_protocol::{Draft, Purpose, Sharing};

pub use self::artifacts::check_copies;
pub use self::keys::{key_of_part, repeat_of, sent_with};
pub use self::notices::*;
pub use self::rounds::fan_out;
pub use self::stored::check_names_stand;
use crate::delivery::Delivery;
use crate::{Context, Outcome, ledger, links, messages, refuse, terminals};

/// In characters. It is shown inside a reason.
const CONCERN_LENGTH: usize = 600;
const TITLE_LIMIT: usize = 1024;

/// A message that has passed every check, with its link as the message leaves it.
pub struct Checked {
    message: Message,
    link: Option<Link>,
}

pub fn send(cx: &mut Context, delivery: &mut Delivery, from: Party, draft: Draft) -> Outcome<MessageId> {
    if let Some(first) = sent_with(cx, from, &draft.key)?.first() {
        return Ok(repeat_of(first, &draft.body, keys::was_sent_for(cx, first, &draft))?);
    }
    let Draft { purpose, body, key, now, attachment, concern } = draft;
    check_body(&body)?;
    let mut message = match &purpose {
        Purpose::Request { target, .. } | Purpose::Note { target } => {
            messages::new(cx, purpose.kind(), from, terminals::resolve_receiver(cx, from, target)?, body)?
        }
        Purpose::Reply { to } | Purpose::FollowUp { to, .. } => {
            check_answer(&body)?;
            new_reply(cx, purpose.kind(), &find_message_to_answer(cx, *to, from)?, body)?
        }
    };
    message.now = now;
    message.concern = concern_over(cx, &message, concern.as_deref());
    message.artifact = attachment.as_ref().map(artifacts::describe).transpose()?;
    let checked = check(cx, message)?;
    artifacts::store(cx, &[&checked.message], attachment.as_ref())?;
    Ok(post_checked(cx, delivery, checked, &key)?)
}

pub fn share(cx: &mut Context, delivery: &mut Delivery, from: Party, sharing: Sharing) -> Outcome<MessageId> {
    let Sharing { target, title, attachment, concern, key } = sharing;
    if title.len() > TITLE_LIMIT {
        let next = "Send a longer text with `link send --attach`.";
        return refuse(Code::TooLarge, "An artifact's title has at most 1 KiB.", next);
    }
    let note = Draft::new(Purpose::Note { target }, title, Some(key));
    send(cx, delivery, from, Draft { attachment: Some(attachment), concern, ..note })
}

/// An answer to the person goes to the agent in the terminal that they asked from, if there is one.
pub fn new_reply(cx: &Context, kind: Kind, asked: &Message, body: String) -> ledger::Result<Message> {
    let channel = asked.reply_channel().filter(|&id| cx.terminals.has_agent(id));
    let to = channel.map_or(asked.from, Party::Terminal);
    Ok(Message { reply_to: Some(asked.id), ..messages::new(cx, kind, asked.to, to, body)? })
}

/// An answer to a nudge is meant for its request.
fn find_message_to_answer(cx: &Context, id: MessageId, replier: Party) -> Outcome<Message> {
    let asked = messages::find(cx, id)?;
    asked.check_replier(replier)?;
    match asked.notice {
        Some(Notice::Nudge(request)) => messages::find(cx, request),
        _ => Ok(asked),
    }
}

/// Why the person must approve the message. `found` is what the caller made of the files that it read.
fn concern_over(cx: &Context, message: &Message, found: Option<&str>) -> Option<String> {
    if [message.from, message.to].contains(&Party::Person) {
        return None;
    }
    let has_no_link = message.from == Party::Outside && !cx.config.approves_links();
    let concern =
        found.or(has_no_link.then_some("It is from an agent outside Tieline, and auto-approve is off."))?;
    Some(preview(concern, CONCERN_LENGTH))
}

/// Sees that the message has a way to its receiver, and gives it its first state.
pub fn check(cx: &Context, mut message: Message) -> Outcome<Checked> {
    let Party::Terminal(receiver) = message.to else {
        check_board(cx, &message)?;
        message.state = State::Delivered(Evidence::Board);
        return Ok(Checked { message, link: None });
    };
    // An answer is kept for an asker that may yet be resumed.
    if message.reply_to.is_none() {
        terminals::check_present(cx, receiver)?;
    } else if cx.ledger.known_terminal(receiver)?.is_removed {
        let cause =
            format!("{} was removed, so nobody is left to answer.", terminals::address_of(cx, receiver)?);
        return refuse(Code::TerminalClosed, cause, "Tell the person instead.");
    }
    check_room(cx, message.from, receiver)?;
    let Party::Terminal(sender) = message.from else { return Ok(Checked { message, link: None }) };
    let mut link = links::between(cx, sender, receiver)?;
    link.request_for_message(message.permissions(), cx.config.approves_links())?;
    if is_held_by_loop_guard(cx, sender, receiver)? {
        message.state = State::Queued(cx.settings().loop_guard.reason());
    }
    Ok(Checked { message, link: Some(link) })
}

/// Checks a message to a receiver that has no terminal, and reads it on a board.
fn check_board(cx: &Context, message: &Message) -> Outcome<()> {
    if let Some(review) = message.review() {
        let cause = format!("{review} But one to an agent outside Tieline cannot wait for that.");
        return refuse(Code::NotPermitted, cause, "Send it to the person instead.");
    }
    if message.kind != Kind::Reply
        && cx.ledger.count_waiting_for_person(message.from, WAITING_LIMIT)? >= WAITING_LIMIT
    {
        let cause = format!("{WAITING_LIMIT} of your messages already wait for the person.");
        return refuse(Code::LinkFull, cause, "Wait for them to be read.");
    }
    Ok(())
}

pub fn check_room(cx: &Context, from: Party, receiver: TerminalId) -> Outcome<()> {
    if cx.ledger.count_on_their_way(from, Party::Terminal(receiver))? >= WAITING_LIMIT {
        let address = terminals::address_of(cx, receiver)?;
        let cause = format!("{WAITING_LIMIT} of your messages already wait for {address}.");
        return refuse(Code::LinkFull, cause, "Wait for them to go in, or withdraw some with `link cancel`.");
    }
    Ok(())
}

fn is_held_by_loop_guard(cx: &Context, sender: TerminalId, receiver: TerminalId) -> ledger::Result<bool> {
    let guard = &cx.settings().loop_guard;
    let ends = [sender, receiver].into_iter().filter_map(|id| cx.terminals.get(id));
    let since = guard.counts_from(cx.unix_millis(), ends.map(|open| open.attention.attended_at));
    let from = Party::Terminal(sender);
    let to = Party::Terminal(receiver);
    let exchanged =
        cx.ledger.count_sent_since(from, to, since)? + cx.ledger.count_sent_since(to, from, since)?;
    Ok(guard.holds(exchanged, cx.ledger.has_waiting_for(&guard.reason(), from, to)?))
}

pub fn post_checked(
    cx: &mut Context,
    delivery: &mut Delivery,
    Checked { message, link }: Checked,
    key: &str,
) -> ledger::Result<MessageId> {
    if let Some(asked) = message.reply_to {
        note_reply_to(cx, delivery, asked)?;
    }
    if let Some(link) = link {
        links::save(cx, delivery, link)?;
    }
    post(cx, delivery, &message, Some(key))
}

/// Stores a message that needs no link, and hands it to its courier.
pub fn post(
    cx: &mut Context,
    delivery: &mut Delivery,
    message: &Message,
    key: Option<&str>,
) -> ledger::Result<MessageId> {
    messages::store(cx, message, key)?;
    delivery.sync(cx, message.id)?;
    Ok(message.id)
}

/// A reply proves that its message arrived, and makes reminders of it needless.
fn note_reply_to(cx: &mut Context, delivery: &mut Delivery, id: MessageId) -> ledger::Result<()> {
    delivery.withdraw_stale_notices(cx, id)?;
    let asked = cx.ledger.known_message(id)?;
    let proven = State::Delivered(Evidence::Reply);
    match asked.state {
        State::Delivered(_) | State::Answered(_) => cx.ledger.mark_read_by_person(id),
        State::Cancelled(_) | State::Failed(_) => messages::record(cx, asked, proven),
        _ => delivery.settle(cx, &asked, proven),
    }
}
