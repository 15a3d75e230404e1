//! The record beside a worktree's folder, of the files that were copied into it and those that its set-up made.

use std::collections::{BTreeSet, HashSet};
use std::fs::{self, Metadata};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use ignore::WalkBuilder;
use serde::{Deserialize, Serialize};
use tieline_core::Refusal;
use tieline_protocol::Bytes;

use crate::git::{entries, failed, listing, shown};
use crate::provenance::times::change_time;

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

    /// There is none if it is missing or damaged.
    pub fn read(folder: &Path) -> Result<Option<Self>, Refusal> {
        let file = file_beside(folder);
        match fs::read(&file) {
            Ok(bytes) => Ok(serde_json::from_slice(&bytes).ok()),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(Refusal::io(shown(file), error)),
        }
    }

    pub fn write(&self, folder: &Path) -> Result<(), Refusal> {
        let bytes = serde_json::to_vec(self).map_err(failed)?;
        crate::private::write_private(&file_beside(folder), &bytes).map_err(failed)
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
    pub fn has_made(&self, path: &Path, metadata: &Metadata) -> bool {
        self.made.contains(&fingerprint(path, metadata))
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
