//! Delivery to one receiver. The courier is told what happened and what time it is, and answers with
//! [`Action`]s; whoever drives it must make each `Record` durable before acting on what follows.

mod attempt;
mod door;
mod echo;
mod proof;
mod queue;
mod readiness;
mod recall;

use std::collections::VecDeque;
use std::time::Duration;

use self::attempt::Attempt;
pub use self::proof::Awaited;
use self::readiness::Readiness;
pub use self::recall::{Progress, Recall, Typing};
use crate::{Clearance, Envelope, MessageId, Need, Route, Sight, Stance, State, WaitReason};

/// The look that is taken even when nothing was seen to change, in case a change was missed.
pub const LOOK_INTERVAL: Duration = Duration::from_secs(15);
/// How long a message is tried, not counting time that the receiver provably spends working.
pub const PATIENCE: Duration = Duration::from_secs(10 * 60);
/// An idle agent's record is complete after this long: the slowest measured lagged 153 ms.
/// The driver must read the record at least twice as often, or else use [`Courier::record_read`].
pub const RECORD_LAG: Duration = Duration::from_secs(2);

/// Time on any clock that never goes back.
pub type Time = Duration;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    Record(MessageId, State),
    /// Answer with [`Courier::see`].
    Look,
    /// Hold the person's keys back, or let them through again.
    Lease(bool),
    /// If the latest sight was unfocused, answer `true` with [`Courier::see`].
    PretendFocus(bool),
    /// Both writes are guarded by the latest sight, and leave [`Courier::progress`] with the keeper. Answer with [`Courier::written`], or with
    /// [`Courier::refused`] and a new sight.
    Paste(String),
    Enter,
    /// Leave this at the agent's door. Answer with [`Courier::written`] once the agent has taken it, or with
    /// [`Courier::refused`] and a new sight once it has been taken back.
    Offer {
        ids: Vec<MessageId>,
        text: String,
        is_urgent: bool,
    },
}

/// A message that is on its way to this receiver.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Parcel {
    pub id: MessageId,
    pub envelope: Envelope,
    pub state: State,
    pub clearance: Clearance,
    /// An earlier attempt put keys into the receiver, or may have.
    pub typed: bool,
    /// It may reach a working agent between two tool steps.
    pub is_urgent: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Entry {
    parcel: Parcel,
    /// When it was last free to go, or was handed to a command.
    since: Time,
    /// The person said Submit now.
    forced: bool,
    /// An earlier courier was delivering it, and it is not yet known how far that came.
    is_cut_short: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Courier {
    /// In the order of sending.
    entries: Vec<Entry>,
    attempt: Option<Attempt>,
    /// The messages that lie at the door. Nothing else begins until it is known whether they were taken.
    offer: Option<Vec<MessageId>>,
    readiness: Readiness,
    /// A sight was asked for, and nothing is decided on the old one meanwhile.
    looking: bool,
    next_look: Option<Time>,
    pretending_since: Option<Time>,
    /// `None` for a driver whose readings of the record take no time.
    record_read_at: Option<Time>,
    /// A `Record` cannot be made durable, so no delivery may begin.
    is_disk_full: bool,
    actions: VecDeque<Action>,
}

impl Courier {
    /// Takes a new message, one found in the ledger after a restart, or news of one that it has.
    pub fn accept(&mut self, parcel: Parcel, now: Time) {
        match self.entry(parcel.id) {
            Some(entry) => {
                let starts_afresh =
                    entry.parcel.clearance != parcel.clearance || entry.parcel.state != parcel.state;
                entry.since = if starts_afresh { now } else { entry.since };
                entry.parcel = parcel;
            }
            None => {
                let is_cut_short = matches!(parcel.state, State::Delivering(Route::Composer | Route::Door));
                let entry = Entry { parcel, since: now, forced: false, is_cut_short };
                if entry.may_be_typed() {
                    self.readiness.allow_for_enter();
                }
                self.entries.push(entry);
            }
        }
        self.look();
        self.advance(now);
    }

    /// Submit now: types a queued message at the next look even if the composer is not seen empty.
    pub fn force(&mut self, id: MessageId, now: Time) {
        if let Some(entry) = self.entry(id).filter(|entry| matches!(entry.parcel.state, State::Queued(_))) {
            entry.forced = true;
            entry.since = now;
            self.record(id, State::Queued(WaitReason::InLine));
            self.look();
            self.advance(now);
        }
    }

    /// The message was settled by other means: cancelled, answered or marked received.
    pub fn forget(&mut self, id: MessageId, now: Time) {
        self.entries.retain(|entry| entry.parcel.id != id);
        self.advance(now);
    }

    pub fn see(&mut self, sight: Sight, now: Time) {
        // A watcher that remembers anything has said so by its first sight.
        if !matches!(sight.stance, Stance::Unreachable | Stance::Unresponsive) {
            self.recall(Recall::default(), now);
        }
        self.readiness.see(sight, now);
        self.looking = false;
        self.next_look = None;
        self.advance(now);
    }

    pub fn set_disk_full(&mut self, is_full: bool) {
        if std::mem::replace(&mut self.is_disk_full, is_full) != is_full {
            self.look();
        }
    }

    /// Call at [`Courier::deadline`].
    pub fn tick(&mut self, now: Time) {
        if self.next_look.is_some_and(|due| due <= now) {
            self.look();
        }
        self.advance(now);
    }

    pub fn deadline(&self) -> Option<Time> {
        match &self.attempt {
            Some(attempt) => attempt.deadline(),
            None if self.offer.is_some() => None,
            None => self.next_look,
        }
    }

    pub fn poll_action(&mut self) -> Option<Action> {
        self.actions.pop_front()
    }

    /// What a message would wait for right now. Status and delivery share this one test.
    pub fn obstacle(&self, now: Time) -> Option<WaitReason> {
        self.readiness.obstacle(now)
    }

    /// Why the agent's latest turn failed, if it has done nothing since.
    pub fn failure(&self) -> Option<WaitReason> {
        self.readiness.failure()
    }

    /// The person has dismissed it. Later sights must leave it out.
    pub fn forget_failure(&mut self, now: Time) {
        self.readiness.forget_failure();
        self.look();
        self.advance(now);
    }

    /// In a turn, in a dialog that may be part of one, or about to start one.
    pub fn is_engaged(&self, now: Time) -> bool {
        self.attempt.is_some() || self.offer.is_some() || self.readiness.is_engaged(now)
    }

    /// A dialog, a silent keeper, a failed turn or a message here waits for the person.
    pub fn needs_person(&self) -> bool {
        matches!(self.readiness.stance(), Stance::Dialog { .. } | Stance::Unresponsive)
            || self.failure().is_some()
            || self.entries.iter().any(|entry| Need::of_message(&entry.parcel.state).is_some())
    }

    /// A shell or a REPL reads the terminal, so not even Submit now types an envelope.
    pub fn runs_input(&self) -> bool {
        self.readiness.sight().is_some_and(|sight| sight.runs_input)
    }

    /// An urgent message can go in during the present turn.
    pub fn has_door(&self) -> bool {
        self.readiness.door().is_some()
    }

    /// The longest that the attempt under way may hold back a key of the person's.
    pub fn key_hold(&self) -> Duration {
        self.attempt.as_ref().map_or(attempt::KEY_HOLD, Attempt::key_hold)
    }

    pub fn envelope(&self, id: MessageId) -> Option<&Envelope> {
        self.entries.iter().find(|entry| entry.parcel.id == id).map(|entry| &entry.parcel.envelope)
    }

    /// Something hangs on the screen's next change, so it should be reported without delay.
    pub fn is_eager(&self) -> bool {
        let may_become_ready = *self.readiness.stance() != Stance::NoContract;
        self.attempt.is_some()
            || may_become_ready
                && (self.readiness.expects_turn() || self.entries.iter().any(Entry::is_trying))
    }

    fn advance(&mut self, now: Time) {
        self.advance_attempt(now);
        self.apply_clearances();
        if self.attempt.is_none() && self.offer.is_none() && !self.looking {
            self.advance_queue(now);
        }
    }

    fn look(&mut self) {
        self.next_look = None;
        if !std::mem::replace(&mut self.looking, true) {
            self.actions.push_back(Action::Look);
        }
    }

    fn entry(&mut self, id: MessageId) -> Option<&mut Entry> {
        self.entries.iter_mut().find(|entry| entry.parcel.id == id)
    }

    fn ids(&self, wanted: impl Fn(&Entry) -> bool) -> Vec<MessageId> {
        self.entries.iter().filter(|entry| wanted(entry)).map(|entry| entry.parcel.id).collect()
    }

    /// The only place where a message changes state.
    fn record(&mut self, id: MessageId, state: State) {
        let Some(entry) = self.entry(id).filter(|entry| entry.parcel.state != state) else { return };
        entry.parcel.typed |= matches!(state, State::Unconfirmed(_));
        entry.forced &= matches!(state, State::Queued(_) | State::Delivering(_));
        entry.parcel.state = state.clone();
        if !state.is_on_its_way() {
            self.entries.retain(|entry| entry.parcel.id != id);
        }
        self.actions.push_back(Action::Record(id, state));
    }
}

impl Entry {
    /// Queued, free to go and not given up.
    fn is_trying(&self) -> bool {
        self.is_free() && !matches!(self.parcel.state, State::Queued(WaitReason::GaveUp { .. }))
    }

    fn is_free(&self) -> bool {
        self.parcel.clearance == Clearance::Free && matches!(self.parcel.state, State::Queued(_))
    }

    /// Typed or offered. Between attempts, that is what the agent has and its record has yet to show.
    fn is_handed_in(&self) -> bool {
        matches!(self.parcel.state, State::Delivering(Route::Composer | Route::Door))
    }

    fn is_handed_over(&self) -> bool {
        self.parcel.state == State::Delivering(Route::Command)
    }
}
