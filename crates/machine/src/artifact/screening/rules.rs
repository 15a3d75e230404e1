//! Reads the rules that make a file private today: git's, and the agent's own.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use tieline_agents::{ReadRule, read_text};
use tieline_core::Refusal;

use super::Screening;
use crate::git::{self, Repository, covers, entries, run};

impl Screening<'_> {
    /// `git rm --cached`, `--skip-worktree` and `--assume-unchanged` are how people make a committed file private.
    pub(super) fn read_index(&mut self, repository: &Repository, files: &[PathBuf]) -> Result<(), Refusal> {
        let followed = index_of(repository)?;
        if !self.tracked.is_empty() && !repository.own.join("index").exists() {
            self.without_rules.extend(files.iter().cloned());
        }
        for file in files.iter().filter(|file| file.symlink_metadata().is_ok()) {
            if followed.get(file) != Some(&true) && self.tracked.remove(file) {
                self.unfollowed.insert(file.clone());
            }
        }
        self.unfollowed
            .extend(followed.into_iter().filter(|(_, is_followed)| !is_followed).map(|(file, _)| file));
        Ok(())
    }

    /// The rules hold where git does not read them: with no repository, or above the file's own.
    pub(super) fn read_rules_outside_git(&mut self, files: &[PathBuf]) {
        if self.repository.is_none() {
            let personal = GitignoreBuilder::new(self.project).build_global().0;
            self.ignored.extend(files.iter().filter(|file| covers(&personal, file)).cloned());
        }
        let mut by_folder = HashMap::new();
        for file in files {
            let place = self.repository.map_or(file, |repository| &repository.root);
            for folder in place.ancestors().skip(1).take_while(|it| it.starts_with(self.project)) {
                let rules = || (Gitignore::new(folder.join(".gitignore")).0, filters_in(folder));
                let (ignored, filtered) = by_folder.entry(folder).or_insert_with(rules);
                if covers(ignored, file) {
                    self.ignored.insert(file.clone());
                }
                if covers(filtered, file) {
                    self.filtered.insert(file.clone());
                }
            }
        }
    }

    pub(super) fn ask_git(
        &mut self,
        repository: &Repository,
        files: &[PathBuf],
        given: &BTreeSet<PathBuf>,
    ) -> Result<(), Refusal> {
        let absolute = |path: &OsStr| repository.root.join(path);
        let inside: Vec<&OsStr> =
            files.iter().flat_map(|it| it.strip_prefix(&repository.root)).map(Path::as_os_str).collect();
        // The dot keeps a name that begins with a colon from being read as a pattern.
        let dotted: Vec<PathBuf> = inside.iter().map(|path| Path::new(".").join(path)).collect();
        let dotted: Vec<&OsStr> = dotted.iter().map(|path| path.as_os_str()).collect();
        let mut git = repository.git(&["check-ignore", "--no-index", "-z", "--stdin"]);
        let ignored = git::output(git.stdin(git::listed(&dotted)?))?;
        let mut ignored: HashSet<PathBuf> = entries(&ignored.stdout).map(absolute).collect();
        // A worktree may lack the rule for which a file was copied into it.
        ignored.extend(given.iter().map(|path| repository.root.join(path)));
        self.ignored.extend(ignored.difference(&self.tracked).cloned());
        // The agent may have edited the attributes, so those of the index count too.
        for source in [None, Some("--cached")] {
            let mut git = repository.git(&["check-attr", "-z", "--stdin"]);
            let listing = run(git.args(source).arg("filter").stdin(git::listed(&inside)?))?;
            let fields: Vec<&OsStr> = entries(&listing).collect();
            let filtered = fields.chunks_exact(3).filter(|it| it[2] != "unspecified" && it[2] != "unset");
            self.filtered.extend(filtered.map(|it| absolute(it[0])));
        }
        Ok(())
    }
}

/// Each file in the index, and whether git follows its changes.
fn index_of(repository: &Repository) -> Result<HashMap<PathBuf, bool>, Refusal> {
    let listing = run(&mut repository.git(&["ls-files", "-z", "-v"]))?;
    let tagged = entries(&listing).filter_map(|entry| git::split(entry, b' '));
    // The tag of an unmerged file is M. That of a skipped one is S, and that of an assumed one is in lower case.
    Ok(tagged.map(|(tag, path)| (repository.root.join(path), tag == "H" || tag == "M")).collect())
}

/// The patterns to which the folder's `.gitattributes` gives a filter.
fn filters_in(folder: &Path) -> Gitignore {
    let mut patterns = GitignoreBuilder::new(folder);
    for line in read_text(&folder.join(".gitattributes")).unwrap_or_default().lines() {
        let mut words = line.split_whitespace();
        if let Some(pattern) = words.next()
            && words.any(|word| word.starts_with("filter="))
        {
            patterns.add_line(None, pattern).ok();
        }
    }
    patterns.build().unwrap_or_else(|_| Gitignore::empty())
}

/// A rule that cannot be read is its agent's to complain about.
pub(in crate::artifact) fn matchers(rules: &[ReadRule]) -> Vec<Gitignore> {
    let mut builders = BTreeMap::new();
    for ReadRule { folder, pattern } in rules {
        let real = || folder.canonicalize().unwrap_or_else(|_| folder.clone());
        builders.entry(folder).or_insert_with(|| GitignoreBuilder::new(real())).add_line(None, pattern).ok();
    }
    builders.values().flat_map(GitignoreBuilder::build).collect()
}
