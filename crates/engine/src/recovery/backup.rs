//! A ledger that was restored from a backup does not know what has been delivered or revoked since.

use std::collections::BTreeMap;

use tieline_core::{Clearance, Departure, Link, Message, Mode, Party, State, TerminalId, UnconfirmedReason};

use crate::delivery::Delivery;
use crate::devices::Devices;
use crate::ledger::{self, Kept};
use crate::{Context, config, links, messages, terminals};

pub const BACKUP_WARNING: &str = "The ledger is not as it was left: it is new, or a backup, or the disk lost its \
    latest changes. Messages may be missing, and the links that it has are in confirm mode. New links wait for you \
    until you run `tieline config set links.auto_approve true`. That ends this warning, as does `false`.";

/// Leaves nothing that would travel or give access without the person's word. No courier may hold a message yet.
pub fn distrust_backup(
    cx: &mut Context,
    delivery: &mut Delivery,
    devices: &mut Devices,
) -> ledger::Result<()> {
    config::set_restored(cx, true)?;
    for id in cx.ledger.all_on_their_way(|message| Ok(message.id))? {
        let message = cx.ledger.known_message(id)?;
        if needs_no_approval(cx, &message)? {
            messages::record(cx, message, State::Unconfirmed(UnconfirmedReason::Restored))?;
        } else if matches!((&message.state, message.to), (State::Queued(_), Party::Terminal(_))) {
            cx.ledger.doubt(id)?;
        }
    }
    for id in cx.terminals.ids() {
        links::quarantine_all_of(cx, delivery, id, Departure::Restored)?;
    }
    // The person may have lowered an agent's permission since.
    for terminal in cx.ledger.terminals()?.into_iter().filter(|it| it.saved.is_some()) {
        terminals::mark_saved_mode_stale(cx, terminal.address.id)?;
    }
    for link in cx.ledger.links()? {
        links::save(cx, delivery, Link { mode: Mode::Confirm, ..link })?;
    }
    for device in cx.ledger.devices()? {
        devices.revoke(cx, &device)?;
    }
    cx.ledger.forget(Kept::Site)?;
    cx.ledger.forget(Kept::Trusted)?;
    cx.ledger.accept_as_current()
}

/// The person has said anew whether links are approved unasked.
pub fn trust_again(cx: &mut Context, delivery: &mut Delivery) -> ledger::Result<()> {
    config::set_restored(cx, false)?;
    if cx.config.approves_links() { links::approve_waiting(cx, delivery) } else { Ok(()) }
}

/// Takes up the terminals that were restarted after a backup, or that were missed on a machine that was not their host.
/// They would count as closed, and be started twice.
pub fn adopt_later_runs(
    cx: &mut Context,
    delivery: &mut Delivery,
    host: Option<&str>,
    running: &BTreeMap<TerminalId, u32>,
) -> ledger::Result<()> {
    for (&id, &generation) in running {
        if let Some(earlier) =
            cx.ledger.terminal(id)?.filter(|it| it.host() == host && it.has_lost_track_of(generation))
        {
            let was_open = earlier.closed_at.is_none();
            terminals::reopen(cx, earlier, generation)?;
            if was_open {
                links::quarantine_all_of(cx, delivery, id, Departure::Restarted)?;
            }
        }
    }
    Ok(())
}

/// One that needs approval stays held, since its receiver may read an unconfirmed message.
fn needs_no_approval(cx: &Context, message: &Message) -> ledger::Result<bool> {
    let Party::Terminal(to) = message.to else { return Ok(false) };
    match (&message.state, message.from) {
        (State::Unconfirmed(_), _) => Ok(false),
        (State::Queued(reason), _) if reason.holds_helper() => Ok(false),
        (_, Party::Terminal(from)) => Ok(cx.ledger.link_between(from, to)?.is_some_and(|mut link| {
            link.relink();
            link.clearance(message) == Clearance::Free
        })),
        (_, Party::Person | Party::Outside) => Ok(message.clearance() == Clearance::Free),
    }
}
