//! Transactions, and the savepoints inside them.

use std::fs::{self, File};

use rusqlite::TransactionState;

use super::log::{FRAME_HEADER, LOG_HEADER};
use super::{Error, Ledger, Result};

impl Ledger {
    /// With `in_memory`, no page is written before the commit, however many change.
    pub fn begin(&mut self, in_memory: bool) -> Result<()> {
        if std::mem::replace(&mut self.spills, !in_memory) == in_memory {
            self.connection.pragma_update(None, "cache_spill", !in_memory)?;
        }
        // A hub that starts on a backup deals with it. One that finds it under its hands makes way for that.
        let is_backup = self.is_restored_backup()?;
        self.was_current |= !is_backup;
        if self.is_overwritten() || (is_backup && self.was_current) {
            return Err(Error::Overwritten);
        }
        // Files that cannot be measured are in memory or gone, which others notice.
        self.is_damaged |= self.has_shrunk().unwrap_or(false) || self.has_log_lost_its_start();
        self.run("BEGIN", [])
    }

    /// The database or its log has been damaged while it was open. SQLite does not notice, and writes on.
    pub fn is_damaged(&self) -> bool {
        self.is_damaged
    }

    fn has_shrunk(&mut self) -> std::result::Result<bool, Box<dyn std::error::Error>> {
        let Some((path, log)) = self.path().zip(self.log_path()) else { return Ok(false) };
        let length = fs::metadata(path)?.len();
        let is_shorter = length < std::mem::replace(&mut self.length, length);
        // Another program may have vacuumed it, or may empty or lengthen the log between two looks.
        if is_shorter && !self.size().is_ok_and(|size| size <= length) {
            return Ok(true);
        }
        let (before, committed) = (fs::metadata(&log)?.len(), self.committed_log_length()?);
        Ok(before < committed && committed > LOG_HEADER as u64 && fs::metadata(&log)?.len() < committed)
    }

    fn size(&self) -> rusqlite::Result<u64> {
        Ok(self.pragma("page_count")? * self.pragma("page_size")?)
    }

    fn committed_log_length(&self) -> rusqlite::Result<u64> {
        let frame = FRAME_HEADER as u64 + self.pragma("page_size")?;
        Ok(LOG_HEADER as u64 + u64::from(self.committed_frames()?) * frame)
    }

    pub(super) fn pragma(&self, name: &str) -> rusqlite::Result<u64> {
        self.connection.pragma_query_value(None, name, |row| row.get::<_, u32>(0)).map(u64::from)
    }

    /// Returns once everything since [`Ledger::begin`] is on disk.
    pub fn commit(&mut self) -> Result<()> {
        let has_written = self.connection.transaction_state(None::<&str>)? == TransactionState::Write;
        let count = if has_written { self.count_if_due()? } else { None };
        self.run("COMMIT", [])?;
        // The commit stands whether or not its count is recorded, or any room comes back.
        if let Some(count) = count {
            self.record_count(count).ok();
        }
        if has_written {
            self.fold_log_if_due().ok();
        }
        self.empty_log_if_cramped().ok();
        self.renew_missing_log()
    }

    /// SQLite lets the log grow to 4 MiB and never shrinks it, which may be all the room that a disk has left.
    fn empty_log_if_cramped(&mut self) -> std::result::Result<(), Box<dyn std::error::Error>> {
        let Some((path, log)) = self.path().zip(self.log_path()) else { return Ok(()) };
        let disk = rustix::fs::statvfs(path)?;
        let room = disk.f_frsize.saturating_mul(disk.f_bavail);
        // A file system that does not know its size reports none.
        if disk.f_blocks == 0 || fs::metadata(log)?.len() <= room {
            return Ok(());
        }
        // A checkpoint that fails halfway would take the last of the room.
        if self.size()?.saturating_sub(fs::metadata(path)?.len()) <= room {
            // Another program that reads the ledger must not hold up the hub.
            let patience = u32::try_from(self.pragma("busy_timeout")?)?;
            self.connection.pragma_update(None, "busy_timeout", 0)?;
            let emptied = self.fold_log("TRUNCATE");
            self.connection.pragma_update(None, "busy_timeout", patience)?;
            emptied?;
        }
        Ok(())
    }

    /// SQLite goes on writing to a log that has been deleted, which a crash would then take with it.
    /// Leaving the mode copies the log into the database, and entering it makes a new one.
    fn renew_missing_log(&mut self) -> Result<()> {
        let Some((path, log)) = self.path().zip(self.log_path()) else { return Ok(()) };
        if !log.exists() && path.is_file() && self.is_log_sound().unwrap_or(false) {
            self.connection.execute_batch("PRAGMA journal_mode = DELETE; PRAGMA journal_mode = WAL")?;
            self.take_over_log().ok();
        }
        Ok(())
    }

    /// SQLite ends a transaction by itself after some errors.
    pub fn is_in_transaction(&self) -> bool {
        !self.connection.is_autocommit()
    }

    pub fn roll_back(&mut self) -> Result<()> {
        if self.is_in_transaction() {
            self.run("ROLLBACK", [])?;
        }
        // The transaction is undone whether or not its room comes back.
        self.trim_log().ok();
        Ok(())
    }

    /// Cuts the log after its last commit. SQLite keeps the room that a failed transaction took, and its own way
    /// to give that back is a checkpoint, which needs more room first.
    fn trim_log(&self) -> std::result::Result<(), Box<dyn std::error::Error>> {
        let Some(log) = self.log_path() else { return Ok(()) };
        let committed = self.committed_log_length()?;
        let log = File::options().write(true).open(log)?;
        if log.metadata()?.len() > committed {
            log.set_len(committed)?;
        }
        Ok(())
    }

    pub fn set_savepoint(&mut self) -> Result<()> {
        self.run("SAVEPOINT command", [])
    }

    pub fn release_savepoint(&mut self) -> Result<()> {
        self.run("RELEASE command", [])
    }

    pub fn roll_back_to_savepoint(&mut self) -> Result<()> {
        self.run("ROLLBACK TO command", [])?;
        self.release_savepoint()
    }

    /// Writes about as much as a send does, between two transactions.
    pub fn try_writing(&mut self) -> Result<()> {
        self.run("REPLACE INTO kept VALUES ('trial', hex(randomblob(16384)))", [])
    }

    /// Grows with every write, even one that is undone.
    pub fn changes(&self) -> u64 {
        self.connection.total_changes()
    }
}
