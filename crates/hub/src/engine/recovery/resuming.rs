//! Resume team.

use std::collections::BTreeSet;

use futures_util::future::join_all;
use tieline_core::address::Address;
use tieline_core::notice::{self, Standing};
use tieline_core::text::harmless_line;
use tieline_core::{Code, Kind, Link, LinkState, Message, Notice, Party, Reason, Refusal, State, TerminalId};
use tokio::sync::Mutex;

use super::arrival::await_arrival;
use super::removal::is_long_closed;
use super::restarting::prepare_launch;
use crate::api::{Arrival, Resumed, Return, ReturnOutcome, Surroundings, Topic};
use crate::engine::commands::Answer;
use crate::engine::{Engine, Failure, Inbox, Outcome};
use crate::launch::Launch;
use crate::ledger::{self, Kept, Subject, Terminal};
use crate::machine::Place;

/// Two at once, from two tabs or for two linked projects, would start an agent or notify it twice.
static ONE_AT_A_TIME: Mutex<()> = Mutex::const_new(());

/// How to bring each terminal back, or why not.
type Plans = Vec<(Address, Result<Launch, (ReturnOutcome, String)>)>;

impl Engine {
    pub(crate) fn can_resume(&self, folder: &str, terminals: &[Terminal], links: &[Link]) -> bool {
        let team = team(folder, terminals, links);
        let is_restartable = |it: &&Terminal| it.closed_at.is_some() && it.last_agent().is_some();
        team.iter().any(is_restartable)
            || links.iter().any(|link| is_within(link, &team) && self.can_relink(link))
    }

    pub(crate) fn resume_team(&mut self, project: &str, surroundings: &Surroundings) -> Outcome<Answer> {
        let folder = folder_of(project, &self.ledger.terminals()?)?;
        let (hub, surroundings) = (self.inbox.clone(), surroundings.clone());
        Ok(Answer::task(async move {
            let _turn = ONE_AT_A_TIME.lock().await;
            let (members, plans) =
                hub.ask(move |engine| Ok(engine.plan_team(&folder, &surroundings)?)).await?;
            let returning: Vec<_> =
                plans.iter().filter(|(_, plan)| plan.is_ok()).map(|(it, _)| it.id).collect();
            hub.change(move |engine| {
                let all: BTreeSet<_> = engine.returning()?.into_iter().chain(returning).collect();
                Ok(engine.ledger.keep(Kept::Returning, &all)?)
            })
            .await?;
            let returns = plans.into_iter().map(async |(address, plan)| {
                let (outcome, text) = match plan {
                    Ok(launch) => bring_back(&hub, address.id, launch)
                        .await
                        .unwrap_or_else(|refusal| (ReturnOutcome::Failed, refusal.to_string())),
                    Err(verdict) => verdict,
                };
                Return { id: address.id, terminal: address.to_string(), outcome, text }
            });
            let returns = join_all(returns).await;
            hub.change(move |engine| Ok(engine.regroup(&members, returns)?)).await
        }))
    }

    /// Its members, and a plan for each one that is missed.
    fn plan_team(
        &self,
        folder: &str,
        surroundings: &Surroundings,
    ) -> ledger::Result<(BTreeSet<TerminalId>, Plans)> {
        let (terminals, links) = (self.ledger.terminals()?, self.ledger.links()?);
        let team = team(folder, &terminals, &links);
        let mut plans = Vec::new();
        for terminal in team.iter().filter(|terminal| self.has_left(terminal.address.id)) {
            let id = terminal.address.id;
            let is_linked =
                links.iter().any(|link| link.quarantine.is_some() && [link.from, link.to].contains(&id));
            let skipped = |text: String| Err((ReturnOutcome::Skipped, text));
            let plan = match (terminal.last_agent(), terminal.closed_at) {
                (None, _) if !is_linked => continue,
                (None, _) => {
                    skipped(format!("It ran no agent. `tieline restart {id}` runs its command again."))
                }
                (Some(_), None) if terminal.conversation().is_none() => {
                    skipped("Its shell is still open. Start its agent there again.".to_owned())
                }
                (Some(_), None) => skipped(format!(
                    "Its shell is still open. `tieline restart {id}` resumes its agent in place of that."
                )),
                (Some(_), Some(_)) => {
                    match self.plan_return(terminal, terminal.conversation(), None, surroundings) {
                        Ok(launch) => Ok(launch),
                        Err(Failure::Refused(refusal)) => Err((ReturnOutcome::Failed, refusal.to_string())),
                        Err(Failure::Ledger(error)) => return Err(error),
                    }
                }
            };
            plans.push((terminal.address.clone(), plan));
        }
        Ok((team.iter().map(|terminal| terminal.address.id).collect(), plans))
    }

    /// On disk, so that Resume team finishes when it is repeated after a crash.
    fn returning(&self) -> ledger::Result<BTreeSet<TerminalId>> {
        Ok(self.ledger.kept(Kept::Returning)?.unwrap_or_default())
    }

    /// Everybody whose team has changed gets one notice.
    fn regroup(&mut self, team: &BTreeSet<TerminalId>, terminals: Vec<Return>) -> ledger::Result<Resumed> {
        let mut links = self.ledger.links()?;
        links.retain(|link| team.contains(&link.from) && team.contains(&link.to) && self.can_relink(link));
        let (mut returned, others): (Vec<_>, Vec<_>) =
            self.returning()?.into_iter().partition(|id| team.contains(id));
        self.ledger.keep(Kept::Returning, &others)?;
        returned.retain(|&id| !self.has_left(id));
        let concerned = links.iter().flat_map(|link| [link.from, link.to]).chain(returned.iter().copied());
        let concerned: BTreeSet<TerminalId> = concerned.filter(|&id| self.has_agent(id)).collect();

        for Return { id, terminal, text, .. } in &terminals {
            self.ledger.log(
                Topic::Terminal,
                Subject::Terminal(*id),
                "resumed",
                &format!("Resume team, {terminal}: {text}"),
            )?;
            // Its askers had no agent to be told when it left, and now have.
            if !returned.contains(id) {
                self.autopilot.departed(*id, self.now());
            }
        }
        let relinked = self.lift_quarantines(links)?;
        let mut notified = Vec::new();
        for id in concerned {
            let waiting = self.ledger.on_their_way_to(Party::Terminal(id))?;
            self.withdraw(waiting.iter().filter(|message| message.notice == Some(Notice::CatchUp)).cloned())?;
            let standing = self.standing(id)?;
            self.post_note(id, notice::catch_up(&standing), Some(Notice::CatchUp))?;
            notified.push(standing.address);
            for kept in waiting
                .into_iter()
                .filter(|it| it.state == State::Queued(Reason::Exited) && returned.contains(&id))
            {
                let id = kept.id;
                self.record(kept, State::Queued(Reason::InLine))?;
                self.review(id)?;
            }
        }
        Ok(Resumed { terminals, relinked, notified })
    }

    fn standing(&self, id: TerminalId) -> ledger::Result<Standing> {
        let own = Party::Terminal(id);
        let active =
            self.ledger.links_of(id)?.into_iter().filter(|link| link.state() == Some(LinkState::Active));
        let peers = active
            .map(|link| self.name_of(Party::Terminal(if link.from == id { link.to } else { link.from })));
        let named = |message: &Message, other| Ok((message.id, self.name_of(other)?));
        let mut owes = Vec::new();
        for request in self.ledger.open_to(own)?.iter().filter(|request| request.awaits_answer()) {
            if self.coming_reply(request.id)?.is_none() {
                owes.push(named(request, request.from)?);
            }
        }
        let asked = self.ledger.open_from(own)?;
        let awaits = asked.iter().filter(|message| message.kind == Kind::Request).map(|it| named(it, it.to));
        Ok(Standing {
            address: self.name_of(own)?,
            peers: peers.collect::<ledger::Result<BTreeSet<_>>>()?.into_iter().collect(),
            owes,
            awaits: awaits.collect::<ledger::Result<_>>()?,
        })
    }
}

async fn bring_back(hub: &Inbox, id: TerminalId, launch: Launch) -> Result<(ReturnOutcome, String), Refusal> {
    let is_resumed = launch.arrival == Arrival::Resumed;
    let machine = hub.ask(move |engine| engine.machine_of(id)).await?;
    hub.open(prepare_launch(&machine, launch).await?).await?;
    let obstacle = await_arrival(hub, id, is_resumed).await?;
    let (outcome, text) = match is_resumed {
        true => (ReturnOutcome::Resumed, "It is back in its conversation."),
        false => (ReturnOutcome::Fresh, "It had no conversation to resume, and has started a new one."),
    };
    Ok((outcome, obstacle.map_or(text.to_owned(), |obstacle| format!("{text} {obstacle}"))))
}

/// The project's terminals, and those elsewhere that they are linked to.
fn team<'a>(folder: &str, terminals: &'a [Terminal], links: &[Link]) -> Vec<&'a Terminal> {
    let own: BTreeSet<TerminalId> =
        terminals.iter().filter(|it| it.project_folder == folder).map(|it| it.address.id).collect();
    let ends = links.iter().filter(|link| link.state().is_some()).map(|link| [link.from, link.to]);
    let linked: BTreeSet<TerminalId> =
        ends.filter(|ends| ends.iter().any(|end| own.contains(end))).flatten().collect();
    let is_member = |it: &&Terminal| own.contains(&it.address.id) || linked.contains(&it.address.id);
    terminals.iter().filter(is_member).filter(|terminal| !is_long_closed(terminal)).collect()
}

fn is_within(link: &Link, team: &[&Terminal]) -> bool {
    [link.from, link.to].iter().all(|&end| team.iter().any(|member| member.address.id == end))
}

pub(super) fn folder_of(project: &str, terminals: &[Terminal]) -> Result<String, Refusal> {
    let folders: BTreeSet<&str> = terminals.iter().map(|terminal| terminal.project_folder.as_str()).collect();
    let project = harmless_line(project);
    let is_meant = |folder: &&&str| harmless_line(folder) == project || Place::of(folder).name() == project;
    match folders.iter().filter(is_meant).copied().collect::<Vec<_>>()[..] {
        [folder] => Ok(folder.to_owned()),
        [] => {
            let names: BTreeSet<String> = folders.iter().map(|folder| Place::of(folder).name()).collect();
            let next = match names.into_iter().collect::<Vec<_>>().join(", ") {
                names if names.is_empty() => "Open one with `tieline run`.".to_owned(),
                names => format!("Use one of: {names}. If its folder has moved, tell `tieline relocate`."),
            };
            Err(Refusal::new(Code::UnknownProject, format!("No terminal is in a project `{project}`."), next))
        }
        ref several => {
            let cause = format!("More than one project is called `{project}`.");
            Err(Refusal::new(Code::AmbiguousTarget, cause, format!("Use one of: {}.", several.join(", "))))
        }
    }
}
