//! Links, messages, reasons and delivery as pure rules: no I/O, no clock, no particular agent.

pub mod address;
pub mod courier;
pub mod envelope;
mod id;
pub mod layout;
mod link;
mod message;
mod need;
mod reason;
mod refusal;
mod sight;
pub mod text;

pub use envelope::Envelope;
pub use id::{Id, LinkId, MessageId, TerminalId};
pub use link::{Link, LinkState, Mode, Passage, Permission, Permissions, WAITING_LIMIT};
pub use message::{
    BODY_LIMIT, Evidence, Kind, Message, Party, Route, State, StateName, body_too_large, check_body,
    check_own_prompt,
};
pub use need::{Decision, Need};
pub use reason::Reason;
pub use refusal::{Code, Refusal};
pub use sight::{Composer, Sight, Stance, Timing};
