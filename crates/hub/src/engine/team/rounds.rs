//! One send to several receivers, and the board of who has answered.

use tieline_core::text::harmless_line;
use tieline_core::{Code, Kind, Message, MessageId, Party, Refusal, check_body};

use super::{carries, describe, key_of_part, repeat_of};
use crate::api::{FanOut, Round, Wait};
use crate::engine::waiting::{Awaited, is_decided};
use crate::engine::{Engine, Outcome};
use crate::ledger;

impl Engine {
    /// It goes to all of them or, if one would refuse it, to none.
    pub(crate) fn fan_out(&mut self, sender: Party, fan_out: FanOut) -> Outcome<Awaited> {
        let FanOut { targets, body, key, wants_answers, now, wait, attachment, concern } = fan_out;
        let kind = if wants_answers { Kind::Request } else { Kind::Note };
        let (earlier, receivers) = (self.sent_with(sender, &key)?, self.receivers(sender, &targets));
        if let Some(first) = earlier.first() {
            let was_reached = |&receiver: &Party| earlier.iter().any(|it| it.to == receiver);
            let is_alike = first.round.is_some()
                && first.kind == kind
                && carries(first, attachment.as_ref())
                && receivers.iter().flatten().all(was_reached);
            return self.follow_round(sender, repeat_of(first, &body, is_alike)?, wait);
        }
        check_body(&body)?;
        let artifact = attachment.as_ref().map(describe).transpose()?;
        let mut checked = Vec::new();
        for receiver in receivers? {
            let message = self.new_message(kind, sender, receiver, body.clone())?;
            let concern = self.concern_over(&message, concern.as_deref());
            let mut message = Message { now, concern, artifact: artifact.clone(), ..message };
            let link = self.check_way(&mut message)?;
            checked.push((message, link));
        }
        let messages: Vec<&Message> = checked.iter().map(|(message, _)| message).collect();
        self.store_attachment(&messages, attachment.as_ref())?;
        let round = checked[0].0.id;
        for (index, (message, link)) in checked.into_iter().enumerate() {
            self.post_over(link, &Message { round: Some(round), ..message }, &key_of_part(&key, index))?;
        }
        self.follow_round(sender, round, wait)
    }

    /// At least one, and none twice.
    fn receivers(&self, sender: Party, targets: &str) -> Outcome<Vec<Party>> {
        // A name may itself hold a comma.
        if self.resolve(sender, targets).is_ok() {
            return Ok(vec![self.resolve_receiver(sender, targets)?]);
        }
        let mut receivers = Vec::new();
        for target in targets.split(',').map(str::trim).filter(|target| !target.is_empty()) {
            let found = match target.strip_suffix("/*").or(target.strip_suffix('/')) {
                Some(project) => self.agents_of(sender, project)?,
                None => vec![self.resolve_receiver(sender, target)?],
            };
            receivers.extend(found.into_iter().filter(|id| !receivers.contains(id)).collect::<Vec<_>>());
        }
        if receivers.is_empty() {
            return Err(Refusal::new(Code::Usage, "No receiver is named.", "`link peers` lists them.").into());
        }
        Ok(receivers)
    }

    fn agents_of(&self, sender: Party, project: &str) -> Result<Vec<Party>, Refusal> {
        let project = harmless_line(project.trim_start_matches('@'));
        let mut peers = self.peers(sender);
        peers.retain(|peer| peer.project == project);
        let next = "`link peers` lists the agents that are open.";
        match peers.first() {
            None => Err(Refusal::new(
                Code::UnknownProject,
                format!("No other agent is open in a project `{project}`."),
                next,
            )),
            Some(first) if peers.iter().any(|peer| peer.project_folder != first.project_folder) => {
                let cause = format!("More than one project is called `{project}`.");
                Err(Refusal::new(
                    Code::AmbiguousTarget,
                    cause,
                    format!("Name each terminal by its id. {next}"),
                ))
            }
            Some(_) => Ok(peers.iter().map(|peer| Party::Terminal(peer.id)).collect()),
        }
    }

    pub(crate) fn follow_round(&self, caller: Party, id: MessageId, wait: Option<Wait>) -> Outcome<Awaited> {
        let message = self.own_message(caller, id)?;
        let Some(round) = message.round.filter(|_| [Party::Person, message.from].contains(&caller)) else {
            let cause = format!("{id} is no part of a send of yours to several receivers.");
            return Err(Refusal::new(Code::WrongState, cause, format!("`link status {id}` shows it.")).into());
        };
        Ok(Awaited::Round(round, wait.map(|wait| self.patience(caller, wait))))
    }

    /// Answers are handed over only when the wait ends, so that one that is cut short loses none.
    pub(crate) fn round(
        &mut self,
        caller: Party,
        id: MessageId,
        waits: bool,
        overdue: bool,
    ) -> ledger::Result<Option<Round>> {
        let asked = self.ledger.round(id)?;
        let (mut replies, mut incoming) = (Vec::new(), Vec::new());
        if waits {
            let is_free = |it: &Message| it.state.is_free();
            let waiting: Vec<Message> =
                self.ledger.on_their_way_to(caller)?.into_iter().filter(is_free).collect();
            let is_over = |request: &Message| {
                !self.is_worth_waiting_for(request)
                    || waiting.iter().any(|it| it.reply_to == Some(request.id))
            };
            let is_complete = asked.iter().all(is_over);
            if !is_complete {
                incoming = self.take_requests(caller)?;
            }
            if !is_complete && incoming.is_empty() && !overdue {
                return Ok(None);
            }
            replies =
                self.take_replies(caller, &asked.iter().map(|request| request.id).collect::<Vec<_>>())?;
            asked.iter().filter(|it| it.from == caller).for_each(|request| self.autopilot.told(request.id));
        } else if !asked.iter().all(is_decided) && !overdue {
            return Ok(None);
        }
        let mut messages = Vec::new();
        for request in &asked {
            let mut view = self.message_view(request, caller)?;
            let handed = replies.iter().position(|reply| reply.reply_to == Some(request.id));
            view.reply = handed.map(|index| Box::new(replies.remove(index))).or(view.reply);
            messages.push(view);
        }
        incoming.extend(replies);
        Ok(Some(Round { id, messages, incoming }))
    }
}
