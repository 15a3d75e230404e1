//! Terminals and links.

use tieline_core::{Link, Party, TerminalId, WaitReason};
use tieline_protocol::{
    Baseline, Identity, LinkView, ReasonView, TerminalState, TerminalView, WorkingFolder,
};

use super::Views;
use crate::ledger::{self, Terminal};
use crate::terminals::OpenTerminal;
use crate::{links, terminals};

impl Views<'_> {
    pub fn terminals(self, terminals: &[Terminal]) -> Vec<TerminalView> {
        terminals.iter().map(|terminal| self.terminal(terminal)).collect()
    }

    pub fn terminal_by_id(self, id: TerminalId) -> ledger::Result<TerminalView> {
        Ok(self.terminal(&self.cx.ledger.known_terminal(id)?))
    }

    pub fn terminal(self, terminal: &Terminal) -> TerminalView {
        let id = terminal.address.id;
        let open = self.cx.terminals.get(id);
        let (state, reason) = open.map_or((TerminalState::Closed, None), |open| self.state_of(open));
        let host = terminal.host();
        let pid = open.and(terminal.program_pid);
        let WorkingFolder { path, branch } = terminals::working_folder(self.cx, terminal);
        let delegator = terminal.delegation.as_ref().map(|it| it.by.map_or(Party::Person, Party::Terminal));
        TerminalView {
            id,
            name: terminal.address.name.clone(),
            project: terminal.address.project.clone(),
            project_folder: terminal.project_folder.clone(),
            host: host.map(str::to_owned),
            agent: open.map_or(terminal.last_agent(), OpenTerminal::agent).map(str::to_owned),
            state,
            reason: reason.map(|it| ReasonView { text: it.of_terminal(), ..ReasonView::new(&it) }),
            pid: if host.is_none() { pid } else { None },
            host_pid: host.and(pid),
            generation: terminal.generation,
            unread: open.is_some_and(|open| open.attention.is_unread),
            done: open.is_some_and(|open| self.is_done(open)),
            needs_you: self.delivery.courier(id).needs_person(),
            resumable: terminal.conversation().is_some(),
            delegated_by: delegator.and_then(|party| terminals::name_of(self.cx, party).ok()),
            folder: path,
            branch,
            has_worktree: terminal.worktree().is_some(),
            exit_status: terminal.exit_status,
            busy: self.work_at_stake(id).is_some(),
        }
    }

    /// What a message to an open terminal would wait for.
    pub fn obstacle(self, id: TerminalId) -> Option<WaitReason> {
        self.delivery.courier(id).obstacle(self.cx.now())
    }

    /// The mark is hidden while the agent does something else, and stays until the person has looked.
    pub fn is_done(self, open: &OpenTerminal) -> bool {
        open.attention.done.is_some()
            && matches!(self.state_of(open).0, TerminalState::Idle | TerminalState::Draft)
    }

    pub fn state_of(self, open: &OpenTerminal) -> (TerminalState, Option<WaitReason>) {
        use WaitReason::{
            Dialog, Draft, InLine, NoSubmitKey, OtherView, Starting, TurnFailed, Unresponsive, Working,
        };
        let obstacle = self.obstacle(open.id());
        let state = match obstacle {
            _ if open.is_cut_off => TerminalState::Unreachable,
            Some(Unresponsive) => TerminalState::Blocked,
            _ if open.agent().is_none() => return (TerminalState::Running, None),
            None | Some(InLine) => return (TerminalState::Idle, None),
            Some(Starting) => TerminalState::Starting,
            Some(Draft) => TerminalState::Draft,
            Some(Working) => TerminalState::Working,
            Some(Dialog { .. } | TurnFailed { .. } | NoSubmitKey { .. }) => TerminalState::Blocked,
            Some(OtherView { .. }) => TerminalState::OtherView,
            Some(_) => TerminalState::Unknown,
        };
        (state, obstacle)
    }

    /// What would be lost if the terminal were ended now, as the end of a sentence.
    pub fn work_at_stake(self, id: TerminalId) -> Option<&'static str> {
        let open = self.cx.terminals.get(id)?;
        let is_unread = |it: WaitReason| it == WaitReason::UnknownScreen || it.is_unread();
        if open.agent().is_none() {
            open.details.has_job.then_some("is running a command")
        } else if self.obstacle(id).is_some_and(is_unread) {
            Some("shows a screen that Tieline cannot read, and may be working")
        } else if self.obstacle(id) == Some(WaitReason::Draft) {
            Some(if self.delivery.courier(id).is_typing() {
                "is being given a message"
            } else {
                "holds a draft"
            })
        } else if self.delivery.courier(id).is_engaged(self.cx.now())
            && !open.is_cut_off
            && !open.is_unresponsive
        {
            Some("is in the middle of a turn")
        } else {
            open.details.has_background_tasks.then_some("has work going on in the background")
        }
    }

    /// It leaves out those of which nothing is left.
    pub fn links(self, links: &[Link]) -> ledger::Result<Vec<LinkView>> {
        links.iter().filter(|link| link.state().is_some()).map(|link| links::view(self.cx, link)).collect()
    }

    pub fn identity(self, caller: Party) -> ledger::Result<Identity> {
        let Party::Terminal(id) = caller else {
            return Ok(Identity { outside: caller == Party::Outside, ..Identity::default() });
        };
        let terminal = self.cx.ledger.known_terminal(id)?;
        let view = self.terminal(&terminal);
        let (outward, inward): (Vec<Link>, _) =
            self.cx.ledger.links_of(id)?.into_iter().partition(|link| link.from == id);
        Ok(Identity {
            terminal: Some(view.address()),
            id: Some(id),
            name: Some(view.name),
            project: Some(view.project),
            agent: view.agent,
            folder: Some(terminal.root().to_string_lossy().into_owned()),
            baseline: match terminal.worktree() {
                Some(worktree) => {
                    Some(Baseline { start: Some(worktree.base.clone()), origin: worktree.origin.clone() })
                }
                None => {
                    terminal.delegation.map(|_| Baseline { start: terminal.assignment.start, origin: None })
                }
            },
            outside: false,
            links_in: self.links(&inward)?,
            links_out: self.links(&outward)?,
        })
    }
}
