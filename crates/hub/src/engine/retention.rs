//! The hourly sweep of what the retention settings let go. It is a task that asks the engine for one
//! small batch at a time, under the settings then in force.

use std::collections::HashSet;
use std::ops::ControlFlow::{self, Break, Continue};
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;
use tieline_core::{Code, MessageId, Refusal, TerminalId};

use super::{Engine, Inbox, unix_millis};
use crate::api::HostState;
use crate::blocking::blocking;
use crate::launch::Caller;
use crate::ledger::{self, KEYS_REMEMBERED_MILLIS};
use crate::machine::Job;
use crate::machine::stored_files::{self, Sweep, named_in};

/// Where the next batch goes on, if there is one.
type Progress<Cursor> = ledger::Result<ControlFlow<(), Cursor>>;

/// Retention is counted in days. The wait also leaves time to mend a slip in the settings.
const SWEEP_INTERVAL: Duration = Duration::from_secs(60 * 60);
/// A sweep leaves the engine alone for this many times as long as each batch took.
const REST_PER_BATCH: u32 = 4;

/// Ends when the engine does.
pub(super) async fn keep_sweeping(hub: Inbox) {
    while !sweep(&hub).await.is_err_and(|refusal| refusal.code == Code::HubUnreachable) {
        tokio::time::sleep(SWEEP_INTERVAL).await;
    }
}

async fn sweep(hub: &Inbox) -> Result<(), Refusal> {
    in_batches(hub, |engine, after| {
        let Some(cutoff) = engine.files.settings.retention.message_days.cutoff(unix_millis()) else {
            return Ok(Break(()));
        };
        // Whoever still waits after this waits for something open, which stays.
        engine.serve_waiters()?;
        engine.ledger.expire_messages(cutoff, &engine.terminals_out_of_reach()?, after)
    })
    .await?;
    in_batches(hub, |engine, _| {
        let cutoff = engine.files.settings.retention.log_days.cutoff(unix_millis());
        cutoff.map_or(Ok(Break(())), |cutoff| engine.ledger.expire_events(cutoff))
    })
    .await?;
    in_batches(hub, |engine, _| engine.ledger.expire_actions(unix_millis() - KEYS_REMEMBERED_MILLIS)).await?;
    sweep_machines(hub).await
}

/// Each batch is told where the one before it ended.
async fn in_batches<Cursor: Serialize + DeserializeOwned + Send + 'static>(
    hub: &Inbox,
    batch: fn(&mut Engine, Option<Cursor>) -> Progress<Cursor>,
) -> Result<(), Refusal> {
    let mut after = None;
    loop {
        let began = Instant::now();
        // In a list, since JSON cannot tell `Some(())` from `None`.
        let next: Vec<Cursor> =
            hub.change(move |engine| Ok(Vec::from_iter(batch(engine, after)?.continue_value()))).await?;
        after = next.into_iter().next();
        if after.is_none() {
            return Ok(());
        }
        tokio::time::sleep(began.elapsed() * REST_PER_BATCH).await;
    }
}

async fn sweep_machines(hub: &Inbox) -> Result<(), Refusal> {
    let retention = hub.ask(|engine| Ok(engine.files.settings.retention.clone())).await?;
    let keeps_all = retention.file_days.0 == 0 && retention.message_days.0 == 0;
    let sweep =
        Sweep { retention, needed: if keeps_all { HashSet::new() } else { needed_files(hub).await? } };
    let (here, hosts) =
        hub.ask(|engine| Ok((engine.machine(None)?, Vec::from_iter(engine.hosts.values().cloned())))).await?;
    for id in here.ask::<Vec<MessageId>>(Job::Sweep(sweep.clone())).await? {
        if hub.ask(move |engine| Ok(engine.ledger.message(id)?.is_none())).await? {
            let folder = hub.home().artifacts().join(id.to_string());
            blocking(move || stored_files::remove(&folder)).await;
        }
    }
    for host in hosts {
        // One that is cut off waits for a later sweep. No host holds artifacts.
        host.ask::<Vec<MessageId>>(Job::Sweep(sweep.clone())).await.ok();
    }
    Ok(())
}

/// The folders of what an open message shares, and of every file that one or a draft names.
async fn needed_files(hub: &Inbox) -> Result<HashSet<String>, Refusal> {
    let mut needed: HashSet<String> = hub
        .ask(|engine| Ok(engine.ledger.drafts()?.iter().flat_map(|text| named_in(text)).collect()))
        .await?;
    let mut walk = Continue(None);
    while let Continue(after) = walk {
        let (found, next) = hub
            .ask(move |engine| {
                let mut found = Vec::new();
                let next = engine.ledger.walk_open(after, |sharing, body| {
                    found.extend(sharing.map(String::from).into_iter().chain(named_in(body)));
                })?;
                Ok((found, next))
            })
            .await?;
        needed.extend(found);
        walk = next.map_continue(Some);
    }
    Ok(needed)
}

impl Engine {
    fn terminals_out_of_reach(&self) -> ledger::Result<Vec<TerminalId>> {
        let is_away = |name| self.hosts.get(name).is_some_and(|it| it.state().0 != HostState::Connected);
        let terminals = self.ledger.terminals()?;
        Ok(terminals.iter().filter(|it| it.host().is_some_and(is_away)).map(|it| it.address.id).collect())
    }
}
