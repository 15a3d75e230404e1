//! What happened, for `tieline log`, Activity and each message's timeline. It holds no message bodies.

use std::fmt::Display;

use jiff::Timestamp;
use rusqlite::{Row, params};
use tieline_core::address::Address;
use tieline_core::{DeviceId, LinkId, MessageId, TerminalId};
use tieline_protocol::{ActivityEntry, ActivityQuery, LogEntry, Topic};

use super::search::{query, words};
use super::{Error, Ledger, Result, first_column, parsed};

/// What an event is about. A host's name may look like any id, so the text alone never tells.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Message(MessageId),
    Link(LinkId),
    Terminal(TerminalId),
    Device(DeviceId),
    Setting(&'a str),
    Host(&'a str),
}

impl Subject<'_> {
    fn text(self) -> String {
        match self {
            Self::Message(id) => id.into(),
            Self::Link(id) => id.into(),
            Self::Terminal(id) => id.into(),
            Self::Device(id) => id.into(),
            Self::Setting(name) | Self::Host(name) => name.into(),
        }
    }
}

impl Ledger {
    /// Records an event that Activity shows as `text`.
    pub fn log(&mut self, topic: Topic, subject: Subject, event: impl Display, text: &str) -> Result<()> {
        let now = self.now;
        let is_about_message = matches!(subject, Subject::Message(_));
        self.run(
            "INSERT INTO events (at, subject, event, text, topic, about_message) VALUES (?, ?, ?, ?, ?, ?)",
            params![now, subject.text(), event.to_string(), text, topic.to_string(), is_about_message],
        )?;
        self.run("INSERT INTO search (rowid, words) VALUES (last_insert_rowid(), ?)", [words(text)])
    }

    /// Records an event that the message's timeline also shows, as `step`.
    pub fn log_step(&mut self, id: MessageId, event: impl Display, text: &str, step: &str) -> Result<()> {
        let now = self.now;
        self.run(
            "INSERT INTO events (at, subject, event, text, step) VALUES (?, ?, ?, ?, ?)",
            params![now, id.to_string(), event.to_string(), text, step],
        )
    }

    /// Records an event of a terminal that is too frequent for Activity.
    pub fn log_quietly(&mut self, id: TerminalId, event: &str, text: &str) -> Result<()> {
        let now = self.now;
        self.run(
            "INSERT INTO events (at, subject, event, text, about_message) VALUES (?, ?, ?, ?, 0)",
            params![now, id.to_string(), event, text],
        )
    }

    pub fn has_step(&self, id: MessageId, event: &str) -> Result<bool> {
        self.exists("SELECT 1 FROM events WHERE subject = ? AND event = ?", [&id.to_string(), event])
    }

    /// The terminal was first opened, renamed or relocated after that time.
    pub fn was_named_since(&self, id: TerminalId, since: i64) -> Result<bool> {
        self.exists(
            "SELECT 1 FROM events WHERE subject = ?1 AND event IN ('renamed', 'relocated') AND at > ?2
             UNION ALL SELECT 1 WHERE (SELECT min(at) FROM events WHERE subject = ?1 AND event = 'opened') > ?2",
            params![id.to_string(), since],
        )
    }

    /// Another terminal that has or had this one's name was closed, removed or renamed after that time.
    pub fn has_namesake_left_since(&self, Address { id, name, .. }: &Address, since: i64) -> Result<bool> {
        self.exists(
            "SELECT 1 FROM events INDEXED BY events_about_no_message CROSS JOIN terminals ON id = subject
             WHERE NOT about_message AND at > ?3 AND event IN ('closed', 'removed', 'renamed') AND id != ?1 AND (
                 name = ?2 OR EXISTS (
                     SELECT 1 FROM former_addresses WHERE terminal = id AND substr(address, -length(?2) - 1) = '/' || ?2
                 )
             )",
            params![id.to_string(), name, since],
        )
    }

    /// Whether a message of the person's has reached the terminal since this one did.
    pub fn has_person_followed(&self, id: MessageId, receiver: TerminalId) -> Result<bool> {
        self.exists(
            "SELECT 1 FROM events CROSS JOIN messages ON messages.id = subject
             WHERE events.position > (SELECT max(position) FROM events WHERE subject = ? AND event = 'delivered')
             AND event = 'delivered' AND receiver = ? AND sender = 'person' AND notice IS NULL",
            [id.to_string(), receiver.to_string()],
        )
    }

    /// Makes a message's first step its entry in Activity, which is found by `text`.
    pub fn index_message(&mut self, id: MessageId, text: &str) -> Result<()> {
        let sql = "UPDATE events SET topic = ?2
                   WHERE position = (SELECT min(position) FROM events WHERE subject = ?1) RETURNING position";
        let position: Option<i64> =
            self.one(sql, [id.to_string(), Topic::Message.to_string()], first_column)?;
        self.run("REPLACE INTO search (rowid, words) VALUES (?, ?)", params![position, words(text)])
    }

    /// The latest `limit`, oldest first.
    pub fn log_entries(&self, subject: Option<&str>, limit: u32) -> Result<Vec<LogEntry>> {
        let read = |row: &Row| entry(row, "text");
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

    /// The first `limit` after that position, each with its own.
    pub fn log_entries_after(
        &self,
        subject: Option<&str>,
        after: i64,
        limit: u32,
    ) -> Result<Vec<(LogEntry, i64)>> {
        let sql = "SELECT * FROM events WHERE position > ?2 AND subject = coalesce(?1, subject)
                   ORDER BY position LIMIT ?3";
        self.all(sql, params![subject, after, limit], |row| Ok((entry(row, "text")?, row.get("position")?)))
    }

    pub fn timeline(&self, id: MessageId) -> Result<Vec<LogEntry>> {
        let sql = "SELECT *, coalesce(step, text) AS shown FROM events WHERE subject = ? ORDER BY position";
        self.all(sql, [id.to_string()], |row| entry(row, "shown"))
    }

    /// Latest first, each with the id of the message that it is about.
    pub fn feed(
        &self,
        ActivityQuery { topic, search, before, limit }: &ActivityQuery,
    ) -> Result<Vec<(ActivityEntry, Option<MessageId>)>> {
        let sql = match (search.trim().is_empty(), topic) {
            (true, None) => {
                "SELECT * FROM events INDEXED BY feed WHERE topic IS NOT NULL AND position < ?3
                 ORDER BY position DESC LIMIT ?4"
            }
            (true, Some(_)) => {
                "SELECT * FROM events WHERE topic = ?2 AND position < ?3 ORDER BY position DESC LIMIT ?4"
            }
            (false, _) => {
                "SELECT events.* FROM search CROSS JOIN events ON position = search.rowid
                 WHERE search MATCH ?1 AND topic = coalesce(?2, topic) AND search.rowid < ?3
                 ORDER BY search.rowid DESC LIMIT ?4"
            }
        };
        let values = params![
            query(search, &self.renamings()?),
            topic.map(|it| it.to_string()),
            before.unwrap_or(i64::MAX),
            limit
        ];
        self.all(sql, values, |row| {
            let position = row.get("position")?;
            let topic = parsed(row, "topic")?;
            let message = row.get::<_, bool>("about_message")?.then(|| parsed(row, "subject")).transpose()?;
            Ok((ActivityEntry { position, topic, entry: entry(row, "text")?, row: None }, message))
        })
    }

    pub fn latest_position(&self) -> Result<i64> {
        Ok(self.one("SELECT coalesce(max(position), 0) FROM events", [], first_column)?.unwrap_or(0))
    }
}

fn entry(row: &Row, text: &str) -> Result<LogEntry> {
    Ok(LogEntry {
        at: Timestamp::from_millisecond(row.get("at")?).map_err(Error::malformed)?,
        subject: row.get("subject")?,
        event: row.get("event")?,
        text: row.get(text)?,
    })
}
