//! Reads the records that a contract's query finds in an agent's SQLite database.

use std::collections::HashSet;
use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, OpenFlags, ToSql};
use serde_json::Value;

use super::place::Found;

pub(super) struct Database {
    /// Yields a key and a JSON record.
    query: String,
    connection: Option<Connection>,
    /// SQLite's change counter when the query last ran.
    version: Option<i64>,
    /// Rows change in place, so no position tells the old from the new.
    reported: HashSet<String>,
}

impl Database {
    pub fn new(query: &str) -> Database {
        Database { query: query.to_owned(), connection: None, version: None, reported: HashSet::new() }
    }

    pub fn read(&mut self, file: &Path, needle: &str, found: &Found) -> rusqlite::Result<Vec<Value>> {
        let connection = match &mut self.connection {
            Some(connection) => connection,
            closed => closed.insert(open(file)?),
        };
        let version = connection.pragma_query_value(None, "data_version", |row| row.get(0))?;
        if self.version == Some(version) {
            return Ok(Vec::new());
        }
        let mut statement = connection.prepare_cached(&self.query)?;
        let offered: [(&str, &dyn ToSql); 3] =
            [(":needle", &needle), (":folder", &found.folder), (":started_ms", &found.started_ms)];
        let used: Vec<_> = offered
            .into_iter()
            .filter(|(name, _)| matches!(statement.parameter_index(name), Ok(Some(_))))
            .collect();
        let rows = statement.query_map(&*used, |row| Ok((row.get(0)?, row.get(1)?)))?;
        let rows = rows.collect::<rusqlite::Result<Vec<(String, Value)>>>()?;
        self.version = Some(version);
        Ok(rows.into_iter().filter_map(|(key, record)| self.reported.insert(key).then_some(record)).collect())
    }
}

fn open(file: &Path) -> rusqlite::Result<Connection> {
    let connection = Connection::open_with_flags(file, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    // A poll never waits for the agent's locks: the next one is milliseconds away.
    connection.busy_timeout(Duration::ZERO)?;
    Ok(connection)
}
