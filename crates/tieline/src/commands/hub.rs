//! `up`, `down` and `log`, and the hub's own entry point.

use jiff::tz::TimeZone;
use serde_json::json;
use tieline_core::Refusal;
use tieline_machine::Home;
use tieline_machine::client::{Client, report_start};
use tieline_protocol::{HubView, LogEntry, environment, verb};

use super::Outcome;
use crate::cli::Up;
use crate::render;
use crate::report::{DONE, FAILED, Report, warn};

pub fn up(client: &Client, Up { no_open, port }: Up) -> Outcome {
    let hub = client.call(verb::Up { port, environment: environment::current() })?;
    if !no_open {
        open_browser(&hub);
    }
    // A click on the address puts it on a command line too.
    let shown = if no_open { &hub.url } else { &hub.one_time_url };
    Ok(Report::new(&hub, format!("Tieline is at {shown}")))
}

pub fn open_browser(hub: &HubView) {
    if open::that_detached(&hub.one_time_url).is_err() {
        warn("No browser could be opened. Open the address yourself.");
    }
}

pub fn down(client: &Client) -> Outcome {
    let pid = client.stop_hub()?;
    let text =
        if pid.is_some() { "The hub has stopped. Terminals keep running." } else { "No hub is running." };
    Ok(Report::new(&json!({ "stopped": pid.is_some(), "pid": pid }), text))
}

pub fn log(client: &Client, subject: Option<String>, limit: u32) -> Outcome {
    let entries = client.call(verb::Log { subject, limit })?;
    let row = |LogEntry { at, subject, text, .. }: &LogEntry| {
        format!("{}\t{subject}\t{text}", at.to_zoned_datetime(TimeZone::system()).strftime("%F %T"))
    };
    Ok(Report::new(&entries, render::table("", entries.iter().map(row), "Nothing has happened yet.")))
}

pub fn serve(home: &Home) -> Outcome {
    tieline_terminal::leave_session().map_err(|error| Refusal::io("The hub cannot start", error))?;
    // A client that has stopped listening is no reason to stop.
    match tieline_hub::serve(home, || drop(report_start(Ok(())))) {
        Ok(()) => Ok(Report::silent(DONE)),
        Err(refusal) => {
            report_start(Err(&refusal)).ok();
            Ok(Report::silent(FAILED))
        }
    }
}
