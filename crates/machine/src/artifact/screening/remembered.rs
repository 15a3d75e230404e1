//! Finds the files that the inventory knows as private, or as holding the lines of a private one.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use tieline_agents::as_shown;
use tieline_core::{ARTIFACT_LIMIT, Refusal};

use super::{Screening, is_template};
use crate::artifact::concern::Concern;
use crate::artifact::inventory::{Entry, Inventory, Share, lines_from};
use crate::artifact::private_files;
use crate::artifact::source_code::is_source;
use crate::git;
use crate::provenance::times::born_at;

impl Screening<'_> {
    pub(super) fn consult(&mut self, inventory: &Inventory, files: &[PathBuf]) -> Result<(), Refusal> {
        let trees = self.repository.into_iter().flat_map(|it| [Some(&*it.root), it.main_folder()]).flatten();
        let with_lines = inventory.with_lines(&Vec::from_iter(trees.chain([self.project])));
        let damaged_at = inventory.damaged_at(self.top()).filter(|_| self.is_shared);
        for file in files.iter().filter(|file| file.symlink_metadata().is_ok()) {
            let entry =
                inventory.entry_of(file).filter(|it| self.counts(it, file) && !it.is_still_a_copy(file));
            let is_new = !self.tracked.contains(file);
            let concern = if is_new && self.lies_where_git_ignored(inventory, file) {
                Concern::OnceIgnored
            } else if entry.map_or(Ok(false), |entry| self.was_moved_here(entry, file))?
                || self.holds_private_lines(&with_lines, file)?
            {
                Concern::Copied
            } else if is_new && Some(born_at(file)) <= damaged_at {
                Concern::Forgotten
            } else {
                continue;
            };
            self.remembered.insert(file.clone(), concern);
        }
        Ok(())
    }

    fn top(&self) -> &Path {
        self.repository.map_or(self.project, |repository| &repository.root)
    }

    /// A folder stays private when it loses its rule or its name, until a file in it is committed.
    fn lies_where_git_ignored(&self, inventory: &Inventory, file: &Path) -> bool {
        let mut folders =
            file.ancestors().skip(1).take_while(|it| it.starts_with(self.top()) && *it != self.top());
        let is_private = |folder: &Path| {
            (inventory.was_ignored(folder) || inventory.entry_of(folder).is_some())
                && !self.tracked.iter().any(|it| it.starts_with(folder))
        };
        inventory.was_ignored(file) || folders.any(is_private)
    }

    /// One that git does not ignore is judged by today's rules where it lies, and may be committed anywhere.
    fn counts(&self, entry: &Entry, file: &Path) -> bool {
        entry.is_ignored || (self.is_shared && !entry.lay_at(file))
    }

    /// Until it is committed here, which says that it is private no longer.
    fn was_moved_here(&self, entry: &Entry, file: &Path) -> Result<bool, Refusal> {
        let Some(repository) = self.repository.filter(|_| self.tracked.contains(file)) else {
            return Ok(true);
        };
        let committed = self.committed(file).unwrap_or_default();
        let gone_at = entry.gone_at.unwrap_or_else(SystemTime::now);
        // It may have been moved and committed while no agent ran, and so before it was missed.
        let is_committed = committed.len() as u64 == entry.length
            || Some(gone_at) < repository.last_commit_time(&self.base, file)?;
        Ok(!entry.lay_at(file) && !is_committed && committed != fs::read(file).unwrap_or_default())
    }

    /// A private file is often made from a template, so at least one of the lines must be its own.
    fn holds_private_lines(&self, entries: &[&Entry], file: &Path) -> Result<bool, Refusal> {
        let is_fit =
            |file: &Path| file.symlink_metadata().is_ok_and(|it| it.is_file() && it.len() <= ARTIFACT_LIMIT);
        if entries.is_empty() || !is_fit(file) || self.is_welcome_example(file) {
            return Ok(false);
        }
        let is_code = is_source(file);
        let entries =
            entries.iter().copied().filter(|entry| self.counts(entry, file) && !(is_code && entry.is_log()));
        // A template is meant to have all but the secrets.
        let share = if is_template(file) { Share::All } else { Share::Most };
        let mut lines = lines_from(entries, &fs::read(file).unwrap_or_default(), share);
        let Some(repository) = self.repository.filter(|_| !lines.is_empty()) else {
            return Ok(!lines.is_empty());
        };
        let patterns = Vec::from_iter(lines.iter().map(String::as_str)).join("\n");
        let plain = ["--no-color", "--no-line-number", "--no-column", "--only-matching", "-h", "-I"];
        let mut search = repository.git(&["grep", "--fixed-strings", "-f", "-"]);
        search.args(plain).args([&self.base, "--"]).stdin(git::input(patterns.as_bytes())?);
        // It fails if it finds none, and before the first commit.
        let mut public = as_shown(&git::output(&mut search)?.stdout);
        let others = private_files::untracked(repository)?;
        for template in others.iter().filter(|it| *it != file && is_template(it) && is_fit(it)) {
            public += &(as_shown(&fs::read(template).unwrap_or_default()) + "\n");
        }
        let public: HashSet<&str> = public.lines().map(str::trim).collect();
        lines.retain(|line| !public.contains(line.as_str()));
        Ok(!lines.is_empty())
    }
}
