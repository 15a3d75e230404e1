//! Links, messages, reasons and delivery as pure rules: no I/O, no clock, no particular agent.

mod sight;

pub use sight::{Composer, Stance, Timing};
