//! Carries out each [`Job`] on this machine.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;
use tieline_agents::{Contracts, Excerpt, Running, Transcript};
use tieline_core::{Code, Refusal};
use tieline_protocol::{
    Agent, Environment, Examination, Job, Launch, Survey, Ticket, contract_of, environment, not_understood,
};
use tieline_terminal::protocol::Request;

use crate::artifact::Inventory;
use crate::private::{private_folder, write_private};
use crate::{
    Local, blocking, checks, environment_of, folders, installed_agents, keepers, launch, project_files,
    stored_files, worktree,
};

impl Local {
    pub async fn run(self: Arc<Self>, job: Job) -> Result<Value, Refusal> {
        match job {
            Job::Survey { contracts } => answer(move || self.survey(&contracts)).await,
            Job::Describe(launch) => {
                answer(move || launch::describe(&self.home, &self.contracts(), &self.completed(launch))).await
            }
            Job::CarryOver(launch) => {
                answer(move || launch::carry_over(&self.contracts(), self.completed(launch))).await
            }
            Job::Start { reservation, launch } => {
                let launch = self.completed(launch);
                let keeper = launch::start(&self.home, &self.contracts(), &reservation, launch).await?;
                to_json((keeper.greeting().keeper_pid, keeper.greeting().program_pid))
            }
            Job::Close { id, generation } => {
                let mut keeper = keepers::connect(&self.home, id, generation).await?;
                to_json(keeper.send(Request::Close).await.map_err(|error| keepers::unreachable(&error))?)
            }
            Job::FindFolder(path) => {
                answer(move || Ok(launch::project_folder(path.as_ref())?.to_string_lossy().into_owned()))
                    .await
            }
            Job::ListFolders(path) => answer(move || folders::list(path.as_ref())).await,
            Job::FindFiles { folder, query } => {
                answer(move || Ok(folders::best_matches(folder.as_ref(), &query))).await
            }
            Job::SaveUpload { name, bytes } => {
                answer(move || stored_files::save_upload(&self.home.uploads(), &name, &bytes.0)).await
            }
            Job::Sweep(sweep) => answer(move || Ok(stored_files::sweep(&self.home, &sweep))).await,
            Job::FindConversation(agent) => {
                let (_, transcript, _) = self.visit(&agent).await?;
                answer(move || Ok(transcript.and_then(|mut transcript| transcript.conversation()))).await
            }
            Job::ReadEnvironment(agent) => to_json(environment_of(agent.pid)),
            Job::ReadTranscript { agent, since, limit } => {
                let (_, transcript, _) = self.visit(&agent).await?;
                answer(move || read_transcript(transcript, since.as_deref(), limit)).await
            }
            Job::ExamineTerminal(agent) => {
                let (running, mut transcript, ticket) = self.visit(&agent).await?;
                let examine = move || {
                    let is_transcript_found = transcript.as_mut().map(Transcript::is_found);
                    let empty_conversation = transcript.as_mut().and_then(Transcript::empty_conversation);
                    let reply_path =
                        checks::examine_reply_path(&self.home, agent.terminal, &running, &ticket);
                    Ok(Examination { is_transcript_found, empty_conversation, reply_path })
                };
                answer(examine).await
            }
            Job::ExamineAgent { kind, environment } => {
                let contract = contract_of(&self.contracts(), &kind)?.clone();
                let environment = self.under(environment);
                answer(move || Ok(checks::examine_agent(&contract, &environment))).await
            }
            // A caller that gives up must not leave an experiment's text in the composer.
            Job::Learn(target) => {
                let lesson = tokio::spawn(async move { self.learn(target).await }).await;
                to_json(lesson.map_err(|error| Refusal::io("Learning was cut short", error))??)
            }
            Job::ReadTeamFile(path) => answer(move || project_files::read_team(path.as_ref())).await,
            Job::ReadSetup { source, choice, environment } => {
                answer(move || {
                    worktree::read_setup(
                        &self.worktrees()?,
                        source.as_ref(),
                        &choice,
                        &self.under(environment),
                    )
                })
                .await
            }
            Job::CreateWorktree(mut new) => {
                new.environment = self.under(new.environment);
                answer(move || worktree::create(&self.worktrees()?, &new)).await
            }
            Job::SealWorktree { worktree, environment } => {
                answer(move || worktree::seal(&worktree, &self.under(environment))).await
            }
            Job::DiscardWorktree { worktree, environment } => {
                answer(move || worktree::discard(&worktree, &self.under(environment))).await
            }
            Job::RemoveWorktree { worktree, environment } => {
                answer(move || worktree::remove_if_landed(&worktree, &self.under(environment))).await
            }
            Job::Diff { tree, form, environment } => {
                answer(move || worktree::diff(&self.worktrees()?, &tree, &form, &self.under(environment)))
                    .await
            }
            Job::Land { worktree, subject, options, environment } => {
                let land = move || {
                    let inventory = Inventory::load(&self.home);
                    worktree::land(&worktree, &subject, &options, &self.under(environment), &inventory)
                };
                answer(land).await
            }
        }
    }

    fn worktrees(&self) -> Result<PathBuf, Refusal> {
        let folder = self.home.worktrees();
        private_folder(&folder).map_err(|error| launch::unusable(&folder, &error))?;
        Ok(folder)
    }

    fn completed(&self, mut launch: Launch) -> Launch {
        let base = environment::detached(&self.environment.borrow(), &launch.recipe.folder);
        launch.recipe.environment = base.into_iter().chain(launch.recipe.environment).collect();
        launch
    }

    fn under(&self, variables: Environment) -> Environment {
        self.environment.borrow().clone().into_iter().chain(variables).collect()
    }

    /// The agent, its record, and its terminal's ticket.
    async fn visit(&self, agent: &Agent) -> Result<(Running, Option<Transcript>, Ticket), Refusal> {
        let running =
            Running { contract: contract_of(&self.contracts(), &agent.kind)?.clone(), pid: agent.pid };
        let mut keeper = keepers::connect(&self.home, agent.terminal, agent.generation).await?;
        let title = keepers::screen_of(&mut keeper).await?.title;
        let mut transcript = Transcript::follow(&running, &self.home.files(agent.terminal));
        transcript.iter_mut().for_each(|transcript| transcript.set_title(&title));
        Ok((running, transcript, Ticket::from_memo(keeper.greeting().memo.clone())))
    }

    fn survey(&self, contracts: &BTreeMap<String, String>) -> Result<Survey, Refusal> {
        let folder = self.home.contracts();
        let present = Contracts::sources_in(&folder);
        if present != *contracts {
            let place = |name: &String| folder.join(Path::new(name).file_name().unwrap_or_default());
            let unusable = |error: io::Error| launch::unusable(&folder, &error);
            present.keys().try_for_each(|name| fs::remove_file(place(name))).map_err(unusable)?;
            for (name, text) in contracts {
                write_private(&place(name), text.as_bytes()).map_err(unusable)?;
            }
            self.reload_contracts();
        }
        let contracts = self.contracts();
        let mut variables = self.environment.borrow().clone();
        let agents = installed_agents(&contracts, &variables);
        variables.retain(|name, _| ["HOME", "SHELL"].contains(&name.as_str()));
        let verbs = self.home.verbs().to_string_lossy().into_owned();
        let running = crate::keepers::running(&self.home);
        Ok(Survey {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            verbs,
            variables,
            agents,
            home_id: self.home.id(),
            running,
        })
    }
}

async fn answer<T: Serialize + Send + 'static>(
    work: impl FnOnce() -> Result<T, Refusal> + Send + 'static,
) -> Result<Value, Refusal> {
    to_json(blocking(work).await?)
}

/// Only a path that is not text can fail.
fn to_json(answer: impl Serialize) -> Result<Value, Refusal> {
    serde_json::to_value(answer).map_err(|error| not_understood(&error))
}

fn read_transcript(
    transcript: Option<Transcript>,
    since: Option<&str>,
    limit: usize,
) -> Result<Excerpt, Refusal> {
    let read = transcript.map(|mut transcript| transcript.read_since(since, limit));
    read.unwrap_or_else(|| Err(io::Error::other("its agent keeps none"))).map_err(|error| {
        if error.kind() == ErrorKind::InvalidInput {
            let next = "Give the one that the last read printed, or none.";
            return Refusal::new(Code::Usage, "That is not the cursor of a transcript.", next);
        }
        let cause = format!("The transcript cannot be read: {error}.");
        Refusal::new(Code::Io, cause, "Read its screen, with --screen.")
    })
}
