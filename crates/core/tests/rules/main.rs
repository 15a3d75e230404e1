//! The rules on a fake clock: ten minutes pass in microseconds.

mod addresses;
mod attempts;
mod envelopes;
mod evidence;
mod links;
mod queue;
mod rig;
