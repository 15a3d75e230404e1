//! The network between two machines: a TCP relay that a test can slow, cut, silence and mend.

use std::io;
use std::net::{self, SocketAddr};
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::tcp::{ReadHalf, WriteHalf};
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::{self, Runtime};
use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, sleep_until};

/// The delay each way at which the promises must still hold.
pub const FAR_AWAY: Duration = Duration::from_millis(100);
const CHUNK: usize = 64 * 1024;

pub struct Wire {
    pub(super) address: SocketAddr,
    state: watch::Sender<State>,
    _runtime: Runtime,
}

#[derive(Clone, Copy, Default)]
struct State {
    delay: Duration,
    fault: Option<Fault>,
    /// A connection ends at the next cut, however soon that is mended.
    cuts: usize,
    connections: Connections,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Fault {
    Cut,
    /// What was sent before then still passes.
    SilentSince(Instant),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Connections {
    /// All that ever reached the other end.
    pub made: usize,
    pub open: usize,
}

impl Wire {
    /// Joins each connection that `near` accepts to a new one from `far`.
    pub(super) fn lay(
        near: net::TcpListener,
        far: impl Fn() -> io::Result<net::TcpStream> + Send + 'static,
    ) -> io::Result<Wire> {
        let runtime = runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        let address = near.local_addr()?;
        let state = watch::Sender::<State>::default();
        near.set_nonblocking(true)?;
        let near = runtime.block_on(async { TcpListener::from_std(near) })?;
        let shared = state.clone();
        runtime.spawn(async move {
            while let Ok((near, _)) = near.accept().await {
                let State { fault, cuts, .. } = *shared.borrow();
                if fault != Some(Fault::Cut)
                    && let Ok(far) = far()
                {
                    tokio::spawn(carry(near, far, cuts, shared.clone()));
                }
            }
        });
        Ok(Wire { address, state, _runtime: runtime })
    }

    /// From now on, every byte takes this long, in each direction.
    pub fn delay(&self, delay: Duration) {
        self.state.send_modify(|state| state.delay = delay);
    }

    /// Both ends see their connection close, and what was on its way is lost. New ones close at once.
    pub fn cut(&self) {
        self.state.send_modify(|state| (state.fault, state.cuts) = (Some(Fault::Cut), state.cuts + 1));
    }

    /// As when a laptop sleeps: nothing passes, not even the news that an end has hung up.
    pub fn silence(&self) {
        self.silence_since(Instant::now());
    }

    /// For a wire that is silent. Unless `has_happened`, lets through what was sent before it was asked.
    /// So nothing that is sent after the event gets through, however slow the test is.
    pub fn trickle_unless(&self, has_happened: impl FnOnce() -> bool) -> Option<()> {
        let before = Instant::now();
        if has_happened() {
            return Some(());
        }
        self.silence_since(before);
        None
    }

    fn silence_since(&self, time: Instant) {
        self.state.send_modify(|state| state.fault = Some(Fault::SilentSince(time)));
    }

    /// What a silent wire held back arrives now, as TCP would have it.
    pub fn mend(&self) {
        self.state.send_modify(|state| state.fault = None);
    }

    pub fn connections(&self) -> Connections {
        self.state.borrow().connections
    }
}

async fn carry(
    mut near: TcpStream,
    far: net::TcpStream,
    cuts: usize,
    state: watch::Sender<State>,
) -> io::Result<()> {
    far.set_nonblocking(true)?;
    let mut far = TcpStream::from_std(far)?;
    near.set_nodelay(true)?;
    far.set_nodelay(true)?;
    state.send_modify(|State { connections, .. }| {
        connections.made += 1;
        connections.open += 1;
    });
    let ((from_near, to_near), (from_far, to_far)) = (near.split(), far.split());
    let both_ways =
        async { tokio::try_join!(pass(from_near, to_far, &state), pass(from_far, to_near, &state)) };
    let mut changes = state.subscribe();
    tokio::select! {
        biased;
        _ = changes.wait_for(|state| state.cuts != cuts) => {}
        _ = both_ways => {}
    }
    state.send_modify(|state| state.connections.open -= 1);
    Ok(())
}

async fn pass(mut from: ReadHalf<'_>, mut to: WriteHalf<'_>, state: &watch::Sender<State>) -> io::Result<()> {
    // An empty chunk is the end of the stream.
    let (sent, mut on_its_way) = mpsc::unbounded_channel();
    let sending = async move {
        let mut buffer = vec![0; CHUNK];
        loop {
            let count = from.read(&mut buffer).await.unwrap_or(0);
            let time = Instant::now();
            let delay = state.borrow().delay;
            if sent.send((time, delay, buffer[..count].to_vec())).is_err() || count == 0 {
                return Ok(());
            }
        }
    };
    let arriving = async {
        let mut changes = state.subscribe();
        while let Some((sent_at, delay, chunk)) = on_its_way.recv().await {
            sleep_until(sent_at + delay).await;
            let passes = |fault| matches!(fault, Fault::SilentSince(time) if sent_at < time);
            changes
                .wait_for(|state| state.fault.is_none_or(passes))
                .await
                .map(drop)
                .map_err(io::Error::other)?;
            if chunk.is_empty() { to.shutdown().await? } else { to.write_all(&chunk).await? }
        }
        Ok(())
    };
    tokio::try_join!(sending, arriving).map(drop)
}
