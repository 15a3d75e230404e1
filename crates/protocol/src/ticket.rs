//! The secret that places a caller in a terminal. It lives in that terminal's environment and in
//! the memory of its keeper and the hub, never on disk.

use serde::{Deserialize, Serialize};
use tieline_core::TerminalId;

/// Not `…_TOKEN` or `…_SECRET`: some agents strip those from their commands' environment.
pub const TICKET_VARIABLE: &str = "TIELINE_TICKET";

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize, ts_rs::TS)]
#[serde(transparent)]
pub struct Ticket(String);

impl Ticket {
    pub fn issue(terminal: TerminalId) -> Self {
        Self(format!("{terminal}.{}", random_key()))
    }

    pub fn from_environment() -> Option<Self> {
        std::env::var(TICKET_VARIABLE).ok().map(Self)
    }

    pub fn from_memo(memo: String) -> Self {
        Self(memo)
    }

    pub fn reveal(&self) -> &str {
        &self.0
    }

    /// The terminal that it claims to be of.
    pub fn terminal(&self) -> Option<TerminalId> {
        self.0.split_once('.')?.0.parse().ok()
    }

    /// Shows that the holder wrote these bytes, where the ticket itself must not be written.
    /// Signatures compare in constant time.
    pub fn sign(&self, bytes: &[u8]) -> blake3::Hash {
        blake3::keyed_hash(&blake3::derive_key("tieline spool request", self.0.as_bytes()), bytes)
    }
}

impl std::fmt::Debug for Ticket {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("Ticket(…)")
    }
}

/// Every secret of ours has this shape, by which it is found and masked.
pub fn random_key() -> String {
    format!("{:032x}", rand::random::<u128>())
}
