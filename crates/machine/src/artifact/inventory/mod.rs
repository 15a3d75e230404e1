//! Remembers the private files of each repository in which an agent runs. Git's rules go by paths, so they lose a file
//! that is moved, and they may be lost themselves. The inventory knows it by its inode, and a copy of it by its lines.

mod lines;
mod list;
mod schedule;
mod taking;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use tieline_agents::as_shown;

pub(super) use self::lines::Share;
use self::lines::Text;
pub(super) use self::list::Entry;
use self::list::{FileId, List};
pub(crate) use self::schedule::Schedule;
use crate::Home;

/// The private files of all of a home's repositories, since a file may be moved from one to another.
#[derive(Clone, Debug, Default)]
pub struct Inventory {
    entries: HashMap<FileId, Entry>,
    ignored_paths: HashSet<String>,
    /// By the name of each list.
    damaged_at: HashMap<PathBuf, SystemTime>,
}

impl Inventory {
    pub fn load(home: &Home) -> Self {
        let mut inventory = Self::default();
        for file in home.inventories().read_dir().into_iter().flatten().flatten() {
            let List { entries, damaged_at } = List::read(&file.path());
            inventory.damaged_at.extend(damaged_at.map(|time| (file.file_name().into(), time)));
            inventory
                .ignored_paths
                .extend(entries.iter().filter(|it| it.is_ignored).map(|it| it.path.clone()));
            inventory.entries.extend(entries.into_iter().map(|it| (it.id, it)));
        }
        inventory
    }

    /// What is known of this very file or folder, wherever it lay.
    pub(super) fn entry_of(&self, path: &Path) -> Option<&Entry> {
        self.entries.get(&FileId::of(&path.symlink_metadata().ok()?)?)
    }

    /// Git has ignored a file at this path, or all that is in a folder there.
    pub(super) fn was_ignored(&self, path: &Path) -> bool {
        self.ignored_paths.contains(&*path.to_string_lossy())
    }

    /// When the repository's list was lost. What lay there by then may have been private.
    pub(super) fn damaged_at(&self, root: &Path) -> Option<SystemTime> {
        self.damaged_at.get(&List::name_for(root)).copied()
    }

    /// The files below these folders that can be known by their lines. Other projects have boilerplate in common.
    pub(super) fn with_lines(&self, folders: &[&Path]) -> Vec<&Entry> {
        let folders: Vec<_> = folders.iter().map(|it| it.to_string_lossy()).collect();
        let is_inside = |entry: &Entry| folders.iter().any(|it| Path::new(&entry.path).starts_with(&**it));
        self.entries.values().filter(|it| !it.lines.is_empty() && is_inside(it)).collect()
    }
}

/// The lines that these bytes share with each of the entries of which they hold enough.
pub(super) fn lines_from<'a>(
    entries: impl Iterator<Item = &'a Entry>,
    bytes: &[u8],
    share: Share,
) -> HashSet<String> {
    let text = as_shown(bytes);
    let text = Text::new(&text);
    entries.flat_map(|entry| entry.lines.found_in(&text, share)).map(str::to_owned).collect()
}
