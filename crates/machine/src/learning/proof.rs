//! Proves a contract before it is saved, by delivering a note with the real courier and a watcher of its own.

use std::sync::Arc;
use std::time::Duration;

use tieline_agents::learning::Obstacle;
use tieline_agents::{Contracts, Entry, Role};
use tieline_core::courier::{Action, Courier, Parcel};
use tieline_core::envelope::Wording;
use tieline_core::{
    Clearance, Envelope, Evidence, Kind, Message, MessageId, Notice, Party, Sight, State, UnconfirmedReason,
};
use tieline_protocol::{
    Following, LEARNING_NOTE, LearnTarget, VERBS_NAME, WatchCommand, WatchEvent, WatchSpec,
};
use tieline_terminal::protocol::Request;
use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, timeout_at};

use crate::artifact::Schedule;
use crate::{Home, watcher};

/// The agent is idle, so only a contract that cannot see that makes the note wait.
const WAITING_TIME: Duration = Duration::from_secs(15);
const VIEW_INTERVAL: Duration = Duration::from_millis(5);

pub(super) enum Failure {
    /// The note was submitted.
    NoEvidence,
    /// A sentence says how far the note got.
    Undelivered(String),
}

impl From<Failure> for Obstacle {
    fn from(failure: Failure) -> Self {
        let sentence = match failure {
            Failure::NoEvidence => UnconfirmedReason::NoEvidence.to_string(),
            Failure::Undelivered(sentence) => sentence,
        };
        Self(format!("a note was not delivered by the new rules. {}", sentence.trim_end_matches('.')))
    }
}

pub(super) async fn deliver(
    home: &Home,
    contracts: Contracts,
    target: &LearnTarget,
) -> Result<Evidence, Failure> {
    let (commands, orders) = mpsc::unbounded_channel();
    let (reporter, mut events) = mpsc::unbounded_channel();
    let (contracts, learning) = (watch::Sender::new(Arc::new(contracts)), watch::Sender::default());
    let spec = WatchSpec {
        id: target.terminal,
        generation: target.generation,
        launched_agent: target.launched_agent.clone(),
        seen_agent: None,
        agent_pid: None,
        keeper_pid: None,
        program_pid: None,
        is_closing: false,
    };
    let tell = move |event| drop(reporter.send(event));
    let shared = watcher::Shared {
        home: home.clone(),
        contracts: contracts.subscribe(),
        learning: learning.subscribe(),
        inventories: Schedule::new(home.clone()),
    };
    tokio::spawn(watcher::keep_watch(shared, spec, orders, tell, false));
    let send = |command| drop(commands.send(command));
    send(WatchCommand::Keeper(Request::Watch { interval: VIEW_INTERVAL }));

    let began = Instant::now();
    let (mut courier, mut judged, mut following) = (Courier::default(), 0, None);
    let parcel = note(target);
    let mut state = parcel.state.clone();
    courier.accept(parcel, began.elapsed());
    loop {
        let wanted = courier.awaits_record().map(|awaited| Following { awaited, everything: false });
        if std::mem::replace(&mut following, wanted) != wanted {
            send(WatchCommand::Follow(wanted));
        }
        while let Some(action) = courier.poll_action() {
            match action {
                Action::Record(_, new) => state = new,
                other => WatchCommand::for_action(other, &courier, judged, began.elapsed())
                    .into_iter()
                    .for_each(send),
            }
        }
        match state {
            State::Delivered(evidence) => return Ok(evidence),
            State::Unconfirmed(UnconfirmedReason::NoEvidence) => return Err(Failure::NoEvidence),
            State::Delivering(_) => {}
            State::Queued(_) if began.elapsed() < WAITING_TIME => {}
            other => return Err(Failure::Undelivered(other.sentence())),
        }
        let deadline = began + courier.deadline().unwrap_or(began.elapsed() + WAITING_TIME);
        match timeout_at(deadline, events.recv()).await {
            Err(_) => courier.tick(began.elapsed()),
            Ok(Some(WatchEvent::Seen { sight, judgement, .. })) => {
                judged = judgement;
                // It is the screen's rules that must be proven.
                courier.see(Sight { door: None, ..sight }, began.elapsed());
            }
            Ok(Some(WatchEvent::Recorded(Entry { role: Role::Prompt, text }))) => {
                courier.prompt_recorded(&text, began.elapsed())
            }
            Ok(Some(WatchEvent::Written)) => courier.written(began.elapsed()),
            Ok(Some(WatchEvent::Refused)) => courier.refused(),
            Ok(None | Some(WatchEvent::Unresponsive)) => {
                return Err(Failure::Undelivered("The terminal has closed, or does not answer".to_owned()));
            }
            Ok(Some(_)) => {}
        }
    }
}

fn note(target: &LearnTarget) -> Parcel {
    let (id, to) = (MessageId::from_bits(rand::random()), Party::Terminal(target.terminal));
    let message = Message::new(id, Kind::Note, Party::Person, to, LEARNING_NOTE.to_owned(), 0);
    let message = Message { notice: Some(Notice::Trial), ..message };
    let envelope = Envelope::new(&message, &Wording::new(VERBS_NAME));
    Parcel { id, envelope, state: message.state, clearance: Clearance::Free, typed: false, is_urgent: false }
}
