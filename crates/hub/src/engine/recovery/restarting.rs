//! Starting a terminal again, with its agent in the same conversation.

use tieline_core::{Code, Party, Refusal, TerminalId};

use super::removal::close;
use crate::api::{Arrival, Recipe, Restarted, Surroundings};
use crate::engine::commands::Answer;
use crate::engine::seat::Seat;
use crate::engine::{Engine, Outcome};
use crate::launch::{Launch, contract_of};
use crate::ledger::Terminal;
use crate::machine::{Errand, Place};

impl Engine {
    pub(crate) fn restart(
        &mut self,
        target: &str,
        fresh: bool,
        surroundings: &Surroundings,
    ) -> Outcome<Answer> {
        let id = self.resolve(Party::Person, target)?.address.id;
        let (machine, agent) = (self.machine_of(id)?, self.seats.get(&id).and_then(Seat::running_agent));
        let (hub, surroundings) = (self.inbox.clone(), surroundings.clone());
        Ok(Answer::task(async move {
            // It may have moved to another just now.
            if let Some(agent) = agent
                && let Ok(Some(conversation)) = machine.ask(Errand::FindConversation(agent)).await
            {
                hub.change(move |engine| Ok(engine.note_conversation(id, conversation)?)).await?;
            }
            let launch = hub.ask(move |engine| engine.plan_restart(id, fresh, &surroundings)).await?;
            // Nothing is closed that could not be opened again.
            machine.ask::<String>(Errand::FindFolder(launch.recipe.folder.clone())).await?;
            close(&hub, id).await?;
            let resumed = launch.arrival == Arrival::Resumed;
            Ok(Restarted { terminal: hub.open(launch).await?.0, resumed })
        }))
    }

    /// A shell is started again as a shell, unless an agent in it has a conversation to go on with.
    fn plan_restart(&self, id: TerminalId, fresh: bool, surroundings: &Surroundings) -> Outcome<Launch> {
        let terminal = self.terminal(id)?;
        match (&terminal.launched_agent, terminal.conversation().filter(|_| !fresh)) {
            (None, None) => self.plan_again(&terminal, terminal.recipe.clone(), None, surroundings),
            (_, conversation) => self.plan_return(&terminal, conversation, surroundings),
        }
    }

    /// The terminal's agent with the same options and no initial prompt, in that conversation.
    pub(super) fn plan_return(
        &self,
        terminal: &Terminal,
        conversation: Option<&str>,
        surroundings: &Surroundings,
    ) -> Outcome<Launch> {
        let contract = contract_of(&self.files.contracts, terminal.last_agent().unwrap_or_default())?;
        let by_hand = terminal.saved.as_ref().and_then(|saved| saved.recipe.as_ref());
        let recipe = by_hand.unwrap_or(&terminal.recipe).clone();
        let is_bare = recipe.command.len() == 1 && conversation.is_none();
        let command = contract
            .restart_command(&recipe.command, conversation)
            .or(is_bare.then(|| recipe.command.clone()));
        let Some(command) = command.filter(|_| by_hand.is_some() || terminal.launched_agent.is_some()) else {
            let (address, name) = (&terminal.address, &terminal.address.name);
            let cause = match contract.can_resume() {
                true => format!(
                    "Tieline cannot tell how to start {address} again without repeating its first prompt."
                ),
                false => format!("The contract of {} does not say how to start it again.", contract.name),
            };
            let next =
                format!("Close it and start it yourself, with `tieline run --name {name} -- COMMAND`.");
            return Err(Refusal::new(Code::CannotResume, cause, next).into());
        };
        let launch = self.plan_again(
            terminal,
            Recipe { command, ..recipe },
            Some(contract.kind.clone()),
            surroundings,
        )?;
        Ok(Launch {
            arrival: if conversation.is_some() { Arrival::Resumed } else { Arrival::Fresh },
            ..launch
        })
    }

    fn plan_again(
        &self,
        terminal: &Terminal,
        recipe: Recipe,
        agent: Option<String>,
        surroundings: &Surroundings,
    ) -> Outcome<Launch> {
        let Place { host, path } = Place::of(&terminal.project_folder);
        let (name, project) = (Some(terminal.address.name.clone()), Some(path.into()));
        Ok(Launch { name, project, agent, ..self.plan(host, recipe, surroundings)? })
    }
}
