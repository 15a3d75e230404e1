//! Looking at one's own messages, and taking those that would otherwise be typed.

use tieline_core::{Code, Kind, Message, Party, State};
use tieline_protocol::{Board, MessageView, Owed, Step, verb};

use crate::delivery::{BETWEEN_ENVELOPES, size_in_step, step_hook_of};
use crate::ledger::{LONGEST_LIST, MessageFilter};
use crate::waiters::inbox;
use crate::{Engine, Handle, Outcome, messages, refuse};

impl Handle for verb::Board {
    type Output = Board;

    fn handle(self, engine: &mut Engine, caller: Party) -> Outcome<Self::Output> {
        Ok(engine.views().board(caller, self.most, self.settled)?)
    }
}

impl Handle for verb::Status {
    type Output = MessageView;

    fn handle(self, engine: &mut Engine, caller: Party) -> Outcome<Self::Output> {
        Ok(engine.views().message(&messages::find_own(&engine.cx, caller, self.id)?, caller)?)
    }
}

impl Handle for verb::Show {
    type Output = MessageView;

    fn handle(self, engine: &mut Engine, caller: Party) -> Outcome<Self::Output> {
        let message = messages::find_readable(&engine.cx, caller, self.id)?;
        if caller == Party::Person {
            engine.cx.ledger.mark_read_by_person(self.id)?;
        }
        Ok(engine.views().message(&message, caller)?)
    }
}

impl Handle for verb::Owed {
    type Output = Owed;

    fn handle(self, Engine { cx, delivery, .. }: &mut Engine, caller: Party) -> Outcome<Self::Output> {
        // A request is proven a moment after the agent has begun on it.
        let is_owed = |it: &Message| it.awaits_answer() || matches!(it.state, State::Delivering(_));
        let open =
            cx.ledger.latest(MessageFilter::OpenTo(caller), LONGEST_LIST, |it| Ok(it.without_texts()))?;
        let owed = open.into_iter().rev().filter(|it| it.kind == Kind::Request && is_owed(it));
        let requests: Vec<_> = owed.map(|it| it.id).collect();
        let latest = caller.terminal().and_then(|terminal| delivery.latest_message(terminal));
        Ok(Owed { is_unmistakable: latest.is_some_and(|it| requests == [it]), requests })
    }
}

impl Handle for verb::Inbox {
    type Output = Vec<MessageView>;

    fn handle(self, Engine { cx, delivery, .. }: &mut Engine, caller: Party) -> Outcome<Self::Output> {
        let next = match caller {
            Party::Terminal(_) => return Ok(inbox::take(cx, delivery, caller, |_| true)?),
            Party::Outside => "Send with --wait, or look for the answer in `link status`.",
            Party::Person => "Yours is `tieline link inbox`, in the hub's own version.",
        };
        refuse(Code::AgentOnly, "Only an agent in a Tieline terminal has this inbox.", next)
    }
}

impl Handle for verb::Unread {
    type Output = Vec<MessageView>;

    fn handle(self, engine: &mut Engine, _: Party) -> Outcome<Self::Output> {
        Ok(engine.views().unread(self.after)?)
    }
}

impl Handle for verb::Step {
    type Output = Step;

    fn handle(self, Engine { cx, delivery, .. }: &mut Engine, caller: Party) -> Outcome<Self::Output> {
        let Some(contract) = step_hook_of(cx, caller).cloned() else { return Ok(Step::default()) };
        let mut room = contract.step_limit().unwrap_or(usize::MAX);
        let mut chosen = Vec::new();
        for message in cx.ledger.on_their_way_to(caller)?.iter().filter(|it| it.now && it.state.is_free()) {
            // What does not fit beside the others is left for the next step.
            if let Some(size) = size_in_step(cx, &cx.ledger.known_message(message.id)?)?
                && size <= room
            {
                room -= size;
                chosen.push(message.id);
            }
        }
        let messages = inbox::take(cx, delivery, caller, |message| chosen.contains(&message.id))?;
        let envelopes: Vec<&str> =
            messages.iter().filter_map(|message| message.envelope.as_deref()).collect();
        Ok(Step { output: contract.step_output(&envelopes.join(BETWEEN_ENVELOPES)), messages })
    }
}

impl Handle for verb::Printed {
    type Output = ();

    fn handle(self, Engine { cx, delivery, .. }: &mut Engine, caller: Party) -> Outcome<Self::Output> {
        Ok(inbox::mark_printed(cx, delivery, caller, &self.ids)?)
    }
}
