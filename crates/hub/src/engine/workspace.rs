//! What open pages are told. Nothing here is computed while there are none.

use std::sync::Arc;
use std::time::Duration;

use tieline_core::courier::Time;
use tieline_core::{Decision, Message, Need, Party, State, TerminalId};
use tokio::sync::watch;

use super::Engine;
use crate::api::{ActionView, Command, MessageView, PersonVerb, SentView, Verb, Workspace};
use crate::ledger;

/// A burst of changes reaches the page as one, and still within a few frames.
const PUBLISHING_INTERVAL: Duration = Duration::from_millis(40);
/// For each open terminal. Those that are still open are shown however old they are.
const RECEIPTS: u32 = 6;
/// Of each text in a receipt. `link show` has the rest.
const TEXT_LIMIT: usize = 4096;

#[derive(Default)]
pub(super) struct Audience {
    latest: watch::Sender<Arc<str>>,
    published_at: Time,
    /// Something may have changed since then.
    is_behind: bool,
    /// `None` once a message or a terminal's address has changed.
    pub receipts: Option<Vec<SentView>>,
}

impl Audience {
    pub fn deadline(&self) -> Option<Time> {
        self.is_behind.then(|| self.published_at + PUBLISHING_INTERVAL)
    }
}

impl Engine {
    /// The first change that the receiver sees is the whole of the present.
    pub(crate) fn subscribe(&mut self) -> ledger::Result<watch::Receiver<Arc<str>>> {
        self.publish()?;
        let mut receiver = self.audience.latest.subscribe();
        receiver.mark_changed();
        Ok(receiver)
    }

    pub(super) fn publish_if_due(&mut self) -> ledger::Result<()> {
        self.audience.is_behind = !self.audience.latest.is_closed();
        if self.audience.deadline().is_some_and(|due| due <= self.now()) { self.publish() } else { Ok(()) }
    }

    fn publish(&mut self) -> ledger::Result<()> {
        let text: Arc<str> = serde_json::to_string(&self.workspace()?).expect("a view is plain data").into();
        self.audience.latest.send_if_modified(|latest| std::mem::replace(latest, text) != *latest);
        (self.audience.published_at, self.audience.is_behind) = (self.now(), false);
        Ok(())
    }

    fn workspace(&mut self) -> ledger::Result<Workspace> {
        let receipts = self.audience.receipts.take().map_or_else(|| self.receipts(), Ok)?;
        Ok(Workspace {
            projects: self.ledger.projects()?.into_iter().map(|project| self.project_view(project)).collect(),
            terminals: self.terminal_views()?,
            receipts: self.audience.receipts.insert(receipts).clone(),
            launchers: self.launchers(),
            settings: self.files.settings.list(),
            warnings: self.files.mistakes(),
        })
    }

    fn receipts(&self) -> ledger::Result<Vec<SentView>> {
        let mut receipts = Vec::new();
        for &terminal in self.seats.keys() {
            for message in self.ledger.sent_via(terminal, RECEIPTS)? {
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
        cut(&mut view);
        // The person approves nothing that they could not read whole.
        if let Some(reply) = view.reply.as_mut().filter(|_| held_reply.is_none()) {
            cut(reply);
        }
        Ok(SentView { terminal, message: view, actions: actions(held_reply.as_ref().unwrap_or(message)) })
    }
}

fn cut(message: &mut MessageView) {
    for text in
        message.body.iter_mut().chain(&mut message.original_body).filter(|text| text.len() > TEXT_LIMIT)
    {
        text.replace_range(text.floor_char_boundary(TEXT_LIMIT).., "…");
    }
}

fn actions(message: &Message) -> Vec<ActionView> {
    let id = message.id;
    let action = |label: &str, command: Command| ActionView { label: label.to_owned(), command };
    let command = |decision| match decision {
        Decision::Approve => Some(PersonVerb::Approve { id: id.into(), edited: None }),
        Decision::Reject => Some(PersonVerb::Reject { id: id.into(), because: None }),
        Decision::Received => Some(PersonVerb::Received { id }),
        Decision::Resend => Some(PersonVerb::Resend { id }),
        Decision::Attach => None,
    };
    match Need::of_message(&message.state) {
        Some(need) => need
            .actions()
            .iter()
            .filter_map(|&(label, it)| Some(action(label, command(it)?.into())))
            .collect(),
        None if matches!(message.state, State::Queued(_)) => {
            vec![action("Cancel", Verb::Cancel { id }.into())]
        }
        None => Vec::new(),
    }
}
