//! How the rest of the hub reaches the engine.

use std::sync::mpsc;

use serde_json::Value;
use tieline_core::{Code, Refusal, TerminalId};
use tokio::sync::oneshot;

use super::{Engine, Failure, Outcome};
use crate::api::{Command, Response, Ticket};
use crate::keepers::News;

pub enum Input {
    Call { origin: Origin, command: Command, responder: Responder },
    Keeper { terminal: TerminalId, generation: u32, news: News },
    Question(Box<dyn FnOnce(&mut Engine) + Send>),
    Stop,
}

pub enum Origin {
    Socket {
        pid: u32,
        ticket: Option<Ticket>,
        as_agent: bool,
    },
    /// Signed with that terminal's ticket.
    Spool(TerminalId),
    /// A browser that the person signed in.
    Page,
}

pub type Responder = oneshot::Sender<Response>;

#[derive(Clone)]
pub struct Inbox(pub(super) mpsc::Sender<Input>);

impl Inbox {
    /// An engine that has stopped drops the input, and with it any responder.
    pub fn post(&self, input: Input) {
        self.0.send(input).ok();
    }

    /// `None` if the hub stops first.
    pub async fn call(&self, origin: Origin, command: Command) -> Option<Response> {
        let (responder, response) = oneshot::channel();
        self.post(Input::Call { origin, command, responder });
        response.await.ok()
    }

    pub async fn call_as_person(&self, command: Command) -> Result<Value, Refusal> {
        self.call(Origin::Page, command).await.ok_or_else(stopping)?.outcome
    }

    /// For what is no part of the API. It must write nothing: the answer does not wait for a commit.
    pub async fn ask<T: Send + 'static>(
        &self,
        question: impl FnOnce(&mut Engine) -> Outcome<T> + Send + 'static,
    ) -> Result<T, Refusal> {
        let (answerer, answer) = oneshot::channel();
        self.post(Input::Question(Box::new(move |engine| {
            let outcome = question(engine).map_err(|failure| match failure {
                Failure::Refused(refusal) => refusal,
                Failure::Ledger(error) => engine.ledger_failure(&error),
            });
            answerer.send(outcome).ok();
        })));
        answer.await.map_err(|_| stopping())?
    }
}

fn stopping() -> Refusal {
    Refusal::new(Code::HubUnreachable, "The hub is stopping.", "Run `tieline` to start it again.")
}
