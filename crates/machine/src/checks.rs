//! The checks of a diagnosis that look at an agent's own machine.

use std::io::ErrorKind;
use std::process::Command;

use tieline_agents::{Contract, Running};
use tieline_core::TerminalId;
use tieline_core::text::harmless_line;
use tieline_protocol::{
    Check, Checkup, Environment, TICKET_VARIABLE, Ticket, VERBS_NAME, Verdict, environment,
};

use crate::Home;
use crate::private::open_in_temp;

pub fn examine_reply_path(home: &Home, terminal: TerminalId, agent: &Running, ticket: &Ticket) -> Check {
    let verbs = home.verbs();
    let spool = home.spool(terminal);
    let environment = environment::from_pairs(agent.environment());
    let held = environment.get(TICKET_VARIABLE).and_then(|ticket| ticket.to_str());
    let found = which::which_in(VERBS_NAME, environment.get("PATH"), "/");
    let runs = || Command::new(&verbs).arg("--help").env_clear().output().is_ok_and(|it| it.status.success());
    let (verdict, text) = if !runs() {
        let next =
            "Run `tieline down` and `tieline up`. If that does not mend it, install Tieline again first.";
        (Verdict::Failed, format!("{} leads nowhere, or to a damaged program. {next}", verbs.display()))
    } else if found.is_err() {
        (Verdict::Failed, format!("`{VERBS_NAME}` is not on the agent's PATH."))
    } else if let Err(error) = open_in_temp(&spool) {
        (Verdict::Warning, format!("A sandboxed agent cannot answer through {}: {error}.", spool.display()))
    } else if held != Some(ticket.reveal()) {
        (
            Verdict::Warning,
            format!("The agent has lost {TICKET_VARIABLE}, so it cannot answer from a sandbox."),
        )
    } else {
        (Verdict::Ok, "The agent can reach the hub, from a sandbox too.".to_owned())
    };
    Check::new("Reply path", verdict, text)
}

pub fn examine_agent(contract: &Contract, environment: &Environment) -> Checkup {
    let program = contract.program();
    let checks = match contract.installed_version(&environment::pairs(environment)) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            vec![Check::new("Installed", Verdict::Note, format!("`{program}` is not on your PATH."))]
        }
        version => {
            let (verdict, text) = match (version, &contract.tested_version) {
                (Err(error), _) => (
                    Verdict::Warning,
                    format!("It did not tell its version: {}.", harmless_line(&error.to_string())),
                ),
                (Ok(version), Some(tested)) if version == *tested => {
                    (Verdict::Ok, format!("{version} is the one that was tested."))
                }
                (Ok(version), Some(tested)) if numbers(&version) > numbers(tested) => {
                    let next = "If messages wait on an unknown screen, `tieline learn` mends its rules.";
                    (Verdict::Warning, format!("{version} is newer than {tested}, which was tested. {next}"))
                }
                (Ok(version), Some(tested)) => {
                    (Verdict::Warning, format!("{version} is installed, and {tested} was tested."))
                }
                (Ok(version), None) => {
                    (Verdict::Note, format!("{version} is installed. Its contract names no tested version."))
                }
            };
            let installed = Check::new("Installed", Verdict::Ok, format!("`{program}` is on your PATH."));
            vec![installed, Check::new("Version", verdict, text)]
        }
    };
    Checkup { name: contract.name.clone(), kind: contract.kind.clone(), terminal: None, checks }
}

/// Those before any suffix such as `-beta.2`.
fn numbers(version: &str) -> Vec<u64> {
    let release = version.split(['-', '+']).next().unwrap_or_default();
    release.split('.').map_while(|number| number.parse().ok()).collect()
}
