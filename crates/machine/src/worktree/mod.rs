//! Git worktrees for terminals: making one, showing and landing its work, and removing it. None of that runs
//! a hook, or any other program that the repository's own settings name.
//!
//! Git's settings for the work are put beside a worktree's folder, where no sandboxed agent can write.

mod checkout;
mod conflicts;
mod copies;
mod creation;
mod diff;
mod holder;
mod landing;
mod mishaps;
mod record;
mod removal;
mod setup;
mod submodules;
mod work;

use std::path::Path;

use tieline_agents::read_text;

pub(crate) use self::copies::{given_to, is_cache};
pub use self::creation::{create, discard, seal};
pub use self::diff::diff;
pub use self::landing::land;
pub use self::removal::remove_if_landed;
pub use self::setup::read_setup;

/// The branch of the linked worktree that holds `folder`. It is read from git's files, since it is asked often.
pub fn branch_around(folder: &Path) -> Option<String> {
    let top = folder.ancestors().find(|above| above.join(".git").exists())?;
    let link = read_text(&top.join(".git")).ok()?;
    let private = top.join(link.strip_prefix("gitdir: ")?.trim_end());
    // A submodule's `.git` is such a link too, but to a repository of its own.
    if !private.join("commondir").exists() {
        return None;
    }
    let head = read_text(&private.join("HEAD")).ok()?;
    Some(head.strip_prefix("ref: refs/heads/")?.trim_end().to_owned())
}
