//! Traces a backup or a moved file to its original, since the rules for that seldom cover it.

use std::collections::HashMap;
use std::fs;
use std::iter::successors;
use std::path::{Path, PathBuf};

use tieline_core::{ARTIFACT_LIMIT, Refusal};

use super::backup_names::original_paths;
use super::moves::Move;
use crate::git::{self, Repository};
use crate::worktree;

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
        by_name.chain(by_ending).chain(by_folder).map(move |original| (file, original))
    };
    files.iter().flat_map(originals).collect()
}

/// Those of the files that have the bytes of one of `others`, or of an ignored, filtered or copied one. An ignored folder is not
/// searched, since it may hold a hundred thousand files, among them built copies of the sources.
pub(super) fn duplicates(
    repository: &Repository,
    files: &[&Path],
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

    let mut by_size = HashMap::<u64, Vec<PathBuf>>::new();
    for (size, file) in private.chain(originals).filter_map(|file| Some((size_of(&file)?, file))) {
        by_size.entry(size).or_default().push(file);
    }
    let is_duplicate = |file: &&&Path| {
        let mut alike = size_of(file).and_then(|size| by_size.get(&size)).into_iter().flatten();
        alike.any(|other| fs::read(other).is_ok_and(|bytes| fs::read(file).is_ok_and(|own| own == bytes)))
    };
    Ok(files.iter().filter(is_duplicate).map(|file| file.to_path_buf()).collect())
}

/// Only of a file that could be shared, and that is not empty.
fn size_of(file: &Path) -> Option<u64> {
    let size = file.symlink_metadata().ok().filter(|it| it.is_file())?.len();
    (1..=ARTIFACT_LIMIT).contains(&size).then_some(size)
}
