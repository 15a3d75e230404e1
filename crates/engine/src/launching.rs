//! With which command, folder and environment the hub starts a program for the person.

use std::ffi::OsString;

use tieline_core::text::harmless_line;
use tieline_core::{Code, Refusal};
use tieline_protocol::settings::Profile;
use tieline_protocol::{
    Environment, Launch, Launcher, Place, Recipe, Surroundings, contract_of, environment,
};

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

/// Plans the launch that the page's New terminal asks for.
pub fn plan_launcher(
    cx: &Context,
    Place { host, path }: Place,
    launcher: &Launcher,
    surroundings: &Surroundings,
) -> Result<Launch, Refusal> {
    let mut recipe = Recipe { folder: path.into(), ..Recipe::default() };
    let mut agent = None;
    recipe.command = match launcher {
        Launcher::Agent { name } => vec![contract_of(cx.contracts(), name)?.program().into()],
        Launcher::Shell => vec![hosts::variable(cx, host, "SHELL")?.unwrap_or("sh".into())],
        Launcher::Profile { name } => {
            let profile = profile(cx, name)?;
            recipe.profile = Some(name.clone());
            agent = profile.agent.clone();
            std::iter::once(&profile.command).chain(&profile.arguments).map(OsString::from).collect()
        }
    };
    Ok(Launch { agent, project: Some(path.into()), ..plan(cx, host, recipe, surroundings)? })
}

fn profile<'a>(cx: &'a Context, name: &str) -> Result<&'a Profile, Refusal> {
    cx.settings().profiles.get(name).ok_or_else(|| {
        let cause = format!("There is no launch profile `{}`.", harmless_line(name));
        Refusal::new(Code::BadSetting, cause, format!("Add it to {}.", cx.machine.paths().settings.display()))
    })
}
