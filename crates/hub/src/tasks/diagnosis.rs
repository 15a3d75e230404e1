//! Diagnosis of each agent and its terminals, and the report that goes with a bug.

use std::fmt::Write;

use futures_util::future::{join, join_all};
use tieline_agents::Contract;
use tieline_agents::screen::{Finding, recording};
use tieline_core::text::harmless_line;
use tieline_core::{Refusal, secrets};
use tieline_engine::requests::{BugReportPlan, DiagnosisPlan, RunningAgent, SkillPlan};
use tieline_machine::{blocking, keepers};
use tieline_protocol::{
    ActionView, Check, Checkup, Diagnosis, Environment, Examination, Job, SkillAction, SkillCopy, SkillState,
    Surroundings, Verdict, verb,
};
use tieline_terminal::screen::{Screen, Span};

use crate::calls::Finish;
use crate::hub::Hub;

impl Finish<Diagnosis> for DiagnosisPlan {
    async fn finish(self, hub: &Hub) -> Result<Diagnosis, Refusal> {
        let Self { terminals, troubles, environment } = self;
        let skills = SkillPlan { action: SkillAction::Status, environment: environment.clone() };
        let skills = Finish::<Vec<SkillCopy>>::finish(skills, hub).await?;
        let contracts = hub.local.contracts();
        let mut agents = Vec::new();
        for kind in contracts.kinds() {
            let skill = skills.iter().find(|copy| copy.agents.iter().any(|it| it == kind)).cloned();
            agents.push(examine_agent(hub, None, kind.to_owned(), environment.clone(), skill));
        }
        let terminals = terminals.into_iter().map(|running| examine_terminal(hub, running));
        let (agents, terminals) = join(join_all(agents), join_all(terminals)).await;
        Ok(Diagnosis { agents: agents.into_iter().collect::<Result<_, _>>()?, terminals, troubles })
    }
}

impl Finish<String> for BugReportPlan {
    async fn finish(self, hub: &Hub) -> Result<String, Refusal> {
        let Self { terminal, running, environment } = self;
        let screen = keepers::look(hub.home(), &terminal).await?;
        let contract = terminal.agent.and_then(|kind| hub.local.contracts().get(&kind).cloned());
        let agent =
            contract.as_ref().map(|it| examine_agent(hub, terminal.host, it.kind.clone(), environment, None));
        let running = running.map(|running| examine_terminal(hub, running));
        let (agents, terminals) = join(join_all(agent), join_all(running)).await;
        let checks =
            agents.into_iter().flatten().chain(terminals).flat_map(|checkup| checkup.checks).collect();
        Ok(blocking(move || bug_report(contract.as_deref(), &screen, checks)).await)
    }
}

fn bug_report(contract: Option<&Contract>, screen: &Screen, checks: Vec<Check>) -> String {
    let screen = without_secrets(screen);
    let mut text = format!(
        "Tieline {} on {} {}\nAgent: {}\n",
        env!("CARGO_PKG_VERSION"),
        std::env::consts::OS,
        std::env::consts::ARCH,
        contract.map_or("none that is known", |contract| &contract.name)
    );
    for Check { name, verdict, text: detail, .. } in checks {
        writeln!(text, "{name}: {verdict}. {detail}").ok();
    }
    for Finding { rule, matched, saw } in contract.map(|it| it.screen.explain(&screen)).unwrap_or_default() {
        let verdict = if matched { "matches" } else { "no match" };
        writeln!(text, "Rule {rule}: {verdict}. {}", harmless_line(&saw)).ok();
    }
    let recording = match contract {
        Some(contract) => recording::with_expectation(&screen, &contract.screen.read(&screen)),
        None => recording::write(&screen),
    };
    secrets::mask(&format!("{text}\nRecording:\n{recording}"))
}

async fn examine_terminal(
    hub: &Hub,
    RunningAgent { address, host, agent, screen, has_worked }: RunningAgent,
) -> Checkup {
    let kind = agent.kind.clone();
    let terminal = Some(agent.terminal);
    let checks = match hub.job(host.as_deref(), Job::ExamineTerminal(agent)).await {
        Ok(Examination { is_transcript_found, reply_path, .. }) => {
            vec![screen, examine_transcript(is_transcript_found, has_worked), reply_path]
        }
        Err(refusal) => vec![screen, Check::new("Connection", Verdict::Failed, refusal.to_string())],
    };
    Checkup { name: address, kind, terminal, checks }
}

async fn examine_agent(
    hub: &Hub,
    host: Option<String>,
    kind: String,
    environment: Environment,
    skill: Option<SkillCopy>,
) -> Result<Checkup, Refusal> {
    let mut checkup: Checkup = hub.job(host.as_deref(), Job::ExamineAgent { kind, environment }).await?;
    if checkup.checks.first().is_some_and(|installed| installed.verdict == Verdict::Ok) {
        checkup.checks.extend(skill.map(examine_skill));
    }
    Ok(checkup)
}

fn examine_transcript(is_found: Option<bool>, has_worked: bool) -> Check {
    let (verdict, text) = match is_found {
        Some(true) => (Verdict::Ok, "It is found."),
        Some(false) if has_worked => (Verdict::Failed, "It is not found, so messages will be unconfirmed."),
        Some(false) => (Verdict::Note, "There is none yet. Most agents begin one with their first prompt."),
        None => (Verdict::Note, "This agent keeps none, so its composer is the only evidence."),
    };
    Check::new("Transcript", verdict, text)
}

/// Masks the screen before it is recorded, since a recording's row numbers would cut a wrapped secret into pieces.
fn without_secrets(screen: &Screen) -> Screen {
    let masked = secrets::mask(&screen.text());
    let mut screen = screen.clone();
    for row in &mut screen.rows {
        let text = row.text();
        if !text.trim().is_empty() && !masked.lines().any(|line| line == text.trim_end()) {
            row.spans = vec![Span { text: secrets::MARKER.to_owned(), ..Span::default() }];
        }
    }
    screen
}

fn examine_skill(copy: SkillCopy) -> Check {
    let install = |label| {
        let install = verb::Skill { action: SkillAction::Install, surroundings: Surroundings::default() };
        vec![ActionView::new(label, install, "skill install")]
    };
    let (verdict, text, actions) = match copy.state {
        SkillState::Current => (Verdict::Ok, "It is current.", Vec::new()),
        SkillState::Outdated => (Verdict::Warning, "It is out of date.", install("Update the skill")),
        SkillState::Missing => (
            Verdict::Note,
            "It is not installed. Only an agent that you start by hand needs it.",
            install("Install the skill"),
        ),
        SkillState::Unusable => (Verdict::Warning, copy.problem.as_deref().unwrap_or_default(), Vec::new()),
        SkillState::Yours => (Verdict::Note, "A file of yours is in its place.", Vec::new()),
    };
    Check { actions, ..Check::new("Skill", verdict, text) }
}
