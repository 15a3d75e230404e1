//! Why something waits or failed. Every reason is worded here, and shown unchanged everywhere.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::courier::PATIENCE;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(tag = "code", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Reason {
    // Waiting for the receiver.
    InLine,
    Starting,
    Working,
    Draft,
    PersonTyping,
    Dialog { question: String },
    OtherView { name: String },
    UnknownScreen,
    NextStep,
    NoStepHook,
    HostUnreachable,
    Unresponsive,
    DiskFull,

    // Waiting for the person.
    Approval,
    Review { concern: String },
    Editing,
    LinkRequested,
    Quarantined { terminal: String, upset: Departure },
    Exited,
    Delegation,
    LoopGuard { messages: u32, minutes: u32 },
    NoContract,
    GaveUp { last: Box<Reason> },
    TurnFailed { words: String },
    NoSubmitKey { cause: String },

    // A message to the person waits for them.
    AsksPerson,
    Unread,

    // A link request waits.
    AutoApproveOff,
    ReadAccess,
    Withheld,

    // Unconfirmed.
    EnterWithheld,
    EnterIgnored,
    NoEvidence,
    Interrupted,

    // Cancelled or failed.
    Withdrawn,
    Rejected,
    Dismissed,
    LinkRemoved,
    TerminalChanged,
    Obsolete,
    TerminalGone { terminal: String },
    CannotStart { cause: String },

    // A delivered request that nobody waits for any more. So is one whose terminal is gone.
    StoppedWaiting,
    AskerGone { terminal: String },
    NoWayBack { from: String, to: String },
}

/// What happened to one end of a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum Departure {
    #[strum(to_string = "was closed")]
    Closed,
    #[strum(to_string = "was restarted")]
    Restarted,
    #[strum(to_string = "lost its agent")]
    AgentLeft,
}

impl Reason {
    pub fn code(&self) -> &'static str {
        self.into()
    }

    /// The message may not travel yet, so its receiver may not read it either.
    pub fn is_hold(&self) -> bool {
        use Reason::{Approval, Delegation, Editing, Exited, LinkRequested, LoopGuard, Quarantined, Review};
        matches!(
            self,
            Approval
                | Review { .. }
                | Editing
                | LinkRequested
                | Quarantined { .. }
                | Exited
                | Delegation
                | LoopGuard { .. }
        )
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let sentence = match self {
            Self::InLine => "It is next in line.",
            Self::Starting => "The agent is still starting.",
            Self::Working => "The agent is in the middle of a turn.",
            Self::Draft => "There is a draft in the agent's composer.",
            Self::PersonTyping => "The person is typing in that terminal.",
            Self::Dialog { question } => &format!("The agent is showing a dialog: {question}"),
            Self::OtherView { name } => &format!("The agent is in {name}."),
            Self::UnknownScreen => "The terminal shows an unknown screen.",
            Self::NextStep => "The agent is in the middle of a turn, and gets it after its next tool step.",
            Self::NoStepHook => {
                "This agent cannot be reached in the middle of a turn, so it waits for the end."
            }
            Self::HostUnreachable => "The host is unreachable, so this waits until the connection is back.",
            Self::Unresponsive => {
                "The process that holds the terminal does not answer, as when it has been stopped."
            }

            Self::Approval => "The link is in confirm mode, so the person must approve this message.",
            Self::Review { concern } => &format!("{concern} So the person must approve this message."),
            Self::Editing => "The person has begun to edit it, so it waits for them to submit it.",
            Self::AskerGone { terminal } => {
                &format!("No agent runs in {terminal} now, so an answer is kept until one is back.")
            }
            Self::NoWayBack { from, to } => {
                &format!("No answer can come: the person has closed the link from {from} to {to}.")
            }
            Self::DiskFull => "The disk is full, and nothing is typed that cannot be recorded first.",
            Self::LinkRequested => "The person has yet to approve the link.",
            Self::Quarantined { terminal, upset } => {
                &format!("The link is quarantined because {terminal} {upset}.")
            }
            Self::Exited => {
                "The agent exited before this was typed, so it is kept until the person sends it on."
            }
            Self::Delegation => "The person has yet to approve starting a new agent for this.",
            Self::LoopGuard { messages, minutes } => &format!(
                "These terminals exchanged {messages} messages within {minutes} minutes with no input from \
                 the person, who must approve more."
            ),
            Self::NoContract => "The terminal runs no known agent, so nothing is typed there unasked.",
            Self::GaveUp { last } => {
                let (minutes, last) = (PATIENCE.as_secs() / 60, last.to_string());
                let (first, rest) = last.split_at(1);
                &format!("Tieline stopped trying after {minutes} minutes: {}{rest}", first.to_lowercase())
            }
            Self::TurnFailed { words } => &format!("The agent's turn failed: {words}"),
            Self::NoSubmitKey { cause } => {
                &format!("Nothing is typed, since Tieline cannot press this agent's submit key: {cause}.")
            }

            Self::AsksPerson => "The agent waits for the person's answer.",
            Self::Unread => "The person has yet to read it.",

            Self::AutoApproveOff => "Auto-approve is off, so this link request waits for the person.",
            Self::ReadAccess => "Auto-approve is on — this one waits because it asks for read access.",
            Self::Withheld => "This link request asks for a permission that the person withheld.",

            Self::EnterWithheld => "Enter was withheld, so the text may be sitting in the composer.",
            Self::EnterIgnored => {
                "The agent did not act on Enter, so the text may be sitting in the composer."
            }
            Self::NoEvidence => "It was typed and submitted, but nothing shows that the agent received it.",
            Self::Interrupted => {
                "The delivery was cut short, so the text may have gone in or be in the composer."
            }

            Self::Withdrawn => "The sender withdrew it.",
            Self::Rejected => "The person rejected it.",
            Self::Dismissed => "The person dismissed it.",
            Self::LinkRemoved => "The person removed the link, or its permission for this.",
            Self::TerminalChanged => "A terminal changed while the link request was waiting.",
            Self::Obsolete => "It was no longer needed.",
            Self::TerminalGone { terminal } => &format!("The terminal {terminal} is gone for good."),
            Self::CannotStart { cause } => &format!("Its agent did not start. {cause}"),

            Self::StoppedWaiting => "The person stopped waiting for its answer.",
        };
        formatter.write_str(sentence)
    }
}
