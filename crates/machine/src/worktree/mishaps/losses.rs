//! Stops a landing at files that a disk has damaged, or that have fallen behind their commits.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use memchr::memmem;
use tieline_core::{ARTIFACT_LIMIT, Code, Refusal};

use super::Files;
use crate::git::{self, Repository, shown};
use crate::provenance::times::{born_at, changed_at, moved_at, written_at};
use crate::worktree::work::{Merge, changed};

/// In bytes.
const SHORTEST_LOSS: usize = 16;
const BLOCK: usize = 4096;
/// How much of a file's end is looked for in its committed version.
const TAIL: usize = 48;

impl Files<'_> {
    /// `start` is the commit that the worktree began with.
    pub fn check_nothing_is_lost(&self, start: &str) -> Result<(), Refusal> {
        let restored = "seems to have been restored from a backup, and is not as it was last committed";
        for file in self.written_since(self.head)? {
            let content = self.content(&file);
            if is_zeroed_text(&content) {
                return refuse(&file, "is filled with zeros, as after a fault of the disk");
            }
            if ends_with_a_block(&content) {
                return refuse(&file, "ends within a line at the end of a disk's block, as after a crash");
            }
        }
        for file in self.differing(self.head, "--diff-filter=MD")? {
            if self.is_older_than_its_commit(&file)? {
                return refuse(&file, restored);
            }
            if self.is_cut_short(&file, || self.stored(self.head, &file)) {
                return refuse(
                    &file,
                    "has been emptied or cut short within a line, as by a crash or a full disk",
                );
            }
        }
        let visible = self.visible(self.tree)?;
        // As after `rm -r *`. Deleting a project's only file is no sign of that.
        if visible.is_empty() && self.visible(self.head)?.len() > 1 {
            return refuse(&self.shadow.repository.root, "has lost all its files but the hidden ones");
        }
        match changed(self.shadow, start, self.head)?.intersection(&self.loose).next() {
            Some(undone) if self.is_put_back(&visible) => refuse(undone, restored),
            _ => Ok(()),
        }
    }

    /// A file that is as it was before `merged` came in would undo that change unseen, inside the merge.
    pub fn check_keeps_merge(&self, merged: &str) -> Result<(), Refusal> {
        let merge = Merge::of(self.shadow, self.head, merged)?;
        let undone = &changed(self.shadow, self.head, &merge.tree)? - &self.loose;
        let conflicts = merge.conflicts();
        let lost = undone.iter().find(|file| !conflicts.contains(file.as_os_str()));
        lost.map_or(Ok(()), |file| {
            refuse(file, "has lost what the merge in progress brought, as after a restore")
        })
    }

    /// A file may have been cut short since it was staged, or put back as it was committed.
    pub fn check_keeps_staged(&self) -> Result<(), Refusal> {
        let own = &self.shadow.repository.own;
        // A landing that was cut short leaves the index behind the commit.
        if changed_at(&own.join("index")) <= changed_at(&own.join("logs/HEAD")) {
            return Ok(());
        }
        let list = |arguments: &[&str]| git::paths(&mut self.shadow.git_on_real_index(arguments));
        let staged = list(&["diff-index", "--cached", "-z", "--name-only", "--diff-filter=AM", self.head])?;
        let edited = list(&["diff-files", "-z", "--name-only", "--ignore-submodules"])?;
        let has_lost = |file: &&PathBuf| {
            let whole = self.stored(":0", file);
            whole != self.content(file) && (!self.loose.contains(*file) || self.is_cut_short(file, || whole))
        };
        let lost = staged.intersection(&edited).find(has_lost);
        lost.map_or(Ok(()), |file| {
            refuse(file, "has lost what was staged of it, which only git's index still has")
        })
    }

    fn visible(&self, tree: &str) -> Result<BTreeSet<PathBuf>, Refusal> {
        let mut files = git::paths(&mut self.shadow.git(&["ls-tree", "-r", "-z", "--name-only", tree]))?;
        files.retain(|it| !it.as_os_str().as_encoded_bytes().starts_with(b"."));
        Ok(files)
    }

    /// It ends where its `whole` version goes on, whatever was edited before that.
    fn is_cut_short(&self, file: &Path, whole: impl FnOnce() -> Vec<u8>) -> bool {
        let absolute = self.shadow.repository.root.join(file);
        let is_readable =
            absolute.symlink_metadata().is_ok_and(|it| it.is_file() && it.len() <= ARTIFACT_LIMIT);
        let content = self.content(file);
        let has_lost_more =
            |rest: &[u8]| !matches!(rest, [] | [b'\n' | b'\r', ..]) || (content.is_empty() && rest.len() > 2);
        if !is_readable || content.ends_with(b"\n") {
            return false;
        }
        let whole = whole();
        let rest = content.last_chunk::<TAIL>().and_then(|tail| {
            let is_text = whole.ends_with(b"\n");
            Some(&whole[memmem::rfind(&whole, tail).filter(|_| is_text)? + TAIL..])
        });
        whole.strip_prefix(&*content).or(rest).is_some_and(has_lost_more)
    }

    /// A file that is put back from a backup keeps the time at which it was written. So does a folder that lacks it.
    fn is_older_than_its_commit(&self, file: &Path) -> Result<bool, Refusal> {
        let absolute = self.shadow.repository.root.join(file);
        let nearest = absolute.ancestors().find(|it| it.symlink_metadata().is_ok());
        let Some(written) = nearest.filter(|it| moved_at(it).is_some()).and_then(written_at) else {
            return Ok(false);
        };
        let committed = self.shadow.repository.last_commit_time(self.head, file)?;
        Ok(committed.is_some_and(|second| written < second + Duration::from_secs(1)))
    }

    /// The commits are kept with the project, so files that are restored fall behind them. Either the whole folder is
    /// newer than the last commit, or each of its visible files that has not changed.
    fn is_put_back(&self, visible: &BTreeSet<PathBuf>) -> bool {
        let Repository { root, own, .. } = self.shadow.repository;
        let Some(committed) = changed_at(&own.join("logs/HEAD")) else { return false };
        let unchanged = visible - &self.loose;
        Some(committed) < changed_at(&root.join(".git"))
            || (!unchanged.is_empty() && unchanged.iter().all(|file| committed < born_at(&root.join(file))))
    }
}

fn refuse(file: &Path, why: &str) -> Result<(), Refusal> {
    let next = "Mend it in the worktree, as with `git restore`, or commit it there if the change is meant.";
    Err(Refusal::new(Code::WrongState, format!("{} {why}.", shown(file)), next))
}

/// Binary formats have short runs of zeros too, and a disk loses only long ones, or a whole small file.
fn is_zeroed_text(bytes: &[u8]) -> bool {
    let mut zeros = bytes.chunk_by(|a, b| (*a == 0) == (*b == 0)).filter(|run| run[0] == 0).peekable();
    zeros.peek().is_some() && zeros.all(|run| run.len() >= SHORTEST_LOSS.min(bytes.len()))
}

fn ends_with_a_block(bytes: &[u8]) -> bool {
    bytes.len().is_multiple_of(BLOCK)
        && bytes.contains(&b'\n')
        && !bytes.ends_with(b"\n")
        && str::from_utf8(bytes).is_ok()
        && !bytes.contains(&0)
}
