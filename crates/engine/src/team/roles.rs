//! The standing role of an agent that takes no briefing.

use tieline_core::TerminalId;

use crate::delivery::Delivery;
use crate::{Context, ledger, sending};

/// It arrives as a note whenever the agent starts in a new conversation.
pub fn tell_role(cx: &mut Context, delivery: &mut Delivery, id: TerminalId) -> ledger::Result<()> {
    let terminal = cx.ledger.known_terminal(id)?;
    let contract = terminal.launched_agent.as_deref().and_then(|kind| cx.contracts().get(kind));
    let needs_a_note = contract.is_some_and(|it| !it.takes_briefing()) && terminal.conversation().is_none();
    match terminal.assignment.role.filter(|_| needs_a_note) {
        Some(role) => sending::post_note(cx, delivery, id, format!("Your standing role:\n{role}"), None),
        None => Ok(()),
    }
}
