//! From the ledger's rows and the seats to the views of the API.

use jiff::Timestamp;
use tieline_core::address::{OUTSIDE_AGENT, PERSON};
use tieline_core::text::harmless_line;
use tieline_core::{Kind, Link, LinkState, Message, Party, Permission, Reason, State};

use super::Engine;
use crate::api::{Identity, LinkView, MessageView, TerminalState, TerminalView};
use crate::ledger::{self, Terminal};
use crate::machine::WorkingFolder;

impl Engine {
    pub(super) fn name_of(&self, party: Party) -> ledger::Result<String> {
        let id = match party {
            Party::Person => return Ok(PERSON.to_owned()),
            Party::Outside => return Ok(OUTSIDE_AGENT.to_owned()),
            Party::Terminal(id) => id,
        };
        Ok(match self.seats.get(&id) {
            Some(seat) => seat.terminal.address.to_string(),
            None => self.terminal(id)?.address.to_string(),
        })
    }

    pub(super) fn terminal_views(&self) -> ledger::Result<Vec<TerminalView>> {
        Ok(self.ledger.terminals()?.iter().map(|terminal| self.terminal_view(terminal)).collect())
    }

    pub(super) fn peers(&self, caller: Party) -> Vec<TerminalView> {
        let others =
            self.seats.values().filter(|seat| seat.agent().is_some() && caller != Party::Terminal(seat.id()));
        let mut peers: Vec<TerminalView> = others.map(|seat| self.terminal_view(&seat.terminal)).collect();
        peers.sort_by_key(|peer| (peer.project.clone(), peer.name.clone()));
        peers
    }

    pub(super) fn terminal_view(&self, terminal: &Terminal) -> TerminalView {
        let seat = self.seats.get(&terminal.address.id);
        let obstacle = seat.and_then(|seat| seat.courier.obstacle(self.now()));
        let state = match (seat, &obstacle) {
            (None, _) => TerminalState::Closed,
            (Some(seat), _) if seat.is_cut_off => TerminalState::Unreachable,
            (_, Some(Reason::Unresponsive)) => TerminalState::Blocked,
            (Some(seat), _) if seat.agent().is_none() => TerminalState::Running,
            (_, None | Some(Reason::InLine)) => TerminalState::Idle,
            (_, Some(Reason::Starting)) => TerminalState::Starting,
            (_, Some(Reason::Draft)) => TerminalState::Draft,
            (_, Some(Reason::Working)) => TerminalState::Working,
            (_, Some(Reason::Dialog { .. } | Reason::TurnFailed { .. } | Reason::NoSubmitKey { .. })) => {
                TerminalState::Blocked
            }
            (_, Some(Reason::OtherView { .. })) => TerminalState::OtherView,
            (_, Some(_)) => TerminalState::Unknown,
        };
        let (host, pid) = (terminal.host(), seat.and(terminal.program_pid));
        let (folder, branch) = self.folder_and_branch(terminal);
        TerminalView {
            id: terminal.address.id,
            name: terminal.address.name.clone(),
            project: terminal.address.project.clone(),
            project_folder: terminal.project_folder.clone(),
            host: host.map(str::to_owned),
            agent: seat.map_or(terminal.last_agent(), |seat| seat.agent()).map(str::to_owned),
            state,
            reason: obstacle
                .as_ref()
                .filter(|_| ![TerminalState::Running, TerminalState::Idle].contains(&state))
                .map(Into::into),
            pid: pid.filter(|_| host.is_none()),
            host_pid: pid.filter(|_| host.is_some()),
            generation: terminal.generation,
            unread: seat.is_some_and(|seat| seat.activity.is_unread),
            needs_you: seat.is_some_and(|seat| seat.courier.needs_person()),
            resumable: terminal.conversation().is_some(),
            delegated_by: terminal
                .delegation
                .as_ref()
                .and_then(|it| self.name_of(it.by.map_or(Party::Person, Party::Terminal)).ok()),
            folder,
            branch,
            exit_status: terminal.exit_status,
            busy: seat.is_some_and(|seat| seat.work_at_stake(self.now()).is_some()),
        }
    }

    /// Where its agent is seen to work, or else where it was started.
    pub(super) fn folder_and_branch(&self, terminal: &Terminal) -> (String, Option<String>) {
        let seen = self.seats.get(&terminal.address.id).and_then(|seat| seat.details.folder.clone());
        seen.map_or_else(
            || {
                let folder = harmless_line(&terminal.recipe.folder.to_string_lossy());
                (folder, terminal.worktree().map(|worktree| worktree.branch.clone()))
            },
            |WorkingFolder { path, branch }| (path, branch),
        )
    }

    /// With its reply: the first that was delivered, or else the latest. One that the agent sent itself
    /// takes the place of what it only printed.
    pub(super) fn message_view(&self, message: &Message, reader: Party) -> ledger::Result<MessageView> {
        let replies = self.ledger.replies_to(message.id)?;
        let delivered = replies.iter().filter(|reply| reply.state.evidence().is_some());
        let reply = delivered.min_by_key(|reply| reply.printed).or(replies.last());
        let reply = reply.map(|reply| self.bare_view(reply, reader).map(Box::new)).transpose()?;
        Ok(MessageView { reply, ..self.bare_view(message, reader)? })
    }

    fn bare_view(&self, message: &Message, reader: Party) -> ledger::Result<MessageView> {
        Ok(MessageView {
            id: message.id,
            kind: message.kind,
            from: self.name_of(message.from)?,
            to: self.name_of(message.to)?,
            from_id: message.from.terminal(),
            to_id: message.to.terminal(),
            state: message.state.name(),
            open: message.is_open(),
            reason: self.reason_of(message)?.as_ref().map(Into::into),
            evidence: message.state.evidence(),
            body: message.is_readable_by(reader).then(|| message.body.clone()),
            original_body: message.original_body.clone().filter(|_| reader != message.to),
            is_cut: false,
            is_notice: message.notice.is_some(),
            printed: message.printed,
            only_start: message.cut,
            artifact: message.artifact.clone().filter(|_| message.is_readable_by(reader)),
            round: message.round,
            reply_to: message.reply_to,
            reply: None,
            sent_at: Timestamp::from_millisecond(message.sent_at).unwrap_or_default(),
            envelope: None,
        })
    }

    fn reason_of(&self, message: &Message) -> ledger::Result<Option<Reason>> {
        Ok(match &message.state {
            State::Queued(Reason::Working) if message.now => {
                Some(self.size_in_step(message)?.map_or(Reason::NoStepHook, |_| Reason::NextStep))
            }
            State::Delivering(_) if self.is_unresponsive(message.to) => Some(Reason::Unresponsive),
            State::Delivered(_) if message.closed.is_none() => match self.failure_holding(message) {
                None => self.obstacle_to_answer(message)?,
                failure => failure,
            },
            // A `--wait` ends before the courier has had its look.
            State::Queued(Reason::InLine) if message.kind == Kind::Request => {
                self.failure_holding(message).or(Some(Reason::InLine))
            }
            state => state.reason().or(message.closed.as_ref()).cloned(),
        })
    }

    /// What stands between an open request's answer and its asker. The person can always be answered.
    fn obstacle_to_answer(&self, request: &Message) -> ledger::Result<Option<Reason>> {
        let ends = request.from.terminal().zip(request.to.terminal());
        let Some((asker, receiver)) = ends.filter(|_| request.awaits_answer()) else { return Ok(None) };
        Ok(if self.link(receiver, asker)?.withheld.contains(Permission::Send) {
            Some(Reason::NoWayBack { from: self.name_of(request.to)?, to: self.name_of(request.from)? })
        } else if self.has_left(asker) {
            Some(Reason::AskerGone { terminal: self.name_of(request.from)? })
        } else {
            None
        })
    }

    fn is_unresponsive(&self, party: Party) -> bool {
        party.terminal().and_then(|id| self.seats.get(&id)).is_some_and(|seat| seat.is_unresponsive)
    }

    pub(super) fn link_views(&self, links: impl IntoIterator<Item = Link>) -> ledger::Result<Vec<LinkView>> {
        links.into_iter().filter(|link| link.state().is_some()).map(|link| self.link_view(&link)).collect()
    }

    pub(super) fn link_view(&self, link: &Link) -> ledger::Result<LinkView> {
        Ok(LinkView {
            id: link.id,
            from: self.name_of(Party::Terminal(link.from))?,
            to: self.name_of(Party::Terminal(link.to))?,
            from_id: link.from,
            to_id: link.to,
            permissions: if link.state() == Some(LinkState::Requested) {
                link.requested
            } else {
                link.granted
            },
            requested: link.requested,
            mode: link.mode,
            state: link.state(),
            reason: link
                .quarantined_because()
                .or(link.waits_because(self.files.settings.links.auto_approve))
                .as_ref()
                .map(Into::into),
        })
    }

    pub(super) fn identity(&self, caller: Party) -> ledger::Result<Identity> {
        let Party::Terminal(id) = caller else {
            return Ok(Identity { outside: caller == Party::Outside, ..Identity::default() });
        };
        let terminal = self.terminal(id)?;
        let view = self.terminal_view(&terminal);
        let (out, inward): (Vec<Link>, _) =
            self.ledger.links_of(id)?.into_iter().partition(|link| link.from == id);
        Ok(Identity {
            terminal: Some(view.address()),
            id: Some(id),
            name: Some(view.name),
            project: Some(view.project),
            agent: view.agent,
            folder: Some(terminal.root().to_string_lossy().into_owned()),
            outside: false,
            links_in: self.link_views(inward)?,
            links_out: self.link_views(out)?,
        })
    }
}
