//! The hub's end of another machine: one SSH connection to its outpost, made again whenever it drops.
//! Nothing that comes from there is trusted beyond that host's own terminals.

mod ssh;
mod terminals;

use std::collections::{BTreeMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{fs, io};

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tieline_agents::Contracts;
use tieline_core::{Code, Refusal, TerminalId};
use tieline_engine::Operation;
use tieline_engine::requests::{CheckSameHost, ReportLost, TakeStored, UpdateHost};
use tieline_machine::calls::TransferSlot;
use tieline_machine::private::write_private;
use tieline_protocol::{
    Command, Environment, HostEntry, HostState, Job, Origin, Response, Survey, parse_answer,
};
use tokio::sync::{Notify, watch};
use tokio_util::sync::CancellationToken;

use crate::hub::Hub;
use crate::line::{Channel, ChannelKind, Line, Mode};

/// Between two tries. It doubles while they fail.
const FIRST_PAUSE: Duration = Duration::from_millis(100);
/// Between two tries at a ledger that cannot be written.
const LEDGER_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(15);
/// For what only the person can mend. Servers ban an address whose logins keep failing.
const PAUSE_AFTER_REFUSAL: Duration = Duration::from_secs(5 * 60);

/// The connections, by their hosts' names.
#[derive(Clone, Default)]
pub struct Hosts(Arc<Mutex<BTreeMap<String, Host>>>);

impl Hosts {
    /// Starts a connection, unless that name has one already.
    pub fn connect(&self, hub: &Hub, entry: HostEntry) {
        remember_outpost(hub, &entry);
        self.lock().entry(entry.name.clone()).or_insert_with(|| Host::start(entry, hub.clone()));
    }

    /// Takes the connection of a host that has just been saved.
    pub fn insert(&self, host: Host) {
        // The connection may have changed before the engine knew of the host.
        host.report();
        remember_outpost(&host.0.hub, &host.entry());
        if let Some(twin) = self.lock().insert(host.0.name.clone(), host) {
            twin.0.dismissed.cancel();
        }
    }

    pub fn get(&self, name: &str) -> Result<Host, Refusal> {
        self.lock().get(name).cloned().ok_or_else(|| {
            let cause = format!("The host {name} was removed.");
            Refusal::new(Code::UnknownHost, cause, "Add it with `tieline host add`.")
        })
    }

    pub fn all(&self) -> Vec<Host> {
        self.lock().values().cloned().collect()
    }

    pub async fn dismiss(&self, name: &str) {
        let Some(host) = self.lock().remove(name) else { return };
        host.dismiss().await
    }

    fn lock(&self) -> MutexGuard<'_, BTreeMap<String, Host>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[derive(Clone)]
pub struct Host(Arc<Shared>);

struct Shared {
    name: String,
    hub: Hub,
    entry: watch::Sender<HostEntry>,
    status: watch::Sender<Status>,
    /// The terminals of which the engine has had no sight over the present line.
    unseen: watch::Sender<HashSet<TerminalId>>,
    try_now: Notify,
    dismissed: CancellationToken,
}

#[derive(Default)]
struct Status {
    /// `None` until the first try has ended.
    outcome: Option<Result<Line, Refusal>>,
    tries_begun: u64,
    tries_ended: u64,
}

impl Host {
    /// It keeps connecting until it is dismissed.
    pub fn start(entry: HostEntry, hub: Hub) -> Self {
        let host = Self(Arc::new(Shared {
            name: entry.name.clone(),
            hub,
            entry: watch::Sender::new(entry),
            status: watch::Sender::default(),
            unseen: watch::Sender::default(),
            try_now: Notify::new(),
            dismissed: CancellationToken::new(),
        }));
        tokio::spawn(host.0.dismissed.clone().run_until_cancelled_owned(host.clone().stay_connected()));
        host
    }

    /// Ends the outpost too, if it can be told.
    pub async fn dismiss(&self) {
        let line = self.0.status.borrow().line();
        if let Some(line) = line {
            line.call(&ChannelKind::Leave).await.ok();
        }
        self.0.dismissed.cancel();
    }

    pub fn entry(&self) -> HostEntry {
        self.0.entry.borrow().clone()
    }

    /// Tells the engine how the connection stands, and what is known of the host.
    pub fn report(&self) {
        self.tell_engine(false);
    }

    fn tell_engine(&self, is_surveyed: bool) {
        let (state, problem) = self.state();
        self.0.hub.tell(UpdateHost { entry: self.entry(), state, problem, is_surveyed });
    }

    fn state(&self) -> (HostState, Option<Refusal>) {
        match &self.0.status.borrow().outcome {
            None => (HostState::Connecting, None),
            Some(Ok(_)) => (HostState::Connected, None),
            Some(Err(problem)) => (HostState::Unreachable, Some(problem.clone())),
        }
    }

    /// A later login may have another key agent than the one that the host was added with.
    pub fn log_in_with(&self, environment: &Environment) {
        self.0.entry.send_modify(|entry| entry.environment.clone_from(environment));
    }

    /// Unless it is connected, tries now, however long the pause would have been.
    pub fn reach(&self) -> impl Future<Output = Result<(), Refusal>> + use<> {
        let host = self.clone();
        let begun = self.0.status.borrow().tries_begun;
        let is_waiting = self.state().0 == HostState::Unreachable;
        if is_waiting {
            self.0.try_now.notify_one();
        }
        async move {
            let is_decided = |it: &Status| !is_waiting || it.line().is_some() || it.tries_ended > begun;
            host.wait_for(is_decided).await;
            host.line().await.map(drop)
        }
    }

    pub async fn ask<Answer: DeserializeOwned>(&self, job: Job) -> Result<Answer, Refusal> {
        self.ask_over(&self.line().await?, job).await
    }

    /// Learns anew which agents are installed.
    pub async fn survey_again(&self) -> Result<(), Refusal> {
        self.survey(&self.line().await?).await
    }

    async fn wait_for(&self, condition: impl Fn(&Status) -> bool) {
        let mut status = self.0.status.subscribe();
        self.0.dismissed.run_until_cancelled(async { drop(status.wait_for(condition).await) }).await;
    }

    async fn line(&self) -> Result<Line, Refusal> {
        self.wait_for(|status| status.outcome.is_some()).await;
        let outcome = self.0.status.borrow().outcome.clone();
        outcome.unwrap_or_else(|| Err(self.cut_off(&"it was removed")))
    }

    async fn ask_over<Answer: DeserializeOwned>(&self, line: &Line, job: Job) -> Result<Answer, Refusal> {
        let error = match line.call(&ChannelKind::Job(job.into())).await {
            Ok(response) => return parse_answer(response.outcome?),
            Err(error) => error,
        };
        // An outpost closes the channel of a job that it does not know, and the line stands.
        if line.call(&ChannelKind::Job(Job::FindFolder("/".into()).into())).await.is_err() {
            return Err(self.cut_off(&error));
        }
        let cause = format!("The Tieline on the host {} is too old for this.", self.0.name);
        Err(Refusal::new(
            Code::HostIncompatible,
            cause,
            "Install this version there. Its terminals keep running.",
        ))
    }

    async fn survey(&self, line: &Line) -> Result<(), Refusal> {
        let contracts = Contracts::sound_sources_in(&self.0.hub.local.home.contracts());
        let survey: Survey = self.ask_over(line, Job::Survey { contracts }).await?;
        if self.entry().survey.home_id.zip(survey.home_id).is_some_and(|(known, found)| known != found) {
            self.0.hub.run(CheckSameHost { name: self.0.name.clone(), survey: survey.clone() }).await?;
        }
        self.0.entry.send_modify(|entry| entry.survey = survey);
        self.tell_engine(true);
        Ok(())
    }

    fn cut_off(&self, cause: &dyn std::fmt::Display) -> Refusal {
        let cause = format!("The host {} is unreachable: {cause}.", self.0.name);
        Refusal::new(Code::HostUnreachable, cause, "Its terminals keep running, and Tieline keeps trying.")
    }

    async fn stay_connected(self) {
        let mut pause = FIRST_PAUSE;
        loop {
            self.0.status.send_modify(|status| status.tries_begun += 1);
            let problem = self.connect().await;
            let was_connected = self.state().0 == HostState::Connected;
            pause = match problem.code {
                Code::HostUnreachable if was_connected => FIRST_PAUSE,
                Code::HostUnreachable => LONGEST_PAUSE.min(pause * 2),
                _ => PAUSE_AFTER_REFUSAL,
            };
            self.end_try(Err(problem));
            tokio::time::timeout(pause, self.0.try_now.notified()).await.ok();
        }
    }

    /// Returns once there is no connection, with the reason.
    async fn connect(&self) -> Refusal {
        let (_ssh, pipes) = match ssh::connect(&self.entry(), &self.0.hub.home().instance()).await {
            Ok(connected) => connected,
            Err(refusal) => return refusal,
        };
        let ((line, exchange), host) = (Line::new(), self.clone());
        tokio::select! {
            biased;
            error = exchange.run(pipes, Mode::Client, move |kind, channel| host.clone().serve(kind, channel)) => {
                self.cut_off(&error)
            }
            Err(refusal) = self.sync_contracts(&line) => refusal,
        }
    }

    /// It counts as connected once it has the person's contracts, and gets each change to them.
    async fn sync_contracts(&self, line: &Line) -> Result<(), Refusal> {
        let mut contracts = self.0.hub.local.contracts.subscribe();
        self.survey(line).await?;
        self.end_try(Ok(line.clone()));
        while contracts.changed().await.is_ok() {
            self.survey(line).await?;
        }
        Ok(())
    }

    fn end_try(&self, outcome: Result<Line, Refusal>) {
        let before = self.state();
        self.0.status.send_modify(|status| {
            status.outcome = Some(outcome);
            status.tries_ended = status.tries_begun;
        });
        let (state, problem) = self.state();
        if before != (state, problem.clone()) {
            tracing::info!(host = self.0.name, %state, cause = problem.map(|it| it.cause));
            self.report();
        }
    }

    async fn serve(self, kind: ChannelKind, channel: Channel) -> io::Result<()> {
        let host = self.0.name.clone();
        let hub = &self.0.hub;
        let now = Timestamp::now();
        if let ChannelKind::Call { terminal, .. } | ChannelKind::Stored { terminal, .. } = kind {
            self.await_sight(terminal).await;
        }
        match kind {
            ChannelKind::Call { terminal, is_child_agent, verb } => {
                let origin = Origin::Host { host, terminal, is_child_agent };
                let mut slot = TransferSlot::default();
                channel.answer(slot.call(hub, origin, Command::Anyone(verb))).await
            }
            ChannelKind::Stored { terminal, verb, age } => {
                let stored_at = now.checked_sub(age).unwrap_or_default().as_millisecond();
                channel.answer(self.record(TakeStored { host, sender: terminal, verb, stored_at })).await
            }
            ChannelKind::Lost { terminal, fingerprint } => {
                channel.answer(self.record(ReportLost { host, sender: terminal, fingerprint })).await
            }
            _ => Ok(()),
        }
    }

    /// With no answer, the host ends the line and offers it again. So a full disk is waited out, and the person can
    /// reach the host's terminals meanwhile.
    async fn record(&self, operation: impl Operation<Output = ()> + Clone) -> Option<Response> {
        loop {
            match self.0.hub.run(operation.clone()).await {
                Ok(()) => return Some(Response::of(Ok(Value::Null))),
                Err(refusal) if refusal.code == Code::Ledger => tokio::time::sleep(LEDGER_PAUSE).await,
                Err(refusal) if refusal.code == Code::UnknownCaller => return Some(refusal.into()),
                Err(_) => return None,
            }
        }
    }
}

impl Status {
    fn line(&self) -> Option<Line> {
        self.outcome.as_ref()?.as_ref().ok().filter(|line| !line.has_ended()).cloned()
    }
}

/// The outpost that a host of this name had, though the ledger may have forgotten it.
pub fn former_outpost(hub: &Hub, name: &str) -> Option<String> {
    fs::read_to_string(hub.home().outpost_id(name)).ok().filter(|id| id.parse::<u32>().is_ok())
}

fn remember_outpost(hub: &Hub, HostEntry { name, outpost, .. }: &HostEntry) {
    if former_outpost(hub, name).as_ref() != Some(outpost) {
        write_private(&hub.home().outpost_id(name), outpost.as_bytes()).ok();
    }
}
