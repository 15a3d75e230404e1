//! Sends the final message of a turn as the answer that its agent did not send.

use tieline_core::turn::FinishedTurn;
use tieline_core::{Kind, Message, MessageId, Notice, Party, TerminalId, check_body, printed};
use tieline_protocol::{Topic, random_key};

use crate::delivery::Delivery;
use crate::failure::catch_refusal;
use crate::ledger::{self, Subject};
use crate::{Context, Outcome, messages, sending, terminals};

/// The step after which a message's turn is not judged again, though a new hub is told of it once more.
const JUDGED: &str = "turn_ended";

pub fn send_final_message(
    cx: &mut Context,
    delivery: &mut Delivery,
    id: TerminalId,
    turn: &FinishedTurn,
) -> ledger::Result<()> {
    if !cx.settings().autopilot.send_printed {
        return Ok(());
    }
    let mut starters = Vec::new();
    for starter in received(cx, id, &turn.started_by)? {
        let request = request_behind(cx, starter.clone())?;
        let has_replied = cx.ledger.replies_to(request.id)?.iter().any(|it| it.sent_at >= starter.sent_at);
        // After a reply, the final message only says that the agent has replied.
        if has_replied || cx.ledger.has_step(starter.id, JUDGED)? {
            return Ok(());
        }
        starters.push((starter.id, request));
    }
    let received_in_turn = received(cx, id, &turn.messages)?.into_iter().map(|it| request_behind(cx, it));
    let received_in_turn = received_in_turn.collect::<ledger::Result<Vec<_>>>()?;
    let own = cx.ledger.latest_open_from(id)?;
    for (starter, request) in starters {
        if !request.is_open() || cx.ledger.coming_reply(request.id)?.is_some() {
            continue;
        }
        let mut verdict = printed::check(turn, &request, starter != request.id, &received_in_turn, &own);
        // The ledger knows this even if the transcript has lost it.
        if verdict.is_ok() && request.from != Party::Person && cx.ledger.has_person_followed(starter, id)? {
            verdict = Err(printed::Withheld::Unwatched);
        }
        let outcome = match verdict {
            Err(withheld) => format!("was not sent, since {withheld}."),
            Ok(()) => match catch_refusal(post(cx, delivery, &request, &turn.final_message))? {
                Ok(reply) => format!("was sent as the reply {reply}."),
                Err(refusal) => format!("could not be sent. {}", refusal.cause),
            },
        };
        let text = format!("The turn ended with no reply. Its final message {outcome}");
        messages::log_step(cx, starter, JUDGED, &text)?;
    }
    Ok(())
}

/// A backup's open requests may have been answered since. A reminder starts a turn that is judged afresh.
pub fn withhold_final_messages(cx: &mut Context) -> ledger::Result<()> {
    let text = "The ledger is a restored backup, and this may have been answered already. No final message is sent for it.";
    let to_agent = |it: Message| Ok((it.kind == Kind::Request && it.to != Party::Person).then_some(it.id));
    for id in cx.ledger.all_open(to_agent)?.into_iter().flatten() {
        if !cx.ledger.has_step(id, JUDGED)? {
            messages::log_step(cx, id, JUDGED, text)?;
        }
    }
    Ok(())
}

fn post(cx: &mut Context, delivery: &mut Delivery, request: &Message, text: &str) -> Outcome<MessageId> {
    check_body(text)?;
    let reply = sending::new_reply(cx, Kind::Reply, request, text.to_owned())?;
    let reply = sending::check(cx, Message { printed: true, ..reply })?;
    let sender = terminals::name_of(cx, request.to)?;
    let asked = request.id;
    let text = format!("Autopilot sent what {sender} printed as its answer to {asked}.");
    cx.ledger.log(Topic::Autopilot, Subject::Message(asked), "printed", &text)?;
    Ok(sending::post_checked(cx, delivery, reply, &random_key())?)
}

/// A transcript may also quote envelopes that were meant for others.
fn received(cx: &Context, receiver: TerminalId, ids: &[MessageId]) -> ledger::Result<Vec<Message>> {
    let mut messages = Vec::new();
    for &id in ids {
        messages.extend(cx.ledger.message(id)?.filter(|it| it.to == Party::Terminal(receiver)));
    }
    Ok(messages)
}

/// A nudge stands for its request.
fn request_behind(cx: &Context, message: Message) -> ledger::Result<Message> {
    match message.notice {
        Some(Notice::Nudge(request)) => cx.ledger.known_message(request),
        _ => Ok(message),
    }
}
