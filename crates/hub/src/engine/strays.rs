//! What the person should know once the ledger has been moved away or replaced.

use std::os::unix::net::UnixStream;
use std::path::PathBuf;

use tieline_core::TerminalId;

use super::Engine;

impl Engine {
    /// The sockets of the keepers that run, and that the ledger does not know.
    pub(super) fn find_strays(&self) -> Vec<PathBuf> {
        let is_stray = |(id, socket): &(TerminalId, PathBuf)| {
            !self.seats.contains_key(id) && UnixStream::connect(socket).is_ok()
        };
        self.home.keeper_sockets().filter(is_stray).map(|(_, socket)| socket).collect()
    }

    pub(super) fn ledger_warning(&self) -> Option<String> {
        let (path, count) = (self.home.ledger(), self.strays.iter().filter(|it| it.exists()).count());
        let next = "Run `tieline down`, and put it back with its -wal file.";
        if !path.exists() {
            return Some(format!("The ledger {} has been moved or deleted. {next}", path.display()));
        }
        (count > 0).then(|| {
            format!("Terminals of another ledger than {} still run: {count}. {next}", path.display())
        })
    }
}
