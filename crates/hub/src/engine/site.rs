//! Serving the page: its port, who is signed in, and the environment of the terminals it opens.

use std::collections::BTreeSet;
use std::io;
use std::net::{Ipv4Addr, TcpListener};

use serde::{Deserialize, Serialize};
use tieline_core::{Code, Refusal};

use super::{Engine, Outcome, unix_millis};
use crate::api::{Environment, HubView};
use crate::environment;
use crate::ledger::{self, Kept};
use crate::page::{self, Expiries, IDLE_LIFE, Keys};

#[derive(Default)]
pub(super) struct Site {
    server: Option<page::Server>,
    keys: Keys,
    /// That of the latest `tieline up`.
    pub environment: Environment,
    /// It had keys, which this later hub does not know.
    has_lost_keys: bool,
    /// The kinds of agent that were found on that environment's `PATH`.
    pub installed: BTreeSet<String>,
    pub is_searching: bool,
}

/// What lets an open page carry on with the next hub. None of it is secret.
#[derive(Serialize, Deserialize)]
struct Remembered {
    port: u16,
    /// Tokens that were stored with no expiry.
    #[serde(default, skip_serializing)]
    fingerprints: Vec<String>,
    #[serde(default)]
    expiries: Expiries,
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
        if let Some(Remembered { port, fingerprints, mut expiries, environment, had_keys }) =
            self.ledger.kept(Kept::Site)?
        {
            if !fingerprints.is_empty() {
                expiries.extend(fingerprints.into_iter().map(|it| (it, unix_millis() + IDLE_LIFE)));
                self.store_expiries(expiries.clone())?;
            }
            self.site =
                Site { keys: Keys::new(expiries), environment, has_lost_keys: had_keys, ..Site::default() };
            self.search_for_agents();
            if let Err(error) = self.listen(port) {
                tracing::warn!(port, %error, "the page's port is taken");
            }
        }
        Ok(())
    }

    pub(super) fn store_used_tokens(&self) -> ledger::Result<()> {
        self.site.keys.take_changes().map_or(Ok(()), |expiries| self.store_expiries(expiries))
    }

    fn store_expiries(&self, expiries: Expiries) -> ledger::Result<()> {
        let Some(remembered) = self.ledger.kept(Kept::Site)? else { return Ok(()) };
        self.ledger.keep(Kept::Site, &Remembered { expiries, ..remembered })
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
        let sign_in = self.site.keys.issue(unix_millis());
        let expiries = self.site.keys.take_changes().unwrap_or_default();
        let harmless = environment::without_secrets(&environment, &self.files.contracts);
        let had_keys = environment.keys().any(|name| name.ends_with("_KEY") || name.ends_with("_TOKEN"));
        self.ledger.keep(
            Kept::Site,
            &Remembered { port, fingerprints: Vec::new(), expiries, environment: harmless, had_keys },
        )?;
        for host in self.hosts.values() {
            host.log_in_with(&environment);
            drop(host.reach());
        }
        (self.site.environment, self.site.has_lost_keys) = (environment, false);
        self.site.is_searching = false;
        self.search_for_agents();
        let page = format!("http://{}:{port}/", Ipv4Addr::LOCALHOST);
        Ok(HubView {
            url: format!("{page}?token={}", sign_in.token),
            one_time_url: format!("{page}?code={}", sign_in.code),
            pid: std::process::id(),
        })
    }

    fn listen(&mut self, port: u16) -> io::Result<u16> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        let server = page::serve(listener, self.home.clone(), self.inbox.clone(), self.site.keys.clone())?;
        Ok(self.site.server.insert(server).port)
    }
}
