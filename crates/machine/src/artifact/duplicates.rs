//! Finds the files that hold the bytes of a private one.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use ignore::DirEntry;
use tieline_core::Refusal;

use super::Inventory;
use super::private_files::{self, walk};
use super::source_code::{is_log, is_source};
use crate::git::Repository;
use crate::provenance::Twins;
use crate::provenance::backup_names::is_mark;
use crate::provenance::times::{born_at, changed_at, filled_at};

/// Those of the files that are copies of one of `others`, or of an ignored or filtered one. For a `new` one, either may
/// have grown since or, if it is no source code, have had a few lines changed.
pub(super) fn find(
    repository: &Repository,
    files: &[PathBuf],
    new: &[&Path],
    others: impl Iterator<Item = PathBuf>,
    inventory: &Inventory,
) -> Result<Vec<PathBuf>, Refusal> {
    let mut private = private_in(repository)?;
    // People fetch from the main tree what a worktree lacks.
    if repository.own != repository.common
        && let Ok(Some(main)) = repository.main_tree()
    {
        private.extend(private_in(&main).unwrap_or_default());
    }
    let (folders, private): (Vec<_>, Vec<_>) = private.into_iter().partition(|it| it.is_dir());
    let private: Twins = private.into_iter().chain(others).collect();

    // Going by the length spares opening each file there, unless one of these is data whose original may differ.
    let lengths: HashSet<u64> = files.iter().flat_map(|file| file.metadata()).map(|it| it.len()).collect();
    let data: HashSet<&Path> = new.iter().copied().filter(|file| !is_source(file)).collect();
    let may_be_alike =
        |entry: &DirEntry| !data.is_empty() || entry.metadata().is_ok_and(|it| lengths.contains(&it.len()));
    let in_folders: Twins = folders
        .into_iter()
        .flat_map(|top| walk(top, |it| it.ends_with(".git")))
        .filter(may_be_alike)
        .map(DirEntry::into_path)
        .collect();

    let new: HashSet<&Path> = new.iter().copied().collect();
    let is_duplicate = |file: &&PathBuf| {
        let is_copy = |other: &Path| inventory.entry_of(other).is_some_and(|it| it.is_still_a_copy(other));
        let is_derived = |other: &Path| {
            is_editors_backup(other, file) || is_copy(other) || (is_log(other) && is_source(file))
        };
        let is_original = |other: &Path| other != *file && !is_derived(other);
        // A build copies the project's files into an ignored folder, and those copies are the later ones.
        let came_first = |other: &Path| {
            changed_at(other) <= changed_at(file) && filled_at(other) <= filled_at(file) && !is_copy(other)
        };
        let was_edited = |other: &Path| {
            born_at(other) <= born_at(file)
                && !is_copy(other)
                && !in_folders.equal_to(file).any(|it| it == other)
        };
        in_folders.equal_to(file).any(came_first)
            || (data.contains(file.as_path()) && in_folders.resembling(file).any(was_edited))
            || if data.contains(file.as_path()) {
                private.resembling(file).any(is_original)
            } else if new.contains(file.as_path()) {
                private.once_equal_to(file).any(is_original)
            } else {
                private.equal_to(file).any(is_original)
            }
    };
    Ok(files.iter().filter(is_duplicate).cloned().collect())
}

/// The files that git ignores or filters, and the folders that it ignores whole.
fn private_in(repository: &Repository) -> Result<Vec<PathBuf>, Refusal> {
    Ok([private_files::ignored(repository)?, private_files::filtered(repository)?].concat())
}

/// An editor's `a.rs~` is often ignored, which makes no secret of `a.rs`. Data may have been put back from a `.bak`.
fn is_editors_backup(other: &Path, file: &Path) -> bool {
    let added = other.to_str().zip(file.to_str()).and_then(|(other, file)| other.strip_prefix(file));
    added.is_some_and(|it| it == "~" || (it.strip_prefix('.').is_some_and(is_mark) && is_source(file)))
}
