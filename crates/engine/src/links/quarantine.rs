//! Links with an end that has left: holding them, and letting them out again.

use tieline_core::{CancelReason, Code, Departure, Link, Party, READING, Refusal, TerminalId, WaitReason};

use super::{change, save, save_and_cancel_blocked};
use crate::delivery::Delivery;
use crate::ledger::{self, Terminal};
use crate::{Context, Outcome, refuse, terminals};

pub fn quarantine_all_of(
    cx: &mut Context,
    delivery: &mut Delivery,
    id: TerminalId,
    departure: Departure,
) -> ledger::Result<()> {
    let terminal = cx.ledger.known_terminal(id)?;
    for mut link in cx.ledger.links_of(id)? {
        quarantine(&mut link, &terminal, departure);
        save_and_cancel_blocked(cx, delivery, link, CancelReason::TerminalChanged)?;
    }
    Ok(())
}

/// A link that is made while an end is away must not open by itself when somebody takes its place.
pub(super) fn quarantine_if_an_end_is_away(cx: &Context, link: &mut Link) -> ledger::Result<()> {
    for end in [link.from, link.to].into_iter().filter(|&end| cx.terminals.has_left(end)) {
        let terminal = cx.ledger.known_terminal(end)?;
        let at_stake = if link.quarantine.is_some() { link.granted & READING } else { link.granted };
        if !at_stake.is_empty() && terminal.generation > 0 {
            quarantine(link, &terminal, departure_of(cx, end));
        }
    }
    Ok(())
}

/// The terminal is open again, so each reason names whichever end is still away, or else its restart.
pub fn reword_quarantines_of(
    cx: &mut Context,
    delivery: &mut Delivery,
    id: TerminalId,
) -> ledger::Result<()> {
    for mut link in cx.ledger.links_of(id)? {
        let end = [link.from, link.to].into_iter().find(|&end| cx.terminals.has_left(end)).unwrap_or(id);
        if let Some(quarantine) = &mut link.quarantine {
            let terminal = terminals::address_of(cx, end)?;
            quarantine.reason = WaitReason::Quarantined { terminal, upset: departure_of(cx, end) };
            save(cx, delivery, link)?;
        }
    }
    Ok(())
}

pub fn can_relink(cx: &Context, link: &Link) -> bool {
    link.quarantine.is_some() && !cx.terminals.has_left(link.from) && !cx.terminals.has_left(link.to)
}

pub fn relink(cx: &mut Context, delivery: &mut Delivery, links: &[Link]) -> ledger::Result<Vec<Link>> {
    links.iter().map(|link| change(cx, delivery, (link.from, link.to), Link::relink)).collect()
}

pub fn check_not_quarantined(link: &Link) -> Result<(), Refusal> {
    let Some(reason) = link.quarantined_because() else { return Ok(()) };
    let next = "The person can relink it, with `tieline relink` or `tieline resume`.";
    Err(Refusal::new(Code::Quarantined, reason.to_string(), next))
}

/// `target` is a link's id, a project's folder or a terminal. With none, all are meant.
pub fn quarantined(cx: &Context, target: Option<&str>) -> Outcome<Vec<Link>> {
    let mut links = cx.ledger.links()?;
    match target.map(|target| (target, target.parse())) {
        None => {}
        Some((_, Ok(id))) => {
            links.retain(|link| link.id == id);
            if links.is_empty() {
                let cause = format!("There is no link {id}.");
                return refuse(Code::UnknownId, cause, "`tieline links` lists them.");
            }
        }
        Some((target, Err(_))) => {
            let mut ends = cx.ledger.terminals()?;
            ends.retain(|terminal| terminal.project_folder == target);
            if ends.is_empty() && cx.ledger.project(target)?.is_none() {
                ends.push(terminals::resolve(cx, Party::Person, target)?);
            }
            links.retain(|link| ends.iter().any(|end| [link.from, link.to].contains(&end.address.id)));
        }
    }
    links.retain(|link| link.quarantine.is_some());
    Ok(links)
}

fn quarantine(link: &mut Link, end: &Terminal, upset: Departure) {
    let reason = WaitReason::Quarantined { terminal: end.address.to_string(), upset };
    link.quarantine(end.address.id, end.conversation().map(str::to_owned), reason);
}

fn departure_of(cx: &Context, end: TerminalId) -> Departure {
    match cx.terminals.get(end) {
        None => Departure::Closed,
        Some(open) if open.agent_has_left() => Departure::AgentLeft,
        Some(open) if open.was_found_again => Departure::Found,
        Some(_) => Departure::Restarted,
    }
}
