//! Notes that the hub writes: nudges, and the others of [`Notice`].

use tieline_core::{Code, Kind, Message, MessageId, Notice, Party, Permission, State, TerminalId, notice};

use super::post;
use crate::delivery::Delivery;
use crate::{Context, Outcome, ledger, links, messages, refuse, terminals};

/// The person's nudge. A second is the first again, for as long as that one has not been typed.
pub fn nudge(cx: &mut Context, delivery: &mut Delivery, request: &Message) -> Outcome<MessageId> {
    check_nudge(cx, delivery, request)?;
    let is_untyped_nudge = |it: &Message| {
        it.notice == Some(Notice::Nudge(request.id))
            && matches!(it.state, State::Queued(_) | State::Delivering(_))
    };
    if let Some(nudge) = cx.ledger.notices_about(request.id)?.into_iter().find(is_untyped_nudge) {
        return Ok(nudge.id);
    }
    messages::log_step(cx, request.id, "nudged", "The person nudged its receiver.")?;
    Ok(post_nudge(cx, delivery, request)?)
}

/// Refuses unless the request could do with a nudge.
pub fn check_nudge(cx: &Context, delivery: &Delivery, request: &Message) -> Outcome<()> {
    let id = request.id;
    let (Party::Terminal(receiver), true) = (request.to, request.awaits_answer()) else {
        return Err(request.wrong_state("a delivered request that awaits its answer").into());
    };
    if let Some(reply) = cx.ledger.coming_reply(id)? {
        let next = format!("`link status {}` shows what that waits for.", reply.id);
        return refuse(Code::WrongState, format!("{id} has an answer on its way."), next);
    }
    terminals::check_present(cx, receiver)?;
    if let Some(failure) = delivery.failure_holding(cx, request) {
        let next = format!("Mend that, and try again with `tieline approve {receiver}`.");
        return refuse(Code::WrongState, failure.to_string(), next);
    }
    if let Party::Terminal(asker) = request.from {
        links::check_not_quarantined(&links::between(cx, asker, receiver)?)?;
        if links::between(cx, receiver, asker)?.withheld.contains(Permission::Send) {
            let cause = format!("{id} cannot be answered: the person closed the link back to its asker.");
            let next = format!("Open it with `tieline connect {receiver} {asker} --for send`.");
            return refuse(Code::NotPermitted, cause, next);
        }
    }
    Ok(())
}

pub fn post_nudge(cx: &mut Context, delivery: &mut Delivery, request: &Message) -> ledger::Result<MessageId> {
    let asker = match request.from {
        Party::Person => "the person".to_owned(),
        agent => terminals::name_of(cx, agent)?,
    };
    let note = messages::new(cx, Kind::Note, Party::Person, request.to, notice::nudge(request.id, &asker))?;
    post(cx, delivery, &Message { notice: Some(Notice::Nudge(request.id)), ..note }, None)
}

/// The note is stored as from the person, so it needs no link. With a `notice` it is shown as Tieline's own.
pub fn post_note(
    cx: &mut Context,
    delivery: &mut Delivery,
    receiver: TerminalId,
    body: String,
    notice: Option<Notice>,
) -> ledger::Result<()> {
    let note = messages::new(cx, Kind::Note, Party::Person, Party::Terminal(receiver), body)?;
    post(cx, delivery, &Message { notice, ..note }, None).map(drop)
}
