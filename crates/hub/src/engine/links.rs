//! Making, changing and removing links, and what that means for the messages on them.

use tieline_core::{
    Clearance, Code, Link, LinkState, Message, Mode, Party, Permission, Permissions, Reason, Refusal, State,
    TerminalId,
};

use super::{Engine, Outcome, fresh_id};
use crate::api::{LinkView, Topic};
use crate::ledger::{self, Subject};

impl Engine {
    /// Two terminals that were never linked have a link that grants nothing.
    pub(super) fn link(&self, from: TerminalId, to: TerminalId) -> ledger::Result<Link> {
        match self.ledger.link_between(from, to)? {
            Some(link) => Ok(link),
            None => Ok(Link::between(fresh_id(|id| self.ledger.link(id))?, from, to)),
        }
    }

    /// Stores a link if it has changed, and applies it to what is queued on it.
    pub(super) fn save_link(&mut self, link: &Link) -> ledger::Result<()> {
        let link = &self.quarantined_if_need_be(link.clone())?;
        let before = self.ledger.link_between(link.from, link.to)?;
        if before.as_ref() == Some(link) {
            return Ok(());
        }
        self.ledger.save_link(link)?;
        let (view, was) = (self.link_view(link)?, before.and_then(|before| before.state()));
        let event = view.state.map_or("removed".to_owned(), |state| state.to_string());
        // A quarantine that only changes its reason is no news.
        if was != Some(LinkState::Quarantined) || view.state != was {
            let why = match link.quarantined_because() {
                Some(Reason::Quarantined { terminal, upset }) => format!(" because {terminal} {upset}."),
                _ => view.reason.as_ref().map_or(".".to_owned(), |reason| format!(". {}", reason.text)),
            };
            self.ledger.log(
                Topic::Link,
                Subject::Link(link.id),
                &event,
                &format!("The link {view} is {event}{why}"),
            )?;
        }
        if was == Some(LinkState::Quarantined) && view.state == Some(LinkState::Active) {
            self.expect_answers_on(link)?;
        }
        self.messages_on(link)?.into_iter().try_for_each(|message| self.review(message.id))
    }

    pub(super) fn open_return_link(&mut self, link: &Link) -> ledger::Result<()> {
        let mut back = self.link(link.to, link.from)?;
        back.open_for_reply();
        self.save_link(&back)
    }

    pub(super) fn request_link(
        &mut self,
        caller: Party,
        target: &str,
        wanted: Permissions,
    ) -> Outcome<LinkView> {
        let Party::Terminal(from) = caller else {
            let next = "Link two terminals with `tieline connect A B`.";
            return Err(Refusal::new(Code::AgentOnly, "The person needs no link to send.", next).into());
        };
        let mut link = self.link(from, self.resolve_open(caller, target)?)?;
        link.request(wanted, self.files.settings.links.auto_approve)?;
        self.save_link(&link)?;
        Ok(self.link_view(&link)?)
    }

    pub(super) fn connect(
        &mut self,
        from: &str,
        to: &str,
        mode: Option<Mode>,
        permissions: Option<Permissions>,
    ) -> Outcome<LinkView> {
        let mut link = self.link_named(from, to)?;
        link.connect(mode, permissions);
        if !self.has_left(link.from) && !self.has_left(link.to) {
            link.relink();
        }
        self.save_link(&link)?;
        Ok(self.link_view(&self.link(link.from, link.to)?)?)
    }

    pub(super) fn permit(
        &mut self,
        from: &str,
        to: &str,
        permission: Permission,
        is_granted: bool,
    ) -> Outcome<LinkView> {
        let mut link = self.link_named(from, to)?;
        self.check_not_quarantined(&link)?;
        link.permit(permission, is_granted);
        self.save_link(&link)?;
        Ok(self.link_view(&link)?)
    }

    /// Works where there is no link too, to keep agents from making one.
    pub(super) fn disconnect(&mut self, from: &str, to: &str) -> Outcome<LinkView> {
        let mut link = self.link_named(from, to)?;
        link.disconnect();
        self.save_link(&link)?;
        Ok(self.link_view(&link)?)
    }

    pub(super) fn auto_approve_waiting_links(&mut self) -> ledger::Result<()> {
        for Link { from, to, .. } in self.ledger.links()? {
            // Releasing one link's messages may have opened another.
            let mut link = self.link(from, to)?;
            link.auto_approve();
            self.save_link(&link)?;
        }
        Ok(())
    }

    /// The person would be approving a link for someone who is no longer there.
    pub(super) fn cancel_link_requests_of(&mut self, terminal: TerminalId) -> ledger::Result<()> {
        let asks = |link: &Link| !link.requested.is_empty() && link.quarantine.is_none();
        for mut link in self.ledger.links_of(terminal)?.into_iter().filter(asks) {
            link.cancel_request();
            self.save_narrowed_link(&link, &Reason::TerminalChanged)?;
        }
        Ok(())
    }

    /// Returns the queued messages that could no longer pass, which are cancelled for this reason.
    pub(super) fn save_narrowed_link(
        &mut self,
        link: &Link,
        reason: &Reason,
    ) -> ledger::Result<Vec<Message>> {
        let mut stranded = self.messages_on(link)?;
        stranded.retain(|message| {
            matches!(message.state, State::Queued(_)) && link.clearance(message) == Clearance::Closed
        });
        for message in &stranded {
            self.settle(message.clone(), State::Cancelled(reason.clone()))?;
        }
        self.save_link(link)?;
        Ok(stranded)
    }

    fn messages_on(&self, link: &Link) -> ledger::Result<Vec<Message>> {
        let mut messages = self.ledger.on_their_way_to(Party::Terminal(link.to))?;
        messages.retain(|message| message.from == Party::Terminal(link.from));
        Ok(messages)
    }

    pub(super) fn link_named(&self, from: &str, to: &str) -> Outcome<Link> {
        let (from, to) =
            (self.resolve(Party::Person, from)?.address, self.resolve(Party::Person, to)?.address);
        if from.id == to.id {
            let cause = format!("Both ends are {from}.");
            return Err(Refusal::new(Code::OwnTerminal, cause, "Name two different terminals.").into());
        }
        Ok(self.link(from.id, to.id)?)
    }
}
