//! `team save`.

use std::path::{Path, PathBuf};

use serde_json::json;
use tieline_core::{Code, Refusal, secrets};
use tieline_machine::client::Client;
use tieline_machine::launch::{project_around, project_folder};
use tieline_machine::{private, project_files};
use tieline_protocol::team_file::{self, Team, TeamLink};
use tieline_protocol::verb;
use toml_edit::DocumentMut;

use super::commands::without_secrets;
use crate::commands::{Outcome, files};
use crate::report::{Report, say};

pub fn save(client: &Client, file: Option<PathBuf>) -> Outcome {
    let is_printed = file.as_ref().is_some_and(|file| file == "-");
    let mut file = file.filter(|_| !is_printed).map_or_else(files::project_here, Ok)?;
    if file.is_dir() {
        file.push(team_file::NAME);
    }
    let folder = project_folder(&Path::new(".").join(&file).with_file_name(""))?;
    let project = project_around(&folder)?;
    let mut team = client.call(verb::DescribeTeam { project: project.to_string_lossy().into_owned() })?;
    if team.members.is_empty() {
        let cause = format!("No terminal is open in {}.", project.display());
        return Err(Refusal::new(
            Code::UnknownProject,
            cause,
            "Start your agents with `tieline run`, and save again.",
        ));
    }
    let up_to_project: PathBuf = folder.strip_prefix(&project).into_iter().flatten().map(|_| "..").collect();
    for member in &mut team.members {
        if member.host.is_none() && folder != project {
            let path = up_to_project.iter().chain(Path::new(member.folder.as_deref().unwrap_or_default()));
            member.folder = Some(path.collect::<PathBuf>().to_string_lossy().into_owned());
        }
        let public = without_secrets(&member.command);
        if public != member.command {
            say(&format!(
                "The command of {} is saved without its secrets. Put them in a profile.",
                member.name
            ));
        }
        member.command = public;
        member.role = member.role.as_deref().map(secrets::mask);
    }

    let name = file.to_string_lossy();
    let real = file.canonicalize().unwrap_or(folder.join(file.file_name().unwrap_or_default()));
    let before = project_files::read(&file)?.unwrap_or_default();
    // It is not overwritten unless it is a team file. Its agents that are not open now stay, with their links.
    let Team { mut members, mut links, .. } = Team::parse(&name, &before)?;
    // One that was started by hand does not have the role that the file gives it.
    for open in team.members.iter_mut().filter(|open| open.role.is_none()) {
        open.role = members.iter().find(|old| old.name == open.name).and_then(|old| old.role.clone());
    }
    let is_saved = |name: &String| team.members.iter().any(|open| open.name == *name);
    members.retain(|old| !is_saved(&old.name));
    // One that has been renamed is saved under its new name.
    if !members.is_empty() {
        let found = client.call(verb::ReadTeam { file: real.to_string_lossy().into_owned() })?;
        let mut saved = client.call(verb::Terminals {})?;
        saved.retain(|it| Path::new(&it.project_folder) == project && is_saved(&it.name));
        let renamed = members.extract_if(.., |old| saved.iter().any(|it| found.started(it, old)));
        let renamed: Vec<String> = renamed.map(|old| old.name).collect();
        links.retain(|link| !renamed.contains(&link.from) && !renamed.contains(&link.to));
    }
    // A link that the file forbids stays too, though there is nothing to see of it.
    let is_a_ban = |old: &TeamLink| {
        old.permissions.is_some_and(|it| it.is_empty())
            && team.links.iter().all(|it| (&it.from, &it.to) != (&old.from, &old.to))
    };
    links.retain(|link| {
        is_a_ban(link) || members.iter().any(|absent| [&link.from, &link.to].contains(&&absent.name))
    });
    team.members.extend(members);
    team.links.extend(links);
    let mut document: DocumentMut = before.parse().map_err(|error| team_file::mistake(&name, &error))?;
    team.write_into(&mut document);
    let text = document.to_string().trim_start().to_owned();
    let names: Vec<&str> = team.members.iter().map(|member| &*member.name).collect();
    if is_printed {
        return Ok(Report::new(&json!({ "agents": names, "text": text }), &text));
    }
    private::write_whole(&real, text.as_bytes())
        .map_err(|error| Refusal::io(format!("{name} cannot be written"), error))?;
    Ok(Report::new(
        &json!({ "file": name, "agents": names }),
        format!("{name} now starts {}.", names.join(", ")),
    ))
}
