//! The page's workspace: projects, layouts, the Team Map and Agent Input's drafts.

use std::path::PathBuf;

use tieline_core::text::harmless_line;
use tieline_core::{BODY_LIMIT, Code, Party, TerminalId, body_too_large};
use tieline_protocol::{Editor, NewTerminal, Place, Positions, ProjectView, Surroundings, verb};

use crate::ledger::{Kept, Project};
use crate::{Context, Engine, Handle, Operation, Outcome, hosts, launching, refuse, terminals};

/// An absolute path on some machine.
pub struct Folder {
    pub host: Option<String>,
    pub path: PathBuf,
}

impl Folder {
    pub(super) fn typed(cx: &Context, place: Place) -> Outcome<Self> {
        Ok(Self { host: place.host.map(str::to_owned), path: hosts::absolute_path(cx, place)? })
    }
}

/// Completes a folder as the person types it.
pub struct CompleteFolder(pub String);

impl Operation for CompleteFolder {
    type Output = Folder;
    const WORKS_ON_A_FULL_DISK: bool = true;

    fn run(self, Engine { cx, .. }: &mut Engine) -> Outcome<Self::Output> {
        Folder::typed(cx, Place::of(&self.0))
    }
}

/// The hub looks for the folder, and reports back with [`SaveProject`].
impl Handle for verb::AddProject {
    type Output = Folder;

    fn handle(self, Engine { cx, .. }: &mut Engine, _: Party) -> Outcome<Self::Output> {
        Folder::typed(cx, Place::of(&self.folder))
    }
}

/// The real path of a folder that exists.
pub struct SaveProject(pub String);

impl Operation for SaveProject {
    type Output = ProjectView;

    fn run(self, engine: &mut Engine) -> Outcome<Self::Output> {
        let project = terminals::keep_project(&mut engine.cx, &self.0, None)?;
        Ok(engine.project_view(project, &engine.cx.ledger.terminals()?, &engine.cx.ledger.links()?))
    }
}

impl Handle for verb::RemoveProject {
    type Output = ();

    fn handle(self, Engine { cx, .. }: &mut Engine, _: Party) -> Outcome<Self::Output> {
        if let Some(open) = cx.terminals.all().find(|open| open.record.project_folder == self.folder) {
            let cause = format!("{} is still open.", open.record.address);
            return refuse(Code::WrongState, cause, "Close the project's terminals first.");
        }
        Ok(cx.ledger.remove_project(&self.folder)?)
    }
}

impl Handle for verb::SetLayout {
    type Output = ();

    fn handle(self, Engine { cx, layout, .. }: &mut Engine, _: Party) -> Outcome<Self::Output> {
        self.layout.check()?;
        check_project(cx, &self.folder)?;
        layout.overrule(&self.folder);
        Ok(cx.ledger.save_project(&Project { folder: self.folder, layout: self.layout })?)
    }
}

impl Handle for verb::Place {
    type Output = ();

    fn handle(self, Engine { cx, .. }: &mut Engine, _: Party) -> Outcome<Self::Output> {
        let mut positions = Positions::new();
        if let Some(moved) = self.positions {
            positions = cx.ledger.kept(Kept::Positions)?.unwrap_or_default();
            positions.extend(moved);
            positions.retain(|&id, _| terminals::find(cx, id).is_ok());
        }
        Ok(cx.ledger.keep(Kept::Positions, &positions)?)
    }
}

impl Handle for verb::Editor {
    type Output = Editor;

    fn handle(self, Engine { cx, .. }: &mut Engine, _: Party) -> Outcome<Self::Output> {
        terminals::find(cx, self.id)?;
        Ok(cx.ledger.editor(self.id)?)
    }
}

impl Handle for verb::SaveDraft {
    type Output = ();

    fn handle(self, Engine { cx, .. }: &mut Engine, _: Party) -> Outcome<Self::Output> {
        if self.text.len() > BODY_LIMIT {
            return Err(body_too_large().into());
        }
        terminals::find(cx, self.id)?;
        let stored = cx.ledger.draft(self.id)?;
        if self.replaces.is_some_and(|known| known != stored) && !self.text.starts_with(&stored) {
            cx.ledger.add_to_history(self.id, &stored)?;
        }
        Ok(cx.ledger.save_draft(self.id, &self.text)?)
    }
}

/// Plans the page's New terminal.
pub struct PlanTerminal {
    pub new: NewTerminal,
    pub surroundings: Surroundings,
}

impl Operation for PlanTerminal {
    type Output = launching::OpenPlan;
    const READS_FILES: bool = true;
    const WORKS_ON_A_FULL_DISK: bool = true;

    fn run(self, Engine { cx, .. }: &mut Engine) -> Outcome<Self::Output> {
        check_project(cx, &self.new.folder)?;
        Ok(launching::plan_order(cx, launching::order_from_page(cx, self.new, self.surroundings)?)?)
    }
}

/// Refuses a folder that is no project.
pub struct CheckProject(pub String);

impl Operation for CheckProject {
    type Output = ();
    const WORKS_ON_A_FULL_DISK: bool = true;

    fn run(self, Engine { cx, .. }: &mut Engine) -> Outcome<Self::Output> {
        check_project(cx, &self.0)
    }
}

/// The host that a terminal is on.
pub struct HostOf(pub TerminalId);

impl Operation for HostOf {
    type Output = Option<String>;
    const WORKS_ON_A_FULL_DISK: bool = true;

    fn run(self, Engine { cx, .. }: &mut Engine) -> Outcome<Self::Output> {
        Ok(terminals::find(cx, self.0)?.host().map(str::to_owned))
    }
}

fn check_project(cx: &Context, folder: &str) -> Outcome<()> {
    if cx.ledger.project(folder)?.is_none() {
        return refuse(
            Code::UnknownProject,
            format!("{} is not a project.", harmless_line(folder)),
            "Add it first.",
        );
    }
    Ok(())
}
