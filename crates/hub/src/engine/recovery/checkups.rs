//! Diagnosis of each agent and its terminals, and the report that goes with a bug.

use std::fmt::Write;

use futures_util::future::{join, join_all};
use tieline_agents::screen::{Finding, recording};
use tieline_core::text::harmless_line;
use tieline_core::{Party, Reason, Refusal};
use tieline_terminal::screen::{Screen, Span};

use crate::api::{
    Check, Checkup, Diagnosis, Environment, PersonVerb, SkillAction, SkillCopy, SkillState, Surroundings,
    Verdict,
};
use crate::blocking::blocking;
use crate::engine::commands::Answer;
use crate::engine::needs::{action, open_terminal};
use crate::engine::seat::Seat;
use crate::engine::{Engine, Outcome};
use crate::machine::{Examination, Job, Machine, check};
use crate::{keepers, secrets, skill};

impl Engine {
    pub(crate) fn diagnose(&mut self, surroundings: &Surroundings) -> Outcome<Answer> {
        let mut seats: Vec<&Seat> = self.seats.values().collect();
        seats.sort_by_key(|seat| seat.terminal.address.to_string());
        let terminals = join_all(seats.into_iter().filter_map(|seat| self.examine_terminal(seat)));
        let (troubles, contracts) = (self.troubles()?, &self.files.contracts);
        let (here, environment) = (self.machine(None)?, self.persons_environment(surroundings));
        let skills = skill::carry_out(SkillAction::Status, &self.home, contracts, environment);
        let examine = |kind: &str| {
            let skill = skills.iter().find(|copy| copy.agents.iter().any(|it| it == kind)).cloned();
            examine_agent(here.clone(), kind.to_owned(), environment.clone(), skill)
        };
        let agents = join_all(contracts.kinds().map(examine));
        Ok(Answer::task(async {
            let (agents, terminals) = join(agents, terminals).await;
            Ok(Diagnosis { agents: agents.into_iter().collect::<Result<_, _>>()?, terminals, troubles })
        }))
    }

    fn examine_terminal(&self, seat: &Seat) -> Option<impl Future<Output = Checkup> + use<>> {
        let (id, agent, machine) = (seat.id(), seat.running_agent()?, seat.machine.clone());
        let screen = match seat.courier.obstacle(self.now()) {
            Some(Reason::UnknownScreen) => {
                let text = "No rule recognises it, so messages wait. A bug report has what a fix needs.";
                Check { actions: vec![open_terminal(id)], ..check("Screen", Verdict::Failed, text) }
            }
            Some(reason @ Reason::Dialog { .. }) => Check {
                actions: vec![open_terminal(id)],
                ..check("Screen", Verdict::Note, reason.to_string())
            },
            Some(reason @ (Reason::Starting | Reason::HostUnreachable | Reason::Unresponsive)) => {
                check("Screen", Verdict::Note, reason.to_string())
            }
            _ => check("Screen", Verdict::Ok, "It is recognised."),
        };
        let (name, has_worked) = (seat.terminal.address.to_string(), seat.activity.has_worked);
        Some(async move {
            let kind = agent.kind.clone();
            let checks = match machine.ask(Job::ExamineTerminal(agent)).await {
                Ok(Examination { is_transcript_found, reply_path }) => {
                    vec![screen, examine_transcript(is_transcript_found, has_worked), reply_path]
                }
                Err(refusal) => vec![screen, check("Connection", Verdict::Failed, refusal.to_string())],
            };
            Checkup { name, kind, terminal: Some(id), checks }
        })
    }

    pub(crate) fn bug_report(&mut self, target: &str, surroundings: &Surroundings) -> Outcome<Answer> {
        let seat = self.open_seat(self.resolve_open(Party::Person, target)?)?;
        let contract = seat.agent().and_then(|kind| self.files.contracts.get(kind)).cloned();
        let environment = seat.machine.inherited(self.persons_environment(surroundings));
        let agent = contract
            .as_ref()
            .map(|it| examine_agent(seat.machine.clone(), it.kind.clone(), environment, None));
        let (terminal, home, view) =
            (self.examine_terminal(seat), self.home.clone(), self.terminal_view(&seat.terminal));
        let write = move |screen: Screen, checks: Vec<Check>| {
            let screen = without_secrets(&screen);
            let mut text = format!(
                "Tieline {} on {} {}\nAgent: {}\n",
                env!("CARGO_PKG_VERSION"),
                std::env::consts::OS,
                std::env::consts::ARCH,
                contract.as_ref().map_or("none that is known", |contract| &contract.name)
            );
            for Check { name, verdict, text: detail, .. } in checks {
                writeln!(text, "{name}: {verdict}. {detail}").ok();
            }
            let findings =
                contract.as_ref().map(|contract| contract.screen.explain(&screen)).unwrap_or_default();
            for Finding { rule, matched, saw } in findings {
                let verdict = if matched { "matches" } else { "no match" };
                writeln!(text, "Rule {rule}: {verdict}. {}", harmless_line(&saw)).ok();
            }
            let recording = match contract {
                Some(contract) => recording::with_expectation(&screen, &contract.screen.read(&screen)),
                None => recording::write(&screen),
            };
            secrets::mask(&format!("{text}\nRecording:\n{recording}"))
        };
        Ok(Answer::task(async move {
            let screen = keepers::look(&home, &view).await?;
            let (agents, terminals) = join(join_all(agent), join_all(terminal)).await;
            let checkups = agents.into_iter().flatten().chain(terminals);
            let checks = checkups.flat_map(|checkup| checkup.checks).collect();
            Ok(blocking(move || write(screen, checks)).await)
        }))
    }
}

fn examine_transcript(is_found: Option<bool>, has_worked: bool) -> Check {
    let (verdict, text) = match is_found {
        Some(true) => (Verdict::Ok, "It is found."),
        Some(false) if has_worked => (Verdict::Failed, "It is not found, so messages will be unconfirmed."),
        Some(false) => (Verdict::Note, "There is none yet. Most agents begin one with their first prompt."),
        None => (Verdict::Note, "This agent keeps none, so its composer is the only evidence."),
    };
    check("Transcript", verdict, text)
}

/// Before it is recorded, since a recording's row numbers would cut a wrapped secret into pieces.
fn without_secrets(screen: &Screen) -> Screen {
    let (masked, mut screen) = (secrets::mask_screen(screen), screen.clone());
    for row in &mut screen.rows {
        let text = row.text();
        if !text.trim().is_empty() && !masked.lines().any(|line| line == text.trim_end()) {
            row.spans = vec![Span { text: secrets::MARKER.to_owned(), ..Span::default() }];
        }
    }
    screen
}

async fn examine_agent(
    machine: Machine,
    kind: String,
    environment: Environment,
    skill: Option<SkillCopy>,
) -> Result<Checkup, Refusal> {
    let mut checkup: Checkup = machine.ask(Job::ExamineAgent { kind, environment }).await?;
    let is_installed = checkup.checks.first().is_some_and(|installed| installed.verdict == Verdict::Ok);
    checkup.checks.extend(skill.filter(|_| is_installed).map(examine_skill));
    Ok(checkup)
}

fn examine_skill(copy: SkillCopy) -> Check {
    let install = |label| {
        let verb = PersonVerb::Skill { action: SkillAction::Install, surroundings: Surroundings::default() };
        vec![action(label, verb, "skill install")]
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
    Check { actions, ..check("Skill", verdict, text) }
}
