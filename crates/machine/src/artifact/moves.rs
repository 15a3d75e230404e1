//! Guesses where new files lay before they were moved. A wrong guess costs nothing unless that place is private.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use ignore::gitignore::GitignoreBuilder;
use tieline_agents::read_text;
use tieline_core::Refusal;

use crate::git::{self, Repository, entries};
use crate::provenance::are_twins;
use crate::provenance::backup_names::original_names;
use crate::provenance::times::{TICK, created, moved_at, written_at};

const WILDCARDS: [char; 3] = ['*', '?', '['];
/// How many of a vanished folder's files are looked for in another.
const WITNESSES: usize = 16;
const MOST_COMMITS: &str = "--max-count=1000";

/// A file or a folder that may have another path now.
pub(super) struct Move {
    from: PathBuf,
    to: PathBuf,
}

impl Move {
    pub fn undo(&self, file: &Path) -> Option<PathBuf> {
        Some(self.from.iter().chain(file.strip_prefix(&self.to).ok()?).collect())
    }
}

/// What the new files may have been moved with, or from.
pub(super) fn find(
    repository: &Repository,
    base: &str,
    committed: &HashSet<PathBuf>,
    files: &[&Path],
) -> Result<Vec<Move>, Refusal> {
    if files.is_empty() {
        return Ok(Vec::new());
    }
    let mut moves = moved_folders(repository, base, committed, files)?;
    moves.extend(copied_folders(&repository.root, committed, files));
    let above = files.iter().flat_map(|file| file.ancestors().skip(1));
    let above = above.filter(|it| it.starts_with(&repository.root)).map(|it| it.join(".gitignore"));
    let mut rule_files: HashSet<PathBuf> = above.collect();
    rule_files.extend(committed.iter().filter(|file| file.ends_with(".gitignore")).cloned());
    let mut named: Vec<PathBuf> =
        rule_files.iter().flat_map(|it| named_by(it, &it.with_file_name(""))).collect();
    named.extend(named_by(&repository.common.join("info/exclude"), &repository.root));
    for &file in files {
        let inside = file.strip_prefix(&repository.root).ok().and_then(Path::to_str);
        let names = inside.map(original_names).unwrap_or_default();
        // What is marked as a backup needs no other sign of where it came from.
        let backed_up = named.iter().filter(|rule| names.iter().any(|name| rule.ends_with(name))).cloned();
        let places = named.iter().filter_map(|rule| place_under(rule, file)).chain(backed_up);
        moves.extend(places.map(|from| Move { from, to: file.to_owned() }));
    }
    Ok(moves)
}

/// The path at which the rule would cover a file of this name, if there is a sign that the file came from there.
fn place_under(rule: &Path, file: &Path) -> Option<PathBuf> {
    let (pattern, name) = (rule.file_name()?.to_str()?, file.file_name()?);
    if !pattern.contains(WILDCARDS) {
        let has_another_ending = || {
            let is_alike = (rule.extension().is_some() && rule.file_stem() == file.file_stem())
                || pattern
                    .strip_prefix('.')
                    .is_some_and(|visible| file.file_stem() == Some(visible.as_ref()));
            is_alike && may_have_left(file, &rule.with_file_name(""))
        };
        return ((name == pattern || has_another_ending()) && !rule.exists()).then(|| rule.to_owned());
    }
    // A bare `*` fits every name, and so says nothing. The ending spares most files the cost of a matcher.
    let ending = pattern.rsplit(['*', '?', ']']).next()?;
    if pattern.trim_matches('*').is_empty() || !name.as_encoded_bytes().ends_with(ending.as_bytes()) {
        return None;
    }
    let folder = rule.ancestors().skip(1).find(|it| it.is_dir())?;
    let place = folder.join(name);
    let fits = || {
        let matcher = GitignoreBuilder::new("").add_line(None, pattern).and_then(|it| it.build());
        matcher.is_ok_and(|it| it.matched(name, false).is_ignore())
    };
    ((place.exists() || may_have_left(file, folder)) && fits()).then_some(place)
}

/// A move stamps both the file and the folder that it leaves.
fn may_have_left(file: &Path, folder: &Path) -> bool {
    moved_at(file).zip(written_at(folder)).is_some_and(|(moved, left)| moved <= left + TICK)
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
    let oldest = files.iter().map(|file| created(file)).min().unwrap_or_default();
    let since = format!("--max-age={oldest}");
    // It fails before the first commit, and lists nothing.
    let commits = git::output(&mut repository.git(&["rev-list", MOST_COMMITS, &since, base, "--"]))?.stdout;
    let form = ["-r", "-z", "--no-commit-id", "--no-renames", "--name-only", "--diff-filter=AD"];
    let output =
        git::output(repository.git(&["diff-tree", "--stdin"]).args(form).stdin(git::input(&commits)?))?;
    // In a partial clone it stops at the first commit that was never checked out.
    let listing = if !output.status.success() && repository.is_partial()? {
        output.stdout
    } else {
        git::checked(output)?
    };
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

/// The new folders above the files that hold a copy of a committed file, as after `mv db aside; git restore db`.
fn copied_folders(root: &Path, committed: &HashSet<PathBuf>, files: &[&Path]) -> Vec<Move> {
    let old: HashSet<&Path> = committed.iter().flat_map(|file| file.ancestors().skip(1)).collect();
    let above = files.iter().flat_map(|file| file.ancestors().skip(1));
    let folders: HashSet<&Path> = above.filter(|it| it.starts_with(root) && !old.contains(it)).collect();
    let mut by_name = HashMap::<_, Vec<&Path>>::new();
    committed.iter().for_each(|file| by_name.entry(file.file_name()).or_default().push(file));

    let mut moves = Vec::new();
    for file in folders.iter().flat_map(|folder| folder.read_dir()).flatten().flatten().map(|it| it.path()) {
        let namesakes = by_name.get(&file.file_name()).into_iter().flatten();
        let twins = namesakes.filter(|it| are_twins(it, &file));
        moves.extend(twins.map(|twin| Move { from: twin.with_file_name(""), to: file.with_file_name("") }));
    }
    moves
}

/// `mv old/* new` leaves the folder, with its hidden files.
fn is_vacated(folder: &Path) -> bool {
    let mut entries = folder.read_dir().into_iter().flatten().flatten();
    entries.all(|entry| entry.file_name().as_encoded_bytes().starts_with(b"."))
}
