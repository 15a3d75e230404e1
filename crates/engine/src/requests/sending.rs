//! Sending a message, and taking it back.

use tieline_core::{CancelReason, Code, Party, State};
use tieline_protocol::{Draft, MessageView, Purpose, Receipt, Round, verb};

use crate::{Engine, Handle, Later, Outcome, messages, refuse, sending, team};

impl Handle for verb::Send {
    type Output = Later<Receipt>;

    fn handle(
        self,
        Engine { cx, delivery, waiters, .. }: &mut Engine,
        caller: Party,
    ) -> Outcome<Self::Output> {
        let wait = self.draft.purpose.wait();
        let id = sending::send(cx, delivery, caller, self.draft)?;
        Ok(waiters.for_message(cx, caller, id, wait))
    }
}

impl Handle for verb::Answer {
    type Output = Later<Receipt>;

    fn handle(self, engine: &mut Engine, caller: Party) -> Outcome<Self::Output> {
        verb::Send { draft: Draft::new(Purpose::Reply { to: self.id }, self.text, None) }
            .handle(engine, caller)
    }
}

impl Handle for verb::Share {
    type Output = Later<Receipt>;

    fn handle(
        self,
        Engine { cx, delivery, waiters, .. }: &mut Engine,
        caller: Party,
    ) -> Outcome<Self::Output> {
        let id = sending::share(cx, delivery, caller, self.sharing)?;
        Ok(waiters.for_message(cx, caller, id, None))
    }
}

impl Handle for verb::Delegate {
    type Output = Later<Receipt>;

    fn handle(
        self,
        Engine { cx, delivery, waiters, .. }: &mut Engine,
        caller: Party,
    ) -> Outcome<Self::Output> {
        let wait = self.delegation.wait;
        let id = team::delegate(cx, delivery, caller, self.delegation)?;
        Ok(waiters.for_message(cx, caller, id, wait))
    }
}

impl Handle for verb::FanOut {
    type Output = Later<Round>;

    fn handle(
        self,
        Engine { cx, delivery, waiters, .. }: &mut Engine,
        caller: Party,
    ) -> Outcome<Self::Output> {
        let wait = self.fan_out.wait;
        let round = sending::fan_out(cx, delivery, caller, self.fan_out)?;
        Ok(waiters.for_round(cx, caller, round, wait))
    }
}

impl Handle for verb::Round {
    type Output = Later<Round>;

    fn handle(self, Engine { cx, waiters, .. }: &mut Engine, caller: Party) -> Outcome<Self::Output> {
        let id = self.id;
        let message = messages::find_own(cx, caller, self.id)?;
        match message.round {
            Some(round) if [Party::Person, message.from].contains(&caller) => {
                Ok(waiters.for_round(cx, caller, round, self.wait))
            }
            _ => {
                let cause = format!("{id} is no part of a send of yours to several receivers.");
                refuse(Code::WrongState, cause, format!("`link status {id}` shows it."))
            }
        }
    }
}

impl Handle for verb::Compose {
    type Output = Vec<MessageView>;

    fn handle(self, engine: &mut Engine, caller: Party) -> Outcome<Self::Output> {
        let sent = team::compose(&mut engine.cx, &mut engine.delivery, self.composition)?;
        sent.into_iter().map(|id| Ok(engine.views().message_by_id(id, caller)?)).collect()
    }
}

impl Handle for verb::Nudge {
    type Output = Later<Receipt>;

    fn handle(
        self,
        Engine { cx, delivery, waiters, .. }: &mut Engine,
        caller: Party,
    ) -> Outcome<Self::Output> {
        let nudge = sending::nudge(cx, delivery, &messages::find(cx, self.id)?)?;
        Ok(waiters.for_message(cx, caller, nudge, None))
    }
}

impl Handle for verb::Cancel {
    type Output = MessageView;

    fn handle(self, engine: &mut Engine, caller: Party) -> Outcome<Self::Output> {
        let message = messages::find_own(&engine.cx, caller, self.id)?;
        if message.from != caller {
            let next = "Only its sender can withdraw it; the person uses `tieline reject`.";
            return refuse(Code::NotYourMessage, format!("You did not send {}.", self.id), next);
        }
        let withdrawn = State::Cancelled(CancelReason::Withdrawn);
        if !matches!(message.state, State::Queued(_)) && message.state != withdrawn {
            return Err(message.wrong_state("queued").into());
        }
        engine.delivery.settle(&mut engine.cx, &message, withdrawn)?;
        Ok(engine.views().message_by_id(self.id, caller)?)
    }
}
