//! Holds two agents that go on talking to each other while the person is away.

use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};

use crate::WaitReason;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LoopGuard {
    pub messages: NonZeroU32,
    pub minutes: NonZeroU32,
}

impl Default for LoopGuard {
    fn default() -> Self {
        Self {
            messages: const { NonZeroU32::new(30).unwrap() },
            minutes: const { NonZeroU32::new(10).unwrap() },
        }
    }
}

impl LoopGuard {
    /// Only messages from this time on count. `attended_at` is when the person last had a hand in each end.
    /// All are Unix milliseconds.
    pub fn counts_from(&self, now: i64, attended_at: impl IntoIterator<Item = i64>) -> i64 {
        attended_at.into_iter().fold(now - i64::from(self.minutes.get()) * 60_000, i64::max)
    }

    /// Whether the next message waits. None may overtake one that the guard still holds.
    pub fn holds(&self, exchanged: u32, holds_an_earlier_one: bool) -> bool {
        exchanged >= self.messages.get() || holds_an_earlier_one
    }

    pub fn reason(&self) -> WaitReason {
        WaitReason::LoopGuard { messages: self.messages.get(), minutes: self.minutes.get() }
    }
}
