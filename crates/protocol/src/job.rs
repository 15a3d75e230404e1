//! All that the hub has a terminal's machine do, apart from watching the terminal.

use std::collections::{BTreeMap, HashSet};
use std::ffi::OsString;

use serde::{Deserialize, Serialize};
use tieline_core::{MessageId, TerminalId};

use crate::settings::Retention;
use crate::{
    Bytes, Check, Environment, LandingOptions, Launch, NewWorktree, PatchForm, Reservation, Tree, Worktree,
    WorktreeChoice,
};

/// Each names what answers it. Every path is absolute.
#[derive(Serialize, Deserialize)]
pub enum Job {
    /// [`Survey`], once it has taken up the person's contracts.
    Survey { contracts: BTreeMap<String, String> },
    /// [`crate::Description`]
    Describe(Launch),
    /// The process ids of the keeper and its program.
    Start { reservation: Box<Reservation>, launch: Launch },
    /// For a terminal that no ledger knows as open.
    Close { id: TerminalId, generation: u32 },
    /// Answers with the folder's real path.
    FindFolder(OsString),
    /// [`crate::FolderListing`]
    ListFolders(OsString),
    /// The paths that fit best.
    FindFiles { folder: String, query: String },
    /// Answers with the path of the saved file.
    SaveUpload { name: String, bytes: Bytes },
    /// The artifacts that are old enough to go if their messages have.
    Sweep(Sweep),
    /// The command that goes on with its moved conversation.
    CarryOver(Launch),
    /// Answers with the id of the agent's conversation, if it has one.
    FindConversation(Agent),
    /// The [`Environment`] that it was started with, unless it has ended.
    ReadEnvironment(Agent),
    /// [`tieline_agents::Excerpt`]
    ReadTranscript { agent: Agent, since: Option<String>, limit: usize },
    /// [`Examination`]
    ExamineTerminal(Agent),
    /// [`crate::Checkup`]
    ExamineAgent { kind: String, environment: Environment },
    /// [`crate::Lesson`]
    Learn(crate::LearnTarget),
    /// The text of a team file, and its real path.
    ReadTeamFile(OsString),
    /// [`crate::Setup`], for a worktree that is made from the tree around `source`.
    ReadSetup { source: OsString, choice: WorktreeChoice, environment: Environment },
    /// [`crate::MadeWorktree`]
    CreateWorktree(Box<NewWorktree>),
    /// Its set-up has succeeded, so what it holds now is nobody's work.
    SealWorktree { worktree: Worktree, environment: Environment },
    /// For one that no agent has worked in.
    DiscardWorktree { worktree: Worktree, environment: Environment },
    /// [`crate::Removal`]
    RemoveWorktree { worktree: Worktree, environment: Environment },
    /// [`crate::WorkDiff`]
    Diff { tree: Tree, form: PatchForm, environment: Environment },
    /// The branch that it lands on, and the [`crate::LandingOutcome`]. `subject` says what the work is.
    Land { worktree: Worktree, subject: String, options: LandingOptions, environment: Environment },
}

/// The agent that runs in a terminal.
#[derive(Clone, Serialize, Deserialize)]
pub struct Agent {
    pub terminal: TerminalId,
    pub generation: u32,
    pub kind: String,
    pub pid: u32,
}

/// What the hub must know of a host without waiting for it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Survey {
    pub version: String,
    /// The path of `tieline-agent` on the host.
    pub verbs: String,
    /// `HOME` and `SHELL`.
    pub variables: Environment,
    /// The kinds that are installed.
    pub agents: Vec<String>,
    /// Made up by the outpost's home, and so another one on another machine.
    #[serde(default)]
    pub home_id: Option<u32>,
    /// The generation in which each of its terminals ran.
    #[serde(default)]
    pub running: BTreeMap<TerminalId, u32>,
}

#[derive(Serialize, Deserialize)]
pub struct Examination {
    /// `None` for an agent that keeps none.
    pub is_transcript_found: Option<bool>,
    /// The id of its current conversation, if that one's file has nothing to resume.
    #[serde(default)]
    pub empty_conversation: Option<String>,
    pub reply_path: Check,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Sweep {
    pub retention: Retention,
    /// The names of the folders that stay, however old they are.
    pub needed: HashSet<String>,
}

/// The length of the random name of an upload's folder.
pub const UPLOAD_DIGITS: usize = 8;

/// The folders that a text names. Only the end of a path is compared: its start may be quoted, escaped
/// or shortened.
pub fn stored_folders_in(text: &str) -> impl Iterator<Item = String> {
    let is_end = |it: char| !it.is_ascii_alphanumeric() && it != '-';
    let rests = ["artifacts/", "uploads/"].into_iter().flat_map(|parent| text.split(parent).skip(1));
    rests
        .filter_map(move |rest| rest.split(is_end).next())
        .filter(|name| is_stored_folder(name))
        .map(str::to_owned)
}

/// Whether that is the name of an artifact's or an upload's folder.
/// A home may be a folder of the person's that had an `artifacts` already.
pub fn is_stored_folder(name: &str) -> bool {
    let is_upload = name.len() == UPLOAD_DIGITS && name.chars().all(|it| it.is_ascii_hexdigit());
    is_upload || name.parse::<MessageId>().is_ok_and(|id| id.to_string() == name)
}
