//! Terminals on other machines.

use serde::{Deserialize, Serialize};
use tieline_core::{Refusal, StateName, WaitReason};
use ts_rs::TS;

use crate::{AgentView, Environment, LauncherView, ReasonView, Survey};

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct HostView {
    pub name: String,
    /// As `ssh` is given it.
    pub target: String,
    pub program: Option<String>,
    pub state: HostState,
    /// Why it is unreachable.
    pub problem: Option<Refusal>,
    /// The version of Tieline on the host.
    pub version: String,
    /// How many are open there.
    pub terminals: u32,
    pub agents: Vec<AgentView>,
    pub launchers: Vec<LauncherView>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display, TS)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum HostState {
    Connected,
    /// This hub has yet to finish its first try.
    Connecting,
    Unreachable,
}

/// A host as the ledger keeps it.
#[derive(Clone)]
pub struct HostEntry {
    pub name: String,
    pub target: String,
    /// The binary there, unless it is in a usual place.
    pub program: Option<String>,
    /// Random, so that two hubs, or two names for one machine, never share an outpost.
    pub outpost: String,
    /// For `ssh` here. None of it is given to the host.
    pub environment: Environment,
    pub survey: Survey,
}

/// The answer to a send: the hub's or, on a host that is cut off, the outpost's.
#[derive(Debug, Deserialize)]
#[serde(untagged)]
pub enum Taken<View> {
    Stored(Stored),
    ByHub(View),
}

/// A send that is on the host's disk, and will be forwarded once.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Stored {
    /// Null: only the hub makes ids, so that no sender can know one before its text is fixed.
    id: (),
    state: StateName,
    pub reason: ReasonView,
    key: String,
}

impl Stored {
    /// If it `was_passed_on`, the hub may have taken it before the connection failed.
    pub fn new(key: &str, is_connected: bool, was_passed_on: bool) -> Self {
        let mut reason = ReasonView::new(&WaitReason::HostUnreachable);
        if was_passed_on {
            reason.text = WaitReason::UNANSWERED_ON_HOST.to_owned();
        } else if is_connected {
            reason.text = WaitReason::NOT_TAKEN_FROM_HOST.to_owned();
        }
        Self { id: (), state: StateName::Queued, reason, key: key.into() }
    }
}
