//! What every part is given. With `&Context` it can only read.

use std::collections::VecDeque;
use std::sync::Arc;

use tieline_agents::{Contract, Contracts};
use tieline_core::Id;
use tieline_core::courier::Time;
use tieline_protocol::settings::Settings;

use crate::config::Config;
use crate::event::Event;
use crate::hosts::Hosts;
use crate::ledger::{self, Ledger};
use crate::machine::{Clock, Effect, Machine};
use crate::terminals::Terminals;

pub struct Context {
    pub ledger: Ledger,
    pub config: Config,
    pub hosts: Hosts,
    pub terminals: Terminals,
    pub machine: Box<dyn Machine>,
    /// Nothing can be committed, so nothing may be done that needs a record.
    pub is_disk_full: bool,
    /// The transaction in hand is worth the room that is kept for a full disk.
    pub must_be_stored: bool,
    /// Where the command in hand was run, if that is known.
    pub callers_folder: Option<String>,
    /// The process of the command in hand, if it called by the socket.
    pub callers_pid: Option<u32>,
    clock: Box<dyn Clock>,
    events: VecDeque<Event>,
    effects: Vec<Effect>,
}

impl Context {
    pub fn new(ledger: Ledger, mut machine: Box<dyn Machine>, clock: Box<dyn Clock>) -> ledger::Result<Self> {
        Ok(Self {
            config: Config::new(&ledger, machine.contracts().0)?,
            hosts: Hosts::default(),
            terminals: Terminals::default(),
            is_disk_full: false,
            must_be_stored: false,
            callers_folder: None,
            callers_pid: None,
            events: VecDeque::new(),
            effects: Vec::new(),
            ledger,
            machine,
            clock,
        })
    }

    pub fn now(&self) -> Time {
        self.clock.now()
    }

    pub fn unix_millis(&self) -> i64 {
        self.clock.unix_millis()
    }

    pub fn settings(&self) -> &Settings {
        self.config.settings()
    }

    pub fn contracts(&self) -> &Contracts {
        self.config.contracts()
    }

    pub fn contract(&self, kind: Option<&str>) -> Option<&Arc<Contract>> {
        self.contracts().get(kind?)
    }

    pub fn emit(&mut self, event: Event) {
        self.events.push_back(event);
    }

    pub fn next_event(&mut self) -> Option<Event> {
        self.events.pop_front()
    }

    pub fn after_commit(&mut self, effect: Effect) {
        self.effects.push(effect);
    }

    pub fn count_effects(&self) -> usize {
        self.effects.len()
    }

    /// For changes that were undone: drops their events, and all but the first `effects`.
    pub fn discard_since(&mut self, effects: usize) {
        self.events.clear();
        self.effects.truncate(effects);
    }

    /// For when every courier starts over, and what they wanted typed must not be.
    pub fn discard_commands(&mut self) {
        self.effects.retain(|effect| !matches!(effect, Effect::Command(..)));
    }

    pub fn perform_effects(&mut self) {
        for effect in self.effects.drain(..) {
            self.machine.perform(effect);
        }
    }

    /// An id under which `find` finds nothing.
    pub fn fresh_id<const PREFIX: char, T>(
        &self,
        find: impl Fn(&Ledger, Id<PREFIX>) -> ledger::Result<Option<T>>,
    ) -> ledger::Result<Id<PREFIX>> {
        loop {
            let id = Id::from_bits(rand::random());
            if find(&self.ledger, id)?.is_none() {
                return Ok(id);
            }
        }
    }
}
