//! The hourly sweep of what the retention settings let go. It is a task that asks the engine for one
//! small batch at a time, under the settings then in force.

use std::collections::HashSet;
use std::fs::{self, File};
use std::ops::ControlFlow::{self, Break, Continue};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tieline_core::Refusal;

use super::{Engine, Inbox, unix_millis};
use crate::launch::Caller;
use crate::ledger::{self, KEYS_REMEMBERED_MILLIS};
use crate::server::blocking;
use crate::settings::Retention;
use crate::{Home, log};

/// Retention is counted in days. The wait also leaves time to mend a slip in the settings.
const SWEEP_INTERVAL: Duration = Duration::from_secs(60 * 60);
/// A sweep leaves the engine alone for this many times as long as each batch took.
const REST_PER_BATCH: u32 = 4;

/// Ends when the engine does.
pub(super) async fn keep_sweeping(hub: Inbox) {
    while sweep(&hub).await.is_ok() {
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
        engine.ledger.expire_messages(cutoff, after)
    })
    .await?;
    in_batches(hub, |engine, _| {
        let cutoff = engine.files.settings.retention.log_days.cutoff(unix_millis());
        cutoff.map_or(Ok(Break(())), |cutoff| engine.ledger.expire_events(cutoff))
    })
    .await?;
    in_batches(hub, |engine, _| engine.ledger.expire_actions(unix_millis() - KEYS_REMEMBERED_MILLIS)).await?;

    let retention = hub.ask(|engine| Ok(engine.files.settings.retention.clone())).await?;
    if let Some(cutoff) = retention.log_days.cutoff(unix_millis()) {
        let path = hub.home().log();
        blocking(move || log::expire(&path, cutoff)).await;
    }
    expire_files(hub, &retention).await
}

/// Each batch is told where the one before it ended.
async fn in_batches<Cursor: Serialize + DeserializeOwned + Send + 'static>(
    hub: &Inbox,
    batch: fn(&mut Engine, Option<Cursor>) -> ledger::Result<ControlFlow<(), Cursor>>,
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

/// An artifact or an upload, each of which is a folder with one file.
struct Stored {
    folder: PathBuf,
    /// When it was made, or last found to be needed.
    needed_at: i64,
}

async fn expire_files(hub: &Inbox, retention: &Retention) -> Result<(), Refusal> {
    let [by_age, with_message] =
        [retention.file_days, retention.message_days].map(|it| it.cutoff(unix_millis()));
    if by_age.or(with_message).is_none() {
        return Ok(());
    }
    let needed = needed_files(hub).await?;
    let shelves = shelves(hub.home());
    for Stored { folder, needed_at } in blocking(move || unneeded(&shelves, &needed)).await {
        let is_before = |cutoff: Option<i64>| cutoff.is_some_and(|cutoff| needed_at < cutoff);
        let message = folder.file_name().and_then(|name| name.to_str()?.parse().ok());
        let has_expired = match message {
            _ if is_before(by_age) => true,
            Some(id) if is_before(with_message) => {
                hub.ask(move |engine| Ok(engine.ledger.message(id)?.is_none())).await?
            }
            _ => false,
        };
        if has_expired && let Err(error) = tokio::fs::remove_dir_all(&folder).await {
            tracing::warn!(?folder, %error, "cannot remove an expired file");
        }
    }
    Ok(())
}

fn shelves(home: &Home) -> [PathBuf; 2] {
    [home.artifacts(), home.uploads()]
}

/// The folders of what an open message shares, and of every file that one or a draft names.
async fn needed_files(hub: &Inbox) -> Result<HashSet<PathBuf>, Refusal> {
    let mut needed: HashSet<PathBuf> = hub
        .ask(|engine| {
            Ok(engine.ledger.drafts()?.iter().flat_map(|text| named_in(text, &engine.home)).collect())
        })
        .await?;
    let mut walk = Continue(None);
    while let Continue(after) = walk {
        let (found, next) = hub
            .ask(move |engine| {
                let mut found = Vec::new();
                let next = engine.ledger.walk_open(after, |id, body| {
                    found.push(engine.home.artifacts().join(id.to_string()));
                    found.extend(named_in(body, &engine.home));
                })?;
                Ok((found, next))
            })
            .await?;
        needed.extend(
            blocking(|| found.into_iter().filter(|folder| folder.exists()).collect::<Vec<_>>()).await,
        );
        walk = next.map_continue(Some);
    }
    Ok(needed)
}

/// Only the end of a path is compared: its start may be quoted, escaped or shortened.
fn named_in(text: &str, home: &Home) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for shelf in shelves(home) {
        let mark = format!("{}/", shelf.file_name().unwrap_or_default().display());
        let names = text
            .split(&mark)
            .skip(1)
            .filter_map(|rest| rest.split(|it: char| !it.is_ascii_alphanumeric() && it != '-').next());
        folders.extend(names.map(|name| shelf.join(name)));
    }
    folders
}

/// The age of the others starts afresh, so that none goes just as its message has been delivered.
fn unneeded(shelves: &[PathBuf], needed: &HashSet<PathBuf>) -> Vec<Stored> {
    let folders = shelves.iter().flat_map(fs::read_dir).flatten().flatten().map(|entry| entry.path());
    let (kept, others): (Vec<_>, _) = folders.partition(|folder| needed.contains(folder));
    for folder in kept {
        File::open(folder).and_then(|folder| folder.set_modified(SystemTime::now())).ok();
    }
    others
        .into_iter()
        .filter_map(|folder| Some(Stored { needed_at: modified_at(&folder)?, folder }))
        .collect()
}

fn modified_at(path: &Path) -> Option<i64> {
    Some(Timestamp::try_from(path.metadata().ok()?.modified().ok()?).ok()?.as_millisecond())
}
