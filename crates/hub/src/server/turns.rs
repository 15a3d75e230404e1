//! Long calls and long answers take turns, so that many at once cannot fill the memory.

use std::time::Duration;

use tokio::sync::{Semaphore, SemaphorePermit};

use super::CallHandler;
use crate::api::{Command, Response, Verb};
use crate::engine::Origin;

/// A call that is longer needs a slot.
pub const SHORT_CALL: u64 = 64 * 1024;
/// A caller that stops halfway must not keep its slot.
pub(super) const TRANSFER_DEADLINE: Duration = Duration::from_secs(20);
/// By then the call's bytes are stored or refused, and it only waits for an agent.
const HANDLING_TIME: Duration = Duration::from_secs(2);
/// Each may take three times the longest call, as it is decoded or encoded.
const AT_ONCE: usize = 2;

static SLOTS: Semaphore = Semaphore::const_new(AT_ONCE);

/// Ends when it is dropped.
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
