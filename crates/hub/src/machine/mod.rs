//! The machine that a terminal is on. The engine reaches a terminal's processes and files only
//! through here, in two ways: it has a [`watcher`] watch the terminal, and it sends on [`Job`]s.
//! [`Local`] does both, for the hub on its own machine and for an outpost on a host.

mod agent;
mod checks;
mod folders;
mod jobs;
mod local;
mod place;
mod reaching;
pub mod stored_files;
mod turns;
mod watch;
mod watcher;

use std::path::PathBuf;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use tieline_agents::{Contract, process};
use tieline_core::{Refusal, TerminalId};
use tieline_terminal::client::Connection;
use tokio::sync::mpsc::UnboundedSender;

pub use self::checks::{Examination, check};
pub use self::jobs::{Agent, Job, Survey};
pub use self::local::{Local, is_installed};
pub use self::place::{Place, is_host_name};
pub use self::watch::{AgentProcess, Details, Following, WatchCommand, WatchEvent, WatchSpec, WorkingFolder};
use crate::api::{Environment, TerminalView, Ticket, understand};
use crate::hosts::Host;
use crate::launch::{self, Caller, Launch};

/// A text with more is escaped at once, so that the backslashes count towards the length of its turn.
const MOST_MENTIONS_LOOKED_UP: usize = 1024;

#[derive(Clone)]
pub enum Machine {
    Local(Arc<Local>),
    Host(Host),
}

impl Machine {
    /// The watcher goes on until it has told its last news, or the returned sender is dropped.
    pub fn watch(
        &self,
        spec: WatchSpec,
        tell: impl Fn(WatchEvent) + Send + Sync + 'static,
    ) -> UnboundedSender<WatchCommand> {
        match self {
            Self::Local(local) => local.watch(spec, tell),
            Self::Host(host) => host.watch(spec, tell),
        }
    }

    pub async fn ask<Answer: DeserializeOwned>(&self, job: Job) -> Result<Answer, Refusal> {
        match self {
            Self::Local(local) => understand(local.clone().run(job).await?),
            Self::Host(host) => host.ask(job).await,
        }
    }

    /// Returns the terminal and, unless it has ended already, a connection to its keeper.
    pub async fn open(
        &self,
        hub: &impl Caller,
        launch: Launch,
    ) -> Result<(TerminalView, Option<Connection>), Refusal> {
        match self {
            Self::Local(_) => {
                launch::open(hub, launch).await.map(|(terminal, first)| (terminal, Some(first)))
            }
            Self::Host(host) => host.open(hub, launch).await,
        }
    }

    /// Lets the terminal call from a sandbox. An outpost sees to that for its own.
    pub fn admit(&self, terminal: TerminalId, ticket: &Ticket) {
        if let Self::Local(local) = self {
            local.spools.open(terminal, ticket.clone());
        }
    }

    /// `tieline-agent`, as its agents can run it.
    pub fn verbs(&self) -> PathBuf {
        match self {
            Self::Local(local) => local.home.verbs(),
            Self::Host(host) => host.entry().survey.verbs.into(),
        }
    }

    pub fn is_local(&self) -> bool {
        matches!(self, Self::Local(_))
    }

    /// The part of `environment` that programs there get. A host has the person's login shell instead.
    pub fn inherited(&self, environment: &Environment) -> Environment {
        if self.is_local() { environment.clone() } else { Environment::new() }
    }

    /// One of the person's variables there, where `environment` is theirs here.
    pub fn variable(&self, name: &str, environment: &Environment) -> Option<std::ffi::OsString> {
        match self {
            Self::Local(_) => environment.get(name).cloned(),
            Self::Host(host) => host.entry().survey.variables.remove(name),
        }
    }

    pub fn has_installed(&self, contract: &Contract, environment: &Environment) -> bool {
        match self {
            Self::Local(_) => is_installed(contract, environment),
            Self::Host(host) => host.entry().survey.agents.contains(&contract.kind),
        }
    }

    /// Known without asking, which a host's processes never are.
    pub fn is_known_dead(&self, pid: u32) -> bool {
        self.is_local() && !process::is_alive(pid)
    }

    /// Makes text safe to paste into the agent, but for what its watcher does with the files at hand.
    pub fn escape(&self, contract: &Contract, text: &str) -> String {
        let is_looked_up = self.is_local() && text.matches('@').count() <= MOST_MENTIONS_LOOKED_UP;
        if is_looked_up && contract.escapes_by_path() {
            text.to_owned()
        } else {
            contract.escape_unseen(text)
        }
    }
}
