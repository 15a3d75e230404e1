//! Messages, as each reader may see them.

use jiff::Timestamp;
use tieline_core::{Kind, Message, MessageId, Party, Permission, State, ViewReason, WaitReason};
use tieline_protocol::{Board, MessageView, ReasonView};

use super::{EXCERPT, Views};
use crate::ledger::{self, LONGEST_LIST, MessageFilter};
use crate::{delivery, links, terminals};

/// The texts of one list, in bytes. Once that is spent, further messages show only their starts.
const LIST_TEXT_LIMIT: usize = 4 << 20;

/// Keeps a list of messages small, though each text may have 1 MiB.
#[derive(Default)]
pub struct TextBudget {
    spent: usize,
}

impl TextBudget {
    pub fn fit(&mut self, mut view: MessageView) -> MessageView {
        view.cut(LIST_TEXT_LIMIT.saturating_sub(self.spent).max(EXCERPT));
        self.count(&view);
        view
    }

    pub fn count(&mut self, view: &MessageView) {
        let texts = view.body.iter().chain(&view.original_body).chain(&view.envelope);
        self.spent += texts.map(String::len).sum::<usize>();
        view.reply.iter().for_each(|reply| self.count(reply));
    }

    pub fn is_spent(&self) -> bool {
        self.spent >= LIST_TEXT_LIMIT
    }
}

impl Views<'_> {
    pub fn message_by_id(self, id: MessageId, reader: Party) -> ledger::Result<MessageView> {
        self.message(&self.cx.ledger.known_message(id)?, reader)
    }

    /// It comes with its reply: the first that was delivered, or else the latest. One that the agent sent itself
    /// takes the place of what it only printed. An outside agent has no inbox, and so is shown the latest.
    pub fn message(self, message: &Message, reader: Party) -> ledger::Result<MessageView> {
        let replies = self.cx.ledger.replies_to(message.id)?;
        let delivered = replies.iter().filter(|reply| reply.state.evidence().is_some());
        let first = delivered.min_by_key(|reply| reply.printed).filter(|_| message.from != Party::Outside);
        let reply = first.or(replies.last());
        let reply = reply.map(|reply| self.bare_view(reply, reader).map(Box::new)).transpose()?;
        Ok(MessageView { reply, ..self.bare_view(message, reader)? })
    }

    pub(super) fn bare_view(self, message: &Message, reader: Party) -> ledger::Result<MessageView> {
        let is_readable = message.is_readable_by(reader);
        Ok(MessageView {
            id: message.id,
            kind: message.kind,
            from: terminals::name_of(self.cx, message.from)?,
            to: terminals::name_of(self.cx, message.to)?,
            from_id: message.from.terminal(),
            to_id: message.to.terminal(),
            state: message.state.name(),
            open: message.is_open(),
            reason: self.reason_of(message)?,
            evidence: message.state.evidence(),
            body: is_readable.then(|| message.body.clone()),
            original_body: if reader == message.to { None } else { message.original_body.clone() },
            is_cut: false,
            is_notice: message.notice.is_some(),
            printed: message.printed,
            only_start: message.cut,
            artifact: if is_readable { message.artifact.clone() } else { None },
            round: message.round,
            reply_to: message.reply_to,
            reply: None,
            sent_at: Timestamp::from_millisecond(message.sent_at).unwrap_or_default(),
            envelope: None,
        })
    }

    fn reason_of(self, message: &Message) -> ledger::Result<Option<ReasonView>> {
        let receiver = message.to.terminal().and_then(|id| self.cx.terminals.get(id));
        let failure =
            || self.delivery.failure_holding(self.cx, message).map(|reason| ReasonView::new(&reason));
        let own = message.reason().map(ReasonView::new);
        Ok(match &message.state {
            State::Queued(WaitReason::Working) if message.now => {
                let has_door = receiver.is_some_and(|open| self.delivery.courier(open.id()).has_door());
                let fits = has_door || delivery::size_in_step(self.cx, message)?.is_some();
                Some(ReasonView::new(if fits { &ViewReason::NextStep } else { &ViewReason::NoStepHook }))
            }
            State::Delivering(_) if receiver.is_some_and(|open| open.is_unresponsive) => {
                Some(ReasonView::new(&WaitReason::Unresponsive))
            }
            State::Delivering(_) if receiver.is_some_and(|open| open.is_cut_off) => {
                Some(ReasonView::new(&WaitReason::HostUnreachable))
            }
            State::Delivered(_) if message.closed.is_none() => {
                failure().or(self.obstacle_to_answer(message)?.map(|reason| ReasonView::new(&reason)))
            }
            State::Queued(reason) if reason.holds_helper() && message.in_doubt => {
                own.map(|own| ReasonView { text: format!("{} {}", own.text, tieline_core::DOUBT), ..own })
            }
            // A helper's worktree may yet turn out to need the person's approval.
            State::Queued(WaitReason::Starting) if receiver.is_none() => {
                own.map(|own| ReasonView { text: WaitReason::NOT_LAUNCHED.to_owned(), ..own })
            }
            // A `--wait` ends before the courier has had its look.
            State::Queued(WaitReason::InLine) if message.kind == Kind::Request => failure().or(own),
            _ => own,
        })
    }

    /// What stands between an open request and its answer. The person can always be answered.
    fn obstacle_to_answer(self, request: &Message) -> ledger::Result<Option<ViewReason>> {
        let Some(receiver) = request.to.terminal().filter(|_| request.awaits_answer()) else {
            return Ok(None);
        };
        let address = |id| terminals::address_of(self.cx, id);
        if let Some(asker) = request.from.terminal() {
            if links::between(self.cx, receiver, asker)?.withheld.contains(Permission::Send) {
                return Ok(Some(ViewReason::NoWayBack { from: address(receiver)?, to: address(asker)? }));
            }
            if self.cx.terminals.has_left(asker) {
                return Ok(Some(ViewReason::AskerGone { terminal: address(asker)? }));
            }
        }
        let is_gone =
            self.cx.terminals.has_left(receiver) && self.cx.ledger.coming_reply(request.id)?.is_none();
        is_gone.then(|| Ok(ViewReason::ReceiverGone { terminal: address(receiver)? })).transpose()
    }

    pub fn board(self, caller: Party, most: u32, settled: u32) -> ledger::Result<Board> {
        let mut more = false;
        let mut budget = TextBudget::default();
        let mut latest = |filter, limit: u32| -> ledger::Result<Vec<MessageView>> {
            let mut views = self.cx.ledger.latest(filter, limit.saturating_add(1), |message| {
                Ok(budget.fit(self.message(&message, caller)?))
            })?;
            more |= views.len() > limit as usize;
            views.truncate(limit as usize);
            views.reverse();
            Ok(views)
        };
        let mut waiting = latest(MessageFilter::OpenTo(caller), most)?;
        let open = latest(MessageFilter::OpenFrom(caller), most)?;
        let mut sent = latest(MessageFilter::SettledFrom(caller), settled.min(most - open.len() as u32))?;
        sent.extend(open);
        sent.sort_by_key(|message| message.sent_at);
        for request in sent.iter().filter(|_| caller == Party::Outside) {
            let replies = self.cx.ledger.replies_to(request.id)?;
            for earlier in replies.split_last().map_or(&[][..], |(_, earlier)| earlier) {
                waiting.push(budget.fit(self.bare_view(earlier, caller)?));
            }
        }
        Ok(Board { sent, waiting, more })
    }

    /// The person may have any number of unread replies, and asks until none is left.
    pub fn unread(self, after: Option<MessageId>) -> ledger::Result<Vec<MessageView>> {
        let mut unread = Vec::new();
        let mut budget = TextBudget::default();
        for id in self.cx.ledger.oldest_unread(after, LONGEST_LIST)? {
            if budget.is_spent() {
                break;
            }
            budget.count(unread.push_mut(self.message_by_id(id, Party::Person)?));
        }
        Ok(unread)
    }
}
