//! What a test in another language can ask of a world. `web/tests/support` is the other end.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;

use crate::Kind;
use crate::fake::protocol::{Cue, Tool};

/// Answered by `{id, value}` or `{id, error}`, not always in order.
#[derive(Deserialize)]
pub(super) struct Request {
    pub id: u64,
    pub order: Order,
}

/// A fake agent, pane, model or gate is known by the number that its making returned.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(super) enum Order {
    Folders,
    Project {
        name: String,
    },
    Run(Program),
    Report,
    /// Changes the ledger, for what would take too long to happen. The hub must be down.
    Sql {
        script: String,
    },

    OpenPane(Program),
    Press {
        pane: usize,
        keys: String,
    },
    Resize {
        pane: usize,
        columns: u16,
        rows: u16,
    },
    ReadPane {
        pane: usize,
    },

    StartFake {
        project: PathBuf,
        name: String,
        attached: bool,
    },
    /// Takes hold of one that the page has started.
    FindFake {
        target: String,
    },
    Cue {
        fake: usize,
        cue: Cue,
    },
    Tool {
        fake: usize,
        tool: Tool,
    },
    Truth {
        fake: usize,
    },

    #[cfg(target_os = "linux")]
    Host {
        host: String,
        order: super::hosts::HostOrder,
    },

    /// Gives the environment in which the agent reaches a new model.
    SignIn {
        kind: Kind,
        project: PathBuf,
    },
    Script {
        model: usize,
        needle: String,
        in_result: bool,
        step: Step,
    },
    Release {
        gate: usize,
    },
    Heard {
        model: usize,
    },
}

#[derive(Deserialize)]
pub(super) struct Program {
    pub program: String,
    pub args: Vec<String>,
    pub folder: Option<PathBuf>,
    #[serde(default)]
    pub env: BTreeMap<String, String>,
}

/// The parts of a [`Turn`](crate::Turn).
#[derive(Deserialize)]
pub(super) struct Step {
    pub say: Option<String>,
    pub run: Option<String>,
    pub reply: Option<String>,
    #[serde(default)]
    pub held: bool,
}
