//! Starting a helper, in a worktree if it is to have one.

use tieline_core::Refusal;
use tieline_engine::HelperLaunch;
use tieline_engine::requests::{FailHelper, SaveWorktree};
use tieline_protocol::{Job, Removal, Worktree};

use crate::hub::Hub;

pub async fn start_helper(hub: Hub, plan: HelperLaunch) {
    let helper = plan.terminal;
    let task = plan.task;
    let host = plan.launch.host.clone();
    let environment = plan.launch.recipe.environment.clone();
    let Err(Refusal { cause, .. }) = open(&hub, plan).await else { return };
    if let Ok(Some(worktree)) = hub.run(FailHelper { helper, task, cause }).await {
        hub.job::<Removal>(host.as_deref(), Job::RemoveWorktree { worktree, environment }).await.ok();
    }
}

async fn open(
    hub: &Hub,
    HelperLaunch { terminal, mut launch, worktree, .. }: HelperLaunch,
) -> Result<(), Refusal> {
    if let Some(job) = worktree {
        let worktree: Worktree = hub.job(launch.host.as_deref(), job).await?;
        launch.recipe.folder = worktree.folder.clone().into();
        launch.recipe.environment.insert("PWD".into(), worktree.folder.clone().into());
        hub.run(SaveWorktree { helper: terminal, worktree }).await?;
    }
    hub.open(launch).await.map(drop)
}
