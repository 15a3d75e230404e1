//! Sends that wait on a host for the hub, each in a file of its own. One is removed only when the hub
//! has it on disk, and its key makes a second forwarding harmless.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::PathBuf;

use tieline_core::{Code, Refusal, TerminalId, WAITING_LIMIT, check_body};
use tokio::sync::watch;

use crate::api::Verb;
use crate::line::{Line, Purpose};
use crate::private::write_private;

/// Of all the files together, which may be artifacts.
const SIZE_LIMIT: u64 = 256 << 20;

pub struct Outbox {
    folder: PathBuf,
    /// By their numbers, which give their order.
    letters: watch::Sender<BTreeMap<u64, Letter>>,
}

#[derive(Clone, PartialEq)]
struct Letter {
    sender: TerminalId,
    fingerprint: String,
}

impl Outbox {
    pub fn open(folder: PathBuf) -> io::Result<Self> {
        let letter = |entry: fs::DirEntry| {
            let name = entry.file_name().into_string().ok()?;
            let [number, sender, fingerprint] = name.split('.').collect::<Vec<_>>().try_into().ok()?;
            Some((
                number.parse().ok()?,
                Letter { sender: sender.parse().ok()?, fingerprint: fingerprint.to_owned() },
            ))
        };
        let letters = watch::Sender::new(fs::read_dir(&folder)?.flatten().filter_map(letter).collect());
        Ok(Self { folder, letters })
    }

    /// Returns once it is on disk.
    pub fn store(&self, sender: TerminalId, send: &Verb) -> Result<(), Refusal> {
        send.as_send().map(|(_, text)| check_body(text)).transpose()?;
        let bytes = serde_json::to_vec(send).expect("a verb is plain data");
        let letter = Letter { sender, fingerprint: send.fingerprint() };
        let letters = self.letters.borrow().clone();
        if letters.values().any(|stored| *stored == letter) {
            return Ok(());
        }
        let sizes =
            letters.iter().filter_map(|(&number, it)| Some(self.path(number, it).metadata().ok()?.len()));
        if self.count_of(sender) >= WAITING_LIMIT as usize
            || sizes.sum::<u64>() + bytes.len() as u64 > SIZE_LIMIT
        {
            let cause = format!(
                "The hub is out of reach, and this host stores at most {WAITING_LIMIT} of your sends and {} MiB in all.",
                SIZE_LIMIT >> 20
            );
            return Err(Refusal::new(Code::LinkFull, cause, "Send it when the hub is back."));
        }
        let number = letters.last_key_value().map_or(0, |(last, _)| last + 1);
        let written = write_private(&self.path(number, &letter), &bytes);
        written.and_then(|()| File::open(&self.folder)?.sync_all()).map_err(|error| {
            let cause = format!("The hub is out of reach, and this cannot be stored here: {error}.");
            Refusal::new(Code::Io, cause, "Send it again later.")
        })?;
        self.letters.send_modify(|letters| drop(letters.insert(number, letter)));
        Ok(())
    }

    pub fn count_of(&self, sender: TerminalId) -> usize {
        self.letters.borrow().values().filter(|letter| letter.sender == sender).count()
    }

    pub async fn emptied_of(&self, sender: TerminalId) {
        let mut letters = self.letters.subscribe();
        letters.wait_for(|letters| letters.values().all(|letter| letter.sender != sender)).await.ok();
    }

    /// One at a time, for as long as the line stands.
    pub async fn forward<Never>(&self, line: &Line) -> io::Result<Never> {
        let mut letters = self.letters.subscribe();
        loop {
            letters.wait_for(|letters| !letters.is_empty()).await.map_err(io::Error::other)?;
            let (number, letter) = letters.borrow().clone().pop_first().expect("only this removes one");
            let path = self.path(number, &letter);
            let outcome = match fs::read(&path).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?)) {
                Ok(verb) => line
                    .call(&Purpose::Stored { terminal: letter.sender, verb })
                    .await?
                    .outcome
                    .map_err(|it| it.cause),
                Err(error) => Err(error.to_string()),
            };
            match outcome {
                Ok(_) => fs::remove_file(&path)?,
                // It must not hold up the rest, and somebody may want it yet.
                Err(cause) => {
                    tracing::error!(file = %path.display(), cause, "a stored send cannot be read, and is set aside");
                    fs::rename(&path, path.with_added_extension("unreadable")).ok();
                }
            }
            self.letters.send_modify(|letters| drop(letters.remove(&number)));
        }
    }

    fn path(&self, number: u64, Letter { sender, fingerprint }: &Letter) -> PathBuf {
        self.folder.join(format!("{number}.{sender}.{fingerprint}"))
    }
}
