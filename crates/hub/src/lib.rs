//! The hub's process, one for each home. It runs the engine on a thread of its own, and connects it to the
//! socket, the page, paired devices and hosts. It holds no rule and no SQL.

mod calls;
mod computer;
mod hosts;
mod hub;
mod line;
mod outpost;
mod page;
mod push;
mod runner;
mod server;
mod tasks;
mod tls;

pub use outpost::{OUTPOST_ARGUMENT, bridge, print_environment};
pub use server::serve;
