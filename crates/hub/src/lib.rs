//! The hub, one for each home: it owns the ledger, drives the rules and answers every surface.
//! [`client`] is the other end of its socket and its spool.

pub mod api;
pub mod client;
mod engine;
pub mod environment;
mod home;
pub mod keepers;
pub mod launch;
mod ledger;
mod page;
mod server;
mod settings;
mod spool;
mod ticket;

pub use home::Home;
pub use server::serve;
