//! `skill`: an Agent Skills file for agents that were started by hand, and so got no briefing.
//! A file that Tieline did not write, or that was edited since, is never changed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use serde::Serialize;
use tieline_agents::{Contracts, shell_word};
use tieline_hub::api::PersonVerb;
use tieline_hub::client::Client;

use super::Outcome;
use crate::cli::Skill;
use crate::render;
use crate::report::{DONE, FAILED, Report, io_failure};

const TEXT: &str = include_str!("skill.md");
const SEAL: &str = "<!-- Written by `tieline skill install`: ";

#[derive(Serialize)]
struct Copy {
    path: String,
    agents: Vec<String>,
    state: State,
}

#[derive(Clone, Copy, PartialEq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
enum State {
    Missing,
    Current,
    Outdated,
    #[strum(to_string = "yours, so left alone")]
    Yours,
}

pub fn run(client: &Client, command: Skill) -> Outcome {
    // Only the hub can tell the person from an agent.
    client.call::<Vec<String>>(PersonVerb::Mistakes)?;
    let current = sealed(&TEXT.replace("{verbs}", &shell_word(&client.home().verbs())));
    let mut copies = Vec::new();
    for (path, agents) in places(client) {
        let shown = path.to_string_lossy().into_owned();
        let state = apply(command, &path, &current).map_err(|error| io_failure(&shown, &error))?;
        copies.push(Copy { path: shown, agents, state });
    }
    let rows = copies.iter().map(|copy| format!("{}\t{}\t{}", copy.path, copy.agents.join(", "), copy.state));
    let is_blocked =
        matches!(command, Skill::Install) && copies.iter().any(|copy| copy.state == State::Yours);
    let report = Report::new(&copies, render::table("FILE\tFOR\tSTATE", rows, "No agent loads skills."));
    Ok(Report { status: if is_blocked { FAILED } else { DONE }, ..report })
}

fn places(client: &Client) -> BTreeMap<PathBuf, Vec<String>> {
    let (contracts, _) = Contracts::load(&client.home().contracts());
    let mut places: BTreeMap<PathBuf, Vec<String>> = BTreeMap::new();
    let environment: Vec<_> = env::vars_os().collect();
    for contract in contracts.kinds().filter_map(|kind| contracts.get(kind)) {
        if let Some(folder) = contract.skills_folder(&environment) {
            places.entry(folder.join("tieline/SKILL.md")).or_default().push(contract.kind.clone());
        }
    }
    places
}

fn apply(command: Skill, path: &Path, current: &str) -> io::Result<State> {
    let folder = path.parent().expect("a skill has a folder of its own");
    match (command, inspect(path, current)?) {
        (Skill::Install, State::Missing | State::Outdated) => {
            fs::create_dir_all(folder)?;
            fs::write(path, current).map(|()| State::Current)
        }
        (Skill::Uninstall, State::Current | State::Outdated) => {
            fs::remove_file(path)?;
            // It stays if anything of the person's is in it.
            fs::remove_dir(folder).ok();
            Ok(State::Missing)
        }
        (_, state) => Ok(state),
    }
}

fn inspect(path: &Path, current: &str) -> io::Result<State> {
    if path.is_symlink() {
        return Ok(State::Yours);
    }
    let text = match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(State::Missing),
        bytes => String::from_utf8_lossy(&bytes?).into_owned(),
    };
    Ok(match text.rsplit_once(SEAL) {
        _ if text == current => State::Current,
        Some((body, _)) if sealed(body) == text => State::Outdated,
        _ => State::Yours,
    })
}

fn sealed(body: &str) -> String {
    format!("{body}{SEAL}{} -->\n", &blake3::hash(body.as_bytes()).to_hex()[..16])
}
