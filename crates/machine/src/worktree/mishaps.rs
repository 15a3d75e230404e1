//! Stops a landing at a change that nobody is likely to have meant. Committing a loose change says that it is meant.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use memchr::memmem;
use tieline_agents::as_shown;
use tieline_core::{ARTIFACT_LIMIT, Code, Refusal};

use super::copies::Copies;
use super::work::{Merge, changed};
use crate::artifact::{self, Purpose, Screening};
use crate::credentials;
use crate::git::{self, Repository, Shadow, line, run, shown};
use crate::provenance::times::{born_at, changed_at, moved_at, written_at};

/// In bytes.
const SHORTEST_LOSS: usize = 16;
const BLOCK: usize = 4096;
/// How much of a file's end is looked for in its committed version.
const TAIL: usize = 48;

/// A worktree's files as they would land.
pub struct Files<'a> {
    pub shadow: &'a Shadow<'a>,
    /// The commit up to which its work has landed.
    pub since: &'a str,
    pub head: &'a str,
    pub tree: &'a str,
}

impl Files<'_> {
    pub fn check_nothing_is_private(&self, copies: &Copies) -> Result<(), Refusal> {
        if let Some((file, copy)) = copies.find_duplicate(&self.written_since(self.since)?) {
            let cause =
                format!("{} seems to be {}, a copied file that never lands.", shown(file), shown(copy));
            let next = "Move it back, delete it or change it, and land with --squash.";
            return Err(Refusal::new(Code::WrongState, cause, next));
        }
        let (file, why) = match self.find_private()? {
            Some(found) => found,
            None => match self.find_secret()? {
                Some(file) => (file, "seems to hold a new secret".to_owned()),
                None => return Ok(()),
            },
        };
        let cause = format!("Nobody has committed {}, which {why}.", shown(file));
        let next = "Undo that, have git ignore it or, if it should land, commit it in the worktree. Then land again.";
        Err(Refusal::new(Code::WrongState, cause, next))
    }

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
            if self.is_cut_short(&file, || self.committed(&file)) {
                return refuse(
                    &file,
                    "has been emptied or cut short within a line, as by a crash or a full disk",
                );
            }
        }
        if self.is_wiped()? {
            return refuse(&self.shadow.repository.root, "has lost all its files but the hidden ones");
        }
        let loose = changed(self.shadow, self.head, self.tree)?;
        match changed(self.shadow, start, self.head)?.intersection(&loose).next() {
            Some(undone) if self.is_put_back(&loose)? => refuse(undone, restored),
            _ => Ok(()),
        }
    }

    /// A file that is as it was before `merged` came in would undo that change unseen, inside the merge.
    pub fn check_keeps_merge(&self, merged: &str) -> Result<(), Refusal> {
        let merge = Merge::of(self.shadow, self.head, merged)?;
        let undone =
            &changed(self.shadow, self.head, &merge.tree)? - &changed(self.shadow, self.head, self.tree)?;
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
        let loose = changed(self.shadow, self.head, self.tree)?;
        let list = |arguments: &[&str]| git::paths(&mut self.shadow.git_on_real_index(arguments));
        let staged = list(&["diff-index", "--cached", "-z", "--name-only", "--diff-filter=AM", self.head])?;
        let edited = list(&["diff-files", "-z", "--name-only", "--ignore-submodules"])?;
        let has_lost = |file: &&PathBuf| {
            let mut git = self.shadow.git_on_real_index(&["cat-file", "blob"]);
            let whole =
                run(git.arg([":0:".as_ref(), file.as_os_str()].join(OsStr::new("")))).unwrap_or_default();
            whole != self.content(file) && (!loose.contains(*file) || self.is_cut_short(file, || whole))
        };
        let lost = staged.intersection(&edited).find(has_lost);
        lost.map_or(Ok(()), |file| {
            refuse(file, "has lost what was staged of it, which only git's index still has")
        })
    }

    /// As after `rm -r *`. Deleting a project's only file is no sign of that.
    fn is_wiped(&self) -> Result<bool, Refusal> {
        Ok(self.visible(self.tree)?.is_empty() && self.visible(self.head)?.len() > 1)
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

    fn committed(&self, file: &Path) -> Vec<u8> {
        let tree = self.shadow.repository;
        artifact::committed(tree, self.head, &tree.root.join(file)).unwrap_or_default()
    }

    /// A file that is put back from a backup keeps the time at which it was written. So does a folder that lacks it.
    fn is_older_than_its_commit(&self, file: &Path) -> Result<bool, Refusal> {
        let absolute = self.shadow.repository.root.join(file);
        let nearest = absolute.ancestors().find(|it| it.symlink_metadata().is_ok());
        let Some(written) = nearest.filter(|it| moved_at(it).is_some()).and_then(written_at) else {
            return Ok(false);
        };
        let latest =
            ["--literal-pathspecs", "rev-list", "-1", "--no-commit-header", "--format=%ct", self.head, "--"];
        let committed_at = line(self.shadow.git(&latest).arg(file))?.parse::<u64>();
        Ok(committed_at.is_ok_and(|second| written < UNIX_EPOCH + Duration::from_secs(second + 1)))
    }

    /// The commits are kept with the project, so files that are restored fall behind them. Either the whole folder is
    /// newer than the last commit, or each of its visible files that has not changed.
    fn is_put_back(&self, loose: &BTreeSet<PathBuf>) -> Result<bool, Refusal> {
        let Repository { root, own, .. } = self.shadow.repository;
        let Some(committed) = changed_at(&own.join("logs/HEAD")) else { return Ok(false) };
        let unchanged = &self.visible(self.tree)? - loose;
        Ok(Some(committed) < changed_at(&root.join(".git"))
            || (!unchanged.is_empty() && unchanged.iter().all(|file| committed < born_at(&root.join(file)))))
    }

    /// A change that nobody has committed, and that sharing would hold back for where it came from or what it is.
    fn find_private(&self) -> Result<Option<(PathBuf, String)>, Refusal> {
        let tree = self.shadow.repository;
        let mut paths = BTreeSet::new();
        for filter in ["--diff-filter=A", "--diff-filter=M"] {
            let loose = ["diff-tree", "-r", "-z", "--name-only", "-M", filter, self.head, self.tree];
            paths.extend(&git::paths(&mut self.shadow.git(&loose))? & &self.differing(self.since, filter)?);
        }
        if paths.is_empty() {
            return Ok(None);
        }
        let files: Vec<PathBuf> = paths.iter().map(|path| tree.root.join(path)).collect();
        let screening = Screening::new(&tree.root, Some((tree, self.since)), &files, Purpose::Committing)?;
        let concern = |(path, file): (PathBuf, &PathBuf)| {
            screening
                .against_committing(file, &self.content(&path))
                .map(|concern| (path, concern.to_string()))
        };
        Ok(paths.into_iter().zip(&files).find_map(concern))
    }

    /// A file that was only renamed brings no new secret, so git pairs it with what it was.
    fn find_secret(&self) -> Result<Option<PathBuf>, Refusal> {
        let listing =
            ["diff-tree", "-r", "-z", "--name-only", "-M100%", "--diff-filter=AM", self.head, self.tree];
        let has_new_secret = |file: &PathBuf| {
            let text = as_shown(&self.content(file));
            credentials::is_in(&text, file)
                && credentials::is_in(&credentials::new_lines(&as_shown(&self.committed(file)), &text), file)
        };
        Ok(git::paths(&mut self.shadow.git(&listing))?.into_iter().find(has_new_secret))
    }

    fn written_since(&self, commit: &str) -> Result<BTreeSet<PathBuf>, Refusal> {
        self.differing(commit, "--diff-filter=AM")
    }

    fn differing(&self, commit: &str, filter: &str) -> Result<BTreeSet<PathBuf>, Refusal> {
        git::paths(&mut self.shadow.git(&["diff-tree", "-r", "-z", "--name-only", filter, commit, self.tree]))
    }

    /// Nothing for a link, or for a file that is too large to be shared.
    fn content(&self, file: &Path) -> Vec<u8> {
        let file = self.shadow.repository.root.join(file);
        let is_fit = file.symlink_metadata().is_ok_and(|it| it.is_file() && it.len() <= ARTIFACT_LIMIT);
        if is_fit { fs::read(file).unwrap_or_default() } else { Vec::new() }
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
