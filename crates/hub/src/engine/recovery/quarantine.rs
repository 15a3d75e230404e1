//! Links with an end that has left: holding them, relinking them and clearing them.

use tieline_core::{Code, Departure, Link, Party, READING, Reason, Refusal, TerminalId};

use crate::api::LinkView;
use crate::engine::{Engine, Outcome};
use crate::ledger::{self, Terminal};

fn quarantine(link: &mut Link, end: &Terminal, upset: Departure) {
    let reason = Reason::Quarantined { terminal: end.address.to_string(), upset };
    link.quarantine(end.address.id, end.conversation().map(str::to_owned), reason);
}

impl Engine {
    pub(crate) fn quarantine_links_of(&mut self, id: TerminalId, upset: Departure) -> ledger::Result<()> {
        let terminal = self.terminal(id)?;
        for Link { from, to, .. } in self.ledger.links_of(id)? {
            let mut link = self.link(from, to)?;
            quarantine(&mut link, &terminal, upset);
            self.save_narrowed_link(&link, &Reason::TerminalChanged)?;
        }
        Ok(())
    }

    /// A link that is made while an end is away must not open by itself when somebody takes its place.
    pub(crate) fn quarantined_if_need_be(&self, mut link: Link) -> ledger::Result<Link> {
        for end in [link.from, link.to].into_iter().filter(|&end| self.has_left(end)) {
            let terminal = self.terminal(end)?;
            let at_stake = if link.quarantine.is_some() { link.granted & READING } else { link.granted };
            if !at_stake.is_empty() && terminal.generation > 0 {
                quarantine(&mut link, &terminal, self.upset_of(end));
            }
        }
        Ok(link)
    }

    /// The terminal is open again, so the reason names whichever end is still away, or else its restart.
    pub(crate) fn reword_quarantines_of(&mut self, id: TerminalId) -> ledger::Result<()> {
        for mut link in self.ledger.links_of(id)? {
            let end = [link.from, link.to].into_iter().find(|&end| self.has_left(end)).unwrap_or(id);
            if let Some(quarantine) = &mut link.quarantine {
                let terminal = self.name_of(Party::Terminal(end))?;
                quarantine.reason = Reason::Quarantined { terminal, upset: self.upset_of(end) };
                self.save_link(&link)?;
            }
        }
        Ok(())
    }

    fn upset_of(&self, end: TerminalId) -> Departure {
        match self.seats.get(&end) {
            None => Departure::Closed,
            Some(seat) if seat.agent_has_left() => Departure::AgentLeft,
            Some(_) => Departure::Restarted,
        }
    }

    pub(crate) fn can_relink(&self, link: &Link) -> bool {
        link.quarantine.is_some() && !self.has_left(link.from) && !self.has_left(link.to)
    }

    pub(crate) fn check_not_quarantined(&self, link: &Link) -> Result<(), Refusal> {
        let Some(reason) = link.quarantined_because() else { return Ok(()) };
        let next = "The person can relink it, with `tieline relink` or `tieline resume`.";
        Err(Refusal::new(Code::Quarantined, reason.to_string(), next))
    }

    pub(crate) fn relink(&mut self, target: Option<&str>) -> Outcome<Vec<LinkView>> {
        let (ready, away): (Vec<Link>, Vec<Link>) =
            self.quarantined(target)?.into_iter().partition(|link| self.can_relink(link));
        if let Some(link) = away.first().filter(|_| ready.is_empty()) {
            let end = if self.has_left(link.to) { link.to } else { link.from };
            let cause = format!(
                "No agent runs in {}, so there is nothing to relink to.",
                self.name_of(Party::Terminal(end))?
            );
            let next = format!(
                "Bring it back with `tieline restart {end}`, or its whole team with `tieline resume`."
            );
            return Err(Refusal::new(Code::TerminalClosed, cause, next).into());
        }
        Ok(self.lift_quarantines(ready)?)
    }

    pub(super) fn lift_quarantines(&mut self, links: Vec<Link>) -> ledger::Result<Vec<LinkView>> {
        let mut views = Vec::new();
        for Link { from, to, .. } in links {
            // Releasing one link's messages may have opened another.
            let mut link = self.link(from, to)?;
            link.relink();
            self.save_link(&link)?;
            views.push(self.link_view(&link)?);
        }
        Ok(views)
    }

    pub(crate) fn clear(&mut self, target: Option<&str>) -> Outcome<Vec<LinkView>> {
        let mut views = Vec::new();
        for mut link in self.quarantined(target)? {
            link.clear();
            self.save_narrowed_link(&link, &Reason::LinkRemoved)?;
            views.push(self.link_view(&link)?);
        }
        Ok(views)
    }

    fn quarantined(&self, target: Option<&str>) -> Outcome<Vec<Link>> {
        let mut links = self.ledger.links()?;
        match target.map(|target| (target, target.parse())) {
            None => {}
            Some((_, Ok(id))) => {
                let unknown = Refusal::new(
                    Code::UnknownId,
                    format!("There is no link {id}."),
                    "`tieline links` lists them.",
                );
                links = vec![self.ledger.link(id)?.ok_or(unknown)?];
            }
            Some((target, Err(_))) => {
                let mut ends = self.ledger.terminals()?;
                ends.retain(|terminal| terminal.project_folder == target);
                if ends.is_empty() && self.ledger.project(target)?.is_none() {
                    ends.push(self.resolve(Party::Person, target)?);
                }
                links.retain(|link| ends.iter().any(|end| [link.from, link.to].contains(&end.address.id)));
            }
        }
        links.retain(|link| link.quarantine.is_some());
        Ok(links)
    }
}
