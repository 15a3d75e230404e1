//! What is stored of one repository's private files.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::fs::{self, DirBuilder, File, Metadata};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::lines::Lines;
use crate::artifact::source_code::is_log;
use crate::private::write_whole;
use crate::provenance::times::written_at;

/// How long a file is remembered once it is gone, or private no longer.
const MEMORY: Duration = Duration::from_hours(30 * 24);
/// Of those files. A build leaves new ones each time.
const MOST_REMEMBERED: usize = 10_000;
/// How many files have their lines kept, of those that are there and again of those that are gone.
pub(super) const MOST_WITH_LINES: usize = 1000;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct List {
    pub entries: Vec<Entry>,
    pub damaged_at: Option<SystemTime>,
}

/// It outlasts a move and an edit in place. A device's number does not outlast a reboot, and an inode's is used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) struct FileId(u64, SystemTime);

/// A private file, or a folder that git ignores whole.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(in crate::artifact) struct Entry {
    pub(super) id: FileId,
    pub(super) path: String,
    pub(super) written: SystemTime,
    pub(super) lines: Lines,
    pub length: u64,
    /// Otherwise it is private for another reason, such as its name.
    pub is_ignored: bool,
    /// A build or an editor made it from one of the project's own files.
    pub(super) is_copy: bool,
    pub gone_at: Option<SystemTime>,
}

impl FileId {
    pub fn of(metadata: &Metadata) -> Option<Self> {
        let born = metadata.created().or(metadata.modified()).ok().filter(|_| !metadata.is_symlink())?;
        Some(Self(metadata.ino(), born))
    }
}

impl Entry {
    /// What a file held before it was written over. No file has its id.
    pub(super) fn into_former_version(self) -> Self {
        Self { id: FileId(!self.id.0, self.written), ..self }
    }

    pub fn is_log(&self) -> bool {
        is_log(self.path.as_ref())
    }

    pub fn lay_at(&self, path: &Path) -> bool {
        self.path == path.to_string_lossy()
    }

    /// The file, which is this one, holds nothing but what one of the project's own did.
    pub fn is_still_a_copy(&self, file: &Path) -> bool {
        self.is_copy && written_at(file) == Some(self.written)
    }
}

impl List {
    pub fn name_for(root: &Path) -> PathBuf {
        blake3::hash(root.as_os_str().as_encoded_bytes()).to_hex()[..16].into()
    }

    pub fn read(file: &Path) -> Self {
        let damaged = |_| Self { entries: Vec::new(), damaged_at: Some(SystemTime::now()) };
        match fs::read(file) {
            // A sandbox may hide it.
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::PermissionDenied) => {
                Self::default()
            }
            read => serde_json::from_slice(&read.unwrap_or_default()).unwrap_or_else(damaged),
        }
    }

    /// `present` gets the entries by their ids, and takes out those that are still there.
    pub fn renewed(self, present: impl FnOnce(&mut HashMap<FileId, Entry>) -> Vec<Entry>) -> Self {
        let mut known = self.entries.into_iter().map(|it| (it.id, it)).collect();
        let mut entries = present(&mut known);
        let mut gone: Vec<Entry> = known.into_values().collect();
        let now = SystemTime::now();
        gone.retain_mut(|it| !is_forgotten(*it.gone_at.get_or_insert(now)));
        gone.sort_by_key(|it| Reverse((!it.lines.is_empty(), it.gone_at, it.id)));
        gone.truncate(MOST_REMEMBERED);
        gone.iter_mut().skip(MOST_WITH_LINES).for_each(|it| it.lines = Lines::default());
        entries.extend(gone);
        Self { entries, damaged_at: self.damaged_at.filter(|&it| !is_forgotten(it)) }
    }

    /// It also deletes the lists beside it that nobody has renewed for long.
    pub fn write(&self, file: &Path) -> io::Result<()> {
        if self.entries.is_empty() && !file.exists() {
            return Ok(());
        }
        let bytes = serde_json::to_vec(self)?;
        if fs::read(file).is_ok_and(|stored| stored == bytes) {
            return File::open(file)?.set_modified(SystemTime::now());
        }
        let folder = file.with_file_name("");
        // Not recursively, which would bring back a home that has been deleted.
        DirBuilder::new().mode(0o700).create(&folder).ok();
        for other in folder.read_dir()?.flatten().map(|it| it.path()) {
            if written_at(&other).is_some_and(is_forgotten) {
                fs::remove_file(other).ok();
            }
        }
        write_whole(file, &bytes)
    }
}

fn is_forgotten(time: SystemTime) -> bool {
    time.elapsed().is_ok_and(|age| age > MEMORY)
}
