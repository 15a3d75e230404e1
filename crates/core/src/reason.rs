//! Why something waits or has ended. Every reason is worded here, and shown unchanged everywhere.
//!
//! Each state has a type of its own for its reasons. The ledger stores them by their codes.

use std::fmt;

use serde::{Deserialize, Serialize};
use strum::{Display, IntoStaticStr};

use crate::Stance;
use crate::courier::PATIENCE;

/// Said of a held message that is in doubt.
pub const DOUBT: &str = "The ledger is a restored backup, and this may have been delivered already.";

/// A sentence for people, and a stable code for scripts.
pub trait Reason: fmt::Display {
    fn code(&self) -> &'static str;
}

impl<T: fmt::Display> Reason for T
where
    for<'a> &'static str: From<&'a T>,
{
    fn code(&self) -> &'static str {
        self.into()
    }
}

/// Why a message is queued.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, IntoStaticStr)]
#[serde(tag = "code", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum WaitReason {
    // Waiting for the receiver.
    InLine,
    Starting,
    Working,
    Draft,
    PersonTyping,
    Dialog { question: String },
    OtherView { name: String },
    UnknownScreen,
    HostUnreachable,
    Unresponsive,
    DiskFull,
    SettingUp { terminal: String },

    // Waiting for the person.
    Approval,
    Review { concern: String },
    Editing,
    LinkRequested,
    Quarantined { terminal: String, upset: Departure },
    Exited,
    Delegation,
    SetupApproval,
    SetupFailed { output: String },
    LoopGuard { messages: u32, minutes: u32 },
    NoContract,
    GaveUp { last: Box<WaitReason> },
    TurnFailed { words: String },
    NoSubmitKey { cause: String },
}

/// Why a message that was typed has no evidence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, IntoStaticStr)]
#[serde(tag = "code", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum UnconfirmedReason {
    EnterWithheld,
    EnterIgnored,
    NoEvidence,
    Interrupted,
    Restored,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, IntoStaticStr)]
#[serde(tag = "code", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum CancelReason {
    Withdrawn,
    Rejected,
    Dismissed,
    LinkRemoved,
    TerminalChanged,
    Obsolete,
    TerminalGone { terminal: String },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, IntoStaticStr)]
#[serde(tag = "code", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum FailReason {
    TerminalGone { terminal: String },
    CannotStart { cause: String },
    Damaged,
}

/// Why nobody waits for a delivered request's answer any more.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, IntoStaticStr)]
#[serde(tag = "code", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum CloseReason {
    StoppedWaiting,
    Replaced,
    Dismissed,
    TerminalGone { terminal: String },
}

/// Why a link request waits for the person.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum LinkRequestReason {
    AutoApproveOff,
    ReadAccess,
    Withheld,
}

/// What a view says of a message beyond its state. It is worked out when it is shown, and never stored.
#[derive(Clone, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum ViewReason {
    NextStep,
    NoStepHook,
    AsksPerson,
    AsksToLand,
    Unread,
    AskerGone { terminal: String },
    ReceiverGone { terminal: String },
    NoWayBack { from: String, to: String },
}

/// What happened to one end of a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
pub enum Departure {
    #[strum(to_string = "was closed")]
    Closed,
    #[strum(to_string = "was restarted")]
    Restarted,
    #[strum(to_string = "was taken for closed, and has been found again")]
    Found,
    #[strum(to_string = "lost its agent")]
    AgentLeft,
    #[strum(to_string = "may have changed since the backup that was restored")]
    Restored,
}

impl WaitReason {
    /// In place of [`Self::Starting`]'s text, while a helper has no terminal.
    pub const NOT_LAUNCHED: &str = "Its agent has yet to be started.";
    /// In place of [`Self::HostUnreachable`]'s text, while the connection stands.
    pub const NOT_TAKEN_FROM_HOST: &str =
        "The hub takes nothing from this terminal now, as when its disk is full or its ledger was replaced.";
    /// The same, if the connection failed in the middle of the call.
    pub const UNANSWERED_ON_HOST: &str =
        "The hub went out of reach before it answered, so this may have been delivered already.";

    /// The text for a terminal that it holds up, where the person may type.
    pub fn of_terminal(&self) -> String {
        match self {
            Self::HostUnreachable => {
                "The host is unreachable. Messages wait for the connection, and keys that you type are dropped.".into()
            }
            _ => self.to_string(),
        }
    }

    /// The agent runs on with no contract to read it by. A new variant would be refused by an older hub or outpost.
    pub fn is_unread(&self) -> bool {
        matches!(self, Self::OtherView { name } if name == Stance::UNREAD)
    }

    /// No contract fits the receiver's program or its screen.
    pub fn is_mended_by_learning(&self) -> bool {
        match self {
            Self::GaveUp { last } => last.is_mended_by_learning(),
            reason => matches!(reason, Self::NoContract | Self::UnknownScreen),
        }
    }

    /// The message is a task whose helper starts only on the person's word.
    pub fn holds_helper(&self) -> bool {
        matches!(self, Self::Delegation | Self::SetupApproval | Self::SetupFailed { .. })
    }

    /// The message may not travel yet, so its receiver may not read it either.
    pub fn is_hold(&self) -> bool {
        matches!(
            self,
            Self::Approval
                | Self::Review { .. }
                | Self::Editing
                | Self::LinkRequested
                | Self::Quarantined { .. }
                | Self::Exited
                | Self::Delegation
                | Self::SetupApproval
                | Self::SetupFailed { .. }
                | Self::LoopGuard { .. }
        )
    }
}

impl fmt::Display for WaitReason {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let sentence = match self {
            Self::InLine => "It is next in line.",
            Self::Starting => "The agent is still starting.",
            Self::Working => "The agent is in the middle of a turn.",
            Self::Draft => "There is a draft in the agent's composer.",
            Self::PersonTyping => "The person is typing in that terminal.",
            Self::Dialog { question } => &format!("The agent is showing a dialog: {question}"),
            Self::OtherView { name } => &format!("The agent is in {name}."),
            Self::UnknownScreen => {
                "The terminal shows an unknown screen. `tieline learn` can teach Tieline to read it."
            }
            Self::HostUnreachable => "The host is unreachable, so this waits until the connection is back.",
            Self::Unresponsive => {
                "The process that holds the terminal does not answer, as when it has been stopped."
            }
            Self::DiskFull => "The disk is full, and nothing is typed that cannot be recorded first.",
            Self::SettingUp { terminal } => &format!("Its agent's worktree is being set up, in {terminal}."),
            Self::Approval => "The link is in confirm mode, so the person must approve this message.",
            Self::Review { concern } => &format!("{concern} So the person must approve this message."),
            Self::Editing => "The person has begun to edit it, so it waits for them to submit it.",
            Self::LinkRequested => "The person has yet to approve the link.",
            Self::Quarantined { terminal, upset } => {
                &format!("The link is quarantined because {terminal} {upset}.")
            }
            Self::Exited => {
                "The terminal lost its agent before this was typed, so it is kept until the person sends it on."
            }
            Self::Delegation => "The person has yet to approve starting a new agent for this.",
            Self::SetupApproval => "The person has yet to approve how this project's worktrees are set up.",
            Self::SetupFailed { output } => {
                &format!("The worktree's set-up failed, so no agent was started. {output}")
            }
            Self::LoopGuard { messages, minutes } => &format!(
                "These terminals exchanged {messages} messages within {minutes} minutes with no input from \
                 the person, who must approve more."
            ),
            Self::NoContract => {
                "The terminal runs no known agent, so nothing is typed there unasked. If it is one, `tieline learn` can teach it."
            }
            Self::GaveUp { last } => {
                let minutes = PATIENCE.as_secs() / 60;
                let last = last.to_string();
                let (first, rest) = last.split_at(1);
                &format!("Tieline stopped trying after {minutes} minutes: {}{rest}", first.to_lowercase())
            }
            Self::TurnFailed { words } => &format!("The agent's turn failed: {words}"),
            Self::NoSubmitKey { cause } => {
                &format!("Nothing is typed, since Tieline cannot press this agent's submit key: {cause}.")
            }
        };
        formatter.write_str(sentence)
    }
}

impl fmt::Display for UnconfirmedReason {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let sentence = match self {
            Self::EnterWithheld => "Enter was withheld, so the text may be sitting in the composer.",
            Self::EnterIgnored => {
                "The agent did not act on Enter, so the text may be sitting in the composer."
            }
            Self::NoEvidence => "It was submitted, but nothing shows that the agent received it.",
            Self::Interrupted => {
                "The delivery was cut short, so the text may have gone in or be in the composer."
            }
            Self::Restored => "The ledger is a restored backup, and this may have been delivered since.",
        };
        formatter.write_str(sentence)
    }
}

impl fmt::Display for CancelReason {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let sentence = match self {
            Self::Withdrawn => "The sender withdrew it.",
            Self::Rejected => "The person rejected it.",
            Self::Dismissed => DISMISSED,
            Self::LinkRemoved => "The person removed the link, or its permission for this.",
            Self::TerminalChanged => "A terminal changed while the link request was waiting.",
            Self::Obsolete => "It was no longer needed.",
            Self::TerminalGone { terminal } => &gone_for_good(terminal),
        };
        formatter.write_str(sentence)
    }
}

impl fmt::Display for FailReason {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let sentence = match self {
            Self::TerminalGone { terminal } => &gone_for_good(terminal),
            Self::Damaged => "The disk has lost a part of its text.",
            Self::CannotStart { cause } => &format!("Its agent did not start. {cause}"),
        };
        formatter.write_str(sentence)
    }
}

impl fmt::Display for CloseReason {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let sentence = match self {
            Self::Replaced => "A later request has taken its place.",
            Self::StoppedWaiting => "The person stopped waiting for its answer.",
            Self::Dismissed => DISMISSED,
            Self::TerminalGone { terminal } => &gone_for_good(terminal),
        };
        formatter.write_str(sentence)
    }
}

impl fmt::Display for LinkRequestReason {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let sentence = match self {
            Self::AutoApproveOff => "Auto-approve is off, so this link request waits for the person.",
            Self::ReadAccess => "Auto-approve is on — this one waits because it asks for read access.",
            Self::Withheld => "This link request asks for a permission that the person withheld.",
        };
        formatter.write_str(sentence)
    }
}

impl fmt::Display for ViewReason {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let sentence = match self {
            Self::NextStep => "The agent is in the middle of a turn, and gets it after its next tool step.",
            Self::NoStepHook => {
                "This agent cannot be reached in the middle of a turn, so it waits for the end."
            }
            Self::AsksPerson => "The agent waits for the person's answer.",
            Self::AsksToLand => "The agent asks the person to land this work.",
            Self::Unread => "The person has yet to read it.",
            Self::AskerGone { terminal } => {
                &format!("No agent runs in {terminal} now, so an answer is kept until one is back.")
            }
            Self::ReceiverGone { terminal } => {
                &format!("No agent runs in {terminal} now, so no answer comes until one is back.")
            }
            Self::NoWayBack { from, to } => {
                &format!("No answer can come: the person has closed the link from {from} to {to}.")
            }
        };
        formatter.write_str(sentence)
    }
}

const DISMISSED: &str = "The person dismissed it.";

fn gone_for_good(terminal: &str) -> String {
    format!("The terminal {terminal} is gone for good.")
}
