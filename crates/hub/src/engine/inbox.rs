//! How the rest of the hub reaches the engine.

use std::sync::mpsc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tieline_core::{Code, Refusal, TerminalId};
use tieline_terminal::client::Connection;
use tokio::sync::oneshot;

use super::commands::Answer;
use super::{Engine, Failure, Outcome};
use crate::Home;
use crate::api::{Command, PersonVerb, Response, TerminalView, Ticket};
use crate::launch::{Caller, Launch};
use crate::machine::WatchEvent;
use crate::server::CallHandler;

pub enum Input {
    Call {
        origin: Origin,
        command: Command,
        responder: Responder,
    },
    WatchEvent {
        terminal: TerminalId,
        /// The number of the watcher that tells it.
        watcher: u64,
        news: WatchEvent,
    },
    /// The next step of a task, carried out and answered like a command of the person's.
    Job {
        job: Job,
        responder: Responder,
    },
    Question(Question),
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
    /// An outpost placed it. That is believed only of the host's own terminals.
    Host {
        host: String,
        terminal: TerminalId,
        is_child_agent: bool,
    },
    /// A browser that the person signed in.
    Page,
}

type Job = Box<dyn FnOnce(&mut Engine) -> Outcome<Answer> + Send>;

pub(super) type Question = Box<dyn FnOnce(&mut Engine) + Send>;

pub type Responder = oneshot::Sender<Response>;

#[derive(Clone)]
pub struct Inbox {
    home: Home,
    inputs: mpsc::Sender<Input>,
}

impl Caller for Inbox {
    fn home(&self) -> &Home {
        &self.home
    }

    async fn ask<View: DeserializeOwned>(&self, verb: PersonVerb) -> Result<View, Refusal> {
        self.order(verb).await
    }
}

impl CallHandler for Inbox {
    async fn call(&self, origin: Origin, command: Command) -> Option<Response> {
        let (responder, response) = oneshot::channel();
        self.post(Input::Call { origin, command, responder });
        response.await.ok()
    }

    fn stop(&self) {
        self.post(Input::Stop);
    }
}

impl Inbox {
    pub(super) fn new(home: Home, inputs: mpsc::Sender<Input>) -> Self {
        Self { home, inputs }
    }

    /// An engine that has stopped drops the input, and with it any responder.
    pub fn post(&self, input: Input) {
        self.inputs.send(input).ok();
    }

    /// Returns the terminal and, unless it has ended already, a connection to its keeper.
    pub async fn open(&self, launch: Launch) -> Result<(TerminalView, Option<Connection>), Refusal> {
        let host = launch.host.clone();
        Inbox::ask(self, move |engine| engine.machine(host.as_deref())).await?.open(self, launch).await
    }

    pub async fn call_as_person(&self, command: Command) -> Result<Value, Refusal> {
        self.call(Origin::Page, command).await.ok_or_else(stopping)?.outcome
    }

    pub async fn order<View: DeserializeOwned>(&self, verb: PersonVerb) -> Result<View, Refusal> {
        self.call_as_person(verb.into()).await.map(own_view)
    }

    /// Makes a change that is no part of the API, and returns once it is on disk.
    pub async fn change<View: Serialize + DeserializeOwned>(
        &self,
        change: impl FnOnce(&mut Engine) -> Outcome<View> + Send + 'static,
    ) -> Result<View, Refusal> {
        let change = |engine: &mut Engine| {
            engine.check_disk()?;
            change(engine).map(Answer::now)
        };
        self.run(Box::new(change)).await.map(own_view)
    }

    /// As the person, unless a call with this key has been carried out before.
    pub async fn call_once(&self, key: String, command: Command) -> Result<Value, Refusal> {
        self.run(Box::new(move |engine| engine.carry_out_once(&key, command))).await
    }

    async fn run(&self, job: Job) -> Result<Value, Refusal> {
        let (responder, response) = oneshot::channel();
        self.post(Input::Job { job, responder });
        response.await.map_err(|_| stopping())?.outcome
    }

    /// For what is no part of the API. It is asked between two transactions, and must write nothing.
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

fn own_view<View: DeserializeOwned>(view: Value) -> View {
    serde_json::from_value(view).expect("the hub understands its own views")
}

fn stopping() -> Refusal {
    Refusal::new(Code::HubUnreachable, "The hub is stopping.", "Run `tieline` to start it again.")
}
