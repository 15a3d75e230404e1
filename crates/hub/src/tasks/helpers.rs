//! Starting a helper, in a worktree if it is to have one.

use tieline_core::address::NAME_LIMIT;
use tieline_core::{Code, MessageId, Refusal, TerminalId, WaitReason};
use tieline_engine::HelperLaunch;
use tieline_engine::requests::{
    AdmitSetup, FailHelper, FreeName, HoldFailedSetup, NoteProgress, SaveWorktree,
};
use tieline_protocol::{Environment, Job, Launch, Place, SetupFor, Worktree, WorktreeChoice, verb};

use super::worktrees;
use crate::hub::Hub;

/// Ends the name of the terminal in which the person can watch the set-up.
const SETUP_ENDING: &str = "-setup";

pub async fn start_helper(hub: Hub, plan: HelperLaunch) {
    let (helper, task, launch) = (plan.terminal, plan.task, plan.launch.clone());
    let Err(Refusal { cause, .. }) = open(&hub, plan).await else { return };
    if let Ok(Some(worktree)) = hub.run(FailHelper { helper, task, cause }).await {
        worktrees::discard(&hub, &launch, worktree, Some(helper)).await;
    }
}

pub async fn discard_abandoned(
    hub: Hub,
    host: Option<String>,
    worktree: Worktree,
    setup: Option<TerminalId>,
    environment: Environment,
) {
    if let Some(setup) = setup {
        hub.ask(verb::Remove { target: setup.into(), force: true }).await.ok();
    }
    if let Err(refusal) = hub.job::<()>(host.as_deref(), Job::DiscardWorktree { worktree, environment }).await
    {
        tracing::warn!(%refusal, "cannot discard a worktree");
    }
}

async fn open(hub: &Hub, plan: HelperLaunch) -> Result<(), Refusal> {
    let HelperLaunch { terminal: helper, task, mut launch, wants_worktree, leftover } = plan;
    if let Some(leftover) = leftover {
        hub.ask(verb::Remove { target: leftover.into(), force: true }).await?;
    }
    if wants_worktree {
        let environment = launch.recipe.environment.clone();
        let setup = worktrees::read_setup(hub, &launch, &WorktreeChoice::default()).await?;
        if let Some(review) = setup.review(launch.host.as_deref())
            && !hub.run(AdmitSetup { helper, task, review, environment: environment.clone() }).await?
        {
            return Ok(());
        }
        let command = setup.command.clone();
        let worktree = worktrees::create(hub, &mut launch, helper, WorktreeChoice::default(), setup).await?;
        hub.run(SaveWorktree { terminal: helper, worktree: Some(worktree.clone()) }).await?;
        if let Some(command) = command
            && let Some(output) = set_up(hub, (helper, task), &launch, &worktree, &command).await?
        {
            worktrees::discard(hub, &launch, worktree, Some(helper)).await;
            return hub.run(HoldFailedSetup { task, output, environment }).await;
        }
    }
    hub.open(launch).await.map(drop)
}

/// Runs the command in a terminal of its own, which is removed afterwards. The result says how it failed, if it did.
async fn set_up(
    hub: &Hub,
    (helper, task): (TerminalId, MessageId),
    launch: &Launch,
    worktree: &Worktree,
    command: &str,
) -> Result<Option<String>, Refusal> {
    let host = launch.host.as_deref();
    let project_folder =
        Place { host, path: &launch.project.clone().unwrap_or_default().to_string_lossy() }.to_string();
    let name = launch.name.iter().flat_map(|name| name.chars()).take(NAME_LIMIT - SETUP_ENDING.len());
    let wanted = String::from_iter(name) + SETUP_ENDING;
    let mut setup = worktrees::setup_launch(launch, worktree, command);
    setup.name = Some(hub.run(FreeName { project_folder, wanted }).await?);
    setup.assignment.sets_up = Some(SetupFor::Helper(helper));
    let terminal = hub.open(setup).await?;

    let waiting = WaitReason::SettingUp { terminal: terminal.address() };
    let failure = match hub.run(NoteProgress { task, reason: waiting }).await? {
        true => worktrees::await_setup(hub, terminal.id, launch, worktree).await,
        false => Err(Refusal::new(Code::WrongState, "Its task has ended.", "Delegate again.")),
    };
    // The person may have removed it already.
    hub.ask(verb::Remove { target: terminal.id.into(), force: true }).await.ok();
    hub.run(NoteProgress { task, reason: WaitReason::Starting }).await?;
    failure
}
