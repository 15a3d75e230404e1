//! One contract for each kind of agent: how to recognise it, launch it, read its screen and follow
//! its transcript. Contracts are TOML files; no code here names an agent, a link or the ledger.

mod account;
mod contract;
mod contracts;
mod door;
mod files;
mod inquiry;
mod interpreters;
mod launch;
mod layers;
pub mod learning;
mod mentions;
mod models;
mod options;
mod permission;
pub mod process;
mod recognition;
mod relocation;
mod restart;
mod runners;
mod running;
pub mod screen;
mod seeker;
mod selector;
mod submit;
mod tools;
mod transcript;
mod unreadable;
mod values;

pub use contract::Contract;
pub use contracts::{ContractError, Contracts, Listing};
pub use door::{Doorway, Mailbox, Offer, Offers};
pub use files::{as_shown, is_zeroed, read_text};
pub use interpreters::runs_input;
pub use launch::{LaunchError, Prepared, Setup, shell_word};
pub use layers::learned_name;
pub use permission::{Mode, Permission};
pub use recognition::has_run_since;
pub use relocation::Destination;
pub use running::Running;
pub use submit::SubmitKey;
pub use tools::{TOOLS_LISTED, ToolUse};
pub use transcript::{Entry, Excerpt, Role, Transcript, Utterance, Voice};
pub use unreadable::ReadRule;
