//! `doctor`: the state of the person's files, and what each screen rule sees in a terminal.

use serde_json::json;
use tieline_agents::Contracts;
use tieline_agents::screen::{Finding, recording};
use tieline_core::text::harmless_line;
use tieline_hub::api::PersonVerb;
use tieline_hub::client::Client;
use tieline_hub::launch::contract_of;

use super::{Outcome, terminals};
use crate::render;
use crate::report::{DONE, FAILED, Report};

pub fn files(client: &Client) -> Outcome {
    let mistakes: Vec<String> = client.call(PersonVerb::Mistakes)?;
    let home = client.home();
    let (contracts, _) = Contracts::load(&home.contracts());
    let contracts: Vec<_> = contracts.kinds().filter_map(|kind| contracts.get(kind)).collect();

    let rows = contracts
        .iter()
        .map(|it| format!("{}\t{}\t{}", it.kind, it.name, it.tested_version.as_deref().unwrap_or("-")));
    let verdict =
        if mistakes.is_empty() { "No mistakes in your files.".to_owned() } else { mistakes.join("\n") };
    let text = format!(
        "Settings:   {}\nContracts:  {}\nLedger:     {}\nHub's log:  {}\n\n{}\n\n{verdict}",
        home.settings().display(),
        home.contracts().display(),
        home.ledger().display(),
        home.log().display(),
        render::table("KIND\tAGENT\tTESTED", rows, ""),
    );
    let agents: Vec<_> = contracts
        .iter()
        .map(|it| json!({ "kind": it.kind, "name": it.name, "tested_version": it.tested_version }))
        .collect();
    let view = json!({
        "settings": home.settings().to_string_lossy(),
        "contracts": home.contracts().to_string_lossy(),
        "agents": agents,
        "mistakes": mistakes,
    });
    Ok(Report { status: if mistakes.is_empty() { DONE } else { FAILED }, ..Report::new(&view, text) })
}

pub async fn screen(client: &Client, target: String, agent: Option<String>) -> Outcome {
    let (terminal, mut connection) = terminals::reach(client, target).await?;
    let screen = terminals::look(&mut connection).await?;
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
