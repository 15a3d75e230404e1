//! Traces a backup or a moved file to its original, since the rules for that seldom cover it.

use std::ffi::OsStr;
use std::iter::successors;
use std::path::{Path, PathBuf};

use super::moves::Move;
use crate::provenance::backup_names::{is_mark, original_paths};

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
