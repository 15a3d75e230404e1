//! The team that is open in a project, as the entries of a team file.

use std::path::Path;

use tieline_protocol::team_file::{Member, Team, TeamLink};
use tieline_protocol::{Place, WorktreeChoice};

use crate::Context;
use crate::ledger::{self, Terminal};

/// It has the project's terminals, and those elsewhere that they are linked to. A helper is there for one task,
/// and is left out.
pub fn describe_team(cx: &Context, project: &str) -> ledger::Result<Team> {
    let mut links = cx.ledger.links()?;
    // A quarantined link counts too, or a restart would take its mode out of the file.
    links.retain(|link| !link.granted.is_empty());
    let is_own = |id| cx.terminals.get(id).is_some_and(|open| open.record.project_folder == project);
    let is_linked =
        |id| links.iter().any(|it| (it.from == id && is_own(it.to)) || (it.to == id && is_own(it.from)));
    let mut open: Vec<_> =
        cx.terminals.all().filter(|open| is_own(open.id()) || is_linked(open.id())).collect();
    open.retain(|it| it.record.delegation.is_none() && it.record.assignment.sets_up.is_none());
    open.sort_by_key(|open| (!is_own(open.id()), open.opened_at()));
    let mut members: Vec<(_, Member)> = Vec::new();
    for terminal in open.into_iter().map(|open| &open.record) {
        // Names are unique only within a project, and in the file they must be.
        if members.iter().all(|(_, member)| member.name != terminal.address.name) {
            members.push((terminal.address.id, member(cx, terminal, Place::of(project))));
        }
    }
    let name = |id| members.iter().find(|(member, _)| *member == id).map(|(_, member)| member.name.clone());
    let links = links.iter().filter_map(|link| {
        Some(TeamLink {
            from: name(link.from)?,
            to: name(link.to)?,
            mode: Some(link.mode),
            permissions: Some(link.granted),
        })
    });
    Ok(Team {
        links: links.collect(),
        members: members.into_iter().map(|(_, member)| member).collect(),
        setup: None,
    })
}

fn member(cx: &Context, terminal: &Terminal, project: Place) -> Member {
    let by_hand = terminal.saved.as_ref().and_then(|saved| saved.recipe.as_ref());
    let recipe = by_hand.filter(|_| cx.terminals.has_agent(terminal.address.id)).unwrap_or(&terminal.recipe);
    let contract = cx.contract(terminal.last_agent());
    // This drops a first prompt, and the options that resume a conversation.
    let again =
        |command: &[_]| contract.and_then(|it| it.restart_command(command, None)).unwrap_or(command.to_vec());
    let command = again(&recipe.command);
    let is_recognised = cx.contracts().recognise(&command).is_some();
    let mut command: Vec<String> = command.iter().map(|word| word.to_string_lossy().into_owned()).collect();
    if let Some(profile) = recipe.profile.as_ref().and_then(|name| cx.settings().profiles.get(name)) {
        let own: Vec<_> =
            std::iter::once(&profile.command).chain(&profile.arguments).map(Into::into).collect();
        command.drain(..again(&own).len().min(command.len()));
    }

    let worktree = terminal.worktree();
    let mut folder = Path::new(&recipe.folder).to_owned();
    if let Some((worktree, Ok(inside))) = worktree.map(|it| (it, folder.strip_prefix(&it.folder))) {
        folder = worktree.repository.iter().chain(inside).collect();
    }
    let host = terminal.host().filter(|_| terminal.host() != project.host);
    if host.is_none() {
        folder = pathdiff::diff_paths(&folder, project.path).unwrap_or(folder);
    }
    Member {
        name: terminal.address.name.clone(),
        agent: terminal.launched_agent.clone().filter(|_| !is_recognised && recipe.profile.is_none()),
        profile: recipe.profile.clone(),
        host: host.map(str::to_owned),
        folder: Some(folder.to_string_lossy().into_owned()).filter(|folder| !folder.is_empty()),
        worktree: worktree.map(|it| WorktreeChoice {
            branch: (!it.branch.starts_with("tieline/")).then(|| it.branch.clone()),
        }),
        role: terminal.assignment.role.clone(),
        command,
    }
}
