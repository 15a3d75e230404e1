//! Whether a new agent may be started for a task, and which.

use std::path::PathBuf;

use tieline_core::text::harmless_line;
use tieline_core::{Code, Message, Party, Reason, Refusal, State, TerminalId, check_body};

use super::repeat_of;
use crate::api::{Delegation, Environment, Helper, Surroundings, TerminalState};
use crate::engine::waiting::Awaited;
use crate::engine::{Engine, Outcome};
use crate::machine::Place;
use crate::settings::Allow;
use crate::{environment, ledger};

/// Where a delegation comes from. None of it is the delegating agent's to choose.
pub struct Workplace {
    pub project_folder: String,
    /// The top of the tree that the delegator works in.
    pub root: PathBuf,
    pub environment: Environment,
}

/// The agent that a kind or a role stands for, and where it would start.
pub struct Candidate {
    pub name: String,
    pub kind: String,
    pub model: Option<String>,
    pub wants_worktree: bool,
    pub workplace: Workplace,
}

fn refused(cause: String, next: &str) -> Refusal {
    Refusal::new(Code::DelegationRefused, cause, next)
}

impl Engine {
    pub(crate) fn delegate(&mut self, sender: Party, delegation: Delegation) -> Outcome<Awaited> {
        let Delegation { helper, task, key, anyway, place, wait } = delegation;
        if let Some(first) = self.sent_with(sender, &key)?.first() {
            let id = repeat_of(first, &task, self.is_task_of(first, &helper)?)?;
            return Ok(self.receipt_or_answer(sender, id, wait));
        }
        check_body(&task)?;
        let workplace = match (sender, place) {
            (Party::Terminal(id), _) => self.workplace_in(id)?,
            (Party::Person, Some((folder, environment))) => {
                Workplace { root: folder.clone().into(), project_folder: folder, environment }
            }
            _ => {
                return Err(Refusal::new(
                    Code::Usage,
                    "No project is given.",
                    "Run it in the project's folder.",
                )
                .into());
            }
        };
        let candidate = self.candidate(&helper, workplace)?;
        sender.terminal().map(|id| self.check_limits(id, &candidate)).transpose()?;
        if !anyway {
            self.check_none_is_open(sender, &candidate)?;
        }
        let mut task = self.keep_place(&candidate, sender, task)?;
        let asks = sender != Party::Person && self.files.settings.delegation.allow == Allow::Ask;
        if asks {
            task.state = State::Queued(Reason::Delegation);
        } else {
            self.start_helper(&task, &candidate.workplace)?;
        }
        let id = self.post(&task, Some(&key))?;
        Ok(self.receipt_or_answer(sender, id, wait))
    }

    fn is_task_of(&self, message: &Message, Helper { agent, .. }: &Helper) -> ledger::Result<bool> {
        let kind = self.files.settings.roles.get(agent).map_or(agent, |role| &role.agent);
        let receiver = message.to.terminal().map(|id| self.terminal(id)).transpose()?;
        Ok(receiver.is_some_and(|it| {
            it.launched_agent.as_ref() == Some(kind) && it.delegation.is_some_and(|it| it.task == message.id)
        }))
    }

    /// A helper gets its delegator's own environment. If that is gone, it gets what a restart of the delegator would.
    pub(crate) fn workplace_in(&self, id: TerminalId) -> Outcome<Workplace> {
        let terminal = self.terminal(id)?;
        let seat = self.seats.get(&id);
        let by_hand = seat.filter(|seat| seat.machine.is_local() && terminal.launched_agent.is_none());
        let by_hand = by_hand.and_then(|seat| environment::of_process(seat.running_agent()?.pid));
        let environment = match by_hand.or_else(|| seat?.environment.clone()) {
            Some(environment) => environment,
            None => {
                let planned =
                    self.plan(terminal.host(), terminal.recipe.clone(), &Surroundings::default())?.recipe;
                let contract =
                    terminal.launched_agent.as_ref().and_then(|kind| self.files.contracts.get(kind));
                if let Some((account, contract)) =
                    planned.account.zip(contract).filter(|_| terminal.host().is_none())
                {
                    account.check(&planned.environment, contract)?;
                }
                planned.environment
            }
        };
        Ok(Workplace {
            root: terminal.root().to_owned(),
            project_folder: terminal.project_folder,
            environment,
        })
    }

    pub(crate) fn candidate(
        &self,
        Helper { agent, worktree }: &Helper,
        workplace: Workplace,
    ) -> Outcome<Candidate> {
        let (contracts, roles) = (&self.files.contracts, &self.files.settings.roles);
        let (kind, model) = roles.get(agent).map_or((agent, None), |role| (&role.agent, role.model.clone()));
        let machine = self.machine(Place::of(&workplace.project_folder).host)?;
        let installed = |kind: &str| {
            contracts.get(kind).filter(|contract| machine.has_installed(contract, &workplace.environment))
        };
        let Some(contract) = installed(kind) else {
            let roles = roles
                .iter()
                .filter(|(_, role)| installed(&role.agent).is_some())
                .map(|(name, _)| name.as_str());
            let choices: Vec<&str> =
                roles.chain(contracts.kinds().filter(|kind| installed(kind).is_some())).collect();
            let cause =
                format!("`{}` is no role or kind of agent that is installed here.", harmless_line(agent));
            let next = if choices.is_empty() {
                "None is on the PATH.".to_owned()
            } else {
                format!("Use one of: {}.", choices.join(", "))
            };
            return Err(Refusal::new(Code::UnknownAgent, cause, next).into());
        };
        if model.as_ref().is_some_and(|model| !contract.takes_model(model)) {
            let cause = format!(
                "The model of the role `{}` cannot be given to {}.",
                harmless_line(agent),
                contract.name
            );
            return Err(Refusal::new(
                Code::BadSetting,
                cause,
                "The person can change the role in the settings.",
            )
            .into());
        }
        // On a host that shows when the worktree is made, and fails the task.
        if *worktree
            && machine.is_local()
            && !crate::launch::spelled_exactly(&workplace.root).join(".git").exists()
        {
            let cause =
                format!("{} is no git repository, so it can have no worktree.", workplace.root.display());
            return Err(Refusal::new(Code::Git, cause, "Delegate without a worktree.").into());
        }
        Ok(Candidate { name: agent.clone(), kind: kind.clone(), model, wants_worktree: *worktree, workplace })
    }

    fn check_limits(&self, delegator: TerminalId, candidate: &Candidate) -> Outcome<()> {
        let rules = &self.files.settings.delegation;
        let instead = "Do it yourself, or ask an open agent with `link send`.";
        if rules.allow == Allow::Never {
            return Err(refused("The person does not let agents delegate.".to_owned(), instead).into());
        }
        if !rules.kinds.is_empty() && !rules.kinds.contains(&candidate.kind) {
            let next = format!("Use one of: {}.", rules.kinds.join(", "));
            return Err(refused(
                format!("The person does not let agents start `{}`.", candidate.kind),
                &next,
            )
            .into());
        }
        if self.depth_of(delegator)? >= rules.depth.get() {
            let cause = format!(
                "Another agent started you, and the person lets delegation go only {} deep.",
                rules.depth
            );
            return Err(refused(cause, instead).into());
        }
        let kept = self.ledger.kept_places()?;
        let helpers = self.seats.values().map(|seat| &seat.terminal).chain(&kept);
        let count = helpers
            .filter(|it| it.delegation.as_ref().is_some_and(|delegation| delegation.by.is_some()))
            .count();
        if count >= rules.at_once.get() as usize {
            let cause = format!(
                "{count} delegated agents are open or await approval, and the limit is {}.",
                rules.at_once
            );
            return Err(refused(
                cause,
                "Give the task to one of them with `link send`, or ask the person to close one.",
            )
            .into());
        }
        Ok(())
    }

    /// A delegator is older than its helper, so the chain ends.
    fn depth_of(&self, id: TerminalId) -> ledger::Result<u32> {
        self.terminal(id)?.delegation.and_then(|it| it.by).map_or(Ok(0), |by| Ok(1 + self.depth_of(by)?))
    }

    /// One is suitable if it is idle, of that kind and in that tree, and no model of its own is wanted.
    fn check_none_is_open(&self, sender: Party, candidate: &Candidate) -> Result<(), Refusal> {
        let suitable = self.peers(sender).into_iter().find(|peer| {
            let is_alike = peer.agent.as_ref() == Some(&candidate.kind)
                && peer.host.as_deref() == Place::of(&candidate.workplace.project_folder).host
                && self.seats[&peer.id].terminal.root() == candidate.workplace.root;
            is_alike
                && peer.state == TerminalState::Idle
                && !candidate.wants_worktree
                && candidate.model.is_none()
        });
        let Some(peer) = suitable else { return Ok(()) };
        let cause = format!("{} is already open, idle and of that kind.", peer.address());
        let next =
            format!("Give it the task with `link send {} 'task'`, or add --new to start another.", peer.id);
        Err(Refusal::new(Code::AlreadyOpen, cause, next))
    }

    pub(crate) fn terms_of_delegation(&self, task: &Message) -> ledger::Result<Vec<String>> {
        let Some(place) = task.to.terminal().map(|id| self.terminal(id)).transpose()? else {
            return Ok(Vec::new());
        };
        let (Some(kind), Some(delegation)) = (place.last_agent(), &place.delegation) else {
            return Ok(Vec::new());
        };
        let contract = self.files.contracts.get(kind);
        let name = contract.map_or(kind, |contract| &contract.name);
        let model = delegation.model.as_ref().or(self.files.settings.models.get(kind));
        let model = model.filter(|model| contract.is_some_and(|contract| contract.takes_model(model)));
        let model =
            model.map(|model| format!(", with the model {}", harmless_line(model))).unwrap_or_default();
        let worktree = if delegation.wants_worktree { "a new git worktree of " } else { "" };
        let folder = harmless_line(&place.recipe.folder.to_string_lossy());
        Ok(vec![format!(
            "{name} will start as {} in {worktree}{folder}{model}, and get this task.",
            place.address
        )])
    }
}
