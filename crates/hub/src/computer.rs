//! The real [`Machine`]: this computer's processes and files, and the effects that follow each commit.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tieline_agents::{Contract, Contracts, process};
use tieline_core::{Artifact, BODY_LIMIT, Refusal, TerminalId};
use tieline_engine::{DeviceAddress, Effect, Input, Machine, Paths};
use tieline_ledger::{self as ledger, Ledger};
use tieline_machine::private::FileIdentity;
use tieline_machine::stored_files::ArtifactStore;
use tieline_machine::{FormerAgents, keepers, launch, log, settings_file};
use tieline_protocol::settings::Phone;
use tieline_protocol::{Environment, TICKET_VARIABLE, Ticket, WatchCommand, WatchSpec, environment};
use tokio::sync::mpsc::UnboundedSender;

use crate::hub::Hub;
use crate::page::devices;
use crate::{push, tasks};

pub struct Computer {
    hub: Hub,
    paths: Paths,
    /// The file that SQLite has open.
    ledger_file: FileIdentity,
    /// Dropping a sender ends its watcher.
    watchers: HashMap<TerminalId, UnboundedSender<WatchCommand>>,
    artifacts: ArtifactStore,
    /// The contracts' files when they were last loaded, and what was wrong in them.
    contract_files: Option<BTreeMap<String, String>>,
    contract_mistakes: Vec<String>,
    former_agents: FormerAgents,
    running_at_start: BTreeMap<TerminalId, u32>,
    /// The sockets of those of them that the ledger has no place for.
    strays: BTreeMap<TerminalId, PathBuf>,
    device_server: Option<devices::Server>,
}

impl Computer {
    pub fn new(hub: Hub, ledger: &Ledger) -> ledger::Result<Self> {
        let home = hub.home();
        let running_at_start = keepers::running(home);
        let mut strays = BTreeMap::new();
        for (&id, &generation) in &running_at_start {
            if !ledger
                .terminal(id)?
                .is_some_and(|it| it.closed_at.is_none() || it.has_lost_track_of(generation))
            {
                strays.insert(id, home.keeper_socket(id, generation));
            }
        }
        Ok(Self {
            paths: Paths {
                settings: home.settings(),
                ledger: home.ledger(),
                artifacts: home.artifacts(),
                verbs: home.verbs(),
            },
            ledger_file: FileIdentity::of(&home.ledger()),
            watchers: HashMap::new(),
            artifacts: ArtifactStore::new(home),
            contract_files: None,
            contract_mistakes: Vec::new(),
            former_agents: FormerAgents::load(home),
            running_at_start,
            strays,
            device_server: None,
            hub,
        })
    }

    fn watch(&mut self, host: Option<String>, watcher: u64, spec: WatchSpec) {
        let hub = self.hub.clone();
        let terminal = spec.id;
        let tell = move |event| hub.post(Input::Watch { terminal, watcher, event: Box::new(event) });
        let commands = match host.map(|name| self.hub.hosts.get(&name)) {
            None => self.hub.local.watch(spec, tell),
            Some(Ok(host)) => host.watch(spec, tell),
            // Removing a host closes its terminals.
            Some(Err(_)) => return,
        };
        self.watchers.insert(terminal, commands);
    }
}

impl Machine for Computer {
    fn perform(&mut self, effect: Effect) {
        let hub = &self.hub;
        match effect {
            Effect::Watch { host, number, spec } => self.watch(host, number, spec),
            // A watcher that has ended has said so, and its successor starts over.
            Effect::Command(terminal, command) => {
                if let Some(watcher) = self.watchers.get(&terminal) {
                    watcher.send(command).ok();
                }
            }
            Effect::Unwatch(terminal) => drop(self.watchers.remove(&terminal)),
            Effect::OpenSpool(terminal, ticket) => hub.local.spools.open(terminal, ticket),
            Effect::CleanUp { terminal, generation } => hub.local.clear_away(terminal, generation),
            Effect::ConnectHost(entry) => hub.hosts.connect(hub, entry),
            Effect::StartHelper(helper) => drop(tokio::spawn(tasks::start_helper(hub.clone(), *helper))),
            Effect::DiscardWorktree { host, worktree, setup, environment } => {
                drop(tokio::spawn(tasks::discard_abandoned(hub.clone(), host, worktree, setup, environment)))
            }
            Effect::Push(message) => drop(tokio::spawn(push::send(hub.clone(), message))),
            Effect::Notify { command, environment, alert } => {
                drop(tokio::spawn(tasks::run_notify_command(hub.clone(), command, environment, alert)))
            }
            Effect::Sweep(sweep) => drop(tokio::spawn(tasks::sweep_files(hub.clone(), sweep))),
        }
    }

    fn paths(&self) -> &Paths {
        &self.paths
    }

    fn ancestors(&self, pid: u32) -> Vec<u32> {
        process::ancestors(pid)
    }

    fn is_alive(&self, pid: u32) -> bool {
        process::is_alive(pid)
    }

    fn has_launch_begun(&self, terminal: TerminalId) -> bool {
        self.hub.home().files(terminal).exists()
    }

    fn is_agent(&self, pid: u32) -> bool {
        self.hub.local.contracts().is_agent(pid) || self.former_agents.contains(pid)
    }

    /// A test suite that an agent runs has a home of its own, and is the person there.
    fn is_under_outside_agent(&self, pid: u32) -> bool {
        let comes_here = |agent| {
            let variables = process::environment(agent).unwrap_or_default();
            self.hub.home().is_reached_from(&environment::from_pairs(variables))
        };
        process::ancestors(pid).into_iter().any(|pid| self.is_agent(pid) && comes_here(pid))
    }

    fn running_at_start(&self) -> BTreeMap<TerminalId, u32> {
        self.running_at_start.clone()
    }

    fn is_in_stray_terminal(&self, pid: u32) -> bool {
        let terminal_of = |pid| {
            let ticket = self.environment_of(pid)?.remove(TICKET_VARIABLE)?;
            Ticket::from_memo(ticket.into_string().ok()?).terminal()
        };
        let is_stray = |terminal| self.strays.contains_key(&terminal);
        !self.strays.is_empty() && process::ancestors(pid).into_iter().filter_map(terminal_of).any(is_stray)
    }

    fn is_under_child_agent(&self, pid: u32, keeper_pid: Option<u32>) -> bool {
        self.hub.local.is_under_child_agent(pid, keeper_pid)
    }

    fn environment_of(&self, pid: u32) -> Option<Environment> {
        tieline_machine::environment_of(pid)
    }

    fn is_installed(&self, contract: &Contract, environment: &Environment) -> bool {
        tieline_machine::is_installed(contract.program(), environment)
    }

    fn is_repository(&self, folder: &Path) -> bool {
        launch::spelled_exactly(folder).join(".git").exists()
    }

    fn read_settings(&self) -> io::Result<Option<String>> {
        settings_file::read(&self.paths.settings)
    }

    fn write_setting(&mut self, key: &str, value: &str) -> Result<(), Refusal> {
        settings_file::set(&self.paths.settings, key, value)
    }

    fn contracts(&mut self) -> (Arc<Contracts>, Vec<String>) {
        let files = Some(Contracts::sources_in(&self.hub.home().contracts()));
        if files != self.contract_files {
            self.contract_files = files;
            self.contract_mistakes =
                self.hub.local.reload_contracts().iter().map(ToString::to_string).collect();
            self.former_agents.update(&self.hub.local.contracts());
        }
        (self.hub.local.contracts(), self.contract_mistakes.clone())
    }

    fn store_artifacts(&mut self, paths: &[PathBuf], bytes: &[u8], quota_mib: u32) -> Result<(), Refusal> {
        self.artifacts.store(paths, bytes, quota_mib)
    }

    fn can_store_a_body(&self) -> bool {
        self.artifacts.can_store(BODY_LIMIT as u64)
    }

    fn has_copy(&mut self, file: &Path, artifact: &Artifact) -> bool {
        self.artifacts.has_copy(file, artifact)
    }

    fn is_disk_nearly_full(&self) -> bool {
        self.hub.home().is_nearly_full()
    }

    fn is_ledger_missing(&self) -> bool {
        FileIdentity::of(&self.paths.ledger) != self.ledger_file
    }

    fn ledger_warning(&self) -> Option<String> {
        let path = self.paths.ledger.display();
        let strays: Vec<_> =
            self.strays.iter().filter(|(_, it)| it.exists()).map(|(id, _)| id.to_string()).collect();
        let next = "Run `tieline down`, and put it back with its -wal file.";
        if self.is_ledger_missing() {
            return Some(format!("The ledger {path} has been moved or deleted. {next}"));
        }
        let reach = "Meanwhile, `tieline attach ID` reaches each.";
        (!strays.is_empty())
            .then(|| {
                format!(
                    "Terminals of another ledger than {path} still run: {}. {next} {reach}",
                    strays.join(", ")
                )
            })
            .or_else(log::warning)
    }

    fn serve_devices(&mut self, settings: &Phone) -> Result<Option<DeviceAddress>, Refusal> {
        if let Some(server) = self.device_server.take() {
            server.stop();
        }
        if !settings.enabled {
            return Ok(None);
        }
        let server = self.device_server.insert(devices::Server::start(settings, &self.hub)?);
        Ok(Some(DeviceAddress { url: server.url.clone(), fingerprint: server.fingerprint.clone() }))
    }

    fn has_device_address_changed(&self, settings: &Phone) -> bool {
        self.device_server.as_ref().is_some_and(|server| server.has_moved(settings))
    }
}
