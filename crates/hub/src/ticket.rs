//! The secret that places a caller in a terminal. It lives in that terminal's environment and in
//! the memory of its keeper and the hub, never on disk.

use crate::secrets::random_key;
use serde::{Deserialize, Serialize};
use tieline_core::TerminalId;

/// Not `…_TOKEN` or `…_SECRET`: some agents strip those from their commands' environment.
pub const VARIABLE: &str = "TIELINE_TICKET";

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Ticket(String);

impl Ticket {
    pub(crate) fn issue(terminal: TerminalId) -> Self {
        Self(format!("{terminal}.{}", random_key()))
    }

    pub(crate) fn from_environment() -> Option<Self> {
        std::env::var(VARIABLE).ok().map(Self)
    }

    pub(crate) fn from_memo(memo: String) -> Self {
        Self(memo)
    }

    pub(crate) fn reveal(&self) -> &str {
        &self.0
    }

    /// The terminal that it claims to be of.
    pub(crate) fn terminal(&self) -> Option<TerminalId> {
        self.0.split_once('.')?.0.parse().ok()
    }

    /// Shows that the holder wrote these bytes, where the ticket itself must not be written.
    /// Signatures compare in constant time.
    pub(crate) fn sign(&self, bytes: &[u8]) -> blake3::Hash {
        blake3::keyed_hash(&blake3::derive_key("tieline spool request", self.0.as_bytes()), bytes)
    }
}

impl std::fmt::Debug for Ticket {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("Ticket(…)")
    }
}
