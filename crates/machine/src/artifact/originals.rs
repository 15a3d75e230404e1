//! Traces a backup or a moved file to its original, since the rules for that seldom cover it.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::Read;
use std::iter::successors;
use std::path::{Path, PathBuf};

use tieline_core::{ARTIFACT_LIMIT, Refusal};

use super::backup_names::{is_mark, original_paths};
use super::moves::Move;
use crate::git::{self, Repository};
use crate::worktree;

/// In bytes. Of two files, one of which was added to, the other must be at least this long.
const SHORTEST_SHARED: u64 = 64;

/// Each new file with every path at which it may have begun. All paths are absolute.
pub(super) fn of<'a>(files: &[&'a Path], project: &Path, moves: &[Move]) -> Vec<(&'a Path, PathBuf)> {
    let originals = |&file: &&'a Path| {
        let names =
            file.strip_prefix(project).ok().and_then(Path::to_str).map(original_paths).unwrap_or_default();
        let by_name = names.into_iter().map(|name| project.join(name));
        // Any ending may have been added to a whole name, but only a file of that name shows it.
        let shorter = successors(Some(file.to_owned()), |it| it.extension().map(|_| it.with_extension("")));
        let by_ending = shorter.skip(1).filter(|it| it.extension().is_some() && it.is_file());
        let by_folder = moves.iter().filter_map(|it| it.undo(file));
        by_name
            .chain(by_ending)
            .chain(with_same_stem(file))
            .chain(by_folder)
            .map(move |original| (file, original))
    };
    files.iter().flat_map(originals).collect()
}

/// A backup's mark may have replaced the ending, as in `notes.bak`.
fn with_same_stem(file: &Path) -> Vec<PathBuf> {
    if !file.extension().and_then(OsStr::to_str).is_some_and(is_mark) {
        return Vec::new();
    }
    let beside = file.with_file_name("").read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    beside.filter(|other| other != file && other.file_stem() == file.file_stem()).collect()
}

/// Those of the files that have the bytes of one of `others`, or of an ignored, filtered or copied one. For a `new` one,
/// either may have grown since. An ignored folder is not searched, since it may hold a hundred thousand files, among them
/// built copies of the sources.
pub(super) fn duplicates(
    repository: &Repository,
    files: &[PathBuf],
    new: &[&Path],
    others: impl Iterator<Item = PathBuf>,
) -> Result<Vec<PathBuf>, Refusal> {
    let ignored = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
    let mut private = git::paths(&mut repository.git(&ignored))?;
    private.extend(git::paths(&mut repository.git(&["ls-files", "-z", "--", ":(exclude,attr:!filter)"]))?);
    let private = private.into_iter().map(|it| repository.root.join(it)).chain(others);
    // A worktree's copy may have been renamed, but its original is still in the main tree.
    let main_tree = repository.common.with_file_name("");
    let copied = worktree::copied_into(repository)?;
    let originals =
        copied.iter().flat_map(|it| it.strip_prefix(&repository.root)).map(|it| main_tree.join(it));

    let mut by_start = HashMap::<Vec<u8>, Vec<PathBuf>>::new();
    for (start, file) in private.chain(originals).filter_map(|file| Some((start_of(&file)?, file))) {
        by_start.entry(start).or_default().push(file);
    }
    let is_duplicate = |file: &&PathBuf| {
        let Some(alike) = start_of(file).and_then(|start| by_start.get(&start)) else { return false };
        let own = fs::read(file).unwrap_or_default();
        let is_new = new.contains(&file.as_path());
        let mut others = alike.iter().filter(|other| !is_backup_of(other, file)).flat_map(fs::read);
        others.any(|other| own == other || (is_new && (own.starts_with(&other) || other.starts_with(&own))))
    };
    Ok(files.iter().filter(is_duplicate).cloned().collect())
}

/// An editor's `a.rs~` is often ignored, which makes no secret of `a.rs`.
fn is_backup_of(other: &Path, file: &Path) -> bool {
    let added = other.to_str().zip(file.to_str()).and_then(|(other, file)| other.strip_prefix(file));
    added.is_some_and(|it| it == "~" || it.strip_prefix('.').is_some_and(is_mark))
}

/// Only of a file that could be shared, and that is not empty.
fn start_of(file: &Path) -> Option<Vec<u8>> {
    file.metadata().ok().filter(|it| it.is_file() && (1..=ARTIFACT_LIMIT).contains(&it.len()))?;
    let mut start = Vec::new();
    File::open(file).ok()?.take(SHORTEST_SHARED).read_to_end(&mut start).ok().map(|_| start)
}
