//! The SQLite ledger. All the SQL of the product is in this crate. What writes takes `&mut self`.

mod actions;
mod devices;
mod editors;
mod error;
mod events;
mod expiry;
#[cfg(test)]
mod growth;
mod history;
mod hosts;
mod links;
mod log;
mod messages;
mod opening;
mod projects;
mod replacement;
mod reserve;
mod runs;
mod search;
mod terminals;
mod transactions;

use std::path::{Path, PathBuf};
use std::str::FromStr;

use rusqlite::types::FromSql;
use rusqlite::{Connection, Params, Row, RowIndex, Statement};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::actions::KEYS_REMEMBERED_MILLIS;
pub use self::devices::Device;
pub use self::error::Error;
pub use self::events::Subject;
pub use self::expiry::{OpenCursor, SettledCursor};
pub use self::messages::{LONGEST_LIST, MessageFilter};
pub use self::projects::Project;
pub use self::terminals::{Delegated, Saved, Terminal};

pub type Result<T> = std::result::Result<T, Error>;

pub struct Ledger {
    connection: Connection,
    /// A large transaction writes pages before it commits, as it does by default.
    spills: bool,
    /// The time that is written with each event, in Unix milliseconds.
    now: i64,
    runs: Option<runs::Record>,
    /// Of the database file, when the last transaction began.
    length: u64,
    log: Option<log::Log>,
    stamp: replacement::Stamp,
    /// At the start of some transaction, it was no backup.
    was_current: bool,
    is_damaged: bool,
}

#[derive(strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Kept {
    /// The last settings without a mistake, so that a restart cannot fall back to the defaults.
    GoodSettings,
    Site,
    Positions,
    /// The terminals that Resume team has restarted, and has yet to catch up.
    Returning,
    /// The digest of each set-up and team file that the person has approved, by its subject.
    Trusted,
    /// The latest request to land each terminal's work.
    Landings,
    /// The worktrees that outlasted their terminals, each with its project.
    Worktrees,
    /// Grows as the ledger is used, which tells it from a backup.
    Runs,
    /// The ledger was found restored, and the person has yet to turn auto-approve on again.
    Restored,
}

impl Ledger {
    pub fn set_time(&mut self, unix_millis: i64) {
        self.now = unix_millis;
    }

    pub fn kept<T: DeserializeOwned>(&self, name: Kept) -> Result<Option<T>> {
        self.one("SELECT value FROM kept WHERE name = ?", [name.to_string()], |row| from_json(row, "value"))
    }

    pub fn keep(&mut self, name: Kept, value: &impl Serialize) -> Result<()> {
        self.run("REPLACE INTO kept VALUES (?, ?)", [name.to_string(), to_json(value)?])
    }

    pub fn forget(&mut self, name: Kept) -> Result<()> {
        self.run("DELETE FROM kept WHERE name = ?", [name.to_string()])
    }

    /// None if it is in memory.
    fn path(&self) -> Option<&Path> {
        self.connection.path().filter(|path| !path.is_empty()).map(Path::new)
    }

    fn log_path(&self) -> Option<PathBuf> {
        self.path().map(|path| PathBuf::from(format!("{}-wal", path.display())))
    }

    fn run(&mut self, sql: &str, params: impl Params) -> Result<()> {
        self.with(sql, |statement| Ok(statement.execute(params).map(drop)?))
    }

    fn exists(&self, sql: &str, params: impl Params) -> Result<bool> {
        self.with(sql, |statement| Ok(statement.exists(params)?))
    }

    fn one<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnOnce(&Row) -> Result<T>,
    ) -> Result<Option<T>> {
        self.with(sql, |statement| statement.query(params)?.next()?.map(read).transpose())
    }

    fn all<T>(&self, sql: &str, params: impl Params, read: impl FnMut(&Row) -> Result<T>) -> Result<Vec<T>> {
        self.with(sql, |statement| statement.query_and_then(params, read)?.collect())
    }

    fn with<T>(&self, sql: &str, work: impl FnOnce(&mut Statement) -> Result<T>) -> Result<T> {
        let mut statement = self.connection.prepare_cached(sql)?;
        let outcome = work(&mut statement);
        #[cfg(test)]
        growth::count_steps(sql, &statement);
        outcome
    }
}

impl Drop for Ledger {
    fn drop(&mut self) {
        if self.is_overwritten() {
            self.keep_log_at_closing();
            return self.set_log_aside();
        }
        // A backup that was made during this run is behind from now on.
        self.count_run();
        self.roll_back().ok();
        if !self.is_log_sound().unwrap_or(false) {
            self.keep_log_at_closing();
        }
    }
}

fn first_column<T: FromSql>(row: &Row) -> Result<T> {
    Ok(row.get(0)?)
}

fn parse<T: FromStr<Err: std::error::Error + Send + Sync + 'static>>(text: &str) -> Result<T> {
    text.parse().map_err(Error::malformed)
}

fn parsed<T: FromStr<Err: std::error::Error + Send + Sync + 'static>>(
    row: &Row,
    column: impl RowIndex,
) -> Result<T> {
    parse(row.get_ref(column)?.as_str()?)
}

fn from_json<T: DeserializeOwned>(row: &Row, column: impl RowIndex) -> Result<T> {
    serde_json::from_str(row.get_ref(column)?.as_str()?).map_err(Error::malformed)
}

fn to_json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(Error::malformed)
}

fn from_optional_json<T: DeserializeOwned>(row: &Row, column: impl RowIndex) -> Result<Option<T>> {
    row.get_ref(column)?.as_str_or_null()?.map(serde_json::from_str).transpose().map_err(Error::malformed)
}

fn to_optional_json(value: &Option<impl Serialize>) -> Result<Option<String>> {
    value.as_ref().map(to_json).transpose()
}
