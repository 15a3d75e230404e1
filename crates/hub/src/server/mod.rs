//! The hub's process: the lock that makes it the only one, its socket, and its end. In an outpost's
//! home the same process is the outpost.

mod socket;

use std::fs::{self, TryLockError};
use std::io;
use std::os::unix::net::UnixStream;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use rustix::process::{Resource, Rlimit, Signal, getrlimit, setrlimit};
use tieline_core::{Code, Refusal};
use tieline_engine::requests::{Ping, RestorePage};
use tieline_engine::{Input, ledger_refusal};
use tieline_ledger::Ledger;
use tieline_machine::calls::CallHandler;
use tieline_machine::private::{FileIdentity, naming, private_file};
use tieline_machine::socket::{accept, bind_anew};
use tieline_machine::spool::Spools;
use tieline_machine::{Home, Local, log, succession};
use tokio::net::UnixListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio::task::{JoinHandle, JoinSet};

use self::socket::SocketServer;
use crate::hub::{Hub, stopping};
use crate::outpost::Outpost;
use crate::{page, runner};

/// For the last responses to leave. A client that is slower than this asks the next hub.
const FAREWELL: Duration = Duration::from_millis(500);
const FILE_CHECK: Duration = Duration::from_secs(1);
/// As many as Linux allows by default. macOS allows 256, and each terminal, pane and waiting call takes some.
/// Programs that the hub starts inherit the limit, and `select` fails beyond this one.
const OPEN_FILES: u64 = 1024;

/// Runs the hub until it is stopped. `listening` is called once it has adopted the keepers and clients
/// can connect. If another hub has this home, it returns at once.
pub fn serve(home: &Home, listening: impl FnOnce()) -> Result<(), Refusal> {
    let unusable = |error: io::Error| {
        let cause = format!("The hub cannot start in {}: {error}.", home.log().with_file_name("").display());
        Refusal::new(Code::Io, cause, "Mend that, or set TIELINE_HOME to another folder.")
    };
    allow_enough_open_files();
    let build = succession::own_build().map_err(unusable)?;
    home.prepare().map_err(unusable)?;
    let lock = private_file(&home.lock()).map_err(naming(&home.lock())).map_err(unusable)?;
    match lock.try_lock() {
        Ok(()) => {}
        Err(TryLockError::WouldBlock) => return Ok(()),
        Err(TryLockError::Error(error)) => return Err(unusable(error)),
    }
    // The lock file may have been deleted under a hub, which then stops within a moment.
    if UnixStream::connect(home.hub_socket()).is_ok() {
        return Ok(());
    }
    let locked = FileIdentity::of(&home.lock());
    log::start(home.log());

    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(unusable)?;
    runtime.block_on(async {
        // Once caught, a limit on file size fails the write, as a full disk does, and ends nothing.
        drop(signal(SignalKind::from_raw(Signal::XFSZ.as_raw())).map_err(unusable)?);
        let ledger = (!home.is_outpost()).then(|| Ledger::open(&home.ledger())).transpose()?;
        // Only now, so that a binary that is too old for the ledger takes nothing over.
        match succession::become_hub(home) {
            // The person needs a hub to reach the agents with which they will make room.
            Err(error) if error.kind() == io::ErrorKind::StorageFull => {
                tracing::warn!(%error, "cannot record this binary as the hub")
            }
            outcome => outcome.map_err(unusable)?,
        }
        let listener = bind_anew(&home.hub_socket()).map_err(naming(&home.hub_socket())).map_err(unusable)?;
        let own_files = [locked, FileIdentity::of(&home.hub_socket())];
        let Some(ledger) = ledger else {
            let (outpost, work) = Outpost::start(home).await.map_err(unusable)?;
            return listen(
                SocketServer::new(home.clone(), outpost, build),
                listener,
                own_files,
                work,
                listening,
            )
            .await
            .map_err(unusable);
        };
        let (spools, collector) = Spools::new(home.clone()).map_err(unusable)?;
        let (engine, messages) = mpsc::channel();
        let hub = Hub::new(Local::new(home.clone(), spools), engine);
        tokio::spawn(collector.run(hub.clone()));
        // The first request waits for the adoption, and so learns of a ledger that fails during it.
        let adopted = hub.submit(Ping);
        let last_page = hub.submit(RestorePage { default_expiry: page::expiry_if_used_now() });
        let engines_hub = hub.clone();
        let work = tokio::task::spawn_blocking(move || {
            runner::run(&engines_hub, ledger, &messages)
                .inspect_err(|error| tracing::error!(%error, "the hub cannot go on"))
        });
        if !matches!(adopted.await, Some(Ok(()))) {
            hub.post(Input::Stop);
            let error = work.await.map_err(|error| unusable(error.into()))?.err();
            return Err(error.map_or_else(stopping, |error| ledger_refusal(&home.ledger(), &error)));
        }
        match last_page.await {
            Some(Ok(Some((port, expiries)))) => page::restore(&hub, port, expiries),
            Some(Err(refusal)) => tracing::warn!(%refusal, "cannot serve the page again"),
            Some(Ok(None)) | None => {}
        }
        listen(SocketServer::new(home.clone(), hub, build), listener, own_files, work, listening)
            .await
            .map_err(unusable)
    })
}

fn allow_enough_open_files() {
    let limit = getrlimit(Resource::Nofile);
    if limit.current.is_some_and(|current| current < OPEN_FILES) {
        let current = Some(limit.maximum.map_or(OPEN_FILES, |maximum| maximum.min(OPEN_FILES)));
        // A hub with the lower limit is still better than none.
        setrlimit(Resource::Nofile, Rlimit { current, ..limit }).ok();
    }
}

fn lock_and_socket(home: &Home) -> [FileIdentity; 2] {
    [home.lock(), home.hub_socket()].map(|file| FileIdentity::of(&file))
}

async fn listen(
    server: Arc<SocketServer<impl CallHandler>>,
    listener: UnixListener,
    own_files: [FileIdentity; 2],
    mut work: JoinHandle<impl Sized>,
    listening: impl FnOnce(),
) -> io::Result<()> {
    let mut terminate = signal(SignalKind::terminate())?;
    tracing::info!(pid = std::process::id(), "listening");
    listening();
    let mut calls = JoinSet::new();
    let mut file_checks = tokio::time::interval(FILE_CHECK);
    loop {
        tokio::select! {
            // A lock on a deleted file keeps no other hub out, and nobody reaches a socket whose file is gone or
            // replaced. The next hub makes new ones.
            _ = file_checks.tick() => if lock_and_socket(&server.home) != own_files {
                server.handler.stop();
            },
            stream = accept(&listener) => drop(calls.spawn(server.clone().answer(stream))),
            Some(_) = calls.join_next() => {}
            // As deliberate as `down`, and a hub that came back would hold up the system's shutdown.
            _ = terminate.recv() => {
                succession::dismiss(&server.home);
                server.handler.stop();
            }
            _ = &mut work => break,
        }
    }
    drop(listener);
    fs::remove_file(server.home.hub_socket()).ok();
    server.closed.cancel();
    tokio::time::timeout(FAREWELL, calls.join_all()).await.ok();
    tracing::info!("stopped");
    Ok(())
}
