//! Which port the page is served on, and looking for the agents that it can offer to start.

use std::io;
use std::net::Ipv4Addr;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use tieline_core::{Code, Refusal};
use tieline_engine::requests::{Expiries, PersonsEnvironment, SaveInstalled, SavePage};
use tieline_machine::{blocking, installed_agents};
use tieline_protocol::{HubView, verb};

use super::Server;
use super::channel::Streams;
use super::keys::Keys;
use crate::calls::Finish;
use crate::hub::Hub;

/// How often an open page has the `PATH` searched again.
const SEARCH_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Site {
    pub(super) keys: Keys,
    pub(super) streams: Streams,
    server: Mutex<Option<Server>>,
    /// It is held by whichever open page does the searching.
    searching: tokio::sync::Mutex<()>,
}

/// Lets the pages that were open carry on with this new hub.
pub fn restore(hub: &Hub, port: u16, expiries: Expiries) {
    hub.site.keys.restore(expiries);
    if let Err(error) = listen(hub, port) {
        tracing::warn!(port, %error, "the page's port is taken");
    }
    tokio::spawn(search_for_agents(hub.clone()));
}

impl Finish<HubView> for verb::Up {
    async fn finish(self, hub: &Hub) -> Result<HubView, Refusal> {
        let wanted = self.port.unwrap_or(0);
        let port = listen(hub, wanted).map_err(|error| {
            let cause = format!("The page cannot be served on port {wanted}: {error}.");
            Refusal::new(Code::PortTaken, cause, "Choose another with --port.")
        })?;
        for host in hub.hosts.all() {
            host.log_in_with(&self.environment);
            drop(host.reach());
        }
        let sign_in = hub.site.keys.issue(jiff::Timestamp::now().as_millisecond());
        let expiries = hub.site.keys.take_changes().unwrap_or_default();
        hub.run(SavePage { port, expiries, environment: self.environment }).await?;
        tokio::spawn(search_for_agents(hub.clone()));
        let page = format!("http://{}:{port}/", Ipv4Addr::LOCALHOST);
        Ok(HubView {
            url: format!("{page}?token={}", sign_in.token),
            one_time_url: format!("{page}?code={}", sign_in.code),
            pid: std::process::id(),
        })
    }
}

/// Returns the port. With zero wanted, any will do.
fn listen(hub: &Hub, wanted: u16) -> io::Result<u16> {
    let mut server = hub.site.server.lock().unwrap_or_else(PoisonError::into_inner);
    match &*server {
        Some(Server { port, .. }) if wanted == 0 || wanted == *port => Ok(*port),
        _ => Ok(server.insert(super::serve(wanted, hub.clone())?).port),
    }
}

/// It runs for as long as a page is open, so that an agent shows up once it is installed.
pub(super) async fn keep_searching_for_agents(hub: &Hub) -> Result<(), Refusal> {
    let _lock = hub.site.searching.lock().await;
    loop {
        search_for_agents(hub.clone()).await?;
        tokio::time::sleep(SEARCH_INTERVAL).await;
    }
}

/// A folder on the `PATH` may be a network's, and take any time.
async fn search_for_agents(hub: Hub) -> Result<(), Refusal> {
    let environment = hub.run(PersonsEnvironment).await?;
    let contracts = hub.local.contracts();
    hub.run(SaveInstalled(blocking(move || installed_agents(&contracts, &environment)).await)).await
}
