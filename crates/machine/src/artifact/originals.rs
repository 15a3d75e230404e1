//! Traces a backup or a moved file to its original, since the rules for that seldom cover it.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::iter::successors;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use tieline_agents::read_text;
use tieline_core::{ARTIFACT_LIMIT, Refusal};

use super::former_rules::created;
use crate::git::{self, Repository, entries, run};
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

/// How many of a vanished folder's files are looked for in another.
const WITNESSES: usize = 16;
const MOST_COMMITS: &str = "--max-count=1000";

/// Each new file with every path at which it may have begun. All paths are absolute.
pub(super) fn of<'a>(files: &[&'a Path], project: &Path, moves: &[Move]) -> Vec<(&'a Path, PathBuf)> {
    let originals = |&file: &&'a Path| {
        let names = file.strip_prefix(project).ok().and_then(Path::to_str).map(by_name).unwrap_or_default();
        let by_name = names.into_iter().map(|name| project.join(name));
        // Any ending may have been added to a whole name, but only a file of that name shows it.
        let shorter = successors(Some(file.to_owned()), |it| it.extension().map(|_| it.with_extension("")));
        let by_ending = shorter.skip(1).filter(|it| it.extension().is_some() && it.is_file());
        let by_folder = moves
            .iter()
            .filter_map(|it| Some(it.from.iter().chain(file.strip_prefix(&it.to).ok()?).collect()));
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

/// A file or a folder that may have another path now.
pub(super) struct Move {
    from: PathBuf,
    to: PathBuf,
}

/// What the new files may have been moved with, or from.
pub(super) fn moves(
    repository: &Repository,
    base: &str,
    committed: &HashSet<PathBuf>,
    files: &[&Path],
) -> Result<Vec<Move>, Refusal> {
    let mut moves = moved_folders(repository, base, committed, files)?;
    let above = files.iter().flat_map(|file| file.ancestors().skip(1));
    let above = above.filter(|it| it.starts_with(&repository.root)).map(|it| it.join(".gitignore"));
    let mut rule_files: HashSet<PathBuf> = above.collect();
    rule_files.extend(committed.iter().filter(|file| file.ends_with(".gitignore")).cloned());
    let mut named: Vec<PathBuf> =
        rule_files.iter().flat_map(|it| named_by(it, &it.with_file_name(""))).collect();
    named.extend(named_by(&repository.common.join("info/exclude"), &repository.root));
    for from in named.iter().filter(|it| !it.exists()) {
        let namesakes = files.iter().filter(|file| file.file_name() == from.file_name());
        moves.extend(namesakes.map(|&to| Move { from: from.clone(), to: to.to_owned() }));
    }
    Ok(moves)
}

/// Each line of a file of rules, taken as a path below `folder`. Git says later whether it ignores that path.
fn named_by(rules: &Path, folder: &Path) -> Vec<PathBuf> {
    let text = read_text(rules).unwrap_or_default();
    let lines =
        text.lines().map(str::trim_end).filter(|it| !it.starts_with(['#', '!']) && !it.ends_with('/'));
    lines.filter(|it| !it.contains("..")).map(|line| folder.join(line.trim_start_matches('/'))).collect()
}

/// The folders above the files that have come to hold what a vacated one did, since those files were made.
fn moved_folders(
    repository: &Repository,
    base: &str,
    committed: &HashSet<PathBuf>,
    files: &[&Path],
) -> Result<Vec<Move>, Refusal> {
    let Some(oldest) = files.iter().map(|file| created(file)).min() else { return Ok(Vec::new()) };
    let since = format!("--max-age={oldest}");
    // It fails before the first commit, and lists nothing.
    let commits = git::output(&mut repository.git(&["rev-list", MOST_COMMITS, &since, base, "--"]))?.stdout;
    let form = ["-r", "-z", "--no-commit-id", "--no-renames", "--name-only", "--diff-filter=AD"];
    let listing = run(repository.git(&["diff-tree", "--stdin"]).args(form).stdin(git::input(&commits)?))?;
    let came_or_went: HashSet<PathBuf> = entries(&listing).map(|path| repository.root.join(path)).collect();
    let has_arrived =
        |file: PathBuf| (came_or_went.contains(&file) || !committed.contains(&file)) && file.exists();

    let known = || committed.union(&came_or_went);
    let old: HashSet<&Path> = known().flat_map(|file| file.ancestors().skip(1)).collect();
    let folders: HashSet<&Path> = files.iter().flat_map(|file| file.ancestors().skip(1)).collect();
    let mut moves = Vec::new();
    for &from in old.iter().filter(|it| is_vacated(it) && it.parent().is_some_and(Path::exists)) {
        let held: Vec<&Path> = known()
            .filter(|it| it.starts_with(from) && !it.exists())
            .flat_map(|it| it.strip_prefix(from))
            .take(WITNESSES)
            .collect();
        let others = folders.iter().filter(|&&folder| folder != from);
        let heirs = others.filter(|folder| held.iter().any(|file| has_arrived(folder.join(file))));
        moves.extend(heirs.map(|&to| Move { from: from.to_owned(), to: to.to_owned() }));
    }
    Ok(moves)
}

/// `mv old/* new` leaves the folder, with its hidden files.
fn is_vacated(folder: &Path) -> bool {
    let mut entries = folder.read_dir().into_iter().flatten().flatten();
    entries.all(|entry| entry.file_name().as_encoded_bytes().starts_with(b"."))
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
