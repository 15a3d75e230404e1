//! The loop. It handles the inputs that have gathered in one transaction, commits, and only then lets out
//! their effects and answers. So a receipt or a paste always follows the write that records it, and many of
//! them share one flush to disk.

mod inputs;
mod page;
mod reactions;
mod transactions;

use std::collections::VecDeque;
use std::time::Duration;

use tieline_core::courier::Time;

pub use self::inputs::{Call, CallHeader, Handle, Input, Operation};
use self::transactions::Transaction;
use crate::alerts::Alerts;
use crate::autopilot::Autopilot;
use crate::changes::Changes;
use crate::delivery::Delivery;
use crate::devices::Devices;
use crate::layout::AutoLayout;
use crate::ledger::{self, Ledger};
use crate::machine::{Clock, Machine};
use crate::pushes::Pushes;
use crate::retention::Retention;
use crate::views::Views;
use crate::waiters::Waiters;
use crate::workspace::PageLists;
use crate::{Context, config, hosts, recovery, team, terminals, turns};

/// How often the person's files are read, and Autopilot and the pushes look at their timers.
const CHORE_INTERVAL: Duration = Duration::from_secs(1);
/// One frozen keeper must not keep a new hub from answering.
const ADOPTION_DEADLINE: Duration = Duration::from_secs(2);

pub struct Engine {
    pub(crate) cx: Context,
    pub(crate) delivery: Delivery,
    pub(crate) devices: Devices,
    pub(crate) waiters: Waiters,
    pub(crate) pushes: Pushes,
    pub(crate) layout: AutoLayout,
    pub(crate) changes: Changes,
    pub(crate) alerts: Alerts,
    autopilot: Autopilot,
    retention: Retention,
    page_lists: PageLists,

    inputs: VecDeque<Input>,
    transaction: Transaction,
    adoption: Option<Adoption>,
    next_chores: Time,
    is_stopping: bool,
}

/// No caller can be identified until every keeper has been heard, so requests are held that long.
struct Adoption {
    ends_at: Time,
    held: Vec<Input>,
}

impl Engine {
    /// It does nothing until it is [started](Self::start).
    pub fn new(ledger: Ledger, machine: Box<dyn Machine>, clock: Box<dyn Clock>) -> ledger::Result<Self> {
        Ok(Self {
            cx: Context::new(ledger, machine, clock)?,
            delivery: Delivery::default(),
            devices: Devices::default(),
            waiters: Waiters::default(),
            pushes: Pushes::default(),
            layout: AutoLayout::default(),
            changes: Changes::default(),
            alerts: Alerts::default(),
            autopilot: Autopilot::default(),
            retention: Retention::default(),
            page_lists: PageLists::default(),
            inputs: VecDeque::new(),
            transaction: Transaction::default(),
            adoption: None,
            next_chores: Time::ZERO,
            is_stopping: false,
        })
    }

    /// Adopts the terminals that the ledger has as open. This and `run` fail only if the hub cannot go on.
    pub fn start(&mut self) -> ledger::Result<()> {
        self.transact(|engine| {
            engine.load()?;
            terminals::separate_namesakes(&mut engine.cx)?;
            team::start_approved_helpers(&mut engine.cx, &mut engine.delivery)
        })
    }

    /// Handles the inputs, and whatever is due by now. Call it again by [`Self::deadline`].
    pub fn run(&mut self, inputs: impl IntoIterator<Item = Input>) -> ledger::Result<()> {
        self.inputs.extend(inputs);
        self.transact(|engine| {
            engine.take_inputs()?;
            engine.tick()
        })?;
        self.layout.tick(&self.cx, &self.delivery);
        Ok(())
    }

    pub fn deadline(&self) -> Time {
        if !self.inputs.is_empty() {
            return Time::ZERO;
        }
        let sweep = self.may_sweep().then(|| self.retention.deadline());
        let alerts = self.alerts.deadline().filter(|_| self.adoption.is_none());
        let others = [self.delivery.deadline(), self.waiters.deadline(), alerts, sweep];
        others.into_iter().flatten().fold(self.next_chores, Time::min)
    }

    /// The transaction in hand ends every wait, and is the last.
    pub fn stop(&mut self) {
        self.is_stopping = true;
    }

    pub fn is_stopping(&self) -> bool {
        self.is_stopping
    }

    pub(crate) fn views(&self) -> Views<'_> {
        Views::new(&self.cx, &self.delivery)
    }

    pub(crate) fn reload_files(&mut self) -> ledger::Result<()> {
        self.transaction.has_read_files = true;
        config::reload(&mut self.cx)?;
        self.devices.follow_settings(&mut self.cx);
        self.drain_events()
    }

    /// Starts from the ledger, as a new hub does. It is also how memory follows writes that were undone.
    fn load(&mut self) -> ledger::Result<()> {
        let held = self.adoption.take().map(|adoption| adoption.held).unwrap_or_default();
        self.adoption = Some(Adoption { ends_at: self.cx.now() + ADOPTION_DEADLINE, held });
        self.cx.discard_commands();
        self.delivery = Delivery::default();
        self.autopilot = Autopilot::load(&self.cx)?;
        self.page_lists.clear_cache();
        hosts::load(&mut self.cx)?;
        let with_keeper = terminals::load(&mut self.cx)?;
        let running = self.cx.machine.running_at_start();
        recovery::adopt_later_runs(&mut self.cx, &mut self.delivery, None, &running)?;
        for terminal in with_keeper {
            terminals::watch(&mut self.cx, terminal);
        }
        if self.cx.ledger.is_restored_backup()? {
            recovery::distrust_backup(&mut self.cx, &mut self.delivery, &mut self.devices)?;
            crate::autopilot::withhold_final_messages(&mut self.cx)?;
        }
        self.reload_files()
    }

    fn take_inputs(&mut self) -> ledger::Result<()> {
        while let Some(input) = self.inputs.pop_front() {
            self.cx.ledger.set_time(self.cx.unix_millis());
            match (input, &mut self.adoption) {
                (request @ Input::Request(_), Some(adoption)) => adoption.held.push(request),
                (Input::Request(request), None) => request.run(self)?,
                (Input::Watch { terminal, watcher, event }, _) => {
                    self.on_watch_event(terminal, watcher, *event)?
                }
                (Input::Stop, _) => self.stop(),
            }
        }
        Ok(())
    }

    fn tick(&mut self) -> ledger::Result<()> {
        let now = self.cx.now();
        if let Some(adoption) =
            self.adoption.take_if(|it| it.ends_at < now || self.cx.terminals.have_all_been_heard())
        {
            self.inputs.extend(adoption.held);
            self.take_inputs()?;
        }
        if self.next_chores <= now {
            self.next_chores = now + CHORE_INTERVAL;
            self.do_chores()?;
        }
        self.delivery.tick(&mut self.cx)
    }

    fn do_chores(&mut self) -> ledger::Result<()> {
        self.reload_files()?;
        for terminal in terminals::never_started(&mut self.cx) {
            // Its program may run all the same. The watcher adopts it, or reports it gone.
            terminals::watch(&mut self.cx, terminal);
        }
        if self.adoption.is_none() {
            turns::tick(&mut self.cx, &self.delivery);
            self.autopilot.tick(&mut self.cx, &mut self.delivery, &self.waiters)?;
            if let Some(url) = self.devices.url() {
                self.pushes.tick(&mut self.cx, &self.delivery, url)?;
            }
        }
        Ok(())
    }

    /// The last steps of every transaction.
    fn finish(&mut self) -> ledger::Result<()> {
        self.drain_events()?;
        let answers = self.waiters.serve(&mut self.cx, &mut self.delivery, self.is_stopping)?;
        self.transaction.late_answers.extend(answers);
        self.drain_events()?;
        // Whoever still waits now waits for something open, which a sweep leaves alone.
        if self.may_sweep() && self.retention.deadline() <= self.cx.now() {
            // A batch that fails ends only its sweep.
            self.atomically(|engine| {
                Ok(engine.retention.run_batch(&mut engine.cx, &mut engine.delivery)?)
            })?
            .ok();
        }
        self.autopilot.report_losses(&mut self.cx, &mut self.delivery, &self.waiters)?;
        self.drain_events()?;
        self.tell_followers()
    }

    /// Until every keeper has been heard, nobody knows what is new.
    fn tell_followers(&mut self) -> ledger::Result<()> {
        if self.adoption.is_some() {
            return Ok(());
        }
        let Self { cx, delivery, changes, alerts, transaction, .. } = self;
        transaction.late_answers.extend(changes.serve(cx, delivery)?);
        let due = alerts.collect(cx, Views::new(cx, delivery), changes.revision());
        transaction.late_answers.extend(alerts.announce(cx, due));
        Ok(())
    }

    fn may_sweep(&self) -> bool {
        self.adoption.is_none() && !self.cx.is_disk_full
    }
}
