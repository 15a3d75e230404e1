//! Starting a terminal for the person. In a new worktree it first runs the set-up command, and then its own.

use std::collections::HashMap;
use std::sync::Mutex;

use tieline_core::{Code, Refusal, TerminalId};
use tieline_engine::OpenPlan;
use tieline_engine::requests::{ChooseName, IsTrusted, KeptWorktree, LogWorktree, SetupReading};
use tieline_protocol::{
    Assignment, Description, Job, Launch, Opened, Review, Setup, SetupFor, TerminalView, Worktree, verb,
};
use tokio::task::JoinHandle;

use super::worktrees;
use crate::calls::Finish;
use crate::hub::{Hub, stopping};

/// What follows each terminal's latest set-up. It goes on whether or not anybody waits for it.
#[derive(Default)]
pub struct Setups(Mutex<HashMap<TerminalId, JoinHandle<Result<TerminalView, Refusal>>>>);

static ONE_AT_A_TIME: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());

impl Finish<Opened> for OpenPlan {
    async fn finish(self, hub: &Hub) -> Result<Opened, Refusal> {
        let Self { mut launch, worktree } = self;
        let Some(choice) = worktree else {
            return Ok(Opened { terminal: hub.open(launch).await?, is_setting_up: false });
        };
        // A command that is not there should not cost a whole set-up.
        let strict = Launch { replaces: true, ..launch.clone() };
        let description: Description = hub.job(launch.host.as_deref(), Job::Describe(strict)).await?;
        launch.project = Some(description.project.clone().into());
        // Two at once would choose the same name and branch.
        let _lock = ONE_AT_A_TIME.lock().await;
        let opening = launch.opening(description);
        if let Some(branch) = choice.branch.clone()
            && let Some(kept) =
                hub.run(KeptWorktree { project_folder: opening.project_folder.clone(), branch }).await?
            && hub
                .job::<String>(launch.host.as_deref(), Job::FindFolder(kept.folder.clone().into()))
                .await
                .is_ok()
        {
            worktrees::move_to(&mut launch.recipe, kept.folder.as_os_str());
            launch.assignment.worktree = Some(kept);
            return Ok(Opened { terminal: hub.open(launch).await?, is_setting_up: false });
        }
        launch.name = Some(hub.run(ChooseName(opening)).await?);
        let setup = worktrees::read_setup(hub, &launch, &choice).await?;
        if unapproved(hub, &setup, launch.host.as_deref()).await?.is_some() {
            let cause = "The way that this project's worktrees are set up is new or has changed.";
            return Err(Refusal::new(
                Code::NotApproved,
                cause,
                "Try again, and you are shown it to approve.",
            ));
        }
        let command = setup.command.clone();
        let worktree =
            worktrees::create(hub, &mut launch, TerminalId::from_bits(rand::random()), choice, setup).await?;

        let first = match &command {
            Some(command) => Launch {
                assignment: Assignment { sets_up: Some(SetupFor::Itself), ..launch.assignment.clone() },
                ..worktrees::setup_launch(&launch, &worktree, command)
            },
            None => launch.clone(),
        };
        let terminal = match hub.open(first).await {
            Ok(terminal) => terminal,
            Err(refusal) => {
                worktrees::discard(hub, &launch, worktree, None).await;
                return Err(refusal);
            }
        };
        if command.is_some() {
            let rest = tokio::spawn(open_after_setup(hub.clone(), terminal.id, launch, worktree));
            hub.setups.0.lock().expect("nothing panics with the lock").insert(terminal.id, rest);
        }
        Ok(Opened { terminal, is_setting_up: command.is_some() })
    }
}

/// The terminal comes back as its next generation, so it keeps its id and its pane.
async fn open_after_setup(
    hub: Hub,
    id: TerminalId,
    launch: Launch,
    worktree: Worktree,
) -> Result<TerminalView, Refusal> {
    let opened = async {
        if let Some(failure) = worktrees::await_setup(&hub, id, &launch, &worktree).await? {
            let cause = format!("The worktree's set-up failed. {failure}");
            return Err(Refusal::new(Code::SetupFailed, cause, "Mend that and try again."));
        }
        let name = hub.ask(verb::LastScreen { target: id.into() }).await?.terminal.name;
        hub.open(Launch { name: Some(name), replaces: true, ..launch.clone() }).await
    };
    let opened = opened.await;
    if let Err(refusal) = &opened {
        worktrees::discard(&hub, &launch, worktree, Some(id)).await;
        // Nobody may be waiting for the result.
        let text = format!(
            "Nothing was started in the new worktree. {}",
            refusal.cause.lines().next().unwrap_or_default()
        );
        hub.tell(LogWorktree { id, text, outcome: None });
    }
    opened
}

impl Finish<TerminalView> for verb::AwaitSetup {
    async fn finish(self, hub: &Hub) -> Result<TerminalView, Refusal> {
        let Some(rest) = hub.setups.0.lock().expect("nothing panics with the lock").remove(&self.id) else {
            let next = format!("Remove it with `tieline rm {}`, and start it again.", self.id);
            return Err(Refusal::new(Code::WrongState, "The hub that began its set-up has ended.", next));
        };
        rest.await.map_err(|_| stopping())?
    }
}

async fn unapproved(hub: &Hub, setup: &Setup, host: Option<&str>) -> Result<Option<Review>, Refusal> {
    let Some(review) = setup.review(host) else { return Ok(None) };
    Ok((!hub.run(IsTrusted(review.content.clone())).await?).then_some(review))
}

impl Finish<Option<Review>> for SetupReading {
    async fn finish(self, hub: &Hub) -> Result<Option<Review>, Refusal> {
        let Self { host, source, choice, environment } = self;
        let setup =
            hub.job(host.as_deref(), Job::ReadSetup { source: source.into(), choice, environment }).await?;
        unapproved(hub, &setup, host.as_deref()).await
    }
}
