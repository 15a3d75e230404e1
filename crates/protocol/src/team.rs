//! Teamwork: sending to several, reading a peer, sharing an artifact and delegating.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use tieline_core::{MessageId, Permission};
use ts_rs::TS;

use crate::{Attachment, MessageView, Wait};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FanOut {
    /// Comma-separated. `PROJECT/` or `PROJECT/*` is every open agent there but the sender.
    pub targets: String,
    pub body: String,
    pub key: String,
    pub wants_answers: bool,
    pub now: bool,
    pub wait: Option<Wait>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attachment: Option<Attachment>,
    /// Why the person should approve a file that the caller read for it, as a sentence.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub concern: Option<String>,
}

/// The board of one send to several receivers.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Round {
    pub id: MessageId,
    pub messages: Vec<MessageView>,
    /// Requests for the caller that ended its `--wait` early.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub incoming: Vec<MessageView>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
pub struct Step {
    pub messages: Vec<MessageView>,
    /// Their envelopes, in the form that the caller's hook must print.
    pub output: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display, TS)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Source {
    Transcript,
    Screen,
}

impl Source {
    pub fn permission(self) -> Permission {
        match self {
            Self::Transcript => Permission::ReadTranscript,
            Self::Screen => Permission::ReadScreen,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Reading {
    pub terminal: String,
    pub source: Source,
    /// Oldest first, with secrets masked.
    pub entries: Vec<Remark>,
    /// Earlier entries did not fit.
    pub omitted: bool,
    /// The conversation was not found, because it has not begun or its file is gone.
    #[serde(default)]
    pub missing: bool,
    /// Given as `since`, it reads only what is new.
    pub cursor: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Remark {
    pub role: String,
    pub text: String,
}

/// Bytes, which JSON carries as base64.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(into = "String", try_from = "String")]
#[ts(type = "string")]
pub struct Bytes(pub Vec<u8>);

impl From<Bytes> for String {
    fn from(bytes: Bytes) -> Self {
        BASE64_STANDARD.encode(bytes.0)
    }
}

impl TryFrom<String> for Bytes {
    type Error = base64::DecodeError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        BASE64_STANDARD.decode(text).map(Self)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sharing {
    pub target: String,
    pub title: String,
    #[serde(flatten)]
    pub attachment: Attachment,
    /// Why the person should approve a file that the caller read for it, as a sentence.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub concern: Option<String>,
    pub key: String,
}

/// All that a delegator chooses of the agent to start.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Helper {
    /// A kind or a role.
    pub agent: String,
    /// It works in a fresh git worktree.
    pub worktree: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Delegation {
    pub helper: Helper,
    pub task: String,
    pub key: String,
    /// Even though a suitable agent is open.
    pub anyway: bool,
    /// For the person, who is in no terminal: the project's folder, and their environment.
    pub place: Option<(String, super::Environment)>,
    pub wait: Option<Wait>,
}
