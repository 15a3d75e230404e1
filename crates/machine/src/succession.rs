//! Which binary is the hub. While a hub is wanted, a link in the home leads to its binary, and
//! whoever finds the hub gone starts that. A newer binary takes the link over, and `down` removes it.
//! A hub keeps a copy of its binary in the home, so that agents can answer whatever becomes of the original.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{fs, io};

use tieline_protocol::{BinaryOffer, Build, LEDGER_FORMAT};
use tieline_terminal::keeper::Revival;

use crate::private::{private_folder, relink};
use crate::{Home, own_binary};

/// What makes the binary a hub.
pub const HUB_ARGUMENT: &str = "hub";

/// This program's build, as its file was when it first asked.
pub fn own_build() -> io::Result<Build> {
    static OWN: OnceLock<Build> = OnceLock::new();
    match OWN.get() {
        Some(own) => Ok(*own),
        None => build_on_disk().map(|build| *OWN.get_or_init(|| build)),
    }
}

fn build_on_disk() -> io::Result<Build> {
    let version =
        [env!("CARGO_PKG_VERSION_MAJOR"), env!("CARGO_PKG_VERSION_MINOR"), env!("CARGO_PKG_VERSION_PATCH")];
    Ok(Build {
        version: version.map(|part| part.parse().expect("a version is made of numbers")),
        ledger_format: LEDGER_FORMAT,
        installed: own_binary()?.metadata()?.modified()?,
    })
}

/// `None` once another file has taken this program's place, since it cannot speak for that one.
pub fn own_offer() -> Option<BinaryOffer> {
    let build = own_build().ok()?;
    let binary = own_binary().ok()?.into();
    (build_on_disk().ok()? == build).then_some(BinaryOffer { build, binary })
}

/// How a hub is started. Whoever happens to do it must leave no mark on it.
pub fn revival(home: &Home) -> Revival {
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

/// Makes this program the hub that keepers bring back, and the `tieline-agent` that agents call.
pub fn become_hub(home: &Home) -> io::Result<()> {
    let own = own_binary()?;
    let kept =
        keep_copy(own, home.kept_binary()).inspect_err(|error| tracing::warn!(%error, "cannot keep a copy"));
    let binary = kept.as_deref().unwrap_or(own);
    appoint(home, binary)?;
    home.provide_verbs(binary)
}

/// Leads the links to this program if the copy, or the link that agents call, has been deleted. It makes no
/// new copy, since that may have been deleted for room.
pub fn mend_links(home: &Home) -> io::Result<()> {
    if home.verbs().exists() || !(home.ledger().exists() || home.is_outpost()) {
        return Ok(());
    }
    let binary = home.hub_binary().canonicalize().or_else(|_| own_binary()?.canonicalize())?;
    // After `down` there is no link, and there must be none.
    if home.hub_binary().is_symlink() && !home.hub_binary().exists() {
        appoint(home, &binary)?;
    }
    home.provide_verbs(&binary)
}

/// With the same time of its last change, and so of the same [`Build`].
fn keep_copy(binary: &Path, copy: PathBuf) -> io::Result<PathBuf> {
    let stamp = |file: &Path| file.metadata().and_then(|file| Ok((file.len(), file.modified()?)));
    let original = stamp(binary)?;
    if stamp(&copy).ok() == Some(original) {
        return Ok(copy);
    }
    let unfinished = copy.with_extension("part");
    private_folder(&copy.with_file_name(""))?;
    fs::remove_file(&unfinished).ok();
    let copied = fs::hard_link(binary, &unfinished).or_else(|_| {
        fs::copy(binary, &unfinished)?;
        let file = fs::File::open(&unfinished)?;
        file.set_modified(original.1)?;
        file.sync_all()
    });
    copied.inspect_err(|_| drop(fs::remove_file(&unfinished)))?;
    fs::rename(unfinished, &copy).map(|()| copy)
}

/// What a new keeper runs: this program or, once that has been moved or deleted, the hub's copy.
pub fn keeper_binary(home: &Home) -> io::Result<PathBuf> {
    own_binary()
        .and_then(Path::canonicalize)
        .or_else(|_| home.hub_binary().canonicalize())
        .or_else(|_| home.kept_binary().canonicalize())
}

pub fn appoint(home: &Home, binary: &Path) -> io::Result<()> {
    relink(binary, &home.hub_binary())
}

/// No keeper starts a hub from here on.
pub fn dismiss(home: &Home) {
    fs::remove_file(home.hub_binary()).ok();
}
