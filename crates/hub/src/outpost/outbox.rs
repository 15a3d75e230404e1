//! Sends that wait on a host for the hub, each in a file of its own. One is removed only when the hub
//! has it on disk, and its key makes a second forwarding harmless.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tieline_core::{Code, Refusal, TerminalId, WAITING_LIMIT, check_body};
use tieline_machine::private::write_private;
use tieline_protocol::Verb;
use tokio::sync::watch;

use crate::line::{ChannelKind, Line};

/// Of all the files together, which may be artifacts.
const SIZE_LIMIT: u64 = 256 << 20;
/// Begins the name of what only marks messages as read. Nobody need be told if that is lost.
const NO_SEND: &str = "read-";

pub struct Outbox {
    folder: PathBuf,
    /// By their numbers, which give their order.
    sends: watch::Sender<BTreeMap<u64, StoredSend>>,
}

#[derive(Clone, PartialEq)]
struct StoredSend {
    sender: TerminalId,
    fingerprint: String,
}

impl Outbox {
    pub fn open(folder: PathBuf) -> io::Result<Self> {
        Ok(Self { sends: watch::Sender::new(stored_in(&folder)?.collect()), folder })
    }

    /// Leaves an empty file for each send that has gone with its folder, so that the next outpost tells its sender.
    /// Returns false while there is no folder to leave it in, since the old one may yet be put back.
    pub fn mark_lost(&self) -> bool {
        let (sends, has_folder) = (self.sends.borrow(), self.folder.exists());
        for (&number, stored) in sends.iter() {
            File::create_new(self.path(number, stored)).ok();
        }
        sends.is_empty() || has_folder
    }

    /// Takes up what an outpost that overlapped with this one has marked as lost.
    pub fn find_marks(&self) {
        let is_mark = |(number, stored): &(u64, StoredSend)| {
            self.path(*number, stored).metadata().is_ok_and(|it| it.len() == 0)
        };
        for (number, stored) in stored_in(&self.folder).into_iter().flatten().filter(is_mark) {
            self.sends.send_if_modified(|sends| {
                !sends.contains_key(&number) && sends.insert(number, stored).is_none()
            });
        }
    }

    /// Returns once it is on disk.
    pub fn store(&self, sender: TerminalId, send: &Verb) -> Result<(), Refusal> {
        send.as_send().map(|(_, text)| check_body(text)).transpose()?;
        let bytes = serde_json::to_vec(send).expect("a verb is plain data");
        let kind = if send.as_send().is_some() { "" } else { NO_SEND };
        let stored = StoredSend { sender, fingerprint: format!("{kind}{}", send.fingerprint()) };
        let sends = self.sends.borrow().clone();
        if sends.values().any(|earlier| *earlier == stored) {
            return Ok(());
        }
        let sizes =
            sends.iter().filter_map(|(&number, it)| Some(self.path(number, it).metadata().ok()?.len()));
        if self.count_of(sender) >= WAITING_LIMIT as usize
            || sizes.sum::<u64>() + bytes.len() as u64 > SIZE_LIMIT
        {
            let cause = format!(
                "The hub is out of reach, and this host stores at most {WAITING_LIMIT} of your sends and {} MiB in all.",
                SIZE_LIMIT >> 20
            );
            return Err(Refusal::new(Code::LinkFull, cause, "Send it when the hub is back."));
        }
        let number = sends.last_key_value().map_or(0, |(last, _)| last + 1);
        let written = write_private(&self.path(number, &stored), &bytes);
        written.and_then(|()| File::open(&self.folder)?.sync_all()).map_err(|error| {
            let cause = format!("The hub is out of reach, and this cannot be stored here: {error}.");
            Refusal::new(Code::Io, cause, "Send it again later.")
        })?;
        self.sends.send_modify(|sends| drop(sends.insert(number, stored)));
        Ok(())
    }

    pub fn count_of(&self, sender: TerminalId) -> usize {
        self.sends.borrow().values().filter(|stored| stored.sender == sender).count()
    }

    pub async fn emptied_of(&self, sender: TerminalId) {
        let mut sends = self.sends.subscribe();
        sends.wait_for(|sends| sends.values().all(|stored| stored.sender != sender)).await.ok();
    }

    /// One at a time, for as long as the line stands.
    pub async fn forward<Never>(&self, line: &Line) -> io::Result<Never> {
        let mut sends = self.sends.subscribe();
        // The hub's ledger does not know these senders, and the one that does may be put back.
        let mut strangers = HashSet::new();
        loop {
            let next = |sends: &BTreeMap<u64, StoredSend>| {
                sends
                    .iter()
                    .find(|(_, it)| !strangers.contains(&it.sender))
                    .map(|(&number, it)| (number, it.clone()))
            };
            let found =
                next(&*sends.wait_for(|sends| next(sends).is_some()).await.map_err(io::Error::other)?);
            let (number, stored) = found.expect("it was waited for");
            let path = self.path(number, &stored);
            let outcome = match fs::read(&path).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?)) {
                Ok(verb) => {
                    let response = line.call(&ChannelKind::Stored { terminal: stored.sender, verb }).await?;
                    if response.outcome.as_ref().is_err_and(|it| it.code == Code::UnknownCaller) {
                        strangers.insert(stored.sender);
                        continue;
                    }
                    response.outcome.map_err(|it| it.cause)
                }
                Err(error) => Err(error.to_string()),
            };
            match outcome {
                Ok(_) => drop(fs::remove_file(&path)),
                Err(_) if stored.fingerprint.starts_with(NO_SEND) => drop(fs::remove_file(&path)),
                // It must not hold up the rest, and somebody may want it yet.
                Err(cause) => {
                    tracing::error!(file = %path.display(), cause, "a stored send cannot be read, and is set aside");
                    let lost = ChannelKind::Lost { terminal: stored.sender, fingerprint: stored.fingerprint };
                    // An earlier hub does not know of this, and closes only its channel.
                    if let Err(error) = line.call(&lost).await
                        && line.has_ended()
                    {
                        return Err(error);
                    }
                    fs::rename(&path, path.with_added_extension("unreadable")).ok();
                }
            }
            self.sends.send_modify(|sends| drop(sends.remove(&number)));
        }
    }

    fn path(&self, number: u64, StoredSend { sender, fingerprint }: &StoredSend) -> PathBuf {
        self.folder.join(format!("{number}.{sender}.{fingerprint}"))
    }
}

fn stored_in(folder: &Path) -> io::Result<impl Iterator<Item = (u64, StoredSend)> + use<>> {
    let stored = |entry: fs::DirEntry| {
        let name = entry.file_name().into_string().ok()?;
        let [number, sender, fingerprint] = name.split('.').collect::<Vec<_>>().try_into().ok()?;
        let send = StoredSend { sender: sender.parse().ok()?, fingerprint: fingerprint.to_owned() };
        Some((number.parse().ok()?, send))
    };
    Ok(fs::read_dir(folder)?.flatten().filter_map(stored))
}
