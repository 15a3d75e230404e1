//! Making a worktree for a launch, and running its set-up command in a terminal.

use std::ffi::OsStr;

use tieline_core::{Refusal, TerminalId};
use tieline_engine::requests::{AwaitClosing, SaveWorktree};
use tieline_protocol::{
    Arrival, Assignment, Job, Launch, MadeWorktree, NewWorktree, Place, Recipe, SOURCE_VARIABLE, Setup,
    TerminalState, TerminalView, Worktree, WorktreeChoice, verb,
};

use crate::hub::Hub;

pub async fn read_setup(hub: &Hub, launch: &Launch, choice: &WorktreeChoice) -> Result<Setup, Refusal> {
    let Recipe { folder, environment, .. } = launch.recipe.clone();
    hub.job(launch.host.as_deref(), Job::ReadSetup { source: folder, choice: choice.clone(), environment })
        .await
}

/// Makes it, and moves the launch there. The launch has its name and its project, and `id` makes the folder's name unique.
pub async fn create(
    hub: &Hub,
    launch: &mut Launch,
    id: TerminalId,
    choice: WorktreeChoice,
    setup: Setup,
) -> Result<Worktree, Refusal> {
    let project = launch.project.as_deref().map(|project| project.to_string_lossy()).unwrap_or_default();
    let new = NewWorktree {
        source: launch.recipe.folder.clone(),
        label: format!("{}-{id}", Place { host: None, path: &project }.name()),
        name: launch.name.clone().unwrap_or_default(),
        environment: launch.recipe.environment.clone(),
        choice,
        setup,
    };
    let MadeWorktree { worktree, inside } =
        hub.job(launch.host.as_deref(), Job::CreateWorktree(new.into())).await?;
    move_to(&mut launch.recipe, &inside);
    launch.assignment.worktree = Some(worktree.clone());
    Ok(worktree)
}

pub fn move_to(recipe: &mut Recipe, folder: &OsStr) {
    recipe.folder = folder.to_owned();
    recipe.environment.insert("PWD".into(), folder.to_owned());
}

/// The launch that runs the set-up command where `launch` is to follow.
pub fn setup_launch(launch: &Launch, worktree: &Worktree, command: &str) -> Launch {
    let command = ["sh", "-e", "-c", command].map(Into::into).into();
    let mut recipe = Recipe { command, environment: launch.recipe.environment.clone(), ..Recipe::default() };
    move_to(&mut recipe, worktree.folder.as_os_str());
    recipe.environment.insert(SOURCE_VARIABLE.into(), worktree.repository.clone().into());
    Launch {
        recipe,
        agent: None,
        helper: None,
        arrival: Arrival::Fresh,
        assignment: Assignment::default(),
        ..launch.clone()
    }
}

/// Waits for the set-up command to end. If it failed, the result says how, with what it printed last.
pub async fn await_setup(
    hub: &Hub,
    id: TerminalId,
    launch: &Launch,
    worktree: &Worktree,
) -> Result<Option<String>, Refusal> {
    let terminal = loop {
        let terminal = hub.complete::<TerminalView>(AwaitClosing(id)).await?;
        if terminal.state == TerminalState::Closed {
            break terminal;
        }
    };
    let status = match terminal.exit_status {
        Some(0) => {
            let environment = launch.recipe.environment.clone();
            let job = Job::SealWorktree { worktree: worktree.clone(), environment };
            return hub.job(launch.host.as_deref(), job).await.map(|()| None);
        }
        Some(status) => format!("It ended with status {status}"),
        None => "It was cut short".to_owned(),
    };
    let screen = hub.ask(verb::LastScreen { target: id.into() }).await.ok().and_then(|last| last.text);
    Ok(Some(match screen.filter(|screen| !screen.trim().is_empty()) {
        Some(screen) => tieline_protocol::quoting(&format!("{status}, and showed:"), screen.trim()),
        None => format!("{status}."),
    }))
}

/// For one that no agent has worked in. `owner` is the terminal that the ledger has it under, if any.
pub async fn discard(hub: &Hub, launch: &Launch, worktree: Worktree, owner: Option<TerminalId>) {
    let job = Job::DiscardWorktree { worktree, environment: launch.recipe.environment.clone() };
    match (hub.job(launch.host.as_deref(), job).await, owner) {
        (Ok(()), Some(terminal)) => drop(hub.run(SaveWorktree { terminal, worktree: None }).await),
        (Ok(()), None) => {}
        (Err(refusal), _) => tracing::warn!(%refusal, "cannot discard a worktree"),
    }
}
