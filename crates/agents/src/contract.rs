//! All that we know of one kind of agent, as its TOML file states it. See `docs/agents.md`.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Deserializer};
use tieline_core::Timing;

use crate::launch::Launch;
use crate::mentions::Mentions;
use crate::recognition::Recognition;
use crate::screen::Rules;
use crate::transcript::Record;
use crate::values::{Scope, Values};

/// The share of a shell tool's time that a command of ours may spend waiting. The rest is for the
/// shell and the sandbox to start.
const WAITING_PERCENT: u32 = 70;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Contract {
    /// The name of the contract's file, without `.toml`.
    #[serde(skip)]
    pub kind: String,
    /// What people call the agent.
    pub name: String,
    pub tested_version: Option<String>,
    pub(crate) skills_folder: Option<String>,
    /// When the agent's shell tool stops waiting for a command, unless the model asks for longer.
    pub(crate) shell_tool_seconds: Option<NonZeroU32>,
    /// For every terminal, since this agent may be started by hand in any.
    #[serde(default)]
    pub(crate) terminal_environment: BTreeMap<String, String>,
    #[serde(deserialize_with = "milliseconds")]
    pub timing: Timing,
    pub screen: Rules,
    pub(crate) recognise: Recognition,
    #[serde(default)]
    pub(crate) values: Values,
    #[serde(default)]
    pub(crate) launch: Launch,
    pub(crate) mentions: Option<Mentions>,
    pub(crate) transcript: Option<Record>,
}

impl Contract {
    pub fn has_transcript(&self) -> bool {
        self.transcript.is_some()
    }

    /// Where the agent, started in `environment`, loads the user's Agent Skills.
    pub fn skills_folder(&self, environment: &[(OsString, OsString)]) -> Option<PathBuf> {
        let scope = Scope { values: &self.values, environment, arguments: &[], given: Vec::new() };
        scope.fill(self.skills_folder.as_ref()?).map(PathBuf::from)
    }

    /// How long a command may wait and still end before the agent's shell tool gives up on it.
    pub fn longest_wait(&self) -> Option<Duration> {
        Some(Duration::from_secs(self.shell_tool_seconds?.get().into()) * WAITING_PERCENT / 100)
    }

    /// Makes `text` safe to paste: no `@word` in it will attach a file or be rewritten into one.
    pub fn escape(&self, text: &str, folder: &Path) -> String {
        self.mentions.as_ref().map_or_else(|| text.to_owned(), |mentions| mentions.escape(text, folder))
    }
}

fn milliseconds<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Timing, D::Error> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields, expecting = "a table with settle_ms, echo_ms and margin_ms")]
    struct Table {
        settle_ms: u32,
        echo_ms: u32,
        margin_ms: u32,
    }
    let table = Table::deserialize(deserializer)?;
    let duration = |ms: u32| Duration::from_millis(ms.into());
    Ok(Timing {
        settle: duration(table.settle_ms),
        echo: duration(table.echo_ms),
        margin: duration(table.margin_ms),
    })
}
