//! Stops a landing at a change that nobody is likely to have meant. Committing a loose change says that it is meant.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use tieline_core::{Code, Refusal};

use super::copies::Copies;
use super::record::changed_at;
use super::work::changed;
use crate::artifact::backup_names::original_names;
use crate::artifact::former_rules;
use crate::credentials;
use crate::git::{self, Repository, Shadow, shown};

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
        let edited = self.differing(self.head, "--diff-filter=M")?;
        if let Some(file) = edited.iter().find(|file| has_only_zeros(&root.join(file))) {
            return refuse(format!("{} holds only zeros, as after a fault of the disk.", shown(file)));
        }
        // The commits are kept with the project, so a folder that is restored from a backup falls behind them.
        let time_of = |file: PathBuf| file.metadata().ok().map(|it| changed_at(&it));
        let times = time_of(own.join("logs/HEAD")).zip(time_of(root.join(".git")));
        if times.is_some_and(|(committed_at, made_at)| committed_at < made_at) {
            let committed = changed(self.shadow, start, self.head)?;
            if let Some(file) = committed.intersection(&changed(self.shadow, self.head, self.tree)?).next() {
                return refuse(format!(
                    "The worktree's folder seems to have been restored, and {} is not as it was last committed.",
                    shown(file)
                ));
            }
        }
        Ok(())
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
            original_names(&file.to_string_lossy()).iter().any(|name| names.contains(OsStr::new(name)))
        };
        Ok(files.iter().find(is_backup).map(|file| (file.clone(), "is named like a backup of a copied file")))
    }
}

fn has_only_zeros(file: &Path) -> bool {
    file.symlink_metadata().is_ok_and(|it| it.is_file() && it.len() > 0)
        && File::open(file)
            .is_ok_and(|file| BufReader::new(file).bytes().all(|byte| byte.is_ok_and(|it| it == 0)))
}
