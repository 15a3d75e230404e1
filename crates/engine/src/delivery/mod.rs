//! One courier for each open terminal. This part gives the couriers their messages and their watchers'
//! reports, and turns what they decide into ledger writes and watchers' commands.

mod envelopes;
mod failed_turns;

use std::collections::BTreeMap;
use std::time::Duration;

use tieline_core::courier::{Action, Courier, Parcel, Time};
use tieline_core::{
    CancelReason, Clearance, FailReason, Kind, Message, MessageId, Notice, Party, Sight, State, TerminalId,
    WaitReason, has_zeroed_sector,
};
use tieline_protocol::{Following, WatchCommand};
use tieline_terminal::protocol::Request;

pub use self::envelopes::{BETWEEN_ENVELOPES, envelope, size_in_step, step_hook_of};
use crate::event::Event;
use crate::machine::Effect;
use crate::{Context, ledger, messages};

/// How often a changing screen is reported while a message waits on it, and how often otherwise.
const EAGER_INTERVAL: Duration = Duration::from_millis(2);
const CALM_INTERVAL: Duration = Duration::from_millis(200);

/// Between two calls no courier has an action left, so the ledger holds each message's present state.
#[derive(Default)]
pub struct Delivery {
    receivers: BTreeMap<TerminalId, Receiver>,
    /// Stands for the courier of a terminal that has not needed one yet.
    blank_courier: Courier,
}

#[derive(Default)]
struct Receiver {
    courier: Courier,
    /// The number of the courier's latest sight. A write quotes it, so that the watcher can refuse one if the
    /// screen has changed since.
    judgement: u64,
    /// The time of the failed turn that holds its messages back.
    failed_at: Option<i64>,
    latest_message: Option<MessageId>,
    /// What its watcher was last told to do.
    watch_interval: Option<Duration>,
    following: Option<Following>,
}

impl Delivery {
    pub fn courier(&self, terminal: TerminalId) -> &Courier {
        self.receivers.get(&terminal).map_or(&self.blank_courier, |receiver| &receiver.courier)
    }

    /// The last message that was given to the terminal's agent.
    pub fn latest_message(&self, terminal: TerminalId) -> Option<MessageId> {
        self.receivers.get(&terminal)?.latest_message
    }

    pub fn deadline(&self) -> Option<Time> {
        self.receivers.values().filter_map(|receiver| receiver.courier.deadline()).min()
    }

    pub fn tick(&mut self, cx: &mut Context) -> ledger::Result<()> {
        let now = cx.now();
        let due = self.receivers.iter().filter(|(_, it)| it.courier.deadline().is_some_and(|at| at <= now));
        for terminal in due.map(|(&terminal, _)| terminal).collect::<Vec<_>>() {
            self.drive(cx, terminal, Courier::tick)?;
        }
        Ok(())
    }

    /// Gives a message to its courier as things now stand: its state, its link's word and its envelope.
    pub fn sync(&mut self, cx: &mut Context, id: MessageId) -> ledger::Result<()> {
        let message = cx.ledger.known_message(id)?;
        let Party::Terminal(to) = message.to else { return Ok(()) };
        if !message.state.is_on_its_way() || message.state == State::Queued(WaitReason::Delegation) {
            return Ok(());
        }
        if matches!(message.state, State::Queued(_)) && has_zeroed_sector(&message.body) {
            return self.settle(cx, &message, State::Failed(FailReason::Damaged));
        }
        let clearance = match message.from {
            Party::Terminal(from) => {
                let link = cx.ledger.link_between(from, to)?;
                let clearance = link.map_or(Clearance::Closed, |link| link.clearance(&message));
                if clearance == Clearance::Free && message.kind == Kind::Request {
                    cx.emit(Event::RequestReleased { from, to });
                }
                clearance
            }
            Party::Person | Party::Outside => message.clearance(),
        };
        let Some(receiver) = cx.terminals.get(to) else {
            return match clearance.applied_to(&message.state) {
                Some(state) if state != message.state => messages::record(cx, message, state),
                _ => Ok(()),
            };
        };
        let envelope = envelope(cx, &message, receiver)?;
        let typed = message.typed || message.in_doubt;
        let Message { state, now: is_urgent, .. } = message;
        let parcel = Parcel { id, envelope, state, clearance, typed, is_urgent };
        self.drive(cx, to, |courier, now| courier.accept(parcel, now))
    }

    pub fn sync_all_to(&mut self, cx: &mut Context, receiver: TerminalId) -> ledger::Result<()> {
        for message in cx.ledger.on_their_way_to(Party::Terminal(receiver))? {
            self.sync(cx, message.id)?;
        }
        Ok(())
    }

    /// Puts a message at the back of the queue again, whatever it waited for.
    pub fn requeue(&mut self, cx: &mut Context, message: Message) -> ledger::Result<()> {
        let id = message.id;
        messages::record(cx, message, State::Queued(WaitReason::InLine))?;
        self.sync(cx, id)
    }

    /// Ends a delivery from outside the courier. One that has ended already stays as it is.
    pub fn settle(&mut self, cx: &mut Context, message: &Message, state: State) -> ledger::Result<()> {
        if let Party::Terminal(receiver) = message.to {
            self.drive(cx, receiver, |courier, now| courier.forget(message.id, now))?;
        }
        let message = cx.ledger.known_message(message.id)?;
        if message.state.is_on_its_way() { messages::record(cx, message, state) } else { Ok(()) }
    }

    /// Takes back those of the messages that are Tieline's own notices, and have not been typed.
    pub fn withdraw_notices(&mut self, cx: &mut Context, messages: Vec<Message>) -> ledger::Result<()> {
        for message in messages {
            if message.notice.is_some() && matches!(message.state, State::Queued(_)) {
                self.settle(cx, &message, State::Cancelled(CancelReason::Obsolete))?;
            }
        }
        Ok(())
    }

    /// Takes back one notice about a request, however many copies of it are queued.
    pub fn withdraw(&mut self, cx: &mut Context, notice: Notice) -> ledger::Result<()> {
        let Some(request) = notice.request() else { return Ok(()) };
        let mut copies = cx.ledger.notices_about(request)?;
        copies.retain(|it| it.notice == Some(notice));
        self.withdraw_notices(cx, copies)
    }

    /// Takes back the notices that are out of date once a request has been answered or given up.
    pub fn withdraw_stale_notices(&mut self, cx: &mut Context, request: MessageId) -> ledger::Result<()> {
        let mut stale = cx.ledger.notices_about(request)?;
        stale.retain(|it| !it.notice.is_some_and(Notice::outlasts_request));
        self.withdraw_notices(cx, stale)
    }

    /// `as_of` is the time up to which the watcher has read the agent's record. A sight that no watcher made
    /// has no `judgement`, and allows no write.
    pub fn see(
        &mut self,
        cx: &mut Context,
        terminal: TerminalId,
        sight: Sight,
        judgement: Option<u64>,
        as_of: Time,
    ) -> ledger::Result<()> {
        let receiver = self.receivers.entry(terminal).or_default();
        receiver.judgement = judgement.unwrap_or(receiver.judgement);
        self.drive(cx, terminal, |courier, now| {
            courier.record_read(as_of.min(now));
            courier.see(sight, now);
        })
    }

    /// A lease or a write ends with its watcher, so delivery starts over as after a crash.
    pub fn start_over(&mut self, cx: &mut Context, terminal: TerminalId) -> ledger::Result<()> {
        let receiver = self.receivers.entry(terminal).or_default();
        *receiver =
            Receiver { courier: Courier::default(), watch_interval: None, following: None, ..*receiver };
        self.drive(cx, terminal, |_, _| ())?;
        self.sync_all_to(cx, terminal)
    }

    /// The terminal has closed. What is on its way there stays in the ledger.
    pub fn remove(&mut self, cx: &mut Context, terminal: TerminalId) -> ledger::Result<()> {
        self.receivers.remove(&terminal);
        self.sync_all_to(cx, terminal)
    }

    /// Tells an open terminal's courier something, and carries out what it then wants.
    pub fn drive(
        &mut self,
        cx: &mut Context,
        terminal: TerminalId,
        tell: impl FnOnce(&mut Courier, Time),
    ) -> ledger::Result<()> {
        if cx.terminals.get(terminal).is_none() {
            return Ok(());
        }
        let receiver = self.receivers.entry(terminal).or_default();
        receiver.courier.set_disk_full(cx.is_disk_full);
        tell(&mut receiver.courier, cx.now());
        receiver.carry_out_actions(cx, terminal)
    }
}

impl Receiver {
    fn carry_out_actions(&mut self, cx: &mut Context, terminal: TerminalId) -> ledger::Result<()> {
        let Some(open) = cx.terminals.get(terminal) else { return Ok(()) };
        let is_watched = open.is_watched();
        let is_cut_off = open.is_cut_off;
        let is_unresponsive = open.is_unresponsive;
        let is_local = open.is_local();
        let now = cx.now();
        // Before there is a keeper there is nobody to ask, and its first view answers any look.
        let send = |cx: &mut Context, command| {
            if is_watched {
                cx.after_commit(Effect::Command(terminal, command));
            }
        };
        loop {
            // These come first, since a look or a paste must find the record being followed.
            while is_watched && let Some(command) = self.next_watcher_update() {
                send(cx, command);
            }
            let Some(action) = self.courier.poll_action() else { return Ok(()) };
            match action {
                Action::Record(id, state) => {
                    let mut message = cx.ledger.known_message(id)?;
                    if matches!(state, State::Delivering(_)) {
                        self.latest_message = Some(id);
                        message.cut = self.courier.envelope(id).is_some_and(|envelope| envelope.is_cut());
                        if message.cut && is_local {
                            let path = messages::body_path(cx, id).into();
                            send(cx, WatchCommand::StoreBody { path, body: message.body.clone() });
                        }
                    }
                    messages::record(cx, message, state)?;
                }
                Action::Look if is_cut_off => self.courier.see(Sight::UNREACHABLE, now),
                // The look that it has yet to answer brings the next sight.
                Action::Look if is_unresponsive => self.courier.see(Sight::unresponsive(), now),
                action => {
                    let command = WatchCommand::for_action(action, &self.courier, self.judgement, now);
                    command.into_iter().for_each(|command| send(cx, command));
                }
            }
        }
    }

    /// The next change in how the watcher should follow the agent's record and its screen.
    fn next_watcher_update(&mut self) -> Option<WatchCommand> {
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
}
