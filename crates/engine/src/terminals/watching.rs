//! Starting each terminal's watcher, and keeping what it reports of the terminal and its agent.

use tieline_agents::Mode;
use tieline_core::turn::FinishedTurn;
use tieline_core::{Composer, Departure, Sight, Stance, TerminalId};
use tieline_protocol::environment::Account;
use tieline_protocol::{AgentProcess, Details, Recipe, Ticket, WatchSpec};
use tieline_terminal::keeper::Ending;

use super::{OpenTerminal, Terminals, ask_to_close, change, started};
use crate::Context;
use crate::event::Event;
use crate::ledger::{self, Saved, Terminal};
use crate::machine::Effect;

impl Terminals {
    /// An earlier watcher's events may still be on their way, and count for nothing.
    pub fn is_watched_by(&self, id: TerminalId, watcher: u64) -> bool {
        self.get(id).is_some_and(|open| open.watcher == Some(watcher))
    }

    /// Until then no caller can be identified, since the keepers hold the tickets.
    pub fn have_all_been_heard(&self) -> bool {
        self.all().all(|open| open.has_been_seen || open.is_cut_off || !open.is_watched())
    }

    pub fn note_ending(&mut self, id: TerminalId, ending: Ending) {
        self.update(id, |open| open.ending = Some(ending));
    }

    /// Its watcher has ended, or is given up.
    pub fn disconnect(&mut self, id: TerminalId) {
        self.update(id, |open| {
            open.watcher = None;
            open.is_cut_off = false;
        });
    }
}

/// Starts from the ledger, as a new hub does, and keeps only what no write could have undone.
/// Returns the terminals that have a keeper to be watched.
pub fn load(cx: &mut Context) -> ledger::Result<Vec<TerminalId>> {
    let records = cx.ledger.terminals()?;
    let mut before = std::mem::take(&mut cx.terminals.open);
    let mut with_keeper = Vec::new();
    for record in records.into_iter().filter(|record| record.closed_at.is_none()) {
        let id = record.address.id;
        let earlier = before.remove(&id).filter(|open| open.record.generation == record.generation);
        if earlier.as_ref().is_none_or(|open| open.is_watched() || open.record.program_pid.is_some()) {
            with_keeper.push(id);
        }
        let mut open = OpenTerminal::new(record, cx.now());
        if let Some(earlier) = earlier {
            open.predecessor = earlier.predecessor;
            open.ticket = earlier.ticket;
            open.is_closing = earlier.is_closing;
            open.opened_at = earlier.opened_at;
            open.launcher = earlier.launcher;
            open.attention = earlier.attention;
            open.environment = earlier.environment;
            open.ending = earlier.ending;
        }
        cx.terminals.open.insert(id, open);
    }
    Ok(with_keeper)
}

/// For a keeper that runs in a generation of which the ledger has lost the record.
pub fn reopen(cx: &mut Context, earlier: Terminal, generation: u32) -> ledger::Result<()> {
    let (id, was_found_again) = (earlier.address.id, generation <= earlier.generation);
    let record = Terminal {
        generation,
        agent_pid: None,
        keeper_pid: None,
        program_pid: None,
        closed_at: None,
        exit_status: None,
        ..earlier
    };
    cx.ledger.save_terminal(&record)?;
    cx.terminals.open.insert(id, OpenTerminal { was_found_again, ..OpenTerminal::new(record, cx.now()) });
    watch(cx, id);
    mark_saved_mode_stale(cx, id)
}

/// Starts its watcher, unless it has one.
pub fn watch(cx: &mut Context, id: TerminalId) {
    let Some(open) = cx.terminals.open.get_mut(&id).filter(|open| !open.is_watched()) else { return };
    cx.terminals.watchers_started += 1;
    let number = *open.watcher.insert(cx.terminals.watchers_started);
    let host = open.record.host().map(str::to_owned);
    let spec = WatchSpec {
        id,
        generation: open.record.generation,
        launched_agent: open.record.launched_agent.clone(),
        seen_agent: open.record.seen_agent.clone(),
        agent_pid: open.record.agent_pid,
        keeper_pid: open.record.keeper_pid,
        program_pid: open.record.program_pid,
        is_closing: open.is_closing,
    };
    cx.after_commit(Effect::Watch { host, number, spec });
    cx.emit(Event::WatcherStarted(id));
}

pub fn greeted(
    cx: &mut Context,
    id: TerminalId,
    ticket: Ticket,
    keeper_pid: u32,
    program_pid: u32,
) -> ledger::Result<()> {
    let Some(open) = cx.terminals.open.get_mut(&id) else { return Ok(()) };
    let was_unreported = open.record.program_pid.is_none();
    let is_closing = open.is_closing;
    let ticket = open.ticket.get_or_insert(ticket).clone();
    let mut account = None;
    if open.is_local() {
        if open.environment.is_none() {
            // The keeper of an earlier version that a hub started has that hub's environment instead.
            let stored = &open.record.recipe.environment;
            let found = cx.machine.environment_of(keeper_pid);
            open.environment =
                found.filter(|it| stored.iter().all(|(name, value)| it.get(name) == Some(value)));
        }
        let contract = open.record.launched_agent.as_ref().and_then(|kind| cx.config.contracts().get(kind));
        account = open.environment.as_ref().zip(contract).map(|(own, contract)| Account::of(own, contract));
        cx.after_commit(Effect::OpenSpool(id, ticket));
    }
    if is_closing {
        ask_to_close(cx, id);
    }
    change(cx, id, |terminal| {
        terminal.keeper_pid = Some(keeper_pid);
        terminal.program_pid = Some(program_pid);
        terminal.recipe.account = terminal.recipe.account.take().or(account);
    })?;
    // Its launcher ended, or lost the connection, before it could report.
    if was_unreported { started(cx, id, keeper_pid, program_pid) } else { Ok(()) }
}

pub fn note_departure(cx: &mut Context, id: TerminalId, departure: Departure) -> ledger::Result<()> {
    cx.terminals.update(id, |open| open.conversation = None);
    change(cx, id, |terminal| terminal.agent_pid = None)?;
    cx.emit(Event::AgentLeft(id, departure));
    Ok(())
}

/// `follows_departure` if the agent before it has just left.
pub fn note_process(
    cx: &mut Context,
    id: TerminalId,
    process: Option<AgentProcess>,
    follows_departure: bool,
) -> ledger::Result<()> {
    let Some(open) = cx.terminals.get(id) else { return Ok(()) };
    let pid = |process: &Option<AgentProcess>| process.as_ref().map(|process| process.pid);
    // A watcher's first look, or the launched agent coming up, changes nothing for the person.
    let is_newcomer = open.has_been_seen && pid(&open.process) != pid(&process);
    if is_newcomer && !follows_departure && open.record.launched_agent.is_none() {
        cx.emit(Event::AgentArrived(id));
    }
    if let Some(recognised) = process.as_ref().filter(|process| !process.presumed) {
        change(cx, id, |terminal| save_agent(terminal, recognised))?;
    }
    cx.terminals.update(id, |open| open.process = process);
    cx.emit(Event::EnvelopesOutdated(id));
    Ok(())
}

/// A launched agent keeps the conversation that it was told to resume, until it is found in another.
fn save_agent(terminal: &mut Terminal, AgentProcess { kind, pid, recipe, .. }: &AgentProcess) {
    let is_known = terminal.agent_pid == Some(*pid) || terminal.launched_agent.is_some();
    if terminal.saved.is_none() || !is_known {
        terminal.saved = Some(Saved {
            agent: kind.clone(),
            conversation: None,
            recipe: recipe.clone().map(|it| Recipe { profile: terminal.recipe.profile.clone(), ..it }),
            mode: None,
            is_watched: true,
            has_moved: false,
            has_settled: false,
        });
    }
    if terminal.agent_pid != Some(*pid) {
        terminal.saved.iter_mut().for_each(|saved| saved.has_settled = false);
    }
    terminal.seen_agent = Some(kind.clone());
    terminal.agent_pid = Some(*pid);
}

pub fn note_sight(
    cx: &mut Context,
    id: TerminalId,
    sight: &Sight,
    details: Details,
    finished: Option<Box<FinishedTurn>>,
) -> ledger::Result<()> {
    let (now, unix_millis) = (cx.now(), cx.unix_millis());
    let Some(open) = cx.terminals.open.get_mut(&id) else { return Ok(()) };
    open.has_been_seen = true;
    open.is_unresponsive = false;
    open.attention.see(sight, unix_millis);
    let ended = open.attention.progress.see(sight, details.has_turns, finished.as_deref(), now);
    let before = std::mem::replace(&mut open.details, details.clone());
    note_mode(cx, id, details.mode)?;
    if matches!(sight.stance, Stance::Starting | Stance::Exited | Stance::NoContract) {
        note_settled(cx, id, false)?;
    }

    let is_busy = sight.stance != Stance::Idle(Composer::Empty) || details.has_background_tasks;
    cx.emit(Event::ScreenSeen { terminal: id, is_busy });
    // The envelopes name only the ways to answer that work.
    if (before.has_reply_tool, before.has_turns) != (details.has_reply_tool, details.has_turns) {
        cx.emit(Event::EnvelopesOutdated(id));
    }
    if let Some(turn) = finished {
        cx.emit(Event::TurnFinished(id, turn));
    }
    if let Some(turn) = ended {
        cx.emit(Event::TurnEnded(id, Box::new(turn)));
    }
    Ok(())
}

/// A dialog or a view hides the mode, which then stays as it was.
fn note_mode(cx: &mut Context, id: TerminalId, mode: Option<Mode>) -> ledger::Result<()> {
    let open = cx.terminals.get(id).filter(|open| open.process.is_some());
    let Some(before) = open.and_then(|open| open.record.saved.as_ref()) else { return Ok(()) };
    let saved = Saved { mode: mode.or(before.mode.clone()), is_watched: true, ..before.clone() };
    if saved != *before {
        change(cx, id, |terminal| terminal.saved = Some(saved))?;
    }
    Ok(())
}

/// Couriers start over with each watcher, and would otherwise take an agent of long standing for a new one.
pub fn note_settled(cx: &mut Context, id: TerminalId, has_settled: bool) -> ledger::Result<()> {
    let with_agent = cx.terminals.get(id).filter(|open| open.record.agent_pid.is_some());
    if with_agent.is_some_and(|open| open.has_settled() != has_settled) {
        change(cx, id, |terminal| {
            terminal.saved.iter_mut().for_each(|saved| saved.has_settled = has_settled)
        })?;
    }
    Ok(())
}

pub fn note_conversation(cx: &mut Context, id: TerminalId, conversation: String) -> ledger::Result<()> {
    let found = Some(conversation);
    let Some(open) = cx.terminals.open.get_mut(&id) else { return Ok(()) };
    if found == open.conversation || open.record.agent_pid.is_none() {
        return Ok(());
    }
    open.conversation.clone_from(&found);
    change(cx, id, |terminal| {
        if let Some(saved) = terminal.saved.as_mut().filter(|saved| saved.conversation != found) {
            saved.conversation = found;
            saved.has_moved = false;
        }
    })?;
    // Without it, a crash would leave no way back to the conversation.
    cx.must_be_stored |= cx.is_disk_full && cx.ledger.has_reserve();
    cx.emit(Event::ConversationFound(id));
    Ok(())
}

pub fn mark_unresponsive(cx: &mut Context, id: TerminalId) {
    cx.terminals.update(id, |open| open.is_unresponsive = true);
    cx.emit(Event::ScreenSeen { terminal: id, is_busy: true });
}

pub fn mark_cut_off(cx: &mut Context, id: TerminalId) -> ledger::Result<()> {
    cx.terminals.update(id, |open| open.is_cut_off = true);
    cx.emit(Event::ScreenSeen { terminal: id, is_busy: true });
    mark_saved_mode_stale(cx, id)
}

/// The person may change its agent's mode, and end it, before it is seen again.
pub fn mark_saved_mode_stale(cx: &mut Context, id: TerminalId) -> ledger::Result<()> {
    change(cx, id, |terminal| terminal.saved.iter_mut().for_each(|saved| saved.is_watched = false)).map(drop)
}
