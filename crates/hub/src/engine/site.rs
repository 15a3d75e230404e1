//! Serving the page: its port, who is signed in, and the environment of the terminals it opens.

use std::io;
use std::net::{Ipv4Addr, TcpListener};

use serde::{Deserialize, Serialize};
use tieline_core::{Code, Refusal};

use super::{Engine, Outcome};
use crate::api::{Environment, HubView};
use crate::environment;
use crate::ledger::{self, Kept};
use crate::page::{self, Keys};

#[derive(Default)]
pub(super) struct Site {
    server: Option<page::Server>,
    keys: Keys,
    /// That of the latest `tieline up`.
    pub environment: Environment,
    /// It had keys, which this later hub does not know.
    has_lost_keys: bool,
}

/// What lets an open page carry on with the next hub. None of it is secret.
#[derive(Serialize, Deserialize)]
struct Remembered {
    port: u16,
    fingerprints: Vec<String>,
    environment: Environment,
    #[serde(default)]
    had_keys: bool,
}

impl Site {
    pub fn warning(&self) -> Option<String> {
        let text = "The hub has restarted, and keeps no keys. Run `tieline` again before you start an agent here that \
                    needs one from your environment.";
        self.has_lost_keys.then(|| text.to_owned())
    }
}

impl Engine {
    pub(super) fn resume_site(&mut self) -> ledger::Result<()> {
        if let Some(Remembered { port, fingerprints, environment, had_keys }) =
            self.ledger.kept(Kept::Site)?
        {
            self.site =
                Site { server: None, keys: Keys::new(fingerprints), environment, has_lost_keys: had_keys };
            if let Err(error) = self.listen(port) {
                tracing::warn!(port, %error, "the page's port is taken");
            }
        }
        Ok(())
    }

    pub(super) fn up(&mut self, wanted: Option<u16>, environment: Environment) -> Outcome<HubView> {
        let port = match (self.site.server.as_ref().map(|server| server.port), wanted) {
            (Some(port), None | Some(0)) => port,
            (Some(port), Some(wanted)) if port == wanted => port,
            (_, wanted) => self.listen(wanted.unwrap_or(0)).map_err(|error| {
                let cause = format!("The page cannot be served on port {}: {error}.", wanted.unwrap_or(0));
                Refusal::new(Code::PortTaken, cause, "Choose another with --port.")
            })?,
        };
        let token = self.site.keys.issue();
        let (fingerprints, harmless) = (
            self.site.keys.fingerprints(),
            environment::without_secrets(&environment, &self.files.contracts),
        );
        let had_keys = environment.keys().any(|name| name.ends_with("_KEY") || name.ends_with("_TOKEN"));
        self.ledger.keep(Kept::Site, &Remembered { port, fingerprints, environment: harmless, had_keys })?;
        for host in self.hosts.values() {
            host.log_in_with(&environment);
            drop(host.reach());
        }
        (self.site.environment, self.site.has_lost_keys) = (environment, false);
        Ok(HubView {
            url: format!("http://{}:{port}/?token={token}", Ipv4Addr::LOCALHOST),
            pid: std::process::id(),
        })
    }

    fn listen(&mut self, port: u16) -> io::Result<u16> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        let server = page::serve(listener, self.home.clone(), self.inbox.clone(), self.site.keys.clone())?;
        Ok(self.site.server.insert(server).port)
    }
}
