//! Reads a contract or a file of settings, whatever has been put in the file's place.

use std::path::Path;
use std::{fs, io};

/// Hundreds of times a contract, and room for an agent's list of every project that it has seen.
const TEXT_BYTES: u64 = 4 << 20;

/// A pipe would never end, and a huge file would fill the memory.
pub fn read_text(file: &Path) -> io::Result<String> {
    let metadata = file.metadata()?;
    if !metadata.is_file() || metadata.len() > TEXT_BYTES {
        return Err(io::Error::other(format!("it is not a plain file of at most {} MiB", TEXT_BYTES >> 20)));
    }
    fs::read_to_string(file)
}
