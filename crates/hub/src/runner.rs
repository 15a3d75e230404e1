//! The engine's thread. It gives the engine whatever inputs have gathered, and keeps open pages up to date.

use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use serde_json::Value;
use tieline_core::courier::Time;
use tieline_engine::{Clock, Engine, Input};
use tieline_ledger::{self as ledger, Ledger};
use tieline_machine::succession;
use tokio::sync::{oneshot, watch};

use crate::computer::Computer;
use crate::hub::Hub;

/// Bounds how long the first input of a transaction waits for its effects.
const BATCH_LIMIT: usize = 256;
const LINK_CHECK: Duration = Duration::from_secs(1);
/// A burst of changes reaches the page as one, and still within a few frames.
const PUBLISHING_INTERVAL: Duration = Duration::from_millis(40);
/// However much there is to tell, the engine spends this many times as long on everything else.
const REST_PER_PUBLISHING: u32 = 4;
/// On a busy machine one publishing may take long by chance, and the page must not lag for that.
const LONGEST_REST: Duration = Duration::from_millis(250);

/// Each is a [`tieline_protocol::Workspace`].
pub type Workspaces = watch::Receiver<Arc<Value>>;

pub enum Message {
    Input(Input),
    Subscribe(oneshot::Sender<Workspaces>),
}

#[derive(Clone, Copy)]
struct SystemClock(Instant);

impl Clock for SystemClock {
    fn now(&self) -> Time {
        self.0.elapsed()
    }

    fn unix_millis(&self) -> i64 {
        jiff::Timestamp::now().as_millisecond()
    }
}

/// Returns once the engine is stopped, or its ledger is of no more use.
pub fn run(hub: &Hub, ledger: Ledger, messages: &mpsc::Receiver<Message>) -> ledger::Result<()> {
    let clock = SystemClock(Instant::now());
    let computer = Computer::new(hub.clone(), &ledger)?;
    let mut engine = Engine::new(ledger, Box::new(computer), Box::new(clock))?;
    serve(&mut engine, hub, clock, messages).inspect_err(|error| {
        let inputs = messages.try_iter().filter_map(|message| match message {
            Message::Input(input) => Some(input),
            Message::Subscribe(_) => None,
        });
        engine.abort(error, inputs);
    })
}

fn serve(
    engine: &mut Engine,
    hub: &Hub,
    clock: SystemClock,
    messages: &mpsc::Receiver<Message>,
) -> ledger::Result<()> {
    let mut publisher = Publisher::default();
    let mut next_link_check = LINK_CHECK;
    engine.start()?;
    while !engine.is_stopping() {
        let deadline = publisher.deadline().map_or(engine.deadline(), |due| due.min(engine.deadline()));
        let first = messages.recv_timeout(deadline.saturating_sub(clock.now())).ok();
        let mut inputs = Vec::new();
        for message in first.into_iter().chain(messages.try_iter().take(BATCH_LIMIT)) {
            match message {
                Message::Input(input) => inputs.push(input),
                Message::Subscribe(subscriber) => publisher.newcomers.push(subscriber),
            }
        }
        if next_link_check <= clock.now() {
            next_link_check = clock.now() + LINK_CHECK;
            // If this fails, `doctor` says that the link leads nowhere.
            succession::mend_links(hub.home()).ok();
        }
        engine.run(inputs)?;
        if let Err(error) = publisher.publish_if_due(engine, clock) {
            tracing::error!(%error, "cannot bring the pages up to date");
        }
    }
    Ok(())
}

#[derive(Default)]
struct Publisher {
    latest: watch::Sender<Arc<Value>>,
    /// The pages that have yet to be told anything.
    newcomers: Vec<oneshot::Sender<Workspaces>>,
    rests_until: Time,
    /// Something may have changed since the last publishing.
    is_behind: bool,
}

impl Publisher {
    fn deadline(&self) -> Option<Time> {
        self.is_behind.then_some(self.rests_until)
    }

    fn publish_if_due(&mut self, engine: &mut Engine, clock: SystemClock) -> ledger::Result<()> {
        let began = clock.now();
        let newcomers = std::mem::take(&mut self.newcomers);
        self.is_behind = !self.latest.is_closed();
        if newcomers.is_empty() && self.deadline().is_none_or(|due| began < due) {
            return Ok(());
        }
        // This stands if the ledger fails, so that the next try is not at once.
        self.rests_until = began + LONGEST_REST;
        let workspace = Arc::new(serde_json::to_value(engine.workspace()?).expect("a view is plain data"));
        self.latest.send_if_modified(|latest| std::mem::replace(latest, workspace) != *latest);
        let rest = ((clock.now() - began) * REST_PER_PUBLISHING).clamp(PUBLISHING_INTERVAL, LONGEST_REST);
        self.rests_until = clock.now() + rest;
        self.is_behind = false;
        for newcomer in newcomers {
            let mut workspaces = self.latest.subscribe();
            workspaces.mark_changed();
            newcomer.send(workspaces).ok();
        }
        Ok(())
    }
}
