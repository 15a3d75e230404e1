//! What agents hand to one another: files, diffs and worktrees.

mod artifacts;
mod repository;
mod worktrees;
