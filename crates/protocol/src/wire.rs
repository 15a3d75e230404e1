//! A call and its response, which are each one line of JSON. An upgrade needs every version to read
//! every other's, the command apart, so here fields are only ever added, with defaults.

use std::ffi::OsString;
use std::time::SystemTime;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tieline_core::{Code, Refusal, TerminalId};

use crate::Ticket;

/// An artifact of 25 MiB takes 34 as base64.
pub const CALL_LIMIT: usize = 36 * 1024 * 1024;
/// The number of the ledger's migrations. A client has no ledger, and needs it to say which [`Build`] it is.
pub const LEDGER_FORMAT: usize = 6;

#[derive(Debug, Serialize, Deserialize)]
pub struct Call<Command> {
    pub ticket: Option<Ticket>,
    /// The caller is `tieline-agent`, which must never be taken for the person.
    pub as_agent: bool,
    /// The caller's own binary, offered to replace an older hub.
    #[serde(default)]
    pub candidate: Option<BinaryOffer>,
    /// Where the command was run. A bare name means the terminal of that project first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub folder: Option<String>,
    pub command: Command,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Reply {
    Response(Response),
    /// The command was not carried out. The hub with this process id ends, and the candidate is next.
    MakingWay {
        leaving: u32,
    },
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Response {
    pub outcome: Result<serde_json::Value, Refusal>,
    /// Mistakes in the person's settings or contracts.
    #[serde(default)]
    pub warnings: Vec<String>,
}

/// The greater is the newer. Since all builds are in one order, no two can replace each other in turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Build {
    pub version: [u32; 3],
    pub ledger_format: usize,
    /// When its file was written, which tells two builds of one version apart.
    pub installed: SystemTime,
}

/// A caller's offer of its own binary as the hub.
#[derive(Debug, Serialize, Deserialize)]
pub struct BinaryOffer {
    pub build: Build,
    pub binary: OsString,
}

/// How a call reached the hub, which is all that is known of its caller.
#[derive(Clone)]
pub enum Origin {
    Socket {
        pid: u32,
        ticket: Option<Ticket>,
        as_agent: bool,
        folder: Option<String>,
    },
    /// It was signed with that terminal's ticket.
    Spool(TerminalId),
    /// An outpost has identified the caller. That is believed only of the host's own terminals.
    Host {
        host: String,
        terminal: TerminalId,
        is_child_agent: bool,
    },
    /// A browser that the person signed in, or the hub itself.
    Page,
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

pub fn not_understood(error: &dyn std::fmt::Display) -> Refusal {
    let next = "If there are two versions of Tieline, the person should run the newer, and use only that.";
    Refusal::new(Code::BadRequest, format!("The hub did not understand the call: {error}."), next)
}

pub fn parse_answer<View: DeserializeOwned>(view: Value) -> Result<View, Refusal> {
    serde_json::from_value(view).map_err(|error| not_understood(&error))
}
