//! Stops a landing at a change that nobody is likely to have meant. Committing a loose change says that it is meant.

mod leaks;
mod losses;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use tieline_core::{ARTIFACT_LIMIT, Refusal};

use super::work::changed;
use crate::git::{self, Shadow};

/// A worktree's files as they would land.
pub struct Files<'a> {
    shadow: &'a Shadow<'a>,
    /// The commit up to which its work has landed.
    since: &'a str,
    head: &'a str,
    tree: &'a str,
    /// Those that differ from `head`.
    loose: BTreeSet<PathBuf>,
}

impl<'a> Files<'a> {
    pub fn new(
        shadow: &'a Shadow<'a>,
        since: &'a str,
        head: &'a str,
        tree: &'a str,
    ) -> Result<Self, Refusal> {
        Ok(Self { shadow, since, head, tree, loose: changed(shadow, head, tree)? })
    }

    pub fn loose(&self) -> &BTreeSet<PathBuf> {
        &self.loose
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

    fn stored(&self, version: &str, file: &Path) -> Vec<u8> {
        let tree = self.shadow.repository;
        tree.stored(version, &tree.root.join(file)).unwrap_or_default()
    }
}
