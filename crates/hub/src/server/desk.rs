//! Taking calls from the socket, for a hub or an outpost.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::UnixStream;
use tokio::sync::Semaphore;

use super::{Office, not_understood, probe};
use crate::Home;
use crate::api::{CALL_LIMIT, Call, Command, PersonVerb, Reply, Response};
use crate::engine::Origin;
use crate::succession::{self, Build, Candidate};

/// A call that is longer waits its turn, so that many at once cannot fill the memory.
const SHORT_CALL: u64 = 64 * 1024;
const LONG_CALLS_AT_ONCE: usize = 2;
/// A caller that stops halfway must not keep its turn.
const LONG_CALL_DEADLINE: Duration = Duration::from_secs(20);

pub(super) struct Desk<O> {
    pub home: Home,
    pub office: O,
    build: Build,
    is_making_way: AtomicBool,
    long_calls: Semaphore,
}

impl<O: Office> Desk<O> {
    pub fn new(home: Home, office: O, build: Build) -> Arc<Self> {
        let (is_making_way, long_calls) = (AtomicBool::new(false), Semaphore::new(LONG_CALLS_AT_ONCE));
        Arc::new(Self { home, office, build, is_making_way, long_calls })
    }

    pub async fn answer(self: Arc<Self>, stream: UnixStream) -> Option<()> {
        let pid = u32::try_from(stream.peer_cred().ok()?.pid()?).ok()?;
        let mut stream = BufReader::new(stream);
        let reply = match self.read_call(&mut stream).await.transpose()? {
            Ok(call) => tokio::select! {
                reply = self.reply(pid, call) => reply?,
                // The client hung up, so nothing may be handed to it any more.
                _ = stream.read_u8() => return None,
            },
            Err(error) => Reply::Response(not_understood(&error).into()),
        };
        stream.write_all((serde_json::to_string(&reply).ok()? + "\n").as_bytes()).await.ok()
    }

    /// `None` for a client that only looked whether anybody listens.
    async fn read_call(&self, stream: &mut BufReader<UnixStream>) -> io::Result<Option<Call<Value>>> {
        let mut line = Vec::new();
        if stream.take(SHORT_CALL).read_until(b'\n', &mut line).await? == 0 {
            return Ok(None);
        }
        if !line.ends_with(b"\n") {
            let _turn = self.long_calls.acquire().await;
            let mut rest = stream.take(CALL_LIMIT as u64 - SHORT_CALL);
            tokio::time::timeout(LONG_CALL_DEADLINE, rest.read_until(b'\n', &mut line)).await??;
            if rest.limit() == 0 {
                return Err(io::Error::other(format!("it is longer than {} MiB", CALL_LIMIT >> 20)));
            }
        }
        Ok(serde_json::from_slice(&line).map(Some)?)
    }

    /// `None` leaves the call to the next hub. The command is read last, since a newer caller's may
    /// be unknown here.
    async fn reply(&self, pid: u32, call: Call<Value>) -> Option<Reply> {
        let Call { ticket, as_agent, candidate, command } = call;
        let origin = || Origin::Socket { pid, ticket: ticket.clone(), as_agent };
        if let Some(newer) = candidate.filter(|candidate| candidate.build > self.build)
            && self.office.call(origin(), probe()).await?.outcome.is_ok()
            && self.make_way(&newer)
        {
            return Some(Reply::MakingWay { leaving: std::process::id() });
        }
        match serde_json::from_value(command) {
            Ok(command) => self.carry_out(origin(), command).await.map(Reply::Response),
            Err(error) => Some(Reply::Response(not_understood(&error).into())),
        }
    }

    async fn carry_out(&self, origin: Origin, command: Command) -> Option<Response> {
        let (is_down, waits) =
            (matches!(command, Command::Person(PersonVerb::Down)), !command.longest_wait().is_zero());
        let response = self.office.call(origin, command).await?;
        if is_down && response.outcome.is_ok() {
            succession::dismiss(&self.home);
        }
        // A stop cuts every wait short, and an upgrade should not.
        Some(response).filter(|_| !(waits && self.is_making_way.load(Ordering::Relaxed)))
    }

    fn make_way(&self, Candidate { binary, .. }: &Candidate) -> bool {
        if let Err(error) = succession::appoint(&self.home, binary.as_ref()) {
            tracing::warn!(?binary, %error, "cannot make way for a newer binary");
            return false;
        }
        tracing::info!(?binary, "making way for a newer binary");
        self.is_making_way.store(true, Ordering::Relaxed);
        self.office.stop();
        true
    }
}
