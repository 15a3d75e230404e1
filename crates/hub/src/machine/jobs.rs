//! All that the hub has done on a terminal's machine, apart from watching it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tieline_agents::{Contracts, Excerpt, Running, Transcript};
use tieline_core::{Code, Refusal, TerminalId};
use tieline_terminal::protocol::Request;

use super::stored_files::{self, Sweep};
use super::{Local, checks, folders, is_installed};
use crate::api::{Bytes, Environment, Reservation, Ticket, not_understood};
use crate::blocking::blocking;
use crate::launch::{self, Launch, contract_of};
use crate::private::{private_folder, write_private};
use crate::worktree::{self, Worktree};
use crate::{environment, keepers};

/// Each names what answers it. Every path is absolute.
#[derive(Serialize, Deserialize)]
pub enum Job {
    /// [`Survey`], once it has taken up the person's contracts.
    Survey { contracts: BTreeMap<String, String> },
    /// [`launch::Description`]
    Describe(Launch),
    /// The process ids of the keeper and its program.
    Start { reservation: Box<Reservation>, launch: Launch },
    /// For a terminal that no ledger knows as open.
    Close { id: TerminalId, generation: u32 },
    /// Its real path.
    FindFolder(OsString),
    /// [`crate::api::FolderListing`]
    ListFolders(OsString),
    /// The paths that fit best.
    FindFiles { folder: String, query: String },
    /// Its path.
    SaveUpload { name: String, bytes: Bytes },
    /// As [`stored_files::sweep`] returns.
    Sweep(Sweep),
    /// The command that goes on with its moved conversation.
    CarryOver(Launch),
    /// Its id, if it has one.
    FindConversation(Agent),
    /// The [`Environment`] that it was started with, unless it has ended.
    ReadEnvironment(Agent),
    /// [`Excerpt`]
    ReadTranscript { agent: Agent, since: Option<String>, limit: usize },
    /// [`super::Examination`]
    ExamineTerminal(Agent),
    /// [`crate::api::Checkup`]
    ExamineAgent { kind: String, environment: Environment },
    /// [`Worktree`]
    MakeWorktree { repository: OsString, name: String, branch: String, environment: Environment },
    /// [`worktree::Removal`]
    RemoveWorktree { worktree: Worktree, environment: Environment },
}

/// The one that runs in a terminal.
#[derive(Clone, Serialize, Deserialize)]
pub struct Agent {
    pub terminal: TerminalId,
    pub generation: u32,
    pub kind: String,
    pub pid: u32,
}

/// What the hub must know of a host without waiting for it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Survey {
    pub version: String,
    pub verbs: String,
    /// `HOME` and `SHELL`.
    pub variables: Environment,
    /// The kinds that are installed.
    pub agents: Vec<String>,
}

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
                plain((keeper.greeting().keeper_pid, keeper.greeting().program_pid))
            }
            Job::Close { id, generation } => {
                let mut keeper = keepers::connect(&self.home, id, generation).await?;
                plain(keeper.send(Request::Close).await.map_err(|error| keepers::unreachable(&error))?)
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
            Job::ReadEnvironment(agent) => plain(environment::of_process(agent.pid)),
            Job::ReadTranscript { agent, since, limit } => {
                let (_, transcript, _) = self.visit(&agent).await?;
                answer(move || read_transcript(transcript, since.as_deref(), limit)).await
            }
            Job::ExamineTerminal(agent) => {
                let (running, transcript, ticket) = self.visit(&agent).await?;
                let examine = move || {
                    Ok(checks::examine_terminal(&self.home, agent.terminal, &running, transcript, &ticket))
                };
                answer(examine).await
            }
            Job::ExamineAgent { kind, environment } => {
                let (contract, environment) =
                    (contract_of(&self.contracts(), &kind)?.clone(), self.under(environment));
                answer(move || Ok(checks::examine_agent(&contract, &environment))).await
            }
            Job::MakeWorktree { repository, name, branch, environment } => {
                let (folder, environment) = (self.home.worktrees().join(name), self.under(environment));
                answer(move || {
                    let repository = launch::spelled_exactly(repository.as_ref());
                    private_folder(&self.home.worktrees())
                        .map_err(|error| launch::unusable(&folder, &error))?;
                    // The hub before may have ended halfway through making it.
                    worktree::discard(repository.as_ref(), &folder, &branch, &environment);
                    worktree::create(repository.as_ref(), &folder, &branch, &environment)
                })
                .await
            }
            Job::RemoveWorktree { worktree, environment } => {
                answer(move || worktree.remove_if_merged(&self.under(environment))).await
            }
        }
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
            let place =
                |name: &String| -> PathBuf { folder.join(Path::new(name).file_name().unwrap_or_default()) };
            (present.keys().try_for_each(|name| fs::remove_file(place(name))))
                .and_then(|()| {
                    contracts.iter().try_for_each(|(name, text)| write_private(&place(name), text.as_bytes()))
                })
                .map_err(|error| launch::unusable(&folder, &error))?;
            self.reload_contracts();
        }
        let (contracts, mut variables) = (self.contracts(), self.environment.borrow().clone());
        let is_here = |kind: &&str| contracts.get(kind).is_some_and(|it| is_installed(it, &variables));
        let agents = contracts.kinds().filter(is_here).map(str::to_owned).collect();
        variables.retain(|name, _| ["HOME", "SHELL"].contains(&name.as_str()));
        let verbs = self.home.verbs().to_string_lossy().into_owned();
        Ok(Survey { version: env!("CARGO_PKG_VERSION").to_owned(), verbs, variables, agents })
    }
}

async fn answer<T: Serialize + Send + 'static>(
    work: impl FnOnce() -> Result<T, Refusal> + Send + 'static,
) -> Result<Value, Refusal> {
    plain(blocking(work).await?)
}

/// Only a path that is not text can fail.
fn plain(answer: impl Serialize) -> Result<Value, Refusal> {
    serde_json::to_value(answer).map_err(|error| not_understood(&error))
}

fn read_transcript(
    transcript: Option<Transcript>,
    since: Option<&str>,
    limit: usize,
) -> Result<Excerpt, Refusal> {
    let read = transcript.map(|mut transcript| transcript.read_since(since, limit));
    read.unwrap_or_else(|| Err(io::Error::other("its agent keeps none"))).map_err(|error| {
        match error.kind() {
            ErrorKind::InvalidInput => Refusal::new(
                Code::Usage,
                "That is not the cursor of a transcript.",
                "Give the one that the last read printed, or none.",
            ),
            _ => Refusal::new(
                Code::Io,
                format!("The transcript cannot be read: {error}."),
                "Read its screen, with --screen.",
            ),
        }
    })
}
