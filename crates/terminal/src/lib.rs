//! The screen model, the keeper that holds one terminal, and the keeper's protocol.
//! Nothing here knows of agents, links or messages.

pub mod client;
pub mod cluster;
pub mod emulator;
mod escape;
#[cfg(test)]
mod fuzz;
mod input;
pub mod keeper;
mod kitty;
mod outer;
pub mod protocol;
pub mod screen;
mod settings;
mod system;
pub mod viewer;
mod wire;

pub use system::leave_session;
