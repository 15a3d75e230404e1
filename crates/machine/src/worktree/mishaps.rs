//! Stops a landing at a change that nobody is likely to have meant. Committing a loose change says that it is meant.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::{self, Metadata};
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
use crate::git::{self, Repository, Shadow, shown};

/// In bytes.
const SHORTEST_LOSS: usize = 16;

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
        let added = self.differing(self.since, "--diff-filter=A")?;
        if let Some((file, copy)) = copies.find_duplicate(&added) {
            let cause =
                format!("{} seems to be {}, a copied file that never lands.", shown(file), shown(copy));
            let next = "Move it back, delete it or change it, and land with --squash.";
            return Err(Refusal::new(Code::WrongState, cause, next));
        }
        let loose = &added & &self.differing(self.head, "--diff-filter=A")?;
        let Some((file, why)) = self.find_private(&loose, copies)? else { return Ok(()) };
        let cause = format!("{} {why}, and nobody has committed it.", shown(file));
        let next = "Have git ignore it or, if it should land, commit it in the worktree. Then land again.";
        Err(Refusal::new(Code::WrongState, cause, next))
    }

    /// `start` is the commit that the worktree began with.
    pub fn check_nothing_is_lost(&self, start: &str) -> Result<(), Refusal> {
        let Repository { root, own, .. } = self.shadow.repository;
        let refuse = |cause: String| {
            let next =
                "Get it back with `git restore` in the worktree or, if the change is meant, commit it there.";
            Err(Refusal::new(Code::WrongState, cause, next))
        };
        let written = self.differing(self.head, "--diff-filter=AM")?;
        if let Some(file) = written.iter().find(|file| is_zeroed_text(&content(&root.join(file)))) {
            return refuse(format!("{} is filled with zeros, as after a fault of the disk.", shown(file)));
        }
        // The commits are kept with the project, so files that are restored from a backup fall behind them.
        let Ok(log) = own.join("logs/HEAD").metadata() else { return Ok(()) };
        let committed_at = changed_at(&log);
        let is_new_folder = root.join(".git").metadata().is_ok_and(|it| committed_at < changed_at(&it));
        let is_restored = |file: &&PathBuf| {
            let is_old =
                |it: Metadata| (it.mtime(), it.mtime_nsec()) < committed_at && committed_at < changed_at(&it);
            is_new_folder || root.join(file).symlink_metadata().is_ok_and(is_old)
        };
        let undone = &changed(self.shadow, start, self.head)? & &changed(self.shadow, self.head, self.tree)?;
        let Some(file) = undone.iter().find(is_restored) else { return Ok(()) };
        refuse(format!(
            "{} seems to have been restored from a backup, and is not as it was last committed.",
            shown(file)
        ))
    }

    fn differing(&self, commit: &str, filter: &str) -> Result<BTreeSet<PathBuf>, Refusal> {
        git::paths(&mut self.shadow.git(&["diff-tree", "-r", "-z", "--name-only", filter, commit, self.tree]))
    }

    /// One of these new files, with the reason.
    fn find_private(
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
        if let Some(file) = files.iter().find(is_backup) {
            return Ok(Some((file.clone(), "is named like a backup of a copied file")));
        }
        let has_secret =
            |file: &&PathBuf| credentials::is_in(&as_shown(&content(&tree.root.join(file))), file);
        Ok(files.iter().find(has_secret).map(|file| (file.clone(), "seems to hold a secret")))
    }
}

/// Nothing for a link, or for a file that is too large to be shared or read as text.
fn content(file: &Path) -> Vec<u8> {
    let is_fit = file.symlink_metadata().is_ok_and(|it| it.is_file() && it.len() <= ARTIFACT_LIMIT);
    if is_fit { fs::read(file).unwrap_or_default() } else { Vec::new() }
}

/// Binary formats have short runs of zeros too, and a disk loses only long ones, or a whole small file.
fn is_zeroed_text(bytes: &[u8]) -> bool {
    let mut zeros = bytes.chunk_by(|a, b| (*a == 0) == (*b == 0)).filter(|run| run[0] == 0).peekable();
    zeros.peek().is_some() && zeros.all(|run| run.len() >= SHORTEST_LOSS.min(bytes.len()))
}
