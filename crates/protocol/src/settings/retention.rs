//! How much of the past is kept.

use serde::{Deserialize, Serialize};
use tieline_terminal::keeper::HISTORY_LINES;

/// Each terminal holds its history in memory.
pub(super) const MOST_HISTORY_LINES: u32 = 1_000_000;
const DAY_MILLIS: i64 = 24 * 60 * 60 * 1000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Retention {
    /// Of each terminal that is opened from now on.
    #[serde(deserialize_with = "history_lines")]
    pub history_lines: u32,
    /// Settled conversations, with their timelines and artifacts.
    pub message_days: Days,
    /// Artifacts and uploads.
    pub file_days: Days,
    /// Events that are about no message.
    pub log_days: Days,
}

/// Zero is for ever.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Days(pub u32);

impl Days {
    /// What is older than this has expired. Both are in Unix milliseconds.
    pub fn cutoff(self, now: i64) -> Option<i64> {
        (self.0 > 0).then(|| now - i64::from(self.0) * DAY_MILLIS)
    }
}

impl Retention {
    pub(super) fn for_ever(self) -> Self {
        Self { message_days: Days(0), file_days: Days(0), log_days: Days(0), ..self }
    }
}

impl Default for Retention {
    fn default() -> Self {
        Self {
            history_lines: HISTORY_LINES as u32,
            message_days: Days(0),
            file_days: Days(0),
            log_days: Days(90),
        }
    }
}

fn history_lines<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    let lines = Some(u32::deserialize(deserializer)?).filter(|&lines| lines <= MOST_HISTORY_LINES);
    lines.ok_or_else(|| serde::de::Error::custom(format!("a history has at most {MOST_HISTORY_LINES} lines")))
}
