//! Making a worktree, and undoing that.

use std::os::unix::fs::symlink;
use std::path::Path;

use tieline_core::Refusal;
use tieline_protocol::{Environment, MadeWorktree, NewWorktree, Worktree};

use super::record::Record;
use super::work::{Pair, edited};
use super::{branch_around, copies, submodules};
use crate::git::{self, Objects, Repository, Shadow, answer, failed, run};
use crate::launch::{project_folder, spelled_exactly};
use crate::provenance::times::TICK;

/// Checks out the set-up's commit in a new folder under `parent`, and copies what the set-up includes.
pub fn create(parent: &Path, new: &NewWorktree) -> Result<MadeWorktree, Refusal> {
    let NewWorktree { source: start, label, name, choice, setup, environment } = new;
    let start = project_folder(start.as_ref())?;
    let source = Repository::find_for_person(&start, environment)?;
    let folder = project_folder(parent)?.join(label);
    let mut worktree = Worktree {
        repository: source.root.to_string_lossy().into_owned().into(),
        branch: String::new(),
        folder,
        base: setup.commit.clone(),
        origin: source.branch()?,
        borrows_branch: false,
    };
    // An earlier try was cut short.
    if worktree.folder.join(".git").is_file() {
        worktree.branch = branch_around(&worktree.folder).unwrap_or_default();
        discard(&worktree, environment)?;
    }
    worktree.branch = choice.branch.clone().map_or_else(|| free_branch(&source, name), Ok)?;
    worktree.borrows_branch = source.tip(&worktree.branch)?.is_some();
    worktree.base = answer(&mut source.git(&["merge-base", "HEAD", &setup.commit]))?.unwrap_or(worktree.base);
    if !worktree.borrows_branch {
        run(&mut source.git(&["branch", "--no-track", "--", &worktree.branch, &setup.commit]))?;
        if let Some(remote) =
            choice.branch.as_deref().map(|it| source.remote_branch(it)).transpose()?.flatten()
        {
            run(&mut source.git(&["branch", "--set-upstream-to", &remote, "--", &worktree.branch])).ok();
        }
    }
    // The first failure is the one to report.
    fill(&worktree, &source, new).inspect_err(|_| drop(discard(&worktree, environment)))?;
    let inside = worktree.folder.join(start.strip_prefix(&source.root).expect("it was found from there"));
    let inside = if inside.is_dir() { inside.components().as_path() } else { &worktree.folder };
    Ok(MadeWorktree { inside: inside.into(), worktree })
}

/// Ends the set-up. Whatever is changed, moved or added from now on counts as work.
pub fn seal(worktree: &Worktree, environment: &Environment) -> Result<(), Refusal> {
    let pair = Pair::open(worktree, environment)?;
    let shadow = pair.shadow(Objects::Dropped)?;
    let unchanged = &git::paths(&mut shadow.git(&["ls-files", "-z"]))? - &edited(&shadow)?;
    let mut record = copies::record_of(&pair.tree, &pair.source)?;
    record.list_made(&pair.tree.root, &unchanged);
    record.write(&pair.tree)?;
    std::thread::sleep(TICK);
    Ok(())
}

/// Undoes as much of [`create`] as was done, whatever is in the folder.
pub fn discard(worktree: &Worktree, environment: &Environment) -> Result<(), Refusal> {
    let source = Repository::find_for_person(&spelled_exactly(&worktree.repository), environment)?;
    remove_folder(&source, worktree)?;
    if !worktree.borrows_branch && source.tip(&worktree.branch)?.is_some() {
        remove_branch(&source, &worktree.branch)?;
    }
    Ok(())
}

/// `tieline/NAME`, or else `tieline/NAME-2` and so on, since a branch outlasts its terminal if it holds work.
fn free_branch(source: &Repository, name: &str) -> Result<String, Refusal> {
    let name = name.replace(|it: char| !it.is_alphanumeric() && it != '_', "-");
    // A branch called `tieline` leaves no room for any below it.
    let stem = format!("tieline{}{name}", if source.tip("tieline")?.is_some() { '-' } else { '/' });
    let mut branch = stem.clone();
    for number in 2.. {
        if source.tip(&branch)?.is_none() {
            break;
        }
        branch = format!("{stem}-{number}");
    }
    Ok(branch)
}

fn fill(worktree: &Worktree, source: &Repository, new: &NewWorktree) -> Result<(), Refusal> {
    run(source.git(&["worktree", "add", "--no-checkout", "--"]).arg(&worktree.folder).arg(&worktree.branch))?;
    let tree = Repository::find_for_person(&worktree.folder, &new.environment)?;
    let scratch = worktree.folder.with_file_name("");
    check_out(&tree, source, &scratch, &new.setup.commit, &new.environment)?;
    copies::copy_included(&tree, source, &new.setup.include)?;
    if new.setup.command.is_none() { seal(worktree, &new.environment) } else { Ok(()) }
}

/// Fills a tree that has no files yet, and the submodules that are checked out in `source`.
fn check_out(
    tree: &Repository,
    source: &Repository,
    scratch: &Path,
    commit: &str,
    environment: &Environment,
) -> Result<(), Refusal> {
    // Git-crypt looks for its keys in each worktree's own git folder, so the agent's git would fail without them.
    let keys = source.common.join("git-crypt");
    if keys.is_dir() {
        symlink(keys, tree.own.join("git-crypt")).map_err(failed)?;
    }
    let shadow = Shadow::for_person(tree, scratch, Some(commit), Objects::Kept)?;
    run(&mut shadow.git_on_real_index(&["read-tree", "--reset", "-u", "HEAD"]))?;
    for (copy, original, commit) in submodules::clone_all(tree, source, environment)? {
        check_out(&copy, &original, scratch, &commit, environment)?;
    }
    Ok(())
}

/// Unforced, git would run `status` there with the repository's settings.
pub(super) fn remove_folder(source: &Repository, worktree: &Worktree) -> Result<(), Refusal> {
    // Through a link, git would empty the folder and then fail.
    let real = worktree.folder.canonicalize().unwrap_or(worktree.folder.clone());
    let removed = run(source.git(&["worktree", "remove", "--force", "--"]).arg(real));
    // Git knows nothing of one that was deleted and pruned.
    if worktree.folder.exists() {
        removed?;
    }
    Record::remove(&worktree.folder);
    Ok(())
}

/// Git refuses a branch that is checked out somewhere.
pub(super) fn remove_branch(source: &Repository, branch: &str) -> Result<(), Refusal> {
    run(&mut source.git(&["branch", "--delete", "--force", "--", branch])).map(drop)
}
