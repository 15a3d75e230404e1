//! Which projects have agents talking right now, for the auto layout.

use std::collections::HashMap;
use std::time::Duration;

use tieline_core::courier::Time;
use tieline_core::layout::{Layout, Orchestration};
use tieline_core::{Kind, MessageId, Need, State, TerminalId, WaitReason};

use crate::Context;
use crate::delivery::Delivery;
use crate::event::Event;

/// Following more exchanges than this after every transaction would be much of the engine's work.
const MANY: usize = 16;
const PAUSE_AMONG_MANY: Duration = Duration::from_millis(50);

#[derive(Default)]
pub struct AutoLayout {
    /// Oldest first.
    exchanges: Vec<Exchange>,
    by_project: HashMap<String, Orchestration>,
    rests_until: Time,
}

/// A message between two terminals that is on its way, or that its receiver is working on.
struct Exchange {
    message: MessageId,
    /// The asker comes first.
    ends: [TerminalId; 2],
    receiver: TerminalId,
    phase: Phase,
}

#[derive(PartialEq)]
enum Phase {
    Travelling,
    WorkedOn,
    /// It counts once more, so that even the quickest exchange is shown.
    Over,
}

impl AutoLayout {
    pub fn on_event(&mut self, event: &Event) {
        let Event::MessageChanged(message) = event else { return };
        let (Some(sender), Some(receiver)) = (message.from.terminal().or(message.via), message.to.terminal())
        else {
            return;
        };
        let phase = match &message.state {
            // What waits for the person may wait for days.
            state if Need::of_message(state).is_some() || state.is_held() => None,
            // The next look tells whether it moves.
            State::Queued(WaitReason::InLine) => return,
            State::Queued(WaitReason::Working | WaitReason::Starting) | State::Delivering(_) => {
                Some(Phase::Travelling)
            }
            State::Queued(_) => None,
            State::Delivered(_) | State::Answered(_) if message.kind != Kind::Note => Some(Phase::WorkedOn),
            _ => Some(Phase::Over),
        };
        match (self.exchanges.iter().position(|exchange| exchange.message == message.id), phase) {
            (Some(index), Some(phase)) => self.exchanges[index].phase = phase,
            (Some(index), None) => drop(self.exchanges.remove(index)),
            (None, Some(phase @ Phase::Travelling)) if sender != receiver => {
                let ends = if message.reply_to.is_some() { [receiver, sender] } else { [sender, receiver] };
                self.exchanges.push(Exchange { message: message.id, ends, receiver, phase });
            }
            (None, _) => {}
        }
    }

    pub fn tick(&mut self, cx: &Context, delivery: &Delivery) {
        let now = cx.now();
        if now < self.rests_until {
            return;
        }
        let mut live: HashMap<&str, Vec<TerminalId>> = HashMap::new();
        for Exchange { ends, .. } in &self.exchanges {
            for open in ends.iter().filter_map(|&end| cx.terminals.get(end)) {
                live.entry(&open.record.project_folder).or_default().extend(ends);
            }
        }
        for (folder, participants) in &live {
            self.by_project.entry((*folder).to_owned()).or_default().goes_on(participants, now);
        }
        self.by_project.retain(|_, orchestration| !orchestration.is_over(now));
        self.exchanges.retain(|exchange| match exchange.phase {
            Phase::Travelling => true,
            Phase::WorkedOn => delivery.courier(exchange.receiver).is_engaged(now),
            Phase::Over => false,
        });
        if self.exchanges.len() > MANY {
            self.rests_until = now + PAUSE_AMONG_MANY;
        }
    }

    pub fn overrule(&mut self, folder: &str) {
        self.by_project.get_mut(folder).into_iter().for_each(Orchestration::overrule);
    }

    pub fn layout(&self, folder: &str) -> Option<Layout> {
        self.by_project.get(folder)?.layout()
    }
}
