//! The views and requests that only the page needs.

use serde::{Deserialize, Serialize};
use tieline_core::TerminalId;
use tieline_core::layout::Layout;
use ts_rs::TS;

use super::{Command, MessageView, Setting, TerminalView};

/// All that the page shows. It is sent whole whenever any of it changes.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Workspace {
    pub projects: Vec<ProjectView>,
    pub terminals: Vec<TerminalView>,
    /// Oldest first.
    pub receipts: Vec<SentView>,
    pub launchers: Vec<LauncherView>,
    pub settings: Vec<Setting>,
    /// Mistakes in the person's settings or contracts.
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct ProjectView {
    pub folder: String,
    pub name: String,
    pub layout: Layout,
    /// The layout is the grid of an orchestration, and the person's own will come back.
    pub is_auto: bool,
}

/// A message that the person sent from a terminal's Agent Input. Long texts are cut.
#[derive(Clone, Debug, Serialize, TS)]
pub struct SentView {
    pub terminal: TerminalId,
    pub message: MessageView,
    /// For the message or, once it has a reply that waits for the person, for that.
    pub actions: Vec<ActionView>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct ActionView {
    pub label: String,
    pub command: Command,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct LauncherView {
    pub launcher: Launcher,
    pub label: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Launcher {
    Agent { name: String },
    Shell,
    Profile { name: String },
}

#[derive(Clone, Debug, Deserialize, TS)]
pub struct NewTerminal {
    pub folder: String,
    pub launcher: Launcher,
}

/// One send from a terminal's Agent Input.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Composition {
    pub id: TerminalId,
    /// What the agents get.
    pub text: String,
    /// The editor's own form of it, for the history.
    pub source: String,
    /// With this terminal among them, answers come back to it.
    pub mentions: Vec<TerminalId>,
    /// The same key gives the first receipts again.
    pub key: String,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Editor {
    pub draft: String,
    /// Newest first.
    pub history: Vec<String>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct FolderListing {
    pub path: String,
    pub parent: Option<String>,
    pub folders: Vec<FolderView>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct FolderView {
    pub name: String,
    pub path: String,
    pub is_repository: bool,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Upload {
    pub path: String,
}
