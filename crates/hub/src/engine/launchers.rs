//! What the page can start, and with which command, folder and environment.

use std::ffi::OsString;
use std::path::PathBuf;

use tieline_core::text::harmless_line;
use tieline_core::{Code, Refusal, TerminalId};

use super::{Engine, Outcome};
use crate::api::{Launcher, LauncherView, NewTerminal, Recipe};
use crate::environment;
use crate::launch::{Launch, contract_of};
use crate::settings::Profile;

impl Engine {
    pub(super) fn launchers(&self) -> Vec<LauncherView> {
        let (contracts, path) = (&self.files.contracts, self.site.environment.get("PATH"));
        let contracts = contracts.kinds().filter_map(|kind| contracts.get(kind));
        let installed = contracts.filter(|contract| which::which_in(contract.program(), path, "/").is_ok());
        let agents = installed
            .map(|contract| (Launcher::Agent { name: contract.kind.clone() }, contract.name.clone()));
        let profiles = self
            .files
            .settings
            .profiles
            .keys()
            .map(|name| (Launcher::Profile { name: name.clone() }, name.clone()));
        let all = agents.chain([(Launcher::Shell, "Shell".to_owned())]).chain(profiles);
        all.map(|(launcher, label)| LauncherView { launcher, label }).collect()
    }

    pub(crate) fn plan_terminal(&self, NewTerminal { folder, launcher }: &NewTerminal) -> Outcome<Launch> {
        let mut recipe = Recipe { folder: self.find_project(folder)?.folder.into(), ..Recipe::default() };
        let mut agent = None;
        match launcher {
            Launcher::Agent { name } => {
                recipe.command = vec![contract_of(&self.files.contracts, name)?.program().into()]
            }
            Launcher::Shell => {
                recipe.command = vec![self.site.environment.get("SHELL").cloned().unwrap_or("sh".into())]
            }
            Launcher::Profile { name } => {
                let profile = self.profile(name)?;
                recipe.command =
                    std::iter::once(&profile.command).chain(&profile.arguments).map(OsString::from).collect();
                (recipe.profile, agent) = (Some(name.clone()), profile.agent.clone());
            }
        }
        Ok(Launch { agent, project: Some(PathBuf::from(folder)), ..self.plan(recipe)? })
    }

    /// The same command in the same folder, as the terminal's next generation.
    pub(crate) fn plan_restart(&self, id: TerminalId) -> Outcome<Launch> {
        let terminal = self.terminal(self.known(id)?)?;
        let (name, project) = (Some(terminal.address.name), Some(terminal.project_folder.into()));
        Ok(Launch { name, project, agent: terminal.launched_agent, ..self.plan(terminal.recipe)? })
    }

    fn plan(&self, Recipe { command, folder, environment: kept, profile }: Recipe) -> Outcome<Launch> {
        let mut environment = environment::for_page(&self.site.environment, &folder);
        environment.extend(kept);
        if let Some(profile) = &profile {
            environment.extend(
                self.profile(profile)?.environment.iter().map(|(name, value)| (name.clone(), value.into())),
            );
        }
        Ok(Launch::new(Recipe { command, folder, environment, profile }))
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
