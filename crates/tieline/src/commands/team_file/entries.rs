//! Finds the folder and the terminal that each agent of a team file stands for.

use std::path::{Path, PathBuf};

use tieline_agents::{Contracts, process, shell_word};
use tieline_core::{Code, Refusal};
use tieline_machine::client::Client;
use tieline_machine::launch::spelled_exactly;
use tieline_protocol::team_file::{Found, Member};
use tieline_protocol::{OpenOrder, Place, Surroundings, TerminalView, verb};

/// One agent of the file.
pub(super) struct Entry {
    pub member: Member,
    /// How to start it.
    pub order: OpenOrder,
    /// The folder of its project.
    pub project: String,
    /// The terminal in its project that has its name, or had it when the file started it.
    pub terminal: Option<TerminalView>,
    /// Instead, that name belongs to a terminal with another program, which the file has no say over.
    pub is_name_taken: bool,
}

/// One for each member, unless its folder cannot be found.
pub(super) fn entries(
    client: &Client,
    terminals: &[TerminalView],
    team: &Found,
    members: Vec<Member>,
) -> Vec<Result<Entry, Refusal>> {
    let (contracts, _) = Contracts::load(&client.home().contracts());
    let file = Place::of(&team.file);
    let names: Vec<String> = members.iter().map(|member| member.name.clone()).collect();
    let entry = |member: Member| {
        let written = member.folder.as_deref().map(Path::new);
        let folder: PathBuf = match (&member.host, written) {
            (Some(_), folder) => folder.unwrap_or("~".as_ref()).into(),
            (None, Some(folder)) if folder.starts_with("~") => {
                let home = std::env::home_dir().filter(|_| file.host.is_none());
                home.map_or(folder.into(), |home| home.iter().chain(folder.iter().skip(1)).collect())
            }
            (None, folder) => Path::new(file.path).with_file_name("").join(folder.unwrap_or(".".as_ref())),
        };
        let host = member.host.as_deref().or(file.host);
        let place = Place { host, path: &folder.to_string_lossy() }.to_string();
        let found = client.call(verb::FindProject { folder: place }).map_err(|refusal| Refusal {
            cause: format!("{file} cannot start `{}`. {}", member.name, refusal.cause),
            ..refusal
        })?;
        let order = OpenOrder {
            host: host.map(str::to_owned),
            folder: found.folder.into(),
            name: Some(member.name.clone()),
            agent: member.agent.clone(),
            command: member.command.iter().map(Into::into).collect(),
            profile: member.profile.clone(),
            worktree: member.worktree.clone(),
            role: member.role.clone(),
            entry: Some(member.digest()),
            surroundings: Surroundings::here(),
            ..OpenOrder::default()
        };
        let here = || terminals.iter().filter(|it| it.project_folder == found.project);
        let renamed = || here().find(|it| team.started(it, &member) && !names.contains(&it.name));
        let terminal = here().find(|it| it.name == member.name).or_else(renamed);
        let agent = order.agent.clone().or_else(|| Some(contracts.recognise(&order.command)?.kind.clone()));
        let is_name_taken =
            terminal.filter(|it| !team.entries.contains_key(&it.id)).is_some_and(|it| match agent {
                Some(_) => it.agent != agent,
                None => it.agent.is_none() && order.profile.is_some(),
            });
        let terminal = if is_name_taken { None } else { terminal.cloned() };
        Ok(Entry { member, order, project: found.project, terminal, is_name_taken })
    };
    members.into_iter().map(entry).collect()
}

/// The entry's terminal, if its project is no longer where it was.
pub(super) fn left_behind<'a>(
    terminals: &'a [TerminalView],
    found: &Found,
    entry: &Entry,
) -> Option<&'a TerminalView> {
    // A process moves with its folder, whatever takes the old path.
    let has_moved_here = |it: &TerminalView| {
        let is_here =
            |folder: PathBuf| folder.starts_with(&entry.project) && !folder.starts_with(&it.project_folder);
        it.agent.is_some() && !it.has_worktree && it.pid.and_then(process::folder).is_some_and(is_here)
    };
    terminals.iter().find(|it| match found.started(it, &entry.member) {
        true => is_gone(it) || has_moved_here(it),
        false => it.name == entry.member.name && has_moved_here(it),
    })
}

/// A second team would start beside the first, with none of its conversations.
pub(super) fn check_has_not_moved(
    terminals: &[TerminalView],
    found: &Found,
    entries: &[Entry],
) -> Result<(), Refusal> {
    for entry @ Entry { member, project, .. } in entries.iter().filter(|entry| entry.terminal.is_none()) {
        if let Some(TerminalView { id, project_folder, .. }) = left_behind(terminals, found, entry) {
            let cause = format!(
                "`{}` was started in {project_folder}, which has been moved or deleted.",
                member.name
            );
            let [from, to] = [project_folder, project].map(|it| shell_word(it.as_ref()));
            let next = format!(
                "If it has moved here, run `tieline relocate {from} {to}`. Otherwise `tieline rm {id}`."
            );
            return Err(Refusal::new(Code::WrongState, cause, next));
        }
    }
    Ok(())
}

pub(super) fn is_gone(terminal: &TerminalView) -> bool {
    terminal.host.is_none() && !spelled_exactly(terminal.project_folder.as_ref()).exists()
}
