//! Telling a restored backup from the ledger that was last in use. Both the ledger and a file beside it hold a
//! count, which grows as the ledger is used. The ledger counts first, so only a backup is ever behind the file.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::opening::private_file;
use super::{Kept, Ledger, Result};

/// Counting every commit would add a page to each, and nobody makes a backup and kills the hub within this time.
const COUNT_EVERY_MILLIS: u64 = 1000;

pub(super) struct Record {
    path: PathBuf,
    /// What the file held when the ledger was opened.
    count: u64,
    counted_at: i64,
}

/// Its name keeps it out of a backup that is made with `cp ledger*`.
pub(super) fn file_beside(ledger: &Path) -> PathBuf {
    ledger.with_file_name("hub.runs")
}

impl Ledger {
    pub(super) fn with_run_count(mut self, ledger: &Path) -> Self {
        let path = file_beside(ledger);
        let count = fs::read_to_string(&path).ok().and_then(|text| text.trim().parse().ok()).unwrap_or(0);
        self.runs = Some(Record { path, count, counted_at: 0 });
        self.count_run();
        self
    }

    /// It stays so, through any crash, until [`Self::accept_as_current`] is committed.
    pub fn is_restored_backup(&self) -> Result<bool> {
        Ok(self.kept(Kept::Runs)?.unwrap_or(0) < self.runs_on_record())
    }

    pub fn accept_as_current(&mut self) -> Result<()> {
        self.keep(Kept::Runs, &self.runs_on_record())
    }

    /// A hub that is killed does not close the ledger, so a backup must also fall behind during a run.
    pub(super) fn count_if_due(&mut self) -> Result<Option<u64>> {
        let is_due = |record: &Record| self.now.abs_diff(record.counted_at) >= COUNT_EVERY_MILLIS;
        if self.runs.as_ref().is_some_and(is_due) { self.count() } else { Ok(None) }
    }

    /// Call it once the ledger's own count is on disk.
    pub(super) fn record_count(&mut self, count: u64) -> io::Result<()> {
        let Some(record) = &mut self.runs else { return Ok(()) };
        record.counted_at = self.now;
        private_file(&record.path)?;
        // It is written in place and at one width, so that a crash never leaves the file empty.
        File::options().write(true).open(&record.path)?.write_all(format!("{count:<20}").as_bytes())
    }

    fn runs_on_record(&self) -> u64 {
        self.runs.as_ref().map_or(0, |record| record.count)
    }

    fn count(&mut self) -> Result<Option<u64>> {
        if self.runs.is_none() || self.is_restored_backup()? {
            return Ok(None);
        }
        let count = self.kept::<u64>(Kept::Runs)?.unwrap_or(0) + 1;
        self.keep(Kept::Runs, &count)?;
        Ok(Some(count))
    }

    /// A full disk must not keep the hub from starting or ending, so a failure is let pass.
    fn count_run(&mut self) {
        if !self.is_in_transaction()
            && let Ok(Some(count)) = self.count()
        {
            self.record_count(count).ok();
        }
    }
}

impl Drop for Ledger {
    /// A backup that was made during this run is behind from now on.
    fn drop(&mut self) {
        self.count_run();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_backup_falls_behind_even_if_the_ledger_is_never_closed() {
        let folder = tempfile::tempdir().unwrap();
        let [path, backup] = ["ledger.sqlite", "ledger.backup"].map(|name| folder.path().join(name));
        let mut ledger = Ledger::open(&path).unwrap();
        ledger.run("VACUUM INTO ?", [backup.to_str()]).unwrap();

        ledger.set_time(60_000);
        ledger.begin(false).unwrap();
        ledger.keep(Kept::Positions, &"moved").unwrap();
        ledger.commit().unwrap();
        std::mem::forget(ledger);

        // Both names lead to the same file of counts.
        assert!(Ledger::open(&backup).unwrap().is_restored_backup().unwrap());
        assert!(!Ledger::open(&path).unwrap().is_restored_backup().unwrap());
    }
}
