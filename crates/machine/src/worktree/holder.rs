//! Finds the tree whose files must follow a branch when work lands on it.

use tieline_agents::read_text;
use tieline_core::{Code, Refusal};
use tieline_protocol::Environment;

use super::work::{NOT_FOUND, in_progress, unfinished_in};
use crate::git::{self, Repository};

/// The tree in which the branch is checked out, if any.
pub fn holder(
    source: &Repository,
    branch: &str,
    environment: &Environment,
) -> Result<Option<Repository>, Refusal> {
    for folder in source.worktrees()?.iter().map(|(folder, _)| folder).chain([&source.root]) {
        let found = git::is_root(folder).then(|| Repository::find_for_person(folder, environment));
        let Some(tree) = found.and_then(Result::ok).filter(|tree| tree.common == source.common) else {
            continue;
        };
        // A rebase or a bisection leaves its branch, and comes back to it.
        let returns_to_it =
            ["rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START"].iter().any(|file| {
                let name = read_text(&tree.own.join(file)).unwrap_or_default();
                name.trim_end().trim_start_matches("refs/heads/") == branch
            });
        if returns_to_it || tree.branch()?.as_deref() == Some(branch) {
            return unfinished_in(&tree)
                .map(|operation| in_progress(operation, &tree))
                .map_or(Ok(Some(tree)), Err);
        }
    }
    // Files that do not follow their branch would undo the work with the next commit there.
    let records = source.common.join("worktrees").read_dir().into_iter().flatten().flatten();
    let is_on_it = |head: String| head.trim_end().strip_prefix("ref: refs/heads/") == Some(branch);
    if records.flat_map(|it| read_text(&it.path().join("HEAD"))).any(is_on_it) {
        let cause = format!("{branch} is checked out in a folder that git cannot find.");
        return Err(Refusal::new(Code::Git, cause, NOT_FOUND));
    }
    Ok(None)
}
