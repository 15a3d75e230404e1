//! Following a project whose folder has been renamed or moved.

use std::collections::BTreeSet;
use std::path::Path;

use tieline_core::text::harmless_line;
use tieline_core::{Code, Refusal};
use tieline_protocol::{Place, Recipe};

use crate::ledger::{self, Project, Terminal};
use crate::{Context, terminals};

/// The folder of a project that goes by its name or its folder.
pub fn folder_of(project: &str, terminals: &[Terminal]) -> Result<String, Refusal> {
    let folders: BTreeSet<&str> = terminals.iter().map(|terminal| terminal.project_folder.as_str()).collect();
    let project = harmless_line(project);
    let name = |folder: &str| terminals::project_name_among(folder, terminals);
    let is_meant = |folder: &&&str| harmless_line(folder) == project || name(folder) == project;
    match folders.iter().filter(is_meant).copied().collect::<Vec<_>>()[..] {
        [folder] => Ok(folder.to_owned()),
        [] => {
            let names: BTreeSet<String> = folders.iter().map(|folder| name(folder)).collect();
            let next = match names.into_iter().collect::<Vec<_>>().join(", ") {
                names if names.is_empty() => "Open one with `tieline run`.".to_owned(),
                names => format!("Use one of: {names}. If its folder has moved, tell `tieline relocate`."),
            };
            Err(Refusal::new(Code::UnknownProject, format!("No terminal is in a project `{project}`."), next))
        }
        ref several => {
            let cause = format!("More than one project is called `{project}`.");
            Err(Refusal::new(Code::AmbiguousTarget, cause, format!("Use one of: {}.", several.join(", "))))
        }
    }
}

/// A terminal whose name has been taken in the new folder meanwhile gets the next free one.
pub fn move_project(
    cx: &mut Context,
    from: &str,
    to: &str,
    is_still_there: bool,
) -> ledger::Result<Vec<Terminal>> {
    let mut terminals = [cx.ledger.terminals()?, cx.ledger.pending_helpers()?].concat();
    let others: Vec<_> = terminals.iter().filter(|it| it.project_folder != from).cloned().collect();
    let project = terminals::project_name_among(to, &others);
    terminals.retain(|it| [from, to].contains(&it.project_folder.as_str()));
    let (moving, staying): (Vec<Terminal>, Vec<Terminal>) =
        terminals.into_iter().partition(|it| it.project_folder == from);
    let mut taken: Vec<String> = staying.into_iter().map(|it| it.address.name).collect();
    let mut all_moved = Vec::new();
    for Terminal { address, .. } in moving {
        let name = terminals::first_free_name(Some(&address.name), |name| taken.iter().all(|it| it != name));
        taken.push(name.clone());
        cx.ledger.add_former_address(&address)?;
        let moved = terminals::change(cx, address.id, |terminal| {
            terminal.project_folder = to.to_owned();
            terminal.address.project.clone_from(&project);
            terminal.address.name = name;
            if let Some(worktree) = &mut terminal.assignment.worktree
                && let Ok(inside) = worktree.repository.strip_prefix(Place::of(from).path)
            {
                worktree.repository = Path::new(Place::of(to).path).iter().chain(inside).collect();
            }
            terminal.saved.iter_mut().for_each(|saved| saved.has_moved = true);
            let by_hand = terminal.saved.as_mut().and_then(|saved| saved.recipe.as_mut());
            by_hand
                .into_iter()
                .chain([&mut terminal.recipe])
                .for_each(|recipe| follow(recipe, from, to, is_still_there));
        })?;
        let text = format!("{address} is now {}, in {to}.", moved.address);
        terminals::log(cx, address.id, "relocated", &text)?;
        all_moved.push(moved);
    }
    if let Some(Project { layout, .. }) = cx.ledger.project(from)? {
        cx.ledger.remove_project(from)?;
        cx.ledger.save_project(&Project { folder: to.to_owned(), layout })?;
    }
    Ok(all_moved)
}

/// Its program and its variables may name paths in the project too, as those of a virtual environment do. If the old
/// folder is still there, so is what they name, which may be the home with the agent's settings and conversations.
fn follow(recipe: &mut Recipe, from: &str, to: &str, is_still_there: bool) {
    let from = Place::of(from).path;
    let to = Path::new(Place::of(to).path);
    let named = recipe.command.iter_mut().chain(recipe.environment.values_mut()).filter(|_| !is_still_there);
    for path in named.chain([&mut recipe.folder]) {
        if let Ok(inside) = Path::new(&*path.to_string_lossy()).strip_prefix(from) {
            *path = to.iter().chain(inside).collect::<std::path::PathBuf>().into();
        }
    }
}
