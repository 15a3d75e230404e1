//! Removes a worktree and its branch, unless that could lose anything.

use std::path::Path;

use tieline_core::Refusal;
use tieline_protocol::{Environment, Removal, Worktree};

use super::copies::Copies;
use super::creation::{remove_branch, remove_folder};
use super::submodules;
use super::work::{self, Merge, NOT_FOUND, Pair, STATUS, changed, status_of, tree_of, unfinished_in};
use crate::git::{Objects, Repository, Shadow, answer, entries, failed, line, run, shown};
use crate::launch::spelled_exactly;

/// How many commits of a branch are tried as the one that brought the work, and by how many files they are picked.
const MOST_TRIED: usize = 200;
const UNMERGED: &str = "It has commits that are on no other branch of yours.";

pub fn remove_if_landed(worktree: &Worktree, environment: &Environment) -> Result<Removal, Refusal> {
    let source = Repository::find_for_person(&spelled_exactly(&worktree.repository), environment)?;
    let scratch = worktree.folder.with_file_name("");
    let tip = source.tip(&worktree.branch)?;
    let mut is_branch_needed = false;
    if let Some(tip) = &tip {
        let shadow = Shadow::for_person(&source, &scratch, Some(tip), Objects::Dropped)?;
        is_branch_needed =
            has_own_commits(worktree, &source, tip, None)? && !has_landed(&shadow, worktree, tip)?;
    }
    if worktree.folder.try_exists().map_err(failed)? {
        let why = reason_to_keep(worktree, &Pair::open(worktree, environment)?, environment)?;
        if let Some(why) = why.or((is_branch_needed && !worktree.borrows_branch).then(|| UNMERGED.to_owned()))
        {
            return Ok(Removal::Kept(why));
        }
    } else if tip.is_some() {
        // A folder that was moved needs git's record of it, and may hold any work.
        return Ok(Removal::BranchKept(NOT_FOUND.into()));
    }
    remove_folder(&source, worktree)?;
    Ok(match tip {
        None => Removal::Removed,
        Some(_) if worktree.borrows_branch => Removal::BranchKept("It was there before the worktree.".into()),
        Some(_) if is_branch_needed => Removal::BranchKept(UNMERGED.into()),
        Some(_) => remove_branch(&source, &worktree.branch)
            .map_or_else(|it| Removal::BranchKept(it.cause), |()| Removal::Removed),
    })
}

fn reason_to_keep(
    worktree: &Worktree,
    pair: &Pair,
    environment: &Environment,
) -> Result<Option<String>, Refusal> {
    let Pair { tree, source, scratch, .. } = pair;
    if tree.own.join("locked").exists() {
        return Ok(Some("It is locked.".into()));
    }
    if let Some(operation) = unfinished_in(tree) {
        return Ok(Some(format!("{operation} is in progress in it.")));
    }
    let Some(head) = tree.commit("HEAD")? else {
        return Ok(Some("It is on a branch that has no commit, or that git cannot read.".into()));
    };
    let inside = |path: &Path| shown(path.strip_prefix(&tree.root).unwrap_or(path));
    let submodules = submodules::examine(tree, &source.root, scratch, environment)?;
    if let Some(folder) = submodules.with_work {
        return Ok(Some(format!("Its submodule {} holds work.", inside(&folder))));
    }
    let shadow = pair.shadow(Objects::Dropped)?;
    if let Some(why) = work::overlooked(&shadow)? {
        return Ok(Some(why));
    }

    if !work::is_stored_whole(&shadow, &worktree.base, &head) {
        return Ok(Some("Git cannot read its own copy of the work.".into()));
    }

    let copies = Copies::of(tree, source)?;
    let status = run(&mut shadow.git(STATUS))?;
    let (ignored, mut loose): (Vec<_>, Vec<_>) =
        entries(&status).map(status_of).partition(|(code, _)| code == b"!!");
    loose.retain(|(_, path)| !copies.paths.contains(*path) && !copies.is_from_setup(path));
    let files = work::snapshot(&shadow, Some(&copies), &worktree.base)?;
    // The snapshot has nothing of a staged version that was edited again.
    let has_more =
        !files.nested.is_empty() || loose.iter().any(|(code, _)| code != b"??" && !code.contains(&b' '));
    if let Some((code, path)) = loose.first() {
        if has_more || !has_landed(&shadow, worktree, &shadow.stand_in(&files.tree, &[head])?)? {
            let what = if code == b"??" { "untracked files" } else { "uncommitted changes" };
            return Ok(Some(format!("It has {what}, such as {}.", shown(path))));
        }
    } else if has_own_commits(worktree, tree, &head, tree.branch()?)?
        && !has_landed(&shadow, worktree, &head)?
    {
        return Ok(Some(UNMERGED.into()));
    }

    for commit in left_behind(tree)? {
        if has_own_commits(worktree, tree, &commit, tree.branch()?)?
            && !has_landed(&shadow, worktree, &commit)?
        {
            return Ok(Some(format!("Its commit {commit:.10} was made on no branch.")));
        }
    }

    let absolute = |path: &Path| tree.root.join(path);
    if let Some(file) = copies.paths.iter().find_map(|path| copies.find_work(&absolute(path))) {
        return Ok(Some(format!("Its copy of {} has been changed.", inside(&file))));
    }
    if let Some(path) = copies.find_last_copy() {
        return Ok(Some(format!(
            "It has a copy of {}, whose original is gone, damaged or older.",
            shown(path)
        )));
    }
    let mut ignored = ignored.into_iter().map(|(_, path)| absolute(path)).chain(submodules.ignored);
    let work = ignored.find_map(|path| copies.find_work(&path));
    Ok(work
        .map(|file| format!("It has ignored files that may exist nowhere else, such as {}.", inside(&file))))
}

/// The commits that were made on a detached HEAD and then left. Only the worktree's own reflog still names them.
fn left_behind(tree: &Repository) -> Result<Vec<String>, Refusal> {
    // Checking a signature would run a program that the repository's settings name.
    let log = line(&mut tree.git(&[
        "log",
        "--walk-reflogs",
        "--no-show-signature",
        "--format=%H %gs",
        "HEAD",
        "--",
    ]))?;
    let steps: Vec<_> = log.lines().filter_map(|step| step.split_once(' ')).collect();
    // The latest comes first.
    let left = steps.windows(2).filter_map(|pair| {
        let [(_, next), (commit, made)] = pair else { return None };
        let is_left = next.starts_with(&format!("checkout: moving from {commit} "));
        (is_left && !made.starts_with("checkout: ")).then(|| (*commit).to_owned())
    });
    Ok(left.collect())
}

/// `current` is the branch that the worktree has checked out, if that is known.
fn has_own_commits(
    worktree: &Worktree,
    tree: &Repository,
    commit: &str,
    current: Option<String>,
) -> Result<bool, Refusal> {
    let own = current
        .iter()
        .chain([&worktree.branch])
        .filter(|it| !worktree.borrows_branch || **it != worktree.branch);
    // Even the commit that it started from may by now be on no other branch.
    let mut git =
        tree.git(&["rev-list", "--max-count=1", commit, "--ignore-missing", "--not", "main-worktree/HEAD"]);
    let mut siblings = branches_beside(worktree, tree)?;
    siblings.retain(|name| Some(name) != worktree.origin.as_ref());
    git.args(own.chain(&siblings).map(|name| format!("--exclude={name}"))).args(["--branches", "--"]);
    Ok(!run(&mut git)?.is_empty())
}

/// Those of Tieline's other worktrees. One that was made from this one has its commits, and would not land them.
fn branches_beside(worktree: &Worktree, tree: &Repository) -> Result<Vec<String>, Refusal> {
    let is_beside = |folder: &Path| folder != worktree.folder && folder.parent() == worktree.folder.parent();
    Ok(tree
        .worktrees()?
        .into_iter()
        .filter(|(folder, _)| is_beside(folder))
        .filter_map(|(_, branch)| branch)
        .collect())
}

/// Whether its changes are in a branch of the person's in any form: squashed, rebased, picked or applied.
fn has_landed(shadow: &Shadow, worktree: &Worktree, commit: &str) -> Result<bool, Refusal> {
    let repository = shadow.repository;
    if repository.check_can_merge().is_err() {
        return Ok(false);
    }
    let origin =
        worktree.origin.iter().flat_map(|it| [format!("refs/heads/{it}"), format!("{it}@{{upstream}}")]);
    // On any other branch, the commit that it started from is work too.
    let origin = origin.map(|name| (name, Some(&*worktree.base)));
    for (name, start) in origin.chain([("main-worktree/HEAD".to_owned(), None)]) {
        // Git fails for a branch that has no upstream.
        if let Some(target) = repository.commit(&name).ok().flatten()
            && has_landed_on(shadow, &shadow.to_merge_into(&target, commit, start)?, commit)?
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Later commits may have changed the same lines again, so the earlier ones are tried too.
fn has_landed_on(shadow: &Shadow, target: &str, commit: &str) -> Result<bool, Refusal> {
    let Some(since) = answer(&mut shadow.git(&["merge-base", target, commit]))? else { return Ok(false) };
    let paths = changed(shadow, &since, commit)?;
    // Commits that undo each other have landed nowhere.
    if paths.is_empty() {
        return Ok(since == commit);
    }
    let mut list =
        shadow.git(&["--literal-pathspecs", "rev-list", "--reverse", target, "--not", commit, "--"]);
    let candidates = line(list.args(paths.iter().take(MOST_TRIED)))?;
    for candidate in std::iter::once(target).chain(candidates.lines().take(MOST_TRIED)) {
        let merge = Merge::of(shadow, candidate, commit)?;
        if merge.is_clean && merge.tree == tree_of(shadow, candidate)? {
            return Ok(true);
        }
    }
    Ok(false)
}
