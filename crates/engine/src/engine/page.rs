//! All that the page shows, put together from the parts.

use tieline_core::Link;
use tieline_protocol::settings::Notify;
use tieline_protocol::{Place, ProjectView, Workspace};

use super::Engine;
use crate::ledger::{self, Kept, Project, Terminal};
use crate::views::Views;
use crate::workspace::Lists;
use crate::{recovery, terminals};

impl Engine {
    pub fn workspace(&mut self) -> ledger::Result<Workspace> {
        let cx = &self.cx;
        let views = Views::new(&self.cx, &self.delivery);
        let Lists { receipts, mut needs, open, settled, links } = self.page_lists.get(cx, views)?;
        needs.extend(views.needs_of_terminals());
        let terminals = cx.ledger.terminals()?;
        let all_links = cx.ledger.links()?;
        let agents = views.agents(cx.config.installed());
        Ok(Workspace {
            projects: cx
                .ledger
                .projects()?
                .into_iter()
                .map(|it| self.project_view(it, &terminals, &all_links))
                .collect(),
            terminals: views.terminals(&terminals),
            receipts,
            needs,
            open,
            settled,
            links,
            positions: cx.ledger.kept(Kept::Positions)?.unwrap_or_default(),
            revision: cx.ledger.latest_position()?,
            launchers: views.launchers(&agents),
            agents,
            hosts: views.hosts(),
            phone: self.devices.view(cx)?,
            settings: cx.settings().list().into_iter().filter(|it| it.key != Notify::COMMAND_KEY).collect(),
            warnings: self.warnings().into_iter().chain(cx.config.lost_keys_warning()).collect(),
        })
    }

    pub(crate) fn project_view(
        &self,
        Project { folder, layout }: Project,
        terminals: &[Terminal],
        links: &[Link],
    ) -> ProjectView {
        let auto = if self.cx.settings().layout.auto { self.layout.layout(&folder) } else { None };
        ProjectView {
            name: terminals::project_name_among(&folder, terminals),
            host: Place::of(&folder).host.map(str::to_owned),
            is_auto: auto.is_some(),
            can_resume: recovery::can_resume(&self.cx, &folder, terminals, links),
            layout: auto.unwrap_or(layout),
            folder,
        }
    }

    /// What is wrong in the person's files, or with what they ask for there.
    pub(crate) fn warnings(&self) -> Vec<String> {
        let others = [
            self.ledger_warning(),
            self.cx.machine.ledger_warning(),
            self.cx.config.is_restored().then(|| recovery::BACKUP_WARNING.to_owned()),
            self.devices.problem().map(ToString::to_string),
        ];
        let of_hosts = self.cx.hosts.all().map(|host| host.warning());
        self.cx.config.mistakes().into_iter().chain(others.into_iter().chain(of_hosts).flatten()).collect()
    }
}
