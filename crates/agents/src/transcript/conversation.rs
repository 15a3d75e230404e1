//! Which conversation an agent is in, and what was said there.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use regex::Regex;
use serde::Deserialize;
use serde_json::Value;

use super::document::{self, Records};
use super::entries::Utterance;
use super::excerpt::{Cursor, Excerpt, Stretch};
use super::lines::{self, Window};
use super::{LOOK_BYTES, Record, Transcript, database, place};
use crate::seeker::Seeker;
use crate::selector::Selector;
use crate::values::optional_regex;

/// The `[transcript.conversation]` table of a contract.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Conversation {
    /// Where it is kept, if the transcript's place holds only proof.
    file: Option<String>,
    /// A template with a value if it is deleted when the agent ends, and so cannot be resumed.
    temporary: Option<String>,
    /// Text that tells this agent's files from others in a shared place.
    mark: Option<String>,
    /// The first group is the id.
    #[serde(deserialize_with = "optional_regex")]
    id_in_path: Option<Regex>,
    id_in_header: Option<Selector>,
    /// Yields the id, and whether it is known to be this agent's.
    id_query: Option<String>,
    /// Yields the records of `:conversation`, newest first, each after the time of its last change.
    query: Option<String>,
    /// Names a record that the agent writes again whenever it grows.
    record_key: Option<Selector>,
    /// Text that sorts by time, where a file's last change does not tell when it was last in use.
    record_time: Option<Selector>,
}

#[derive(Clone, PartialEq)]
pub(super) enum Current {
    File(PathBuf),
    Rows { database: PathBuf, id: String },
}

impl Transcript {
    /// Takes note of the terminal's title, in which some agents name their conversation.
    pub fn set_title(&mut self, title: &str) {
        title.clone_into(&mut self.title);
    }

    /// Takes note of text that was typed into this agent alone, by which its conversation can be told
    /// from that of another agent in the same folder.
    pub fn set_pasted(&mut self, text: String) {
        self.pasted = Some(text);
    }

    /// Whether the agent's record has been located. Most agents make none before the first prompt.
    pub fn is_found(&mut self) -> bool {
        let found = place::search(&self.record().places, &mut self.seeker);
        found.is_some_and(|found| !found.files.is_empty()) || matches!(self.likeliest(), Ok(Some(_)))
    }

    /// The id with which the agent resumes its current conversation. None while that is empty, or
    /// cannot be told from another agent's.
    pub fn conversation(&mut self) -> Option<String> {
        let record = self.record();
        let temporary = record.conversation.temporary.as_ref();
        if temporary.is_some_and(|template| self.seeker.within(|scope, _| scope.fill(template)).is_some()) {
            return None;
        }
        match self.locate().ok()?? {
            Current::Rows { id, .. } => Some(id),
            Current::File(file) if self.begun.as_ref() == Some(&file) || record.has_begun(&file) => {
                record.conversation.id(self.begun.insert(file))
            }
            Current::File(_) => None,
        }
    }

    /// The id of the current conversation, if its file has nothing to resume.
    pub fn empty_conversation(&mut self) -> Option<String> {
        let record = self.record();
        match self.locate().ok()?? {
            Current::File(file) if !record.has_begun(&file) => record.conversation.id(&file),
            _ => None,
        }
    }

    /// The latest of the current conversation, after `cursor`, in at most `limit` bytes of text.
    /// A cursor from an earlier conversation counts as none, and a malformed one is `InvalidInput`.
    pub fn read_since(&mut self, cursor: Option<&str>, limit: usize) -> io::Result<Excerpt> {
        let record = self.record();
        let (stretch, cursor) = match (self.locate()?, &record.conversation.query) {
            (Some(Current::File(file)), _) => {
                let cursor = Cursor::within(file.as_os_str().as_encoded_bytes(), cursor)?;
                let Records { start, numbered } = record.latest(&file)?;
                // A file that was emptied or restored has no record there, and may have new ones before it.
                let stands =
                    cursor.position <= start || numbered.iter().any(|(at, _)| *at == cursor.position);
                (record.stretch(start, numbered, if stands { cursor.position } else { 0 }), cursor)
            }
            (Some(Current::Rows { database, id }), Some(query)) => {
                let cursor = Cursor::within(id.as_bytes(), cursor)?;
                let (start, records) = database::latest(&database, query, &id).map_err(io::Error::other)?;
                (record.stretch(start, records, cursor.position), cursor)
            }
            _ => {
                let empty = Stretch::default().excerpt(&Cursor::within(b"", cursor)?, limit);
                return Ok(Excerpt { missing: true, ..empty });
            }
        };
        Ok(stretch.excerpt(&cursor, limit))
    }

    /// Fails rather than guess between two agents: a peer may read only the one that it was granted.
    pub(super) fn locate(&mut self) -> io::Result<Option<Current>> {
        match self.likeliest()? {
            Some((_, false)) if self.seeker.running.has_twin() => Err(io::Error::other(format!(
                "another {} works in the same folder, and their conversations cannot be told apart",
                self.seeker.running.contract.name
            ))),
            likeliest => Ok(likeliest.map(|(current, _)| current)),
        }
    }

    /// The conversation last in use, and whether it is known to be this agent's.
    fn likeliest(&mut self) -> io::Result<Option<(Current, bool)>> {
        let Record { places, conversation, .. } = &*self.record();
        let fill = |seeker: &mut Seeker, template: &Option<String>| {
            let template = template.as_ref()?;
            seeker.within(|scope, _| scope.fill(template))
        };
        if let Some(file) = fill(&mut self.seeker, &conversation.file).map(PathBuf::from) {
            return Ok(file.is_file().then_some((Current::File(file), true)));
        }
        let Some(mut found) = place::search(places, &mut self.seeker) else { return Ok(None) };
        if let Some(mark) = fill(&mut self.seeker, &conversation.mark) {
            found.files.retain(|file| lines::holds(file, &mark));
            found.are_shared = false;
        }
        let has_pasted = |file: &&PathBuf| self.pasted.as_ref().is_some_and(|it| lines::holds(file, it));
        if found.are_shared
            && let Some(own) = found.files.iter().find(has_pasted)
            && self.seeker.running.has_twin()
        {
            return Ok(Some((Current::File(own.clone()), true)));
        }
        let Some(file) = found.files.iter().max_by_key(|file| conversation.last_use(file)).cloned() else {
            return Ok(None);
        };
        let Some(query) = &conversation.id_query else {
            return Ok(Some((Current::File(file), !found.are_shared)));
        };
        let row = database::conversation(&file, query, &found, &self.title, self.pasted.as_deref())
            .map_err(io::Error::other)?;
        Ok(row.map(|(id, is_known)| (Current::Rows { database: file, id }, is_known)))
    }
}

impl Record {
    fn has_begun(&self, file: &Path) -> bool {
        let has_utterance = |(_, record): (u64, Value)| self.utterances(&record).next().is_some();
        file.metadata().is_ok_and(|it| it.len() > LOOK_BYTES)
            || self
                .latest(file)
                .is_ok_and(|it| it.start > 0 || it.numbered.into_iter().rev().any(has_utterance))
    }

    fn latest(&self, file: &Path) -> io::Result<Records> {
        match &self.records {
            Some(selector) => document::latest(file, selector),
            None => {
                Window::read(file).map(|it| Records { start: it.start, numbered: it.records().collect() })
            }
        }
    }

    /// `records` come oldest first with their positions, and none before `start` was within reach.
    fn stretch(&self, start: u64, records: impl IntoIterator<Item = (u64, Value)>, after: u64) -> Stretch {
        let mut stretch = Stretch { utterances: Vec::new(), end: start, is_partial: after < start };
        let mut seen = HashSet::new();
        for (position, record) in records {
            let key = self.conversation.key_of(&record);
            let is_first =
                |utterance: &Utterance| key.is_none() || seen.insert((key.clone(), utterance.clone()));
            let new: Vec<_> = self.utterances(&record).filter(is_first).collect();
            if position > after {
                stretch.utterances.extend(new);
            }
            stretch.end = stretch.end.max(position);
        }
        stretch
    }
}

impl Conversation {
    pub fn key_of(&self, record: &Value) -> Option<String> {
        select(&self.record_key, record)
    }

    fn id(&self, file: &Path) -> Option<String> {
        match &self.id_in_path {
            Some(pattern) => Some(pattern.captures(file.to_str()?)?.get(1)?.as_str().to_owned()),
            None => select(&self.id_in_header, &lines::first(file)?),
        }
    }

    fn last_use(&self, file: &Path) -> (Option<String>, Option<SystemTime>) {
        let window = self.record_time.as_ref().and_then(|_| Window::read(file).ok());
        let recorded = window
            .and_then(|it| it.records().rev().find_map(|(_, record)| select(&self.record_time, &record)));
        (recorded, file.metadata().and_then(|it| it.modified()).ok())
    }
}

fn select(selector: &Option<Selector>, record: &Value) -> Option<String> {
    Some(selector.as_ref()?.all(record).first()?.as_str()?.to_owned())
}
