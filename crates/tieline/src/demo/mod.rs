//! `demo`: the real hub, keepers and page in a throwaway home, with scripted agents to steer.

mod agent;
mod display;
mod keys;
mod script;
mod stage;

use clap::Args;
use serde_json::json;
use tieline_core::Refusal;
use tieline_machine::client::Client;
use tokio::signal::unix::{SignalKind, signal};

use self::stage::Stage;
use crate::cli::Up;
use crate::commands::{Outcome, open_browser};
use crate::report::{DONE, Report};

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    up: Up,
    /// Be one of the scripted agents
    #[arg(long, hide = true)]
    scripted_agent: bool,
    #[arg(from_global)]
    json: bool,
}

pub fn run(client: &Client, Options { up, scripted_agent, json }: Options) -> Outcome {
    if scripted_agent {
        agent::run(client).map_err(|error| Refusal::io("The scripted agent stopped", error))?;
        return Ok(Report::silent(DONE));
    }
    let failed = |error| Refusal::io("The demo cannot start", error);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(failed)?;
    runtime.block_on(async {
        // Caught from the start, so that an early Ctrl-C leaves nothing behind either.
        let mut interrupt = signal(SignalKind::interrupt()).map_err(failed)?;
        let mut terminate = signal(SignalKind::terminate()).map_err(failed)?;
        let mut hangup = signal(SignalKind::hangup()).map_err(failed)?;

        let stage = Stage::new().map_err(failed)?;
        let hub = stage.open(up.port)?;
        let view = json!({ "url": hub.url, "pid": hub.pid, "home": stage.home() });
        let text = format!(
            "The demo is at {}\nIts agents are scripted. Ctrl-C ends them and removes the demo's files.",
            if up.no_open { &hub.url } else { &hub.one_time_url }
        );
        Report::new(&view, text).deliver(client, json)?;
        if !up.no_open {
            open_browser(&hub);
        }
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
            _ = hangup.recv() => {}
        }
        Ok(Report::silent(DONE))
    })
}
