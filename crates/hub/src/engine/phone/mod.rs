//! Serving paired devices, for as long as the settings ask for it.

mod pairing;
mod pushes;

use std::collections::BTreeMap;

use tieline_core::courier::Time;
use tieline_core::{DeviceId, Refusal};
use tokio_util::sync::CancellationToken;

pub use self::pairing::DeviceSession;
use self::pairing::Invitations;
use self::pushes::Pushes;
use super::Engine;
use crate::page::devices::Server;
use crate::settings;

/// Before another try at serving, since a port may come free or a certificate appear.
const RETRY_PAUSE: Time = Time::from_secs(5);

#[derive(Default)]
pub(super) struct Phone {
    /// What `server` or `problem` came of.
    applied: settings::Phone,
    server: Option<Server>,
    pub problem: Option<Refusal>,
    retry_at: Time,
    invitations: Invitations,
    /// Cuts all of one device's connections.
    lines: BTreeMap<DeviceId, CancellationToken>,
    pushes: Pushes,
    /// Why the latest push to each device failed.
    push_problems: BTreeMap<DeviceId, String>,
}

impl Engine {
    pub(super) fn follow_phone_settings(&mut self) {
        let (wanted, now) = (&self.files.settings.phone, self.now());
        if *wanted != self.phone.applied || (self.phone.problem.is_some() && self.phone.retry_at <= now) {
            self.serve_devices(wanted.clone());
        }
    }

    fn serve_devices(&mut self, wanted: settings::Phone) {
        self.phone.server.take().into_iter().for_each(Server::stop);
        std::mem::take(&mut self.phone.lines).values().for_each(CancellationToken::cancel);
        let started =
            wanted.enabled.then(|| Server::start(&wanted, &self.home, self.inbox.clone())).transpose();
        (self.phone.server, self.phone.problem) = match started {
            Ok(server) => (server, None),
            Err(refusal) => (None, Some(refusal)),
        };
        if !wanted.enabled {
            self.phone.invitations.withdraw();
        }
        (self.phone.applied, self.phone.retry_at) = (wanted, self.now() + RETRY_PAUSE);
    }
}
