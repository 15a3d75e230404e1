//! Folding SQLite's write-ahead log into the database. SQLite checks the log's sums only as it opens it, and would
//! copy one that the disk has damaged since over pages that are sound.

use std::fs::File;
use std::io::{self, BufReader, ErrorKind, Read, Seek};
use std::os::unix::fs::FileExt;

use rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE;

use super::Ledger;

/// In bytes, by SQLite's file format.
pub(super) const LOG_HEADER: usize = 32;
pub(super) const FRAME_HEADER: usize = 24;
/// With the last bit set, the sums are of big-endian words.
const MAGIC: u32 = 0x377f_0682;
/// As SQLite does by itself.
const FOLD_EVERY_FRAMES: u32 = 1000;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The file that SQLite has open, even if another has since taken its name.
pub(super) struct Log {
    file: File,
    frames_at_last_look: u32,
}

impl Ledger {
    /// Call it whenever SQLite has made a new log.
    pub(super) fn take_over_log(&mut self) -> Result<()> {
        let Some(log) = self.log_path() else { return Ok(()) };
        self.connection.query_row("PRAGMA user_version", [], |_| Ok(()))?;
        self.log = Some(Log { file: File::open(log)?, frames_at_last_look: 0 });
        Ok(self.connection.pragma_update(None, "wal_autocheckpoint", 0)?)
    }

    pub(super) fn committed_frames(&self) -> rusqlite::Result<u32> {
        // The count is negative where there is no log.
        self.connection.query_row("PRAGMA wal_checkpoint(NOOP)", [], |row| row.get(1))
    }

    /// It reads a few bytes, so it can be asked often.
    pub(super) fn has_log_lost_its_start(&self) -> bool {
        let mut magic = [0; 4];
        self.log.as_ref().is_some_and(|log| log.file.read_exact_at(&mut magic, 0).is_ok())
            && u32::from_be_bytes(magic) & !1 != MAGIC
            // SQLite passes over one that was so when it was opened, and writes it anew.
            && self.committed_frames().is_ok_and(|frames| frames > 0)
    }

    pub(super) fn fold_log_if_due(&mut self) -> Result<()> {
        let frames = self.committed_frames()?;
        let Some(log) = &mut self.log else { return Ok(()) };
        // A reader may keep the log from starting over, and it is not read again at every commit then.
        let before = std::mem::replace(&mut log.frames_at_last_look, frames);
        let before = if before <= frames { before } else { 0 };
        if before / FOLD_EVERY_FRAMES < frames / FOLD_EVERY_FRAMES {
            self.fold_log("PASSIVE")
        } else {
            Ok(())
        }
    }

    pub(super) fn fold_log(&mut self, mode: &str) -> Result<()> {
        if self.is_log_sound()? {
            let folded = self.connection.execute_batch(&format!("PRAGMA wal_checkpoint({mode})"));
            self.renew_stamp();
            folded?;
        } else {
            self.is_damaged = true;
        }
        Ok(())
    }

    /// Closing would fold it. A damaged one that is left still gives all its commits up to the damage.
    pub(super) fn keep_log_at_closing(&self) {
        self.connection.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true).ok();
    }

    pub(super) fn is_log_sound(&self) -> Result<bool> {
        let Some(Log { file, .. }) = &self.log else { return Ok(true) };
        match self.committed_frames()? {
            0 => Ok(true),
            frames => match has_right_sums(file, frames, self.pragma("page_size")?.try_into()?) {
                Err(error) if error.kind() == ErrorKind::UnexpectedEof => Ok(false),
                outcome => Ok(outcome?),
            },
        }
    }
}

/// Each frame holds a running sum of the header and of all frames up to its own.
fn has_right_sums(mut file: &File, frames: u32, page_size: usize) -> io::Result<bool> {
    file.rewind()?;
    let mut file = BufReader::with_capacity(1 << 16, file);
    let mut header = [0; LOG_HEADER];
    file.read_exact(&mut header)?;
    let magic = u32::from_be_bytes(header.as_chunks().0[0]);
    let word = |bytes| if magic & 1 == 1 { u32::from_be_bytes(bytes) } else { u32::from_le_bytes(bytes) };
    let add = |sum: [u32; 2], bytes: &[u8]| {
        bytes.as_chunks().0.as_chunks().0.iter().fold(sum, |[first, second], &[one, other]| {
            let first = first.wrapping_add(word(one)).wrapping_add(second);
            [first, second.wrapping_add(word(other)).wrapping_add(first)]
        })
    };
    let is_stored = |sum: [u32; 2], stored: &[u8]| sum.map(u32::to_be_bytes).as_flattened() == stored;

    let mut sum = add([0; 2], &header[..24]);
    let mut is_right = magic & !1 == MAGIC && is_stored(sum, &header[24..]);
    let mut frame = vec![0; FRAME_HEADER + page_size];
    for _ in 0..frames {
        file.read_exact(&mut frame)?;
        sum = add(add(sum, &frame[..8]), &frame[FRAME_HEADER..]);
        is_right &= is_stored(sum, &frame[16..FRAME_HEADER]);
    }
    Ok(is_right)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::Kept;

    fn store(ledger: &mut Ledger, name: Kept, text: &str) {
        ledger.begin(false).unwrap();
        ledger.keep(name, &text).unwrap();
        ledger.commit().unwrap();
    }

    #[test]
    fn a_sound_log_is_folded_as_it_grows_and_at_the_end() {
        let folder = tempfile::tempdir().unwrap();
        let mut ledger = Ledger::open(&folder.path().join("ledger")).unwrap();
        for letter in "abcdefghijkl".chars() {
            store(&mut ledger, Kept::Site, &letter.to_string().repeat(1 << 20));
        }
        assert!(!ledger.is_damaged() && ledger.committed_frames().unwrap() < 2 * FOLD_EVERY_FRAMES);
        drop(ledger);
        assert!(!folder.path().join("ledger-wal").exists());
    }

    #[test]
    fn no_log_is_folded_into_a_backup_that_was_copied_over_the_open_database() {
        for goes_on in [false, true] {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join("ledger");
            store(&mut Ledger::open(&path).unwrap(), Kept::Site, "old");
            let backup = fs::read(&path).unwrap();
            store(&mut Ledger::open(&path).unwrap(), Kept::Site, "new");
            let mut ledger = Ledger::open(&path).unwrap();
            store(&mut ledger, Kept::Positions, "newer");
            fs::write(&path, backup).unwrap();
            File::open(&path).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
            assert!(!goes_on || matches!(ledger.begin(false), Err(crate::Error::Overwritten)));
            drop(ledger);

            let ledger = Ledger::open(&path).unwrap();
            assert!(ledger.is_restored_backup().unwrap());
            assert_eq!(ledger.kept(Kept::Site).unwrap(), Some("old".to_owned()));
        }
    }

    #[test]
    fn a_damaged_log_is_never_folded_into_a_sound_database() {
        let mishaps: [fn(&mut Vec<u8>); 3] = [Vec::clear, |log| log.fill(0), |log| log[5000..9000].fill(7)];
        for (mishap, later) in mishaps.into_iter().flat_map(|it| [(it, 1), (it, 5 << 20)]) {
            let folder = tempfile::tempdir().unwrap();
            let [path, log] = ["ledger", "ledger-wal"].map(|name| folder.path().join(name));
            store(&mut Ledger::open(&path).unwrap(), Kept::Site, "old");
            let mut ledger = Ledger::open(&path).unwrap();
            store(&mut ledger, Kept::Positions, &"new".repeat(9000));
            let mut bytes = fs::read(&log).unwrap();
            mishap(&mut bytes);
            fs::write(&log, bytes).unwrap();
            store(&mut ledger, Kept::Trusted, &"x".repeat(later));
            drop(ledger);

            let ledger = Ledger::open(&path).unwrap();
            assert_eq!(ledger.kept(Kept::Site).unwrap(), Some("old".to_owned()));
            assert!(ledger.is_restored_backup().unwrap());
        }
    }
}
