//! `host add`, `host ls` and `host rm`, and the entry point of what `ssh` runs on a host.

use tieline_core::Refusal;
use tieline_machine::Home;
use tieline_machine::client::Client;
use tieline_protocol::{HostView, Surroundings, verb};

use super::Outcome;
use crate::cli::Host;
use crate::render;
use crate::report::{DONE, Report};

pub fn run(client: &Client, command: Host) -> Outcome {
    match command {
        Host::Add { name, target, program } => {
            let host =
                client.call(verb::AddHost { name, target, program, surroundings: Surroundings::here() })?;
            let text = format!(
                "{name} is connected. Agents there: {}.\nOpen one with `tieline run --host {name} --project DIR -- COMMAND`.",
                agents(&host),
                name = host.name
            );
            Ok(Report::new(&host, text))
        }
        Host::Ls => list(client),
        Host::Rm { name, force } => {
            let host = client.call(verb::RemoveHost { name, force })?;
            Ok(Report::new(&host, format!("The host {} is removed.", host.name)))
        }
    }
}

fn list(client: &Client) -> Outcome {
    let hosts = client.call(verb::Hosts { surroundings: Surroundings::here() })?;
    let row = |host @ HostView { name, target, state, version, terminals, .. }: &HostView| {
        format!("{name}\t{target}\t{state}\t{version}\t{terminals}\t{}", agents(host))
    };
    let table = render::table(
        "HOST\tTARGET\tSTATE\tVERSION\tOPEN\tAGENTS",
        hosts.iter().map(row),
        "No hosts yet. Add one with `tieline host add NAME SSH-TARGET`.",
    );
    let problems =
        hosts.iter().filter_map(|host| host.problem.as_ref()).map(|problem| format!("\n\n{problem}"));
    Ok(Report::new(&hosts, table + &problems.collect::<String>()))
}

fn agents(host: &HostView) -> String {
    let kinds: Vec<&str> =
        host.agents.iter().filter(|agent| agent.installed).map(|agent| &*agent.kind).collect();
    if kinds.is_empty() { "none".to_owned() } else { kinds.join(", ") }
}

pub fn outpost(home: &Home, id: Option<u64>) -> Outcome {
    let Some(id) = id else {
        tieline_hub::print_environment().map_err(|error| Refusal::io("It cannot be printed", error))?;
        return Ok(Report::silent(DONE));
    };
    Ok(Report::silent(tieline_hub::bridge(home, id)?))
}
