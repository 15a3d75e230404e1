//! Hands a conflict to a worktree's agent, and tells whether it has been resolved. The agent need only edit
//! files, since its sandbox may not let it stage or commit.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::PathBuf;

use tieline_core::Refusal;

use super::checkout::Checkout;
use super::work::{Merge, Pair};
use crate::git::{self, Objects, Repository, Shadow, failed, run, shown};
use crate::private::write_whole;
use crate::provenance::times::{TICK, changed_at};

/// It lists the files in conflict. It is in the worktree's git folder from before the first marker is written until the work is committed.
const HANDED_BACK: &str = "TIELINE_HANDED_BACK";
/// It holds the arguments of a hand-back, until all of that has been written.
const UNFINISHED: &str = "TIELINE_HANDING_BACK";

/// One that was cut short has left files that would pass for the agent's work, and missing ones for its deletions.
pub fn finish_hand_back(pair: &Pair) -> Result<(), Refusal> {
    let arguments = fs::read_to_string(pair.tree.own.join(UNFINISHED)).unwrap_or_default();
    match arguments.split(' ').collect::<Vec<_>>()[..] {
        [tip, onto, target, stand_in] if pair.tree.commit("HEAD")?.as_deref() == Some(tip) => {
            hand_back(pair, tip, onto, (target, stand_in))
        }
        _ => Ok(()),
    }
}

/// Leaves the worktree, which is at `tip`, as `git merge` would. `stand_in` is merged in place of `target`.
pub fn hand_back(
    pair: &Pair,
    tip: &str,
    onto: &str,
    (target, stand_in): (&str, &str),
) -> Result<(), Refusal> {
    let (shadow, own) = (pair.shadow(Objects::Kept)?, &pair.tree.own);
    // The markers are labelled with these names.
    run(&mut shadow.git(&["update-ref", &format!("refs/heads/{onto}"), stand_in]))?;
    let merge = Merge::of(&shadow, "HEAD", onto)?;
    let checkout = Checkout::plan(pair.shadow(Objects::Kept)?, tip, &merge.tree)?;
    write_whole(&own.join(UNFINISHED), [tip, onto, target, stand_in].join(" ").as_bytes()).map_err(failed)?;
    write_whole(&own.join(HANDED_BACK), &git::listing(merge.conflicts())).map_err(failed)?;
    checkout.carry_out()?;
    // Only now, or a commit of the merge would undo all that the files lack of it.
    fs::write(own.join("MERGE_MSG"), format!("Merge branch '{onto}'\n")).map_err(failed)?;
    write_whole(&own.join("MERGE_HEAD"), format!("{target}\n").as_bytes()).map_err(failed)?;
    fs::remove_file(own.join(UNFINISHED)).map_err(failed)?;
    let removal =
        |path: &OsStr| [format!("0 {}", "0".repeat(tip.len())).as_ref(), path].join(OsStr::new("\t"));
    let stages: Vec<OsString> =
        merge.conflicts().into_iter().map(removal).chain(merge.stages.clone()).collect();
    let mut record = shadow.git_on_real_index(&["update-index", "-z", "--index-info"]);
    run(record.stdin(git::listed(stages)?))?;
    std::thread::sleep(TICK);
    Ok(())
}

pub fn end_merge(tree: &Repository) {
    for name in ["MERGE_HEAD", "MERGE_MSG", "MERGE_MODE", HANDED_BACK, UNFINISHED] {
        fs::remove_file(tree.own.join(name)).ok();
    }
}

/// The files that have gained conflict markers, and those in conflict that nobody has touched. A binary, encrypted or
/// deleted file has no markers, and would otherwise land as if its side had been chosen.
pub fn unresolved(shadow: &Shadow, onto: &str, since: &str, tree: &str) -> Result<Vec<String>, Refusal> {
    let Repository { own, root, .. } = shadow.repository;
    let began = changed_at(&own.join("MERGE_HEAD"));
    let listing = fs::read(own.join(HANDED_BACK)).ok();
    let handed_back: Option<BTreeSet<PathBuf>> =
        listing.map(|it| git::entries(&it).map(Into::into).collect());

    let unmerged = ["diff-files", "-z", "--name-only", "--diff-filter=U", "--ignore-submodules"];
    let mut files = git::paths(&mut shadow.git_on_real_index(&unmerged))?;
    // After a hand-back that was cut short, the index does not know of them.
    if changed_at(&own.join("index")) <= began {
        files.extend(handed_back.iter().flatten().cloned());
    }
    // Putting the folder back from a copy touches every file, and then only the index tells what is resolved.
    let start = began.filter(|&began| changed_at(&root.join(".git")) <= Some(began));
    files.retain(|path| changed_at(&root.join(path)).is_some_and(|at| start.is_none_or(|start| at <= start)));

    let merges =
        run(&mut shadow.git(&["rev-list", "--merges", "--max-count=1", "HEAD", "--not", since, "--"]))?;
    if began.is_some() || handed_back.is_some() || !merges.is_empty() {
        let label = if began.is_some() { ".".to_owned() } else { format!("{}\r?$", regex::escape(onto)) };
        let gained = |marker: &str| {
            let search = format!("-G^{marker}");
            git::paths(&mut shadow.git(&[
                "diff-tree",
                "-r",
                "-z",
                "--name-only",
                "--diff-filter=AM",
                &search,
                since,
                tree,
            ]))
        };
        let marked = gained(&format!("(<{{7}}|>{{7}}) {label}"))?;
        files.extend(handed_back.as_ref().map_or(marked.clone(), |handed_back| &marked & handed_back));
        // One of them may have been renamed with its markers.
        if handed_back.iter().flatten().any(|path| !root.join(path).exists()) {
            files.extend(gained("<{7} HEAD\r?$")?);
        }
    }
    Ok(files.into_iter().map(shown).collect())
}
