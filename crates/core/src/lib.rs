//! Every rule of the product, as pure functions: no I/O, no clock, no particular agent.

pub mod address;
pub mod approval;
mod artifact;
pub mod autopilot;
pub mod circles;
pub mod courier;
pub mod delegation;
pub mod envelope;
mod id;
pub mod layout;
mod link;
pub mod loop_guard;
mod message;
mod need;
pub mod notice;
pub mod printed;
pub mod progress;
mod reason;
mod refusal;
pub mod secrets;
mod sight;
pub mod text;
pub mod turn;

pub use artifact::{ARTIFACT_LIMIT, Artifact, Form, safe_file_name};
pub use envelope::Envelope;
pub use id::{DeviceId, Id, LinkId, MessageId, TerminalId, is_start_of_id};
pub use link::{
    Clearance, Link, LinkState, Mode, Permission, Permissions, Quarantine, READING, WAITING_LIMIT,
};
pub use message::{
    BODY_LIMIT, Evidence, Kind, Message, Party, Route, State, StateName, body_too_large, check_answer,
    check_body, check_own_prompt, has_zeroed_sector,
};
pub use need::{Decision, Need};
pub use notice::Notice;
pub use reason::{
    CancelReason, CloseReason, DOUBT, Departure, FailReason, LinkRequestReason, Reason, UnconfirmedReason,
    ViewReason, WaitReason,
};
pub use refusal::{Code, Refusal};
pub use sight::{Composer, Door, Sight, Stance, Timing};
