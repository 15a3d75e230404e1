//! Stops a landing at a private file or a secret that nobody has committed.

use std::collections::BTreeSet;
use std::path::PathBuf;

use tieline_agents::as_shown;
use tieline_core::{Code, Refusal};

use super::Files;
use crate::artifact::{Inventory, Purpose, Screening};
use crate::credentials;
use crate::git::{self, shown};
use crate::worktree::copies::Copies;

impl Files<'_> {
    pub fn check_nothing_is_private(&self, copies: &Copies, inventory: &Inventory) -> Result<(), Refusal> {
        if let Some((file, copy)) = copies.find_duplicate(&self.written_since(self.since)?) {
            let cause =
                format!("{} seems to be {}, a copied file that never lands.", shown(file), shown(copy));
            let next = "Move it back, delete it or change it, and land with --squash.";
            return Err(Refusal::new(Code::WrongState, cause, next));
        }
        let (file, why) = match self.find_private(inventory)? {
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

    /// A change that nobody has committed, and that sharing would hold back for where it came from or what it is.
    fn find_private(&self, inventory: &Inventory) -> Result<Option<(PathBuf, String)>, Refusal> {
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
        let screening =
            Screening::new(&tree.root, Some((tree, self.since)), &files, Purpose::Committing, inventory)?;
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
                && credentials::is_in(
                    &credentials::new_lines(&as_shown(&self.stored(self.head, file)), &text),
                    file,
                )
        };
        Ok(git::paths(&mut self.shadow.git(&listing))?.into_iter().find(has_new_secret))
    }
}
