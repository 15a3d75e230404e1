//! `skill install`, `skill status` and `skill uninstall`.

use tieline_machine::client::Client;
use tieline_protocol::{SkillAction, SkillState, Surroundings, verb};

use super::Outcome;
use crate::cli::Skill;
use crate::render;
use crate::report::{DONE, FAILED, Report};

pub fn run(client: &Client, command: Skill) -> Outcome {
    let action = match command {
        Skill::Install => SkillAction::Install,
        Skill::Status => SkillAction::Status,
        Skill::Uninstall => SkillAction::Uninstall,
    };
    let copies = client.call(verb::Skill { action, surroundings: Surroundings::here() })?;
    let rows = copies.iter().map(|copy| format!("{}\t{}\t{}", copy.path, copy.agents.join(", "), copy.state));
    let is_blocked =
        matches!(command, Skill::Install) && copies.iter().any(|copy| copy.state == SkillState::Yours);
    let problems: String = copies.iter().flat_map(|copy| &copy.problem).map(|it| format!("\n{it}")).collect();
    let is_blocked = is_blocked || !problems.is_empty();
    let report =
        Report::new(&copies, render::table("FILE\tFOR\tSTATE", rows, "No agent loads skills.") + &problems);
    Ok(Report { status: if is_blocked { FAILED } else { DONE }, ..report })
}
