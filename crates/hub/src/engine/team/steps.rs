//! `--now`: reaching a working agent through the hook that it runs after each tool step.

use std::sync::Arc;

use tieline_agents::Contract;
use tieline_core::{Message, Party};

use crate::api::Step;
use crate::engine::Engine;
use crate::ledger;

const BETWEEN_ENVELOPES: &str = "\n\n";

impl Engine {
    /// What does not fit beside the others is left for the next step.
    pub(crate) fn step(&mut self, caller: Party) -> ledger::Result<Step> {
        let Some(contract) = self.step_hook_of(caller) else { return Ok(Step::default()) };
        let (mut room, mut chosen) = (contract.step_limit().unwrap_or(usize::MAX), Vec::new());
        let is_due = |it: &&Message| it.now && it.state.is_free();
        for message in self.ledger.on_their_way_to(caller)?.iter().filter(is_due) {
            if let Some(size) = self.size_in_step(&self.message(message.id)?)?.filter(|&size| size <= room) {
                room -= size;
                chosen.push(message.id);
            }
        }
        let messages = self.take_waiting(caller, |message| chosen.contains(&message.id))?;
        let envelopes: Vec<&str> =
            messages.iter().filter_map(|message| message.envelope.as_deref()).collect();
        Ok(Step { output: contract.step_output(&envelopes.join(BETWEEN_ENVELOPES)), messages })
    }

    /// `None` if no step can carry it: its receiver has no hook, or would cut it short.
    pub(crate) fn size_in_step(&self, message: &Message) -> ledger::Result<Option<usize>> {
        let seat = message.to.terminal().and_then(|id| self.seats.get(&id));
        let Some((seat, contract)) = seat.zip(self.step_hook_of(message.to)) else { return Ok(None) };
        let size = self.envelope(message, seat)?.text().len() + BETWEEN_ENVELOPES.len();
        Ok(contract.step_limit().is_none_or(|limit| size <= limit).then_some(size))
    }

    /// Only a launch sets the hook up.
    fn step_hook_of(&self, receiver: Party) -> Option<Arc<Contract>> {
        let kind = self.seats.get(&receiver.terminal()?)?.terminal.launched_agent.as_ref()?;
        self.files.contracts.get(kind).filter(|contract| contract.has_step_hook()).cloned()
    }
}
