//! Which binary is the hub. While a hub is wanted, a link in the home leads to its binary, and
//! whoever finds the hub gone starts that. A newer binary takes the link over, and `down` removes it.

use std::ffi::OsString;
use std::path::Path;
use std::sync::OnceLock;
use std::time::SystemTime;
use std::{fs, io};

use serde::{Deserialize, Serialize};
use tieline_terminal::keeper::Revival;

use crate::Home;
use crate::home::own_binary;
use crate::ledger::Ledger;
use crate::private::relink;

/// What makes the binary a hub.
pub const HUB_ARGUMENT: &str = "hub";

/// The greater is the newer. Since all builds are in one order, no two can replace each other in turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Build {
    version: [u32; 3],
    ledger_format: usize,
    /// When its file was written, which tells two builds of one version apart.
    installed: SystemTime,
}

impl Build {
    /// This program's, as its file was when it first asked.
    pub fn own() -> io::Result<Self> {
        static OWN: OnceLock<Build> = OnceLock::new();
        match OWN.get() {
            Some(own) => Ok(*own),
            None => Self::on_disk().map(|build| *OWN.get_or_init(|| build)),
        }
    }

    fn on_disk() -> io::Result<Self> {
        let version = [
            env!("CARGO_PKG_VERSION_MAJOR"),
            env!("CARGO_PKG_VERSION_MINOR"),
            env!("CARGO_PKG_VERSION_PATCH"),
        ];
        Ok(Self {
            version: version.map(|part| part.parse().expect("a version is made of numbers")),
            ledger_format: Ledger::FORMAT,
            installed: own_binary()?.metadata()?.modified()?,
        })
    }
}

/// A caller's offer of its own binary as the hub.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Candidate {
    pub build: Build,
    pub binary: OsString,
}

impl Candidate {
    /// None once another file has taken this program's place: it cannot speak for that one.
    pub fn own() -> Option<Self> {
        let (build, binary) = (Build::own().ok()?, own_binary().ok()?.into());
        (Build::on_disk().ok()? == build).then_some(Self { build, binary })
    }
}

/// How a hub is started. Whoever happens to do it must leave no mark on it.
pub(crate) fn revival(home: &Home) -> Revival {
    let system_tools = ("PATH".into(), "/usr/bin:/bin:/usr/sbin:/sbin".into());
    let variables = home.variables().into_iter().map(|(name, value)| (name.into(), value));
    Revival {
        lock: home.lock(),
        post: home.guard_lock(),
        program: home.hub_binary(),
        arguments: vec![HUB_ARGUMENT.into()],
        environment: variables.chain([system_tools]).collect(),
    }
}

pub(crate) fn appoint(home: &Home, binary: &Path) -> io::Result<()> {
    relink(binary, &home.hub_binary())
}

/// No keeper starts a hub from here on.
pub(crate) fn dismiss(home: &Home) {
    fs::remove_file(home.hub_binary()).ok();
}
