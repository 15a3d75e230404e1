//! Opening the ledger: nothing is written until it is known to be sound and ours to write, and
//! nothing is migrated until there is a backup.

use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::{fs, io};

use rusqlite::config::DbConfig::{SQLITE_DBCONFIG_ENABLE_QPSG, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE};
use rusqlite::ffi::SQLITE_IOERR_SHMSIZE;
use rusqlite::{Connection, ErrorCode};
use rusqlite_migration::{M, Migrations};
use tieline_core::{Code, Refusal};
use tieline_protocol::LEDGER_FORMAT;

use super::replacement::{Stamp, open_without_log};
use super::{Ledger, runs};

/// A released migration is never edited: add the next one.
const MIGRATIONS: &[M; LEDGER_FORMAT] = &[
    M::up(include_str!("migrations/1.sql")),
    M::up(include_str!("migrations/2.sql")),
    M::up(include_str!("migrations/3.sql")),
    M::up(include_str!("migrations/4.sql")),
    M::up(include_str!("migrations/5.sql")),
    M::up(include_str!("migrations/6.sql")),
];

/// In pages of 4 KiB. Checking them all would slow the start of a larger ledger. There SQLite reports damage when
/// it meets it, and undoes that transaction.
const LARGEST_FULLY_CHECKED: u32 = 4096;
/// Room for every query that there is.
const STATEMENTS: usize = 128;

#[derive(Debug, thiserror::Error)]
enum Fault {
    #[error("is damaged: {0}")]
    Damaged(String),
    #[error("was written by a newer Tieline: its format is {found}, and this one knows {known}")]
    Newer { found: usize, known: usize },
    #[error("must be backed up before it is upgraded, and that failed: {0}")]
    NoBackup(io::Error),
    #[error("cannot be upgraded: {0}")]
    NotMigrated(rusqlite_migration::Error),
    #[error("cannot be opened: {0}")]
    Unusable(rusqlite::Error),
}

impl From<rusqlite::Error> for Fault {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => Self::Damaged(error.to_string()),
            _ => Self::Unusable(error),
        }
    }
}

impl Ledger {
    /// An empty one that is never written to a disk.
    pub fn in_memory() -> Self {
        let mut connection = Connection::open_in_memory().expect("memory can be opened");
        connection.execute_batch("PRAGMA foreign_keys = ON").expect("SQLite knows foreign keys");
        Migrations::from_slice(MIGRATIONS).to_latest(&mut connection).expect("the migrations are sound");
        plan_queries_once(&connection).expect("SQLite knows that option");
        Self::new(connection)
    }

    fn new(connection: Connection) -> Self {
        let mut ledger = Self {
            connection,
            spills: true,
            now: 0,
            runs: None,
            length: 0,
            log: None,
            stamp: Stamp::default(),
            was_current: false,
            is_damaged: false,
        };
        // Failing that, SQLite goes on folding the log by itself.
        ledger.take_over_log().ok();
        ledger.make_reserve().ok();
        ledger.renew_stamp();
        ledger
    }

    pub fn open(path: &Path) -> Result<Self, Refusal> {
        open_file(path).map(|connection| Self::new(connection).with_run_count(path)).map_err(|fault| {
            let next = match fault {
                Fault::Damaged(_) if is_sound_without_log(path) => {
                    "It was left as it is. Move its -wal file away, which loses only the latest changes."
                }
                Fault::Damaged(_) => {
                    "It was left as it is. Put a backup in its place, or move it and its -wal file away to \
                     start afresh."
                }
                Fault::Newer { .. } => "It was left as it is. Use the newer Tieline.",
                _ => "See that its disk has room and its folder can be written, and try again.",
            };
            Refusal::new(Code::Ledger, format!("The ledger {} {fault}.", path.display()), next)
        })
    }
}

fn open_file(path: &Path) -> Result<Connection, Fault> {
    let is_empty = || path.metadata().is_ok_and(|file| file.len() == 0);
    // SQLite would take it for a new one, and delete the log that may hold all that is left.
    if is_empty() && runs::folder_beside(path).exists() {
        return Err(Fault::Damaged("it has been in use, and is now empty".to_owned()));
    }
    // On a full disk there is no room for the index that other readers share, and it is kept in memory.
    let opened = connect(path, MIGRATIONS, Locking::Normal).or_else(|fault| match fault {
        Fault::Unusable(error) if error.sqlite_extended_error_code() == Some(SQLITE_IOERR_SHMSIZE) => {
            connect(path, MIGRATIONS, Locking::Exclusive)
        }
        fault => Err(fault),
    });
    // A new one that could not be written must not pass for a damaged one next time.
    if opened.is_err() && is_empty() {
        fs::remove_file(path).ok();
    }
    opened
}

/// A log that belongs to an earlier time makes a sound database look damaged.
fn is_sound_without_log(path: &Path) -> bool {
    open_without_log(path).is_ok_and(|alone| examine(&alone, MIGRATIONS.len()).is_ok_and(|format| format > 0))
}

#[derive(strum::Display)]
enum Locking {
    Normal,
    Exclusive,
}

fn connect(path: &Path, migrations: &[M], locking: Locking) -> Result<Connection, Fault> {
    // SQLite gives its other files the same mode, and names the cause if this one cannot be made.
    private_file(path).ok();
    let mut connection = Connection::open(path)?;
    connection.execute_batch(&format!("PRAGMA locking_mode = {locking}"))?;
    // Or else closing would fold the write-ahead log into a file that we have refused.
    connection.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    let format = examine(&connection, migrations.len())?;
    // On macOS a plain fsync leaves the data in the drive's cache. A savepoint must not need room on a disk.
    connection.execute_batch(
        "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY",
    )?;
    if (1..migrations.len()).contains(&format) {
        back_up(&connection, &backup_path(path, format)).map_err(Fault::NoBackup)?;
    }
    connection.execute_batch("PRAGMA journal_mode = WAL")?;
    Migrations::from_slice(migrations).to_latest(&mut connection).map_err(Fault::NotMigrated)?;
    connection.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
    plan_queries_once(&connection)?;
    Ok(connection)
}

/// Otherwise SQLite compiles many queries anew for every value that is bound.
fn plan_queries_once(connection: &Connection) -> rusqlite::Result<()> {
    connection.set_prepared_statement_cache_capacity(STATEMENTS);
    connection.set_db_config(SQLITE_DBCONFIG_ENABLE_QPSG, true).map(drop)
}

/// Makes the file if need be, and keeps other users out of it.
pub(super) fn private_file(path: &Path) -> io::Result<()> {
    let file = fs::File::options().create(true).append(true).mode(0o600).open(path)?;
    // Some file systems have one mode for all their files.
    file.set_permissions(fs::Permissions::from_mode(0o600)).ok();
    Ok(())
}

/// Only reads. Returns the ledger's format, which is 0 for a new one.
fn examine(connection: &Connection, known: usize) -> Result<usize, Fault> {
    let number = |sql| connection.query_row(sql, [], |row| row.get::<_, u32>(0));
    let found = number("PRAGMA user_version")? as usize;
    if found > known {
        return Err(Fault::Newer { found, known });
    }
    if number("SELECT count(*) FROM sqlite_schema")? > 0 && found == 0 {
        return Err(Fault::Damaged("it is some other database".to_owned()));
    }
    if found < known || number("PRAGMA page_count")? <= LARGEST_FULLY_CHECKED {
        let verdict: String = connection.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
        if verdict != "ok"
            && let Some(finding) = verdict.lines().last()
        {
            return Err(Fault::Damaged(finding.to_owned()));
        }
    }
    Ok(found)
}

fn backup_path(ledger: &Path, format: usize) -> PathBuf {
    ledger.with_extension(format!("format-{format}.sqlite"))
}

/// The backup appears whole or not at all.
fn back_up(connection: &Connection, backup: &Path) -> io::Result<()> {
    let unfinished = backup.with_extension("part");
    fs::remove_file(&unfinished).ok();
    private_file(&unfinished)?;
    let copied =
        connection.execute("VACUUM INTO CAST(? AS TEXT)", [unfinished.as_os_str().as_encoded_bytes()]);
    let outcome = copied.map_err(io::Error::other).and_then(|_| fs::rename(&unfinished, backup));
    outcome.inspect_err(|_| drop(fs::remove_file(&unfinished)))
}

#[cfg(test)]
mod tests {
    use super::*;

    const FIRST: M = M::up("CREATE TABLE notes (text TEXT); INSERT INTO notes VALUES ('old')");
    const SECOND: M = M::up("UPDATE notes SET text = 'new'");

    fn note_in(path: &Path) -> String {
        Connection::open(path).unwrap().query_row("SELECT text FROM notes", [], |row| row.get(0)).unwrap()
    }

    fn connect(path: &Path, migrations: &[M]) -> Result<Connection, Fault> {
        super::connect(path, migrations, Locking::Normal)
    }

    #[test]
    fn a_commit_is_flushed_through_the_drives_cache() {
        let folder = tempfile::tempdir().unwrap();
        let connection = connect(&folder.path().join("ledger.sqlite"), &[FIRST]).unwrap();
        assert_eq!(connection.pragma_query_value(None, "fullfsync", |row| row.get(0)), Ok(true));
    }

    #[test]
    fn a_log_from_an_earlier_time_is_named_as_all_that_is_wrong() {
        let folder = tempfile::tempdir().unwrap();
        let [path, log] = ["led?ger", "led?ger-wal"].map(|name| folder.path().join(name));
        let store = |text: &str| {
            let mut ledger = Ledger::open(&path).unwrap();
            ledger.keep(crate::Kept::Site, &text).unwrap();
            fs::read(&log).unwrap()
        };
        store(&"long".repeat(9000));
        let earlier = store("short");
        store(&"longer".repeat(90_000));
        Connection::open(&path).unwrap().execute_batch("VACUUM").unwrap();
        fs::write(&log, earlier).unwrap();
        assert!(Ledger::open(&path).err().unwrap().next.contains("Move its -wal file away"));
        fs::remove_file(&log).unwrap();
        assert!(Ledger::open(&path).unwrap().kept::<String>(crate::Kept::Site).unwrap().is_some());
    }

    #[test]
    fn a_notice_of_format_3_still_belongs_to_its_request() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("ledger.sqlite");
        let insert = r#"
            INSERT INTO messages (id, kind, sender, receiver, sent_at, state, on_its_way, open, approved, typed, body, notice)
            SELECT 'm-' || key, 'note', 'person', 'person', 0, '', 0, 0, 0, 0, '', json_quote(value)
            FROM json_each('[{"nudge": "m-a"}, {"unanswered": "m-b"}, "catch_up"]')"#;
        connect(&path, &MIGRATIONS[..3]).unwrap().execute_batch(insert).unwrap();
        let query = "SELECT json_group_array(notice_about) FROM messages";
        let about = connect(&path, MIGRATIONS).unwrap().query_row(query, [], |row| row.get::<_, String>(0));
        assert_eq!(about.unwrap(), r#"["m-a","m-b",null]"#);
    }

    #[test]
    fn a_migration_happens_only_once_there_is_a_backup() {
        let folder = tempfile::tempdir().unwrap();
        let ledger = folder.path().join("ledger.sqlite");
        let backup = backup_path(&ledger, 1);
        // As after a crash, all of it is still in the write-ahead log.
        connect(&ledger, &[FIRST]).unwrap().set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true).unwrap();
        assert!(!backup_path(&ledger, 0).exists() && !backup.exists());

        fs::create_dir(&backup).unwrap();
        assert!(matches!(connect(&ledger, &[FIRST, SECOND]), Err(Fault::NoBackup(_))));
        fs::remove_dir(&backup).unwrap();
        let broken = M::up("DELETE FROM notes; NONSENSE");
        assert!(matches!(connect(&ledger, &[FIRST, broken]), Err(Fault::NotMigrated(_))));
        assert_eq!([note_in(&backup), note_in(&ledger)], ["old", "old"]);

        connect(&ledger, &[FIRST, SECOND]).unwrap();
        assert_eq!([note_in(&backup), note_in(&ledger)], ["old", "new"]);
        connect(&backup, &[FIRST]).expect("the older Tieline can use the backup");
    }
}
