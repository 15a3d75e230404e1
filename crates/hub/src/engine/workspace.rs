//! What open pages are told. Nothing here is computed while there are none.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use tieline_core::courier::Time;
use tieline_core::{Link, Message, MessageId, Need, Party, TerminalId};
use tokio::sync::watch;

use super::commands::plain;
use super::history::EXCERPT;
use super::needs::TEXT_LIMIT;
use super::{Engine, unix_millis};
use crate::api::{LinkRow, MessageRow, MessageView, NeedView, Positions, SentView, Workspace};
use crate::ledger::{self, Kept, MessageFilter};

/// A burst of changes reaches the page as one, and still within a few frames.
const PUBLISHING_INTERVAL: Duration = Duration::from_millis(40);
/// However much there is to tell, the engine spends this many times as long on everything else.
const REST_PER_PUBLISHING: u32 = 4;
/// On a busy machine one publishing may take long by chance, and the page must not lag for that.
const LONGEST_REST: Duration = Duration::from_millis(250);
/// For each open terminal. Those that are still open are shown however old they are.
const RECEIPTS: u32 = 6;
const SETTLED: usize = 30;
const TRAFFIC_MILLIS: i64 = 60 * 60 * 1000;

#[derive(Default)]
pub(super) struct Audience {
    latest: watch::Sender<Arc<Value>>,
    rests_until: Time,
    /// Something may have changed since the last publishing.
    is_behind: bool,
    /// Latest first.
    settled: VecDeque<MessageId>,
    stored: Option<Stored>,
}

/// The views that change only with the ledger, or by the minute.
#[derive(Clone)]
struct Stored {
    as_of: (u64, u64),
    receipts: Vec<SentView>,
    needs: Vec<NeedView>,
    open: Vec<MessageRow>,
    settled: Vec<MessageView>,
    links: Vec<LinkRow>,
}

impl Audience {
    pub fn deadline(&self) -> Option<Time> {
        self.is_behind.then_some(self.rests_until)
    }

    pub fn is_present(&self) -> bool {
        !self.latest.is_closed()
    }

    /// For when writes have been undone.
    pub fn forget_stored(&mut self) {
        self.stored = None;
    }

    pub fn settled(&mut self, id: MessageId) {
        self.settled.retain(|&earlier| earlier != id);
        self.settled.push_front(id);
        self.settled.truncate(SETTLED);
    }
}

impl Engine {
    /// The first change that the receiver sees is the whole of the present.
    pub(crate) fn subscribe(&mut self) -> ledger::Result<watch::Receiver<Arc<Value>>> {
        if self.audience.settled.is_empty() {
            let mut latest = Vec::new();
            for filter in [MessageFilter::Settled, MessageFilter::OpenTo(Party::Person)] {
                latest.extend(self.ledger.latest(filter, SETTLED as u32, |it| Ok((it.sent_at, it.id)))?);
            }
            latest.sort();
            latest.into_iter().for_each(|(_, id)| self.audience.settled(id));
        }
        self.publish()?;
        let mut receiver = self.audience.latest.subscribe();
        receiver.mark_changed();
        Ok(receiver)
    }

    pub(super) fn publish_if_due(&mut self) -> ledger::Result<()> {
        self.audience.is_behind = self.audience.is_present();
        if self.audience.deadline().is_some_and(|due| due <= self.now()) { self.publish() } else { Ok(()) }
    }

    pub(super) fn place_cards(&self, moved: Option<Positions>) -> ledger::Result<()> {
        let mut positions = Positions::new();
        if let Some(moved) = moved {
            positions = self.positions()?.into_iter().chain(moved).collect();
            positions.retain(|&id, _| self.known(id).is_ok());
        }
        self.ledger.keep(Kept::Positions, &positions)
    }

    fn positions(&self) -> ledger::Result<Positions> {
        Ok(self.ledger.kept(Kept::Positions)?.unwrap_or_default())
    }

    fn publish(&mut self) -> ledger::Result<()> {
        let began = self.now();
        // This stands if the ledger fails, so that the next try is not at once.
        self.audience.rests_until = began + LONGEST_REST;
        let workspace = Arc::new(plain(self.workspace()?));
        self.audience.latest.send_if_modified(|latest| std::mem::replace(latest, workspace) != *latest);
        let rest = ((self.now() - began) * REST_PER_PUBLISHING).clamp(PUBLISHING_INTERVAL, LONGEST_REST);
        (self.audience.rests_until, self.audience.is_behind) = (self.now() + rest, false);
        Ok(())
    }

    fn workspace(&mut self) -> ledger::Result<Workspace> {
        let as_of = (self.ledger.changes(), self.now().as_secs() / 60);
        let stored = self.audience.stored.take().filter(|stored| stored.as_of == as_of);
        let stored = stored.map_or_else(|| self.stored(as_of), Ok)?;
        let Stored { receipts, mut needs, open, settled, links, .. } =
            self.audience.stored.insert(stored).clone();
        needs.extend(self.needs_of_terminals());
        let (terminals, all_links, agents) =
            (self.ledger.terminals()?, self.ledger.links()?, self.agent_views());
        let project = |project| self.project_view(project, &terminals, &all_links);
        Ok(Workspace {
            projects: self.ledger.projects()?.into_iter().map(project).collect(),
            terminals: terminals.iter().map(|terminal| self.terminal_view(terminal)).collect(),
            receipts,
            needs,
            open,
            settled,
            links,
            positions: self.positions()?,
            revision: self.ledger.latest_position()?,
            launchers: self.launchers(&agents),
            agents,
            hosts: self.host_views(),
            phone: self.phone_view()?,
            settings: self.files.settings.list(),
            warnings: self.mistakes().into_iter().chain(self.site.warning()).collect(),
        })
    }

    fn stored(&self, as_of: (u64, u64)) -> ledger::Result<Stored> {
        let mut needs = self.stored_needs()?;
        needs.iter_mut().flat_map(|need| &mut need.message).for_each(|message| message.cut(TEXT_LIMIT));
        let row = |message: Message| {
            let mut row = self.message_row(&message)?;
            row.message.cut(if row.need.is_some() { TEXT_LIMIT } else { EXCERPT });
            Ok(row)
        };
        let mut open = self.ledger.all_open(row)?;
        open.extend(self.for_the_person(row)?);
        open.sort_by_key(|row| row.message.sent_at);
        // Some may have expired.
        let settled = self.audience.settled.iter().filter_map(|&id| self.ledger.message(id).transpose());
        let settled = settled.map(|message| Ok(row(message?)?.message));
        let links = self.ledger.links()?.into_iter().filter(|link| link.state().is_some());
        Ok(Stored {
            as_of,
            receipts: self.receipts()?,
            needs,
            open,
            settled: settled.collect::<ledger::Result<_>>()?,
            links: links.map(|link| self.link_row(&link)).collect::<ledger::Result<_>>()?,
        })
    }

    fn link_row(&self, link: &Link) -> ledger::Result<LinkRow> {
        let (from, to) = (Party::Terminal(link.from), Party::Terminal(link.to));
        Ok(LinkRow {
            link: self.link_view(link)?,
            traffic: self.ledger.count_sent_since(from, to, unix_millis() - TRAFFIC_MILLIS)?,
            waiting: self.ledger.count_on_their_way(from, to)?,
            actions: self.actions_on_link(link),
        })
    }

    fn receipts(&self) -> ledger::Result<Vec<SentView>> {
        let mut receipts = Vec::new();
        for &terminal in self.seats.keys() {
            let settled = self.ledger.latest(MessageFilter::SettledVia(terminal), RECEIPTS, Ok)?;
            let open = self.ledger.latest(MessageFilter::OpenVia(terminal), ledger::LONGEST_LIST, Ok)?;
            for message in settled.into_iter().rev().chain(open.into_iter().rev()) {
                receipts.push(self.receipt(terminal, &message)?);
            }
        }
        receipts.sort_by_key(|receipt| receipt.message.sent_at);
        Ok(receipts)
    }

    fn receipt(&self, terminal: TerminalId, message: &Message) -> ledger::Result<SentView> {
        let mut view = self.message_view(message, Party::Person)?;
        let reply = view.reply.as_ref().map(|reply| self.message(reply.id)).transpose()?;
        let held_reply = reply.filter(|reply| Need::of_message(&reply.state).is_some());
        // The person approves nothing that they could not read whole.
        let whole = view.reply.take_if(|_| held_reply.is_some());
        view.cut(TEXT_LIMIT);
        view.reply = whole.or(view.reply);
        let subject = held_reply.as_ref().unwrap_or(message);
        let actions = if subject.state.is_on_its_way() { self.actions_on(subject) } else { Vec::new() };
        Ok(SentView { terminal, message: view, actions })
    }
}
