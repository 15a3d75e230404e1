//! Which agent is in a terminal right now. One may be launched with it, started by hand in its
//! shell, hidden behind a wrapper, or gone while its last screen still shows.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use tieline_agents::screen::Reading;
use tieline_agents::{Contracts, Doorway, Entry, Offer, Running, SubmitKey, ToolUse, Transcript, process};
use tieline_core::envelope::{self, MARK};
use tieline_core::text::harmless_line;
use tieline_core::turn::{FinishedTurn, Signs};
use tieline_core::{Composer, Door, MessageId, Stance};
use tieline_protocol::environment::Account;
use tieline_protocol::{AgentProcess, Details, Recipe, WatchSpec, WorkingFolder, environment};
use tieline_terminal::protocol::{Keys, View};
use tokio::time::Instant;

use super::offer::leave;
use super::stillness::Stillness;
use super::turns::Turns;
use crate::worktree;

/// How long a first message waits for a tools' server that is expected, and how often it looks. Only an agent
/// whose settings turn the server off waits all that time.
const TOOLS_DEADLINE: Duration = Duration::from_secs(3);
const TOOLS_POLL: Duration = Duration::from_millis(15);

/// An [`AgentProcess`] as its own machine knows it.
pub(super) struct WatchedAgent {
    pub running: Running,
    pub transcript: Option<Transcript>,
    pub turns: Turns,
    doorway: Option<Doorway>,
    /// As it was at the latest view.
    pub door: Option<Door>,
    stillness: Stillness,
    pub folder: Option<WorkingFolder>,
    tool_use: ToolUse,
    submit_key: SubmitKey,
    has_turns: bool,
    was_ready: bool,
    first_ready_at: Option<Instant>,
    /// When to read the screen again though it has not changed: for its tools' server, or for it to be still.
    pub next_look: Option<Instant>,
    /// A first reading also returns what was there long before.
    has_read: bool,
    /// Its process group or its wrapper's, which must be the terminal's foreground one for keys to reach it.
    group: u32,
    pub presumed: bool,
}

/// Where an agent is looked for.
pub(super) struct AgentFinder<'a> {
    pub spec: &'a WatchSpec,
    pub program_pid: u32,
    pub contracts: Arc<Contracts>,
    pub files: &'a Path,
}

impl AgentFinder<'_> {
    /// The agent that was last seen here, if it is there still, be it in the background.
    pub fn last_agent(&self) -> Option<WatchedAgent> {
        let pid = self.spec.agent_pid.filter(|&pid| self.contracts.running(pid).is_some())?;
        let contract = self.contracts.get(self.spec.seen_agent.as_ref()?)?.clone();
        Some(self.settle(Running { contract, pid }, process::group_beside(pid, self.program_pid)?, false))
    }

    /// The agent that was last seen here, for when it is there still and no contract finds it.
    pub fn without_contract(&self) -> Option<AgentProcess> {
        let kind = self.spec.seen_agent.clone()?;
        let pid = self.spec.agent_pid.filter(|&pid| process::ancestors(pid).contains(&self.program_pid))?;
        process::is_alive(pid).then_some(AgentProcess { kind, pid, presumed: false, recipe: None })
    }

    /// Returns whoever has taken the place of `current`, if the answer has changed.
    pub fn successor(&self, current: Option<&WatchedAgent>, view: &View) -> Option<Option<WatchedAgent>> {
        let alive = current.filter(|agent| process::is_alive(agent.running.pid));
        if alive.is_some_and(|agent| !agent.presumed && agent.has_keyboard(view)) {
            return None;
        }
        match (view.foreground.and_then(|group| self.find(group)), alive) {
            (Some(found), Some(alive)) if found.presumed && alive.presumed => None,
            (Some(found), _) => Some(Some(found)),
            (None, Some(_)) => None,
            (None, None) => current.map(|_| None),
        }
    }

    fn find(&self, group: u32) -> Option<WatchedAgent> {
        let launched = self.spec.launched_agent.as_deref().and_then(|kind| self.contracts.get(kind));
        let (running, presumed) = match (self.contracts.in_foreground(group), launched) {
            (Some(Running { pid, .. }), Some(contract)) => {
                (Running { contract: contract.clone(), pid }, false)
            }
            (Some(running), None) => (running, false),
            (None, Some(contract)) if self.spec.seen_agent.is_none() && self.program_pid == group => {
                (Running { contract: contract.clone(), pid: group }, true)
            }
            (None, _) => return None,
        };
        Some(self.settle(running, group, presumed))
    }

    fn settle(&self, running: Running, group: u32, presumed: bool) -> WatchedAgent {
        let mut transcript = Transcript::follow(&running, self.files);
        WatchedAgent {
            turns: Turns::new(),
            doorway: running.doorway(self.files),
            door: None,
            stillness: Stillness::default(),
            folder: running.folder().as_deref().map(working_folder),
            tool_use: running.tool_use(self.files),
            submit_key: running.submit_key(self.files),
            has_turns: transcript.as_mut().is_some_and(Transcript::has_turns),
            running,
            transcript,
            was_ready: false,
            first_ready_at: None,
            next_look: None,
            has_read: false,
            group,
            presumed,
        }
    }
}

impl WatchedAgent {
    pub fn describe(&self, is_launched: bool, contracts: &Contracts) -> AgentProcess {
        AgentProcess {
            kind: self.running.contract.kind.clone(),
            pid: self.running.pid,
            presumed: self.presumed,
            recipe: if is_launched { None } else { self.recipe(contracts) },
        }
    }

    fn recipe(&self, contracts: &Contracts) -> Option<Recipe> {
        let environment = environment::from_pairs(self.running.environment());
        Some(Recipe {
            command: self.running.command()?,
            // Where the command was typed: an option of its own may have moved the agent since.
            folder: environment.get("PWD").cloned().or_else(|| Some(self.running.folder()?.into()))?,
            environment: environment::without_secrets(&environment, contracts),
            profile: None,
            account: Some(Account::of(&environment, &self.running.contract)),
        })
    }

    /// Takes up a contract that the person has changed.
    pub fn renew(&mut self, contracts: &Contracts, files: &Path) {
        if let Some(contract) = contracts.get(&self.running.contract.kind) {
            self.running.contract = contract.clone();
            self.transcript = Transcript::follow(&self.running, files);
            self.doorway = self.running.doorway(files);
            self.has_read = false;
            self.turns = Turns::new();
            self.submit_key = self.running.submit_key(files);
        }
    }

    /// What is new in its record: the entries that may hold an envelope, or `everything`.
    pub fn read_record(&mut self, everything: bool) -> Vec<Entry> {
        let is_current = std::mem::replace(&mut self.has_read, true) && !self.is_behind();
        let needle = if is_current && everything { "" } else { MARK };
        self.transcript.as_mut().map(|transcript| transcript.poll(needle)).unwrap_or_default()
    }

    /// The last reading left some of its record for later.
    pub fn is_behind(&self) -> bool {
        self.transcript.as_ref().is_some_and(Transcript::is_behind)
    }

    fn has_keyboard(&self, view: &View) -> bool {
        view.foreground == Some(self.group) && self.running.is_reached_from(self.group)
    }

    /// Also returns the turn whose end this view shows.
    pub fn read(&mut self, view: &View, files: &Path) -> (Reading, Option<FinishedTurn>) {
        if !self.has_keyboard(view) {
            return (Reading::of(Stance::OtherView { name: "the background".to_owned() }, 0..0), None);
        }
        let mut reading = self.running.read(&view.screen);
        self.door = self.doorway.as_mut().and_then(|doorway| doorway.state(&reading.stance));
        let still_at = self.stillness.see(&self.running.contract.screen, view, &reading);
        let is_ready = reading.stance == Stance::Idle(Composer::Empty);
        let was_waiting = std::mem::replace(&mut self.next_look, still_at).is_some();
        if (!std::mem::replace(&mut self.was_ready, is_ready) || was_waiting) && is_ready {
            self.prepare_for_delivery(files);
            let now = Instant::now();
            let gives_up_at = *self.first_ready_at.get_or_insert(now) + TOOLS_DEADLINE;
            if self.tool_use == ToolUse::Expected && now < gives_up_at {
                self.next_look = Some(now + TOOLS_POLL);
                reading.stance = Stance::Starting;
            }
        }
        // Where no rule fits the screen, the door has the last word.
        let seen = match (&reading.stance, self.door) {
            (Stance::Unknown, Some(Door::Working)) => Stance::Working,
            (Stance::Unknown, Some(Door::Idle)) => Stance::Idle(Composer::Empty),
            _ if still_at.is_some() => Stance::Working,
            (stance, _) => stance.clone(),
        };
        let last_key_at =
            view.since_last_key.and_then(|since| jiff::Timestamp::now().checked_sub(since).ok());
        let signs = Signs { last_key_at: last_key_at.map(|at| at.as_millisecond()), ..reading.signs.clone() };
        let (stance, finished) = match &mut self.transcript {
            Some(transcript) => self.turns.see(transcript, seen, signs, self.door.is_some()),
            None => (seen, None),
        };
        if reading.stance != Stance::Unknown || stance == Stance::Working {
            reading.stance = stance;
        }
        (reading, finished)
    }

    /// Returns whether the agent may have taken the text.
    pub async fn offer(&mut self, offer: &Offer, at_door: &[MessageId]) -> bool {
        if !offer.urgent && self.has_unseen_news() {
            return false;
        }
        self.expect_prompt(&offer.text);
        match &mut self.doorway {
            Some(Doorway::Mailbox(mailbox)) => leave(mailbox, offer, at_door).await,
            Some(Doorway::InputFile(file)) => file.append(offer, at_door),
            None => false,
        }
    }

    /// A turn may have failed too quickly for the screen to show it.
    pub fn has_unseen_news(&mut self) -> bool {
        self.read_turns(false);
        self.turns.needs_screen()
    }

    pub fn details(&self, reading: &Reading) -> Details {
        Details {
            folder: self.folder.clone(),
            has_reply_tool: match self.tool_use {
                ToolUse::Never | ToolUse::Expected => false,
                ToolUse::ByMode => reading.allows_tools,
                ToolUse::Always => true,
            },
            has_turns: self.has_turns,
            has_background_tasks: reading.signs.has_background_tasks,
            mode: reading.mode.clone(),
            ..Details::default()
        }
    }

    /// Looks again at what its screen does not show, and returns whether that has changed.
    pub fn refresh(&mut self, files: &Path) -> bool {
        let before = (self.folder.take(), self.tool_use, self.submit_key.clone());
        let folder =
            self.transcript.as_mut().map_or_else(|| self.running.folder(), Transcript::working_folder);
        self.folder = folder.as_deref().map(working_folder);
        self.tool_use = ToolUse::Never;
        self.prepare_for_delivery(files);
        let has_door_changed = match &mut self.doorway {
            Some(Doorway::Mailbox(mailbox)) => self.door != mailbox.state(),
            _ => false,
        };
        has_door_changed || before != (self.folder.clone(), self.tool_use, self.submit_key.clone())
    }

    /// Looks at what may have changed with no sign on the screen, and is needed for typing a message.
    pub fn prepare_for_delivery(&mut self, files: &Path) {
        // An agent starts its tools' server at about the time that it first looks ready.
        if matches!(self.tool_use, ToolUse::Never | ToolUse::Expected) {
            self.tool_use = self.running.tool_use(files);
        }
        self.has_turns = self.transcript.as_mut().is_some_and(Transcript::has_turns);
        if self.running.follows_key_settings() {
            self.submit_key = self.running.submit_key(files);
        }
    }

    pub fn is_due_to_look(&mut self, now: Instant) -> bool {
        let due = self.next_look.as_mut().filter(|due| **due <= now);
        // The look sets the next time, unless the keeper never answers it.
        due.map(|due| *due = now + TOOLS_DEADLINE).is_some()
    }

    /// What submits its composer, or why that cannot be pressed.
    pub fn submit_keys(&self, keeper_presses_any_key: bool) -> Result<Keys, String> {
        match self.submit_key.clone() {
            SubmitKey::Enter => Ok(Keys::Enter),
            SubmitKey::Other(key) if keeper_presses_any_key => Ok(Keys::Encoded(key)),
            SubmitKey::Other(_) => {
                Err("it is not Enter, and this terminal must be restarted to press another".into())
            }
            SubmitKey::Unknown(cause) => Err(cause),
        }
    }

    pub fn read_turns(&mut self, may_have_moved: bool) {
        if let Some(transcript) = &mut self.transcript {
            self.turns.read(transcript, may_have_moved);
        }
    }

    pub fn poll_turns(&mut self) {
        if let Some(transcript) = &mut self.transcript {
            self.turns.poll(transcript);
        }
    }

    /// Keeps an `@word` in an envelope from attaching a file. In the person's own prompt it is meant to.
    pub fn escape(&self, text: String) -> String {
        let contract = &self.running.contract;
        if !contract.escapes_by_path() || !text.contains('@') || envelope::fingerprint(&text).is_none() {
            return text;
        }
        self.running
            .folder()
            .map_or_else(|| contract.escape_unseen(&text), |folder| contract.escape(&text, &folder))
    }

    /// This text is about to be pasted.
    pub fn expect_prompt(&mut self, text: &str) {
        self.turns.expect_turn();
        if let Some((transcript, fingerprint)) = self.transcript.as_mut().zip(envelope::fingerprint(text)) {
            transcript.set_pasted(fingerprint);
        }
    }
}

fn working_folder(folder: &Path) -> WorkingFolder {
    let branch = worktree::branch_around(folder).map(|branch| harmless_line(&branch));
    WorkingFolder { path: harmless_line(&folder.to_string_lossy()), branch }
}
