//! What delivery needs to know of a receiver, in words that fit every agent.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::turn::FailedTurn;

/// What a terminal's program is doing, as far as its screen and its own status tell.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Stance {
    Starting,
    /// No turn and no dialog: the composer has the keyboard, and Enter would submit it.
    Idle(Composer),
    Working,
    /// A permission, trust, login or other dialog, which a key could answer.
    Dialog {
        question: String,
    },
    /// A view or composer mode that the contract knows, such as "shell mode" or "the transcript view".
    OtherView {
        name: String,
    },
    /// No rule of the contract fits.
    Unknown,
    /// The foreground program is not an agent that we have a contract for.
    NoContract,
    /// The agent is gone, whatever its screen still shows.
    Exited,
    /// Its host is cut off, so it may be doing anything.
    Unreachable,
    /// Its keeper does not answer, so the same holds.
    Unresponsive,
}

impl Stance {
    /// The view of an agent that runs on with no contract to read it by.
    pub const UNREAD: &str = "an unknown state, since its contract cannot be read or no longer recognises it";

    /// It may be in a turn: a dialog can be part of one.
    pub fn is_engaged(&self) -> bool {
        matches!(self, Self::Working | Self::Dialog { .. } | Self::Unreachable | Self::Unresponsive)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Composer {
    /// A placeholder or a dim suggestion counts as empty; typed spaces do not.
    Empty,
    /// One marker that stands for a long paste, and nothing else.
    Chip,
    /// The visible rows without prompt or frame, one line each.
    Text(String),
}

/// One agent's measured pace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Timing {
    /// How long the composer must stay up after start-up, since a dialog may yet replace it.
    pub settle: Duration,
    /// How long after a key its effect, a started turn included, is sure to be on the screen.
    pub echo: Duration,
    /// The pause between a paste showing and Enter, below which Enter is taken for a newline.
    pub margin: Duration,
}

/// One look at a receiver.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Sight {
    pub stance: Stance,
    pub timing: Timing,
    /// The agent has a transcript, which is then the only proof of typing that counts.
    pub keeps_record: bool,
    /// The whole screen, for Submit now where no composer is recognised.
    pub text: String,
    /// How many of the agent's paste chips are in that text.
    pub chips: usize,
    /// The agent was last told that its terminal lost focus.
    pub unfocused: bool,
    /// Grows with each key of the person's that reaches the agent.
    pub keys: u64,
    pub since_last_key: Option<Duration>,
    #[serde(default)]
    pub failure: Option<FailedTurn>,
    /// Why the key that submits its composer cannot be pressed.
    #[serde(default)]
    pub no_submit_key: Option<String>,
    /// A shell or a REPL would read what is typed, and run it.
    #[serde(default)]
    pub runs_input: bool,
    /// The agent leaves this screen when a prompt is submitted, and drops the keys that come meanwhile.
    #[serde(default)]
    pub is_start_screen: bool,
    /// Its record gets a prompt only along with the first answer, which may take minutes.
    #[serde(default)]
    pub records_late: bool,
    /// `None` if nothing takes prompts there now.
    #[serde(default)]
    pub door: Option<Door>,
}

/// An agent's own way to take a prompt with no typing, and what it says of the agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Door {
    Idle,
    /// It takes only what is urgent, for the turn's next step.
    Working,
}

impl Sight {
    pub const UNREACHABLE: Self = Self {
        stance: Stance::Unreachable,
        timing: Timing::CAUTIOUS,
        keeps_record: true,
        text: String::new(),
        chips: 0,
        unfocused: false,
        keys: 0,
        since_last_key: None,
        failure: None,
        no_submit_key: None,
        runs_input: false,
        is_start_screen: false,
        records_late: false,
        door: None,
    };

    pub fn unresponsive() -> Self {
        Self { stance: Stance::Unresponsive, ..Self::UNREACHABLE }
    }
}

impl Timing {
    /// For a program that nobody has measured: slower than any agent that was.
    pub const CAUTIOUS: Self =
        Self { settle: Duration::ZERO, echo: Duration::from_millis(500), margin: Duration::from_millis(150) };
}
