//! Agent Input: the person's prompt to a terminal, or their message to those that it mentions.

use tieline_core::{Kind, Link, Message, MessageId, Party, TerminalId, check_body, check_own_prompt};
use tieline_protocol::Composition;

use super::delegation::{specify, workplace_in};
use super::helpers;
use crate::delivery::Delivery;
use crate::sending::{self, key_of_part};
use crate::{Context, Outcome, ledger, links, messages, terminals};

pub fn compose(
    cx: &mut Context,
    delivery: &mut Delivery,
    composition: Composition,
) -> Outcome<Vec<MessageId>> {
    let Composition { id: here, text, source, mentions, helpers, keeps_draft, key } = composition;
    let mut receivers: Vec<TerminalId> = Vec::new();
    for &mention in &mentions {
        if mention != here && !receivers.contains(&mention) {
            receivers.push(mention);
        }
    }
    let kind = if !receivers.is_empty() && mentions.contains(&here) { Kind::Request } else { Kind::Note };
    if receivers.is_empty() && helpers.is_empty() {
        check_own_prompt(&text)?;
        receivers.push(here);
    }
    let earlier = sending::sent_with(cx, Party::Person, &key)?;
    if !earlier.is_empty() {
        return earlier.iter().map(|first| Ok(sending::repeat_of(first, &text, true)?)).collect();
    }

    check_body(&text)?;
    check_body(&source)?;
    terminals::find(cx, here)?;
    for &receiver in &receivers {
        terminals::check_present(cx, receiver)?;
        sending::check_room(cx, Party::Person, receiver)?;
    }
    let specs = helpers.iter().map(|helper| specify(cx, helper, workplace_in(cx, here)?));
    let specs = specs.collect::<Outcome<Vec<_>>>()?;

    let is_round = receivers.len() + specs.len() > 1;
    let from_here = |message: Message, sent: &[MessageId]| Message {
        via: Some(here),
        round: is_round.then_some(*sent.first().unwrap_or(&message.id)),
        ..message
    };
    let mut sent = Vec::new();
    for receiver in receivers {
        link_mention(cx, delivery, here, receiver, kind)?;
        let message = messages::new(cx, kind, Party::Person, Party::Terminal(receiver), text.clone())?;
        let message = from_here(message, &sent);
        sent.push(sending::post(cx, delivery, &message, Some(&key_of_part(&key, sent.len())))?);
    }
    for spec in specs {
        let task = from_here(helpers::new_task(cx, &spec, Party::Person, text.clone())?, &sent);
        let key = key_of_part(&key, sent.len());
        sent.push(helpers::post_and_start(cx, delivery, &task, &key, &spec.workplace)?);
    }
    cx.ledger.add_to_history(here, &source)?;
    // Any other draft may be another window's.
    if !keeps_draft && source.starts_with(&cx.ledger.draft(here)?) {
        cx.ledger.save_draft(here, "")?;
    }
    Ok(sent)
}

fn link_mention(
    cx: &mut Context,
    delivery: &mut Delivery,
    from: TerminalId,
    to: TerminalId,
    kind: Kind,
) -> ledger::Result<()> {
    if from == to || !cx.terminals.has_agent(from) {
        return Ok(());
    }
    links::change(cx, delivery, (from, to), Link::open_for_mention)?;
    if kind == Kind::Request {
        links::change(cx, delivery, (to, from), |back| {
            back.relink();
            back.open_for_reply();
        })?;
    }
    Ok(())
}
