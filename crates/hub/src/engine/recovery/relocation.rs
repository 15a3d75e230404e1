//! Following a project whose folder has been renamed or moved.

use std::path::Path;

use tieline_core::{Code, Refusal};

use super::resuming::folder_of;
use crate::api::{Recipe, TerminalView, Topic};
use crate::engine::commands::Answer;
use crate::engine::terminals::first_free_name;
use crate::engine::{Engine, Outcome};
use crate::ledger::{self, Project, Subject, Terminal};
use crate::machine::{Job, Place};

impl Engine {
    pub(crate) fn relocate(&mut self, project: &str, folder: &str) -> Outcome<Answer> {
        let from = folder_of(project, &self.ledger.terminals()?)?;
        let (machine, path) =
            self.locate_folder(Place { path: Place::of(folder).path, ..Place::of(&from) })?;
        let hub = self.inbox.clone();
        Ok(Answer::task(async move {
            let path: String = machine.ask(Job::FindFolder(path.into())).await?;
            let to = Place { path: &path, ..Place::of(&from) }.to_string();
            if to == from {
                let cause = format!("The project is in {to} already.");
                return Err(Refusal::new(Code::WrongState, cause, "Name the folder that it has moved to."));
            }
            // A forgotten FOLDER would otherwise merge the project into whichever is here.
            let is_still_there =
                machine.ask::<String>(Job::FindFolder(Place::of(&from).path.into())).await.is_ok();
            let target = to.clone();
            let is_taken = hub.ask(move |engine| {
                Ok(engine.ledger.terminals()?.iter().any(|it| it.project_folder == target))
            });
            if is_still_there && is_taken.await? {
                let cause =
                    format!("{from} is still there, and {to} is a project with terminals of its own.");
                return Err(Refusal::new(Code::WrongState, cause, "Name the folder that it has moved to."));
            }
            hub.change(move |engine| Ok(engine.move_terminals(&from, &to)?)).await
        }))
    }

    /// One whose name has been taken in the new folder meanwhile gets the next free one.
    fn move_terminals(&mut self, from: &str, to: &str) -> ledger::Result<Vec<TerminalView>> {
        let mut terminals = [self.ledger.terminals()?, self.ledger.kept_places()?].concat();
        terminals.retain(|it| [from, to].contains(&it.project_folder.as_str()));
        let (moving, staying): (Vec<Terminal>, Vec<Terminal>) =
            terminals.into_iter().partition(|it| it.project_folder == from);
        let mut taken: Vec<String> = staying.into_iter().map(|it| it.address.name).collect();
        let mut views = Vec::new();
        for Terminal { address, .. } in moving {
            let name = first_free_name(Some(&address.name), |name| taken.iter().all(|it| it != name));
            taken.push(name.clone());
            self.ledger.add_former_address(&address)?;
            let moved = self.change_terminal(address.id, |terminal| {
                terminal.project_folder = to.to_owned();
                terminal.address.project = Place::of(to).name();
                terminal.address.name = name;
                terminal.saved.iter_mut().for_each(|saved| saved.has_moved = true);
                let by_hand = terminal.saved.as_mut().and_then(|saved| saved.recipe.as_mut());
                by_hand.into_iter().chain([&mut terminal.recipe]).for_each(|recipe| follow(recipe, from, to));
            })?;
            let text = format!("{address} is now {}, in {to}.", moved.address);
            self.ledger.log(Topic::Terminal, Subject::Terminal(address.id), "relocated", &text)?;
            views.push(self.terminal_view(&moved));
        }
        if let Some(Project { layout, .. }) = self.ledger.project(from)? {
            self.ledger.remove_project(from)?;
            self.ledger.save_project(&Project { folder: to.to_owned(), layout })?;
        }
        Ok(views)
    }
}

/// Its program and its variables may name paths in the project too, as those of a virtual environment do.
fn follow(recipe: &mut Recipe, from: &str, to: &str) {
    let (from, to) = (Place::of(from).path, Path::new(Place::of(to).path));
    for path in recipe.command.iter_mut().chain(recipe.environment.values_mut()).chain([&mut recipe.folder]) {
        if let Ok(inside) = Path::new(&*path.to_string_lossy()).strip_prefix(from) {
            *path = to.iter().chain(inside).collect::<std::path::PathBuf>().into();
        }
    }
}
