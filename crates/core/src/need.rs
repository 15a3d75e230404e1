//! Needs you: which things wait for the person, and what they can do about each.

use serde::{Deserialize, Serialize};

use crate::{Reason, State};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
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
}

impl Need {
    /// A message that waits for a link is covered by the link's own row.
    pub fn of_message(state: &State) -> Option<Self> {
        match state {
            State::Queued(Reason::Approval) => Some(Self::Approval),
            State::Queued(Reason::LoopGuard { .. }) => Some(Self::LoopGuard),
            State::Queued(Reason::NoContract | Reason::UnknownScreen) => Some(Self::SubmitNow),
            State::Queued(Reason::GaveUp { .. }) => Some(Self::GaveUp),
            State::Unconfirmed(_) => Some(Self::Unconfirmed),
            _ => None,
        }
    }

    /// Each action's label, and the command that carries it out on the row's id.
    pub fn actions(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::LinkRequest => &[("Approve", "approve"), ("Reject", "reject")],
            Self::Approval | Self::LoopGuard => &[("Submit", "approve"), ("Reject", "reject")],
            Self::SubmitNow => &[("Submit now", "approve"), ("Cancel", "reject")],
            Self::GaveUp => &[("Submit now", "approve"), ("Keep trying", "resend"), ("Cancel", "reject")],
            Self::Unconfirmed => {
                &[("Mark received", "received"), ("Send again", "resend"), ("Dismiss", "reject")]
            }
            Self::Dialog => &[("Open", "attach")],
        }
    }
}
