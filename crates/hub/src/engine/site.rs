//! Serving the page: its port, who is signed in, and the environment of the terminals it opens.

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;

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
}

/// What lets an open page carry on with the next hub. None of it is secret.
#[derive(Serialize, Deserialize)]
struct Remembered {
    port: u16,
    fingerprints: Vec<String>,
    environment: Environment,
}

impl Engine {
    pub(super) fn resume_site(&mut self) -> ledger::Result<()> {
        if let Some(Remembered { port, fingerprints, environment }) = self.ledger.kept(Kept::Site)? {
            self.site = Site { server: None, keys: Keys::new(fingerprints), environment };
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
        let (fingerprints, harmless) =
            (self.site.keys.fingerprints(), environment::without_secrets(&environment));
        self.ledger.keep(Kept::Site, &Remembered { port, fingerprints, environment: harmless })?;
        self.site.environment = environment;
        Ok(HubView {
            url: format!("http://{}:{port}/?token={token}", Ipv4Addr::LOCALHOST),
            pid: std::process::id(),
        })
    }

    pub(crate) fn persons_home(&self) -> PathBuf {
        self.site.environment.get("HOME").map_or("/".into(), PathBuf::from)
    }

    fn listen(&mut self, port: u16) -> io::Result<u16> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        let server = page::serve(listener, self.home.clone(), self.inbox.clone(), self.site.keys.clone())?;
        Ok(self.site.server.insert(server).port)
    }
}
