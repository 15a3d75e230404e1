//! Remembers the private files of each project in which an agent runs. Git's rules go by paths, so they lose a file that
//! is moved, and they may be lost themselves. The inventory knows it by its inode, and a copy of it by its lines.

mod lines;
mod schedule;
mod taking;

use std::collections::{HashMap, HashSet};
use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use tieline_agents::as_shown;

use self::lines::{Lines, Text};
pub(crate) use self::schedule::Schedule;
use crate::Home;

/// The private files of all of a home's projects, since a file may be moved from one to another.
#[derive(Clone, Debug, Default)]
pub struct Inventory {
    entries: HashMap<FileId, Entry>,
}

/// It outlasts a move and an edit in place. A device's number does not outlast a reboot, and an inode's is used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct FileId(u64, SystemTime);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Entry {
    id: FileId,
    path: String,
    /// Otherwise it is private for another reason, such as its name.
    pub is_ignored: bool,
    /// When it was last seen to be private.
    pub seen: SystemTime,
    /// When it had been written, as its lines were taken.
    written: SystemTime,
    lines: Lines,
}

impl Inventory {
    /// What is missing or damaged is taken again with an agent's next turn.
    pub fn load(home: &Home) -> Self {
        let files = home.inventories().read_dir().into_iter().flatten().flatten();
        let mut entries: Vec<Entry> = files.flat_map(|file| read(&file.path())).collect();
        entries.sort_by_key(|it| it.seen);
        Self { entries: entries.into_iter().map(|it| (it.id, it)).collect() }
    }

    /// What is known of this very file, wherever it lay.
    pub(super) fn entry_of(&self, file: &Path) -> Option<&Entry> {
        self.entries.get(&FileId::of(&file.symlink_metadata().ok()?)?)
    }

    /// The files below these folders that can be known by their lines. Other projects have boilerplate in common.
    pub(super) fn with_lines(&self, folders: &[&Path]) -> Vec<&Entry> {
        let folders: Vec<_> = folders.iter().map(|it| it.to_string_lossy()).collect();
        let is_inside = |entry: &Entry| folders.iter().any(|it| Path::new(&entry.path).starts_with(&**it));
        self.entries.values().filter(|it| !it.lines.is_empty() && is_inside(it)).collect()
    }
}

impl FileId {
    fn of(metadata: &Metadata) -> Option<Self> {
        let born = metadata.created().or(metadata.modified()).ok().filter(|_| metadata.is_file())?;
        Some(Self(metadata.ino(), born))
    }
}

impl Entry {
    pub fn lay_at(&self, path: &Path) -> bool {
        self.path == path.to_string_lossy()
    }
}

/// The lines that these bytes share with each of the entries of which they hold the greater part.
pub(super) fn lines_from<'a>(entries: impl Iterator<Item = &'a Entry>, bytes: &[u8]) -> HashSet<String> {
    let text = as_shown(bytes);
    let text = Text::new(&text);
    entries.flat_map(|entry| entry.lines.mostly_in(&text)).map(str::to_owned).collect()
}

fn read(file: &Path) -> Vec<Entry> {
    fs::read(file).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
}

fn file_for(home: &Home, project: &Path) -> PathBuf {
    home.inventories().join(&blake3::hash(project.as_os_str().as_encoded_bytes()).to_hex()[..16])
}
