//! Noticing that another file's bytes were copied over the open database. Its log would be folded into those, and
//! leave a ledger that is half a backup and passes for the latest.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::SystemTime;

use rusqlite::{Connection, OpenFlags};

use super::{Kept, Ledger};

/// What the database file held by itself, when it was last written.
#[derive(Default)]
pub(super) struct Stamp {
    /// A file that takes its name is not the one that SQLite has open, and others notice that.
    inode: Option<u64>,
    written_at: Option<SystemTime>,
    /// None if the file cannot be read alone, as after a fold that a reader has held up.
    count: Option<u64>,
    is_replaced: bool,
}

/// It takes no lock, and does not read the log.
pub(super) fn open_without_log(path: &Path) -> rusqlite::Result<Connection> {
    let escaped: String =
        path.as_os_str().as_encoded_bytes().iter().map(|byte| format!("%{byte:02x}")).collect();
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    Connection::open_with_flags(format!("file:{escaped}?immutable=1"), flags)
}

impl Ledger {
    /// Folding the log only ever raises the count in the file. A backup that came with its own log is read as one.
    pub(super) fn is_overwritten(&mut self) -> bool {
        let before = self.stamp.count;
        if !self.stamp.is_replaced && self.renew_stamp() {
            match before.map(|before| (before, self.stamp.count)) {
                Some((before, Some(count))) if count < before => {
                    self.stamp.is_replaced = !self.is_restored_backup().unwrap_or(false);
                }
                Some((_, None)) => self.is_damaged = true,
                _ => {}
            }
        }
        self.stamp.is_replaced
    }

    /// Call it after writing to the file. Returns whether that had changed.
    pub(super) fn renew_stamp(&mut self) -> bool {
        let Some(path) = self.path().map(Path::to_owned) else { return false };
        let Ok(file) = fs::metadata(&path) else { return false };
        let written_at = file.modified().ok();
        if *self.stamp.inode.get_or_insert(file.ino()) != file.ino() || written_at == self.stamp.written_at {
            return false;
        }
        let query = "SELECT coalesce((SELECT CAST(value AS INTEGER) FROM kept WHERE name = ?), 0)";
        let count = open_without_log(&path)
            .and_then(|alone| alone.query_row(query, [Kept::Runs.to_string()], |row| row.get::<_, i64>(0)));
        (self.stamp.written_at, self.stamp.count) = (written_at, count.ok().map(i64::cast_unsigned));
        true
    }

    /// The next hub then finds the backup alone, as if it had been restored with no hub running.
    pub(super) fn set_log_aside(&self) {
        if let Some(log) = self.log_path() {
            fs::rename(&log, log.with_added_extension("replaced")).ok();
        }
    }
}
