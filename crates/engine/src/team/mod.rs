//! Helpers, which are agents that are started for a task, and the person's messages to several agents.

mod composing;
mod delegation;
mod helpers;

pub use self::composing::compose;
pub use self::delegation::{delegate, terms};
pub use self::helpers::{
    approve_helper, cancel_delegations_of, drop_unstarted_helper, fail_task, start_approved_helpers,
};
