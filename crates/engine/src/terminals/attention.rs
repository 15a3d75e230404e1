//! When the person last attended to a terminal, and whether it has done anything since they looked.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use tieline_core::{Sight, Stance, TerminalId};

use super::Terminals;

/// What appears this soon after a key is seen by whoever typed it.
const WATCHING: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Attention {
    /// When the person last typed here or acted on its messages, in Unix milliseconds.
    pub attended_at: i64,
    pub is_unread: bool,
    /// It has had a turn, so its agent should have begun a transcript.
    pub has_worked: bool,
    previous: Option<Summary>,
}

/// As much of a sight as it takes to compare the next one with it.
#[derive(Clone, Copy)]
struct Summary {
    keys: u64,
    is_working: bool,
    is_asking: bool,
    text_hash: u64,
}

impl Attention {
    pub(super) fn see(&mut self, sight: &Sight, unix_millis: i64) {
        let mut hasher = DefaultHasher::new();
        sight.text.hash(&mut hasher);
        let now = Summary {
            keys: sight.keys,
            is_working: sight.stance == Stance::Working,
            is_asking: matches!(sight.stance, Stance::Dialog { .. }),
            text_hash: hasher.finish(),
        };
        let before = self.previous.replace(now);
        let has_finished = before.is_some_and(|before| before.is_working && !now.is_working);
        self.has_worked |= has_finished;

        if let Some(age) = sight.since_last_key
            && before.is_none_or(|before| before.keys != now.keys)
        {
            self.attended_at = self.attended_at.max(unix_millis - age.as_millis() as i64);
            self.is_unread = false;
        }
        // An agent's screen moves all the time, so only the end of a turn or a question is news.
        let has_news = before.is_some_and(|before| match sight.stance {
            Stance::NoContract | Stance::Exited => before.text_hash != now.text_hash,
            _ => has_finished || (!before.is_asking && now.is_asking),
        });
        self.is_unread |= has_news && sight.since_last_key.is_none_or(|age| age > WATCHING);
    }
}

impl Terminals {
    pub fn mark_attended(&mut self, id: TerminalId, unix_millis: i64) {
        self.update(id, |open| open.attention.attended_at = unix_millis);
    }

    pub fn mark_read(&mut self, id: TerminalId) {
        self.update(id, |open| open.attention.is_unread = false);
    }
}
