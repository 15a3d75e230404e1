//! From a command on the wire to its typed handler in the engine, and from that one's output to a response.

use futures_util::future::BoxFuture;
use tieline_core::Refusal;
use tieline_engine::{Call, CallHeader, Handle, Input, Later};
use tieline_machine::calls::CallHandler;
use tieline_protocol::{Command, Dispatcher, Origin, Response};

use crate::hub::{Hub, stopping};

/// Gets a verb's answer from what its handler in the engine returned. `tasks` has one for each kind of plan.
pub trait Finish<Answer>: Send + 'static {
    /// True if finishing only waits, and so is dropped when the caller leaves. Otherwise it runs to its end,
    /// since half a restart helps nobody.
    const ENDS_WITH_CALLER: bool = false;

    fn finish(self, hub: &Hub) -> impl Future<Output = Result<Answer, Refusal>> + Send;
}

impl<Answer: Send + 'static> Finish<Answer> for Answer {
    const ENDS_WITH_CALLER: bool = true;

    async fn finish(self, _: &Hub) -> Result<Answer, Refusal> {
        Ok(self)
    }
}

impl<Answer: Send + 'static> Finish<Answer> for Later<Answer> {
    const ENDS_WITH_CALLER: bool = true;

    async fn finish(self, _: &Hub) -> Result<Answer, Refusal> {
        self.0.await.map_err(|_| stopping())
    }
}

struct Dispatch {
    hub: Hub,
    header: CallHeader,
}

impl<V: Handle<Output: Finish<V::Answer>>> Dispatcher<V, BoxFuture<'static, Option<Response>>> for Dispatch {
    fn handle(self, verb: V) -> BoxFuture<'static, Option<Response>> {
        let result = self.hub.submit(Call { header: self.header, verb });
        let response = async move {
            let (output, warnings) = match result.await? {
                Ok(handled) => handled,
                Err(refusal) => return Some(refusal.into()),
            };
            match output.finish(&self.hub).await {
                // A wait gets no answer, so that its client asks the next hub.
                Err(refusal) if V::Output::ENDS_WITH_CALLER && refusal == stopping() => None,
                answer => {
                    let outcome = answer.map(|it| serde_json::to_value(it).expect("an answer is plain data"));
                    Some(Response { outcome, warnings })
                }
            }
        };
        if V::Output::ENDS_WITH_CALLER {
            return Box::pin(response);
        }
        let task = tokio::spawn(response);
        Box::pin(async { task.await.ok()? })
    }
}

impl Hub {
    /// With a `key`, the command is refused if one with that key has been carried out before.
    pub async fn dispatch(&self, origin: Origin, key: Option<String>, command: Command) -> Option<Response> {
        let header = CallHeader { origin, key, takes_messages: command.takes_messages() };
        command.dispatch(Dispatch { hub: self.clone(), header }).await
    }
}

impl CallHandler for Hub {
    async fn call(&self, origin: Origin, command: Command) -> Option<Response> {
        self.dispatch(origin, None, command).await
    }

    fn stop(&self) {
        self.post(Input::Stop);
    }
}
