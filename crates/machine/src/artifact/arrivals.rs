//! Finds the files that were not written where they lie. Nothing records where such a file came from, so it may
//! have been private there.

use std::collections::{HashMap, HashSet};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use tieline_core::Refusal;

use super::source_code::is_source;
use crate::git::{self, Repository};
use crate::provenance::times::{arrived_at, changed_at};

/// Those of the files that were moved or restored, alone or with a folder, unless they are source code or were committed
/// at another path. `committed` gives each committed file's blob.
pub(super) fn find<'a>(
    repository: &Repository,
    committed: &HashMap<PathBuf, String>,
    files: &[&'a Path],
) -> Result<Vec<&'a Path>, Refusal> {
    // Before the first commit, all of a project that was unpacked or copied would count.
    if files.is_empty() || committed.is_empty() {
        return Ok(Vec::new());
    }
    let old: HashSet<&Path> = committed.keys().flat_map(|file| file.ancestors().skip(1)).collect();
    let has_arrived = |file: &Path| {
        let new_places = file.ancestors().take_while(|it| !old.contains(it));
        new_places.filter_map(arrived_at).any(|moved| changed_at(file) <= Some(moved))
    };
    let mut arrived: Vec<&Path> = files
        .iter()
        .copied()
        .filter(|file| has_arrived(file) && is_plain(file) && !is_source(file))
        .collect();
    if arrived.is_empty() {
        return Ok(arrived);
    }
    let gone: HashSet<_> = committed.keys().filter(|it| !it.exists()).map(|it| it.file_name()).collect();
    arrived.retain(|file| !gone.contains(&file.file_name()));

    let known = with_blob_among(repository, &arrived, &committed.values().map(String::as_str).collect())?;
    arrived.retain(|file| !known.contains(file));
    Ok(arrived)
}

/// Those of the files that hold the bytes of one of these blobs.
pub(super) fn with_blob_among<'a>(
    repository: &Repository,
    files: &[&'a Path],
    blobs: &HashSet<&str>,
) -> Result<HashSet<&'a Path>, Refusal> {
    let files: Vec<&Path> =
        files.iter().copied().filter(|file| !blobs.is_empty() && is_plain(file)).collect();
    let mut found = HashSet::new();
    for files in files.chunks(git::PATHS_AT_ONCE) {
        let own = git::line(repository.git(&["hash-object", "--no-filters", "--"]).args(files))?;
        found
            .extend(files.iter().zip(own.lines()).filter(|(_, it)| blobs.contains(it)).map(|(file, _)| file));
    }
    Ok(found)
}

/// A symlink shows only a name. Making a hard link stamps a file as a move does, and such a file is refused anyway.
fn is_plain(file: &Path) -> bool {
    file.symlink_metadata().is_ok_and(|it| it.is_file() && it.nlink() == 1)
}
