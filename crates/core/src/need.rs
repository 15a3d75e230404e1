//! Needs you: which things wait for the person, and what they can do about each.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{State, WaitReason};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display, TS)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Need {
    LinkRequest,
    Approval,
    LoopGuard,
    SubmitNow,
    GaveUp,
    Unconfirmed,
    Dialog,
    Delegation,
    /// A task waits until the person approves how its helper's worktree is set up.
    Setup,
    SetupFailed,
    /// An agent asks for a worktree's work to be landed.
    Landing,
    /// Messages wait on a quarantined link whose receiver is there to take them.
    Quarantine,
    /// An agent's turn ended in an error, and messages to it are held.
    TurnFailed,
    /// A message waits because its receiver's submit key cannot be pressed.
    SubmitKey,
    /// A terminal's keeper does not answer.
    Unresponsive,
    /// An agent has asked the person.
    Request,
    /// A reply or a note to the person.
    Unread,
}

impl Need {
    /// A message that waits for a link, or behind a failed turn, is covered by the row of that.
    pub fn of_message(state: &State) -> Option<Self> {
        match state {
            State::Queued(
                WaitReason::Approval | WaitReason::Review { .. } | WaitReason::Editing | WaitReason::Exited,
            ) => Some(Self::Approval),
            State::Queued(WaitReason::Delegation) => Some(Self::Delegation),
            State::Queued(WaitReason::SetupApproval) => Some(Self::Setup),
            State::Queued(WaitReason::SetupFailed { .. }) => Some(Self::SetupFailed),
            State::Queued(WaitReason::LoopGuard { .. }) => Some(Self::LoopGuard),
            State::Queued(WaitReason::NoContract | WaitReason::UnknownScreen) => Some(Self::SubmitNow),
            State::Queued(WaitReason::GaveUp { .. }) => Some(Self::GaveUp),
            State::Queued(WaitReason::NoSubmitKey { .. }) => Some(Self::SubmitKey),
            State::Unconfirmed(_) => Some(Self::Unconfirmed),
            _ => None,
        }
    }

    /// Each thing that the person can do, with its label.
    pub fn actions(self) -> &'static [(&'static str, Decision)] {
        use Decision::{Answer, Approve, Attach, Clear, Received, Reject, Relink, Resend};
        match self {
            Self::LinkRequest | Self::Delegation | Self::Setup => &[("Approve", Approve), ("Reject", Reject)],
            Self::SetupFailed => &[("Try again", Approve), ("Reject", Reject)],
            Self::Landing => &[("Land", Approve), ("Reject", Reject)],
            Self::Approval | Self::LoopGuard => &[("Submit", Approve), ("Reject", Reject)],
            Self::SubmitNow => &[("Submit now", Approve), ("Cancel", Reject)],
            Self::GaveUp => &[("Submit now", Approve), ("Keep trying", Resend), ("Cancel", Reject)],
            Self::Unconfirmed => &[("Mark received", Received), ("Send again", Resend), ("Dismiss", Reject)],
            Self::Dialog | Self::Unresponsive => &[("Open", Attach)],
            Self::Quarantine => &[("Relink", Relink), ("Clear", Clear)],
            Self::TurnFailed => &[("Try again", Approve), ("Open", Attach)],
            Self::SubmitKey => &[("Cancel", Reject)],
            Self::Request => &[("Answer", Answer), ("Dismiss", Reject)],
            Self::Unread => &[("Mark read", Received)],
        }
    }
}

/// Named for the command that carries it out on a row's id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Decision {
    Approve,
    Reject,
    Received,
    Resend,
    Attach,
    Nudge,
    Relink,
    #[strum(to_string = "relink --clear")]
    Clear,
    #[strum(to_string = "link send --reply-to")]
    Answer,
}
