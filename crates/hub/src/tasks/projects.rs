//! Finding a project's folder on its machine.

use tieline_core::Refusal;
use tieline_engine::requests::{Folder, MoveProject, RelocationPlan, SaveProject};
use tieline_protocol::{Job, Place, ProjectView, TerminalView};

use crate::calls::Finish;
use crate::hub::Hub;

impl Finish<ProjectView> for Folder {
    async fn finish(self, hub: &Hub) -> Result<ProjectView, Refusal> {
        hub.run(SaveProject(find(hub, self).await?)).await
    }
}

impl Finish<Vec<TerminalView>> for RelocationPlan {
    async fn finish(self, hub: &Hub) -> Result<Vec<TerminalView>, Refusal> {
        let old = Folder { host: self.to.host.clone(), path: Place::of(&self.from).path.into() };
        let to = find(hub, self.to).await?;
        let is_still_there = find(hub, old).await.is_ok();
        hub.run(MoveProject { from: self.from, to, is_still_there, force: self.force }).await
    }
}

/// Returns its real path, as a [`Place`].
pub async fn find(hub: &Hub, Folder { host, path }: Folder) -> Result<String, Refusal> {
    let path: String = hub.job(host.as_deref(), Job::FindFolder(path.into())).await?;
    Ok(Place { host: host.as_deref(), path: &path }.to_string())
}
