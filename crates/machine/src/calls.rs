//! Taking calls, for a hub or an outpost. Only a few long calls or answers are in memory at once.

use std::time::Duration;

use tieline_protocol::{Command, Origin, Response, Verb};
use tokio::sync::{Semaphore, SemaphorePermit};

/// A call that is longer than this needs a [`TransferSlot`].
pub const SHORT_CALL: u64 = 64 * 1024;
/// By then the call's bytes are stored or refused, and it only waits for an agent.
const HANDLING_TIME: Duration = Duration::from_secs(2);
/// Each may take three times the longest call, as it is decoded or encoded.
const AT_ONCE: usize = 2;

static SLOTS: Semaphore = Semaphore::const_new(AT_ONCE);

/// What carries out the calls of a home: the hub, or an outpost.
pub trait CallHandler: Clone + Send + Sync + 'static {
    /// `None` if it stops first.
    fn call(&self, origin: Origin, command: Command) -> impl Future<Output = Option<Response>> + Send;

    fn stop(&self);
}

/// The right to hold a long call or answer in memory. It is given back when it is dropped.
#[derive(Default)]
pub struct TransferSlot(Option<SemaphorePermit<'static>>);

impl TransferSlot {
    pub async fn take(&mut self) {
        if self.0.is_none() {
            self.0 = SLOTS.acquire().await.ok();
        }
    }

    /// Takes the slot for a long answer, and gives it up if the call goes on to wait.
    pub async fn call(
        &mut self,
        handler: &impl CallHandler,
        origin: Origin,
        command: Command,
    ) -> Option<Response> {
        if matches!(command, Command::Anyone(Verb::Fetch { .. })) {
            self.take().await;
        }
        let call = handler.call(origin, command);
        tokio::pin!(call);
        if self.0.is_some()
            && let Ok(outcome) = tokio::time::timeout(HANDLING_TIME, &mut call).await
        {
            return outcome;
        }
        self.0 = None;
        call.await
    }
}
