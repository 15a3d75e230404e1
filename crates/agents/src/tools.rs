//! Tells whether an agent has the tools that its launch offered it. A policy may have kept them out.

use std::path::Path;
use std::time::Duration;

use serde::Deserialize;

use crate::options::words;
use crate::seeker::Seeker;
use crate::{Running, process};

/// The end of the command line of the tools' MCP server.
const SERVER: [&str; 2] = ["mcp", "--messaging"];
/// The server leaves this among a terminal's files once the agent has asked for the tools.
pub const TOOLS_LISTED: &str = "tools-listed";
/// After this long a server counts without that file, which a full disk may not have taken.
const LISTING_TIME: Duration = Duration::from_secs(2);

/// The `[tools]` table of a contract.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Tools {
    /// A template with a value if the agent has them. Without one, the sign is that it runs their server.
    when: Option<String>,
    /// A template with a value if the agent starts their server only after it looks ready.
    late_when: Option<String>,
    /// A template with a value if the agent's settings make the tools ask.
    unless: Option<String>,
    /// A template that must have a value for the rules of `screen.no_tools` to apply.
    #[serde(default)]
    by_mode_when: String,
}

/// Whether the tools would run unasked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ToolUse {
    Never,
    /// Not yet, though the agent may be about to start their server.
    Expected,
    /// Unless a rule of `screen.no_tools` matches.
    ByMode,
    Always,
}

impl Running {
    pub fn tool_use(&self, files: &Path) -> ToolUse {
        let Some(Tools { when, late_when, unless, by_mode_when }) = &self.contract.tools else {
            return ToolUse::Never;
        };
        let found = Seeker::new(self, files).within(|scope, worker| {
            let holds = |template: &Option<String>| template.iter().any(|it| scope.fill(it).is_some());
            // An agent that takes prompts before it has started the server also does before it has asked for the tools.
            let is_ready =
                |&pid: &u32| !holds(late_when) || files.join(TOOLS_LISTED).exists() || is_long_running(pid);
            let has_them = match when {
                Some(when) => scope.fill(when).is_some(),
                None => process::children(worker.pid).iter().any(|it| is_server(*it) && is_ready(it)),
            };
            if holds(unless) {
                return None;
            }
            if !has_them {
                return holds(late_when).then_some(ToolUse::Expected);
            }
            Some(if scope.fill(by_mode_when).is_some() { ToolUse::ByMode } else { ToolUse::Always })
        });
        found.unwrap_or(ToolUse::Never)
    }
}

fn is_server(pid: u32) -> bool {
    process::command(pid).is_some_and(|command| words(&command).ends_with(&SERVER.map(String::from)))
}

fn is_long_running(pid: u32) -> bool {
    process::started(pid).is_none_or(|at| at.elapsed().is_ok_and(|age| age > LISTING_TIME))
}
