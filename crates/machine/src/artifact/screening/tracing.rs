//! Traces new files back to private ones.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::path::{Path, PathBuf};

use tieline_agents::as_shown;
use tieline_core::Refusal;

use super::Screening;
use crate::artifact::lost_rules::{self, Lost};
use crate::artifact::source_code::has_source_name;
use crate::artifact::{Inventory, arrivals, duplicates, private_files, read_past_limit};
use crate::credentials;
use crate::git::Repository;
use crate::provenance::former_rules;
use crate::provenance::times::written_at;

impl Screening<'_> {
    /// Finds the new files that today's rules miss, since the file or its rule has been moved, copied or damaged.
    pub(super) fn trace(
        &mut self,
        repository: &Repository,
        new: &[&Path],
        originals: &[(&Path, PathBuf)],
    ) -> Result<(), Refusal> {
        let paths =
            new.iter().map(|&file| (file, file)).chain(originals.iter().map(|(file, it)| (*file, &**it)));
        for (file, path) in former_rules::covered(repository, &self.base, &Vec::from_iter(paths))? {
            let found = if file == path { &mut self.once_ignored } else { &mut self.copies };
            found.insert(file.to_owned());
        }
        let committed = |file: &Path| self.tracked.contains(file).then(|| self.committed(file));
        match lost_rules::find(repository, new, committed)? {
            Lost::Unknown => self.without_rules.extend(new.iter().copied().map(Into::into)),
            Lost::Emptied(files) => self.with_emptied_rules.extend(files.into_iter().map(Into::into)),
        }
        Ok(())
    }

    /// Unlike a version of the file that was put back from a backup.
    fn is_mostly_new(&self, file: &Path) -> bool {
        let text = as_shown(&File::open(file).and_then(read_past_limit).unwrap_or_default());
        let committed = as_shown(&self.committed(file).unwrap_or_default());
        2 * credentials::new_lines(&committed, &text).len() > text.len()
    }

    /// `blobs` has those of the committed files, and `given` the files that were copied into a worktree.
    pub(super) fn find_copies(
        &mut self,
        repository: &Repository,
        blobs: &HashMap<PathBuf, String>,
        files: &[PathBuf],
        new: &[&Path],
        given: &BTreeSet<PathBuf>,
        inventory: &Inventory,
    ) -> Result<(), Refusal> {
        // In a home folder every new file waits anyway, and the search would be long.
        if self.is_home {
            return Ok(());
        }
        let others = private_files::untracked(repository)?;
        let uncommitted = BTreeSet::from_iter(others.iter().map(PathBuf::as_path).chain(new.iter().copied()));
        let arrived = arrivals::find(repository, blobs, &Vec::from_iter(uncommitted))?;
        self.arrived = arrived.into_iter().map(Into::into).collect();
        let tracked: Vec<&Path> =
            files.iter().filter(|it| self.tracked.contains(*it)).map(PathBuf::as_path).collect();
        for file in arrivals::find(repository, blobs, &tracked)? {
            // A landing stops at an older file anyway, as one that was restored.
            let counts = self.is_shared || repository.last_commit_time("HEAD", file)? < written_at(file);
            if counts && self.is_mostly_new(file) {
                self.replaced.insert(file.to_owned());
            }
        }

        let (gone, denied): (Vec<_>, Vec<_>) =
            blobs.iter().filter(|(file, _)| self.is_denied(file)).partition(|(file, _)| !file.exists());
        let gone = gone.into_iter().map(|(_, blob)| blob.as_str()).collect();
        let renamed = arrivals::with_blob_among(repository, new, &gone)?;

        let others = others.into_iter().filter(|it| self.is_private(it) || self.arrived.contains(it));
        let denied = denied.into_iter().map(|(file, _)| file);
        // A worktree's copy may have been renamed, but its original is still in the main tree.
        let originals = given.iter().filter_map(|path| Some(repository.main_folder()?.join(path)));
        let private = denied.chain(&self.unfollowed).cloned().chain(others).chain(originals);
        let may_differ: Vec<&Path> =
            new.iter().copied().filter(|file| !self.is_welcome_example(file)).collect();
        let mut found = duplicates::find(repository, files, &may_differ, private, inventory)?;
        // A private file may have been made from a committed template.
        found.retain(|file| !self.tracked.contains(file) || self.committed(file) != std::fs::read(file).ok());
        // Committed code is in a build folder too, and may have been renamed since.
        let code = blobs.iter().filter(|(file, _)| {
            has_source_name(file) && !self.is_denied(file) && !self.unfollowed.contains(*file)
        });
        let suspects: Vec<&Path> = found.iter().map(PathBuf::as_path).collect();
        let public =
            arrivals::with_blob_among(repository, &suspects, &code.map(|(_, blob)| blob.as_str()).collect())?;
        let found: Vec<PathBuf> =
            suspects.into_iter().filter(|it| !public.contains(it)).map(Into::into).collect();
        self.copies.extend(found.into_iter().chain(renamed.into_iter().map(Into::into)));
        Ok(())
    }
}
