//! One send to several receivers, which is called a round.

use tieline_core::text::harmless_line;
use tieline_core::{Code, Kind, Message, MessageId, Party, check_body};
use tieline_protocol::FanOut;

use super::{artifacts, check, concern_over, key_of_part, post_checked, repeat_of, sent_with};
use crate::delivery::Delivery;
use crate::{Context, Outcome, messages, refuse, terminals};

/// It goes to all of them or, if one would refuse it, to none. Returns the round's id.
pub fn fan_out(
    cx: &mut Context,
    delivery: &mut Delivery,
    sender: Party,
    fan_out: FanOut,
) -> Outcome<MessageId> {
    let FanOut { targets, body, key, wants_answers, now, attachment, concern, .. } = fan_out;
    let kind = if wants_answers { Kind::Request } else { Kind::Note };
    let earlier = sent_with(cx, sender, &key)?;
    let receivers = receivers(cx, sender, &targets);
    if let Some(first) = earlier.first() {
        let was_reached = |&receiver: &Party| earlier.iter().any(|it| it.to == receiver);
        let is_alike = first.round.is_some()
            && first.kind == kind
            && artifacts::carries(first, attachment.as_ref())
            && receivers.iter().flatten().all(was_reached);
        return Ok(repeat_of(first, &body, is_alike)?);
    }
    check_body(&body)?;
    let artifact = attachment.as_ref().map(artifacts::describe).transpose()?;
    let mut parts = Vec::new();
    for receiver in receivers? {
        let message = messages::new(cx, kind, sender, receiver, body.clone())?;
        let concern = concern_over(cx, &message, concern.as_deref());
        parts.push(check(cx, Message { now, concern, artifact: artifact.clone(), ..message })?);
    }
    let messages: Vec<&Message> = parts.iter().map(|part| &part.message).collect();
    artifacts::store(cx, &messages, attachment.as_ref())?;
    let round = messages[0].id;
    for (index, mut part) in parts.into_iter().enumerate() {
        part.message.round = Some(round);
        post_checked(cx, delivery, part, &key_of_part(&key, index))?;
    }
    Ok(round)
}

/// There is at least one, and none comes twice.
fn receivers(cx: &Context, sender: Party, targets: &str) -> Outcome<Vec<Party>> {
    // A name may itself hold a comma.
    if terminals::resolve(cx, sender, targets).is_ok() {
        return Ok(vec![terminals::resolve_receiver(cx, sender, targets)?]);
    }
    let mut receivers = Vec::new();
    for target in targets.split(',').map(str::trim).filter(|target| !target.is_empty()) {
        let found = match target.strip_suffix("/*").or(target.strip_suffix('/')) {
            Some(project) => agents_of(cx, sender, project)?,
            None => vec![terminals::resolve_receiver(cx, sender, target)?],
        };
        for receiver in found {
            if !receivers.contains(&receiver) {
                receivers.push(receiver);
            }
        }
    }
    if receivers.is_empty() {
        return refuse(Code::Usage, "No receiver is named.", "`link peers` lists them.");
    }
    Ok(receivers)
}

fn agents_of(cx: &Context, sender: Party, project: &str) -> Outcome<Vec<Party>> {
    let project = harmless_line(project.trim_start_matches('@'));
    let mut peers = cx.terminals.peers_of(sender);
    peers.retain(|peer| peer.record.address.project == project);
    let next = "`link peers` lists the agents that are open.";
    match peers.first() {
        None => {
            refuse(Code::UnknownProject, format!("No other agent is open in a project `{project}`."), next)
        }
        Some(first) if peers.iter().any(|peer| peer.record.project_folder != first.record.project_folder) => {
            let cause = format!("More than one project is called `{project}`.");
            refuse(Code::AmbiguousTarget, cause, format!("Name each terminal by its id. {next}"))
        }
        Some(_) => Ok(peers.iter().map(|peer| Party::Terminal(peer.id())).collect()),
    }
}
