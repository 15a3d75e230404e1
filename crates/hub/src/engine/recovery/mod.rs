//! What happens when terminals close and come back, and finding out what is stuck.

mod arrival;
mod autopilot;
mod checkups;
mod conversations;
mod failures;
mod printed;
mod quarantine;
mod relocation;
mod removal;
mod restarting;
mod resuming;
mod troubles;

pub(super) use self::autopilot::Autopilot;
pub(super) use self::conversations::save_agent;
