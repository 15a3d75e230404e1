//! How a project's terminals are arranged, and the grid that takes over while its agents talk.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::courier::Time;
use crate::{Code, Refusal, TerminalId};

const PANES: usize = 4;
/// Long enough to read the last words, and to bridge the gap between one message and the next.
pub const QUIET: Duration = Duration::from_secs(4);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Layout {
    pub arrangement: Arrangement,
    /// Terminals of any project. A new project has no panes until it has a terminal.
    pub panes: Vec<Option<TerminalId>>,
    /// The dividers' positions, as the page measures them. Empty means even.
    pub sizes: Vec<f64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Arrangement {
    #[default]
    Single,
    Columns,
    Rows,
    Grid,
}

impl Layout {
    pub fn single(terminal: Option<TerminalId>) -> Self {
        Self { panes: vec![terminal], ..Self::default() }
    }

    pub fn check(&self) -> Result<(), Refusal> {
        if (1..=PANES).contains(&self.panes.len()) && self.sizes.len() <= 2 * PANES {
            return Ok(());
        }
        let cause = format!("A layout has 1 to {PANES} panes and at most {} sizes.", 2 * PANES);
        Err(Refusal::new(Code::BadRequest, cause, "Send a smaller one."))
    }
}

/// One spell of orchestration in one project. The person's own layout is never touched by it.
#[derive(Clone, Debug, Default)]
pub struct Orchestration {
    /// The asker first. A pane keeps its terminal for as long as there is room.
    participants: Vec<TerminalId>,
    live_at: Time,
    overruled: bool,
}

impl Orchestration {
    pub fn goes_on(&mut self, live: &[TerminalId], now: Time) {
        self.live_at = now;
        for &terminal in live {
            if self.participants.contains(&terminal) {
                continue;
            }
            if self.participants.len() < PANES {
                self.participants.push(terminal);
            } else if let Some(pane) = self.participants.iter_mut().find(|shown| !live.contains(shown)) {
                *pane = terminal;
            } else {
                break;
            }
        }
    }

    pub fn is_over(&self, now: Time) -> bool {
        self.live_at + QUIET <= now
    }

    /// The person changed the layout, which then holds for the rest of this spell.
    pub fn overrule(&mut self) {
        self.overruled = true;
    }

    pub fn layout(&self) -> Option<Layout> {
        let panes = (0..PANES).map(|pane| self.participants.get(pane).copied()).collect();
        (!self.overruled).then_some(Layout { arrangement: Arrangement::Grid, panes, sizes: Vec::new() })
    }
}
