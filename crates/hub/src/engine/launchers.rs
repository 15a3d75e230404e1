//! What the hub can start, and with which command, folder and environment.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use tieline_agents::Contract;
use tieline_core::text::harmless_line;
use tieline_core::{Code, Refusal};

use super::commands::Answer;
use super::{Engine, Outcome};
use crate::api::{AgentView, Environment, Launcher, LauncherView, NewTerminal, Recipe, Surroundings};
use crate::blocking::blocking;
use crate::environment;
use crate::launch::{Launch, contract_of};
use crate::machine::{Machine, Place, is_installed};
use crate::settings::Profile;

impl Engine {
    pub(super) fn agent_views(&self) -> Vec<AgentView> {
        self.agent_views_on(&Machine::Local(self.local.clone()))
    }

    pub(super) fn agent_views_on(&self, machine: &Machine) -> Vec<AgentView> {
        let contracts = &self.files.contracts;
        let view = |contract: &Arc<Contract>| AgentView {
            kind: contract.kind.clone(),
            name: contract.name.clone(),
            installed: match machine {
                Machine::Local(_) => self.site.installed.contains(&contract.kind),
                Machine::Host(_) => machine.has_installed(contract, &self.site.environment),
            },
            takes_model: contract.takes_model("model"),
        };
        contracts.kinds().filter_map(|kind| contracts.get(kind)).map(view).collect()
    }

    /// A folder on the `PATH` may be a network's, and take any time.
    pub(super) fn search_for_agents(&mut self) {
        if std::mem::replace(&mut self.site.is_searching, true) {
            return;
        }
        let (contracts, environment, hub) =
            (self.files.contracts.clone(), self.site.environment.clone(), self.inbox.clone());
        tokio::spawn(async move {
            let search = move || {
                let is_here =
                    |kind: &&str| contracts.get(kind).is_some_and(|it| is_installed(it, &environment));
                contracts.kinds().filter(is_here).map(str::to_owned).collect()
            };
            let installed = blocking(search).await;
            let keep = |engine: &mut Engine| {
                (engine.site.installed, engine.site.is_searching) = (installed, false);
                Ok(())
            };
            hub.ask(keep).await
        });
    }

    pub(super) fn launchers(&self, agents: &[AgentView]) -> Vec<LauncherView> {
        let installed = agents.iter().filter(|agent| agent.installed);
        let agents =
            installed.map(|agent| (Launcher::Agent { name: agent.kind.clone() }, agent.name.clone()));
        let profiles = self
            .files
            .settings
            .profiles
            .keys()
            .map(|name| (Launcher::Profile { name: name.clone() }, name.clone()));
        let all = agents.chain([(Launcher::Shell, "Shell".to_owned())]).chain(profiles);
        all.map(|(launcher, label)| LauncherView { launcher, label }).collect()
    }

    pub(crate) fn plan_terminal(
        &self,
        NewTerminal { folder, launcher }: &NewTerminal,
        surroundings: &Surroundings,
    ) -> Outcome<Launch> {
        self.find_project(folder)?;
        let Place { host, path } = Place::of(folder);
        let mut recipe = Recipe { folder: path.into(), ..Recipe::default() };
        let mut agent = None;
        match launcher {
            Launcher::Agent { name } => {
                recipe.command = vec![contract_of(&self.files.contracts, name)?.program().into()]
            }
            Launcher::Shell => {
                recipe.command =
                    vec![self.machine(host)?.variable("SHELL", &self.site.environment).unwrap_or("sh".into())]
            }
            Launcher::Profile { name } => {
                let profile = self.profile(name)?;
                recipe.command =
                    std::iter::once(&profile.command).chain(&profile.arguments).map(OsString::from).collect();
                (recipe.profile, agent) = (Some(name.clone()), profile.agent.clone());
            }
        }
        Ok(Launch { agent, project: Some(PathBuf::from(path)), ..self.plan(host, recipe, surroundings)? })
    }

    pub(super) fn list_models(&self, agent: &str, surroundings: &Surroundings) -> Outcome<Answer> {
        let contract = Arc::clone(contract_of(&self.files.contracts, agent)?);
        let environment = environment::pairs(self.persons_environment(surroundings));
        Ok(Answer::task(blocking(move || {
            contract.list_models(&environment).map_err(|error| {
                let cause = format!(
                    "{} did not list its models: {}.",
                    contract.name,
                    harmless_line(&error.to_string())
                );
                Refusal::new(Code::Io, cause, "Type the model's name instead.")
            })
        })))
    }

    pub(super) fn persons_environment<'a>(&'a self, surroundings: &'a Surroundings) -> &'a Environment {
        surroundings.environment.as_ref().unwrap_or(&self.site.environment)
    }

    /// Lays the variables that the recipe kept over the person's own on that machine.
    pub(super) fn plan(
        &self,
        host: Option<&str>,
        Recipe { command, folder, environment: kept, profile, account }: Recipe,
        surroundings: &Surroundings,
    ) -> Outcome<Launch> {
        let inherited = self.machine(host)?.inherited(self.persons_environment(surroundings));
        let mut environment = environment::detached(&inherited, &folder);
        environment.extend(kept);
        if let Some(profile) = &profile {
            environment.extend(
                self.profile(profile)?.environment.iter().map(|(name, value)| (name.clone(), value.into())),
            );
        }
        let outer = surroundings.palette.clone().map(Into::into).unwrap_or_default();
        Ok(Launch {
            host: host.map(str::to_owned),
            outer,
            ..Launch::new(Recipe { command, folder, environment, profile, account })
        })
    }

    fn profile(&self, name: &str) -> Result<&Profile, Refusal> {
        self.files.settings.profiles.get(name).ok_or_else(|| {
            let next = format!("Add it to {}.", self.home.settings().display());
            Refusal::new(
                Code::BadSetting,
                format!("There is no launch profile `{}`.", harmless_line(name)),
                next,
            )
        })
    }
}
