//! The machine that this process runs on.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::sync::{Arc, LazyLock, Mutex};

use tieline_agents::{ContractError, Contracts, process};
use tieline_core::TerminalId;
use tieline_protocol::{Environment, WatchCommand, WatchEvent, WatchSpec, environment};
use tokio::runtime::Runtime;
use tokio::sync::{mpsc, watch};
use tokio::task::JoinHandle;

use crate::artifact::Schedule;
use crate::spool::Spools;
use crate::{Home, watcher};

/// Watchers read files, which must hold up neither the engine nor the keys of a page.
static WATCHERS: LazyLock<Runtime> = LazyLock::new(|| {
    let mut builder = tokio::runtime::Builder::new_multi_thread();
    builder.worker_threads(1).thread_name("watchers").enable_all().build().expect("a thread can be started")
});

pub struct Local {
    pub home: Home,
    pub spools: Spools,
    pub contracts: watch::Sender<Arc<Contracts>>,
    /// The terminals whose agents are being learned. No message is delivered there meanwhile.
    pub(crate) learning: watch::Sender<HashSet<TerminalId>>,
    /// What lies under the variables that a job brings: on a host the person's login environment,
    /// and at the hub nothing.
    pub environment: watch::Sender<Environment>,
    inventories: Schedule,
    watchers: Mutex<HashMap<TerminalId, JoinHandle<()>>>,
}

impl Local {
    /// It knows no contract until [`Self::reload_contracts`] is called.
    pub fn new(home: Home, spools: Spools) -> Arc<Self> {
        Arc::new(Self {
            inventories: Schedule::new(home.clone()),
            home,
            spools,
            contracts: watch::Sender::default(),
            learning: watch::Sender::default(),
            environment: watch::Sender::default(),
            watchers: Mutex::default(),
        })
    }

    pub fn contracts(&self) -> Arc<Contracts> {
        self.contracts.borrow().clone()
    }

    pub fn reload_contracts(&self) -> Vec<ContractError> {
        let (contracts, mistakes) = Contracts::load(&self.home.contracts());
        self.contracts.send_replace(Arc::new(contracts));
        mistakes
    }

    /// It takes the place of any earlier watcher of that terminal.
    pub fn watch(
        &self,
        spec: WatchSpec,
        tell: impl Fn(WatchEvent) + Send + Sync + 'static,
    ) -> mpsc::UnboundedSender<WatchCommand> {
        let (sender, orders) = mpsc::unbounded_channel();
        let id = spec.id;
        let shared = watcher::Shared {
            home: self.home.clone(),
            contracts: self.contracts.subscribe(),
            learning: self.learning.subscribe(),
            inventories: self.inventories.clone(),
        };
        let watching = watcher::keep_watch(shared, spec, orders, tell, true);
        let mut watchers = self.watchers.lock().expect("nothing panics with the lock");
        watchers.retain(|_, watcher| !watcher.is_finished());
        // It could still leave at the door what this one is about to report as never offered.
        let earlier = watchers.remove(&id).inspect(JoinHandle::abort);
        let watcher = WATCHERS.spawn(async move {
            if let Some(earlier) = earlier {
                earlier.await.ok();
            }
            watching.await
        });
        watchers.insert(id, watcher);
        sender
    }

    /// The process is under an agent that its terminal's own agent started. What is printed there is
    /// in another conversation, so nothing may be handed to it.
    pub fn is_under_child_agent(&self, pid: u32, keeper_pid: Option<u32>) -> bool {
        let contracts = self.contracts();
        let inside = process::ancestors(pid).into_iter().take_while(|&pid| Some(pid) != keeper_pid);
        let agents = inside.filter(|&pid| contracts.running(pid).is_some());
        // A launcher shares its agent's process group. A shell tool's command gets one of its own.
        agents.filter_map(process::group).collect::<HashSet<_>>().len() > 1
    }

    /// A keeper that was killed leaves its socket, and what was written for its launch is spent.
    pub fn clear_away(&self, terminal: TerminalId, generation: u32) {
        self.spools.close(terminal);
        fs::remove_file(self.home.keeper_socket(terminal, generation)).ok();
        fs::remove_dir_all(self.home.files(terminal)).ok();
    }
}

pub fn is_installed(program: &str, environment: &Environment) -> bool {
    which::which_in(program, environment.get("PATH"), "/").is_ok()
}

/// The kinds of agent that are on that environment's `PATH`.
pub fn installed_agents(contracts: &Contracts, environment: &Environment) -> Vec<String> {
    let installed = contracts.list().filter(|agent| is_installed(agent.program, environment));
    installed.map(|agent| agent.kind.to_owned()).collect()
}

/// What a live process was started with.
pub fn environment_of(pid: u32) -> Option<Environment> {
    process::environment(pid).map(environment::from_pairs).filter(|it| !it.is_empty())
}
