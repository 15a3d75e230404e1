//! Follows an agent's own record of its conversation, for proof that a message entered it and for
//! peers to read.

mod conversation;
mod database;
mod document;
mod entries;
mod excerpt;
mod lines;
mod place;
mod tail;
mod text;
mod turns;

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use serde::Deserialize;
use serde_json::Value;

use crate::Running;
use crate::seeker::Seeker;
use crate::selector::Selector;
use conversation::Conversation;
use database::Database;
use document::Document;
use entries::Rule;
pub use entries::{Entry, Role, Utterance, Voice};
pub use excerpt::Excerpt;
use place::{Found, Place};
use tail::Tail;
use text::Text;
use turns::{Progress, Turns};

/// After a search for files, we rest this many times as long as it took. A search through years of
/// sessions then costs a tenth of a core at most, and a quick one is repeated at every poll.
const REST_PER_SEARCH: u32 = 9;
/// The most that one look at a transcript reads, and so the longest record that counts. Transcripts
/// grow to hundreds of megabytes, while what we look for is among the last things written.
const LOOK_BYTES: u64 = 8 << 20;
/// The most records that one look parses, which costs far more than reading them. No excerpt shows as many.
const LOOK_RECORDS: usize = 1000;

/// The `[transcript]` table of a contract.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Record {
    places: Vec<Place>,
    /// Makes the files SQLite databases rather than JSON lines.
    query: Option<String>,
    /// Makes each file one JSON document, in which this selects the records.
    records: Option<Selector>,
    /// Makes the files plain text, in which each line of a prompt begins with this.
    line_mark: Option<String>,
    /// A prompt is written only along with the first answer to it.
    #[serde(default)]
    pub late: bool,
    entries: Vec<Rule>,
    #[serde(default)]
    conversation: Conversation,
    turns: Option<Turns>,
    /// No peer may read it, and the composer is the evidence while no file of it is found.
    #[serde(default)]
    pub proof_only: bool,
}

impl Record {
    fn utterances(&self, record: &Value) -> impl Iterator<Item = Utterance> {
        self.entries.iter().filter_map(move |rule| rule.read(record))
    }
}

/// The text at the end of a file, as far back as one look reaches.
pub(crate) fn latest_text(file: &Path) -> io::Result<String> {
    let file = std::fs::File::open(file)?;
    let start = file.metadata()?.len().saturating_sub(LOOK_BYTES);
    Ok(String::from_utf8_lossy(&lines::read(&file, start, LOOK_BYTES)?).into_owned())
}

/// As far back as one look reaches. None if the file cannot be read.
pub(crate) fn latest_records(file: &Path) -> Vec<Value> {
    let window = lines::Window::read(file);
    window.map(|window| window.records().map(|(_, record)| record).collect()).unwrap_or_default()
}

/// The conversation of one agent process, wherever it moves.
pub struct Transcript {
    seeker: Seeker,
    /// Those no longer current are kept, so that a resumed conversation is not read twice.
    readers: BTreeMap<PathBuf, Reader>,
    current: Found,
    next_search: Instant,
    /// The terminal's, as the agent last set it.
    title: String,
    /// The latest file in which something was seen to have been said.
    begun: Option<PathBuf>,
    /// Text that was typed into this agent alone.
    pasted: Option<String>,
    /// A poll has found other files since the steps were last read.
    has_moved: bool,
    progress: Option<Progress>,
}

enum Reader {
    Lines(Tail),
    Rows(Database),
    Document(Document),
    Text(Text),
}

impl Transcript {
    /// `files` is the folder that the terminal's launch was, or would have been, prepared with.
    pub fn follow(running: &Running, files: &Path) -> Option<Transcript> {
        running.contract.has_transcript().then(|| Transcript {
            seeker: Seeker::new(running, files),
            readers: BTreeMap::new(),
            current: Found::default(),
            next_search: Instant::now(),
            title: String::new(),
            begun: None,
            pasted: None,
            has_moved: true,
            progress: None,
        })
    }

    /// The entries since the last poll that hold `needle`, which is ASCII that JSON does not escape.
    /// New entries without it are passed over for good.
    ///
    /// One poll does a bounded amount of work, and leaves the rest to those that follow. A poll
    /// with an empty needle takes up none of that: it reports nothing from before the last poll.
    pub fn poll(&mut self, needle: &str) -> Vec<Entry> {
        let record = &self.record();
        // The files known so far are read first: the agent may have just left one.
        let mut records = self.read(record, needle);
        if self.search(record) {
            self.has_moved = true;
            records.extend(self.read(record, needle));
        }
        let entries =
            records.iter().flat_map(|found| record.utterances(found)).filter_map(Utterance::into_proof);
        entries.filter(|entry| entry.text.contains(needle)).collect()
    }

    /// Whether only this counts as evidence. One that is merely for proof may be kept somewhere else today.
    pub fn is_relied_on(&self) -> bool {
        !self.record().proof_only || !self.current.files.is_empty()
    }

    /// As [`Running::folder`], but it need not find the agent's process each time.
    pub fn working_folder(&mut self) -> Option<PathBuf> {
        self.seeker.folder()
    }

    /// The last poll left something to those that follow.
    pub fn is_behind(&self) -> bool {
        self.current.files.iter().filter_map(|file| self.readers.get(file)).any(|reader| match reader {
            Reader::Lines(tail) => tail.is_behind(),
            Reader::Rows(rows) => rows.is_behind,
            Reader::Document(_) | Reader::Text(_) => false,
        })
    }

    fn record(&self) -> Arc<Record> {
        self.seeker.running.contract.transcript.clone().expect("only a contract that has one is followed")
    }

    /// Whether the conversation has moved.
    fn search(&mut self, record: &Record) -> bool {
        let began = Instant::now();
        if began < self.next_search {
            return false;
        }
        let found = place::search(&record.places, &mut self.seeker);
        self.next_search = Instant::now() + began.elapsed() * REST_PER_SEARCH;
        // An agent that has exited cannot be asked, but what it wrote last still counts.
        found.is_some_and(|found| std::mem::replace(&mut self.current, found).files != self.current.files)
    }

    fn read(&mut self, record: &Record, needle: &str) -> Vec<Value> {
        let mut records = Vec::new();
        for file in &self.current.files {
            let reader = self.readers.entry(file.clone()).or_insert_with(|| match &record.query {
                Some(query) => Reader::Rows(Database::new(query)),
                None if record.records.is_some() => Reader::Document(Document::default()),
                None if record.line_mark.is_some() => Reader::Text(Text::default()),
                None => Reader::Lines(Tail::default()),
            });
            let outcome = match (reader, &record.records) {
                (Reader::Lines(tail), _) => tail.read(file, needle),
                (Reader::Rows(rows), _) => rows.read(file, needle, &self.current).map_err(io::Error::other),
                (Reader::Document(it), Some(selector)) => it.read(file, selector).map(|(_, new)| new),
                (Reader::Text(text), _) => text.read(file, record.line_mark.as_deref().unwrap_or_default()),
                (Reader::Document(_), None) => Ok(Vec::new()),
            };
            match outcome {
                Ok(found) => records.extend(found),
                // No proof for now; the next poll tries again.
                Err(cause) => tracing::debug!(file = %file.display(), %cause, "cannot read a transcript"),
            }
        }
        records
    }
}
