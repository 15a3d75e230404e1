//! The hub's deputy on a host, in a home of its own. It outlives the connection, so that agents there
//! always have somebody to call. It has no ledger and applies no rule: it runs the hub's watchers and
//! jobs, and passes on its terminals' calls.

mod bridge;
mod calls;
mod claim;
mod ordering;
mod outbox;
mod uplink;

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use tieline_agents::process;
use tieline_core::TerminalId;
use tieline_machine::private::FileIdentity;
use tieline_machine::socket::{accept, bind_anew};
use tieline_machine::spool::Spools;
use tieline_machine::{Home, Local, succession};
use tieline_protocol::Ticket;
use tieline_terminal::client::Connection;
use tokio::net::UnixListener;
use tokio::sync::{RwLock, watch};
use tokio::task::JoinHandle;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

pub use self::bridge::{HUB_VARIABLE, IN_USE, OUTPOST_ARGUMENT, bridge, print_environment};
use self::outbox::Outbox;
use crate::line::Line;

/// How often it looks whether it is still needed.
const IDLE_CHECK: Duration = Duration::from_secs(60);
const SOCKET_CHECK: Duration = Duration::from_secs(2);
/// One frozen keeper must not keep it from starting.
const ADOPTION_DEADLINE: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct Outpost(Arc<Shared>);

struct Shared {
    local: Arc<Local>,
    /// The open terminals, with their tickets and the process ids of their keepers.
    terminals: watch::Sender<BTreeMap<TerminalId, (Ticket, Option<u32>)>>,
    uplink: watch::Sender<Option<Line>>,
    outbox: Outbox,
    /// Shared by launches. A watcher waits for them, lest it find no keeper where one is about to be.
    launching: RwLock<()>,
    stopping: CancellationToken,
}

impl Outpost {
    /// The task ends when the outpost has.
    pub async fn start(home: &Home) -> io::Result<(Self, JoinHandle<()>)> {
        let (spools, collector) = Spools::new(home.clone())?;
        let outpost = Self(Arc::new(Shared {
            local: Local::new(home.clone(), spools),
            terminals: watch::Sender::default(),
            uplink: watch::Sender::default(),
            outbox: Outbox::open(home)?,
            launching: RwLock::default(),
            stopping: CancellationToken::new(),
        }));
        outpost.0.local.reload_contracts();
        outpost.adopt_keepers().await;
        tokio::spawn(collector.run(outpost.clone()));
        let work = tokio::spawn(outpost.clone().run(bind_anew(&home.uplink_socket())?));
        Ok((outpost, work))
    }

    /// The hub may be out of reach, so it asks the keepers themselves.
    async fn adopt_keepers(&self) {
        // This has those whose sockets have gone listen again.
        let home = self.0.local.home.clone();
        tokio::task::spawn_blocking(move || tieline_machine::keepers::running(&home)).await.ok();
        let sockets = self.0.local.home.keeper_sockets();
        let adopt = async |(terminal, _, socket): (TerminalId, u32, PathBuf)| {
            if let Ok(Ok(keeper)) = tokio::time::timeout(ADOPTION_DEADLINE, Connection::open(&socket)).await {
                let greeting = keeper.greeting();
                self.admit(terminal, Ticket::from_memo(greeting.memo.clone()), Some(greeting.keeper_pid));
            }
        };
        futures_util::future::join_all(sockets.map(adopt)).await;
    }

    fn admit(&self, terminal: TerminalId, ticket: Ticket, keeper_pid: Option<u32>) {
        self.0.local.spools.open(terminal, ticket.clone());
        self.0.terminals.send_modify(|terminals| drop(terminals.insert(terminal, (ticket, keeper_pid))));
    }

    fn clear_away(&self, terminal: TerminalId, generation: u32) {
        self.0.local.clear_away(terminal, generation);
        self.0.terminals.send_modify(|terminals| drop(terminals.remove(&terminal)));
    }

    async fn run(self, listener: UnixListener) {
        let mut uplink: Option<AbortOnDropHandle<()>> = None;
        let socket = || FileIdentity::of(&self.0.local.home.uplink_socket());
        let bound = socket();
        let mut idle_checks = tokio::time::interval_at(Instant::now() + IDLE_CHECK, IDLE_CHECK);
        loop {
            tokio::select! {
                bridge = accept(&listener) => {
                    // The hub has given the old one up, so nothing that is still on its way there may be done.
                    if let Some(old) = uplink.take() {
                        old.abort();
                        old.await.ok();
                    }
                    idle_checks.reset();
                    uplink = Some(AbortOnDropHandle::new(tokio::spawn(self.clone().serve_uplink(bridge))));
                }
                _ = idle_checks.tick() => if !self.is_needed() {
                    self.leave();
                },
                // Nobody could reach it again, and its lock would keep the next one out.
                () = tokio::time::sleep(SOCKET_CHECK) => if socket() != bound {
                    return;
                } else {
                    succession::mend_links(&self.0.local.home).ok();
                },
                () = self.0.stopping.cancelled() => return,
            }
        }
    }

    /// What is stored stays on disk for the next connection.
    fn is_needed(&self) -> bool {
        let has_keeper = |(_, keeper): &(Ticket, Option<u32>)| keeper.is_some_and(process::is_alive);
        self.line().is_some() || self.0.terminals.borrow().values().any(has_keeper)
    }

    fn leave(&self) {
        succession::dismiss(&self.0.local.home);
        self.0.stopping.cancel();
    }

    fn line(&self) -> Option<Line> {
        self.0.uplink.borrow().clone().filter(|line| !line.has_ended())
    }
}
