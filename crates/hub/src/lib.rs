//! The hub, one for each home: it owns the ledger, drives the rules and answers every surface.
//! [`client`] is the other end of its socket and its spool.

pub mod api;
pub mod artifact;
mod blocking;
pub mod client;
mod engine;
pub mod environment;
mod git;
mod home;
mod hosts;
pub mod keepers;
pub mod launch;
mod ledger;
mod line;
mod log;
mod machine;
mod outpost;
mod page;
mod private;
mod push;
pub mod secrets;
mod server;
mod settings;
mod skill;
mod socket;
mod spool;
mod succession;
mod ticket;
mod tls;
pub mod worktree;

pub use home::Home;
pub use outpost::{OUTPOST_ARGUMENT, bridge, print_environment};
pub use server::serve;
