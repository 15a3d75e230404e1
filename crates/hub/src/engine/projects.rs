//! Projects and their layouts.

use tieline_core::layout::Layout;
use tieline_core::text::harmless_line;
use tieline_core::{Code, Link, Refusal, TerminalId};

use super::commands::Answer;
use super::{Engine, Outcome};
use crate::api::ProjectView;
use crate::ledger::{self, Project, Terminal};
use crate::machine::{Job, Place};

impl Engine {
    pub(super) fn add_project(&mut self, folder: &str) -> Outcome<Answer> {
        let place = Place::of(folder);
        let ((machine, path), host) = (self.locate_folder(place)?, place.host.map(str::to_owned));
        let hub = self.inbox.clone();
        Ok(Answer::task(async move {
            let path: String = machine.ask(Job::FindFolder(path.into())).await?;
            hub.change(move |engine| {
                let project =
                    engine.keep_project(&Place { host: host.as_deref(), path: &path }.to_string(), None)?;
                Ok(engine.project_view(project, &engine.ledger.terminals()?, &engine.ledger.links()?))
            })
            .await
        }))
    }

    /// Adds the project if it is new. One that shows nothing yet shows the terminal.
    pub(super) fn keep_project(
        &mut self,
        folder: &str,
        terminal: Option<TerminalId>,
    ) -> ledger::Result<Project> {
        let layout = self.ledger.project(folder)?.map(|project| project.layout);
        let layout = layout.filter(|layout| layout.panes != [None]).unwrap_or(Layout::single(terminal));
        let project = Project { folder: folder.to_owned(), layout };
        self.ledger.save_project(&project).map(|()| project)
    }

    pub(super) fn remove_project(&mut self, folder: &str) -> Outcome<()> {
        if let Some(seat) = self.seats.values().find(|seat| seat.terminal.project_folder == folder) {
            let cause = format!("{} is still open.", seat.terminal.address);
            return Err(Refusal::new(Code::WrongState, cause, "Close the project's terminals first.").into());
        }
        Ok(self.ledger.remove_project(folder)?)
    }

    pub(super) fn set_layout(&mut self, folder: &str, layout: Layout) -> Outcome<()> {
        layout.check()?;
        self.ledger.save_project(&Project { layout, ..self.find_project(folder)? })?;
        self.orchestrations.overrule(folder);
        Ok(())
    }

    pub(crate) fn find_project(&self, folder: &str) -> Outcome<Project> {
        let cause = format!("{} is not a project.", harmless_line(folder));
        Ok(self.ledger.project(folder)?.ok_or(Refusal::new(Code::UnknownProject, cause, "Add it first."))?)
    }

    pub(super) fn project_view(
        &self,
        Project { folder, layout }: Project,
        terminals: &[Terminal],
        links: &[Link],
    ) -> ProjectView {
        let auto = self.orchestrations.layout(&folder).filter(|_| self.files.settings.layout.auto);
        ProjectView {
            name: Place::of(&folder).name(),
            host: Place::of(&folder).host.map(str::to_owned),
            is_auto: auto.is_some(),
            can_resume: self.can_resume(&folder, terminals, links),
            layout: auto.unwrap_or(layout),
            folder,
        }
    }
}
