//! Helpers, which are agents that are started for a task, their worktrees' landings, team files, and the
//! person's messages to several agents.

mod composing;
mod delegation;
mod helpers;
mod landings;
mod roles;
mod saving;
mod trust;

pub use self::composing::compose;
pub use self::delegation::{delegate, terms};
pub use self::helpers::{
    approve_helper, cancel_delegations_of, drop_unstarted_helper, fail_task, hold_task,
    release_tasks_held_for, start_approved_helpers,
};
pub use self::landings::{
    LandingRequest, has_unscreened_diff, landing_asked_by, post_landing_request, settle_landing_request,
};
pub use self::roles::tell_role;
pub use self::saving::describe_team;
pub use self::trust::{is_familiar, is_trusted, trust};
