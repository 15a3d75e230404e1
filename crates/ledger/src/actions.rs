//! The keys of calls that must not be carried out twice, and of sends whose messages have expired.

use rusqlite::params;
use tieline_core::Party;

use super::messages::stored;
use super::{Ledger, Result};

/// Longer than a phone keeps a page that is waiting to try again.
pub const KEYS_REMEMBERED_MILLIS: i64 = 30 * 24 * 60 * 60 * 1000;

impl Ledger {
    pub fn has_action(&self, key: &str) -> Result<bool> {
        self.exists("SELECT 1 FROM actions WHERE key = ?", [key])
    }

    pub fn add_action(&mut self, key: &str) -> Result<()> {
        let now = self.now;
        self.run("REPLACE INTO actions VALUES (?, ?)", params![key, now])
    }

    pub fn has_expired_send(&self, sender: Party, key: &str) -> Result<bool> {
        self.has_action(&key_of_send(&stored(sender), key))
    }
}

/// The parts of a round share the first line of their keys.
pub(crate) fn key_of_send(sender: &str, key: &str) -> String {
    format!("{sender}\n{}", key.lines().next().unwrap_or_default())
}
