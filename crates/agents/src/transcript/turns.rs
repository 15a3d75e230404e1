//! Reads the current conversation step by step, to tell what each turn held and how it ended.

use std::collections::HashMap;
use std::io;
use std::path::Path;

use regex::Regex;
use serde::Deserialize;
use serde_json::Value;
use tieline_core::turn::{Ending, Step};

use super::conversation::Current;
use super::document::Document;
use super::entries::{Utterance, Voice, selected_text};
use super::lines::Window;
use super::place::milliseconds;
use super::{Record, Transcript, database};
use crate::selector::{Condition, Selector};
use crate::values::optional_regex;

/// A row may be committed a moment after the time that it holds, and so after later ones.
const COMMIT_LAG_MS: i64 = 5000;

/// The `[transcript.turns]` table of a contract.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Turns {
    /// A template with a value if this agent records no turns after all.
    unless: Option<String>,
    /// A record's time, as RFC 3339 text or Unix milliseconds.
    time: Selector,
    /// What the agent puts round a pasted prompt.
    #[serde(default, deserialize_with = "optional_regex")]
    wrapper: Option<Regex>,
    /// A record that gave the model somebody's words, though it is no prompt.
    other_words: Option<Condition>,
    /// Records with which background work starts and ends, if the screen shows nothing of it.
    background_started: Option<Condition>,
    background_ended: Option<Condition>,
    /// The first that fits a record decides.
    endings: Vec<EndingRule>,
    /// Yields a key and the JSON of each record of `:conversation` from `:since_ms` on, oldest first.
    query: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct EndingRule {
    outcome: Outcome,
    when: Condition,
    #[serde(default)]
    text: Vec<Selector>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Outcome {
    Finished,
    Interrupted,
    Failed,
}

/// How far one conversation has been read.
pub(super) struct Progress {
    conversation: Current,
    /// Earlier records are of a conversation that was resumed, whose turns are long over.
    since_ms: i64,
    /// The time of the latest record that has been read.
    latest_ms: i64,
    /// In a file, where the next record begins.
    position: u64,
    document: Document,
    /// In a database, the time of each latest record by its key.
    reported: HashMap<String, i64>,
}

impl Transcript {
    /// Whether it can be told how this agent's turns end.
    pub fn has_turns(&mut self) -> bool {
        let record = self.record();
        let Some(Turns { unless, .. }) = &record.turns else { return false };
        unless.as_ref().is_none_or(|unless| self.seeker.within(|scope, _| scope.fill(unless)).is_none())
    }

    /// What has happened since the last call, each with its time in Unix milliseconds. Finding the
    /// conversation costs far more than reading it, so that is done again only if it `may_have_moved`.
    pub fn read_steps(&mut self, may_have_moved: bool) -> Vec<(Step, i64)> {
        let record = self.record();
        let Some(turns) = &record.turns else { return Vec::new() };
        let mut steps = Vec::new();
        if (std::mem::take(&mut self.has_moved) || may_have_moved) && self.follow_move() {
            steps.push((Step::Gap, 0));
        }
        let Some(progress) = &mut self.progress else { return steps };
        match progress.read(turns, record.records.as_ref()) {
            Ok((has_gap, records)) => {
                steps.extend(has_gap.then_some((Step::Gap, 0)));
                for (at, found) in records {
                    steps.extend(record.steps(turns, &found).map(|step| (step, at)));
                }
            }
            Err(cause) => tracing::debug!(%cause, "cannot read a conversation's turns"),
        }
        steps
    }

    /// Returns whether the agent has left the conversation that was being read.
    fn follow_move(&mut self) -> bool {
        let Ok(Some(conversation)) = self.locate() else { return false };
        if self.progress.as_ref().is_some_and(|progress| progress.conversation == conversation) {
            return false;
        }
        let Some(since_ms) = self.seeker.within(|_, worker| Some(milliseconds(worker.started))) else {
            return false;
        };
        let progress = Progress {
            conversation,
            since_ms,
            latest_ms: 0,
            position: 0,
            document: Document::default(),
            reported: HashMap::new(),
        };
        self.progress.replace(progress).is_some()
    }
}

/// Whether records were passed over, and the new ones with their times.
type Records = (bool, Vec<(i64, Value)>);

impl Progress {
    fn read(&mut self, turns: &Turns, in_document: Option<&Selector>) -> io::Result<Records> {
        let (has_gap, mut records) = match (self.conversation.clone(), &turns.query) {
            (Current::File(file), _) if let Some(selector) = in_document => {
                let (has_gap, new) = self.document.read(&file, selector)?;
                (
                    has_gap,
                    new.into_iter().filter_map(|record| Some((turns.time_of(&record)?, record))).collect(),
                )
            }
            (Current::File(file), _) => self.read_lines(&file, turns)?,
            (Current::Rows { database, id }, Some(query)) => self.read_rows(&database, &id, query, turns)?,
            (Current::Rows { .. }, None) => Records::default(),
        };
        // A file that was put back from a copy would tell its turn again, without what came later.
        if has_gap {
            self.since_ms = self.since_ms.max(self.latest_ms + 1);
        }
        records.retain(|(at, _)| *at >= self.since_ms);
        self.latest_ms = records.iter().map(|(at, _)| *at).fold(self.latest_ms, i64::max);
        Ok((has_gap, records))
    }

    fn read_lines(&mut self, file: &Path, turns: &Turns) -> io::Result<Records> {
        // A line that cannot be read may have held anybody's words, so it counts as a gap.
        let window = Window::read_from(file, self.position)?.after_damage();
        let has_gap = window.start != std::mem::replace(&mut self.position, window.end());
        let timed = window.records().filter_map(|(_, record)| Some((turns.time_of(&record)?, record)));
        Ok((has_gap, timed.collect()))
    }

    fn read_rows(&mut self, file: &Path, id: &str, query: &str, turns: &Turns) -> io::Result<Records> {
        let latest = self.reported.values().max();
        let since_ms = latest.map_or(self.since_ms, |latest| latest - COMMIT_LAG_MS);
        self.reported.retain(|_, at| *at >= since_ms);
        let mut records = Vec::new();
        for (key, record) in database::since(file, query, id, since_ms).map_err(io::Error::other)? {
            let Some(at) = turns.time_of(&record).filter(|&at| at >= since_ms) else { continue };
            if self.reported.insert(key, at).is_none() {
                records.push((at, record));
            }
        }
        Ok((false, records))
    }
}

impl Record {
    fn steps(&self, turns: &Turns, record: &Value) -> impl Iterator<Item = Step> {
        let step = |Utterance { role, text }| match role {
            Voice::Prompt => Step::Prompt(match &turns.wrapper {
                Some(wrapper) => wrapper.replace_all(&text, "").into_owned(),
                None => text,
            }),
            Voice::Assistant => Step::Said { key: self.conversation.key_of(record), text },
            Voice::ToolCall => Step::ToolCall,
            Voice::ToolResult => Step::ToolResult(text),
        };
        let marks = [
            (&turns.other_words, Step::OtherWords),
            (&turns.background_started, Step::BackgroundStarted),
            (&turns.background_ended, Step::BackgroundEnded),
        ];
        let marked =
            marks.into_iter().filter(|(when, _)| when.as_ref().is_some_and(|when| when.holds(record)));
        let ending = turns.endings.iter().find(|rule| rule.when.holds(record));
        self.utterances(record)
            .map(step)
            .chain(marked.map(|(_, step)| step))
            .chain(ending.map(|rule| Step::Ended(rule.read(record))))
    }
}

impl Turns {
    fn time_of(&self, record: &Value) -> Option<i64> {
        match self.time.all(record).first()? {
            Value::String(text) => text.parse().ok().map(jiff::Timestamp::as_millisecond),
            number => number.as_i64(),
        }
    }
}

impl EndingRule {
    fn read(&self, record: &Value) -> Ending {
        let text = selected_text(&self.text, record, |value| value.as_str().map(str::to_owned));
        match self.outcome {
            Outcome::Finished => Ending::Finished(text),
            Outcome::Interrupted => Ending::Interrupted,
            Outcome::Failed => Ending::Failed(text.unwrap_or_else(|| "It gave no reason.".to_owned())),
        }
    }
}
