//! The hub's process: the lock that makes it the only one, its socket, and its end.

use std::fs::{self, File, TryLockError};
use std::io;
use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use tieline_core::{Code, Refusal};
use tokio::net::{UnixListener, UnixStream};
use tokio::signal::unix::{SignalKind, signal};
use tokio::task::JoinSet;
use tokio_util::codec::{Framed, LinesCodec};

use crate::Home;
use crate::api::{CALL_LIMIT, Call, Response};
use crate::engine::{Engine, Inbox, Input, Origin};
use crate::ledger::Ledger;

/// For the last responses to leave. A client that is slower than this asks the next hub.
const FAREWELL: Duration = Duration::from_millis(500);
/// Keeps a full table of file descriptors from turning the accept loop into a busy one.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

/// Runs the hub until it is stopped. `listening` is called once clients can connect. If another hub
/// has this home, it returns at once.
pub fn serve(home: &Home, listening: impl FnOnce()) -> Result<(), Refusal> {
    let unusable = |error: io::Error| {
        let cause = format!("The hub cannot start in {}: {error}.", home.log().with_file_name("").display());
        Refusal::new(Code::Io, cause, "Mend that, or set TIELINE_HOME to another folder.")
    };
    home.prepare().map_err(unusable)?;
    let lock = File::create(home.lock()).map_err(unusable)?;
    match lock.try_lock() {
        Ok(()) => {}
        Err(TryLockError::WouldBlock) => return Ok(()),
        Err(TryLockError::Error(error)) => return Err(unusable(error)),
    }
    home.provide_verbs().map_err(unusable)?;
    let log = File::options().create(true).append(true).open(home.log()).map_err(unusable)?;
    rustix::stdio::dup2_stderr(&log).map_err(|error| unusable(error.into()))?;
    tracing_subscriber::fmt().with_writer(io::stderr).init();

    let ledger = Ledger::open(&home.ledger()).map_err(|error| {
        let cause = format!("The ledger {} cannot be opened: {error}.", home.ledger().display());
        Refusal::new(
            Code::Ledger,
            cause,
            "If a newer Tieline wrote it, use that one; else move it away to start afresh.",
        )
    })?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(unusable)?;
    runtime.block_on(listen(home, ledger, listening)).map_err(unusable)
}

async fn listen(home: &Home, ledger: Ledger, listening: impl FnOnce()) -> io::Result<()> {
    let socket = home.hub_socket();
    // We hold the lock, so a socket that is there was left by a hub that died.
    fs::remove_file(&socket).ok();
    let listener = UnixListener::bind(&socket)?;
    let mut terminate = signal(SignalKind::terminate())?;
    let (engine, inbox) = Engine::new(home.clone(), ledger)?;
    let mut engine = tokio::task::spawn_blocking(move || engine.run());
    tracing::info!(pid = std::process::id(), "listening");
    listening();

    let mut calls = JoinSet::new();
    loop {
        tokio::select! {
            accepted = listener.accept() => match accepted {
                Ok((stream, _)) => drop(calls.spawn(answer(stream, inbox.clone()))),
                Err(error) => {
                    tracing::warn!(%error, "cannot accept a client");
                    tokio::time::sleep(ACCEPT_PAUSE).await;
                }
            },
            Some(_) = calls.join_next() => {}
            _ = terminate.recv() => inbox.post(Input::Stop),
            _ = &mut engine => break,
        }
    }
    drop(listener);
    fs::remove_file(&socket).ok();
    tokio::time::timeout(FAREWELL, calls.join_all()).await.ok();
    tracing::info!("stopped");
    Ok(())
}

async fn answer(stream: UnixStream, inbox: Inbox) -> Option<()> {
    let pid = u32::try_from(stream.peer_cred().ok()?.pid()?).ok()?;
    let mut lines = Framed::new(stream, LinesCodec::new_with_max_length(CALL_LIMIT));
    let call = lines.next().await?.map_err(|error| error.to_string());
    let response = match call.and_then(|line| serde_json::from_str(&line).map_err(|error| error.to_string()))
    {
        Ok(Call { ticket, as_agent, command }) => {
            tokio::select! {
                response = inbox.call(Origin::Socket { pid, ticket, as_agent }, command) => response?,
                // The client hung up, so nothing may be handed to it any more.
                _ = lines.next() => return None,
            }
        }
        Err(error) => Response::from(not_understood(&error)),
    };
    lines.send(serde_json::to_string(&response).ok()?).await.ok()
}

pub(crate) fn not_understood(error: &dyn std::fmt::Display) -> Refusal {
    let next =
        "If Tieline was upgraded, the person can restart the hub with `tieline down` and `tieline up`.";
    Refusal::new(Code::BadRequest, format!("The hub did not understand the call: {error}."), next)
}
