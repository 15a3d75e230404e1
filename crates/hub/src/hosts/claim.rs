//! Keeps two hubs of one computer from using the same outpost. They would cut each other off, and split its sends.

use std::fs::{self, File, TryLockError};
use std::path::PathBuf;

use rustix::fs::{Mode, OFlags};

pub struct Claim {
    path: PathBuf,
    held: Option<File>,
}

impl Claim {
    pub fn new(path: PathBuf) -> Self {
        Self { path, held: None }
    }

    /// Returns false only if another hub has it. A lock that cannot be made is no reason to give up a host.
    pub fn take(&mut self) -> bool {
        // A sandboxed agent may write to that folder, and could plant a link.
        let flags = OFlags::RDWR | OFlags::CREATE | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        let open = || rustix::fs::open(&self.path, flags, Mode::RUSR | Mode::WUSR).map(File::from);
        let Some(Ok(file)) = self.held.is_none().then(open) else { return true };
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => return false,
            outcome => self.held = outcome.ok().map(|()| file),
        }
        true
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        if self.held.is_some() {
            fs::remove_file(&self.path).ok();
        }
    }
}
