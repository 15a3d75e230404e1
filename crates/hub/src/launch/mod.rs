//! Opening a terminal. For `run` this happens in the caller's process, so the program gets the
//! caller's folder, environment and limits, and nothing of whoever started the hub.

mod folders;
mod keeper;
mod program;

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tieline_agents::{Contract, Contracts, Destination};
use tieline_core::text::harmless_line;
use tieline_core::{Code, Refusal};
use tieline_terminal::client::Connection;
use tieline_terminal::emulator::OuterTerminal;
use tieline_terminal::protocol::Request;
use tieline_terminal::screen::Size;

pub use self::folders::{project_around, spelled_exactly};
pub(crate) use self::folders::{project_folder, unusable};
pub use self::keeper::KEEPER_ARGUMENT;
pub(crate) use self::keeper::start;
use crate::api::{Arrival, Opening, PersonVerb, Recipe, Reservation, TerminalView};
use crate::environment::Account;
use crate::machine::Place;
use crate::{Home, environment};

/// How a launcher reaches the hub: over its socket, or from inside it.
pub trait Caller: Sync {
    fn home(&self) -> &Home;

    fn ask<View: DeserializeOwned>(
        &self,
        verb: PersonVerb,
    ) -> impl Future<Output = Result<View, Refusal>> + Send;
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Launch {
    /// `None` for this machine.
    pub host: Option<String>,
    /// With a command that is not empty, and the program's whole environment. On a host that lies over
    /// the person's login environment.
    pub recipe: Recipe,
    pub name: Option<String>,
    /// By default the git root of the recipe's folder, or else that folder.
    pub project: Option<PathBuf>,
    /// By default recognised from the command.
    pub agent: Option<String>,
    /// The terminal that shows it: on this machine from its first byte.
    pub viewer: Option<(Size, OuterTerminal)>,
    /// What the program is told with no such viewer. Codex asks once, before a pane can attach.
    pub outer: OuterTerminal,
    pub arrival: Arrival,
    /// It takes the place of a terminal of its name, saved conversation and all.
    #[serde(default)]
    pub replaces: bool,
    /// It has yet to be carried over from the folder where it began, which changes the command.
    #[serde(default)]
    pub moved_conversation: Option<String>,
}

impl Launch {
    pub fn new(recipe: Recipe) -> Self {
        Self {
            host: None,
            recipe,
            name: None,
            project: None,
            agent: None,
            viewer: None,
            outer: OuterTerminal::default(),
            arrival: Arrival::Fresh,
            replaces: false,
            moved_conversation: None,
        }
    }

    /// In this process's own folder and environment.
    pub fn here(command: Vec<OsString>) -> Result<Self, Refusal> {
        let folder = env::current_dir().map_err(|error| unusable(Path::new("."), &error))?.into();
        Ok(Self::new(Recipe { command, folder, environment: environment::current(), ..Recipe::default() }))
    }
}

/// What only the terminal's machine can tell of a launch.
#[derive(Serialize, Deserialize)]
pub(crate) struct Description {
    project: String,
    agent: Option<String>,
    #[serde(default)]
    account: Option<Account>,
}

/// On this machine. Returns the terminal, and the first connection to its keeper.
pub async fn open(hub: &impl Caller, launch: Launch) -> Result<(TerminalView, Connection), Refusal> {
    let (contracts, _) = Contracts::load(&hub.home().contracts());
    let reservation = reserve(hub, &launch, describe(hub.home(), &contracts, &launch)?).await?;
    let id = reservation.terminal.id;
    let mut connection = match start(hub.home(), &contracts, &reservation, launch).await {
        Ok(connection) => connection,
        Err(refusal) => return hub.ask(PersonVerb::Abandon { id }).await.and_then(|()| Err(refusal)),
    };
    let (keeper_pid, program_pid) = (connection.greeting().keeper_pid, connection.greeting().program_pid);
    match hub.ask(PersonVerb::Started { id, keeper_pid, program_pid }).await {
        Ok(terminal) => Ok((terminal, connection)),
        Err(refusal) => {
            // No hub knows of it, so nobody could ever reach it again.
            connection.send(Request::Close).await.ok();
            Err(refusal)
        }
    }
}

/// Makes every check that needs nothing to be started, so that a restart can make them before it ends anything.
pub(crate) fn describe(home: &Home, contracts: &Contracts, launch: &Launch) -> Result<Description, Refusal> {
    let Launch { recipe, project, agent, .. } = launch;
    let folder = &spelled_exactly(recipe.folder.as_ref());
    project_folder(folder)?;
    let project = project.as_deref().map_or_else(|| project_around(folder), project_folder)?;
    let contract = match agent {
        Some(kind) => Some(contract_of(contracts, kind)?),
        None => contracts.recognise(&recipe.command),
    };
    if let Some((account, contract)) = recipe.account.as_ref().zip(contract) {
        account.check(&recipe.environment, contract)?;
    }
    if launch.replaces {
        program::check(home, recipe, folder)?;
    }
    Ok(Description {
        account: contract.map(|contract| Account::of(&recipe.environment, contract)),
        project: project.to_string_lossy().into_owned(),
        agent: contract.map(|it| it.kind.clone()),
    })
}

/// Returns the command that goes on with the conversation in the launch's folder.
pub(crate) fn carry_over(contracts: &Contracts, launch: Launch) -> Result<Vec<OsString>, Refusal> {
    let Launch { recipe: Recipe { command, folder, environment, .. }, agent, moved_conversation, .. } =
        launch;
    let contract = contract_of(contracts, &agent.unwrap_or_default())?;
    let environment: Vec<_> = environment.into_iter().map(|(name, value)| (name.into(), value)).collect();
    let carried = tempfile::NamedTempFile::with_suffix_in(".json", crate::home::TEMP).and_then(|scratch| {
        let folder = &spelled_exactly(folder.as_ref());
        let to =
            Destination { command: &command, folder, environment: &environment, scratch: scratch.path() };
        contract.carry_over(&moved_conversation.unwrap_or_default(), &to)
    });
    carried.map_err(|error| {
        let cause = harmless_line(&format!("The conversation cannot follow its project: {error}."));
        Refusal::new(
            Code::CannotResume,
            cause,
            "Mend that, or begin a new one with `tieline restart --fresh`.",
        )
    })
}

pub(crate) async fn reserve(
    hub: &impl Caller,
    Launch { host, recipe, name, arrival, replaces, .. }: &Launch,
    Description { project, agent, account }: Description,
) -> Result<Reservation, Refusal> {
    let opening = Opening {
        project_folder: Place { host: host.as_deref(), path: &project }.to_string(),
        name: name.clone(),
        agent: agent.as_deref().map(harmless_line),
        recipe: Recipe { environment: Default::default(), account, ..recipe.clone() },
        environment: recipe.environment.clone(),
        arrival: *arrival,
        replaces: *replaces,
    };
    hub.ask(PersonVerb::Reserve(opening)).await
}

pub fn contract_of<'a>(contracts: &'a Contracts, kind: &str) -> Result<&'a Arc<Contract>, Refusal> {
    contracts.get(kind).ok_or_else(|| {
        let cause = format!("There is no contract for the agent `{}`.", harmless_line(kind));
        let next = format!("Use one of: {}.", contracts.kinds().collect::<Vec<_>>().join(", "));
        Refusal::new(Code::UnknownAgent, cause, next)
    })
}
