//! `team up`, `team save` and `team down`.

mod commands;
mod entries;
mod linking;
mod saving;

use std::path::Path;
use std::time::{Duration, Instant};

use serde::Serialize;
use serde_json::json;
use tieline_core::Refusal;
use tieline_machine::client::Client;
use tieline_protocol::team_file::{Found, Member, NAME, Team, mistake};
use tieline_protocol::{
    LinkView, OpenOrder, Place, Return, ReturnOutcome, Review, Surroundings, TerminalState, TerminalView,
    verb,
};

use self::entries::{Entry, check_has_not_moved, entries, is_gone, left_behind};
use self::linking::Linker;
use super::{Outcome, opening};
use crate::report::{DONE, FAILED, Report};
use crate::{cli, render};

/// For all the new agents together. One that is slower is left to start.
const ARRIVAL_DEADLINE: Duration = Duration::from_secs(10);
const ARRIVAL_POLL: Duration = Duration::from_millis(50);

pub fn run(client: &Client, command: cli::Team) -> Outcome {
    match command {
        cli::Team::Up { file, yes } => up(client, read(client, file)?, yes),
        cli::Team::Save { file } => saving::save(client, file),
        cli::Team::Down { file } => down(client, read(client, file)?),
    }
}

#[derive(Serialize)]
struct Row {
    name: String,
    outcome: MemberOutcome,
    text: String,
    terminal: Option<TerminalView>,
}

impl Row {
    fn failed(name: String, why: impl Into<String>) -> Self {
        Self { name, outcome: MemberOutcome::Failed, text: why.into(), terminal: None }
    }
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum MemberOutcome {
    Started,
    Resumed,
    Running,
    Closed,
    Failed,
}

fn read(client: &Client, cli::TeamFile { file }: cli::TeamFile) -> Result<(Found, Team), Refusal> {
    let file = match file.unwrap_or(".".to_owned()) {
        remote if Place::of(&remote).host.is_some() && !Path::new(&remote).exists() => remote,
        local => std::path::absolute(&local)
            .map_err(|error| Refusal::io(local, error))?
            .to_string_lossy()
            .into_owned(),
    };
    let found = client.call(verb::ReadTeam { file })?;
    let team = Team::parse(&found.file, &found.text)?;
    Ok((found, team))
}

fn up(client: &Client, (found, team): (Found, Team), yes: bool) -> Outcome {
    if team.setup.is_some() {
        check_holds_the_setup(client, &found)?;
    }
    let terminals = client.call(verb::Terminals {})?;
    let mut entries =
        entries(client, &terminals, &found, team.members).into_iter().collect::<Result<Vec<_>, _>>()?;
    check_has_not_moved(&terminals, &found, &entries)?;
    for entry in &mut entries {
        if let Some(unstarted) = entry.terminal.take_if(|it| found.unstarted.contains(&it.id)) {
            client.call(verb::Remove { target: unstarted.id.into(), force: false })?;
        }
    }
    let mut reviews: Vec<Review> = found.review.into_iter().collect();
    // The team's helpers will need the file's own set-up, so the person is asked once for both.
    let Place { host, path } = Place::of(&found.file);
    let for_helpers = OpenOrder {
        host: host.map(str::to_owned),
        folder: Path::new(path).with_file_name("").into(),
        worktree: team.setup.map(|_| Default::default()),
        ..OpenOrder::default()
    };
    reviews.extend(opening::setup_to_approve(client, &for_helpers).unwrap_or_default());
    for entry in entries.iter().filter(|entry| entry.terminal.is_none()) {
        reviews.extend(
            opening::setup_to_approve(client, &entry.order)?.filter(|review| !reviews.contains(review)),
        );
    }
    opening::approve(client, reviews, yes)?;

    let failures = resume(client, &entries)?;
    let mut linker = Linker::new(&entries, team.links, found.is_repeat)?;
    let mut rows = Vec::new();
    for Entry { member, order, terminal, is_name_taken, .. } in entries {
        if is_name_taken {
            let text = "A terminal of this name runs another program. Rename or remove it.";
            rows.push(Row::failed(member.name, text));
            continue;
        }
        if linker.is_interrupted() && terminal.as_ref().is_none_or(|it| it.state == TerminalState::Closed) {
            rows.push(Row::failed(member.name, "It was not started, since `team up` was interrupted."));
            continue;
        }
        let was_closed = terminal.as_ref().is_some_and(|it| it.state == TerminalState::Closed);
        let (outcome, text, now) = match &terminal {
            None => (
                MemberOutcome::Started,
                "It has started.",
                opening::open(client, order).map_err(|it| it.to_string()),
            ),
            Some(closed) if was_closed => {
                let text = match closed.agent.is_some() && !closed.resumable {
                    true => "It runs again, in a new conversation: the ledger knows of none to resume.",
                    false => "It is resumed.",
                };
                (MemberOutcome::Resumed, text, bring_back(client, closed, &failures))
            }
            Some(open) => (MemberOutcome::Running, "It runs already.", Ok(open.clone())),
        };
        rows.push(match now {
            Ok(now) => {
                let remark = terminal.and_then(|_| difference(&member, found.entries.get(&now.id)));
                let remark =
                    remark.map(|it| format!(" {it} For that to apply, run `tieline rm {}` first.", now.id));
                let text = format!("{text}{}", remark.unwrap_or_default());
                Row { name: member.name, outcome, text, terminal: Some(now) }
            }
            Err(why) => Row::failed(member.name, why),
        });
        linker.link_open_ends(client)?;
    }
    let links = linker.finish(client)?;
    await_arrivals(client, &mut rows)?;
    Ok(report(&found.file, &rows, &links))
}

/// What the file says that a terminal, which was started from the entry with that digest, does not have.
fn difference(member: &Member, started_from: Option<&String>) -> Option<&'static str> {
    match started_from {
        Some(digest) if !member.is_alike(digest) => Some("Its entry has changed since it was started."),
        None if member.role.is_some() => Some("It was started by hand, without the file's role."),
        _ => None,
    }
}

/// Worktrees are set up by one file of a repository, so in any other that table would be approved and then ignored.
fn check_holds_the_setup(client: &Client, Found { file, text, .. }: &Found) -> Result<(), Refusal> {
    let folder = file.rsplit_once('/').map_or("/", |(folder, _)| folder).to_owned();
    let project = client.call(verb::FindProject { folder })?.project;
    if *file == format!("{project}/{NAME}") {
        return Ok(());
    }
    let line = 1 + text
        .lines()
        .position(|line| line.trim_start_matches([' ', '[']).starts_with("worktree]"))
        .unwrap_or(0);
    Err(mistake(file, &format!("line {line}: [worktree] belongs in {project}/{NAME}")))
}

/// An agent with a mistyped option exits as it starts, which only shows a moment later.
fn await_arrivals(client: &Client, rows: &mut [Row]) -> Result<(), Refusal> {
    use TerminalState::{Closed, Running, Starting, Unknown};
    let deadline = Instant::now() + ARRIVAL_DEADLINE;
    for row in rows.iter_mut().filter(|row| row.outcome == MemberOutcome::Started) {
        let Some(TerminalView { id, agent: Some(_), .. }) = row.terminal else { continue };
        loop {
            let now = client.call(verb::Terminals {})?.into_iter().find(|it| it.id == id);
            match now.as_ref().map(|it| it.state) {
                Some(Starting | Unknown | Running) if Instant::now() < deadline => {
                    std::thread::sleep(ARRIVAL_POLL)
                }
                Some(Closed) => {
                    let text =
                        format!("It exited as it started. `tieline screen {id}` shows its last words.");
                    *row = Row { terminal: now, ..Row::failed(row.name.clone(), text) };
                    break;
                }
                _ => break,
            }
        }
    }
    Ok(())
}

/// Resumes the closed agents of each project together, so that each is caught up once. Returns the failures.
fn resume(client: &Client, entries: &[Entry]) -> Result<Vec<Return>, Refusal> {
    let mut closed: Vec<&TerminalView> = entries.iter().filter_map(|entry| entry.terminal.as_ref()).collect();
    closed.retain(|it| it.state == TerminalState::Closed && it.agent.is_some());
    closed.sort_by_key(|it| &it.project_folder);
    let mut returns = Vec::new();
    for project in closed.chunk_by(|a, b| a.project_folder == b.project_folder) {
        let only = project.iter().map(|it| it.id.into()).collect();
        let resume = verb::Resume {
            project: project[0].project_folder.clone(),
            only,
            surroundings: Surroundings::here(),
        };
        returns.extend(client.call(resume)?.terminals);
    }
    returns.retain(|it| it.outcome == ReturnOutcome::Failed);
    Ok(returns)
}

/// Resuming leaves out what runs no agent, and what has long been closed.
fn bring_back(client: &Client, closed: &TerminalView, failures: &[Return]) -> Result<TerminalView, String> {
    if let Some(failure) = failures.iter().find(|it| it.id == closed.id) {
        return Err(failure.text.clone());
    }
    let restart =
        verb::Restart { target: closed.id.into(), fresh: false, surroundings: Surroundings::here() };
    let located = client.call(verb::Locate { target: closed.id.into() });
    located.or_else(|_| Ok(client.call(restart)?.terminal)).map_err(|refusal: Refusal| refusal.to_string())
}

fn down(client: &Client, (found, team): (Found, Team)) -> Outcome {
    let terminals = client.call(verb::Terminals {})?;
    let entries = entries(client, &terminals, &found, team.members.clone());
    let close = |(member, entry): (Member, Result<Entry, Refusal>)| {
        let terminal = match &entry {
            Ok(entry) => entry.terminal.as_ref().or_else(|| left_behind(&terminals, &found, entry)).cloned(),
            // Its folder may be gone by now.
            Err(_) => terminals.iter().find(|it| found.started(it, &member)).cloned(),
        };
        let is_stray =
            |it: &&TerminalView| it.name == member.name && it.state != TerminalState::Closed && is_gone(it);
        if let (None, Some(TerminalView { id, project_folder, .. })) =
            (&terminal, terminals.iter().find(is_stray))
        {
            let text = format!(
                "One of this name runs in {project_folder}, which is gone. If that is it, run `tieline close {id}`."
            );
            return Row::failed(member.name, text);
        }
        let (outcome, text, terminal) = match terminal {
            None if entry.is_ok_and(|entry| entry.is_name_taken) => (
                MemberOutcome::Closed,
                "The terminal of this name runs another program, and is left alone.".to_owned(),
                None,
            ),
            None => (MemberOutcome::Closed, "Its project has no such terminal.".to_owned(), None),
            Some(terminal) => {
                let closed = client.call(verb::Close { target: terminal.id.into() });
                match closed.and_then(|closed| closed.check_closed().map(|()| closed)) {
                    Ok(closed) => (MemberOutcome::Closed, "It is closed.".to_owned(), Some(closed)),
                    Err(refusal) => (MemberOutcome::Failed, refusal.to_string(), Some(terminal)),
                }
            }
        };
        Row { name: member.name, outcome, text, terminal }
    };
    let rows: Vec<Row> = team.members.into_iter().zip(entries).map(close).collect();
    Ok(report(&found.file, &rows, &[]))
}

fn report(file: &str, rows: &[Row], links: &[LinkView]) -> Report {
    let row = |row: &Row| {
        format!("{}\t{}", row.terminal.as_ref().map_or(row.name.clone(), TerminalView::address), row.text)
    };
    let mut lines = vec![render::table("", rows.iter().map(row), &format!("{file} names no agent."))];
    lines.extend(links.iter().map(render::link));
    let status = if rows.iter().any(|row| row.outcome == MemberOutcome::Failed) { FAILED } else { DONE };
    Report {
        status,
        ..Report::new(&json!({ "file": file, "agents": rows, "links": links }), lines.join("\n"))
    }
}
