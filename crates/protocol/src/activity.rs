//! What happened: the feed of Activity, and one conversation with its timelines.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{LogEntry, MessageRow};

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct ActivityQuery {
    /// Null for all.
    pub topic: Option<Topic>,
    /// Words that must all occur, the last perhaps unfinished. Empty for everything.
    pub search: String,
    /// The `next` of the page before.
    #[ts(type = "number | null")]
    pub before: Option<i64>,
    /// At most 500.
    pub limit: u32,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::EnumString, TS,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Topic {
    Message,
    /// This includes one agent reading another.
    Link,
    Terminal,
    /// This includes pairing and revoking devices.
    Setting,
    Autopilot,
}

#[derive(Clone, Debug, Serialize, TS, Deserialize)]
pub struct ActivityPage {
    /// Latest first.
    pub entries: Vec<ActivityEntry>,
    /// Null on the last page.
    #[ts(type = "number | null")]
    pub next: Option<i64>,
}

/// A message has one entry, which shows where it stands now.
#[derive(Clone, Debug, Serialize, TS, Deserialize)]
pub struct ActivityEntry {
    #[ts(type = "number")]
    pub position: i64,
    pub topic: Topic,
    #[serde(flatten)]
    pub entry: LogEntry,
    /// The message that it is about. A long text is cut, round the first word that was searched for.
    pub row: Option<MessageRow>,
}

/// A first message, those sent along with it to other receivers, and all the replies.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Conversation {
    /// Oldest first, with whole texts.
    pub messages: Vec<Told>,
    /// The conversation as a document to export.
    pub markdown: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Told {
    #[serde(flatten)]
    pub row: MessageRow,
    /// Oldest first. Each `event` is a state, or what the person did, and its `text` says why or how.
    pub timeline: Vec<LogEntry>,
}
