//! Sends that wait on a host for the hub, each in a file of its own. One is removed only when the hub
//! has it on disk, and its key makes a second forwarding harmless.

use std::collections::{BTreeSet, HashSet};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tieline_core::{Code, Refusal, TerminalId, WAITING_LIMIT, check_body};
use tieline_machine::Home;
use tieline_machine::private::{open_in_temp, write_private};
use tieline_protocol::Verb;
use tokio::sync::watch;

use crate::line::{ChannelKind, Line};

/// Of all the files together, which may be artifacts.
const SIZE_LIMIT: u64 = 256 << 20;
/// Begins the name of what only marks messages as read. Nobody need be told if that is lost.
const NO_SEND: &str = "read-";

pub struct Outbox {
    folder: PathBuf,
    /// In the temp folder, with an empty file for each send. A sender is then told if `folder` is lost or restored.
    marks: PathBuf,
    sends: watch::Sender<BTreeSet<StoredSend>>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct StoredSend {
    /// It gives their order.
    number: u64,
    sender: TerminalId,
    fingerprint: String,
}

impl StoredSend {
    fn of_file(entry: fs::DirEntry) -> Option<Self> {
        let name = entry.file_name().into_string().ok()?;
        let [number, sender, fingerprint] = name.split('.').collect::<Vec<_>>().try_into().ok()?;
        Some(Self {
            number: number.parse().ok()?,
            sender: sender.parse().ok()?,
            fingerprint: fingerprint.to_owned(),
        })
    }

    fn path_in(&self, folder: &Path) -> PathBuf {
        folder.join(format!("{}.{}.{}", self.number, self.sender, self.fingerprint))
    }
}

impl Outbox {
    pub fn open(home: &Home) -> io::Result<Self> {
        let (folder, marks) = (home.outbox(), home.outbox_marks());
        let files = fs::read_dir(&folder)?.chain(fs::read_dir(&marks).into_iter().flatten());
        Ok(Self {
            sends: watch::Sender::new(files.flatten().filter_map(StoredSend::of_file).collect()),
            folder,
            marks,
        })
    }

    /// Returns once it is on disk.
    pub fn store(&self, sender: TerminalId, send: &Verb) -> Result<(), Refusal> {
        send.as_send().map(|(_, text)| check_body(text)).transpose()?;
        let bytes = serde_json::to_vec(send).expect("a verb is plain data");
        let kind = if send.as_send().is_some() { "" } else { NO_SEND };
        let fingerprint = format!("{kind}{}", send.fingerprint());
        let sends = self.sends.borrow().clone();
        if sends.iter().any(|earlier| earlier.sender == sender && earlier.fingerprint == fingerprint) {
            return Ok(());
        }
        let sizes = sends.iter().filter_map(|it| Some(it.path_in(&self.folder).metadata().ok()?.len()));
        if self.count_of(sender) >= WAITING_LIMIT as usize
            || sizes.sum::<u64>() + bytes.len() as u64 > SIZE_LIMIT
        {
            let cause = format!(
                "The hub is out of reach, and this host stores at most {WAITING_LIMIT} of your sends and {} MiB in all.",
                SIZE_LIMIT >> 20
            );
            return Err(Refusal::new(Code::LinkFull, cause, "Send it when the hub is back."));
        }
        let stored =
            StoredSend { number: sends.last().map_or(0, |last| last.number + 1), sender, fingerprint };
        let written = write_private(&stored.path_in(&self.folder), &bytes);
        written.and_then(|()| File::open(&self.folder)?.sync_all()).map_err(|error| {
            let cause = format!("The hub is out of reach, and this cannot be stored here: {error}.");
            Refusal::new(Code::Io, cause, "Send it again later.")
        })?;
        open_in_temp(&self.marks).and_then(|_| File::create_new(stored.path_in(&self.marks))).ok();
        self.sends.send_modify(|sends| _ = sends.insert(stored));
        Ok(())
    }

    pub fn count_of(&self, sender: TerminalId) -> usize {
        self.sends.borrow().iter().filter(|stored| stored.sender == sender).count()
    }

    pub async fn emptied_of(&self, sender: TerminalId) {
        let mut sends = self.sends.subscribe();
        sends.wait_for(|sends| sends.iter().all(|stored| stored.sender != sender)).await.ok();
    }

    /// One at a time, for as long as the line stands.
    pub async fn forward<Never>(&self, line: &Line) -> io::Result<Never> {
        let mut sends = self.sends.subscribe();
        // The hub's ledger does not know these senders, and the one that does may be put back.
        let mut strangers = HashSet::new();
        loop {
            let next = |sends: &BTreeSet<StoredSend>| {
                sends.iter().find(|it| !strangers.contains(&it.sender)).cloned()
            };
            let found =
                next(&*sends.wait_for(|sends| next(sends).is_some()).await.map_err(io::Error::other)?);
            let stored = found.expect("it was waited for");
            let path = stored.path_in(&self.folder);
            let outcome = match read(&path) {
                Ok((verb, age)) => {
                    let response =
                        line.call(&ChannelKind::Stored { terminal: stored.sender, verb, age }).await?;
                    if response.outcome.as_ref().is_err_and(|it| it.code == Code::UnknownCaller) {
                        strangers.insert(stored.sender);
                        continue;
                    }
                    response.outcome.map_err(|it| it.cause)
                }
                Err(error) => Err(error.to_string()),
            };
            // It must not hold up the rest, and somebody may want it yet.
            if let Err(cause) = outcome
                && !stored.fingerprint.starts_with(NO_SEND)
            {
                tracing::error!(file = %path.display(), cause, "a stored send cannot be read, and is set aside");
                let lost =
                    ChannelKind::Lost { terminal: stored.sender, fingerprint: stored.fingerprint.clone() };
                // An earlier hub does not know of this, and closes only its channel.
                if let Err(error) = line.call(&lost).await
                    && line.has_ended()
                {
                    return Err(error);
                }
                fs::rename(&path, path.with_added_extension("unreadable")).ok();
            }
            // In this order, or a crash between the two would make a lost send of one that arrived.
            fs::remove_file(stored.path_in(&self.marks)).ok();
            fs::remove_file(&path).ok();
            self.sends.send_modify(|sends| _ = sends.remove(&stored));
        }
    }
}

/// With the time since it was stored.
fn read(path: &Path) -> io::Result<(Verb, Duration)> {
    let age = path.metadata()?.modified()?.elapsed().unwrap_or_default();
    Ok((serde_json::from_slice(&fs::read(path)?)?, age))
}
