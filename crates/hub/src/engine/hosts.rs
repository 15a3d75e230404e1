//! Adding and removing hosts, opening terminals there, and taking what they stored while cut off.

use std::path::{Path, PathBuf};
use std::time::Duration;

use futures_util::future::join_all;
use tieline_core::text::harmless_line;
use tieline_core::{Code, Notice, Party, Refusal, TerminalId, notice};

use super::commands::Answer;
use super::seat::Seat;
use super::{Engine, Outcome, unix_millis};
use crate::api::{HostOpening, HostView, Recipe, Surroundings, Topic, Verb};
use crate::hosts::{Host, check_target};
use crate::launch::Launch;
use crate::ledger::{self, HostEntry, Subject};
use crate::machine::{Machine, Place, Survey, is_host_name};

/// `host ls` waits this long for a try. One that takes longer goes on.
const LISTING_DEADLINE: Duration = Duration::from_secs(12);

impl Engine {
    pub(crate) fn machine(&self, host: Option<&str>) -> Outcome<Machine> {
        Ok(match host {
            None => Machine::Local(self.local.clone()),
            Some(name) => Machine::Host(self.host(name)?.clone()),
        })
    }

    pub(crate) fn machine_of(&self, id: TerminalId) -> Outcome<Machine> {
        self.machine(self.terminal(self.known(id)?)?.host())
    }

    fn host(&self, name: &str) -> Result<&Host, Refusal> {
        self.hosts.get(name).ok_or_else(|| {
            let next = match self.hosts.keys().cloned().collect::<Vec<_>>().join(", ") {
                names if names.is_empty() => "Add it with `tieline host add`.".to_owned(),
                names => format!("Use one of: {names}. `tieline host add` adds another."),
            };
            Refusal::new(Code::UnknownHost, format!("There is no host `{}`.", harmless_line(name)), next)
        })
    }

    /// A path as the person types it: absolute, or from their home on that machine.
    pub(crate) fn locate_folder(&self, Place { host, path }: Place) -> Outcome<(Machine, PathBuf)> {
        let (machine, typed) = (self.machine(host)?, Path::new(path));
        let home = PathBuf::from(machine.variable("HOME", &self.site.environment).unwrap_or("/".into()));
        Ok((machine, home.join(typed.strip_prefix("~").unwrap_or(typed))))
    }

    pub(super) fn connect_hosts(&mut self) -> ledger::Result<()> {
        let (entries, mut connected) = (self.ledger.hosts()?, std::mem::take(&mut self.hosts));
        for entry in entries {
            let name = entry.name.clone();
            let start = || Host::start(entry, self.local.clone(), self.inbox.clone());
            self.hosts.insert(name.clone(), connected.remove(&name).unwrap_or_else(start));
        }
        Ok(())
    }

    pub(super) fn add_host(
        &mut self,
        name: String,
        target: String,
        program: Option<String>,
        surroundings: &Surroundings,
    ) -> Outcome<Answer> {
        let (name, target) = (name.trim().to_owned(), target.trim().to_owned());
        self.check_host_name(&name)?;
        check_target(&target)?;
        let entry = HostEntry {
            name,
            target,
            program: program.map(|program| program.trim().to_owned()).filter(|program| !program.is_empty()),
            outpost: rand::random::<u32>().to_string(),
            environment: self.persons_environment(surroundings).clone(),
            survey: Survey::default(),
        };
        let (local, hub) = (self.local.clone(), self.inbox.clone());
        Ok(Answer::task(async move {
            let host = Host::start(entry, local, hub.clone());
            let kept = host.clone();
            let added = async {
                host.reach().await?;
                hub.change(move |engine| engine.keep_host(kept)).await
            }
            .await;
            if added.is_err() {
                host.dismiss().await;
            }
            added
        }))
    }

    fn check_host_name(&self, name: &str) -> Result<(), Refusal> {
        if !is_host_name(name) {
            let cause =
                "A host's name has 1 to 32 letters, digits, `-`, `_` and `.`, and starts with no sign.";
            return Err(Refusal::new(Code::BadName, cause, "Choose another."));
        }
        if self.hosts.contains_key(name) {
            let next = format!("Choose another name, or first run `tieline host rm {name}`.");
            return Err(Refusal::new(Code::NameTaken, format!("There is already a host {name}."), next));
        }
        Ok(())
    }

    fn keep_host(&mut self, host: Host) -> Outcome<HostView> {
        let entry = host.entry();
        self.check_host_name(&entry.name)?;
        self.ledger.save_host(&entry, &self.files.contracts)?;
        self.log_host(
            &entry.name,
            "added",
            &format!("The host {} was added, at {}.", entry.name, entry.target),
        )?;
        let view = self.host_view(&host);
        self.hosts.insert(entry.name, host);
        Ok(view)
    }

    /// Its state has changed. With `is_news`, by more than the words of its problem.
    pub(crate) fn note_host(&mut self, name: &str, is_news: bool) -> Outcome<()> {
        let Some(host) = self.hosts.get(name) else { return Ok(()) };
        self.ledger.save_host(&host.entry(), &self.files.contracts)?;
        if is_news {
            let (state, problem) = host.state();
            let text = problem.map_or(format!("The host {name} is {state}."), |problem| problem.cause);
            self.log_host(name, &state.to_string(), &text)?;
        }
        Ok(())
    }

    fn log_host(&self, name: &str, event: &str, text: &str) -> ledger::Result<()> {
        self.ledger.log(Topic::Setting, Subject::Host(name), event, &harmless_line(text))
    }

    pub(super) fn list_hosts(&mut self, surroundings: &Surroundings) -> Answer {
        let hosts: Vec<Host> = self.hosts.values().cloned().collect();
        if let Some(environment) = &surroundings.environment {
            hosts.iter().for_each(|host| host.log_in_with(environment));
        }
        let hub = self.inbox.clone();
        Answer::task(async move {
            let tries = hosts.iter().map(async |host| {
                host.reach().await?;
                host.survey_again().await
            });
            tokio::time::timeout(LISTING_DEADLINE, join_all(tries)).await.ok();
            hub.ask(|engine| Ok(engine.host_views())).await
        })
    }

    pub(super) fn host_views(&self) -> Vec<HostView> {
        self.hosts.values().map(|host| self.host_view(host)).collect()
    }

    fn host_view(&self, host: &Host) -> HostView {
        let (HostEntry { name, target, program, survey, .. }, (state, problem)) =
            (host.entry(), host.state());
        let agents = self.agent_views_on(&Machine::Host(host.clone()));
        HostView {
            terminals: self.seats_on(&name).count() as u32,
            name,
            target,
            program,
            state,
            problem,
            version: harmless_line(&survey.version),
            launchers: self.launchers(&agents),
            agents,
        }
    }

    fn seats_on(&self, host: &str) -> impl Iterator<Item = &Seat> {
        self.seats.values().filter(move |seat| seat.terminal.host() == Some(host))
    }

    /// Its closed terminals stay, and can be resumed once a host of that name is added again.
    pub(super) fn remove_host(&mut self, name: &str, force: bool) -> Outcome<Answer> {
        let host = self.host(name)?.clone();
        if let Some(seat) = self.seats_on(name).next().filter(|_| !force) {
            let next = "Close its terminals first. With --force they are given up, and may run on there.";
            return Err(Refusal::new(
                Code::WrongState,
                format!("{} is still open.", seat.terminal.address),
                next,
            )
            .into());
        }
        let view = self.host_view(&host);
        self.seats_on(name)
            .map(Seat::id)
            .collect::<Vec<_>>()
            .into_iter()
            .try_for_each(|id| self.close_unheard(id))?;
        for project in self.ledger.projects()?.iter().filter(|it| Place::of(&it.folder).host == Some(name)) {
            self.ledger.remove_project(&project.folder)?;
        }
        self.hosts.remove(name);
        self.ledger.remove_host(name)?;
        self.log_host(name, "removed", &format!("The host {name} was removed."))?;
        Ok(Answer::task(async move {
            host.dismiss().await;
            Ok(view)
        }))
    }

    pub(super) fn open_on_host(&mut self, opening: HostOpening) -> Outcome<Answer> {
        let HostOpening { host, project, name, agent, command, viewer, replaces } = opening;
        if command.is_empty() {
            return Err(Refusal::new(Code::Usage, "No command is given.", "Put it after `--`.").into());
        }
        let (_, folder) =
            self.locate_folder(Place { host: Some(&host), path: project.as_deref().unwrap_or("~") })?;
        let recipe = Recipe { command, folder: folder.clone().into(), ..Recipe::default() };
        let planned = self.plan(Some(&host), recipe, &Surroundings::default())?;
        let (launch, hub) =
            (Launch { name, agent, viewer, replaces, project: Some(folder), ..planned }, self.inbox.clone());
        Ok(Answer::task(async move { Ok(hub.open(launch).await?.0) }))
    }

    /// Its caller is long gone, so a refusal goes to its sender as a note. The sender may have closed since.
    pub(crate) fn take_stored(&mut self, host: &str, sender: TerminalId, verb: Verb) -> Outcome<()> {
        let terminal = self.ledger.terminal(sender)?.filter(|it| it.host() == Some(host) && !it.is_removed);
        let Some(terminal) = terminal.filter(|_| verb.is_stored()) else {
            tracing::warn!(host, %sender, "dropped what was stored for no terminal of that host");
            return Ok(());
        };
        // A refusal leaves no message to hold the key, and must not be told twice or turn into a send.
        let mark = format!("{sender}.{}", verb.fingerprint());
        let text = verb.as_send().map(|(_, text)| text.to_owned()).unwrap_or_default();
        if self.ledger.has_action(&mark)? {
            return Ok(());
        }
        let refusal = match self.atomically(|engine| engine.for_anyone(Party::Terminal(sender), verb))? {
            // It stays on its host, to be forwarded again.
            Err(refusal) if refusal.code == Code::Ledger => return Err(refusal.into()),
            Err(refusal) if refusal.code != Code::AlreadyDone => refusal,
            _ => return Ok(()),
        };
        self.ledger.add_action(&mark, unix_millis())?;
        let event = format!(
            "What {} sent while its host was cut off was refused. {}",
            terminal.address, refusal.cause
        );
        self.ledger.log(Topic::Terminal, Subject::Terminal(sender), "returned", &event)?;
        self.post_note(sender, notice::returned(&refusal, &text), Some(Notice::Returned))?;
        Ok(())
    }
}
