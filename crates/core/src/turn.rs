//! Follows an agent's turns through its transcript and its screen: what each held, and how it ended.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::courier::{RECORD_LAG, Time};
use crate::{BODY_LIMIT, MessageId, Stance, check_body, envelope};

/// How long after the screen shows the end of a turn its transcript may take to say how it ended.
const ENDING_LAG: Duration = RECORD_LAG;

/// One thing that a transcript says happened.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    Prompt(String),
    /// Words reached the model in another way than by a prompt: the person's in a dialog, say.
    OtherWords,
    /// Some agents write a message again whenever it grows. The `key` is then the same.
    Said {
        key: Option<String>,
        text: String,
    },
    ToolCall,
    ToolResult(String),
    /// Work of which the screen shows nothing was left to go on in the background, or has ended.
    BackgroundStarted,
    BackgroundEnded,
    Ended(Ending),
    /// Records were passed over, or the agent moved to another conversation.
    Gap,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// With the final message, if that is not simply what the model said last.
    Finished(Option<String>),
    Interrupted,
    /// With the agent's own words for the error.
    Failed(String),
}

/// What a screen shows beside its stance.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Signs {
    /// A subagent or other work goes on, whose result the agent will be woken for.
    pub has_background_tasks: bool,
    /// A shell may be a dev server that runs all day, so only the turn that starts one awaits it.
    pub background_shells: usize,
    /// The error that the agent keeps retrying, or asks the person about.
    pub error: Option<String>,
    /// When the person last typed there, in Unix milliseconds.
    pub last_key_at: Option<i64>,
}

/// A turn that ran to its end.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FinishedTurn {
    /// The messages of its first prompt whose envelopes said that the final message would be sent. There
    /// are none unless it has one that is fit to send.
    pub started_by: Vec<MessageId>,
    /// Every message whose envelope reached the model during it.
    pub messages: Vec<MessageId>,
    /// The model also got words from outside any envelope.
    pub has_other_words: bool,
    /// It began before it was watched, and the person has typed since. A transcript that was cut meanwhile would hide that.
    #[serde(default)]
    pub has_unwatched_keys: bool,
    pub awaits_background: bool,
    /// Any goes on, whichever turn started it.
    pub has_background: bool,
    pub final_message: String,
}

/// The agent's latest turn failed, and it has done nothing since.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FailedTurn {
    /// The Unix milliseconds of the turn's last record, which tell one failure from the next.
    pub at: i64,
    pub words: String,
}

#[derive(Debug, Default)]
pub struct TurnTracker {
    /// In Unix milliseconds. The screens that went with earlier records were not seen.
    watching_since: i64,
    current: Option<OpenTurn>,
    failure: Option<FailedTurn>,
    last_step_at: i64,
    signs: Signs,
    shells_before_turn: usize,
    /// Of the whole conversation, and only those that the screen does not show.
    background_tasks: usize,
}

#[derive(Debug, Default)]
struct OpenTurn {
    /// The time of its first prompt, if it has one.
    began_at: Option<i64>,
    started_by: Vec<MessageId>,
    messages: Vec<MessageId>,
    has_other_words: bool,
    /// What the model has said since its last tool call.
    said: Vec<(Option<String>, String)>,
    /// It stands only once the screen agrees: an agent may retry, or a hook may make it go on.
    ending: Option<Ending>,
    idle_since: Option<Time>,
    background_tasks: usize,
}

impl TurnTracker {
    pub fn watching_since(unix_millis: i64) -> Self {
        Self { watching_since: unix_millis, ..Self::default() }
    }

    /// Tieline is about to type a prompt.
    pub fn expect_turn(&mut self) {
        self.shells_before_turn = self.signs.background_shells;
    }

    /// `at` is the record's own time, in Unix milliseconds.
    pub fn record(&mut self, step: Step, at: i64, now: Time) {
        // Background work ends whenever it does, and that is no sign of a turn.
        if step != Step::BackgroundEnded {
            self.failure = None;
            self.open_turn_for(&step, at, now);
            self.last_step_at = at;
        }
        self.background_tasks = match step {
            Step::Gap => 0,
            _ => tasks_after(&step, self.background_tasks),
        };
        if let Some(turn) = &mut self.current {
            turn.record(step);
        }
    }

    fn open_turn_for(&mut self, step: &Step, at: i64, now: Time) {
        // Without the screen, nothing tells a turn that goes on from a new one that has no prompt.
        let was_watched = self.last_step_at >= self.watching_since;
        let may_go_on = |turn: &OpenTurn| match turn.ending {
            None => true,
            Some(Ending::Interrupted) => false,
            Some(_) => was_watched,
        };
        self.current = match (step, self.current.take().filter(may_go_on)) {
            (Step::Gap, _) => None,
            // If the turn before was not seen to end, nothing shows what it left running, and it is dropped.
            (Step::Prompt(prompt), before) if before.as_ref().is_none_or(|turn| turn.is_over(now)) => {
                Some(OpenTurn {
                    began_at: Some(at),
                    started_by: envelope::promising_to_send_printed(prompt),
                    ..OpenTurn::default()
                })
            }
            (_, None) => Some(OpenTurn::default()),
            (_, Some(turn)) => Some(OpenTurn { ending: None, idle_since: None, ..turn }),
        };
    }

    /// Call after the transcript has been read up to this screen. Returns the turn that it completes.
    pub fn see(&mut self, stance: &Stance, signs: Signs, now: Time) -> Option<FinishedTurn> {
        self.signs = signs;
        if let Some(words) = self.signs.error.clone() {
            self.fail(words);
        }
        let turn = self.current.as_mut()?;
        turn.idle_since = matches!(stance, Stance::Idle(_)).then(|| turn.idle_since.unwrap_or(now));
        let is_at_rest = matches!(stance, Stance::Idle(_) | Stance::Dialog { .. } | Stance::OtherView { .. });
        let mut turn = self.current.take_if(|turn| is_at_rest && turn.ending.is_some())?;
        match turn.ending.take()? {
            Ending::Finished(final_message) => Some(self.finish(turn, final_message)),
            Ending::Interrupted => None,
            Ending::Failed(words) => {
                self.fail(words);
                None
            }
        }
    }

    /// The agent looks idle, but its transcript may yet show that the turn failed. Beside background
    /// work a screen says too little of whether a turn goes on, so the transcript has the last word.
    pub fn awaits_ending(&self, now: Time) -> bool {
        let is_open = |turn: &OpenTurn| self.signs.has_background_tasks || !turn.is_over(now);
        self.current.as_ref().is_some_and(|turn| turn.idle_since.is_some() && is_open(turn))
    }

    pub fn failure(&self) -> Option<&FailedTurn> {
        self.failure.as_ref()
    }

    /// The first words stand, since a countdown to the next retry changes every second.
    fn fail(&mut self, words: String) {
        let at = self.last_step_at;
        self.failure.get_or_insert(FailedTurn { at, words });
    }

    fn finish(&self, turn: OpenTurn, final_message: Option<String>) -> FinishedTurn {
        let OpenTurn { began_at, mut started_by, messages, has_other_words, said, background_tasks, .. } =
            turn;
        let said: Vec<String> = said.into_iter().map(|(_, text)| text).collect();
        let mut final_message = final_message.unwrap_or_else(|| said.join("\n\n"));
        if check_body(&final_message).is_err() {
            started_by.clear();
            final_message.truncate(final_message.floor_char_boundary(BODY_LIMIT));
        }
        let awaits_background = background_tasks > 0
            || self.signs.has_background_tasks
            || self.signs.background_shells > self.shells_before_turn;
        let has_background =
            awaits_background || self.background_tasks > 0 || self.signs.background_shells > 0;
        FinishedTurn {
            started_by,
            messages,
            has_other_words,
            has_unwatched_keys: began_at
                .is_some_and(|at| at < self.watching_since && Some(at) < self.signs.last_key_at),
            awaits_background,
            has_background,
            final_message,
        }
    }
}

fn tasks_after(step: &Step, tasks: usize) -> usize {
    match step {
        Step::BackgroundStarted => tasks + 1,
        Step::BackgroundEnded => tasks.saturating_sub(1),
        _ => tasks,
    }
}

impl OpenTurn {
    /// Some turns end without a record of it, as when the person refuses a tool.
    fn is_over(&self, now: Time) -> bool {
        self.ending.is_some() || self.idle_since.is_some_and(|since| since + ENDING_LAG <= now)
    }

    fn record(&mut self, step: Step) {
        self.background_tasks = tasks_after(&step, self.background_tasks);
        match step {
            Step::Prompt(prompt) => {
                // Tieline types into no turn, so a second envelope means that an end was missed.
                let is_second = !self.messages.is_empty()
                    && envelope::ids_in(&prompt).any(|id| !self.messages.contains(&id));
                self.has_other_words |= is_second || envelope::has_other_words(&prompt);
                self.messages.extend(envelope::ids_in(&prompt));
                self.said.clear();
            }
            Step::OtherWords => self.has_other_words = true,
            Step::Gap | Step::BackgroundStarted | Step::BackgroundEnded => {}
            Step::Said { key, text } => {
                self.said.retain(|(earlier, _)| key.is_none() || *earlier != key);
                self.said.push((key, text));
            }
            Step::ToolCall => self.said.clear(),
            Step::ToolResult(output) => {
                self.messages.extend(envelope::ids_in(&output));
                self.said.clear();
            }
            Step::Ended(ending) => self.ending = Some(ending),
        }
    }
}
