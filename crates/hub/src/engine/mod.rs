//! The one thread that owns the ledger and applies the rules.
//!
//! It takes whatever inputs have gathered, handles them in one transaction, commits, and only then
//! lets out their effects. So a receipt or a paste always follows the write that records it, and
//! many of them share one flush to disk.

mod activity;
mod approvals;
mod board;
mod budget;
mod caller;
mod commands;
mod composing;
mod files;
mod history;
mod hosts;
mod inbox;
mod launchers;
mod links;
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
mod strays;
mod team;
mod terminals;
mod transactions;
mod views;
mod waiting;
mod watchers;
mod workspace;

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::io;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use futures_util::future::BoxFuture;
use tieline_core::courier::Time;
use tieline_core::{Id, Party, Refusal, TerminalId};
use tokio::sync::mpsc::UnboundedSender;

use self::files::Files;
use self::inbox::Question;
pub use self::inbox::{Inbox, Input, Origin, Responder};
use self::orchestrations::Orchestrations;
pub use self::phone::DeviceSession;
use self::phone::Phone;
use self::recovery::Autopilot;
use self::seat::Seat;
use self::site::Site;
use self::transactions::Disk;
use self::waiting::Waiter;
use self::workspace::Audience;
use crate::Home;
use crate::api::Response;
use crate::hosts::Host;
use crate::ledger::{self, Kept, Ledger};
use crate::machine::{Local, WatchCommand};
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
    /// A response that rests on no write of its own, and so stands if the transaction fails.
    Tell {
        responder: Responder,
        response: Response,
    },
    WatchCommand(UnboundedSender<WatchCommand>, WatchCommand),
    /// Work that waits for programs or files, which the engine never does.
    Spawn(BoxFuture<'static, ()>),
    /// Asked only now, so that its answer tells of nothing that a crash could undo.
    Ask(Question),
}

/// Why a command ended early.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(transparent)]
    Ledger(#[from] ledger::Error),
}

type Outcome<T> = Result<T, Failure>;

pub struct Engine {
    home: Home,
    ledger: Ledger,
    files: Files,
    inputs: mpsc::Receiver<Input>,
    /// What has been received, and has yet to be handled.
    batch: VecDeque<Input>,
    disk: Disk,
    inbox: Inbox,
    local: Arc<Local>,
    hosts: BTreeMap<String, Host>,
    /// The open terminals.
    seats: BTreeMap<TerminalId, Seat>,
    /// Calls that came before every keeper had been heard, when no caller can be placed.
    early_calls: Option<Vec<Input>>,
    /// When calls no longer wait for the keepers that have not been heard.
    adoption_ends: Time,
    /// How many have been posted, which numbers them.
    watchers: u64,
    /// In bytes. Files may have been deleted since, and it is `None` until it is first needed.
    size_of_artifacts: Option<u64>,
    strays: Vec<std::path::PathBuf>,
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
    /// Those that the hub before was about to start.
    has_started_helpers: bool,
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
            adoption_ends: Time::ZERO,
            watchers: 0,
            size_of_artifacts: None,
            batch: VecDeque::new(),
            disk: Disk::default(),
            strays: Vec::new(),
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
            has_started_helpers: false,
            stopping: false,
        };
        tokio::spawn(retention::keep_sweeping(inbox.clone()));
        Ok((engine, inbox))
    }

    /// Returns once it is stopped, or its ledger is of no more use.
    pub fn run(mut self) {
        let Err(error) = self.work() else { return };
        tracing::error!(%error, "the hub cannot go on");
        let refusal = self.ledger_failure(&error);
        self.refuse_what_was_undone(&refusal);
        for input in self.early_calls.into_iter().flatten().chain(self.batch).chain(self.inputs.try_iter()) {
            if let Input::Call { responder, .. } | Input::Job { responder, .. } = input {
                responder.send(refusal.clone().into()).ok();
            }
        }
    }

    fn work(&mut self) -> ledger::Result<()> {
        self.transact(Self::adopt_keepers)?;
        self.strays = self.find_strays();
        self.transact(Self::resume_site)?;
        while !self.stopping {
            if self.batch.is_empty() {
                let first = self.inputs.recv_timeout(self.deadline().saturating_sub(self.now())).ok();
                self.batch.extend(first.into_iter().chain(self.inputs.try_iter().take(BATCH_LIMIT)));
            }
            self.transact(|engine| {
                engine.take_batch()?;
                engine.tick()
            })?;
            self.orchestrations.follow(&self.seats, self.now());
            if let Err(error) = self.publish_if_due() {
                tracing::error!(%error, "cannot bring the pages up to date");
            }
        }
        Ok(())
    }

    fn take_batch(&mut self) -> ledger::Result<()> {
        while let Some(input) = self.batch.pop_front() {
            self.take(input)?;
        }
        Ok(())
    }

    fn take(&mut self, input: Input) -> ledger::Result<()> {
        match (input, &mut self.early_calls) {
            (call @ (Input::Call { .. } | Input::Job { .. }), Some(early)) => early.push(call),
            (Input::Call { origin, command, responder }, None) => {
                self.answer_with(responder, |engine| engine.carry_out(&origin, command))?
            }
            (Input::WatchEvent { terminal, watcher, news }, _) => self.hear(terminal, watcher, news)?,
            (Input::Job { job, responder }, _) => {
                self.answer_with(responder, |engine| Ok((Party::Person, job(engine)?)))?
            }
            (Input::Question(question), _) => self.effects.push(Effect::Ask(question)),
            (Input::Stop, _) => self.stopping = true,
        }
        Ok(())
    }

    fn tick(&mut self) -> ledger::Result<()> {
        let now = self.now();
        if self.has_adopted() {
            self.batch.extend(self.early_calls.take().into_iter().flatten());
            self.take_batch()?;
        }
        if self.next_chores <= now && self.early_calls.is_none() {
            self.next_chores = now + CHORE_INTERVAL;
            self.retire_the_long_closed()?;
            self.fly()?;
            self.push_news()?;
            self.store_used_tokens()?;
            if self.audience.is_present() {
                self.search_for_agents();
            }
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
