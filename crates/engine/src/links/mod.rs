//! Making, changing and removing links, and what that means for the messages on them.

mod consent;
mod quarantine;

use tieline_core::{
    CancelReason, Clearance, Code, Link, LinkState, Message, Party, State, TerminalId, WaitReason,
};
use tieline_protocol::{LinkView, ReasonView, Topic};

pub use self::consent::terms;
pub use self::quarantine::*;
use crate::delivery::Delivery;
use crate::event::Event;
use crate::ledger::{self, Ledger, Subject};
use crate::terminals::{self, address_of};
use crate::{Context, Outcome, refuse};

/// Two terminals that were never linked have a link that grants nothing.
pub fn between(cx: &Context, from: TerminalId, to: TerminalId) -> ledger::Result<Link> {
    match cx.ledger.link_between(from, to)? {
        Some(link) => Ok(link),
        None => Ok(Link::between(cx.fresh_id(Ledger::link)?, from, to)),
    }
}

/// The link between two terminals as the person names them.
pub fn named(cx: &Context, from: &str, to: &str) -> Outcome<Link> {
    let from = terminals::resolve(cx, Party::Person, from)?.address;
    let to = terminals::resolve(cx, Party::Person, to)?.address;
    if from.id == to.id {
        return refuse(Code::OwnTerminal, format!("Both ends are {from}."), "Name two different terminals.");
    }
    Ok(between(cx, from.id, to.id)?)
}

/// Changes the link between two terminals, and returns it as it is stored.
pub fn change(
    cx: &mut Context,
    delivery: &mut Delivery,
    (from, to): (TerminalId, TerminalId),
    change: impl FnOnce(&mut Link),
) -> ledger::Result<Link> {
    let mut link = between(cx, from, to)?;
    change(&mut link);
    save(cx, delivery, link)
}

/// Stores a link if it has changed, and applies it to what is queued on it. Returns it as it is stored.
pub fn save(cx: &mut Context, delivery: &mut Delivery, mut link: Link) -> ledger::Result<Link> {
    quarantine_if_an_end_is_away(cx, &mut link)?;
    let before = cx.ledger.link_between(link.from, link.to)?;
    if before.as_ref() == Some(&link) {
        return Ok(link);
    }
    cx.ledger.save_link(&link)?;
    let was_quarantined = before.and_then(|before| before.state()) == Some(LinkState::Quarantined);
    match link.state() {
        // A quarantine that only changes its reason is no news.
        Some(LinkState::Quarantined) if was_quarantined => {}
        Some(LinkState::Active) if was_quarantined => {
            log(cx, &link)?;
            cx.emit(Event::Relinked { from: link.from, to: link.to });
        }
        _ => log(cx, &link)?,
    }
    for message in messages_on(cx, &link)? {
        delivery.sync(cx, message.id)?;
    }
    Ok(link)
}

/// Returns the queued messages that could no longer pass, which are cancelled for this reason.
pub fn save_and_cancel_blocked(
    cx: &mut Context,
    delivery: &mut Delivery,
    link: Link,
    reason: CancelReason,
) -> ledger::Result<Vec<Message>> {
    let mut stranded = messages_on(cx, &link)?;
    stranded.retain(|it| matches!(it.state, State::Queued(_)) && link.clearance(it) == Clearance::Closed);
    for message in &stranded {
        delivery.settle(cx, message, State::Cancelled(reason.clone()))?;
    }
    save(cx, delivery, link)?;
    Ok(stranded)
}

/// Grants the link requests that were waiting when auto-approve was turned on.
pub fn approve_waiting(cx: &mut Context, delivery: &mut Delivery) -> ledger::Result<()> {
    for link in cx.ledger.links()? {
        change(cx, delivery, (link.from, link.to), Link::auto_approve)?;
    }
    Ok(())
}

/// The person would be approving a link for someone who is no longer there.
pub fn cancel_requests_of(
    cx: &mut Context,
    delivery: &mut Delivery,
    terminal: TerminalId,
) -> ledger::Result<()> {
    for mut link in cx.ledger.links_of(terminal)? {
        if !link.requested.is_empty() && link.quarantine.is_none() {
            link.cancel_request();
            save_and_cancel_blocked(cx, delivery, link, CancelReason::TerminalChanged)?;
        }
    }
    Ok(())
}

/// The log describes a link in the same words as a view does.
pub fn view(cx: &Context, link: &Link) -> ledger::Result<LinkView> {
    let waits = link.waits_because(cx.config.approves_links()).map(|reason| ReasonView::new(&reason));
    Ok(LinkView {
        id: link.id,
        from: address_of(cx, link.from)?,
        to: address_of(cx, link.to)?,
        from_id: link.from,
        to_id: link.to,
        permissions: if link.state() == Some(LinkState::Requested) { link.requested } else { link.granted },
        requested: link.requested,
        mode: link.mode,
        state: link.state(),
        reason: link.quarantined_because().map(|reason| ReasonView::new(&reason)).or(waits),
    })
}

fn log(cx: &mut Context, link: &Link) -> ledger::Result<()> {
    let view = view(cx, link)?;
    let event = view.state.map_or("removed".to_owned(), |state| state.to_string());
    let why = match link.quarantined_because() {
        Some(WaitReason::Quarantined { terminal, upset }) => format!(" because {terminal} {upset}."),
        _ => view.reason.as_ref().map_or(".".to_owned(), |reason| format!(". {}", reason.text)),
    };
    cx.ledger.log(Topic::Link, Subject::Link(link.id), &event, &format!("The link {view} is {event}{why}"))
}

fn messages_on(cx: &Context, link: &Link) -> ledger::Result<Vec<Message>> {
    let mut messages = cx.ledger.on_their_way_to(Party::Terminal(link.to))?;
    messages.retain(|message| message.from == Party::Terminal(link.from));
    Ok(messages)
}
