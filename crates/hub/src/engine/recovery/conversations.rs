//! Keeping what it takes to resume each agent, while the agent is there to be asked.

use tieline_agents::Mode;
use tieline_core::TerminalId;

use crate::api::Recipe;
use crate::engine::Engine;
use crate::ledger::{self, Saved, Terminal};
use crate::machine::AgentProcess;

/// A launched agent keeps the conversation that it was told to resume, until it is found in another.
pub fn save_agent(terminal: &mut Terminal, AgentProcess { kind, pid, recipe, .. }: &AgentProcess) {
    let is_known = terminal.agent_pid == Some(*pid) || terminal.launched_agent.is_some();
    if terminal.saved.is_none() || !is_known {
        let recipe =
            recipe.clone().map(|recipe| Recipe { profile: terminal.recipe.profile.clone(), ..recipe });
        terminal.saved = Some(Saved {
            agent: kind.clone(),
            conversation: None,
            recipe,
            mode: None,
            is_watched: true,
            has_moved: false,
        });
    }
}

impl Engine {
    /// For each sight of a terminal. A dialog or a view hides the mode, which then stays as it was.
    pub(crate) fn note_mode(&mut self, id: TerminalId, mode: Option<Mode>) -> ledger::Result<()> {
        let seat = self.seats.get(&id).filter(|seat| seat.occupant.is_some());
        let Some(saved) = seat.and_then(|seat| seat.terminal.saved.as_ref()) else { return Ok(()) };
        let saved = Saved { mode: mode.or(saved.mode.clone()), is_watched: true, ..saved.clone() };
        if seat.is_some_and(|seat| seat.terminal.saved.as_ref() != Some(&saved)) {
            self.change_terminal(id, |terminal| terminal.saved = Some(saved))?;
        }
        Ok(())
    }

    /// The person may change its agent's mode, and end it, before it is seen again.
    pub(crate) fn stop_watching(&mut self, id: TerminalId) -> ledger::Result<()> {
        self.change_terminal(id, |terminal| terminal.saved.iter_mut().for_each(|it| it.is_watched = false))
            .map(drop)
    }

    pub(crate) fn note_conversation(&mut self, id: TerminalId, conversation: String) -> ledger::Result<()> {
        let found = Some(conversation);
        let Some(seat) = self.seats.get_mut(&id) else { return Ok(()) };
        if found == seat.conversation || seat.terminal.agent_pid.is_none() {
            return Ok(());
        }
        seat.conversation.clone_from(&found);
        self.change_terminal(id, |terminal| {
            if let Some(saved) = terminal.saved.as_mut().filter(|saved| saved.conversation != found) {
                (saved.conversation, saved.has_moved) = (found, false);
            }
        })?;
        self.relink_those_as_before(id)
    }
}
