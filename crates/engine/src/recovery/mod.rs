//! Bringing terminals back, following them to another folder, and giving them up for good.

mod backup;
mod relocation;
mod removal;
mod restarting;
mod resuming;
mod worktrees;

pub use self::backup::{BACKUP_WARNING, adopt_later_runs, distrust_backup, trust_again};
pub use self::relocation::{folder_of, move_project};
pub use self::removal::{forget, retire_the_long_closed};
pub use self::restarting::plan_restart;
pub use self::resuming::{ResumePlan, can_resume, plan_team, regroup};
pub use self::worktrees::{hand_on_worktree, kept_worktree, note_worktree};
