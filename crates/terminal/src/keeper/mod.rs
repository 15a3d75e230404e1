//! The keeper: one process for each terminal, which holds the PTY and the screen model.

mod colours;
mod ending;
mod holder;
mod keys;
mod launch;
mod outbox;
mod output;
mod peer;
mod presence;
mod program;
mod requests;
mod revival;
mod serve;
mod socket;
mod stream;
mod typing;
mod viewers;
mod views;

pub use crate::emulator::HISTORY_LINES;
pub use ending::Ending;
pub use launch::{Spec, StartError, main, start};
pub use revival::Revival;
pub use socket::ask_to_listen_again;
