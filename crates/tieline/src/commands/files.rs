//! The files that a send takes along. They are read here, so that a sandbox has its say and the hub
//! opens nothing for an agent.

use std::env;
use std::path::{Path, PathBuf};

use tieline_agents::Contracts;
use tieline_core::{Code, Refusal};
use tieline_machine::artifact::{self, Content, Inventory, Reader};
use tieline_machine::client::Client;
use tieline_machine::launch::{project_around, spelled_exactly};
use tieline_protocol::{Attachment, Baseline, Bytes, Identity, verb};

/// An agent's must lie in its own project or the temp folder.
pub fn read(client: &Client, file: &Path) -> Result<Content, Refusal> {
    artifact::read_file(file, reader(client, client.call(verb::Whoami {})?)?.as_ref())
}

pub fn diff(client: &Client) -> Result<Content, Refusal> {
    let identity = client.call(verb::Whoami {})?;
    let baseline = identity.baseline.clone().unwrap_or_default();
    let reader = match reader(client, identity)? {
        Some(reader) => check_same_repository(&reader.project).map(|()| reader)?,
        None => Reader {
            project: project_here()?,
            rules: Vec::new(),
            baseline,
            inventory: Inventory::load(client.home()),
        },
    };
    artifact::read_diff(&reader)
}

/// An agent that works in another checkout means that one's changes, and would send others unawares.
fn check_same_repository(project: &Path) -> Result<(), Refusal> {
    let here = project_here()?;
    if here.join(".git").exists() && here != project_around(project)? {
        let cause = format!("You are in {}, but your project is {}.", here.display(), project.display());
        let next = "Run it in your project. For the changes here, save them as a file there and share that.";
        return Err(Refusal::new(Code::OutsideProject, cause, next));
    }
    Ok(())
}

pub fn project_here() -> Result<PathBuf, Refusal> {
    project_around(&env::current_dir().map_err(|error| Refusal::io("This folder cannot be used", error))?)
}

/// None for the person.
fn reader(client: &Client, identity: Identity) -> Result<Option<Reader>, Refusal> {
    if identity.is_person() {
        return Ok(None);
    }
    // A sandbox that hides the agent's process enforces its rules itself.
    let folder = client.home().contracts();
    let (contracts, mistakes) = Contracts::load(&folder);
    // The built-in or learned contract that stands in for a broken one lacks the person's own rules.
    let is_unknown = |kind: &String| {
        let own = folder.join(format!("{kind}.toml"));
        contracts.get(kind).is_none() || mistakes.iter().any(|it| own.starts_with(&it.file))
    };
    let unknown = |cause: String| {
        let cause = format!("Nothing is sent while it is unknown which files you may not read: {cause}.");
        Refusal::new(Code::Io, cause, "Ask the person to mend that.")
    };
    if let Some(kind) = identity.agent.filter(is_unknown) {
        return Err(unknown(format!("the contract of {kind} is missing, or has a mistake")));
    }
    let agent = contracts.above(std::process::id()).next();
    let project = match (identity.folder, agent.as_ref().and_then(|agent| agent.folder())) {
        (Some(folder), _) => spelled_exactly(folder.as_ref()),
        (None, Some(folder)) => project_around(&folder)?,
        (None, None) => project_here()?,
    };
    let baseline = identity.baseline.unwrap_or_default();
    if has_left_its_repository(&project, &baseline) {
        return Err(unknown(format!("{} has lost its .git", project.display())));
    }
    let rules = agent
        .map(|agent| agent.read_rules(artifact::other_versions))
        .transpose()
        .map_err(|error| unknown(error.to_string()))?;
    Ok(Some(Reader {
        project,
        rules: rules.unwrap_or_default(),
        baseline,
        inventory: Inventory::load(client.home()),
    }))
}

/// A worktree's `.git` is also what leads to its project's rules, and to the list of files that were copied into it.
fn has_left_its_repository(project: &Path, Baseline { start, origin }: &Baseline) -> bool {
    let depth = if origin.is_some() { 1 } else { usize::MAX };
    start.is_some() && !project.ancestors().take(depth).any(|folder| folder.join(".git").exists())
}

pub fn attachment(Content { name, bytes, left_out, .. }: Content) -> Attachment {
    Attachment { name, bytes: Bytes(bytes), left_out }
}
