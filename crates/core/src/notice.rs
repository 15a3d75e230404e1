//! Tieline's own words to an agent. They name messages and never quote them, so that no body
//! reaches a model twice.

use serde::{Deserialize, Serialize};

use crate::{MessageId, Reason, Refusal};

/// Keeps a catch-up notice short however large the team. `link status` has the rest.
const LIST_LIMIT: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Notice {
    /// Reminds the receiver of this request.
    Nudge(MessageId),
    /// Tells the asker that this request will not be answered.
    Unanswered(MessageId),
    /// Tells the asker that the turn of this request's receiver has failed.
    Failed(MessageId),
    /// Tells an agent whose team was resumed where it stands.
    CatchUp,
    /// Tells a sender that the hub refused what a host had stored for it.
    Returned,
    /// Proves a contract that was just learned. It is never stored.
    Trial,
}

impl Notice {
    /// The request that it speaks of. It is shown in that one's conversation, and expires with it.
    pub fn request(self) -> Option<MessageId> {
        match self {
            Self::Nudge(request) | Self::Unanswered(request) | Self::Failed(request) => Some(request),
            Self::CatchUp | Self::Returned | Self::Trial => None,
        }
    }

    /// It is still owed once its agent has left, to whoever comes back there.
    pub fn outlasts_agent(self) -> bool {
        self == Self::Returned
    }

    /// It is still true once its request has been answered or given up. Any other is then taken back.
    pub fn outlasts_request(self) -> bool {
        matches!(self, Self::Unanswered(_))
    }
}

/// Where one terminal stands in its team. Each request comes with the address of its other end.
pub struct TeamStatus {
    pub address: String,
    pub peers: Vec<String>,
    pub owes: Vec<(MessageId, String)>,
    pub awaits: Vec<(MessageId, String)>,
}

impl TeamStatus {
    /// A notice costs the agent a turn, and it can list its peers whenever it needs them.
    pub fn is_worth_a_turn(&self) -> bool {
        !self.owes.is_empty() || !self.awaits.is_empty()
    }
}

pub fn nudge(request: MessageId, asker: &str) -> String {
    format!("You have yet to answer the request {request} from {asker}.")
}

pub fn receiver_left(request: MessageId, receiver: &str) -> String {
    format!(
        "The agent in {receiver} has exited, so your request {request} cannot be answered unless the \
         person resumes it. Do not wait for it, and do not send it again."
    )
}

pub fn not_relinked(request: MessageId, receiver: &str) -> String {
    format!(
        "Your link to {receiver} is quarantined, so no answer to your request {request} can come unless the \
         person relinks it. Do not wait for it, and do not send it again."
    )
}

pub fn never_answered(request: MessageId, receiver: &str, reason: &dyn Reason) -> String {
    format!("Your request {request} to {receiver} can no longer be answered. {reason}")
}

pub fn turn_failed(request: MessageId, receiver: &str, reason: &dyn Reason) -> String {
    format!(
        "{receiver} cannot answer your request {request} for now. {reason}\nThe person has been told. The \
         request stays open, so do not send it again: if that agent recovers, its answer will arrive."
    )
}

/// It does quote the text, which became no message and would otherwise be lost.
pub const LOST_ON_HOST: &str = "Something that you sent while the host was unreachable has been lost with its file. \
    See with `link status` what went out, and send again what did not.";

pub fn returned(refusal: &Refusal, text: &str) -> String {
    format!("What you sent while the host was unreachable has been refused. {refusal}\nIts text was:\n{text}")
}

pub fn catch_up(TeamStatus { address, peers, owes, awaits }: &TeamStatus) -> String {
    let requests = |requests: &[(MessageId, String)], word: &str| {
        listed(&requests.iter().map(|(id, other)| format!("{id} {word} {other}")).collect::<Vec<_>>())
    };
    format!(
        "The person resumed your team. You are {address}.\nYour peers: {}.\nAnswers that you owe: {}.\n\
         Answers that you await, which will arrive by themselves: {}.\nThis notice needs no answer.",
        listed(peers),
        requests(owes, "from"),
        requests(awaits, "to"),
    )
}

fn listed(items: &[String]) -> String {
    match items.split_at(items.len().min(LIST_LIMIT)) {
        ([], _) => "none".to_owned(),
        (shown, []) => shown.join(", "),
        (shown, rest) => format!("{}, and {} more", shown.join(", "), rest.len()),
    }
}
