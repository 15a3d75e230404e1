//! Reads a contract or a file of settings, whatever has been put in the file's place.

use std::path::{Path, PathBuf};
use std::{fs, io};

/// Hundreds of times a contract, and room for an agent's list of every project that it has seen.
const TEXT_BYTES: u64 = 4 << 20;

pub fn read_text(file: &Path) -> io::Result<String> {
    io::read_to_string(&*read_bytes(file)?)
}

/// The lines as an editor shows them, however the file was saved. Without its zeros, UTF-16 that has
/// no byte order mark reads as text too.
pub fn as_shown(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.replace('\0', "").replace("\r\n", "\n").replace('\r', "\n")
}

/// A text file whose blocks never reached the disk reads as zeros. No encoding of text has four in a row.
pub fn is_zeroed(bytes: &[u8]) -> bool {
    bytes.windows(bytes.len().clamp(1, 4)).any(|run| run.iter().all(|&byte| byte == 0))
}

/// Of the files that match a glob. A resumed conversation may have left a stub beside its file.
pub(crate) fn largest(pattern: &str) -> Option<PathBuf> {
    glob::glob(pattern).ok()?.flatten().max_by_key(|file| file.metadata().map_or(0, |it| it.len()))
}

/// A pipe would never end, and a huge file would fill the memory.
pub(crate) fn read_bytes(file: &Path) -> io::Result<Vec<u8>> {
    let metadata = file.metadata()?;
    if !metadata.is_file() || metadata.len() > TEXT_BYTES {
        return Err(io::Error::other(format!("it is not a plain file of at most {} MiB", TEXT_BYTES >> 20)));
    }
    fs::read(file)
}
