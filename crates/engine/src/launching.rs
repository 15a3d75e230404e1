//! With which command, folder and environment the hub starts a program for the person.

use std::ffi::OsString;
use std::path::Path;

use tieline_core::text::harmless_line;
use tieline_core::{Code, Refusal};
use tieline_protocol::settings::Profile;
use tieline_protocol::{
    Assignment, Environment, Launch, Launcher, NewTerminal, OpenOrder, Place, Recipe, Surroundings,
    WorktreeChoice, contract_of, environment,
};

use crate::ledger::Terminal;
use crate::{Context, hosts};

/// Lays the variables that the recipe kept over the person's own on that machine.
pub fn plan(
    cx: &Context,
    host: Option<&str>,
    mut recipe: Recipe,
    surroundings: &Surroundings,
) -> Result<Launch, Refusal> {
    cx.hosts.check(host)?;
    let mut variables = environment::detached(&inherited(cx, host, surroundings), &recipe.folder);
    variables.append(&mut recipe.environment);
    if let Some(name) = &recipe.profile {
        variables
            .extend(profile(cx, name)?.environment.iter().map(|(name, value)| (name.clone(), value.into())));
    }
    Ok(Launch {
        host: host.map(str::to_owned),
        outer: surroundings.palette.clone().map(Into::into).unwrap_or_default(),
        ..Launch::new(Recipe { environment: variables, ..recipe })
    })
}

/// The person's variables that programs on that machine get. A host has their login environment instead.
pub fn inherited(cx: &Context, host: Option<&str>, surroundings: &Surroundings) -> Environment {
    if host.is_none() { cx.config.environment_in(surroundings).clone() } else { Environment::new() }
}

/// A launch, and the worktree that is to be made for it first.
pub struct OpenPlan {
    pub launch: Launch,
    pub worktree: Option<WorktreeChoice>,
}

pub fn plan_order(cx: &Context, order: OpenOrder) -> Result<OpenPlan, Refusal> {
    let OpenOrder { host, folder, project, name, mut agent, mut command, profile: profile_name, .. } = order;
    let OpenOrder { worktree, role, entry, viewer, replaces, surroundings, .. } = order;
    if let Some(name) = &profile_name {
        let profile = profile(cx, name)?;
        command.splice(..0, std::iter::once(&profile.command).chain(&profile.arguments).map(OsString::from));
        agent = agent.or(profile.agent.clone());
    }
    if command.is_empty() {
        return Err(Refusal::new(Code::Usage, "No command is given.", "Put it after `--`."));
    }
    let host = host.as_deref();
    let absolute = |path: OsString| match Path::new(&path).is_absolute() {
        true => Ok(path.into()),
        false => hosts::absolute_path(cx, Place { host, path: &path.to_string_lossy() }),
    };
    let recipe =
        Recipe { command, folder: absolute(folder)?.into(), profile: profile_name, ..Recipe::default() };
    let launch = Launch {
        project: project.map(absolute).transpose()?,
        assignment: Assignment { role, entry, ..Assignment::default() },
        is_viewed_later: true,
        name,
        agent,
        viewer,
        replaces,
        ..plan(cx, host, recipe, &surroundings)?
    };
    Ok(OpenPlan { launch, worktree })
}

/// What the page's New terminal asks for.
pub fn order_from_page(
    cx: &Context,
    new: NewTerminal,
    surroundings: Surroundings,
) -> Result<OpenOrder, Refusal> {
    let Place { host, path } = Place::of(&new.folder);
    let (program, profile) = match new.launcher {
        Launcher::Agent { name } => (Some(contract_of(cx.contracts(), &name)?.program().into()), None),
        Launcher::Shell => (Some(hosts::variable(cx, host, "SHELL")?.unwrap_or("sh".into())), None),
        Launcher::Profile { name } => (None, Some(name)),
    };
    Ok(OpenOrder {
        host: host.map(str::to_owned),
        folder: path.into(),
        project: Some(path.into()),
        command: program.into_iter().collect(),
        worktree: new.worktree,
        profile,
        surroundings,
        ..OpenOrder::default()
    })
}

/// The environment in which git works on a terminal's tree: its own if that is known, and else the person's.
pub fn environment_for_git(cx: &Context, terminal: &Terminal) -> Result<Environment, Refusal> {
    let recipe = Recipe { profile: None, ..terminal.recipe.clone() };
    let persons = plan(cx, terminal.host(), recipe, &Surroundings::default())?.recipe.environment;
    Ok(cx.terminals.get(terminal.address.id).and_then(|open| open.environment.clone()).unwrap_or(persons))
}

fn profile<'a>(cx: &'a Context, name: &str) -> Result<&'a Profile, Refusal> {
    cx.settings().profiles.get(name).ok_or_else(|| {
        // Profiles may hold secrets, so they are not among the last good settings that a new hub starts with.
        if cx.config.has_settings_mistake() {
            let cause = format!(
                "The launch profile `{}` is not known while the settings cannot be read.",
                harmless_line(name)
            );
            return Refusal::new(Code::BadSetting, cause, "Mend them first.");
        }
        let cause = format!("There is no launch profile `{}`.", harmless_line(name));
        Refusal::new(Code::BadSetting, cause, format!("Add it to {}.", cx.machine.paths().settings.display()))
    })
}
