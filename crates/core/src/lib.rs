//! Links, messages, reasons and delivery as pure rules: no I/O, no clock, no particular agent.

pub mod address;
mod artifact;
pub mod circles;
pub mod courier;
pub mod envelope;
mod id;
pub mod layout;
mod link;
mod message;
mod need;
pub mod notice;
pub mod printed;
mod reason;
mod refusal;
mod sight;
pub mod text;
pub mod turn;

pub use artifact::{Artifact, Form};
pub use envelope::Envelope;
pub use id::{DeviceId, Id, LinkId, MessageId, TerminalId};
pub use link::{
    Clearance, Link, LinkState, Mode, Permission, Permissions, Quarantine, READING, WAITING_LIMIT,
};
pub use message::{
    BODY_LIMIT, Evidence, Kind, Message, Party, Route, State, StateName, body_too_large, check_answer,
    check_body, check_own_prompt,
};
pub use need::{Decision, Need};
pub use notice::Notice;
pub use reason::{Departure, Reason};
pub use refusal::{Code, Refusal};
pub use sight::{Composer, Sight, Stance, Timing};
