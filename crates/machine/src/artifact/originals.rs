//! Traces a backup or a moved file to its original, since the rules for that seldom cover it.

use std::collections::HashMap;
use std::fs;
use std::iter::successors;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use tieline_core::{ARTIFACT_LIMIT, Refusal};

use super::moves::Move;
use crate::git::{self, Repository};
use crate::worktree;

const WORDS: &str = "bak|bk|bkp|backup|copy|old|orig|original|prev|saved?|swp|te?mp";
/// The last thing that an editor, a file manager or a person has added to a name, at its end or before its extension.
static SUFFIX: LazyLock<Regex> = LazyLock::new(|| {
    let marks = format!(r"[~#]|\.sync-conflict-[\w-]+|[ ._-]+({WORDS})|[ ._-]*\([^()]*\)|[ ._:-]*\d+(T\d+)?");
    Regex::new(&format!(r"(?i)\A(?<name>.+?)({marks})(?<extension>\.[a-z]\w*)?\z")).expect("a valid pattern")
});
static PREFIX: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(&format!(r"(?i)\A([~#_]|copy of |({WORDS})[ _-])(?<name>.+)\z")).expect("a valid pattern")
});

/// Each new file with every path at which it may have begun. All paths are absolute.
pub(super) fn of<'a>(files: &[&'a Path], project: &Path, moves: &[Move]) -> Vec<(&'a Path, PathBuf)> {
    let originals = |&file: &&'a Path| {
        let names = file.strip_prefix(project).ok().and_then(Path::to_str).map(by_name).unwrap_or_default();
        let by_name = names.into_iter().map(|name| project.join(name));
        // Any ending may have been added to a whole name, but only a file of that name shows it.
        let shorter = successors(Some(file.to_owned()), |it| it.extension().map(|_| it.with_extension("")));
        let by_ending = shorter.skip(1).filter(|it| it.extension().is_some() && it.is_file());
        let by_folder = moves.iter().filter_map(|it| it.undo(file));
        by_name.chain(by_ending).chain(by_folder).map(move |original| (file, original))
    };
    files.iter().flat_map(originals).collect()
}

/// The paths that this one would be a backup of, as `notes.txt` is for `notes-old.txt` and `a/b` for `a.bak/b`.
fn by_name(path: &str) -> Vec<String> {
    let shorten = |name: &String| {
        let mark = [&SUFFIX, &PREFIX].into_iter().find(|mark| mark.is_match(name))?;
        Some(mark.replace(name, "${name}${extension}").into_owned())
    };
    let parts: Vec<&str> = path.split('/').collect();
    let mut paths = vec![path.to_lowercase()];
    let mut shortest = Vec::new();
    for (place, &part) in parts.iter().enumerate() {
        let mut names: Vec<String> = successors(Some(part.to_owned()), shorten).collect();
        for name in &names[1..] {
            paths.push([&parts[..place], &[name], &parts[place + 1..]].concat().join("/"));
        }
        shortest.extend(names.pop());
    }
    paths.push(shortest.join("/"));
    // People drop the dot of a hidden file, so as to see its backup.
    if let Some(name) =
        shortest.last_mut().filter(|name| !name.contains('.') && parts.last() != Some(&name.as_str()))
    {
        name.insert(0, '.');
        paths.push(shortest.join("/"));
    }
    paths.retain(|it| it != path && !it.split('/').any(|part| part == "." || part == ".."));
    paths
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_backup_is_told_by_a_mark_in_any_part_of_its_path() {
        let backups = "a.txt~ | a.txt.BAK | a.txt.old.2 | a-old.txt | a copy 2.txt | a (copy).txt | a (1).txt | a2.txt | \
            a.txt.2024-01-01 | a_20240101T1200.txt | a.sync-conflict-20240101-AB.txt | \
            #a.txt# | Copy of a.txt | old_a.txt | A.txt";
        let others = [("data.old/a_backup.csv", "data/a.csv"), ("v2/a.bak", "v2/a"), ("env.bak", ".env")];
        for (backup, original) in backups.split(" | ").map(|it| (it, "a.txt")).chain(others) {
            assert!(by_name(backup).iter().any(|it| it == original), "{backup}: {:?}", by_name(backup));
        }
        for other in ["src/copy.rs", "bold.css", "backup/a.txt", "auto_saver.py", "the-old-way.md"] {
            assert_eq!(by_name(other), [""; 0], "{other}");
        }
    }
}
