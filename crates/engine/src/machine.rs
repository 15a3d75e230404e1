//! All that the engine needs from outside. The hub gives it the real computer, and a test a fake one.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tieline_agents::{Contract, Contracts};
use tieline_core::courier::Time;
use tieline_core::{Artifact, DeviceId, MessageId, Refusal, TerminalId};
use tieline_protocol::settings::Phone;
use tieline_protocol::{
    Alert, Environment, HostEntry, Launch, Push, Subscription, Sweep, Ticket, WatchCommand, WatchSpec,
    Worktree,
};

pub trait Clock {
    /// It never goes back, and stands still while a laptop sleeps.
    fn now(&self) -> Time;

    fn unix_millis(&self) -> i64;
}

/// The computer that the hub runs on. No method waits for another program: that is done by an [`Effect`].
pub trait Machine {
    /// Called only after the transaction that wants it has been committed.
    fn perform(&mut self, effect: Effect);

    fn paths(&self) -> &Paths;

    /// The process itself comes first. The list is empty if there is no such process.
    fn ancestors(&self, pid: u32) -> Vec<u32>;
    fn is_alive(&self, pid: u32) -> bool;
    /// A launcher makes the terminal's own folder before it starts a keeper.
    fn has_launch_begun(&self, terminal: TerminalId) -> bool;
    fn is_agent(&self, pid: u32) -> bool;
    /// It was started by an agent that reaches this hub by default.
    fn is_under_outside_agent(&self, pid: u32) -> bool;
    /// The generation in which each local terminal ran when this hub started, whatever the ledger says.
    fn running_at_start(&self) -> BTreeMap<TerminalId, u32>;
    /// It comes from a terminal of this home that the ledger does not know, since that was lost or restored.
    fn is_in_stray_terminal(&self, pid: u32) -> bool;
    /// It was started by an agent that the terminal's own agent started.
    fn is_under_child_agent(&self, pid: u32, keeper_pid: Option<u32>) -> bool;
    fn environment_of(&self, pid: u32) -> Option<Environment>;

    fn is_installed(&self, contract: &Contract, environment: &Environment) -> bool;
    fn is_repository(&self, folder: &Path) -> bool;

    /// `None` if there is no settings file.
    fn read_settings(&self) -> io::Result<Option<String>>;
    fn write_setting(&mut self, key: &str, value: &str) -> Result<(), Refusal>;
    /// The contracts as they are now, and what is wrong in them.
    fn contracts(&mut self) -> (Arc<Contracts>, Vec<String>);

    /// Stores a copy at each of the paths, or none. They are on disk before the message that names them.
    fn store_artifacts(&mut self, paths: &[PathBuf], bytes: &[u8], quota_mib: u32) -> Result<(), Refusal>;
    /// Whether the longest body could be written beside the artifacts now.
    fn can_store_a_body(&self) -> bool;
    /// Whether the file is there, and as it was shared.
    fn has_copy(&mut self, file: &Path, artifact: &Artifact) -> bool;
    fn is_ledger_missing(&self) -> bool;
    fn is_disk_nearly_full(&self) -> bool;
    /// What the person should know if the ledger has been moved away or replaced, or the log beside it is not kept.
    fn ledger_warning(&self) -> Option<String>;

    /// Stops serving devices, and starts again if the settings say so.
    fn serve_devices(&mut self, settings: &Phone) -> Result<Option<DeviceAddress>, Refusal>;
    /// The computer has another address by now, as a laptop on another network does.
    fn has_device_address_changed(&self, settings: &Phone) -> bool;
}

pub struct Paths {
    pub settings: PathBuf,
    pub ledger: PathBuf,
    pub artifacts: PathBuf,
    /// The program `tieline-agent`, which envelopes tell agents to run.
    pub verbs: PathBuf,
}

#[derive(Clone)]
pub struct DeviceAddress {
    pub url: String,
    /// The SHA-256 of the certificate, if it is a generated one.
    pub fingerprint: Option<String>,
}

/// Work that follows a commit. Whatever comes of it returns as another input.
pub enum Effect {
    /// Starts a watcher in place of any earlier one. Its events must carry its `number`.
    Watch {
        host: Option<String>,
        number: u64,
        spec: WatchSpec,
    },
    Command(TerminalId, WatchCommand),
    Unwatch(TerminalId),
    /// Lets a terminal on this machine call from a sandbox. An outpost sees to that for its own.
    OpenSpool(TerminalId, Ticket),
    /// Removes the files and the socket of a terminal that has closed.
    CleanUp {
        terminal: TerminalId,
        generation: u32,
    },
    /// Connects to the host, unless that is under way.
    ConnectHost(HostEntry),
    StartHelper(Box<HelperLaunch>),
    /// Removes what an earlier hub made for a helper that will not start now, with the terminal that set it up.
    DiscardWorktree {
        host: Option<String>,
        worktree: Worktree,
        setup: Option<TerminalId>,
        environment: Environment,
    },
    Push(PushMessage),
    /// Runs `notify.command`.
    Notify {
        command: String,
        environment: Environment,
        alert: Alert,
    },
    /// Deletes the expired files on every machine.
    Sweep(Sweep),
}

pub struct HelperLaunch {
    pub terminal: TerminalId,
    pub task: MessageId,
    pub launch: Launch,
    pub wants_worktree: bool,
    /// The terminal in which an earlier hub began to set that up.
    pub leftover: Option<TerminalId>,
}

pub struct PushMessage {
    pub device: DeviceId,
    pub subscription: Subscription,
    pub push: Push,
    /// Where devices reach the hub.
    pub url: String,
    /// A PEM file of the authorities that the person trusts.
    pub authorities: Option<PathBuf>,
}
