//! Autopilot's rules: what Tieline does by itself about a request that is not being answered.
//!
//! The engine reports a [`Trigger`] with the [`Facts`] of one request, and carries out each [`Action`] that
//! [`decide`] returns. Two more switches are not about one request: `send_printed`, whose rule is in
//! [`crate::printed`], and `relink`, whose rule is [`crate::Link::is_as_before`].

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::courier::Time;
use crate::{
    CancelReason, CloseReason, Kind, Message, MessageId, Notice, State, TerminalId, WaitReason, notice,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// A turn's final message is sent as the answer that its agent did not send.
    pub send_printed: bool,
    /// An idle agent is reminded once of a request that it has not answered.
    pub nudge: bool,
    /// An asker is told when its request is lost, or held up by a failed turn.
    pub tell_asker: bool,
    /// A quarantined link is restored if both agents are back in the same conversations.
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
    pub receiver_has_left: bool,
    /// The link has been quarantined for the receiver's sake, and the person has not relinked it.
    pub is_quarantined: bool,
    /// The receiver has asked somebody else since, and may need that answer for its own.
    pub receiver_awaits_peer: bool,
    /// The request is delivered, and nothing keeps the receiver from answering it.
    pub receiver_can_answer: bool,
    /// The notices about the request that are queued or have been delivered, the person's nudges included.
    pub notices: Vec<Notice>,
}

impl Facts {
    /// This is how a rule acts only once, also across a restart of the hub.
    fn has(&self, notice: fn(MessageId) -> Notice) -> bool {
        self.notices.contains(&notice(self.request.id))
    }

    /// `None` if the asker has had that notice, or has no agent to read it.
    fn tell_asker_once(&self, notice: fn(MessageId) -> Notice, words: String) -> Option<Action> {
        (self.asker_has_agent && !self.has(notice)).then(|| Action::TellAsker(notice(self.request.id), words))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    /// Remind the receiver of the request.
    Nudge,
    /// Send the asker a note with these words.
    TellAsker(Notice, String),
}

type Rule = fn(&Settings, &Trigger, &Facts) -> Option<Action>;

const RULES: &[Rule] = &[nudge_idle_receiver, report_departure, report_failed_turn, report_loss];

pub fn decide(settings: &Settings, trigger: &Trigger, facts: &Facts) -> Vec<Action> {
    RULES.iter().filter_map(|rule| rule(settings, trigger, facts)).collect()
}

fn nudge_idle_receiver(settings: &Settings, trigger: &Trigger, facts: &Facts) -> Option<Action> {
    let is_forgotten = facts.receiver_can_answer && !facts.receiver_awaits_peer && !facts.has(Notice::Nudge);
    (settings.nudge && *trigger == Trigger::ReceiverIdle && is_forgotten).then_some(Action::Nudge)
}

fn report_departure(settings: &Settings, trigger: &Trigger, facts: &Facts) -> Option<Action> {
    let is_cut_off = facts.receiver_has_left || facts.is_quarantined;
    let is_stranded = matches!(facts.reply, None | Some(State::Queued(WaitReason::Quarantined { .. })));
    if !(settings.tell_asker && *trigger == Trigger::ReceiverLeft && is_cut_off && is_stranded) {
        return None;
    }
    let words = if facts.receiver_has_left { notice::receiver_left } else { notice::not_relinked };
    facts.tell_asker_once(Notice::Unanswered, words(facts.request.id, &facts.receiver))
}

fn report_failed_turn(settings: &Settings, trigger: &Trigger, facts: &Facts) -> Option<Action> {
    let Trigger::TurnFailed(reason) = trigger else { return None };
    let id = facts.request.id;
    (settings.tell_asker && facts.asker_has_agent && !facts.asker_is_waiting)
        .then(|| Action::TellAsker(Notice::Failed(id), notice::turn_failed(id, &facts.receiver, reason)))
}

fn report_loss(settings: &Settings, trigger: &Trigger, facts: &Facts) -> Option<Action> {
    if !(settings.tell_asker && *trigger == Trigger::Lost) {
        return None;
    }
    let words = notice::never_answered(facts.request.id, &facts.receiver, facts.request.reason()?);
    facts.tell_asker_once(Notice::Unanswered, words)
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

    /// So that a rule which has just been turned on gets a trigger for those who are idle already.
    pub fn reset_all_idle_timers(&mut self) {
        self.idle_since.clear();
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
            if since.take_if(|since| is_due(*since)).is_some() {
                due.push((terminal, Trigger::ReceiverIdle));
            }
        }
        let left = self.left_at.extract_if(.., |_, since| is_due(*since));
        due.extend(left.map(|(terminal, _)| (terminal, Trigger::ReceiverLeft)));
        due
    }
}
