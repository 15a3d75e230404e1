//! Telling a restored backup from the ledger that was last in use. Both the ledger and a file beside it hold a
//! count, which grows as the ledger is used. The ledger counts first, so only a backup is ever behind the file.
//!
//! A backup may hold that file too. So the count is its name, and a backup that is copied over the folder leaves the
//! later one there. It holds its own time of birth, which tells it from a copy that has taken its place.

use std::fs::{self, DirBuilder};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

use super::opening::private_file;
use super::{Kept, Ledger, Result};

/// Counting every commit would add a page to each, and nobody makes a backup and kills the hub within this time.
const COUNT_EVERY_MILLIS: u64 = 1000;

pub(super) struct Record {
    folder: PathBuf,
    /// Once this run has made it.
    file: Option<PathBuf>,
    /// A ledger with a lower count than this is a backup.
    count: u64,
    counted_at: i64,
}

/// Its name keeps it out of a backup that is made with `cp ledger*`.
pub(super) fn folder_beside(ledger: &Path) -> PathBuf {
    ledger.with_file_name("count")
}

fn counts_in(folder: &Path) -> impl Iterator<Item = (u64, PathBuf)> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| Some((entry.file_name().to_str()?.parse().ok()?, entry.path())))
}

/// A copy keeps its time of birth on macOS. Elsewhere it is the inode's number that may change by itself.
fn birth_of(file: &Path) -> Option<String> {
    let metadata = file.metadata().ok()?;
    let inode = if cfg!(target_os = "macos") { metadata.ino() } else { 0 };
    let time = metadata.created().ok()?.duration_since(std::time::UNIX_EPOCH).ok()?;
    Some(format!("{} {inode}\n", time.as_nanos()))
}

/// One that a crash has left unwritten says nothing.
fn is_copy(file: &Path) -> bool {
    let recorded = fs::read_to_string(file).ok().filter(|text| text.ends_with('\n'));
    recorded.zip(birth_of(file)).is_some_and(|(recorded, birth)| recorded != birth)
}

impl Ledger {
    pub(super) fn with_run_count(mut self, ledger: &Path) -> Self {
        let folder = folder_beside(ledger);
        let count = match counts_in(&folder).max() {
            Some((count, file)) if is_copy(&file) => {
                count.max(self.kept(Kept::Runs).ok().flatten().unwrap_or(0)) + 1
            }
            Some((count, _)) => count,
            None => 0,
        };
        self.runs = Some(Record { folder, file: None, count, counted_at: 0 });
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

    /// For a change that may take access away. If the disk lost it unnoticed, that access would be back.
    pub(super) fn count_next_commit(&mut self) {
        self.runs.iter_mut().for_each(|record| record.counted_at = i64::MIN);
    }

    /// Call it once the ledger's own count is on disk.
    pub(super) fn record_count(&mut self, count: u64) -> io::Result<()> {
        let Some(record) = &mut self.runs else { return Ok(()) };
        record.counted_at = self.now;
        record.count = count;
        let file = record.folder.join(count.to_string());
        let former = record.file.replace(file.clone());
        if former.is_some_and(|former| fs::rename(former, &file).is_ok()) {
            return Ok(());
        }
        DirBuilder::new().recursive(true).mode(0o700).create(&record.folder)?;
        private_file(&file)?;
        let mut others = counts_in(&record.folder).filter(|(other, _)| *other != count);
        others.try_for_each(|(_, other)| fs::remove_file(other))?;
        fs::write(&file, birth_of(&file).unwrap_or_default())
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
    pub(super) fn count_run(&mut self) {
        if !self.is_in_transaction()
            && let Ok(Some(count)) = self.count()
        {
            self.record_count(count).ok();
        }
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

        // Both names lead to the same count.
        assert!(Ledger::open(&backup).unwrap().is_restored_backup().unwrap());
        assert!(!Ledger::open(&path).unwrap().is_restored_backup().unwrap());
    }

    #[test]
    fn a_revocation_is_counted_however_soon_it_follows_the_last_count() {
        let folder = tempfile::tempdir().unwrap();
        let [path, backup] = ["ledger.sqlite", "ledger.backup"].map(|name| folder.path().join(name));
        let mut ledger = Ledger::open(&path).unwrap();
        ledger.run("VACUUM INTO ?", [backup.to_str()]).unwrap();

        ledger.set_time(1);
        ledger.begin(false).unwrap();
        ledger.remove_device("d-bfpaetxy".parse().unwrap()).unwrap();
        ledger.commit().unwrap();
        std::mem::forget(ledger);
        assert!(Ledger::open(&backup).unwrap().is_restored_backup().unwrap());
    }
}
