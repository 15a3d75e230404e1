//! Starting a terminal again, with its agent in the same conversation.

use tieline_agents::{Permission, shell_word};
use tieline_core::{Code, Party, Refusal, TerminalId};

use super::arrival::await_arrival;
use super::removal::close;
use crate::api::{Arrival, Environment, Recipe, Restarted, Surroundings, Topic};
use crate::engine::commands::Answer;
use crate::engine::seat::Seat;
use crate::engine::{Engine, Outcome};
use crate::environment;
use crate::launch::{Description, Launch, contract_of};
use crate::ledger::{Saved, Subject, Terminal};
use crate::machine::{Job, Machine, Place};

impl Engine {
    pub(crate) fn restart(
        &mut self,
        target: &str,
        fresh: bool,
        surroundings: &Surroundings,
    ) -> Outcome<Answer> {
        let id = self.resolve(Party::Person, target)?.address.id;
        let seat = self.seats.get(&id);
        let (machine, agent) = (self.machine_of(id)?, seat.and_then(Seat::running_agent));
        let is_by_hand = seat.is_some_and(|seat| seat.terminal.launched_agent.is_none());
        let (hub, surroundings) = (self.inbox.clone(), surroundings.clone());
        Ok(Answer::task(async move {
            let mut by_hand = None;
            if let Some(agent) = agent {
                // It may have moved to another just now.
                if let Ok(Some(conversation)) = machine.ask(Job::FindConversation(agent.clone())).await {
                    hub.change(move |engine| Ok(engine.note_conversation(id, conversation)?)).await?;
                }
                if is_by_hand {
                    by_hand = machine.ask(Job::ReadEnvironment(agent)).await.unwrap_or_default();
                }
            }
            let launch =
                hub.ask(move |engine| engine.plan_restart(id, fresh, by_hand, &surroundings)).await?;
            // Nothing is closed that could not be opened again, and the note shows that the ledger can be written.
            let launch = prepare_launch(&machine, launch).await?;
            let note = move |engine: &mut Engine| {
                let text = format!("The person restarts {}.", engine.name_of(Party::Terminal(id))?);
                Ok(engine.ledger.log(Topic::Terminal, Subject::Terminal(id), "restarting", &text)?)
            };
            hub.change(note).await?;
            close(&hub, id).await?;
            let resumed = launch.arrival == Arrival::Resumed;
            let terminal = hub.open(launch).await?.0;
            if resumed {
                await_arrival(&hub, id, resumed).await?;
            }
            Ok(Restarted { terminal, resumed })
        }))
    }

    /// A shell is started again as a shell, unless an agent in it has a conversation to go on with.
    /// `by_hand` is the environment of such an agent, if it is running.
    fn plan_restart(
        &self,
        id: TerminalId,
        fresh: bool,
        by_hand: Option<Environment>,
        surroundings: &Surroundings,
    ) -> Outcome<Launch> {
        let terminal = self.terminal(id)?;
        let own = self.seats.get(&id).and_then(|seat| seat.environment.clone());
        match (&terminal.launched_agent, terminal.conversation().filter(|_| !fresh)) {
            (None, None) => self.plan_again(&terminal, terminal.recipe.clone(), None, own, surroundings),
            (None, conversation) => self.plan_return(&terminal, conversation, by_hand, surroundings),
            (Some(_), conversation) => self.plan_return(&terminal, conversation, own, surroundings),
        }
    }

    /// The terminal's agent with the same options, no initial prompt and no more permission, in that conversation.
    pub(super) fn plan_return(
        &self,
        terminal: &Terminal,
        conversation: Option<&str>,
        own: Option<Environment>,
        surroundings: &Surroundings,
    ) -> Outcome<Launch> {
        let contract = contract_of(&self.files.contracts, terminal.last_agent().unwrap_or_default())?;
        let by_hand = terminal.saved.as_ref().and_then(|saved| saved.recipe.as_ref());
        let recipe = by_hand.unwrap_or(&terminal.recipe).clone();
        let is_bare = recipe.command.len() == 1 && conversation.is_none();
        let permission = terminal.saved.as_ref().map_or(Permission::AsStarted, Saved::permission);
        let command = contract
            .restart_command(&recipe.command, conversation)
            .map(|command| contract.with_permission(command, permission, conversation.is_some()))
            .or(is_bare.then(|| recipe.command.clone()));
        let Some(command) = command.filter(|_| by_hand.is_some() || terminal.launched_agent.is_some()) else {
            let (address, name) = (&terminal.address, &terminal.address.name);
            let cause = match contract.can_resume() {
                true => format!(
                    "Tieline cannot tell how to start {address} again without repeating its first prompt."
                ),
                false => format!("The contract of {} does not say how to start it again.", contract.name),
            };
            let next = format!(
                "Close it and start it yourself, with `tieline run --name {name} --replace -- COMMAND`."
            );
            return Err(Refusal::new(Code::CannotResume, cause, next).into());
        };
        let launch = self.plan_again(
            terminal,
            Recipe { command, ..recipe },
            Some(contract.kind.clone()),
            own,
            surroundings,
        )?;
        let has_moved = terminal.saved.as_ref().is_some_and(|saved| saved.has_moved);
        let moved = conversation.filter(|_| has_moved && contract.ties_conversations_to_folders());
        Ok(Launch {
            moved_conversation: moved.map(str::to_owned),
            arrival: if conversation.is_some() { Arrival::Resumed } else { Arrival::Fresh },
            ..launch
        })
    }

    /// In its `own` environment if that is still known, and else in the person's, which must then match it.
    fn plan_again(
        &self,
        terminal: &Terminal,
        mut recipe: Recipe,
        agent: Option<String>,
        own: Option<Environment>,
        surroundings: &Surroundings,
    ) -> Outcome<Launch> {
        let mut surroundings = surroundings.clone();
        if surroundings.overrides {
            recipe.account = None;
        } else if let Some(own) = own {
            recipe.environment = environment::detached(&own, &recipe.folder);
            surroundings.environment = Some(Environment::new());
            // A host's login environment lies under it, and may have changed.
            recipe.account.take_if(|_| terminal.host().is_none());
        }
        let Place { host, path } = Place::of(&terminal.project_folder);
        let (name, project) = (Some(terminal.address.name.clone()), Some(path.into()));
        Ok(Launch { name, project, agent, replaces: true, ..self.plan(host, recipe, &surroundings)? })
    }
}

/// Does all that can fail and needs no agent to be ended.
pub(super) async fn prepare_launch(machine: &Machine, mut launch: Launch) -> Result<Launch, Refusal> {
    let project = launch.project.clone().unwrap_or_default();
    if let Err(refusal) = machine.ask::<String>(Job::FindFolder(project.clone().into())).await {
        let place = Place { host: launch.host.as_deref(), path: &project.to_string_lossy() }.to_string();
        let next =
            format!("If it has moved, run `tieline relocate {} NEW-FOLDER`.", shell_word(place.as_ref()));
        return Err(if refusal.code == Code::Io { Refusal { next, ..refusal } } else { refusal });
    }
    machine.ask::<Description>(Job::Describe(launch.clone())).await?;
    if launch.moved_conversation.is_some() {
        launch.recipe.command = machine.ask(Job::CarryOver(launch.clone())).await?;
    }
    Ok(launch)
}
