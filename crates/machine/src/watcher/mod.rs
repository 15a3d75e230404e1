//! Watches one terminal from its own machine: who runs there, how its screen reads, and what its
//! agent records. It also turns the hub's writes into guarded ones, so those are judged on a screen
//! that is no older for the hub being far away.

mod agent;
mod offer;
mod reaching;
mod stillness;
mod turns;

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use tieline_agents::screen::Reading;
use tieline_agents::{Contracts, Offer, process, runs_input};
use tieline_core::courier::{Awaited, RECORD_LAG, Recall, Time};
use tieline_core::{Departure, Sight, Stance, TerminalId, Timing};
use tieline_protocol::{Following, Ticket, WatchCommand, WatchEvent, WatchSpec};
use tieline_terminal::client::Connection;
use tieline_terminal::keeper::Ending;
use tieline_terminal::protocol::{Event, Exit, Greeting, Guard, Keys, Request, View};
use tieline_terminal::screen::Screen;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::sync::watch;
use tokio::time::{Instant, sleep_until};

use self::agent::{AgentFinder, WatchedAgent};
use self::reaching::{ANSWER_DEADLINE, RETRY_PAUSE, reach, recall, tell_ending};
use crate::artifact::Schedule;
use crate::launch::spelled_exactly;
use crate::{Home, stored_files};

/// How often the record is read: just after our Enter, and for other evidence.
const BRISK_READING: Duration = Duration::from_millis(15);
const SLOW_READING: Duration = RECORD_LAG.checked_div(8).unwrap();
/// An agent may write down its conversation a moment after it shows it.
const CONVERSATION_LOOKS: u8 = 3;
const CONVERSATION_PAUSE: Duration = Duration::from_millis(900);

struct Watcher<Tell> {
    tell: Tell,
    spec: WatchSpec,
    program_pid: u32,
    /// The keeper may be of an earlier version, which presses only Enter.
    presses_any_key: bool,
    /// The keeper's answer, until the first sight takes it along.
    recall: Option<Recall>,
    files: PathBuf,
    contracts: watch::Receiver<Arc<Contracts>>,
    learning: watch::Receiver<HashSet<TerminalId>>,
    inventories: Schedule,
    agent: Option<WatchedAgent>,
    /// The latest sight's, and what makes the keeper check that it still holds.
    latest: Option<(u64, Guard)>,
    screen: Option<Arc<Screen>>,
    exit: Option<Exit>,
    /// When the keeper counts as unresponsive, unless it has been heard by then.
    answer_due: Option<Instant>,
    was_engaged: bool,
    /// Its agent runs on, and is not followed.
    lacks_contract: bool,
    was_idle: bool,
    /// The keeper has yet to answer a write. What is recorded meanwhile is told after its answer.
    is_writing: bool,
    following: Option<Following>,
    record_read_at: Instant,
    /// The hub's times of its latest look, and of the latest that the record has been read after.
    looked_at: Time,
    as_of: Time,
    conversation: Option<String>,
    /// How many more times to look for it since the screen last changed, and when next.
    conversation_looks: Option<(u8, Instant)>,
}

/// What all the watchers of a machine have in common.
pub(super) struct Shared {
    pub home: Home,
    pub contracts: watch::Receiver<Arc<Contracts>>,
    pub learning: watch::Receiver<HashSet<TerminalId>>,
    pub inventories: Schedule,
}

/// One that `takes_over` ends the writes of the watcher before it, and reports how far those came.
pub(super) async fn keep_watch(
    Shared { home, contracts, learning, inventories }: Shared,
    spec: WatchSpec,
    commands: UnboundedReceiver<WatchCommand>,
    tell: impl Fn(WatchEvent),
    takes_over: bool,
) {
    let mut keeper = match reach(&home, &spec, &tell).await {
        Ok(keeper) => keeper,
        Err(last) => return tell(last),
    };
    let Greeting { keeper_pid, program_pid, memo, presses_any_key, remembers, .. } =
        keeper.greeting().clone();
    if takes_over && remembers {
        // If this fails, so does the first read.
        keeper.send(Request::Recall).await.ok();
    }
    tell(WatchEvent::Greeted { ticket: Ticket::from_memo(memo), keeper_pid, program_pid });
    let mut watcher = Watcher {
        tell,
        files: home.files(spec.id),
        spec,
        program_pid,
        presses_any_key,
        recall: None,
        contracts,
        learning,
        inventories,
        agent: None,
        latest: None,
        screen: None,
        exit: None,
        answer_due: None,
        was_engaged: false,
        lacks_contract: false,
        was_idle: false,
        is_writing: false,
        following: None,
        record_read_at: Instant::now(),
        looked_at: Time::ZERO,
        as_of: Time::ZERO,
        conversation: None,
        conversation_looks: None,
    };
    watcher.agent = watcher.finder().last_agent();
    let last = watcher.relay(keeper, commands).await;
    watcher.read_record_to_its_end().await;
    if let Err(error) = &last
        && error.kind() == io::ErrorKind::InvalidData
    {
        // The next watcher would hear the same at once.
        tracing::warn!(terminal = %watcher.spec.id, %error, "cannot understand the keeper");
        tokio::time::sleep(RETRY_PAUSE).await;
    }
    let seen = watcher.screen.take().map(|screen| Ending { exit: watcher.exit, screen: screen.text() });
    tell_ending(&home, &watcher.spec, seen, &watcher.tell);
    (watcher.tell)(last.unwrap_or(WatchEvent::Lost));
}

impl<Tell: Fn(WatchEvent)> Watcher<Tell> {
    async fn relay(
        &mut self,
        mut keeper: Connection,
        mut commands: UnboundedReceiver<WatchCommand>,
    ) -> io::Result<WatchEvent> {
        loop {
            let turns = self.agent.as_ref().and_then(|agent| agent.turns.deadline());
            let look = self.agent.as_ref().and_then(|agent| agent.next_look);
            let deadline =
                [self.next_reading(), self.conversation_looks.map(|it| it.1), turns, look, self.answer_due]
                    .into_iter()
                    .flatten()
                    .min();
            tokio::select! {
                event = keeper.receive() => match event? {
                    Some(Event::View(view)) => self.see(&view).await,
                    Some(Event::Written) => self.report_write(WatchEvent::Written),
                    Some(Event::Refused) => self.report_write(WatchEvent::Refused),
                    Some(Event::Recalled(last)) => self.recall = Some(recall(last, &self.files)),
                    Some(Event::Exited(exit)) => {
                        self.exit = Some(exit);
                        return Ok(WatchEvent::Gone);
                    }
                    Some(_) => {}
                    None => return Ok(WatchEvent::Lost),
                },
                command = commands.recv() => {
                    let Some(command) = command else { return Ok(WatchEvent::Lost) };
                    if let Some(request) = self.obey(command).await {
                        if matches!(request, Request::Look | Request::Watch { .. } | Request::Write { .. } | Request::Close) {
                            self.answer_due.get_or_insert(Instant::now() + ANSWER_DEADLINE);
                        }
                        keeper.send(request).await?;
                    }
                }
                Ok(()) = self.contracts.changed() => {
                    let contracts = self.contracts.borrow().clone();
                    self.agent.iter_mut().for_each(|agent| agent.renew(&contracts, &self.files));
                    keeper.send(Request::Look).await?;
                }
                Ok(()) = self.learning.changed() => keeper.send(Request::Look).await?,
                () = async { sleep_until(deadline.expect("it is awaited only if there is one")).await },
                    if deadline.is_some() => if self.do_what_is_due() {
                        keeper.send(Request::Look).await?;
                    },
            }
        }
    }

    async fn obey(&mut self, command: WatchCommand) -> Option<Request> {
        match command {
            WatchCommand::Look { at } => {
                self.looked_at = at;
                self.agent.iter_mut().for_each(|agent| agent.prepare_for_delivery(&self.files));
            }
            WatchCommand::Follow(following) => {
                // What is now awaited has yet to happen, and a look or a paste reads the record anyway.
                self.following = following;
                self.record_read_at = Instant::now();
                return None;
            }
            WatchCommand::Write { judged, keys, progress } => {
                if self.following.is_some_and(|it| it.everything) {
                    // What is in the record by now is not this own prompt, however alike it may be.
                    self.read_record_to_its_end().await;
                } else if matches!(keys, Keys::Paste(_)) {
                    self.read_record();
                }
                if let Some((guard, keys)) = self.guarded(judged, keys) {
                    self.is_writing = true;
                    let note = progress.map(|progress| serde_json::to_string(&progress).expect("plain data"));
                    return Some(Request::Write { guard, keys, note });
                }
                (self.tell)(WatchEvent::Refused);
            }
            WatchCommand::Offer { ids, at_door, text, is_urgent } => {
                self.read_record();
                let is_taken = match &mut self.agent {
                    Some(agent) => agent.offer(&Offer { ids, text, urgent: is_urgent }, &at_door).await,
                    None => false,
                };
                (self.tell)(if is_taken { WatchEvent::Written } else { WatchEvent::Refused });
            }
            WatchCommand::StoreBody { path, body } => {
                stored_files::store_body(path.as_ref(), &body);
                return None;
            }
            WatchCommand::Keeper(request) => {
                if request == Request::Close {
                    self.follow_conversation();
                }
                return Some(request);
            }
        }
        Some(Request::Look)
    }

    /// None if the terminal no longer reads as it did in that sight.
    fn guarded(&mut self, judged: u64, keys: Keys) -> Option<(Guard, Keys)> {
        let (_, guard) = self.latest.clone().filter(|(judgement, _)| *judgement == judged)?;
        let Some(agent) = &mut self.agent else { return Some((guard, keys)) };
        let keys = match keys {
            Keys::Paste(text) => {
                if agent.has_unseen_news() {
                    return None;
                }
                agent.expect_prompt(&text);
                Keys::Paste(agent.escape(text))
            }
            Keys::Enter | Keys::Encoded(_) => agent.submit_keys(self.presses_any_key).ok()?,
        };
        Some((guard, keys))
    }

    fn report_write(&mut self, outcome: WatchEvent) {
        self.is_writing = false;
        self.answer_due = None;
        (self.tell)(outcome);
    }

    async fn see(&mut self, view: &View) {
        self.screen = Some(view.screen.clone());
        self.answer_due = None;
        self.follow_agent(view).await;
        if let Some(transcript) = self.agent.as_mut().and_then(|agent| agent.transcript.as_mut()) {
            // Some agents name their conversation only there.
            transcript.set_title(&view.screen.title);
            let next = self.conversation_looks.map_or(Instant::now() + CONVERSATION_PAUSE, |(_, next)| next);
            self.conversation_looks = Some((CONVERSATION_LOOKS, next));
        }
        // A first turn makes a conversation, which a crash just after it must not lose.
        if self.was_engaged && self.conversation.is_none() {
            self.follow_conversation();
        }
        if self.as_of != self.looked_at && !self.is_writing {
            self.read_record();
        }
        let every_row = 0..view.screen.rows.len();
        let (reading, finished) = match &mut self.agent {
            _ if self.learning.borrow().contains(&self.spec.id) => (
                Reading::of(Stance::OtherView { name: "the experiments of `learn`".to_owned() }, every_row),
                None,
            ),
            Some(agent) => agent.read(view, &self.files),
            None if self.lacks_contract => {
                (Reading::of(Stance::OtherView { name: Stance::UNREAD.to_owned() }, every_row), None)
            }
            None if self.spec.seen_agent.is_some() => (Reading::of(Stance::Exited, every_row), None),
            None => (Reading::of(Stance::NoContract, every_row), None),
        };
        // A quick turn can end between two readings, and its prompt's evidence must come before its answer.
        if finished.is_some() && !self.is_writing {
            self.read_record();
        }
        let mut details = self.agent.as_ref().map(|agent| agent.details(&reading)).unwrap_or_default();
        details.has_job = view.foreground != Some(self.program_pid);
        let sight = self.sight(view, &reading);
        let judgement = self.judge(&sight);
        self.latest = Some((judgement, view.guard(reading.rows)));
        let is_idle = matches!(sight.stance, Stance::Idle(_));
        // A resumed agent is in its conversation as soon as it is ready.
        if is_idle && !self.was_idle && !self.was_engaged && self.conversation.is_none() {
            self.follow_conversation();
        }
        // Not every folder is watched for changes.
        if is_idle != self.was_idle || finished.is_some() {
            self.take_inventory();
        }
        self.was_idle = is_idle;
        self.was_engaged = sight.stance.is_engaged();
        let finished = finished.map(Box::new);
        let recall = self.recall.take().map(Box::new);
        (self.tell)(WatchEvent::Seen { sight, judgement, as_of: self.as_of, details, finished, recall });
    }

    async fn follow_agent(&mut self, view: &View) {
        let successor = self.finder().successor(self.agent.as_ref(), view);
        let is_first = self.latest.is_none();
        let unread =
            (self.agent.is_none() && successor.is_none()).then(|| self.finder().without_contract()).flatten();
        let lacked_contract = std::mem::replace(&mut self.lacks_contract, unread.is_some());
        if successor.is_none() && !is_first && lacked_contract == self.lacks_contract {
            return;
        }
        let has_left = match &self.agent {
            Some(agent) => successor.is_some() && !agent.presumed,
            None => {
                (is_first || lacked_contract)
                    && self.spec.agent_pid.is_some_and(|pid| !process::is_alive(pid))
            }
        };
        // A keeper shows its last screen before it says that its program has ended.
        let upset =
            || if process::is_alive(self.program_pid) { Departure::AgentLeft } else { Departure::Closed };
        let departure = has_left.then(upset);
        if let Some(successor) = successor {
            if has_left {
                self.read_record_to_its_end().await;
            }
            self.agent = successor;
            self.conversation = None;
        }
        let is_launched = self.spec.launched_agent.is_some();
        let occupant =
            self.agent.as_ref().map(|it| it.describe(is_launched, &self.contracts.borrow())).or(unread);
        if let Some(recognised) = occupant.as_ref().filter(|occupant| !occupant.presumed) {
            self.spec.seen_agent = Some(recognised.kind.clone());
        }
        (self.tell)(WatchEvent::Occupied { occupant, departure });
        self.take_inventory();
    }

    fn take_inventory(&self) {
        if let Some((agent, folder)) = self.agent.as_ref().and_then(|it| Some((it, it.folder.as_ref()?))) {
            self.inventories.take_soon(&spelled_exactly(folder.path.as_ref()), &agent.running);
        }
    }

    fn finder(&self) -> AgentFinder<'_> {
        let contracts = self.contracts.borrow().clone();
        AgentFinder { spec: &self.spec, program_pid: self.program_pid, contracts, files: &self.files }
    }

    fn sight(&self, view: &View, reading: &Reading) -> Sight {
        let agent = self.agent.as_ref();
        let contract = agent.map(|agent| &agent.running.contract);
        let text = view.screen.text();
        let is_unknown = matches!(reading.stance, Stance::Unknown | Stance::NoContract);
        Sight {
            stance: reading.stance.clone(),
            runs_input: is_unknown && runs_input(self.program_pid, view),
            is_start_screen: reading.is_start_screen,
            records_late: contract.is_some_and(|contract| contract.records_late()),
            door: agent.and_then(|agent| agent.door),
            timing: contract.map_or(Timing::CAUTIOUS, |contract| contract.timing),
            keeps_record: agent
                .and_then(|agent| agent.transcript.as_ref())
                .is_some_and(|it| it.is_relied_on()),
            chips: contract.map_or(0, |contract| contract.screen.count_chips(&text)),
            text,
            unfocused: view.unfocused,
            keys: view.keys,
            since_last_key: view.since_last_key,
            failure: agent.and_then(|agent| agent.turns.failure()),
            no_submit_key: agent.and_then(|agent| agent.submit_keys(self.presses_any_key).err()),
        }
    }

    /// Two sights with one judgement allow the same writes. Round a recognised composer the screen may
    /// move, or an ornament that twinkles faster than a round trip would keep every message out.
    fn judge(&self, sight: &Sight) -> u64 {
        let mut hasher = DefaultHasher::new();
        let unread = (!matches!(sight.stance, Stance::Idle(_))).then_some(&sight.text);
        let pid = self.agent.as_ref().map(|it| it.running.pid);
        (&sight.stance, sight.runs_input, sight.keys, unread, pid, &sight.failure, &sight.no_submit_key)
            .hash(&mut hasher);
        hasher.finish()
    }

    fn next_reading(&self) -> Option<Instant> {
        let has_transcript = self.agent.as_ref().is_some_and(|agent| agent.transcript.is_some());
        if !has_transcript || self.is_writing || self.latest.is_none() {
            return None;
        }
        let pause = match self.following?.awaited {
            Awaited::AnyMoment => BRISK_READING,
            Awaited::Sometime => SLOW_READING,
        };
        Some(self.record_read_at + pause)
    }

    /// Returns whether the hub should be given a new sight.
    fn do_what_is_due(&mut self) -> bool {
        let now = Instant::now();
        if self.answer_due.take_if(|due| *due <= now).is_some() {
            (self.tell)(WatchEvent::Unresponsive);
            return true;
        }
        if self.next_reading().is_some_and(|due| due <= now) {
            self.read_record();
        }
        let slow_look = self.conversation_looks.take_if(|(_, due)| *due <= now);
        if let Some((left, _)) = slow_look {
            self.conversation_looks = (left > 1).then(|| (left - 1, now + CONVERSATION_PAUSE));
            self.follow_conversation();
        }
        let Some(agent) = &mut self.agent else { return false };
        let mut has_changed = agent.is_due_to_look(now);
        if slow_look.is_some() {
            agent.read_turns(true);
            has_changed |= agent.refresh(&self.files);
        }
        if agent.turns.deadline().is_some_and(|due| due <= now) {
            agent.poll_turns();
        }
        has_changed || agent.turns.needs_screen()
    }

    /// Takes one look, and returns whether that left nothing unread.
    fn read_record(&mut self) -> bool {
        self.record_read_at = Instant::now();
        let following = self.agent.as_mut().zip(self.following);
        let (entries, is_behind) = following
            .map(|(agent, following)| (agent.read_record(following.everything), agent.is_behind()))
            .unwrap_or_default();
        if !entries.is_empty() && self.conversation.is_none() {
            self.follow_conversation();
        }
        entries.into_iter().for_each(|entry| (self.tell)(WatchEvent::Recorded(entry)));
        if !is_behind {
            self.as_of = self.looked_at;
        }
        !is_behind
    }

    async fn read_record_to_its_end(&mut self) {
        while !self.read_record() {
            tokio::task::yield_now().await;
        }
    }

    fn follow_conversation(&mut self) {
        let agent = self.agent.as_mut().filter(|agent| !agent.presumed);
        let found = agent.and_then(|agent| agent.transcript.as_mut()?.conversation());
        if let Some(found) = found.filter(|found| self.conversation.as_ref() != Some(found)) {
            (self.tell)(WatchEvent::Conversation(self.conversation.insert(found).clone()));
        }
    }
}
