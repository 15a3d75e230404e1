//! `restart`, `rm`, `resume` and `relink`.

use std::path::Path;

use tieline_core::{Code, Refusal};
use tieline_machine::client::Client;
use tieline_machine::launch::project_around;
use tieline_protocol::{ReturnOutcome, Surroundings, TerminalState, verb};

use super::{Outcome, terminals};
use crate::cli::WhichEnvironment;
use crate::report::{DONE, FAILED, Report};
use crate::window::require_terminal;
use crate::{picker, render};

pub fn restart(client: &Client, target: String, fresh: bool, environment: &WhichEnvironment) -> Outcome {
    let restarted = client.call(verb::Restart { target, fresh, surroundings: surroundings(environment) })?;
    let mut text = terminals::running(&restarted.terminal);
    if restarted.resumed {
        text += "\nIt goes on with its conversation.";
    }
    let id = restarted.terminal.id;
    let links = client.call(verb::Links {})?;
    if links.iter().any(|link| [link.from_id, link.to_id].contains(&id)) {
        text += &format!("\nIts links are quarantined until `tieline relink {id}`.");
    }
    Ok(Report::new(&restarted, text))
}

fn surroundings(environment: &WhichEnvironment) -> Surroundings {
    Surroundings { overrides: environment.current_env, ..Surroundings::here() }
}

pub fn relocate(client: &Client, project: String, folder: &Path, force: bool) -> Outcome {
    let absolute = |path: &Path| {
        let path = std::path::absolute(path).map_err(|error| Refusal::io(path.display(), error))?;
        // The old folder is gone, but the one above it may be reached through a link or `..`.
        let above = path.parent().and_then(|above| above.canonicalize().ok());
        let real = above.zip(path.file_name()).map_or(path.clone(), |(above, name)| above.join(name));
        Ok::<_, Refusal>(real.to_string_lossy().into_owned())
    };
    let (project, folder) = match project {
        on_host if on_host.contains(':') && !on_host.starts_with(['/', '.']) => {
            (on_host, folder.to_string_lossy().into())
        }
        path if path.contains('/') => (absolute(path.as_ref())?, absolute(folder)?),
        name => (name, absolute(folder)?),
    };
    let moved = client.call(verb::Relocate { project, folder, force })?;
    let mut text = render::terminals(&moved, "");
    if moved.iter().any(|terminal| terminal.state == TerminalState::Closed && terminal.agent.is_some()) {
        text += "\n`tieline resume` there brings back the closed agents.";
    }
    Ok(Report::new(&moved, text))
}

pub fn remove(client: &Client, target: String, force: bool) -> Outcome {
    let removed = client.call(verb::Remove { target, force })?;
    Ok(Report::new(
        &removed,
        format!("{} is removed.\n{}", removed.terminal, removed.worktree.as_deref().unwrap_or_default()),
    ))
}

pub async fn resume(
    client: &Client,
    project: Option<String>,
    mut only: Vec<String>,
    picks: bool,
    environment: &WhichEnvironment,
) -> Outcome {
    let project = match (project, only.first()) {
        (None, Some(first)) => {
            client.call(verb::LastScreen { target: first.clone() })?.terminal.project_folder
        }
        (project, _) => project_named(client, project.unwrap_or(".".to_owned()))?,
    };
    if picks {
        only = pick_closed(client, &project).await?;
        if only.is_empty() {
            return Ok(Report::silent(DONE));
        }
    }
    bring_back(client, verb::Resume { project, only, surroundings: surroundings(environment) })
}

async fn pick_closed(client: &Client, project: &str) -> Result<Vec<String>, Refusal> {
    require_terminal("Name the terminals, with --only.")?;
    let mut closed = client.call(verb::Terminals {})?;
    closed.retain(|it| it.state == TerminalState::Closed && it.agent.is_some());
    closed.retain(|it| it.project_folder == project || it.project == project);
    if closed.is_empty() {
        let cause = format!("No agent is closed in a project `{project}`.");
        return Err(Refusal::new(Code::UnknownProject, cause, "`tieline ls` lists the terminals."));
    }
    Ok(picker::pick("Resume", &closed, true).await?.into_iter().map(|it| it.id.into()).collect())
}

fn project_named(client: &Client, word: String) -> Result<String, Refusal> {
    Ok(match word {
        // A folder on a host, which the hub knows as it stands.
        place if place.contains(":/") && !place.starts_with(['/', '.']) => place,
        path if path.contains('/') || path.trim_matches('.').is_empty() => project_at(client, &path)?,
        name => name,
    })
}

fn bring_back(client: &Client, resume: verb::Resume) -> Outcome {
    let resumed = client.call(resume)?;
    let rows = resumed.terminals.iter().map(|it| format!("{}\t{}", it.terminal, it.text));
    let mut lines = vec![render::table("", rows, "No agent had to be restarted.")];
    lines.extend(resumed.relinked.iter().map(render::link));
    if !resumed.notified.is_empty() {
        lines.push(format!("A catch-up notice goes to {}.", resumed.notified.join(", ")));
    }
    let has_failed = resumed.terminals.iter().any(|it| it.outcome == ReturnOutcome::Failed);
    Ok(Report { status: if has_failed { FAILED } else { DONE }, ..Report::new(&resumed, lines.join("\n")) })
}

/// A project may be a folder below its git root.
fn project_at(client: &Client, path: &str) -> Result<String, Refusal> {
    let folder = Path::new(path).canonicalize().map_err(|error| Refusal::io(path, &error))?;
    let root = project_around(&folder)?;
    let terminals = client.call(verb::Terminals {})?;
    let is_project =
        |folder: &&Path| terminals.iter().any(|it| it.project_folder == folder.to_string_lossy());
    let nearest = folder.ancestors().take_while(|folder| *folder != root).find(is_project);
    Ok(nearest.unwrap_or(&root).to_string_lossy().into_owned())
}

pub fn relink(client: &Client, target: Option<String>, clear: bool) -> Outcome {
    let none = if target.is_some() { "No such link is quarantined." } else { "No link is quarantined." };
    let links =
        if clear { client.call(verb::Clear { target })? } else { client.call(verb::Relink { target })? };
    let mut text = render::table("", links.iter().map(render::link), none);
    if clear && !links.is_empty() {
        text += "\nAn agent or a team file can link them again, unless you `tieline disconnect` them.";
    }
    Ok(Report::new(&links, text))
}
