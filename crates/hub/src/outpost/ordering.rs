//! Holds a watcher's news back behind its terminal's stored sends. A turn must not seem to have ended without its
//! answer while that is still stored here.

use std::collections::VecDeque;
use std::time::Duration;

use tieline_agents::process;
use tieline_core::courier::Time;
use tieline_core::{Sight, Stance, TerminalId};
use tieline_protocol::WatchEvent;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender};
use tokio::time::timeout;

use super::Outpost;

/// A hub with a full disk takes no send, and must still learn of a dialog, or that a terminal has closed.
const PATIENCE: Duration = Duration::from_secs(3);
/// Completes "The agent is in".
const HELD: &str = "the end of a turn whose sends the hub has yet to take from its host";

impl Outpost {
    pub(super) async fn pass_on_in_order(
        self,
        terminal: TerminalId,
        mut told: UnboundedReceiver<WatchEvent>,
        hub: UnboundedSender<WatchEvent>,
    ) -> Option<()> {
        let (mut waiting, mut is_unseen) = (VecDeque::new(), true);
        loop {
            if waiting.is_empty() {
                waiting.push_back(told.recv().await?);
            }
            let is_first_sight =
                matches!(waiting[0], WatchEvent::Seen { .. }) && std::mem::take(&mut is_unseen);
            if let WatchEvent::Seen { as_of, finished: Some(_), .. } = waiting[0] {
                // The hub takes a stored send only after a sight.
                if is_first_sight && self.0.outbox.count_of(terminal) > 0 {
                    hub.send(provisional(&waiting[0], as_of, |_| Stance::Starting)?).ok()?;
                }
                while timeout(PATIENCE, self.0.outbox.emptied_of(terminal)).await.is_err()
                    && self.is_running(terminal)
                {
                    waiting.extend(std::iter::from_fn(|| told.try_recv().ok()));
                    hub.send(waiting.iter().rev().find_map(|news| provisional(news, as_of, while_held))?)
                        .ok()?;
                }
            }
            hub.send(waiting.pop_front()?).ok()?;
        }
    }

    fn is_running(&self, terminal: TerminalId) -> bool {
        self.0
            .terminals
            .borrow()
            .get(&terminal)
            .and_then(|(_, keeper)| *keeper)
            .is_some_and(process::is_alive)
    }
}

fn while_held(stance: &Stance) -> Stance {
    match stance {
        Stance::Dialog { .. } => stance.clone(),
        _ => Stance::OtherView { name: HELD.to_owned() },
    }
}

/// A sight that goes ahead of those that are held. It ends no turn, and lets nothing be typed. What the agent has
/// recorded after `as_of` is held too.
fn provisional(news: &WatchEvent, as_of: Time, stance: fn(&Stance) -> Stance) -> Option<WatchEvent> {
    let WatchEvent::Seen { sight, judgement, details, recall, .. } = news else { return None };
    let sight = Sight { stance: stance(&sight.stance), failure: None, door: None, ..sight.clone() };
    let (judgement, details, recall) = (*judgement, details.clone(), recall.clone());
    Some(WatchEvent::Seen { sight, judgement, as_of, details, finished: None, recall })
}
