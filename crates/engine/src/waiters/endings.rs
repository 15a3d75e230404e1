//! When each kind of wait ends, and with what. One that is `overdue` ends with things as they stand.

use tieline_core::{Message, MessageId, Party, State, WaitReason};
use tieline_protocol::{Receipt, Round};

use super::inbox::{take_replies, take_requests};
use crate::delivery::Delivery;
use crate::event::Event;
use crate::views::Views;
use crate::{Context, ledger};

pub fn receipt(
    views: Views,
    message: &Message,
    caller: Party,
    overdue: bool,
) -> ledger::Result<Option<Receipt>> {
    if overdue || is_decided(message) { Ok(Some(views.message(message, caller)?.into())) } else { Ok(None) }
}

/// A request for the caller ends the wait too, so that two agents cannot wait for each other.
pub fn answer(
    cx: &mut Context,
    delivery: &mut Delivery,
    id: MessageId,
    caller: Party,
    overdue: bool,
) -> ledger::Result<Option<Receipt>> {
    let mut replies = take_replies(cx, delivery, caller, &[id])?.into_iter();
    let reply = replies.next();
    let incoming = if reply.is_some() { replies.collect() } else { take_requests(cx, delivery, caller)? };
    let asked = cx.ledger.known_message(id)?;
    if reply.is_none() && incoming.is_empty() && is_worth_waiting_for(cx, delivery, &asked) && !overdue {
        return Ok(None);
    }
    cx.emit(Event::WaitEnded(id));
    let mut message = Views::new(cx, delivery).message(&asked, caller)?;
    message.reply = reply.map(Box::new).or(message.reply);
    Ok(Some(Receipt { message, incoming }))
}

pub fn round_receipts(
    views: Views,
    asked: &[Message],
    id: MessageId,
    caller: Party,
    overdue: bool,
) -> ledger::Result<Option<Round>> {
    if !overdue && !asked.iter().all(is_decided) {
        return Ok(None);
    }
    let messages =
        asked.iter().map(|message| views.message(message, caller)).collect::<ledger::Result<_>>()?;
    Ok(Some(Round { id, messages, incoming: Vec::new() }))
}

/// Answers are handed over only when the wait ends, so that one that is cut short loses none.
pub fn round_answers(
    cx: &mut Context,
    delivery: &mut Delivery,
    id: MessageId,
    caller: Party,
    overdue: bool,
) -> ledger::Result<Option<Round>> {
    let asked = cx.ledger.round(id)?;
    let waiting = cx.ledger.on_their_way_to(caller)?;
    let is_complete = asked.iter().all(|request| {
        !is_worth_waiting_for(cx, delivery, request)
            || waiting.iter().any(|it| it.state.is_free() && it.reply_to == Some(request.id))
    });
    let mut incoming = if is_complete { Vec::new() } else { take_requests(cx, delivery, caller)? };
    if !is_complete && incoming.is_empty() && !overdue {
        return Ok(None);
    }
    let ids: Vec<MessageId> = asked.iter().map(|request| request.id).collect();
    let mut replies = take_replies(cx, delivery, caller, &ids)?;
    let mut messages = Vec::new();
    for request in &asked {
        if request.from == caller {
            cx.emit(Event::WaitEnded(request.id));
        }
        let mut view = Views::new(cx, delivery).message(request, caller)?;
        if let Some(index) = replies.iter().position(|reply| reply.reply_to == Some(request.id)) {
            view.reply = Some(Box::new(replies.remove(index)));
        }
        messages.push(view);
    }
    incoming.extend(replies);
    Ok(Some(Round { id, messages, incoming }))
}

/// It is delivered, or known to wait.
fn is_decided(message: &Message) -> bool {
    !matches!(message.state, State::Queued(WaitReason::InLine) | State::Delivering(_))
}

/// It may yet be answered, and no failed turn of its receiver's stands in the way.
fn is_worth_waiting_for(cx: &Context, delivery: &Delivery, request: &Message) -> bool {
    let is_open = matches!(request.state, State::Queued(_) | State::Delivering(_)) || request.awaits_answer();
    is_open && delivery.failure_holding(cx, request).is_none()
}
