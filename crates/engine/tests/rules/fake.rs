//! A machine with no processes and no files, and an agent that takes whatever is pasted.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use tieline_agents::{Contract, Contracts, Entry, Role};
use tieline_core::courier::Time;
use tieline_core::turn::FailedTurn;
use tieline_core::{Artifact, Composer, Refusal, Sight, Stance, TerminalId, Timing};
use tieline_engine::{Clock, DeviceAddress, Effect, Machine, Paths};
use tieline_protocol::settings::{self, Phone};
use tieline_protocol::{Details, Environment, WatchCommand, WatchEvent};
use tieline_terminal::protocol::{Keys, Request};

/// The Unix time at which every test begins, in milliseconds.
const EPOCH: i64 = 1_800_000_000_000;
/// The one process that is the person's.
pub const LAUNCHER: u32 = 50;

/// What a test and the engine's machine share.
#[derive(Default)]
pub struct Computer {
    pub now: Cell<Time>,
    pub effects: RefCell<VecDeque<Effect>>,
    pub is_disk_full: Cell<bool>,
    /// The one process that has ended.
    pub dead: Cell<Option<u32>>,
    pub has_launch_begun: Cell<bool>,
    settings: RefCell<Option<String>>,
}

pub struct FakeClock(pub Rc<Computer>);

impl Clock for FakeClock {
    fn now(&self) -> Time {
        self.0.now.get()
    }

    fn unix_millis(&self) -> i64 {
        EPOCH + self.now().as_millis() as i64
    }
}

/// It has the built-in contracts, and every agent is installed.
pub struct FakeMachine {
    computer: Rc<Computer>,
    paths: Paths,
    contracts: Arc<Contracts>,
}

impl FakeMachine {
    pub fn new(computer: Rc<Computer>) -> Self {
        let path = |name| Path::new("/nowhere").join(name);
        let paths = Paths {
            settings: path("settings.toml"),
            ledger: path("ledger"),
            artifacts: path("artifacts"),
            verbs: path("tieline-agent"),
        };
        Self { computer, paths, contracts: Arc::new(Contracts::load(&path("agents")).0) }
    }
}

impl Machine for FakeMachine {
    fn perform(&mut self, effect: Effect) {
        self.computer.effects.borrow_mut().push_back(effect);
    }

    fn paths(&self) -> &Paths {
        &self.paths
    }

    fn ancestors(&self, pid: u32) -> Vec<u32> {
        vec![pid]
    }

    fn is_alive(&self, pid: u32) -> bool {
        self.computer.dead.get() != Some(pid)
    }

    fn has_launch_begun(&self, _: TerminalId) -> bool {
        self.computer.has_launch_begun.get()
    }

    fn is_agent(&self, _: u32) -> bool {
        false
    }

    /// The person and the terminals call in other ways, so whoever uses the socket is an outside agent.
    fn is_under_outside_agent(&self, pid: u32) -> bool {
        pid != LAUNCHER
    }

    fn running_at_start(&self) -> std::collections::BTreeMap<TerminalId, u32> {
        Default::default()
    }

    fn is_in_stray_terminal(&self, _: u32) -> bool {
        false
    }

    fn is_under_child_agent(&self, _: u32, _: Option<u32>) -> bool {
        false
    }

    fn environment_of(&self, _: u32) -> Option<Environment> {
        None
    }

    fn is_installed(&self, _: &Contract, _: &Environment) -> bool {
        true
    }

    fn is_repository(&self, _: &Path) -> bool {
        true
    }

    fn read_settings(&self) -> io::Result<Option<String>> {
        Ok(self.computer.settings.borrow().clone())
    }

    fn write_setting(&mut self, key: &str, value: &str) -> Result<(), Refusal> {
        let text = self.computer.settings.borrow().clone().unwrap_or_default();
        self.computer.settings.replace(Some(settings::with_value(&text, key, value, &self.paths.settings)?));
        Ok(())
    }

    fn contracts(&mut self) -> (Arc<Contracts>, Vec<String>) {
        (self.contracts.clone(), Vec::new())
    }

    fn store_artifacts(&mut self, _: &[PathBuf], _: &[u8], _: u32) -> Result<(), Refusal> {
        Ok(())
    }

    fn can_store_a_body(&self) -> bool {
        true
    }

    fn has_copy(&mut self, _: &Path, _: &Artifact) -> bool {
        false
    }

    fn is_disk_nearly_full(&self) -> bool {
        self.computer.is_disk_full.get()
    }

    fn is_ledger_missing(&self) -> bool {
        false
    }

    fn ledger_warning(&self) -> Option<String> {
        None
    }

    fn serve_devices(&mut self, _: &Phone) -> Result<Option<DeviceAddress>, Refusal> {
        Ok(None)
    }

    fn has_device_address_changed(&self, _: &Phone) -> bool {
        false
    }
}

pub const IDLE: Stance = Stance::Idle(Composer::Empty);

/// An agent and its watcher in one. Its turns take no time, and it never answers by itself.
pub struct FakeAgent {
    /// The number that its events must carry.
    pub watcher: u64,
    pub stance: Stance,
    /// How long its composer must have been up before it takes keys.
    pub settle: Duration,
    /// All that was pasted, whether or not it was submitted.
    pub typed: String,
    pub prompts: Vec<String>,
    /// The prompts that have yet to reach its transcript. While this is `None`, each does so at once.
    pub unrecorded: Option<Vec<String>>,
    /// How many keys the person has pressed in it, and when the last was.
    pub keys: (u64, Option<Time>),
    pub has_left: bool,
    pub works_on_next_prompt: bool,
    /// It is reported until the next prompt has been recorded.
    pub failure: Option<FailedTurn>,
}

impl FakeAgent {
    pub fn new() -> Self {
        Self {
            watcher: 0,
            stance: IDLE,
            settle: Duration::ZERO,
            typed: String::new(),
            prompts: Vec::new(),
            unrecorded: None,
            keys: (0, None),
            has_left: false,
            works_on_next_prompt: false,
            failure: None,
        }
    }

    pub fn obey(&mut self, command: WatchCommand, now: Time) -> Vec<WatchEvent> {
        match command {
            WatchCommand::Look { .. } | WatchCommand::Keeper(Request::Watch { .. }) => vec![self.seen(now)],
            WatchCommand::Keeper(Request::Close) => vec![WatchEvent::Gone],
            WatchCommand::Write { keys: Keys::Paste(text), .. } => {
                self.typed += &text;
                self.stance = Stance::Idle(Composer::Text(text));
                vec![WatchEvent::Written, self.seen(now)]
            }
            WatchCommand::Write { .. } => self.submit(now),
            _ => Vec::new(),
        }
    }

    fn submit(&mut self, now: Time) -> Vec<WatchEvent> {
        let Stance::Idle(Composer::Text(prompt)) = std::mem::replace(&mut self.stance, Stance::Working)
        else {
            panic!("Enter was pressed with nothing in the composer");
        };
        let mut events = vec![WatchEvent::Written, self.seen(now)];
        self.prompts.push(prompt.clone());
        match &mut self.unrecorded {
            Some(held) => held.push(prompt),
            None => events.push(recorded(prompt)),
        }
        self.failure = None;
        if !std::mem::take(&mut self.works_on_next_prompt) {
            self.stance = IDLE;
        }
        events.push(self.seen(now));
        events
    }

    pub fn seen(&self, now: Time) -> WatchEvent {
        let sight = Sight {
            stance: self.stance.clone(),
            timing: Timing { settle: self.settle, echo: Duration::ZERO, margin: Duration::ZERO },
            keys: self.keys.0,
            failure: self.failure.clone(),
            since_last_key: self.keys.1.map(|at| now - at),
            ..Sight::UNREACHABLE
        };
        WatchEvent::Seen {
            sight,
            judgement: 0,
            as_of: now,
            details: Details::default(),
            finished: None,
            recall: None,
        }
    }
}

pub fn recorded(text: String) -> WatchEvent {
    WatchEvent::Recorded(Entry { role: Role::Prompt, text })
}
