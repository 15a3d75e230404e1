//! What happened, for `tieline log`. It holds no message bodies.

use std::fmt::Display;

use jiff::Timestamp;
use rusqlite::{Row, params};

use super::{Ledger, Result, unreadable};
use crate::api::LogEntry;

impl Ledger {
    pub fn log(&self, subject: impl Display, event: impl Display, text: &str) -> Result<()> {
        self.run(
            "INSERT INTO events (at, subject, event, text) VALUES (?, ?, ?, ?)",
            params![Timestamp::now().as_millisecond(), subject.to_string(), event.to_string(), text],
        )
    }

    /// The latest `limit`, oldest first.
    pub fn log_entries(&self, subject: Option<&str>, limit: u32) -> Result<Vec<LogEntry>> {
        let mut entries = match subject {
            Some(subject) => {
                let sql = "SELECT * FROM events WHERE subject = ? ORDER BY position DESC LIMIT ?";
                self.all(sql, params![subject, limit], read)?
            }
            None => self.all("SELECT * FROM events ORDER BY position DESC LIMIT ?", [limit], read)?,
        };
        entries.reverse();
        Ok(entries)
    }
}

fn read(row: &Row) -> Result<LogEntry> {
    Ok(LogEntry {
        at: Timestamp::from_millisecond(row.get("at")?).map_err(unreadable)?,
        subject: row.get("subject")?,
        event: row.get("event")?,
        text: row.get("text")?,
    })
}
