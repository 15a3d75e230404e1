//! Starting the agent that a task was delegated to. Until then the task is addressed to a terminal
//! of generation zero, so it is on disk, and can be edited, rejected or withdrawn, like any message.

use serde::de::DeserializeOwned;
use tieline_core::address::Address;
use tieline_core::{Code, Kind, Message, MessageId, Party, Reason, Refusal, State, TerminalId};

use super::delegation::{Candidate, Workplace};
use crate::api::{Arrival, PersonVerb, Recipe, Surroundings};
use crate::engine::commands::plain;
use crate::engine::terminals::first_free_name;
use crate::engine::{Effect, Engine, Failure, Inbox, Outcome, fresh_id, unix_millis};
use crate::launch::{Caller, Launch, contract_of};
use crate::ledger::{self, Delegated, Terminal};
use crate::machine::{Job, Machine, Place};
use crate::worktree::{Removal, Worktree};
use crate::{Home, environment};

impl Engine {
    /// Returns the task, which has yet to be posted.
    pub(crate) fn keep_place(
        &mut self,
        Candidate { name, kind, model, wants_worktree, workplace }: &Candidate,
        sender: Party,
        task: String,
    ) -> ledger::Result<Message> {
        let mut neighbours = [self.ledger.terminals()?, self.ledger.kept_places()?].concat();
        neighbours.retain(|terminal| terminal.project_folder == workplace.project_folder);
        let name = first_free_name(Some(name), |name| neighbours.iter().all(|it| it.address.name != name));
        let id = fresh_id(|id| self.ledger.terminal(id))?;
        let task = self.new_message(Kind::Request, sender, Party::Terminal(id), task)?;

        let address = Address { id, project: Place::of(&workplace.project_folder).name(), name };
        let recipe = Recipe { folder: workplace.root.clone().into(), ..Recipe::default() };
        let delegation = Some(Delegated {
            by: sender.terminal(),
            task: task.id,
            model: model.clone(),
            wants_worktree: *wants_worktree,
            worktree: None,
        });
        let place = Terminal::new(address, workplace.project_folder.clone(), 0, Some(kind.clone()), recipe);
        self.ledger.save_terminal(&Terminal { delegation, closed_at: Some(unix_millis()), ..place })?;
        Ok(Message { state: State::Queued(Reason::Starting), ..task })
    }

    pub(crate) fn allow_helper(&mut self, task: Message) -> ledger::Result<()> {
        self.record(task.clone(), State::Queued(Reason::Starting))?;
        self.start_from_delegator(&task)
    }

    /// Those that the hub before was about to start.
    pub(crate) fn start_approved_helpers(&mut self) -> ledger::Result<()> {
        for delegation in self.ledger.kept_places()?.into_iter().filter_map(|place| place.delegation) {
            let task = self.message(delegation.task)?;
            match task.state {
                State::Queued(Reason::Delegation) => {}
                State::Queued(_) => self.start_from_delegator(&task)?,
                _ => self.give_up_place(task.to)?,
            }
        }
        Ok(())
    }

    fn start_from_delegator(&mut self, task: &Message) -> ledger::Result<()> {
        match task.from.terminal().or(task.via).map(|id| self.workplace_in(id)) {
            Some(Ok(workplace)) => self.start_helper(task, &workplace),
            Some(Err(Failure::Ledger(error))) => Err(error),
            Some(Err(Failure::Refused(refusal))) => self.fail_task(task.id, refusal.cause).map(drop),
            None => self.fail_task(task.id, "The hub ended just before.".to_owned()).map(drop),
        }
    }

    pub(crate) fn start_helper(&mut self, task: &Message, workplace: &Workplace) -> ledger::Result<()> {
        let Party::Terminal(id) = task.to else { return Ok(()) };
        if let Some(lead) = task.from.terminal().or(task.via.filter(|&via| self.has_agent(via))) {
            for (from, to) in [(id, lead), (lead, id)] {
                let mut link = self.link(from, to)?;
                link.open_for_teamwork();
                self.save_link(&link)?;
            }
        }
        let plan = match self.plan_helper(&self.terminal(id)?, workplace) {
            Ok(plan) => Ok(plan),
            Err(Failure::Refused(refusal)) => Err(refusal),
            Err(Failure::Ledger(error)) => return Err(error),
        };
        let (hub, task, environment) = (self.inbox.clone(), task.id, workplace.environment.clone());
        self.effects.push(Effect::Spawn(Box::pin(async move {
            let machine = plan.as_ref().ok().map(|plan| plan.machine.clone());
            let Err(refusal) = async { open(&hub, id, plan?).await }.await else { return };
            let unused = hub.change(move |engine| Ok(engine.fail_task(task, refusal.cause)?)).await;
            if let (Ok(Some(worktree)), Some(machine)) = (unused, machine) {
                machine.ask::<Removal>(Job::RemoveWorktree { worktree, environment }).await.ok();
            }
        })));
        Ok(())
    }

    fn plan_helper(&self, place: &Terminal, workplace: &Workplace) -> Outcome<Plan> {
        let project = Place::of(&place.project_folder);
        let delegation = place.delegation.as_ref().expect("only a delegation keeps a place");
        let contract = contract_of(&self.files.contracts, place.last_agent().unwrap_or_default())?;
        let bare = vec![contract.program().into()];
        let command = delegation
            .model
            .as_ref()
            .and_then(|model| contract.with_model(bare.clone(), model))
            .unwrap_or(bare);
        let recipe = Recipe { command, ..place.recipe.clone() };
        let mut launch = Launch {
            name: Some(place.address.name.clone()),
            project: Some(project.path.into()),
            agent: Some(contract.kind.clone()),
            arrival: Arrival::Delegated,
            ..self.plan(project.host, recipe, &Surroundings::default())?
        };
        launch.recipe.environment = environment::detached(&workplace.environment, &launch.recipe.folder);
        let id = place.address.id;
        let worktree =
            (delegation.wants_worktree && delegation.worktree.is_none()).then(|| Job::MakeWorktree {
                repository: launch.recipe.folder.clone(),
                name: format!("{}-{id}", Place { host: None, ..project }.name()),
                branch: format!("tieline/{id}"),
                environment: launch.recipe.environment.clone(),
            });
        Ok(Plan { machine: self.machine(project.host)?, launch, worktree })
    }

    /// The task may have been withdrawn already. Returns the worktree that no agent will now use.
    fn fail_task(&mut self, task: MessageId, cause: String) -> ledger::Result<Option<Worktree>> {
        let task = self.message(task)?;
        let Party::Terminal(id) = task.to else { return Ok(None) };
        self.settle(task, State::Failed(Reason::CannotStart { cause }))?;
        self.give_up_place(Party::Terminal(id))?;
        let place = self.terminal(id)?;
        Ok(place.worktree().filter(|_| place.generation == 0).cloned())
    }

    /// Its task has ended before its agent started.
    pub(crate) fn give_up_place(&mut self, receiver: Party) -> ledger::Result<()> {
        let Some(id) = receiver.terminal().filter(|id| !self.seats.contains_key(id)) else { return Ok(()) };
        if self.change_terminal(id, |terminal| terminal.is_removed |= terminal.generation == 0)?.generation
            == 0
        {
            self.ledger.forget_links_of(id)?;
        }
        Ok(())
    }

    /// The person would be approving a helper for someone who is no longer there.
    pub(crate) fn cancel_delegations_of(&mut self, delegator: TerminalId) -> ledger::Result<()> {
        let sent = self.ledger.open_from(Party::Terminal(delegator))?;
        let mut unapproved = sent.into_iter().filter(|task| task.state == State::Queued(Reason::Delegation));
        unapproved.try_for_each(|task| self.settle(task, State::Cancelled(Reason::TerminalChanged)))
    }
}

struct Plan {
    machine: Machine,
    launch: Launch,
    /// For one that has yet to be made.
    worktree: Option<Job>,
}

async fn open(
    hub: &Inbox,
    id: TerminalId,
    Plan { machine, mut launch, worktree }: Plan,
) -> Result<(), Refusal> {
    if let Some(job) = worktree {
        let made: Worktree = machine.ask(job).await?;
        launch.recipe.folder = made.folder.clone().into();
        launch.recipe.environment.insert("PWD".into(), made.folder.clone().into());
        let keep = move |place: &mut Terminal| {
            place.recipe.folder = made.folder.clone().into();
            place.delegation.iter_mut().for_each(|delegation| delegation.worktree = Some(made.clone()));
        };
        hub.change(move |engine| Ok(engine.change_terminal(id, keep).map(drop)?)).await?;
    }
    machine.open(&ForPlace { hub, place: id }, launch).await.map(drop)
}

/// The hub, as a launch into a kept place reaches it. The place is checked and taken in one step, or
/// a task withdrawn in between would start an agent that no limit counts.
struct ForPlace<'a> {
    hub: &'a Inbox,
    place: TerminalId,
}

impl Caller for ForPlace<'_> {
    fn home(&self) -> &Home {
        self.hub.home()
    }

    async fn ask<View: DeserializeOwned>(&self, verb: PersonVerb) -> Result<View, Refusal> {
        let PersonVerb::Reserve(opening) = verb else { return self.hub.order(verb).await };
        let place = self.place;
        let reservation = self.hub.change(move |engine| {
            if engine.terminal(place)?.is_removed {
                return Err(Refusal::new(Code::WrongState, "Its task has ended.", "Delegate again.").into());
            }
            engine.reserve(opening).map(plain)
        });
        Ok(serde_json::from_value(reservation.await?).expect("the hub understands its own views"))
    }
}
