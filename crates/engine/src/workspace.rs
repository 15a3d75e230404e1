//! The lists of messages and links that the page shows. They change only with the ledger or by the minute,
//! so they are kept until then. Nothing here is computed while no page is open.

use std::collections::VecDeque;

use tieline_core::{Link, Message, MessageId, Need, Party, TerminalId};
use tieline_protocol::{LinkRow, MessageRow, MessageView, NeedView, SentView};

use crate::event::Event;
use crate::ledger::{self, MessageFilter};
use crate::views::{EXCERPT, TEXT_LIMIT, Views};
use crate::{Context, links};

/// How many settled receipts each open terminal shows. Those that are still open are shown however old.
const RECEIPTS: u32 = 6;
const SETTLED: usize = 30;
const TRAFFIC_MILLIS: i64 = 60 * 60 * 1000;

#[derive(Default)]
pub struct PageLists {
    /// The messages that were settled last, latest first.
    settled: VecDeque<MessageId>,
    /// The ledger's count of changes and the minute for which the lists were made.
    cached: Option<((u64, u64), Lists)>,
}

#[derive(Clone)]
pub struct Lists {
    pub receipts: Vec<SentView>,
    pub needs: Vec<NeedView>,
    pub open: Vec<MessageRow>,
    pub settled: Vec<MessageView>,
    pub links: Vec<LinkRow>,
}

impl PageLists {
    pub fn on_event(&mut self, event: &Event) {
        if let Event::MessageChanged(message) = event
            && !message.is_open()
        {
            self.note_settled(message.id);
        }
    }

    /// The lists are built again, since the writes that they rest on may have been undone.
    pub fn clear_cache(&mut self) {
        self.cached = None;
    }

    pub fn get(&mut self, cx: &Context, views: Views) -> ledger::Result<Lists> {
        let as_of = (cx.ledger.changes(), cx.now().as_secs() / 60);
        if let Some((made_for, lists)) = &self.cached
            && *made_for == as_of
        {
            return Ok(lists.clone());
        }
        if self.settled.is_empty() {
            self.recall_settled(cx)?;
        }
        let lists = self.make(cx, views)?;
        self.cached = Some((as_of, lists.clone()));
        Ok(lists)
    }

    fn note_settled(&mut self, id: MessageId) {
        self.settled.retain(|&earlier| earlier != id);
        self.settled.push_front(id);
        self.settled.truncate(SETTLED);
    }

    /// A new hub has seen none settle, and takes those that were sent last.
    fn recall_settled(&mut self, cx: &Context) -> ledger::Result<()> {
        let mut latest = Vec::new();
        for filter in [MessageFilter::Settled, MessageFilter::OpenTo(Party::Person)] {
            latest.extend(cx.ledger.latest(filter, SETTLED as u32, |it| Ok((it.sent_at, it.id)))?);
        }
        latest.sort();
        latest.into_iter().for_each(|(_, id)| self.note_settled(id));
        Ok(())
    }

    fn make(&self, cx: &Context, views: Views) -> ledger::Result<Lists> {
        let mut needs = views.stored_needs()?;
        needs.iter_mut().flat_map(|need| &mut need.message).for_each(|message| message.cut(TEXT_LIMIT));
        let row = |message: Message| {
            let mut row = views.message_row(&message)?;
            row.message.cut(if row.need.is_some() { TEXT_LIMIT } else { EXCERPT });
            Ok(row)
        };
        let mut open = cx.ledger.all_open(row)?;
        open.extend(views.for_the_person(row)?);
        open.sort_by_key(|row| row.message.sent_at);
        // Some may have expired.
        let settled = self.settled.iter().filter_map(|&id| cx.ledger.message(id).transpose());
        let links = cx.ledger.links()?.into_iter().filter(|link| link.state().is_some());
        Ok(Lists {
            receipts: receipts(cx, views)?,
            needs,
            open,
            settled: settled.map(|message| Ok(row(message?)?.message)).collect::<ledger::Result<_>>()?,
            links: links.map(|link| link_row(cx, views, &link)).collect::<ledger::Result<_>>()?,
        })
    }
}

fn link_row(cx: &Context, views: Views, link: &Link) -> ledger::Result<LinkRow> {
    let from = Party::Terminal(link.from);
    let to = Party::Terminal(link.to);
    Ok(LinkRow {
        link: links::view(cx, link)?,
        traffic: cx.ledger.count_sent_since(from, to, cx.unix_millis() - TRAFFIC_MILLIS)?,
        waiting: cx.ledger.count_on_their_way(from, to)?,
        actions: views.actions_on_link(link),
    })
}

fn receipts(cx: &Context, views: Views) -> ledger::Result<Vec<SentView>> {
    let mut receipts = Vec::new();
    for terminal in cx.terminals.ids() {
        let settled = cx.ledger.latest(MessageFilter::SettledVia(terminal), RECEIPTS, Ok)?;
        let open = cx.ledger.latest(MessageFilter::OpenVia(terminal), ledger::LONGEST_LIST, Ok)?;
        for message in settled.into_iter().rev().chain(open.into_iter().rev()) {
            receipts.push(receipt(cx, views, terminal, &message)?);
        }
    }
    receipts.sort_by_key(|receipt| receipt.message.sent_at);
    Ok(receipts)
}

fn receipt(cx: &Context, views: Views, terminal: TerminalId, message: &Message) -> ledger::Result<SentView> {
    let mut view = views.message(message, Party::Person)?;
    let reply = view.reply.as_ref().map(|reply| cx.ledger.known_message(reply.id)).transpose()?;
    let held_reply = reply.filter(|reply| Need::of_message(&reply.state).is_some());
    // The person approves nothing that they could not read whole.
    let whole = if held_reply.is_some() { view.reply.take() } else { None };
    view.cut(TEXT_LIMIT);
    view.reply = whole.or(view.reply);
    let subject = held_reply.as_ref().unwrap_or(message);
    let actions = if subject.state.is_on_its_way() { views.actions_on(subject) } else { Vec::new() };
    Ok(SentView { terminal, message: view, actions })
}
