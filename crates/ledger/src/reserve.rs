//! A file that only holds room. On a full disk changes wait in memory, and it lets one more commit store them.

use std::fs;
use std::path::PathBuf;

use super::opening::private_file;
use super::{Ledger, Result};

/// In bytes. Closing a terminal changes a few pages of 4 KiB.
const SIZE: u64 = 256 << 10;

impl Ledger {
    /// For what cannot wait until a full disk has room again.
    pub fn commit_with_reserve(&mut self) -> Result<()> {
        self.reserve().map(fs::remove_file);
        self.commit()?;
        // What is left of it is taken back at once, before whatever fills the disk has it.
        self.fill_reserve().ok();
        Ok(())
    }

    /// Enough is left of it for a commit, and for a more urgent one after that.
    pub fn has_reserve(&self) -> bool {
        self.reserve().is_some_and(|file| file.metadata().is_ok_and(|it| it.len() > SIZE / 2))
    }

    /// It does not take the last of the room.
    pub fn make_reserve(&self) -> std::io::Result<()> {
        let Some(file) = self.reserve().filter(|it| !it.metadata().is_ok_and(|it| it.len() == SIZE)) else {
            return Ok(());
        };
        let disk = rustix::fs::statvfs(file.with_file_name(""))?;
        if disk.f_frsize.saturating_mul(disk.f_bavail) < 4 * SIZE {
            return Ok(());
        }
        self.fill_reserve()
    }

    fn fill_reserve(&self) -> std::io::Result<()> {
        let Some(file) = self.reserve() else { return Ok(()) };
        private_file(&file)?;
        // Zeros would take no room on a disk that compresses.
        let noise: Vec<u8> = self
            .connection
            .query_row("SELECT randomblob(?)", [SIZE as u32], |row| row.get(0))
            .map_err(std::io::Error::other)?;
        fs::write(file, noise)
    }

    fn reserve(&self) -> Option<PathBuf> {
        self.path().map(|path| path.with_file_name("reserve"))
    }
}
