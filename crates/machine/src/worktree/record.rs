//! The record of the files that were copied into a worktree and those that its set-up made. It lies beside the folder,
//! where no sandboxed agent can write, and a spare lies in the worktree's git folder.

use std::collections::{BTreeSet, HashSet};
use std::fs::{self, Metadata};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use ignore::WalkBuilder;
use serde::{Deserialize, Serialize};
use tieline_core::Refusal;
use tieline_protocol::Bytes;

use crate::git::{Repository, entries, failed, listing, shown};
use crate::private::write_whole;
use crate::provenance::times::change_time;

const SPARE: &str = "TIELINE_COPIES";

#[derive(Serialize, Deserialize)]
pub(super) struct Record {
    /// Each path is ended by a zero byte, as git lists them.
    copied: Bytes,
    /// The fingerprints of the files that the set-up left, apart from those that are as git checked them out.
    made: HashSet<u64>,
}

impl Record {
    pub fn new(copied: &BTreeSet<PathBuf>) -> Self {
        Self { copied: Bytes(listing(copied)), made: HashSet::new() }
    }

    /// There is none if both are missing or damaged.
    pub fn read(tree: &Repository) -> Result<Option<Self>, Refusal> {
        let read = |file: PathBuf| match fs::read(&file) {
            Ok(bytes) => Ok(serde_json::from_slice(&bytes).ok()),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(Refusal::io(shown(file), error)),
        };
        match read(file_beside(&tree.root))? {
            None => read(tree.own.join(SPARE)),
            found => Ok(found),
        }
    }

    pub fn write(&self, tree: &Repository) -> Result<(), Refusal> {
        let bytes = serde_json::to_vec(self).map_err(failed)?;
        let files = [file_beside(&tree.root), tree.own.join(SPARE)];
        files.iter().try_for_each(|file| write_whole(file, &bytes)).map_err(failed)
    }

    pub fn remove(folder: &Path) {
        fs::remove_file(file_beside(folder)).ok();
    }

    /// Takes every file in the folder but those that are `unchanged`. One that cannot be read will count as work.
    pub fn list_made(&mut self, folder: &Path, unchanged: &BTreeSet<PathBuf>) {
        let all = WalkBuilder::new(folder).standard_filters(false).build().flatten();
        let made = all.filter_map(|entry| {
            let path = entry.path().strip_prefix(folder).ok().filter(|path| !unchanged.contains(*path))?;
            Some(fingerprint(path, &entry.metadata().ok().filter(|it| !it.is_dir())?))
        });
        self.made = made.collect();
    }

    pub fn copied(&self) -> BTreeSet<PathBuf> {
        entries(&self.copied.0).map(PathBuf::from).collect()
    }

    /// The set-up left a file at this path of the worktree, and nobody has touched it since.
    pub fn is_from_setup(&self, folder: &Path, path: &Path) -> bool {
        folder.join(path).symlink_metadata().is_ok_and(|it| self.made.contains(&fingerprint(path, &it)))
    }
}

/// The path counts, since a file's time stays as it was when its folder is moved.
fn fingerprint(path: &Path, metadata: &Metadata) -> u64 {
    let changed = change_time(metadata).duration_since(UNIX_EPOCH).unwrap_or_default();
    let mut hasher = blake3::Hasher::new();
    hasher.update(&changed.as_secs().to_le_bytes()).update(&u64::from(changed.subsec_nanos()).to_le_bytes());
    hasher.update(&metadata.len().to_le_bytes()).update(path.as_os_str().as_encoded_bytes());
    u64::from_le_bytes(*hasher.finalize().as_bytes().first_chunk().expect("a hash has 32 bytes"))
}

fn file_beside(folder: &Path) -> PathBuf {
    folder.with_added_extension("copies")
}
