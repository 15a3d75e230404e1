//! An open terminal: between its watcher's news and orders, and its courier's sights and actions.

use std::time::Duration;

use tieline_core::courier::{Action, Courier, Time};
use tieline_core::{MessageId, Reason, Sight, State, TerminalId};
use tieline_terminal::keeper::Ending;
use tieline_terminal::protocol::{Keys, Request};
use tokio::sync::mpsc::UnboundedSender;

use super::activity::Activity;
use super::{Effect, Engine};
use crate::api::{Environment, Ticket};
use crate::ledger::{self, Terminal};
use crate::machine::{Agent, AgentProcess, Details, Following, Machine, WatchCommand, WatchSpec};

/// How often a changing screen is reported: while a message waits on it, and otherwise.
const EAGER_INTERVAL: Duration = Duration::from_millis(2);
const CALM_INTERVAL: Duration = Duration::from_millis(200);

pub(super) struct Seat {
    pub terminal: Terminal,
    pub machine: Machine,
    /// The closed generation before, which comes back should this one fail to start.
    pub predecessor: Option<Terminal>,
    /// Unknown to a new hub until the keeper has greeted it.
    pub ticket: Option<Ticket>,
    /// `None` until the launcher has started a keeper.
    pub watcher: Option<UnboundedSender<WatchCommand>>,
    /// Tells its present watcher's news from an earlier one's.
    pub watcher_number: u64,
    /// Its host is unreachable.
    pub is_cut_off: bool,
    pub is_unresponsive: bool,
    /// The latest that is known of how it ends.
    pub ending: Option<Ending>,
    /// The person has closed it, and the order may have been lost with a connection.
    pub is_closing: bool,
    pub occupant: Option<AgentProcess>,
    pub courier: Courier,
    pub opened_at: Time,
    pub activity: Activity,
    /// All that it was opened with, if this hub opened it or could read that from its keeper.
    pub environment: Option<Environment>,
    /// The one that its present agent was found to be in.
    pub conversation: Option<String>,
    /// Of the courier's latest sight.
    pub judgement: Option<u64>,
    pub details: Details,
    /// The time of the failed turn that holds its messages back.
    pub failed_at: Option<i64>,
    /// The last that was given to its agent.
    pub latest_message: Option<MessageId>,
    /// What the watcher was last told to do.
    watch_interval: Option<Duration>,
    following: Option<Following>,
}

impl Seat {
    pub fn new(terminal: Terminal, machine: Machine, now: Time) -> Self {
        Self {
            terminal,
            machine,
            predecessor: None,
            ticket: None,
            watcher: None,
            watcher_number: 0,
            is_cut_off: false,
            is_unresponsive: false,
            ending: None,
            is_closing: false,
            occupant: None,
            courier: Courier::default(),
            opened_at: now,
            activity: Activity::default(),
            environment: None,
            conversation: None,
            judgement: None,
            details: Details::default(),
            failed_at: None,
            latest_message: None,
            watch_interval: None,
            following: None,
        }
    }

    /// Takes over what an earlier seat of the same generation knew, and the ledger does not.
    pub fn after(self, earlier: Option<Self>) -> Self {
        let Some(Self { predecessor, ticket, is_closing, opened_at, activity, environment, ending, .. }) =
            earlier
        else {
            return self;
        };
        Self { predecessor, ticket, is_closing, opened_at, activity, environment, ending, ..self }
    }

    pub fn brief(&self) -> WatchSpec {
        let Terminal { generation, launched_agent, seen_agent, agent_pid, keeper_pid, program_pid, .. } =
            self.terminal.clone();
        let (id, is_closing) = (self.id(), self.is_closing);
        WatchSpec {
            id,
            generation,
            launched_agent,
            seen_agent,
            agent_pid,
            keeper_pid,
            program_pid,
            is_closing,
        }
    }

    /// What would be lost if it were ended now, as the end of a sentence.
    pub fn work_at_stake(&self, now: Time) -> Option<&'static str> {
        if self.agent().is_none() {
            return self.details.has_job.then_some("is running a command");
        }
        match self.courier.obstacle(now) {
            Some(Reason::Draft) => Some("holds a draft"),
            _ if self.courier.is_engaged(now) && !self.is_cut_off && !self.is_unresponsive => {
                Some("is in the middle of a turn")
            }
            _ => self.details.has_background_tasks.then_some("has work going on in the background"),
        }
    }

    /// A lease or a write ends with its connection, so delivery starts over as after a crash.
    pub fn disconnect(&mut self) {
        (self.watcher, self.watch_interval, self.following) = (None, None, None);
        (self.courier, self.is_cut_off) = (Courier::default(), false);
    }

    pub fn id(&self) -> TerminalId {
        self.terminal.address.id
    }

    pub fn has_been_seen(&self) -> bool {
        self.judgement.is_some()
    }

    /// The kind that runs in it or, until it has been seen, that did when it last was.
    pub fn agent(&self) -> Option<&str> {
        let Terminal { launched_agent, seen_agent, .. } = &self.terminal;
        let expected = launched_agent.as_ref().or(seen_agent.as_ref()).filter(|_| !self.agent_has_left());
        self.occupant.as_ref().map(|occupant| &occupant.kind).or(expected).map(String::as_str)
    }

    pub fn agent_has_left(&self) -> bool {
        let is_known = self.has_been_seen() || (self.is_cut_off && self.terminal.agent_pid.is_none());
        is_known && self.occupant.is_none() && self.terminal.seen_agent.is_some()
    }

    /// For a job.
    pub fn running_agent(&self) -> Option<Agent> {
        let AgentProcess { kind, pid, .. } = self.occupant.clone()?;
        Some(Agent { terminal: self.id(), generation: self.terminal.generation, kind, pid })
    }

    /// The keeper's word that its program has ended may still be on its way.
    pub fn has_ended(&self) -> bool {
        self.terminal.program_pid.is_some_and(|pid| self.machine.is_known_dead(pid))
    }

    pub fn deadline(&self) -> Option<Time> {
        self.courier.deadline()
    }

    /// Any change in how its record and its screen are to be followed.
    fn standing_order(&mut self) -> Option<WatchCommand> {
        self.watcher.as_ref()?;
        let everything = self.courier.awaits_own_prompt();
        let following = self.courier.awaits_record().map(|awaited| Following { awaited, everything });
        if std::mem::replace(&mut self.following, following) != following {
            return Some(WatchCommand::Follow(following));
        }
        let interval = if self.courier.is_eager() { EAGER_INTERVAL } else { CALM_INTERVAL };
        match self.watch_interval.replace(interval) {
            None => Some(WatchCommand::Keeper(Request::Watch { interval })),
            Some(before) => (before != interval).then_some(WatchCommand::Keeper(Request::Pace { interval })),
        }
    }

    fn write(&self, keys: Keys) -> WatchCommand {
        WatchCommand::Write { judged: self.judgement.expect("a courier writes only after a sight"), keys }
    }
}

impl Engine {
    /// Tells a terminal's courier something, and carries out what it then wants.
    pub(super) fn drive<T>(
        &mut self,
        terminal: TerminalId,
        tell: impl FnOnce(&mut Courier, Time) -> T,
    ) -> ledger::Result<Option<T>> {
        // Recording one of its actions may have led here, and the others come first.
        self.carry_out_actions(terminal)?;
        let now = self.now();
        let Some(seat) = self.seats.get_mut(&terminal) else { return Ok(None) };
        seat.courier.set_disk_full(self.disk.is_full());
        let result = tell(&mut seat.courier, now);
        self.carry_out_actions(terminal)?;
        Ok(Some(result))
    }

    pub(super) fn carry_out_actions(&mut self, terminal: TerminalId) -> ledger::Result<()> {
        let now = self.now();
        while let Some(seat) = self.seats.get_mut(&terminal) {
            // First, since a look or a paste must find the record being followed.
            if let Some(order) = seat.standing_order() {
                self.order(terminal, order);
                continue;
            }
            let order = match seat.courier.poll_action() {
                Some(Action::Record(id, state)) => {
                    let is_delivering = matches!(state, State::Delivering(_));
                    let is_cut = seat.courier.envelope(id).is_some_and(|it| it.is_cut());
                    let needs_copy = is_delivering && is_cut && seat.machine.is_local();
                    if is_delivering {
                        seat.latest_message = Some(id);
                    }
                    let mut message = self.message(id)?;
                    if is_delivering {
                        message.cut = is_cut;
                    }
                    if needs_copy {
                        let (path, body) = (self.body_path(id).into(), message.body.clone());
                        self.order(terminal, WatchCommand::StoreBody { path, body });
                    }
                    self.record(message, state)?;
                    continue;
                }
                Some(Action::Look) if seat.is_cut_off => {
                    seat.courier.see(Sight::UNREACHABLE, now);
                    continue;
                }
                // The look that it has yet to answer brings the next sight.
                Some(Action::Look) if seat.is_unresponsive => {
                    seat.courier.see(Sight::unresponsive(), now);
                    continue;
                }
                Some(Action::Look) => WatchCommand::Look { at: now },
                Some(Action::Lease(true)) => {
                    WatchCommand::Keeper(Request::Lease { hold: seat.courier.key_hold() })
                }
                Some(Action::Lease(false)) => WatchCommand::Keeper(Request::Release),
                Some(Action::PretendFocus(on)) => WatchCommand::Keeper(Request::PretendFocus(on)),
                Some(Action::Paste(text)) => seat.write(Keys::Paste(text)),
                Some(Action::Enter) => seat.write(Keys::Enter),
                None => break,
            };
            self.order(terminal, order);
        }
        Ok(())
    }

    /// Before there is a keeper there is nobody to ask, and its first view answers any look.
    pub(super) fn order(&mut self, terminal: TerminalId, order: WatchCommand) {
        let watcher = self.seats.get(&terminal).and_then(|seat| seat.watcher.clone());
        self.effects.extend(watcher.map(|watcher| Effect::WatchCommand(watcher, order)));
    }
}
