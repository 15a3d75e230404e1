//! `doctor`: the diagnosis, a bug report, and what each screen rule sees in a terminal.

use serde_json::json;
use tieline_agents::Contracts;
use tieline_agents::screen::{Finding, recording};
use tieline_core::text::harmless_line;
use tieline_machine::client::Client;
use tieline_machine::keepers;
use tieline_protocol::{Check, Checkup, Diagnosis, Surroundings, Trouble, Verdict, contract_of, verb};

use super::Outcome;
use crate::render;
use crate::report::{DONE, FAILED, Report};

pub fn diagnose(client: &Client) -> Outcome {
    let mistakes = client.call(verb::Mistakes {})?;
    let Diagnosis { agents, terminals, troubles } =
        client.call(verb::Diagnose { surroundings: Surroundings::here() })?;
    let home = client.home();
    let trouble = |Trouble { title, text, actions, .. }: &Trouble| {
        format!("{title}.\n  {text}\n  {}", render::actions(actions))
    };
    let or = |parts: Vec<String>, otherwise: &str| {
        if parts.is_empty() { otherwise.to_owned() } else { parts.join("\n") }
    };
    let text = [
        format!(
            "Settings:   {}\nContracts:  {}\nLedger:     {}\nHub's log:  {}",
            home.settings().display(),
            home.contracts().display(),
            home.ledger().display(),
            home.log().display(),
        ),
        render::table("AGENT\tCHECK\tVERDICT", agents.iter().flat_map(rows), ""),
        render::table("TERMINAL\tCHECK\tVERDICT", terminals.iter().flat_map(rows), "No agent is running."),
        or(troubles.iter().map(trouble).collect(), "Nothing is stuck."),
        or(mistakes.clone(), "No mistakes in your files."),
    ];
    let has_failed =
        agents.iter().chain(&terminals).flat_map(|it| &it.checks).any(|it| it.verdict == Verdict::Failed);
    let view = json!({
        "settings": home.settings().to_string_lossy(),
        "contracts": home.contracts().to_string_lossy(),
        "agents": agents,
        "terminals": terminals,
        "troubles": troubles,
        "mistakes": mistakes,
    });
    let status = if has_failed || !mistakes.is_empty() { FAILED } else { DONE };
    Ok(Report { status, ..Report::new(&view, text.join("\n\n")) })
}

fn rows(checkup: &Checkup) -> impl Iterator<Item = String> {
    checkup.checks.iter().enumerate().map(|(index, Check { name, verdict, text, actions })| {
        let subject = if index == 0 { &checkup.name } else { "" };
        format!("{subject}\t{name}\t{verdict}\t{text} {}", render::actions(actions))
    })
}

pub fn report(client: &Client, target: String) -> Outcome {
    let text = client.call(verb::BugReport { target, surroundings: Surroundings::here() })?;
    Ok(Report::new(&json!({ "report": text }), &text))
}

pub async fn screen(client: &Client, target: String, agent: Option<String>) -> Outcome {
    let terminal = client.call(verb::Locate { target })?;
    let screen = keepers::look(client.home(), &terminal).await?;
    let (contracts, _) = Contracts::load(&client.home().contracts());
    let contract =
        agent.as_ref().or(terminal.agent.as_ref()).map(|kind| contract_of(&contracts, kind)).transpose()?;
    let findings = contract.map(|contract| contract.screen.explain(&screen)).unwrap_or_default();
    let reading = contract.map(|contract| recording::describe(&contract.screen.read(&screen).stance));

    let verdict = match contract.zip(reading.as_ref()) {
        Some((contract, reading)) => {
            format!("The rules of {} read {} as: {reading}", contract.name, terminal.address())
        }
        None => format!(
            "No contract recognises what runs in {}. Try one with --agent, or add one to {}.",
            terminal.address(),
            client.home().contracts().display()
        ),
    };
    let row = |Finding { rule, matched, saw }: &Finding| {
        format!("{}\t{}\t{}", harmless_line(rule), if *matched { "yes" } else { "no" }, harmless_line(saw))
    };
    let rules = render::table("RULE\tMATCHES\tSEES", findings.iter().map(row), "");
    let text = format!("{}\n{rules}\n\n{verdict}", recording::write(&screen));
    let view =
        json!({ "terminal": terminal, "reading": reading, "rules": findings, "screen": screen.text() });
    Ok(Report::new(&view, text))
}
