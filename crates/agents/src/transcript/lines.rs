//! Reads either end of a file of JSON lines.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use memchr::{memmem, memrchr_iter};
use serde::de::IgnoredAny;
use serde_json::Value;

use super::{LOOK_BYTES, LOOK_RECORDS};

/// A header can hold the whole system prompt, some tens of kilobytes.
const HEADER_BYTES: u64 = 1 << 20;

pub(super) fn first(file: &Path) -> Option<Value> {
    let mut line = Vec::new();
    BufReader::new(File::open(file).ok()?.take(HEADER_BYTES)).read_until(b'\n', &mut line).ok()?;
    serde_json::from_slice(&line).ok()
}

/// Whether a string in a record near either end of the file holds `text`.
pub(super) fn holds(file: &Path, text: &str) -> bool {
    let quoted = Value::from(text).to_string();
    let needle = &quoted.as_bytes()[1..quoted.len() - 1];
    let search = || -> io::Result<bool> {
        let file = File::open(file)?;
        let end = file.metadata()?.len().saturating_sub(LOOK_BYTES);
        let has_needle = |bytes: Vec<u8>| memmem::find(&bytes, needle).is_some();
        Ok(has_needle(read(&file, 0, HEADER_BYTES)?) || has_needle(read(&file, end, LOOK_BYTES)?))
    };
    search().unwrap_or(false)
}

/// Fewer than `length` bytes if the file ends before.
pub(super) fn read(mut file: &File, start: u64, length: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(file.metadata()?.len().saturating_sub(start).min(length) as usize);
    file.seek(SeekFrom::Start(start))?;
    file.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The last lines of a file, as far back as one look reaches.
pub(super) struct Window {
    /// What lies before this position is out of reach.
    pub start: u64,
    /// The position in the file of `bytes`.
    offset: u64,
    bytes: Vec<u8>,
    /// Where in `bytes` each line begins, and the last whole one ends.
    bounds: Vec<usize>,
}

impl Window {
    pub fn read(path: &Path) -> io::Result<Window> {
        Window::read_from(path, 0)
    }

    /// Leaves out the lines before `position`, unless the file has since become shorter than that.
    pub fn read_from(path: &Path, position: u64) -> io::Result<Window> {
        let length = path.metadata()?.len();
        let offset = length.saturating_sub(LOOK_BYTES).max(if position <= length { position } else { 0 });
        // Most readings find nothing new, and need not open the file.
        let bytes = if offset < length { read(&File::open(path)?, offset, LOOK_BYTES)? } else { Vec::new() };
        let backwards = memrchr_iter(b'\n', &bytes).map(|at| at + 1).chain([0]);
        let mut bounds: Vec<_> = backwards.take(LOOK_RECORDS + 1).collect();
        bounds.reverse();
        Ok(Window { start: offset + bounds[0] as u64, offset, bytes, bounds })
    }

    /// Where its last whole line ends.
    pub fn end(&self) -> u64 {
        self.offset + self.bounds[self.bounds.len() - 1] as u64
    }

    /// Leaves out the last line that is not JSON, and all before it.
    pub fn after_damage(mut self) -> Window {
        let is_damaged = |line: &[usize]| {
            let line = self.bytes[line[0]..line[1]].trim_ascii();
            !line.is_empty() && serde_json::from_slice::<IgnoredAny>(line).is_err()
        };
        if let Some(last) = self.bounds.windows(2).rposition(is_damaged) {
            self.bounds.drain(..=last);
            self.start = self.offset + self.bounds[0] as u64;
        }
        self
    }

    /// Each with the position of its end. A line that is cut is not JSON.
    pub fn records(&self) -> impl DoubleEndedIterator<Item = (u64, Value)> {
        self.bounds.windows(2).filter_map(|line| {
            let record = serde_json::from_slice(&self.bytes[line[0]..line[1]]).ok()?;
            Some((self.offset + line[1] as u64, record))
        })
    }
}
