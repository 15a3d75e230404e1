//! Restarting, resuming, removing and relocating. Each returns a plan, and the hub takes its steps.

use std::collections::BTreeSet;
use std::path::Path;

use tieline_core::{Code, Party, TerminalId, WaitReason};
use tieline_protocol::{
    Agent, Environment, Launch, Place, Resumed, Return, Surroundings, TerminalView, Worktree, verb,
};

use super::Folder;
use crate::ledger::Terminal;
pub use crate::recovery::ResumePlan;
use crate::{Engine, Handle, Operation, Outcome, launching, recovery, refuse, terminals};

pub struct RestartPlan {
    pub host: Option<String>,
    pub agent: Option<Agent>,
    /// Its agent was started in its shell, and has an environment of its own.
    pub is_by_hand: bool,
    /// The conversation that its agent has been found in, if it is to return to that.
    pub conversation: Option<String>,
    pub next: PlanRestart,
}

impl Handle for verb::Restart {
    type Output = RestartPlan;

    fn handle(self, Engine { cx, .. }: &mut Engine, caller: Party) -> Outcome<Self::Output> {
        let terminal = terminals::resolve(cx, caller, &self.target)?;
        cx.hosts.check(terminal.host())?;
        terminals::check_not_setting_up(&terminal)?;
        let id = terminal.address.id;
        let conversation = cx.terminals.get(id).and_then(|open| open.conversation.clone());
        Ok(RestartPlan {
            host: terminal.host().map(str::to_owned),
            agent: cx.terminals.get(id).and_then(|open| open.running_agent()),
            is_by_hand: terminal.launched_agent.is_none(),
            conversation: if self.fresh { None } else { conversation },
            next: PlanRestart { id, fresh: self.fresh, surroundings: self.surroundings, by_hand: None },
        })
    }
}

/// The conversation that a terminal's agent has just been found in.
pub struct NoteConversation {
    pub id: TerminalId,
    pub conversation: String,
}

impl Operation for NoteConversation {
    type Output = ();

    fn run(self, Engine { cx, .. }: &mut Engine) -> Outcome<Self::Output> {
        Ok(terminals::note_conversation(cx, self.id, self.conversation)?)
    }
}

/// `by_hand` is the environment of an agent that was started in the terminal's shell, if it is running.
pub struct PlanRestart {
    pub id: TerminalId,
    pub fresh: bool,
    pub surroundings: Surroundings,
    pub by_hand: Option<Environment>,
}

impl Operation for PlanRestart {
    type Output = Launch;

    fn run(self, Engine { cx, .. }: &mut Engine) -> Outcome<Self::Output> {
        recovery::plan_restart(cx, self.id, self.fresh, self.by_hand, &self.surroundings)
    }
}

/// It also shows that the ledger can be written, before anything is ended.
pub struct LogRestart(pub TerminalId);

impl Operation for LogRestart {
    type Output = ();

    fn run(self, Engine { cx, .. }: &mut Engine) -> Outcome<Self::Output> {
        let text = format!("The person restarts {}.", terminals::address_of(cx, self.0)?);
        Ok(terminals::log(cx, self.0, "restarting", &text)?)
    }
}

pub enum Presence {
    /// The agent is there. The reason says what keeps it from taking a message, if anything does.
    Present(Option<WaitReason>),
    /// Its agent has exited, and its keeper has yet to.
    Left,
    /// The terminal has closed. This is its last screen, if one was kept.
    Closed(Option<String>),
}

/// How far an agent that was started again has come.
pub struct PresenceOf(pub TerminalId);

impl Operation for PresenceOf {
    type Output = Presence;
    const WORKS_ON_A_FULL_DISK: bool = true;

    fn run(self, engine: &mut Engine) -> Outcome<Self::Output> {
        Ok(match engine.cx.terminals.get(self.0) {
            Some(open) if open.agent_has_left() => Presence::Left,
            Some(_) => Presence::Present(engine.views().obstacle(self.0)),
            None => Presence::Closed(engine.cx.ledger.last_screen(self.0)?),
        })
    }
}

impl Handle for verb::Resume {
    type Output = PlanResume;

    fn handle(self, Engine { cx, .. }: &mut Engine, _: Party) -> Outcome<Self::Output> {
        let folder = recovery::folder_of(&self.project, &cx.ledger.terminals()?)?;
        let find =
            |name: &String| match cx.ledger.terminal_named(&folder, name)?.filter(|it| it.generation > 0) {
                Some(terminal) => Ok(terminal.address.id),
                None => Ok(terminals::resolve(cx, Party::Person, name)?.address.id),
            };
        let only = self.only.iter().map(find).collect::<Outcome<_>>()?;
        Ok(PlanResume { folder, only, surroundings: self.surroundings })
    }
}

/// It is a step of its own, since it must wait until any other Resume team has ended.
pub struct PlanResume {
    pub folder: String,
    /// The terminals that the person has picked. With none, it is the whole team.
    pub only: BTreeSet<TerminalId>,
    pub surroundings: Surroundings,
}

impl Operation for PlanResume {
    type Output = ResumePlan;

    fn run(self, Engine { cx, .. }: &mut Engine) -> Outcome<Self::Output> {
        Ok(recovery::plan_team(cx, &self.folder, &self.only, &self.surroundings)?)
    }
}

/// The last step of Resume team.
pub struct Regroup {
    pub members: BTreeSet<TerminalId>,
    pub returns: Vec<Return>,
}

impl Operation for Regroup {
    type Output = Resumed;

    fn run(self, Engine { cx, delivery, .. }: &mut Engine) -> Outcome<Self::Output> {
        Ok(recovery::regroup(cx, delivery, &self.members, self.returns)?)
    }
}

pub struct RemovalPlan {
    pub id: TerminalId,
    pub address: String,
    pub host: Option<String>,
    pub worktree: Option<Worktree>,
    /// No agent has come as far as working in that.
    pub is_unused: bool,
    /// The environment for git. It is `None` if the terminal's host has been removed.
    pub environment: Option<Environment>,
}

impl Handle for verb::Remove {
    type Output = RemovalPlan;

    fn handle(self, engine: &mut Engine, caller: Party) -> Outcome<Self::Output> {
        let terminal = terminals::resolve_in_project(&engine.cx, caller, &self.target)?;
        let host = terminal.host().map(str::to_owned);
        let environment = launching::environment_for_git(&engine.cx, &terminal).ok();
        let Terminal { address, assignment, .. } = terminal;
        if !self.force
            && let Some(work) = engine.views().work_at_stake(address.id)
        {
            let next = "Wait for it, or add --force to end it all the same.";
            return refuse(Code::WrongState, format!("{address} {work}."), next);
        }
        Ok(RemovalPlan {
            id: address.id,
            address: address.to_string(),
            host,
            is_unused: assignment.sets_up.is_some(),
            worktree: assignment.worktree,
            environment,
        })
    }
}

/// Removes a closed terminal. The output is the address of another that still works in its worktree.
pub struct ForgetTerminal {
    pub id: TerminalId,
    pub host: Option<String>,
    pub worktree: Option<Worktree>,
}

impl Operation for ForgetTerminal {
    type Output = Option<String>;

    fn run(self, Engine { cx, delivery, .. }: &mut Engine) -> Outcome<Self::Output> {
        recovery::forget(cx, delivery, self.id)?;
        let Some(worktree) = self.worktree else { return Ok(None) };
        Ok(recovery::hand_on_worktree(cx, self.host.as_deref(), worktree)?)
    }
}

/// What became of a terminal's worktree.
pub struct LogWorktree {
    pub id: TerminalId,
    pub text: String,
    /// The worktree, and whether it is gone.
    pub outcome: Option<(Worktree, bool)>,
}

impl Operation for LogWorktree {
    type Output = ();

    fn run(self, Engine { cx, .. }: &mut Engine) -> Outcome<Self::Output> {
        if let Some((worktree, is_removed)) = self.outcome {
            recovery::note_worktree(
                cx,
                cx.ledger.known_terminal(self.id)?.project_folder,
                worktree,
                is_removed,
            )?;
        }
        Ok(terminals::log(cx, self.id, "worktree", &self.text)?)
    }
}

pub struct RelocationPlan {
    pub from: String,
    pub to: Folder,
    pub force: bool,
}

impl Handle for verb::Relocate {
    type Output = RelocationPlan;

    fn handle(self, Engine { cx, .. }: &mut Engine, _: Party) -> Outcome<Self::Output> {
        let from = recovery::folder_of(&self.project, &cx.ledger.terminals()?)?;
        let to = Folder::typed(cx, Place { path: Place::of(&self.folder).path, ..Place::of(&from) })?;
        Ok(RelocationPlan { from, to, force: self.force })
    }
}

/// `to` has been found. `is_still_there` says whether `from` has too.
pub struct MoveProject {
    pub from: String,
    pub to: String,
    pub is_still_there: bool,
    pub force: bool,
}

impl Operation for MoveProject {
    type Output = Vec<TerminalView>;

    fn run(self, engine: &mut Engine) -> Outcome<Self::Output> {
        let Self { from, to, is_still_there, force } = self;
        let next = "Name the folder that it has moved to.";
        if to == from {
            return refuse(Code::WrongState, format!("The project is in {to} already."), next);
        }
        // A forgotten FOLDER would otherwise merge the project into whichever is here, which cannot be undone.
        if !force && engine.cx.ledger.terminals()?.iter().any(|it| it.project_folder == to) {
            let cause = format!("{to} is a project with terminals of its own.");
            return refuse(Code::WrongState, cause, format!("{next} If this is it, add --force."));
        }
        // From the folder above, it would let its agents share all that lies beside it.
        if !force && Path::new(&from).starts_with(&to) {
            let cause = format!("{to} is the folder that {from} lay in.");
            return refuse(Code::WrongState, cause, format!("{next} If this is it, add --force."));
        }
        // What its agents may share would move away from under them.
        if is_still_there && engine.cx.terminals.all().any(|open| open.record.project_folder == from) {
            let cause = format!("{from} is still there, and has open terminals.");
            return refuse(Code::WrongState, cause, "If it has really moved, close them first.");
        }
        let moved = recovery::move_project(&mut engine.cx, &from, &to, is_still_there)?;
        Ok(engine.views().terminals(&moved))
    }
}
