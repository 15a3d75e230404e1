//! Reads the records that a contract's query finds in an agent's SQLite database.

use std::collections::HashSet;
use std::path::Path;
use std::time::{Duration, SystemTime};

use rusqlite::{Connection, OpenFlags, OptionalExtension, Row, Statement, ToSql};
use serde_json::Value;

use super::place::{Found, milliseconds};
use super::{LOOK_BYTES, LOOK_RECORDS};

/// A poll never waits for the agent's locks, since the next is milliseconds away. Other readings
/// have no next, and wait out a commit.
const LOCK_WAIT: Duration = Duration::from_millis(250);

pub(super) struct Database {
    /// Yields a key and a JSON record.
    query: String,
    connection: Option<Connection>,
    /// SQLite's change counter when the query last ran to its end, and whether its needle was empty.
    finished: Option<(i64, bool)>,
    /// The time of the last poll that passed over something, for lack of its needle or of a chance to read it.
    sifted_ms: i64,
    /// Rows change in place, so no position tells the old from the new.
    reported: HashSet<String>,
    /// The last look had no room for all that is new.
    pub is_behind: bool,
}

impl Database {
    pub fn new(query: &str) -> Database {
        Database {
            query: query.to_owned(),
            connection: None,
            finished: None,
            sifted_ms: 0,
            reported: HashSet::new(),
            is_behind: false,
        }
    }

    pub fn read(&mut self, file: &Path, needle: &str, found: &Found) -> rusqlite::Result<Vec<Value>> {
        let began_ms = milliseconds(SystemTime::now());
        let since_ms =
            if needle.is_empty() { found.started_ms.max(self.sifted_ms) } else { found.started_ms };
        self.is_behind = false;
        let outcome = self.look(file, needle, since_ms, found);
        if !needle.is_empty() || outcome.is_err() || self.is_behind {
            self.sifted_ms = began_ms;
        }
        outcome
    }

    fn look(
        &mut self,
        file: &Path,
        needle: &str,
        since_ms: i64,
        found: &Found,
    ) -> rusqlite::Result<Vec<Value>> {
        let connection = match &mut self.connection {
            Some(connection) => connection,
            closed => closed.insert(open(file, Duration::ZERO)?),
        };
        let state =
            (connection.pragma_query_value(None, "data_version", |row| row.get(0))?, needle.is_empty());
        if self.finished == Some(state) {
            return Ok(Vec::new());
        }
        let mut statement = connection.prepare_cached(&self.query)?;
        let offered = [(":needle", &needle as &dyn ToSql), (":since_ms", &since_ms)];
        let used = used(&statement, offered.into_iter().chain(found.parameters()));
        let mut rows = statement.query(&*used)?;
        let mut look = Look::default();
        while let Some(row) = rows.next()? {
            let key = row.get(0)?;
            if !self.reported.contains(&key) && !look.take(key, row) {
                break;
            }
        }
        self.finished = if look.is_full { None } else { Some(state) };
        self.is_behind = look.is_full;
        let (keys, records): (Vec<_>, Vec<_>) = look.records.into_iter().unzip();
        self.reported.extend(keys);
        Ok(records)
    }
}

/// As many records as one look holds, each with what the query gave before it.
struct Look<Key> {
    records: Vec<(Key, Value)>,
    bytes: u64,
    is_full: bool,
}

impl<Key> Default for Look<Key> {
    fn default() -> Self {
        Look { records: Vec::new(), bytes: 0, is_full: false }
    }
}

impl<Key> Look<Key> {
    /// False if there was no room. A record that is too long or no JSON becomes one that no rule reads.
    fn take(&mut self, key: Key, row: &Row<'_>) -> bool {
        let text = row.get_ref(1).ok().and_then(|value| value.as_bytes().ok());
        let text = text.filter(|text| text.len() as u64 <= LOOK_BYTES).unwrap_or_default();
        self.bytes += text.len() as u64;
        self.is_full = self.bytes > LOOK_BYTES || self.records.len() == LOOK_RECORDS;
        if !self.is_full {
            self.records.push((key, serde_json::from_slice(text).unwrap_or_default()));
        }
        !self.is_full
    }
}

/// The id of the current conversation, and whether it is known to be this agent's.
pub(super) fn conversation(
    file: &Path,
    query: &str,
    found: &Found,
    title: &str,
    pasted: Option<&str>,
) -> rusqlite::Result<Option<(String, bool)>> {
    let connection = open(file, LOCK_WAIT)?;
    let mut statement = connection.prepare(query)?;
    let offered = [(":title", &title as &dyn ToSql), (":pasted", &pasted)];
    let used = used(&statement, offered.into_iter().chain(found.parameters()));
    statement.query_row(&*used, |row| Ok((row.get(0)?, row.get(1)?))).optional()
}

/// The position before which records were left out, and the rest with theirs, oldest first.
pub(super) fn latest(
    file: &Path,
    query: &str,
    conversation: &str,
) -> rusqlite::Result<(u64, Vec<(u64, Value)>)> {
    let connection = open(file, LOCK_WAIT)?;
    let mut statement = connection.prepare(query)?;
    let mut rows = statement.query(&[(":conversation", conversation)])?;
    let mut look = Look::default();
    let mut start = 0;
    while let Some(row) = rows.next()? {
        let position = row.get::<_, i64>(0)?.unsigned_abs();
        if !look.take(position, row) {
            start = position;
            break;
        }
    }
    look.records.reverse();
    Ok((start, look.records))
}

/// The first records of a conversation from that time on, each with its key.
pub(super) fn since(
    file: &Path,
    query: &str,
    conversation: &str,
    since_ms: i64,
) -> rusqlite::Result<Vec<(String, Value)>> {
    let connection = open(file, LOCK_WAIT)?;
    let mut statement = connection.prepare(query)?;
    let used = used(&statement, [(":conversation", &conversation as &dyn ToSql), (":since_ms", &since_ms)]);
    let mut rows = statement.query(&*used)?;
    let mut look = Look::default();
    while let Some(row) = rows.next()?
        && look.take(row.get(0)?, row)
    {}
    Ok(look.records)
}

type Parameter<'a> = (&'a str, &'a dyn ToSql);

impl Found {
    fn parameters(&self) -> [Parameter<'_>; 2] {
        [(":folder", &self.folder), (":started_ms", &self.started_ms)]
    }
}

fn used<'a>(
    statement: &Statement<'_>,
    offered: impl IntoIterator<Item = Parameter<'a>>,
) -> Vec<Parameter<'a>> {
    offered.into_iter().filter(|(name, _)| matches!(statement.parameter_index(name), Ok(Some(_)))).collect()
}

fn open(file: &Path, lock_wait: Duration) -> rusqlite::Result<Connection> {
    let connection = Connection::open_with_flags(file, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    connection.busy_timeout(lock_wait)?;
    Ok(connection)
}
