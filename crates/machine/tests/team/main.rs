//! What agents hand to one another: files, diffs and worktrees.

mod artifacts;
mod checkouts;
mod landings;
mod mishaps;
mod repository;
mod worktrees;
