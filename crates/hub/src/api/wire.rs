//! A call and its response, which are each one line of JSON. An upgrade needs every version to read
//! every other's, the command apart, so here fields are only ever added, with defaults.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tieline_core::{Code, Refusal};

use super::{Command, PersonVerb, Ticket};
use crate::succession::BinaryOffer;

/// An artifact of 25 MiB takes 34 as base64.
pub(crate) const CALL_LIMIT: usize = 36 * 1024 * 1024;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Call<Command> {
    pub ticket: Option<Ticket>,
    /// The caller is `tieline-agent`, which must never be taken for the person.
    pub as_agent: bool,
    #[serde(default)]
    pub candidate: Option<BinaryOffer>,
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

/// It changes nothing, and succeeds only for the person.
pub(crate) fn probe() -> Command {
    PersonVerb::Mistakes.into()
}

pub(crate) fn not_understood(error: &dyn std::fmt::Display) -> Refusal {
    let next = "If there are two versions of Tieline, the person should run the newer, and use only that.";
    Refusal::new(Code::BadRequest, format!("The hub did not understand the call: {error}."), next)
}

pub(crate) fn understand<View: DeserializeOwned>(view: Value) -> Result<View, Refusal> {
    serde_json::from_value(view).map_err(|error| not_understood(&error))
}
