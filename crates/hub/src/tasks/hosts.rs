//! Reaching hosts for the verbs that add, list and remove them.

use std::time::Duration;

use futures_util::future::join_all;
use tieline_core::Refusal;
use tieline_engine::requests::{HostViews, RemovedHost, SaveHost};
use tieline_protocol::{HostEntry, HostView, verb};

use crate::calls::Finish;
use crate::hosts::{Host, former_outpost};
use crate::hub::Hub;

/// `host ls` waits this long for a try. One that takes longer goes on.
const LISTING_DEADLINE: Duration = Duration::from_secs(12);

impl Finish<HostView> for HostEntry {
    async fn finish(mut self, hub: &Hub) -> Result<HostView, Refusal> {
        self.outpost = former_outpost(hub, &self.name).unwrap_or(self.outpost);
        // It takes its name only once it is saved, so that a try which hangs does not block a corrected one.
        let host = Host::start(self, hub.clone());
        let added = async {
            host.reach().await?;
            hub.run(SaveHost(host.entry())).await
        };
        let added = added.await;
        match added {
            Ok(_) => {
                hub.hosts.insert(host.clone());
                // Terminals of an earlier host of this name may run there still.
                host.survey_again().await.ok();
            }
            Err(_) => host.dismiss().await,
        }
        added
    }
}

impl Finish<Vec<HostView>> for verb::Hosts {
    async fn finish(self, hub: &Hub) -> Result<Vec<HostView>, Refusal> {
        let hosts = hub.hosts.all();
        let tries = hosts.iter().map(async |host| {
            self.surroundings.environment.iter().for_each(|environment| host.log_in_with(environment));
            host.reach().await?;
            host.survey_again().await
        });
        tokio::time::timeout(LISTING_DEADLINE, join_all(tries)).await.ok();
        hub.run(HostViews).await
    }
}

impl Finish<HostView> for RemovedHost {
    async fn finish(self, hub: &Hub) -> Result<HostView, Refusal> {
        hub.hosts.dismiss(&self.0.name).await;
        Ok(self.0)
    }
}
