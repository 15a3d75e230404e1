//! The hub's one set of commands and views.

mod activity;
mod arguments;
mod hosts;
mod page;
mod phone;
mod recovery;
mod team;
#[cfg(test)]
mod typescript;
mod verbs;
mod views;
mod wire;

pub use self::activity::*;
pub use self::arguments::*;
pub use self::hosts::*;
pub use self::page::*;
pub use self::phone::*;
pub use self::recovery::*;
pub use self::team::*;
pub use self::verbs::*;
pub use self::views::*;
pub(crate) use self::wire::*;
pub use crate::home::VERBS_NAME;
pub use crate::skill::{SkillAction, SkillCopy, SkillState};
pub use crate::ticket::Ticket;
