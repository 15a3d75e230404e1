//! Traces a backup or a moved file to its original, since the rules for that seldom cover it.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use tieline_core::{ARTIFACT_LIMIT, Refusal};

use crate::git::{self, Repository};
use crate::worktree;

/// What editors, file managers and people add to a name, at its end or before its extension.
static MARK: LazyLock<Regex> = LazyLock::new(|| {
    let marks = r"(~|[ ._-]\(?(bak|backup|copy|old|orig|save)\)?[ ._-]?\d*)+";
    Regex::new(&format!(r"(?i)(?<before>[^/]){marks}(?<after>(\.\w+)?(/|\z))")).expect("a valid pattern")
});

/// How many of a vanished folder's files are looked for in a new one.
const WITNESSES: usize = 16;

/// Each file with every path at which it may have begun. All paths are absolute.
pub(super) fn of<'a>(
    files: &'a [PathBuf],
    project: &Path,
    committed: &HashSet<PathBuf>,
) -> Vec<(&'a Path, PathBuf)> {
    let moves = moved_folders(files, committed);
    let originals = |file: &'a PathBuf| {
        let by_name = file.strip_prefix(project).ok().and_then(by_name).map(|it| project.join(it));
        let by_folder = moves.iter().filter_map(|(new, old)| Some(old.join(file.strip_prefix(new).ok()?)));
        by_name.into_iter().chain(by_folder).map(|original| (file.as_path(), original))
    };
    files.iter().flat_map(originals).collect()
}

/// The new folders above the files that hold what a committed one did, each with that vanished folder.
fn moved_folders<'a>(files: &'a [PathBuf], committed: &'a HashSet<PathBuf>) -> Vec<(&'a Path, &'a Path)> {
    let old: HashSet<&Path> = committed.iter().flat_map(|file| file.ancestors().skip(1)).collect();
    let new: HashSet<&Path> =
        files.iter().flat_map(|file| file.ancestors().skip(1)).filter(|it| !old.contains(it)).collect();
    if new.is_empty() {
        return Vec::new();
    }
    let mut moves = Vec::new();
    for &gone in old.iter().filter(|it| !it.exists() && it.parent().is_some_and(Path::exists)) {
        let held: Vec<&Path> =
            committed.iter().flat_map(|file| file.strip_prefix(gone)).take(WITNESSES).collect();
        let successors = new.iter().filter(|folder| held.iter().any(|file| folder.join(file).exists()));
        moves.extend(successors.map(|&folder| (folder, gone)));
    }
    moves
}

/// The path that this one would be a backup of, as `notes.txt` is for `notes-old.txt` and `a/b` for `a.bak/b`.
fn by_name(relative: &Path) -> Option<PathBuf> {
    let path = relative.to_str()?;
    MARK.is_match(path).then(|| MARK.replace_all(path, "$before$after").into_owned().into())
}

/// Those of the files that have the bytes of an ignored or a copied one. An ignored folder is not searched,
/// since it may hold a hundred thousand files, among them built copies of the sources.
pub(super) fn duplicates(repository: &Repository, files: &[&Path]) -> Result<Vec<PathBuf>, Refusal> {
    if files.is_empty() {
        return Ok(Vec::new());
    }
    let listing = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
    let ignored = git::paths(&mut repository.git(&listing))?.into_iter().map(|it| repository.root.join(it));
    // A worktree's copy may have been renamed, but its original is still in the main tree.
    let main_tree = repository.common.with_file_name("");
    let copied = worktree::copied_into(repository)?;
    let originals =
        copied.iter().flat_map(|it| it.strip_prefix(&repository.root)).map(|it| main_tree.join(it));

    let mut by_size = HashMap::<u64, Vec<PathBuf>>::new();
    for (size, file) in ignored.chain(originals).filter_map(|file| Some((size_of(&file)?, file))) {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_backup_is_told_by_a_mark_in_any_part_of_its_path() {
        let original = |path: &str| by_name(Path::new(path)).map(|it| it.display().to_string());
        for backup in ["a.txt~", "a.txt.BAK", "a.txt.old.2", "a-old.txt", "a copy 2.txt", "a (copy).txt"] {
            assert_eq!(original(backup).as_deref(), Some("a.txt"), "{backup}");
        }
        assert_eq!(original("data.old/a_backup.csv").as_deref(), Some("data/a.csv"));
        for other in ["src/copy.rs", "bold.css", "backup/a.txt", "auto_saver.py", "the-old-way.md"] {
            assert_eq!(original(other), None, "{other}");
        }
    }
}
