//! What is undone when a request is refused or the ledger fails, and how the hub goes on with a full disk.
//!
//! With no room, the transaction stays open and its changes stay in memory. Only what needs no record is
//! done meanwhile, so that the person can reach the agents with which they will make room.

use std::time::Duration;

use tieline_core::courier::Time;
use tieline_core::{Code, Refusal};
use tokio::sync::oneshot;

use super::{Engine, Input, Operation};
use crate::waiters::SendAnswer;
use crate::{Failure, Outcome, ledger, ledger_refusal, refuse};

/// The pause between two tries at a disk that was full.
const ROOM_CHECK: Duration = Duration::from_secs(2);
/// A hub whose ledger keeps failing for another cause than room ends after this many failures, each within
/// that time of the one before.
const MOST_FAILURES: u32 = 3;
const FAILURES_FORGOTTEN: Duration = Duration::from_secs(10);

/// Sends a request's result or, if that has been undone, the refusal that it is given.
type SendResult = Box<dyn FnOnce(Option<&Refusal>)>;

#[derive(Default)]
pub struct Transaction {
    results: Vec<SendResult>,
    /// The answers of the waits that have ended. If they are undone, their clients ask again.
    pub late_answers: Vec<SendAnswer>,
    /// The person's files have been read since the requests in hand were made.
    pub has_read_files: bool,
    next_room_check: Time,
    failures: u32,
    failed_at: Time,
}

impl Engine {
    pub(super) fn transact(
        &mut self,
        changes: impl FnOnce(&mut Self) -> ledger::Result<()>,
    ) -> ledger::Result<()> {
        let mut outcome = self.try_transaction(changes);
        while let Err(error) = outcome {
            self.undo(error)?;
            outcome = self.try_transaction(Self::load);
        }
        Ok(())
    }

    fn try_transaction(
        &mut self,
        changes: impl FnOnce(&mut Self) -> ledger::Result<()>,
    ) -> ledger::Result<()> {
        self.begin()?;
        changes(self)?;
        self.finish()?;
        if !self.cx.is_disk_full {
            self.cx.ledger.commit()?;
        } else if std::mem::take(&mut self.cx.must_be_stored) {
            self.cx.ledger.commit_with_reserve()?;
        } else if self.is_stopping
            && let Err(error) = self.cx.ledger.commit_with_reserve()
        {
            tracing::error!(%error, "the changes since the disk became full are lost");
        }
        self.cx.perform_effects();
        self.transaction.late_answers.drain(..).for_each(|send| send());
        self.transaction.results.drain(..).for_each(|send| send(None));
        Ok(())
    }

    fn begin(&mut self) -> ledger::Result<()> {
        self.transaction.has_read_files = false;
        self.cx.ledger.set_time(self.cx.unix_millis());
        let was_full = self.cx.is_disk_full;
        if !was_full {
            self.cx.is_disk_full = self.cx.machine.is_disk_nearly_full();
        } else if self.cx.ledger.is_in_transaction() && self.is_worth_trying_the_disk() {
            self.cx.ledger.commit()?;
            self.cx.ledger.try_writing()?;
            self.cx.is_disk_full = false;
            self.cx.ledger.make_reserve().ok();
        }
        if !self.cx.ledger.is_in_transaction() {
            self.cx.ledger.begin(self.cx.is_disk_full)?;
        }
        if self.cx.is_disk_full != was_full {
            tracing::warn!(is_full = self.cx.is_disk_full, "the room on the ledger's disk has changed");
            // Each courier learns of it as it is driven.
            for terminal in self.cx.terminals.ids() {
                self.delivery.drive(&mut self.cx, terminal, |_, _| ())?;
            }
        }
        Ok(())
    }

    fn is_worth_trying_the_disk(&mut self) -> bool {
        let is_wanted =
            self.inputs.iter().any(|input| matches!(input, Input::Request(it) if it.needs_disk()));
        if self.cx.now() < self.transaction.next_room_check && !is_wanted {
            return false;
        }
        self.transaction.next_room_check = self.cx.now() + ROOM_CHECK;
        !self.cx.machine.is_disk_nearly_full()
    }

    /// Gives up the transaction in hand. Memory is then ahead of the ledger, until it is loaded again.
    fn undo(&mut self, error: ledger::Error) -> ledger::Result<()> {
        tracing::error!(%error, "the ledger failed");
        let refusal = self.ledger_refusal(&error);
        self.cx.discard_since(0);
        self.transaction.late_answers.clear();
        self.transaction.results.drain(..).for_each(|send| send(Some(&refusal)));
        self.cx.ledger.roll_back()?;

        let (now, Transaction { failures, failed_at, next_room_check, .. }) =
            (self.cx.now(), &mut self.transaction);
        *failures = if now < *failed_at + FAILURES_FORGOTTEN { *failures + 1 } else { 1 };
        *failed_at = now;
        // SQLite reports a disk that fails to read as it does one that fails to write.
        let is_lack_of_room = error.is_failed_write() && self.cx.ledger.terminals().is_ok();
        if !is_lack_of_room {
            return if *failures > MOST_FAILURES { Err(error) } else { Ok(()) };
        }
        // There may be room for all but the one large message that has just failed.
        let smaller_write_may_fit = !self.cx.is_disk_full && *failures <= MOST_FAILURES;
        self.cx.is_disk_full =
            !smaller_write_may_fit || self.cx.ledger.try_writing().is_err_and(|it| it.is_failed_write());
        *next_room_check = now + ROOM_CHECK;
        Ok(())
    }

    /// For an engine that cannot go on: refuses every request that it has, and `others`, with the cause.
    pub fn abort(mut self, error: &ledger::Error, others: impl IntoIterator<Item = Input>) {
        let refusal = self.ledger_refusal(error);
        let held = self.adoption.take().into_iter().flat_map(|adoption| adoption.held);
        for input in held.chain(self.inputs).chain(others) {
            if let Input::Request(request) = input {
                request.refuse(refusal.clone());
            }
        }
    }

    pub(super) fn carry_out<O: Operation>(
        &mut self,
        operation: O,
        sender: oneshot::Sender<Result<O::Output, Refusal>>,
    ) -> ledger::Result<()> {
        let before = (self.cx.ledger.changes(), self.waiters.count());
        let read =
            if O::READS_FILES && !self.transaction.has_read_files { self.reload_files() } else { Ok(()) };
        let outcome = read.and_then(|()| self.atomically(|engine| engine.run_once(operation)));
        let result = match outcome {
            Ok(result) => result,
            Err(error) => {
                sender.send(Err(self.ledger_refusal(&error))).ok();
                return Err(error);
            }
        };
        // A wait whose caller has left must see so before it is served, or it would take messages.
        if sender.is_closed() {
            return Ok(());
        }
        // A result that rests on no write and starts no wait stands, even if the transaction fails.
        let survives_rollback = result.is_err() || before == (self.cx.ledger.changes(), self.waiters.count());
        self.transaction.results.push(Box::new(move |undone| match undone {
            Some(refusal) if !survives_rollback => drop(sender.send(Err(refusal.clone()))),
            _ => drop(sender.send(result)),
        }));
        Ok(())
    }

    fn run_once<O: Operation>(&mut self, operation: O) -> Outcome<O::Output> {
        let key = operation.key();
        if let Some(key) = &key
            && self.cx.ledger.has_action(key)?
        {
            let cause = "The first try did arrive, and was carried out.";
            return refuse(Code::AlreadyDone, cause, "Look at where it stands now.");
        }
        if self.cx.is_disk_full && !O::WORKS_ON_A_FULL_DISK {
            return Err(self.ledger_refusal(&"the disk is full").into());
        }
        // SQLite would go on writing to a file that ends with this hub.
        if !O::WORKS_ON_A_FULL_DISK && self.cx.machine.is_ledger_missing() {
            return Err(self.ledger_refusal(&"it has been moved or deleted").into());
        }
        if !O::WORKS_ON_A_FULL_DISK && self.cx.ledger.is_damaged() {
            return Err(damage().into());
        }
        let output = operation.run(self)?;
        if let Some(key) = &key {
            self.cx.ledger.add_action(key)?;
        }
        Ok(output)
    }

    /// Whatever `changes` did is undone if it fails. An error that comes out ends the whole transaction.
    pub(crate) fn atomically<T>(
        &mut self,
        changes: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> ledger::Result<Result<T, Refusal>> {
        self.drain_events()?;
        let written = self.cx.ledger.changes();
        let effects = self.cx.count_effects();
        self.cx.ledger.set_savepoint()?;
        let refusal = match changes(self).and_then(|done| Ok(self.drain_events().map(|()| done)?)) {
            Ok(done) => return self.cx.ledger.release_savepoint().map(|()| Ok(done)),
            Err(Failure::Refused(refusal)) => refusal,
            Err(Failure::Ledger(error)) if error.is_failed_write() || !self.cx.ledger.is_in_transaction() => {
                return Err(error);
            }
            Err(Failure::Ledger(error)) => {
                tracing::error!(%error, "the ledger failed in a request");
                self.ledger_refusal(&error)
            }
        };
        self.cx.ledger.roll_back_to_savepoint()?;
        self.cx.discard_since(effects);
        if self.cx.ledger.changes() != written {
            tracing::warn!(%refusal, "undid a request that had made changes");
            self.load()?;
        }
        Ok(Err(refusal))
    }

    pub(super) fn ledger_warning(&self) -> Option<String> {
        let ledger = self.cx.machine.paths().ledger.display();
        let text =
            "no message is sent or typed. Your terminals run on, and you can attach to them and close them.";
        let full = self.cx.is_disk_full.then(|| format!("The disk of {ledger} is full, so {text}"));
        full.or_else(|| self.cx.ledger.is_damaged().then(|| damage().to_string()))
    }

    fn ledger_refusal(&self, cause: &dyn std::fmt::Display) -> Refusal {
        ledger_refusal(&self.cx.machine.paths().ledger, cause)
    }
}

fn damage() -> Refusal {
    let cause = "The ledger's files have been damaged, so what is written now could be lost.";
    Refusal::new(Code::Ledger, cause, "Run `tieline down`, and try again.")
}
