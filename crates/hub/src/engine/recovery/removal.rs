//! Terminals that are gone for good: removed by the person, or closed for a week.

use std::path::Path;
use std::time::Duration;

use tieline_core::{Code, Kind, Party, Reason, Refusal, State, TerminalId};

use crate::api::{PersonVerb, Recipe, Removed, Surroundings, Topic};
use crate::engine::commands::Answer;
use crate::engine::{Engine, Inbox, Outcome, unix_millis};
use crate::ledger::{self, Subject, Terminal};
use crate::machine::Job;
use crate::worktree::{Removal, Worktree};

const RESUMABLE_MILLIS: i64 = 7 * 24 * 60 * 60 * 1000;
const SWEEP_INTERVAL: Duration = Duration::from_secs(60 * 60);

pub(super) fn is_long_closed(terminal: &Terminal) -> bool {
    terminal.closed_at.is_some_and(|closed_at| closed_at + RESUMABLE_MILLIS <= unix_millis())
}

pub(super) async fn close(hub: &Inbox, id: TerminalId) -> Result<(), Refusal> {
    crate::keepers::check_closed(&hub.order(PersonVerb::Close { target: id.into() }).await?)
}

impl Engine {
    pub(crate) fn remove(&mut self, target: &str, force: bool) -> Outcome<Answer> {
        let terminal = self.resolve(Party::Person, target)?;
        let at_stake = self.seats.get(&terminal.address.id).and_then(|seat| seat.work_at_stake(self.now()));
        if let Some(work) = at_stake.filter(|_| !force) {
            let next = "Wait for it, or add --force to end it all the same.";
            return Err(Refusal::new(Code::WrongState, format!("{} {work}.", terminal.address), next).into());
        }
        let host = terminal.host().map(str::to_owned);
        let Terminal { address, delegation, recipe, .. } = terminal;
        let (hub, id) = (self.inbox.clone(), address.id);
        // With its host removed, a terminal can still be forgotten, and only a worktree stays.
        let site = match self.machine(host.as_deref()) {
            Ok(machine) => {
                let launch =
                    self.plan(host.as_deref(), Recipe { profile: None, ..recipe }, &Surroundings::default())?;
                Some((machine, launch.recipe.environment))
            }
            Err(_) => None,
        };
        Ok(Answer::task(async move {
            close(&hub, id).await?;
            hub.change(move |engine| engine.forget(id)).await?;
            let mut removed = Removed { id, terminal: address.to_string(), worktree: None };
            let Some(worktree) = delegation.and_then(|delegation| delegation.worktree) else {
                return Ok(removed);
            };
            let folder = worktree.folder.display().to_string();
            let shared = worktree.clone();
            let heir = hub.change(move |engine| Ok(engine.bequeath(host.as_deref(), shared)?)).await?;
            let removal = match (heir, site) {
                (Some(heir), _) => Ok(Removal::Kept(format!("{heir} works in it."))),
                (None, Some((machine, environment))) => {
                    machine.ask(Job::RemoveWorktree { worktree, environment }).await
                }
                (None, None) => Ok(Removal::Kept("Its host was removed.".to_owned())),
            };
            let text = match removal {
                Ok(Removal::Removed) => {
                    format!("The worktree {folder} held no unmerged work, and is removed.")
                }
                Ok(Removal::Kept(cause)) | Err(Refusal { cause, .. }) => {
                    format!("The worktree {folder} is kept. {cause}")
                }
            };
            removed.worktree = Some(text.clone());
            hub.change(move |engine| {
                Ok(engine.ledger.log(Topic::Terminal, Subject::Terminal(id), "worktree", &text)?)
            })
            .await?;
            Ok(removed)
        }))
    }

    /// Returns the address of another terminal that runs in the worktree. A helper takes it over.
    fn bequeath(&mut self, host: Option<&str>, worktree: Worktree) -> ledger::Result<Option<String>> {
        let mut terminals = self.ledger.terminals()?.into_iter().chain(self.ledger.kept_places()?);
        let Some(heir) = terminals
            .find(|it| it.host() == host && Path::new(&it.recipe.folder).starts_with(&worktree.folder))
        else {
            return Ok(None);
        };
        self.change_terminal(heir.address.id, |heir| {
            if let Some(delegation) = &mut heir.delegation {
                delegation.worktree.get_or_insert(worktree);
            }
        })?;
        Ok(Some(heir.address.to_string()))
    }

    fn forget(&mut self, id: TerminalId) -> Outcome<()> {
        if let Some(seat) = self.seats.get(&id) {
            let cause = format!("{} was opened again meanwhile.", seat.terminal.address);
            return Err(Refusal::new(Code::WrongState, cause, "Remove it again if you mean to.").into());
        }
        self.retire(id)?;
        self.ledger.forget_links_of(id)?;
        self.ledger.forget_editor(id)?;
        self.ledger.save_last_screen(id, None)?;
        let terminal = self.change_terminal(id, |terminal| {
            (terminal.is_removed, terminal.saved, terminal.recipe) = (true, None, Recipe::default());
        })?;
        for mut project in self.ledger.projects()? {
            project.layout.panes.iter_mut().for_each(|pane| *pane = pane.filter(|&shown| shown != id));
            self.ledger.save_project(&project)?;
        }
        Ok(self.ledger.log(
            Topic::Terminal,
            Subject::Terminal(id),
            "removed",
            &format!("{} was removed.", terminal.address),
        )?)
    }

    /// They stay listed, and `restart` still resumes their conversations.
    pub(crate) fn retire_the_long_closed(&mut self) -> ledger::Result<()> {
        if self.now() < self.next_sweep {
            return Ok(());
        }
        self.next_sweep = self.now() + SWEEP_INTERVAL;
        let mut long_closed = self.ledger.terminals()?.into_iter().filter(is_long_closed);
        long_closed.try_for_each(|terminal| self.retire(terminal.address.id))
    }

    fn retire(&mut self, id: TerminalId) -> ledger::Result<()> {
        let gone = Party::Terminal(id);
        let reason = Reason::TerminalGone { terminal: self.name_of(gone)? };
        let sent = self.ledger.open_from(gone)?.into_iter().filter(|message| message.is_open());
        for message in self.ledger.open_to(gone)?.into_iter().chain(sent) {
            match message.state {
                State::Delivered(_) | State::Delivering(_) if message.kind == Kind::Request => {
                    self.close_request(message, reason.clone())?
                }
                State::Queued(_) if message.to == gone => {
                    self.settle(message, State::Failed(reason.clone()))?
                }
                // Its attempt is about to settle it.
                State::Delivering(_) => {}
                _ => self.settle(message, State::Cancelled(reason.clone()))?,
            }
        }
        for mut link in self.ledger.links_of(id)? {
            link.clear();
            self.save_link(&link)?;
        }
        Ok(())
    }
}
