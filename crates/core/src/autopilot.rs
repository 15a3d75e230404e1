//! Autopilot's rules: what Tieline does by itself about a request that is not being answered.
//!
//! The engine reports a [`Trigger`] with the [`Facts`] of one request, and carries out the [`Action`] that
//! [`decide`] returns.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::courier::Time;
use crate::{CancelReason, CloseReason, Kind, Message, Notice, State, TerminalId, WaitReason, notice};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// A turn's final message is sent as the answer that its agent did not send.
    pub send_printed: bool,
    pub nudge: bool,
    pub tell_asker: bool,
    pub relink: bool,
    /// How long an agent is idle before a nudge, or gone before its askers are told.
    pub idle_seconds: NonZeroU32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            send_printed: true,
            nudge: true,
            tell_asker: true,
            relink: false,
            idle_seconds: const { NonZeroU32::new(60).unwrap() },
        }
    }
}

/// What has just happened to a request or to its receiver.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Trigger {
    /// The receiver has been idle for `idle_seconds`. This comes once for each spell of idleness.
    ReceiverIdle,
    /// The receiver's agent left `idle_seconds` ago. It may be back by now.
    ReceiverLeft,
    /// The receiver's turn failed for this reason, which holds the request up. This comes once.
    TurnFailed(WaitReason),
    /// The request [is lost](is_lost), and no `--wait` has said so to its asker.
    Lost,
}

/// What the rules may know of a request.
#[derive(Clone, Debug)]
pub struct Facts {
    /// The request, without its text.
    pub request: Message,
    /// The receiver's address.
    pub receiver: String,
    /// The state of the reply that is on its way, if there is one.
    pub reply: Option<State>,
    /// The asker is a terminal with an agent in it, and so can be told things.
    pub asker_has_agent: bool,
    /// The asker's own `--wait` is still running.
    pub asker_is_waiting: bool,
    /// The asker has been told that no answer will come.
    pub asker_was_told: bool,
    /// The receiver is still away, or has come back as somebody whom the person has not relinked.
    pub receiver_is_cut_off: bool,
    /// The receiver has asked somebody else since, and may need that answer for its own.
    pub receiver_awaits_peer: bool,
    /// The request is delivered, and nothing would keep the receiver from answering it.
    pub can_be_nudged: bool,
    pub was_nudged: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    /// Remind the receiver of the request.
    Nudge,
    /// Send the asker a note with these words.
    TellAsker(Notice, String),
}

pub fn decide(settings: &Settings, trigger: &Trigger, facts: &Facts) -> Option<Action> {
    let (id, receiver) = (facts.request.id, &facts.receiver);
    let may_tell = settings.tell_asker && facts.asker_has_agent;
    match trigger {
        Trigger::ReceiverIdle => {
            let is_forgotten = facts.can_be_nudged && !facts.was_nudged && !facts.receiver_awaits_peer;
            (settings.nudge && is_forgotten).then_some(Action::Nudge)
        }
        Trigger::ReceiverLeft => {
            let is_stranded =
                matches!(facts.reply, None | Some(State::Queued(WaitReason::Quarantined { .. })));
            (may_tell && !facts.asker_was_told && facts.receiver_is_cut_off && is_stranded)
                .then(|| Action::TellAsker(Notice::Unanswered(id), notice::receiver_left(id, receiver)))
        }
        Trigger::TurnFailed(reason) => (may_tell && !facts.asker_is_waiting)
            .then(|| Action::TellAsker(Notice::Failed(id), notice::turn_failed(id, receiver, reason))),
        Trigger::Lost => {
            let words = notice::never_answered(id, receiver, facts.request.reason()?);
            (may_tell && !facts.asker_was_told).then_some(Action::TellAsker(Notice::Unanswered(id), words))
        }
    }
}

/// It is a request that has ended for good, and its asker had no hand in that.
pub fn is_lost(message: &Message) -> bool {
    use CancelReason::{LinkRemoved, TerminalChanged, TerminalGone};
    let has_ended = match &message.state {
        State::Cancelled(reason) => matches!(reason, LinkRemoved | TerminalChanged | TerminalGone { .. }),
        State::Failed(_) => true,
        _ => matches!(message.closed, Some(CloseReason::TerminalGone { .. })),
    };
    message.kind == Kind::Request && has_ended
}

/// Says when an agent has been idle, or away, for long enough.
#[derive(Default)]
pub struct Timers {
    /// Since when each agent has been idle. `None` once its timer has gone off.
    idle_since: BTreeMap<TerminalId, Option<Time>>,
    left_at: BTreeMap<TerminalId, Time>,
}

impl Timers {
    pub fn reset_idle_timer(&mut self, terminal: TerminalId) {
        self.idle_since.remove(&terminal);
    }

    pub fn agent_left(&mut self, terminal: TerminalId, now: Time) {
        self.reset_idle_timer(terminal);
        self.left_at.insert(terminal, now);
    }

    /// Returns the timers that have gone off. `idle` lists the agents that are idle now.
    pub fn poll(
        &mut self,
        settings: &Settings,
        idle: &[TerminalId],
        now: Time,
    ) -> Vec<(TerminalId, Trigger)> {
        let is_due = |since: Time| since + Duration::from_secs(settings.idle_seconds.get().into()) <= now;
        let mut due = Vec::new();
        for &terminal in idle {
            let since = self.idle_since.entry(terminal).or_insert(Some(now));
            // With nudges off it stays due, so that turning them on finds those who are idle already.
            if settings.nudge && since.take_if(|since| is_due(*since)).is_some() {
                due.push((terminal, Trigger::ReceiverIdle));
            }
        }
        let left = self.left_at.extract_if(.., |_, since| is_due(*since));
        due.extend(left.map(|(terminal, _)| (terminal, Trigger::ReceiverLeft)));
        due
    }
}
