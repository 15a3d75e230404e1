//! Working as a team: sending to several, reading a peer, sharing artifacts and delegating.

mod artifacts;
mod consent;
mod delegation;
mod helpers;
mod keys;
mod reading;
mod rounds;
mod steps;

pub(super) use self::artifacts::{carries, describe};
pub(super) use self::keys::{key_of_part, repeat_of};
