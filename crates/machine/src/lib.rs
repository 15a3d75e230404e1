//! All that touches one computer: its [`Home`], launching and watching terminals, git, and the files and
//! sockets through which a [`client`] calls the hub. It knows nothing of links, messages or the ledger.
//!
//! [`Local`] watches terminals and runs jobs, for the hub on its own machine and for an outpost on a host.

pub mod artifact;
mod blocking;
pub mod calls;
mod checks;
pub mod client;
mod credentials;
mod folders;
mod former_agents;
mod git;
mod home;
mod jobs;
pub mod keepers;
pub mod launch;
mod learning;
mod local;
pub mod log;
pub mod private;
pub mod project_files;
mod provenance;
pub mod settings_file;
pub mod skill;
pub mod socket;
pub mod spool;
pub mod stored_files;
pub mod succession;
mod watcher;
pub mod worktree;

pub use blocking::blocking;
pub use former_agents::FormerAgents;
pub use home::{Home, own_binary};
pub use local::{Local, environment_of, installed_agents, is_installed};
