//! The hub's process: the lock that makes it the only one, its socket, and its end. In an outpost's
//! home the same process is the outpost.

mod desk;
mod turns;

use std::fs::{self, TryLockError};
use std::io;
use std::sync::Arc;
use std::time::Duration;

use rustix::process::Signal;
use tieline_core::{Code, Refusal};
use tokio::net::UnixListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio::task::{JoinHandle, JoinSet};

use self::desk::SocketServer;
pub(crate) use self::turns::{SHORT_CALL, TransferSlot};
use crate::Home;
use crate::api::{Command, Response, probe};
use crate::engine::{Engine, Input, Origin};
use crate::ledger::Ledger;
use crate::outpost::Outpost;
use crate::private::private_file;
use crate::socket::{accept, bind_anew};
use crate::succession::{self, Build};

/// For the last responses to leave. A client that is slower than this asks the next hub.
const FAREWELL: Duration = Duration::from_millis(500);

/// What carries out the calls of a home: the engine, or an outpost.
pub(crate) trait CallHandler: Clone + Send + Sync + 'static {
    /// `None` if it stops first.
    fn call(&self, origin: Origin, command: Command) -> impl Future<Output = Option<Response>> + Send;

    fn stop(&self);
}

/// Runs the hub until it is stopped. `listening` is called once it has adopted the keepers and clients
/// can connect. If another hub has this home, it returns at once.
pub fn serve(home: &Home, listening: impl FnOnce()) -> Result<(), Refusal> {
    let unusable = |error: io::Error| {
        let cause = format!("The hub cannot start in {}: {error}.", home.log().with_file_name("").display());
        Refusal::new(Code::Io, cause, "Mend that, or set TIELINE_HOME to another folder.")
    };
    let build = Build::own().map_err(unusable)?;
    home.prepare().map_err(unusable)?;
    let lock = private_file(&home.lock()).map_err(unusable)?;
    match lock.try_lock() {
        Ok(()) => {}
        Err(TryLockError::WouldBlock) => return Ok(()),
        Err(TryLockError::Error(error)) => return Err(unusable(error)),
    }
    crate::log::start(home.log()).map_err(unusable)?;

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
        let listener = bind_anew(&home.hub_socket()).map_err(unusable)?;
        let Some(ledger) = ledger else {
            let (outpost, work) = Outpost::start(home).await.map_err(unusable)?;
            return listen(SocketServer::new(home.clone(), outpost, build), listener, work, listening)
                .await
                .map_err(unusable);
        };
        let (engine, inbox) = Engine::new(home.clone(), ledger).map_err(unusable)?;
        // The first call waits for the adoption, and so learns of a ledger that fails during it.
        let (responder, adopted) = tokio::sync::oneshot::channel();
        inbox.post(Input::Call { origin: Origin::Page, command: probe(), responder });
        let work = tokio::task::spawn_blocking(move || engine.run());
        adopted.await.map_err(|error| unusable(io::Error::other(error)))?.outcome?;
        listen(SocketServer::new(home.clone(), inbox, build), listener, work, listening)
            .await
            .map_err(unusable)
    })
}

async fn listen(
    desk: Arc<SocketServer<impl CallHandler>>,
    listener: UnixListener,
    mut work: JoinHandle<()>,
    listening: impl FnOnce(),
) -> io::Result<()> {
    let mut terminate = signal(SignalKind::terminate())?;
    tracing::info!(pid = std::process::id(), "listening");
    listening();
    let mut calls = JoinSet::new();
    loop {
        tokio::select! {
            stream = accept(&listener) => drop(calls.spawn(desk.clone().answer(stream))),
            Some(_) = calls.join_next() => {}
            // As deliberate as `down`, and a hub that came back would hold up the system's shutdown.
            _ = terminate.recv() => {
                succession::dismiss(&desk.home);
                desk.handler.stop();
            }
            _ = &mut work => break,
        }
    }
    drop(listener);
    fs::remove_file(desk.home.hub_socket()).ok();
    tokio::time::timeout(FAREWELL, calls.join_all()).await.ok();
    tracing::info!("stopped");
    Ok(())
}
