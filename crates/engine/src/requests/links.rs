//! Asking for links, and the person's changes to them.

use tieline_core::{CancelReason, Code, Link, Party};
use tieline_protocol::{LinkView, verb};

use crate::{Engine, Handle, Outcome, links, refuse, terminals};

impl Handle for verb::Links {
    type Output = Vec<LinkView>;

    fn handle(self, engine: &mut Engine, _: Party) -> Outcome<Self::Output> {
        Ok(engine.views().links(&engine.cx.ledger.links()?)?)
    }
}

impl Handle for verb::RequestLink {
    type Output = LinkView;

    fn handle(self, Engine { cx, delivery, .. }: &mut Engine, caller: Party) -> Outcome<Self::Output> {
        let Party::Terminal(from) = caller else {
            let next = "Link two terminals with `tieline connect A B`.";
            return refuse(Code::AgentOnly, "The person needs no link to send.", next);
        };
        let mut link = links::between(cx, from, terminals::resolve_open(cx, caller, &self.target)?.id())?;
        link.request(self.permissions, cx.config.approves_links())?;
        let link = links::save(cx, delivery, link)?;
        Ok(links::view(cx, &link)?)
    }
}

impl Handle for verb::Consent {
    type Output = Vec<String>;

    fn handle(self, Engine { cx, .. }: &mut Engine, _: Party) -> Outcome<Self::Output> {
        Ok(links::terms(cx, &links::named(cx, &self.from, &self.to)?, self.permissions)?)
    }
}

impl Handle for verb::Connect {
    type Output = LinkView;

    fn handle(self, Engine { cx, delivery, .. }: &mut Engine, _: Party) -> Outcome<Self::Output> {
        let mut link = links::named(cx, &self.from, &self.to)?;
        if self.is_repeat {
            let before = link.granted;
            link.connect_without_loosening(self.mode, self.permissions);
            // A terminal that the file did not start may only happen to have one of its names.
            for end in [link.from, link.to] {
                if cx.ledger.known_terminal(end)?.assignment.entry.is_none() {
                    link.hold_new_reading(before);
                }
            }
        } else {
            link.connect(self.mode, self.permissions);
        }
        if links::can_relink(cx, &link) {
            link.relink();
        }
        let link = links::save(cx, delivery, link)?;
        Ok(links::view(cx, &link)?)
    }
}

impl Handle for verb::Permit {
    type Output = LinkView;

    fn handle(self, Engine { cx, delivery, .. }: &mut Engine, _: Party) -> Outcome<Self::Output> {
        let mut link = links::named(cx, &self.from, &self.to)?;
        links::check_not_quarantined(&link)?;
        link.permit(self.permission, self.granted);
        let link = links::save(cx, delivery, link)?;
        Ok(links::view(cx, &link)?)
    }
}

/// It works where there is no link too, to keep agents from making one.
impl Handle for verb::Disconnect {
    type Output = LinkView;

    fn handle(self, Engine { cx, delivery, .. }: &mut Engine, _: Party) -> Outcome<Self::Output> {
        let mut link = links::named(cx, &self.from, &self.to)?;
        link.disconnect();
        let link = links::save(cx, delivery, link)?;
        Ok(links::view(cx, &link)?)
    }
}

impl Handle for verb::Relink {
    type Output = Vec<LinkView>;

    fn handle(self, Engine { cx, delivery, .. }: &mut Engine, _: Party) -> Outcome<Self::Output> {
        let quarantined = links::quarantined(cx, self.target.as_deref())?;
        let (ready, away): (Vec<Link>, Vec<Link>) =
            quarantined.into_iter().partition(|it| links::can_relink(cx, it));
        if let ([], [link, ..]) = (&ready[..], &away[..]) {
            let end = if cx.terminals.has_left(link.to) { link.to } else { link.from };
            let address = terminals::address_of(cx, end)?;
            let cause = format!("No agent runs in {address}, so there is nothing to relink to.");
            let next = format!(
                "Bring it back with `tieline restart {end}`, or its whole team with `tieline resume`."
            );
            return refuse(Code::TerminalClosed, cause, next);
        }
        links::relink(cx, delivery, &ready)?.iter().map(|link| Ok(links::view(cx, link)?)).collect()
    }
}

impl Handle for verb::Clear {
    type Output = Vec<LinkView>;

    fn handle(self, Engine { cx, delivery, .. }: &mut Engine, _: Party) -> Outcome<Self::Output> {
        let mut views = Vec::new();
        for mut link in links::quarantined(cx, self.target.as_deref())? {
            link.discard();
            views.push(links::view(cx, &link)?);
            links::save_and_cancel_blocked(cx, delivery, link, CancelReason::LinkRemoved)?;
        }
        Ok(views)
    }
}
