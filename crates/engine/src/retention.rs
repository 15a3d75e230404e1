//! The hourly sweep of what the retention settings let go. It takes one small batch at a time, under the
//! settings then in force, so that it holds up no delivery.

use std::collections::HashSet;
use std::ops::ControlFlow::{Break, Continue};
use std::time::Duration;

use tieline_core::TerminalId;
use tieline_core::courier::Time;
use tieline_protocol::{HostState, Sweep, stored_folders_in};

use crate::delivery::Delivery;
use crate::ledger::{self, KEYS_REMEMBERED_MILLIS, OpenCursor, SettledCursor};
use crate::machine::Effect;
use crate::{Context, recovery};

/// Retention is counted in days. The wait also leaves time to mend a slip in the settings.
const SWEEP_INTERVAL: Duration = Duration::from_secs(60 * 60);
/// A sweep leaves the engine alone for this many times as long as each batch took.
const REST_PER_BATCH: u32 = 4;
/// The commit that follows a batch takes about this long, and is not counted in its time.
const COMMIT_TIME: Duration = Duration::from_millis(1);

#[derive(Default)]
pub struct Retention {
    stage: Stage,
    next_batch: Time,
}

#[derive(Default)]
enum Stage {
    #[default]
    Terminals,
    Messages(Option<SettledCursor>),
    Events,
    Keys,
    /// Collects the folders of what open messages share, and of every file that one or a draft names.
    Files {
        after: Option<OpenCursor>,
        needed: HashSet<String>,
    },
}

impl Retention {
    pub fn deadline(&self) -> Time {
        self.next_batch
    }

    pub fn run_batch(&mut self, cx: &mut Context, delivery: &mut Delivery) -> ledger::Result<()> {
        let began = cx.now();
        // If the batch fails, the sweep starts over at its next turn.
        self.next_batch = began + SWEEP_INTERVAL;
        if let Some(next) = std::mem::take(&mut self.stage).run(cx, delivery)? {
            self.stage = next;
            self.next_batch = cx.now() + (cx.now() - began + COMMIT_TIME) * REST_PER_BATCH;
        }
        Ok(())
    }
}

impl Stage {
    /// Returns where the sweep goes on, unless it is over.
    fn run(self, cx: &mut Context, delivery: &mut Delivery) -> ledger::Result<Option<Self>> {
        let retention = cx.settings().retention.clone();
        let now = cx.unix_millis();
        Ok(Some(match self {
            Self::Terminals => {
                recovery::retire_the_long_closed(cx, delivery)?;
                Self::Messages(None)
            }
            Self::Messages(after) => {
                let Some(cutoff) = retention.message_days.cutoff(now) else { return Ok(Some(Self::Events)) };
                match cx.ledger.expire_messages(cutoff, &terminals_out_of_reach(cx)?, after)? {
                    Continue(after) => Self::Messages(Some(after)),
                    Break(()) => Self::Events,
                }
            }
            Self::Events => match retention.log_days.cutoff(now) {
                Some(cutoff) if cx.ledger.expire_events(cutoff)?.is_continue() => Self::Events,
                _ => Self::Keys,
            },
            Self::Keys => match cx.ledger.expire_actions(now - KEYS_REMEMBERED_MILLIS)? {
                Continue(()) => Self::Keys,
                Break(()) => Self::Files { after: None, needed: HashSet::new() },
            },
            Self::Files { after, mut needed } => {
                if retention.file_days.0 != 0 || retention.message_days.0 != 0 {
                    let walk = cx.ledger.walk_open(after, |sharing, body| {
                        needed.extend(sharing.map(String::from).into_iter().chain(stored_folders_in(body)));
                    })?;
                    if let Continue(after) = walk {
                        return Ok(Some(Self::Files { after: Some(after), needed }));
                    }
                    needed.extend(cx.ledger.drafts()?.iter().flat_map(|text| stored_folders_in(text)));
                }
                cx.after_commit(Effect::Sweep(Sweep { retention, needed }));
                return Ok(None);
            }
        }))
    }
}

fn terminals_out_of_reach(cx: &Context) -> ledger::Result<Vec<TerminalId>> {
    let is_away = |name: &str| cx.hosts.get(name).is_ok_and(|host| host.state != HostState::Connected);
    let terminals = cx.ledger.terminals()?;
    Ok(terminals.iter().filter(|it| it.host().is_some_and(is_away)).map(|it| it.address.id).collect())
}
