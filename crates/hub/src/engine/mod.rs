//! The one thread that owns the ledger and applies the rules.
//!
//! It takes whatever inputs have gathered, handles them in one transaction, commits, and only then
//! lets out their effects. So a receipt or a paste always follows the write that records it, and
//! many of them share one flush to disk.

mod activity;
mod approvals;
mod board;
mod caller;
mod commands;
mod composing;
mod files;
mod history;
mod hosts;
mod inbox;
mod launchers;
mod links;
mod lookouts;
mod messages;
mod needs;
mod notices;
mod orchestrations;
mod phone;
mod projects;
mod recovery;
mod retention;
mod seat;
mod sending;
mod site;
mod team;
mod terminals;
mod views;
mod waiting;
mod workspace;

use std::collections::{BTreeMap, HashSet};
use std::io;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use futures_util::future::BoxFuture;
use tieline_core::courier::Time;
use tieline_core::{Code, Id, Party, Refusal, TerminalId};
use tokio::sync::mpsc::UnboundedSender;

use self::files::Files;
use self::inbox::Question;
pub use self::inbox::{Inbox, Input, Origin, Responder};
use self::orchestrations::Orchestrations;
use self::phone::Phone;
pub use self::phone::Visitor;
use self::recovery::Autopilot;
use self::seat::Seat;
use self::site::Site;
use self::waiting::Waiter;
use self::workspace::Audience;
use crate::Home;
use crate::api::Response;
use crate::hosts::Host;
use crate::ledger::{self, Kept, Ledger};
use crate::machine::{Local, Order};
use crate::spool::Spools;

/// Bounds how long the first input of a transaction waits for its effects.
const BATCH_LIMIT: usize = 256;
/// The engine wakes this often anyway, to check the person's files.
const CHORE_INTERVAL: Duration = Duration::from_millis(900);

enum Effect {
    /// `is_new` if the command itself is part of the transaction in hand.
    Respond {
        responder: Responder,
        response: Response,
        is_new: bool,
    },
    Order(UnboundedSender<Order>, Order),
    /// Work that waits for programs or files, which the engine never does.
    Spawn(BoxFuture<'static, ()>),
    /// Asked only now, so that its answer tells of nothing that a crash could undo.
    Ask(Question),
}

/// Why a command ended early. A refusal comes before any change.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(transparent)]
    Ledger(#[from] rusqlite::Error),
}

type Outcome<T> = Result<T, Failure>;

pub struct Engine {
    home: Home,
    ledger: Ledger,
    files: Files,
    inputs: mpsc::Receiver<Input>,
    inbox: Inbox,
    local: Arc<Local>,
    hosts: BTreeMap<String, Host>,
    /// The open terminals.
    seats: BTreeMap<TerminalId, Seat>,
    /// Calls that came before every keeper had been heard, when no caller can be placed.
    early_calls: Option<Vec<Input>>,
    waiters: Vec<Waiter>,
    /// Whose messages or terminal changed since the waiters were last served.
    touched: HashSet<Party>,
    effects: Vec<Effect>,
    site: Site,
    phone: Phone,
    audience: Audience,
    orchestrations: Orchestrations,
    autopilot: Autopilot,
    /// When to look again for terminals that are gone for good.
    next_sweep: Time,
    next_chores: Time,
    began: Instant,
    stopping: bool,
}

impl Engine {
    pub fn new(home: Home, ledger: Ledger) -> io::Result<(Self, Inbox)> {
        let (sender, inputs) = mpsc::channel();
        let inbox = Inbox::new(home.clone(), sender);
        let last_good: Option<String> = ledger.kept(Kept::GoodSettings).map_err(io::Error::other)?;
        let (spools, collector) = Spools::new(home.clone())?;
        tokio::spawn(collector.run(inbox.clone()));
        let (files, local) = Files::new(&home, spools, &last_good.unwrap_or_default());
        let engine = Self {
            files,
            local,
            hosts: BTreeMap::new(),
            home,
            ledger,
            inputs,
            inbox: inbox.clone(),
            seats: BTreeMap::new(),
            early_calls: Some(Vec::new()),
            waiters: Vec::new(),
            touched: HashSet::new(),
            effects: Vec::new(),
            site: Site::default(),
            phone: Phone::default(),
            audience: Audience::default(),
            orchestrations: Orchestrations::default(),
            autopilot: Autopilot::default(),
            next_sweep: Time::ZERO,
            next_chores: Time::ZERO,
            began: Instant::now(),
            stopping: false,
        };
        tokio::spawn(retention::keep_sweeping(inbox.clone()));
        Ok((engine, inbox))
    }

    /// After a failed write, memory is ahead of the ledger. So the hub ends, and the next one
    /// starts from what is on disk, as after any crash.
    pub fn run(mut self) {
        let Err(error) = self.work() else { return };
        tracing::error!(%error, "the ledger failed");
        // Only commands that were undone are refused. An earlier one stands, and its client asks again.
        let refusal = self.ledger_failure(&error);
        let answered = self.effects.into_iter().filter_map(|effect| match effect {
            Effect::Respond { responder, is_new: true, .. } => Some(responder),
            _ => None,
        });
        let waiting = self.waiters.into_iter().filter(|waiter| waiter.is_new).map(|waiter| waiter.responder);
        let unheard = self.early_calls.into_iter().flatten().chain(self.inputs.try_iter());
        let unheard = unheard.filter_map(|input| match input {
            Input::Call { responder, .. } | Input::Errand { responder, .. } => Some(responder),
            _ => None,
        });
        for responder in answered.chain(waiting).chain(unheard) {
            responder.send(refusal.clone().into()).ok();
        }
    }

    fn ledger_failure(&self, error: &rusqlite::Error) -> Refusal {
        let cause = format!("The ledger {} cannot be used: {error}.", self.home.ledger().display());
        Refusal::new(Code::Ledger, cause, "Nothing was changed. Mend that, and try again.")
    }

    fn work(&mut self) -> ledger::Result<()> {
        self.transact(Self::adopt_keepers)?;
        self.resume_site()?;
        while !self.stopping {
            let first = self.inputs.recv_timeout(self.deadline().saturating_sub(self.now())).ok();
            let batch: Vec<Input> =
                first.into_iter().chain(self.inputs.try_iter().take(BATCH_LIMIT)).collect();
            self.transact(|engine| {
                batch.into_iter().try_for_each(|input| engine.take(input))?;
                engine.tick()
            })?;
            self.orchestrations.follow(&self.seats, self.now());
            self.publish_if_due()?;
        }
        Ok(())
    }

    fn transact(&mut self, changes: impl FnOnce(&mut Self) -> ledger::Result<()>) -> ledger::Result<()> {
        self.ledger.begin()?;
        self.files.are_current = false;
        changes(self)?;
        self.serve_waiters()?;
        self.tell_askers_of_losses()?;
        self.ledger.commit()?;
        self.waiters.iter_mut().for_each(|waiter| waiter.is_new = false);
        // A client or a keeper that has gone is no concern of the others.
        for effect in std::mem::take(&mut self.effects) {
            match effect {
                Effect::Respond { responder, response, .. } => drop(responder.send(response)),
                Effect::Order(lookout, order) => drop(lookout.send(order)),
                Effect::Spawn(task) => drop(tokio::spawn(task)),
                Effect::Ask(question) => question(self),
            }
        }
        Ok(())
    }

    fn take(&mut self, input: Input) -> ledger::Result<()> {
        match (input, &mut self.early_calls) {
            (call @ (Input::Call { .. } | Input::Errand { .. }), Some(early)) => early.push(call),
            (Input::Call { origin, command, responder }, None) => self.call(origin, command, responder)?,
            (Input::News { terminal, generation, news }, _) => self.hear(terminal, generation, news)?,
            (Input::Errand { errand, responder }, _) => {
                let outcome = errand(self).map(|answer| (Party::Person, answer));
                self.respond(outcome, responder)?;
            }
            (Input::Question(question), _) => self.effects.push(Effect::Ask(question)),
            (Input::Stop, _) => self.stopping = true,
        }
        Ok(())
    }

    fn tick(&mut self) -> ledger::Result<()> {
        let now = self.now();
        if self.has_adopted() {
            for call in self.early_calls.take().into_iter().flatten() {
                self.take(call)?;
            }
        }
        if self.next_chores <= now && self.early_calls.is_none() {
            self.next_chores = now + CHORE_INTERVAL;
            self.retire_the_long_closed()?;
            self.fly()?;
            self.push_news()?;
        }
        if self.files.next_check <= now {
            self.follow_files()?;
            // Nobody could reach this hub again, and its lock would keep the next one out.
            self.stopping |= !self.home.hub_socket().exists();
        }
        let is_due = |seat: &&Seat| seat.deadline().is_some_and(|deadline| deadline <= now);
        for terminal in self.seats.values().filter(is_due).map(Seat::id).collect::<Vec<_>>() {
            self.drive(terminal, |courier, now| courier.tick(now))?;
        }
        self.close_unstarted()
    }

    fn deadline(&self) -> Time {
        let seats = self.seats.values().filter_map(Seat::deadline).chain(self.audience.deadline());
        seats.chain(self.waiters.iter().map(|waiter| waiter.until)).fold(self.files.next_check, Time::min)
    }

    fn now(&self) -> Time {
        self.began.elapsed()
    }
}

fn unix_millis() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}

fn fresh_id<const PREFIX: char, T>(
    find: impl Fn(Id<PREFIX>) -> ledger::Result<Option<T>>,
) -> ledger::Result<Id<PREFIX>> {
    loop {
        let id = Id::from_bits(rand::random());
        if find(id)?.is_none() {
            return Ok(id);
        }
    }
}
