//! Waiting for an agent that was started again to come up, or to fail.

use std::time::{Duration, Instant};

use tieline_core::text::preview;
use tieline_core::{Code, Reason, Refusal, TerminalId};

use crate::engine::Inbox;

/// For an agent to show its composer, or to fail. Several start at once, perhaps just after a reboot.
const ARRIVAL_DEADLINE: Duration = Duration::from_secs(90);
const ARRIVAL_POLL: Duration = Duration::from_millis(50);
/// Of what an agent printed before it gave up.
const LAST_WORDS: usize = 300;
/// A keeper ends with its program. This is for one that a wrapper keeps open.
const FAREWELL_DEADLINE: Duration = Duration::from_secs(2);

/// Returns what still keeps it from taking a message.
pub(super) async fn await_arrival(
    hub: &Inbox,
    id: TerminalId,
    is_resumed: bool,
) -> Result<Option<Reason>, Refusal> {
    let deadline = Instant::now() + ARRIVAL_DEADLINE;
    loop {
        let look = hub.ask(move |engine| {
            let seat = engine.seats.get(&id).filter(|seat| !seat.agent_has_left());
            Ok(seat.map(|seat| seat.courier.obstacle(engine.now())))
        });
        let Some(obstacle) = look.await? else {
            let words = last_words(hub, id).await.map(|it| format!(" It showed: {it}")).unwrap_or_default();
            let next =
                if is_resumed { "Its saved conversation is kept." } else { "Mend that, and try again." };
            return Err(Refusal::new(Code::CannotStart, format!("It exited as it started.{words}"), next));
        };
        // One that exits before it is recognised shows as no known agent, until its keeper ends.
        let is_unsure =
            matches!(obstacle, Some(Reason::Starting | Reason::UnknownScreen | Reason::NoContract));
        if !is_unsure || deadline < Instant::now() {
            return Ok(obstacle);
        }
        tokio::time::sleep(ARRIVAL_POLL).await;
    }
}

/// What it showed, once its keeper has ended too.
async fn last_words(hub: &Inbox, id: TerminalId) -> Option<String> {
    let deadline = Instant::now() + FAREWELL_DEADLINE;
    while hub.ask(move |engine| Ok(engine.seats.contains_key(&id))).await.ok()? {
        if deadline < Instant::now() {
            return None;
        }
        tokio::time::sleep(ARRIVAL_POLL).await;
    }
    let screen = hub.ask(move |engine| Ok(engine.ledger.last_screen(id)?)).await.ok()??;
    Some(preview(&screen, LAST_WORDS)).filter(|words| !words.is_empty())
}
