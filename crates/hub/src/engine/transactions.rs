//! What is undone when a command is refused or the ledger fails, and how the hub goes on with a full disk.
//!
//! With no room, the transaction stays open and its changes stay in memory. Only what needs no record is
//! done meanwhile, so that the person can reach the agents with which they will make room.

use std::time::Duration;

use tieline_core::courier::Time;
use tieline_core::{Code, Refusal};

use super::{Effect, Engine, Failure, Input, Outcome};
use crate::ledger;

/// Between two tries at a disk that was full.
const ROOM_CHECK: Duration = Duration::from_secs(2);
/// A hub whose ledger keeps failing for another cause than room ends after this many failures, each within
/// that time of the one before.
const MOST_FAILURES: u32 = 3;
const FAILURES_FORGOTTEN: Duration = Duration::from_secs(10);

#[derive(Default)]
pub(super) struct Disk {
    is_full: bool,
    next_check: Time,
    failures: u32,
    failed_at: Time,
}

impl Disk {
    pub fn is_full(&self) -> bool {
        self.is_full
    }
}

impl Engine {
    /// Fails only if the hub cannot go on.
    pub(super) fn transact(
        &mut self,
        changes: impl FnOnce(&mut Self) -> ledger::Result<()>,
    ) -> ledger::Result<()> {
        let mut outcome = self.try_transaction(changes);
        while let Err(error) = outcome {
            self.undo(error)?;
            outcome = self.try_transaction(Self::adopt_keepers);
        }
        Ok(())
    }

    fn try_transaction(
        &mut self,
        changes: impl FnOnce(&mut Self) -> ledger::Result<()>,
    ) -> ledger::Result<()> {
        self.begin()?;
        self.files.are_current = false;
        changes(self)?;
        self.serve_waiters()?;
        self.tell_askers_of_losses()?;
        if !self.disk.is_full {
            self.ledger.commit()?;
        }
        self.waiters.iter_mut().for_each(|waiter| waiter.is_new = false);
        // A client or a keeper that has gone is no concern of the others.
        for effect in std::mem::take(&mut self.effects) {
            match effect {
                Effect::Respond { responder, response, .. } | Effect::Tell { responder, response } => {
                    drop(responder.send(response))
                }
                Effect::WatchCommand(watcher, order) => drop(watcher.send(order)),
                Effect::Spawn(task) => drop(tokio::spawn(task)),
                Effect::Ask(question) => question(self),
            }
        }
        Ok(())
    }

    fn begin(&mut self) -> ledger::Result<()> {
        let was_full = self.disk.is_full;
        if !was_full {
            self.disk.is_full = self.home.is_nearly_full();
        } else if self.ledger.is_in_transaction() && self.is_worth_trying_the_disk() {
            self.ledger.commit()?;
            self.ledger.try_writing()?;
            self.disk.is_full = false;
        }
        if !self.ledger.is_in_transaction() {
            self.ledger.begin(self.disk.is_full)?;
        }
        if self.disk.is_full != was_full {
            tracing::warn!(is_full = self.disk.is_full, "the room on the ledger's disk has changed");
            // Each courier learns of it as it is driven.
            for id in self.seats.keys().copied().collect::<Vec<_>>() {
                self.drive(id, |_, _| ())?;
            }
        }
        Ok(())
    }

    fn is_worth_trying_the_disk(&mut self) -> bool {
        let needs_room = |input: &Input| match input {
            Input::Call { command, .. } => !command.works_on_a_full_disk(),
            _ => false,
        };
        if self.now() < self.disk.next_check && !self.batch.iter().any(needs_room) {
            return false;
        }
        self.disk.next_check = self.now() + ROOM_CHECK;
        !self.home.is_nearly_full()
    }

    /// Gives up the transaction in hand. Memory is then ahead of the ledger, until the keepers are adopted again.
    fn undo(&mut self, error: ledger::Error) -> ledger::Result<()> {
        tracing::error!(%error, "the ledger failed");
        self.refuse_what_was_undone(&self.ledger_failure(&error));
        self.ledger.roll_back()?;
        let (now, disk) = (self.now(), &mut self.disk);
        disk.failures = if now < disk.failed_at + FAILURES_FORGOTTEN { disk.failures + 1 } else { 1 };
        disk.failed_at = now;
        // There may be room for all but the one large message that has just failed.
        let has_failed_to_write = |error: ledger::Error| error.is_failed_write();
        let may_fit_less = !disk.is_full && disk.failures <= MOST_FAILURES;
        let is_lack_of_room = error.is_failed_write() && !self.ledger_is_unreadable();
        if !is_lack_of_room {
            return if self.disk.failures > MOST_FAILURES { Err(error) } else { Ok(()) };
        }
        self.disk.is_full = !may_fit_less || self.ledger.try_writing().is_err_and(has_failed_to_write);
        self.disk.next_check = now + ROOM_CHECK;
        Ok(())
    }

    /// SQLite reports a disk that fails to read as it does one that fails to write.
    fn ledger_is_unreadable(&self) -> bool {
        self.ledger.terminals().is_err()
    }

    /// An earlier command stands, and its client asks again.
    pub(super) fn refuse_what_was_undone(&mut self, refusal: &Refusal) {
        for effect in std::mem::take(&mut self.effects) {
            match effect {
                Effect::Respond { responder, is_new: true, .. } => {
                    drop(responder.send(refusal.clone().into()))
                }
                Effect::Tell { responder, response } => drop(responder.send(response)),
                Effect::Ask(question) => self.batch.push_back(Input::Question(question)),
                Effect::Respond { .. } | Effect::WatchCommand(..) | Effect::Spawn(_) => {}
            }
        }
        for waiter in self.waiters.extract_if(.., |waiter| waiter.is_new) {
            waiter.responder.send(refusal.clone().into()).ok();
        }
    }

    /// Whatever `command` changed is undone if it fails. An error that comes out ends the whole transaction.
    pub(super) fn atomically<T>(
        &mut self,
        command: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> ledger::Result<Result<T, Refusal>> {
        let (changes, effects) = (self.ledger.changes(), self.effects.len());
        self.ledger.set_savepoint()?;
        let refusal = match command(self) {
            Ok(done) => return self.ledger.release_savepoint().map(|()| Ok(done)),
            Err(Failure::Refused(refusal)) => refusal,
            Err(Failure::Ledger(error)) if error.is_failed_write() || !self.ledger.is_in_transaction() => {
                return Err(error);
            }
            Err(Failure::Ledger(error)) => {
                tracing::error!(%error, "the ledger failed in a command");
                self.ledger_failure(&error)
            }
        };
        self.ledger.roll_back_to_savepoint()?;
        self.effects.truncate(effects);
        if self.ledger.changes() != changes {
            tracing::warn!(%refusal, "undid a command that had made changes");
            self.adopt_keepers()?;
        }
        Ok(Err(refusal))
    }

    pub(super) fn check_disk(&self) -> Result<(), Refusal> {
        if self.disk.is_full { Err(self.ledger_refusal("the disk is full")) } else { Ok(()) }
    }

    pub(super) fn disk_warning(&self) -> Option<String> {
        let ledger = self.home.ledger();
        let text =
            "no message is sent or typed. Your terminals run on, and you can attach to them and close them.";
        self.disk.is_full.then(|| format!("The disk of {} is full, so {text}", ledger.display()))
    }

    pub(super) fn ledger_failure(&self, error: &ledger::Error) -> Refusal {
        self.ledger_refusal(&error.to_string())
    }

    fn ledger_refusal(&self, cause: &str) -> Refusal {
        let cause = format!("The ledger {} cannot be used: {cause}.", self.home.ledger().display());
        Refusal::new(Code::Ledger, cause, "Mend that, and try again.")
    }
}
