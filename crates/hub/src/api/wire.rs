//! A call and its response, which are each one line of JSON. An upgrade needs every version to read
//! every other's, the command apart, so here fields are only ever added, with defaults.

use serde::{Deserialize, Serialize};
use tieline_core::Refusal;

use super::Ticket;
use crate::succession::Candidate;

/// An artifact of 25 MiB takes 34 as base64.
pub(crate) const CALL_LIMIT: usize = 36 * 1024 * 1024;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Call<Command> {
    pub ticket: Option<Ticket>,
    /// The caller is `tieline-agent`, which must never be taken for the person.
    pub as_agent: bool,
    #[serde(default)]
    pub candidate: Option<Candidate>,
    pub command: Command,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum Reply {
    Response(Response),
    /// The command was not carried out. The hub with this process id ends, and the candidate is next.
    MakingWay {
        leaving: u32,
    },
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Response {
    pub outcome: Result<serde_json::Value, Refusal>,
    /// Mistakes in the person's settings or contracts.
    #[serde(default)]
    pub warnings: Vec<String>,
}

impl Response {
    pub fn of(outcome: Result<serde_json::Value, Refusal>) -> Self {
        Self { outcome, warnings: Vec::new() }
    }
}

impl From<Refusal> for Response {
    fn from(refusal: Refusal) -> Self {
        Self::of(Err(refusal))
    }
}
