//! Stops a landing at a change that nobody is likely to have meant. Committing a loose change says that it is meant.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use tieline_agents::as_shown;
use tieline_core::{ARTIFACT_LIMIT, Code, Refusal};

use super::copies::Copies;
use super::record::changed_at;
use super::work::changed;
use crate::artifact::backup_names::{original_names, original_paths};
use crate::artifact::former_rules;
use crate::credentials;
use crate::git::{self, Repository, Shadow, line, run, shown};

/// In bytes.
const SHORTEST_LOSS: usize = 16;
/// In nanoseconds. Most editors that save by renaming do so sooner than this after they have written.
const SAVING_TIME: i64 = 50_000_000;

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
        let new = &self.added_since(self.since)? & &self.added_since(self.head)?;
        let by_name = self.find_private_name(&new, copies)?;
        let Some((file, why)) =
            by_name.or(self.find_secret()?.map(|file| (file, "seems to hold a new secret")))
        else {
            return Ok(());
        };
        let cause = format!("{} {why}, and nobody has committed it.", shown(file));
        let next = "Undo that, have git ignore it or, if it should land, commit it in the worktree. Then land again.";
        Err(Refusal::new(Code::WrongState, cause, next))
    }

    /// `start` is the commit that the worktree began with.
    pub fn check_nothing_is_lost(&self, start: &str) -> Result<(), Refusal> {
        let refuse = |file: &Path, why: &str| {
            let next =
                "Mend it in the worktree, as with `git restore`, or commit it there if the change is meant.";
            Err(Refusal::new(Code::WrongState, format!("{} {why}.", shown(file)), next))
        };
        let restored = "seems to have been restored from a backup, and is not as it was last committed";
        for file in self.written_since(self.head)? {
            if is_zeroed_text(&self.content(&file)) {
                return refuse(&file, "is filled with zeros, as after a fault of the disk");
            }
        }
        for file in self.differing(self.head, "--diff-filter=MD")? {
            if self.is_older_than_its_commit(&file)? {
                return refuse(&file, restored);
            }
        }
        if !self.is_folder_newer_than_its_commits() {
            return Ok(());
        }
        let undone = &changed(self.shadow, start, self.head)? & &changed(self.shadow, self.head, self.tree)?;
        undone.first().map_or(Ok(()), |file| refuse(file, restored))
    }

    /// A file that is put back from a backup keeps the time at which it was written. So does a folder that lacks it.
    fn is_older_than_its_commit(&self, file: &Path) -> Result<bool, Refusal> {
        let absolute = self.shadow.repository.root.join(file);
        let Some(it) = absolute.ancestors().find_map(|it| it.symlink_metadata().ok()) else {
            return Ok(false);
        };
        let seconds = it.ctime().saturating_sub(it.mtime());
        if seconds.saturating_mul(1_000_000_000).saturating_add(it.ctime_nsec() - it.mtime_nsec())
            < SAVING_TIME
        {
            return Ok(false);
        }
        let latest =
            ["--literal-pathspecs", "rev-list", "-1", "--no-commit-header", "--format=%ct", self.head, "--"];
        let committed_at = line(self.shadow.git(&latest).arg(file))?.parse::<i64>();
        Ok(committed_at.is_ok_and(|committed_at| it.mtime() <= committed_at))
    }

    /// The commits are kept with the project, so a folder that is restored whole falls behind them.
    fn is_folder_newer_than_its_commits(&self) -> bool {
        let Repository { root, own, .. } = self.shadow.repository;
        let time_of = |file: PathBuf| file.metadata().ok().map(|it| changed_at(&it));
        time_of(own.join("logs/HEAD"))
            .is_some_and(|committed_at| Some(committed_at) < time_of(root.join(".git")))
    }

    /// One of these new files, with the reason.
    fn find_private_name(
        &self,
        files: &BTreeSet<PathBuf>,
        copies: &Copies,
    ) -> Result<Option<(PathBuf, &'static str)>, Refusal> {
        if let Some(file) = files.iter().find(|file| credentials::is_name(file)) {
            return Ok(Some((file.clone(), "is named like a secret")));
        }
        let tree = self.shadow.repository;
        let absolute: Vec<PathBuf> = files.iter().map(|file| tree.root.join(file)).collect();
        let unmoved: Vec<(&Path, &Path)> = absolute.iter().map(|file| (&**file, &**file)).collect();
        let covered = former_rules::covered(tree, self.since, &unmoved)?;
        if let Some(file) = covered.first().and_then(|(file, _)| file.strip_prefix(&tree.root).ok()) {
            return Ok(Some((file.to_owned(), "was ignored by an earlier rule")));
        }
        let names: BTreeSet<&OsStr> = copies.files().filter_map(|copy| copy.file_name()).collect();
        let is_backup = |file: &&PathBuf| {
            let path = file.to_string_lossy();
            original_names(&path).iter().any(|name| names.contains(OsStr::new(name)))
                || original_paths(&path).iter().any(|original| copies.paths.contains(Path::new(original)))
        };
        Ok(files.iter().find(is_backup).map(|file| (file.clone(), "is named like a backup of a copied file")))
    }

    /// A file that was only renamed brings no new secret, so git pairs it with what it was.
    fn find_secret(&self) -> Result<Option<PathBuf>, Refusal> {
        let listing =
            ["diff-tree", "-r", "-z", "--name-only", "-M100%", "--diff-filter=AM", self.head, self.tree];
        let has_new_secret = |file: &PathBuf| {
            let text = as_shown(&self.content(file));
            let name = [self.head.as_ref(), file.as_os_str()].join(OsStr::new(":"));
            let committed = || run(self.shadow.git(&["cat-file", "blob"]).arg(name)).unwrap_or_default();
            credentials::is_in(&text, file)
                && credentials::is_in(&credentials::new_lines(&as_shown(&committed()), &text), file)
        };
        Ok(git::paths(&mut self.shadow.git(&listing))?.into_iter().find(has_new_secret))
    }

    fn added_since(&self, commit: &str) -> Result<BTreeSet<PathBuf>, Refusal> {
        self.differing(commit, "--diff-filter=A")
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

/// Binary formats have short runs of zeros too, and a disk loses only long ones, or a whole small file.
fn is_zeroed_text(bytes: &[u8]) -> bool {
    let mut zeros = bytes.chunk_by(|a, b| (*a == 0) == (*b == 0)).filter(|run| run[0] == 0).peekable();
    zeros.peek().is_some() && zeros.all(|run| run.len() >= SHORTEST_LOSS.min(bytes.len()))
}
