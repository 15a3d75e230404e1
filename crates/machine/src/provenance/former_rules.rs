//! Finds the files that a `.gitignore` covered until it was edited, deleted, stashed or left behind by a checkout.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use ignore::gitignore::GitignoreBuilder;
use tieline_agents::as_shown;
use tieline_core::Refusal;

use super::times::created;
use crate::git::{self, Repository, covers, run};

/// How many entries of each reflog are looked at.
const MOST_MOVES: &str = "--max-count=100";

/// A commit whose rules applied to the working tree.
struct Former {
    commit: String,
    /// When they ceased to, in Unix seconds.
    until: u64,
}

/// One move of a ref.
struct Entry {
    commit: String,
    parents: Vec<String>,
    time: u64,
}

/// A rule counts only for a file that was there while it applied, so one that was dropped on purpose holds
/// back no later work. Those of `base` count for every file. Each file comes with a path that it has or had.
pub fn covered<'a>(
    repository: &Repository,
    base: &str,
    files: &[(&'a Path, &'a Path)],
) -> Result<Vec<(&'a Path, &'a Path)>, Refusal> {
    let Some(oldest) = files.iter().map(|(file, _)| created(file)).min() else { return Ok(Vec::new()) };
    let base = if base == "HEAD" { repository.head_or_nothing()? } else { base.to_owned() };
    let mut commits = vec![Former { commit: base, until: u64::MAX }];
    commits.extend(former_commits(repository)?.into_iter().filter(|it| oldest <= it.until));

    let mut found = Vec::new();
    for ((folder, blob), until) in rule_files(repository, &commits, files)? {
        let mut rules = GitignoreBuilder::new(repository.root.join(folder));
        for line in as_shown(&run(&mut repository.git(&["cat-file", "blob", &blob]))?).lines() {
            rules.add_line(None, line).ok();
        }
        let rules = rules.build().map_err(git::failed)?;
        let was_covered = |(file, path): &&(&Path, &Path)| covers(&rules, path) && created(file) <= until;
        found.extend(files.iter().filter(was_covered));
    }
    Ok(found)
}

fn former_commits(repository: &Repository) -> Result<Vec<Former>, Refusal> {
    // `git stash -u` keeps the untracked files in a third parent.
    let stashed = |it: Entry| {
        it.parents.into_iter().skip(2).chain([it.commit]).map(move |commit| Former { commit, until: it.time })
    };
    let mut commits: Vec<Former> = reflog(repository, "refs/stash")?.into_iter().flat_map(stashed).collect();
    // On a branch with no commit, git shows no reflog of HEAD. This fails if HEAD's commit has been lost.
    if repository.commit("HEAD")?.is_none() {
        let latest = ["--count=100", "--sort=-committerdate", "--format=%(objectname)", "refs/heads"];
        let tips = git::line(repository.git(&["for-each-ref"]).args(latest))?;
        commits.extend(tips.lines().map(|tip| Former { commit: tip.to_owned(), until: u64::MAX }));
    }
    let moves = reflog(repository, "HEAD")?;
    // HEAD stayed at each commit until its next move.
    commits.extend(moves.windows(2).map(|it| Former { commit: it[1].commit.clone(), until: it[0].time }));
    Ok(commits)
}

/// Latest first. Git lists nothing for a ref that does not exist.
fn reflog(repository: &Repository, name: &str) -> Result<Vec<Entry>, Refusal> {
    // To show a signature, git would run a program that the repository names.
    let form = ["--no-show-signature", "--date=unix", "--format=%gd %H %P"];
    let mut git = repository.git(&["log", "--walk-reflogs", MOST_MOVES]);
    let listing = git::text(git::output(git.args(form).args([name, "--"]))?.stdout);
    let entry = |line: &str| {
        let mut words = line.split_whitespace().map(str::to_owned);
        let time = words.next()?.strip_suffix('}')?.rsplit_once('{')?.1.parse().ok()?;
        Some(Entry { time, commit: words.next()?, parents: words.collect() })
    };
    Ok(listing.lines().filter_map(entry).collect())
}

/// Each version of a `.gitignore` above the files, by its folder and its blob, with the last time that it applied.
fn rule_files<'a>(
    repository: &Repository,
    commits: &[Former],
    files: &[(&Path, &'a Path)],
) -> Result<BTreeMap<(&'a Path, String), u64>, Refusal> {
    let inside = files.iter().flat_map(|(_, path)| path.strip_prefix(&repository.root));
    let folders: BTreeSet<&Path> = inside.flat_map(|file| file.ancestors().skip(1)).collect();
    let folders: Vec<&Path> = folders.into_iter().collect();
    let latest_last = BTreeSet::from_iter(commits.iter().map(|it| (it.until, it.commit.as_str())));
    let commits = BTreeMap::from_iter(latest_last.into_iter().map(|(until, commit)| (commit, until)));

    let mut versions = BTreeMap::new();
    for (commit, until) in commits {
        for folders in folders.chunks(git::PATHS_AT_ONCE) {
            // Unlike `cat-file`, this tells a file that the commit lacks from an object that the disk has lost.
            let mut git = repository.git(&["--literal-pathspecs", "ls-tree", "-z", commit, "--"]);
            let listing = run(git.args(folders.iter().map(|folder| folder.join(".gitignore"))))?;
            for (details, path) in git::entries(&listing).filter_map(|entry| git::split(entry, b'\t')) {
                let folder = folders.iter().find(|&&folder| Path::new(path).parent() == Some(folder));
                let blob = details.to_str().and_then(|it| it.split_once(" blob ")).map(|(_, blob)| blob);
                if let Some((&folder, blob)) = folder.zip(blob) {
                    let latest = versions.entry((folder, blob.to_owned())).or_default();
                    *latest = until.max(*latest);
                }
            }
        }
    }
    Ok(versions)
}
