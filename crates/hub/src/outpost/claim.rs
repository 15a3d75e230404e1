//! Keeps two hubs from using one outpost, as those of a state folder and its copy would. They would cut each other
//! off, and split its sends.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use tieline_machine::private::private_file;

/// Held by each bridge for as long as it runs. A hub may have several, while one of them has yet to time out.
pub struct Claim {
    _lock: File,
}

impl Claim {
    /// Returns `None` if another hub has it.
    pub fn take(path: &Path, hub: &str) -> io::Result<Option<Self>> {
        let mut file = private_file(path)?;
        if file.try_lock().is_ok() {
            file.set_len(0)?;
            file.write_all(hub.as_bytes())?;
        }
        file.lock_shared()?;
        let holder = fs::read_to_string(path)?;
        Ok((holder.is_empty() || holder == hub).then_some(Self { _lock: file }))
    }
}
