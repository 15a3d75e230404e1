//! Removing a terminal with its worktree, and the files that have expired.

use tieline_agents::shell_word;
use tieline_core::{Code, MessageId, Refusal};
use tieline_engine::requests::{ForgetTerminal, HasExpired, LogWorktree, RemovalPlan};
use tieline_machine::{blocking, stored_files};
use tieline_protocol::{Job, Removal, Removed, Sweep, verb};

use crate::calls::Finish;
use crate::hub::Hub;

impl Finish<Removed> for RemovalPlan {
    async fn finish(self, hub: &Hub) -> Result<Removed, Refusal> {
        let Self { id, address, host, worktree, is_unused, environment } = self;
        hub.ask(verb::Close { target: id.into() }).await?.check_closed()?;
        let user = hub.run(ForgetTerminal { id, host: host.clone(), worktree: worktree.clone() }).await?;
        let Some(worktree) = worktree else { return Ok(Removed { id, terminal: address, worktree: None }) };
        let removal = match (user, environment) {
            (Some(user), _) => Err(Refusal::new(
                Code::WrongState,
                format!("{user} works in it."),
                "It is that terminal's now.",
            )),
            (None, Some(environment)) if is_unused => {
                let job = Job::DiscardWorktree { worktree: worktree.clone(), environment };
                let removal = match worktree.borrows_branch {
                    true => Removal::BranchKept("It was there before the worktree.".to_owned()),
                    false => Removal::Removed,
                };
                hub.job(host.as_deref(), job).await.map(|()| removal)
            }
            (None, Some(environment)) => {
                hub.job(host.as_deref(), Job::RemoveWorktree { worktree: worktree.clone(), environment })
                    .await
            }
            (None, None) => Ok(Removal::Kept("Its host was removed.".to_owned())),
        };
        let (folder, branch) = (worktree.folder.display(), &worktree.branch);
        let is_removed = matches!(removal, Ok(Removal::Removed | Removal::BranchKept(_)));
        let text = match removal {
            Ok(Removal::Removed) => {
                format!(
                    "The worktree {folder} held no unmerged work, and is removed. No branch {branch} is left."
                )
            }
            Ok(Removal::BranchKept(cause)) => {
                format!("No worktree is left at {folder}. Its branch {branch} is kept. {cause}")
            }
            Err(Refusal { cause, next, .. }) => format!("The worktree {folder} is kept. {cause} {next}"),
            Ok(Removal::Kept(cause)) => {
                let again = format!("`tieline run --worktree {} -- COMMAND`", shell_word(branch.as_ref()));
                format!(
                    "The worktree {folder} is kept. {cause} To go on there, or to land it, open it with {again}."
                )
            }
        };
        hub.run(LogWorktree { id, text: text.clone(), outcome: Some((worktree, is_removed)) }).await?;
        Ok(Removed { id, terminal: address, worktree: Some(text) })
    }
}

pub async fn sweep_files(hub: Hub, sweep: Sweep) -> Result<(), Refusal> {
    for id in hub.job::<Vec<MessageId>>(None, Job::Sweep(sweep.clone())).await? {
        if hub.run(HasExpired(id)).await? {
            let folder = hub.home().artifacts().join(id.to_string());
            blocking(move || stored_files::remove(&folder)).await;
        }
    }
    for host in hub.hosts.all() {
        // One that is cut off waits for a later sweep. No host holds artifacts.
        host.ask::<Vec<MessageId>>(Job::Sweep(sweep.clone())).await.ok();
    }
    Ok(())
}
