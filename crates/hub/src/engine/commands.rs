//! From a call to the function that carries it out, and back to a response.

use futures_util::future::BoxFuture;
use serde::Serialize;
use serde_json::Value;
use tieline_core::{Code, Party, Refusal};

use super::waiting::{Awaited, Waiter};
use super::{Effect, Engine, Origin, Outcome, Responder, unix_millis};
use crate::api::{Command, Draft, PersonVerb, Purpose, Response, Verb};
use crate::ledger;
use crate::skill;

pub enum Answer {
    Now(Value),
    Later(Awaited),
    /// It starts once the command is on disk, and goes on even if its caller leaves.
    Task(BoxFuture<'static, Result<Value, Refusal>>),
}

impl Answer {
    pub fn now(view: impl Serialize) -> Self {
        Self::Now(plain(view))
    }

    pub fn task<View: Serialize>(task: impl Future<Output = Result<View, Refusal>> + Send + 'static) -> Self {
        Self::Task(Box::pin(async { task.await.map(plain) }))
    }
}

pub(super) fn plain(view: impl Serialize) -> Value {
    serde_json::to_value(view).expect("a view is plain data")
}

impl Engine {
    /// Carries out a command whole or not at all.
    pub(super) fn answer_with(
        &mut self,
        responder: Responder,
        command: impl FnOnce(&mut Self) -> Outcome<(Party, Answer)>,
    ) -> ledger::Result<()> {
        let changes = self.ledger.changes();
        let effect = match self.follow_files().and_then(|()| self.atomically(command)) {
            Ok(Ok((caller, Answer::Later(awaited)))) => {
                self.waiters.push(Waiter::new(caller, awaited, responder, self.now()));
                return Ok(());
            }
            Ok(Ok((caller, Answer::Task(task)))) => {
                let mut response = self.response(caller, Value::Null);
                Effect::Spawn(Box::pin(async move {
                    response.outcome = task.await;
                    responder.send(response).ok();
                }))
            }
            Ok(Ok((caller, Answer::Now(view)))) if self.ledger.changes() == changes => {
                Effect::Tell { responder, response: self.response(caller, view) }
            }
            Ok(Ok((caller, Answer::Now(view)))) => {
                Effect::Respond { responder, response: self.response(caller, view), is_new: true }
            }
            Ok(Err(refusal)) => Effect::Tell { responder, response: refusal.into() },
            Err(error) => {
                responder.send(self.ledger_failure(&error).into()).ok();
                return Err(error);
            }
        };
        self.effects.push(effect);
        Ok(())
    }

    pub(super) fn response(&self, caller: Party, view: Value) -> Response {
        let warnings = if caller == Party::Person { self.mistakes() } else { Vec::new() };
        Response { outcome: Ok(view), warnings }
    }

    /// A page that never saw the answer sends the same key again.
    pub(super) fn carry_out_once(&mut self, key: &str, command: Command) -> Outcome<Answer> {
        if self.ledger.has_action(key)? {
            let next = "Look at where it stands now.";
            return Err(Refusal::new(
                Code::AlreadyDone,
                "The first try did arrive, and was carried out.",
                next,
            )
            .into());
        }
        let (_, answer) = self.carry_out(&Origin::Page, command)?;
        self.ledger.add_action(key, unix_millis())?;
        Ok(answer)
    }

    pub(super) fn carry_out(&mut self, origin: &Origin, command: Command) -> Outcome<(Party, Answer)> {
        let caller = self.place(origin)?;
        if !command.works_on_a_full_disk() {
            self.check_disk()?;
        }
        let answer = match command {
            Command::Anyone(verb) if verb.takes_messages() && self.is_from_child_agent(origin, caller) => {
                let cause =
                    "This terminal's messages are for its own agent, and you were started by that agent.";
                return Err(Refusal::new(
                    Code::NotYourMessage,
                    cause,
                    "Send without --wait, and leave the inbox to it.",
                )
                .into());
            }
            Command::Anyone(Verb::Read { .. } | Verb::Delegate(_) | Verb::RequestLink { .. })
                if caller == Party::Outside =>
            {
                let cause =
                    "The call came from an agent outside Tieline, which has no links and can only send.";
                let next = "Ask the person to do it, or to start you with `tieline run`.";
                return Err(Refusal::new(Code::PersonOnly, cause, next).into());
            }
            Command::Anyone(verb) => self.for_anyone(caller, verb)?,
            Command::Person(verb) if caller == Party::Person => self.for_person(verb)?,
            Command::Person(_) => {
                let cause = "Only the person may do this, and the call came from inside an agent.";
                let next = "Ask the person to run it in a terminal of their own.";
                return Err(Refusal::new(Code::PersonOnly, cause, next).into());
            }
        };
        Ok((caller, answer))
    }

    pub(super) fn for_anyone(&mut self, caller: Party, verb: Verb) -> Outcome<Answer> {
        Ok(match verb {
            Verb::Whoami => Answer::now(self.identity(caller)?),
            Verb::Peers => Answer::now(self.peers(caller)),
            Verb::Send(draft) => Answer::Later(self.send(caller, draft)?),
            Verb::FanOut(fan_out) => Answer::Later(self.fan_out(caller, fan_out)?),
            Verb::Round { id, wait } => Answer::Later(self.follow_round(caller, id, wait)?),
            Verb::Share(sharing) => Answer::Later(self.share(caller, sharing)?),
            Verb::Fetch { id } => Answer::task(self.fetch(caller, id)?),
            Verb::Read { target, source, since } => self.read(caller, &target, source, since)?,
            Verb::Delegate(delegation) => Answer::Later(self.delegate(caller, delegation)?),
            Verb::Step => Answer::now(self.step(caller)?),
            Verb::Board { most, settled } => Answer::now(self.board(caller, most, settled)?),
            Verb::Status { id } => Answer::now(self.status(caller, id)?),
            Verb::Show { id } => Answer::now(self.show(caller, id)?),
            Verb::Owed => Answer::now(self.owed(caller)?),
            Verb::Inbox => Answer::now(self.take_inbox(caller)?),
            Verb::Printed { ids } => Answer::now(self.printed(caller, &ids)?),
            Verb::Cancel { id } => Answer::now(self.cancel(caller, id)?),
            Verb::RequestLink { target, permissions } => {
                Answer::now(self.request_link(caller, &target, permissions)?)
            }
        })
    }

    fn for_person(&mut self, verb: PersonVerb) -> Outcome<Answer> {
        Ok(match verb {
            PersonVerb::Up { port, environment } => Answer::now(self.up(port, environment)?),
            PersonVerb::Down => {
                for id in self.seats.keys().copied().collect::<Vec<_>>() {
                    self.stop_watching(id)?;
                }
                self.stopping = true;
                Answer::now(std::process::id())
            }
            PersonVerb::Terminals => Answer::now(self.terminal_views()?),
            PersonVerb::Locate { target } => Answer::now(self.locate(&target)?),
            PersonVerb::Reserve(opening) => Answer::now(self.reserve(opening)?),
            PersonVerb::Started { id, keeper_pid, program_pid } => {
                Answer::now(self.started(id, keeper_pid, program_pid)?)
            }
            PersonVerb::Abandon { id } => Answer::now(self.abandon(id)?),
            PersonVerb::Close { target } => Answer::Later(self.close(&target)?),
            PersonVerb::Restart { target, fresh, surroundings } => {
                self.restart(&target, fresh, &surroundings)?
            }
            PersonVerb::Resume { project, surroundings } => self.resume_team(&project, &surroundings)?,
            PersonVerb::Remove { target, force } => self.remove(&target, force)?,
            PersonVerb::SetEditing { id, editing } => Answer::now(self.set_editing(id, editing)?),
            PersonVerb::LastScreen { target } => Answer::now(self.last_screen(&target)?),
            PersonVerb::Relocate { project, folder } => self.relocate(&project, &folder)?,
            PersonVerb::Unread { after } => Answer::now(self.unread(after)?),
            PersonVerb::Relink { target } => Answer::now(self.relink(target.as_deref())?),
            PersonVerb::Clear { target } => Answer::now(self.clear(target.as_deref())?),
            PersonVerb::Rename { target, name } => Answer::now(self.rename(&target, &name)?),
            PersonVerb::Seen { id } => Answer::now(self.seen(id)?),
            PersonVerb::AddProject { folder } => self.add_project(&folder)?,
            PersonVerb::RemoveProject { folder } => Answer::now(self.remove_project(&folder)?),
            PersonVerb::SetLayout { folder, layout } => Answer::now(self.set_layout(&folder, layout)?),
            PersonVerb::Editor { id } => Answer::now(self.editor(id)?),
            PersonVerb::SaveDraft { id, text } => Answer::now(self.save_draft(id, &text)?),
            PersonVerb::Compose(composition) => Answer::now(self.send_composition(&composition)?),
            PersonVerb::Connect { from, to, mode, permissions } => {
                Answer::now(self.connect(&from, &to, mode, permissions)?)
            }
            PersonVerb::Permit { from, to, permission, granted } => {
                Answer::now(self.permit(&from, &to, permission, granted)?)
            }
            PersonVerb::Disconnect { from, to } => Answer::now(self.disconnect(&from, &to)?),
            PersonVerb::Links => Answer::now(self.link_views(self.ledger.links()?)?),
            PersonVerb::Pending => Answer::now(self.needs()?),
            PersonVerb::Approve { id, edited, only } => self.approve(&id, edited, only)?,
            PersonVerb::Reject { id, because } => Answer::now(self.reject(&id, because.as_deref())?),
            PersonVerb::Received { id } => Answer::now(self.mark_received(id)?),
            PersonVerb::Answer { id, text } => {
                Answer::Later(self.send(Party::Person, Draft::new(Purpose::Reply { to: id }, text, None))?)
            }
            PersonVerb::TryAgain { id } => Answer::now(self.try_again(id)?),
            PersonVerb::Resend { id } => Answer::Later(self.resend(id)?),
            PersonVerb::Nudge { id } => Answer::Later(self.nudge(id)?),
            PersonVerb::Consent { from, to, permissions } => {
                Answer::now(self.consent(&self.link_named(&from, &to)?, permissions)?)
            }
            PersonVerb::Activity(query) => Answer::now(self.activity(query)?),
            PersonVerb::Conversation { id } => Answer::now(self.conversation(id)?),
            PersonVerb::Place { positions } => Answer::now(self.place_cards(positions)?),
            PersonVerb::Skill { action, surroundings } => {
                let environment = self.persons_environment(&surroundings);
                Answer::now(skill::carry_out(action, &self.home, &self.files.contracts, environment))
            }
            PersonVerb::Models { agent, surroundings } => self.list_models(&agent, &surroundings)?,
            PersonVerb::Diagnose(surroundings) => self.diagnose(&surroundings)?,
            PersonVerb::Troubles => Answer::now(self.troubles()?),
            PersonVerb::BugReport { target, surroundings } => self.bug_report(&target, &surroundings)?,
            PersonVerb::Pair { role } => Answer::now(self.invite(role)?),
            PersonVerb::CancelPairing => Answer::now(self.cancel_pairing()?),
            PersonVerb::Devices => Answer::now(self.phone_view()?),
            PersonVerb::Revoke { device } => Answer::now(self.revoke(&device)?),
            PersonVerb::AddHost { name, target, program, surroundings } => {
                self.add_host(name, target, program, &surroundings)?
            }
            PersonVerb::Hosts(surroundings) => self.list_hosts(&surroundings),
            PersonVerb::RemoveHost { name, force } => self.remove_host(&name, force)?,
            PersonVerb::OpenOnHost(opening) => self.open_on_host(opening)?,
            PersonVerb::Settings { key: Some(key) } => Answer::now([self.files.settings.get(&key)?]),
            PersonVerb::Settings { key: None } => Answer::now(self.files.settings.list()),
            PersonVerb::Set { key, value } => Answer::now(self.set(&key, &value)?),
            PersonVerb::Mistakes => Answer::now(self.mistakes()),
            PersonVerb::Log { subject, limit } => Answer::now(self.log(subject.as_deref(), limit)?),
        })
    }
}
