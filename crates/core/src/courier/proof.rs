//! Evidence from the agent's own record, and messages taken by the agent's own commands.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::attempt::Attempt;
use super::{Courier, Entry, LOOK_INTERVAL, RECORD_LAG, Time};
use crate::{Envelope, Evidence, MessageId, Route, Stance, State, WaitReason};

/// With no record, only the command can say that it printed, and a slow reader may hold it up.
const PRINTING_TIME: Duration = Duration::from_secs(60);

/// How soon something in the agent's record could settle a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Awaited {
    AnyMoment,
    /// A hand-over or late evidence.
    Sometime,
}

impl Courier {
    pub fn is_typing(&self) -> bool {
        self.attempt.is_some()
    }

    pub fn awaits_record(&self) -> Option<Awaited> {
        let starts_a_turn =
            |entry: &Entry| entry.parcel.state == State::Delivering(Route::Door) && !entry.parcel.is_urgent;
        if self.attempt.as_ref().is_some_and(Attempt::has_entered) || self.entries.iter().any(starts_a_turn) {
            return Some(Awaited::AnyMoment);
        }
        self.entries
            .iter()
            .any(|entry| entry.may_be_typed() || entry.is_handed_over())
            .then_some(Awaited::Sometime)
    }

    /// An own prompt has no mark to search the record for, and no id to tell it from an earlier one
    /// like it. So the driver must report every prompt from here on: those from before the paste
    /// before it reports that write, and those from after our Enter after it reports that one.
    pub fn awaits_own_prompt(&self) -> bool {
        self.entries.iter().any(|entry| entry.parcel.envelope.is_bare() && entry.may_be_typed())
    }

    /// All that the record held at this time has been reported. News from afar may be any age, and
    /// its silence says nothing of what was recorded since.
    pub fn record_read(&mut self, at: Time) {
        self.record_read_at = Some(at);
    }

    pub(super) fn record_known_until(&self, now: Time) -> Time {
        self.record_read_at.unwrap_or(now)
    }

    fn is_submitted_own_prompt(&self, Entry { parcel, .. }: &Entry) -> bool {
        let entered = match &self.attempt {
            Some(attempt) => attempt.has_entered() && attempt.has(parcel.id),
            None => parcel.state == State::Delivering(Route::Composer),
        };
        parcel.envelope.is_bare() && (parcel.typed || entered)
    }

    /// A prompt entered the agent's conversation.
    pub fn prompt_recorded(&mut self, prompt: &str, now: Time) {
        let is_in_it = |entry: &Entry| entry.may_be_typed() && entry.parcel.envelope.is_in_prompt(prompt);
        let enveloped = self.ids(|entry| !entry.parcel.envelope.is_bare() && is_in_it(entry));
        // Two own prompts can be alike, and one record proves only the later.
        let own = self.ids(|entry| self.is_submitted_own_prompt(entry) && is_in_it(entry)).pop();
        let proven = if enveloped.is_empty() { own.into_iter().collect() } else { enveloped };
        for id in proven {
            self.record(id, State::Delivered(Evidence::Transcript));
        }
        self.advance(now);
    }

    /// A tool's output entered the agent's conversation.
    pub fn output_recorded(&mut self, output: &str, now: Time) {
        for id in self.ids(|entry| entry.is_handed_over() && entry.parcel.envelope.is_in_output(output)) {
            self.record(id, State::Delivered(Evidence::Fetched));
        }
        self.advance(now);
    }

    /// Gives a queued message to the receiver's own command to print, unless its link holds it.
    pub fn hand_over(&mut self, id: MessageId, now: Time) -> Option<Envelope> {
        if self.is_disk_full {
            return None;
        }
        let entry = self.entry(id).filter(|entry| entry.is_free() && !entry.parcel.envelope.is_bare())?;
        entry.since = now;
        let envelope = entry.parcel.envelope.clone();
        self.record(id, State::Delivering(Route::Command));
        self.advance(now);
        Some(envelope)
    }

    /// The command has printed it, which is all the proof that an agent without a record can give.
    pub fn printed(&mut self, id: MessageId, now: Time) {
        if !self.keeps_record() && self.entry(id).is_some_and(|entry| entry.is_handed_over()) {
            self.record(id, State::Delivered(Evidence::Fetched));
            self.advance(now);
        }
    }

    fn keeps_record(&self) -> bool {
        self.readiness.sight().is_none_or(|sight| sight.keeps_record)
    }

    /// The turn is over and the output never reached the record, so the message is typed after all.
    pub(super) fn take_back_unproven(&mut self, now: Time) {
        // Behind any other screen a turn may be going on, and the output yet to be recorded.
        let at_rest = matches!(self.readiness.stance(), Stance::Idle(_) | Stance::NoContract);
        let lag = if self.keeps_record() { RECORD_LAG } else { PRINTING_TIME };
        let handed: Vec<(MessageId, Time)> = self
            .entries
            .iter()
            .filter(|entry| entry.is_handed_over())
            .map(|entry| (entry.parcel.id, entry.since))
            .collect();
        for (id, since) in handed {
            let overdue_at = since.max(self.readiness.engaged_until()) + lag;
            if at_rest && overdue_at <= self.record_known_until(now) {
                self.entry(id).into_iter().for_each(|entry| entry.since = now);
                self.record(id, State::Queued(WaitReason::InLine));
            } else {
                self.look_by(if at_rest { overdue_at } else { now + LOOK_INTERVAL });
            }
        }
        self.apply_clearances();
    }
}

impl Entry {
    pub(super) fn may_be_typed(&self) -> bool {
        self.parcel.typed || self.is_handed_in()
    }
}
