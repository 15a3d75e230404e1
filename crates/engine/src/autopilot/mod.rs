//! Runs Autopilot's rules, which are in `core`: gathers the facts when one is triggered, and carries out
//! what it decides.

mod printed;

use tieline_core::autopilot::{self, Action, Facts, Timers, Trigger};
use tieline_core::printed::awaits_peer_for;
use tieline_core::{CancelReason, Message, MessageId, Notice, Party, State, TerminalId};
use tieline_protocol::Topic;

pub use self::printed::withhold_final_messages;
use crate::delivery::Delivery;
use crate::event::Event;
use crate::ledger::{self, Subject};
use crate::terminals::{OpenTerminal, name_of};
use crate::waiters::Waiters;
use crate::{Context, links, sending};

#[derive(Default)]
pub struct Autopilot {
    timers: Timers,
    /// The requests that were lost in this transaction.
    lost: Vec<MessageId>,
}

impl Autopilot {
    /// A hub that has just started does not know who was told before, so it looks at every terminal again.
    pub fn load(cx: &Context) -> ledger::Result<Self> {
        let mut timers = Timers::default();
        for terminal in cx.ledger.terminals()? {
            timers.agent_left(terminal.address.id, cx.now());
        }
        Ok(Self { timers, lost: Vec::new() })
    }

    pub fn on_event(
        &mut self,
        cx: &mut Context,
        delivery: &mut Delivery,
        waiters: &Waiters,
        event: &Event,
    ) -> ledger::Result<()> {
        match *event {
            Event::SettingsChanged { ref before } if before.autopilot != cx.settings().autopilot => {
                self.timers.reset_all_idle_timers()
            }
            Event::ScreenSeen { terminal, is_busy: true } => self.timers.reset_idle_timer(terminal),
            // The askers of one that was not resumed had no agent to be told when it left, and now have.
            Event::AgentLeft(terminal, _) | Event::NotResumed(terminal) => {
                self.timers.agent_left(terminal, cx.now())
            }
            Event::MessageChanged(ref message) => {
                if let (State::Delivered(_), Party::Terminal(receiver)) = (&message.state, message.to) {
                    self.timers.reset_idle_timer(receiver);
                }
                if autopilot::is_lost(message) {
                    self.lost.push(message.id);
                }
            }
            Event::WaitEnded(request) => self.lost.retain(|&lost| lost != request),
            Event::TurnFailed { ref reason, ref requests } => {
                apply(cx, delivery, waiters, &Trigger::TurnFailed(reason.clone()), requests)?
            }
            Event::TurnFinished(terminal, ref turn) => {
                printed::send_final_message(cx, delivery, terminal, turn)?
            }
            Event::ConversationFound(terminal) => relink_those_as_before(cx, delivery, terminal)?,
            Event::Relinked { from, to } => {
                self.timers.reset_idle_timer(to);
                for request in
                    cx.ledger.open_requests_to(to)?.iter().filter(|it| it.from == Party::Terminal(from))
                {
                    delivery.withdraw(cx, Notice::Unanswered(request.id))?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    pub fn tick(
        &mut self,
        cx: &mut Context,
        delivery: &mut Delivery,
        waiters: &Waiters,
    ) -> ledger::Result<()> {
        // An agent whose screen shows work that will wake it is not idle.
        let is_idle = |open: &&OpenTerminal| {
            delivery.courier(open.id()).obstacle(cx.now()).is_none() && !open.details.has_background_tasks
        };
        let idle: Vec<_> = cx.terminals.all().filter(is_idle).map(OpenTerminal::id).collect();
        for (terminal, trigger) in self.timers.poll(&cx.settings().autopilot, &idle, cx.now()) {
            apply(cx, delivery, waiters, &trigger, &cx.ledger.open_requests_to(terminal)?)?;
        }
        Ok(())
    }

    /// This comes after the waiters have been served, and before the commit, so that no crash comes between.
    pub fn report_losses(
        &mut self,
        cx: &mut Context,
        delivery: &mut Delivery,
        waiters: &Waiters,
    ) -> ledger::Result<()> {
        for id in std::mem::take(&mut self.lost) {
            apply(cx, delivery, waiters, &Trigger::Lost, cx.ledger.message(id)?.as_slice())?;
        }
        Ok(())
    }
}

fn apply(
    cx: &mut Context,
    delivery: &mut Delivery,
    waiters: &Waiters,
    trigger: &Trigger,
    requests: &[Message],
) -> ledger::Result<()> {
    // The requests of one trigger all have the same receiver.
    let Some(receiver) = requests.first().and_then(|request| request.to.terminal()) else { return Ok(()) };
    let receivers_own = cx.ledger.latest_open_from(receiver)?;
    for request in requests {
        let facts = gather_facts(cx, delivery, waiters, request, receiver, &receivers_own)?;
        for action in autopilot::decide(&cx.settings().autopilot, trigger, &facts) {
            carry_out(cx, delivery, action, &facts)?;
        }
    }
    Ok(())
}

fn gather_facts(
    cx: &Context,
    delivery: &Delivery,
    waiters: &Waiters,
    request: &Message,
    receiver: TerminalId,
    receivers_own: &[Message],
) -> ledger::Result<Facts> {
    let id = request.id;
    let asker = request.from.terminal();
    let link = asker.map(|asker| links::between(cx, asker, receiver)).transpose()?;
    let is_quarantined =
        link.and_then(|link| link.quarantine).is_some_and(|it| it.left.contains_key(&receiver));
    // A notice that the hub took back was never read.
    let mut notices = cx.ledger.notices_about(id)?;
    notices.retain(|it| it.state != State::Cancelled(CancelReason::Obsolete));
    Ok(Facts {
        request: request.without_texts(),
        receiver: name_of(cx, request.to)?,
        reply: cx.ledger.coming_reply(id)?.map(|reply| reply.state),
        asker_has_agent: asker.is_some_and(|asker| cx.terminals.has_agent(asker)),
        asker_is_waiting: waiters.is_waiting_for_answer_to(request),
        receiver_has_left: cx.terminals.has_left(receiver),
        is_quarantined,
        receiver_awaits_peer: awaits_peer_for(request, receivers_own),
        receiver_can_answer: sending::check_nudge(cx, delivery, request).is_ok(),
        notices: notices.into_iter().filter_map(|it| it.notice).collect(),
    })
}

fn carry_out(
    cx: &mut Context,
    delivery: &mut Delivery,
    action: Action,
    Facts { request, receiver, .. }: &Facts,
) -> ledger::Result<()> {
    let id = request.id;
    let subject = Subject::Message(id);
    match action {
        Action::Nudge => {
            let text = format!("Autopilot nudged {receiver}, which went idle without answering {id}.");
            cx.ledger.log(Topic::Autopilot, subject, "nudged", &text)?;
            sending::post_nudge(cx, delivery, request).map(drop)
        }
        Action::TellAsker(notice, words) => {
            let Party::Terminal(asker) = request.from else { return Ok(()) };
            let name = name_of(cx, request.from)?;
            let text = match notice {
                Notice::Unanswered(_) => format!("Autopilot told {name} that {id} will not be answered."),
                _ => format!("Autopilot sent {name} a note about {id}."),
            };
            cx.ledger.log(Topic::Autopilot, subject, "told", &text)?;
            sending::post_note(cx, delivery, asker, words, Some(notice))
        }
    }
}

fn relink_those_as_before(
    cx: &mut Context,
    delivery: &mut Delivery,
    terminal: TerminalId,
) -> ledger::Result<()> {
    if !cx.settings().autopilot.relink {
        return Ok(());
    }
    let conversation_of = |end| cx.terminals.get(end)?.conversation.as_deref();
    let mut links = cx.ledger.links_of(terminal)?;
    links.retain(|link| links::can_relink(cx, link) && link.is_as_before(conversation_of));
    for link in links::relink(cx, delivery, &links)? {
        let from = name_of(cx, Party::Terminal(link.from))?;
        let to = name_of(cx, Party::Terminal(link.to))?;
        let text =
            format!("Autopilot relinked {from} to {to}: both are in the same conversations as before.");
        cx.ledger.log(Topic::Autopilot, Subject::Link(link.id), "relinked", &text)?;
    }
    Ok(())
}
