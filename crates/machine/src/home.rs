//! Where one user's Tieline keeps everything.

use std::ffi::OsString;
use std::fs::{File, TryLockError};
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{env, io};

use etcetera::BaseStrategy;
use rustix::fs::StatVfs;
use tieline_core::{Code, Refusal, TerminalId};
use tieline_protocol::{Environment, VERBS_NAME};

use crate::private::{naming, open_in_temp, private_file, private_folder, relink, write_private};
use crate::socket::is_absent;

const VARIABLE: &str = "TIELINE_HOME";
/// The one place that agents' sandboxes document as writable. `TMPDIR` differs from shell to shell.
pub const TEMP: &str = "/tmp";
/// A socket's path may be 104 bytes on macOS, and our longest file name takes about 25.
const SOCKET_FOLDER_LIMIT: usize = 75;
/// A send adds some twenty pages of 4 KiB to the ledger's log.
const LEAST_ROOM: u64 = 128 << 10;

#[derive(Clone, Debug)]
pub struct Home {
    state: PathBuf,
    config: PathBuf,
}

impl Home {
    pub fn locate() -> Result<Self, Refusal> {
        let unplaced = |error: &dyn std::error::Error| {
            Refusal::new(
                Code::Io,
                format!("Tieline has no home: {error}."),
                format!("Set {VARIABLE} to a folder."),
            )
        };
        if let Some(chosen) = env::var_os(VARIABLE).filter(|path| !path.is_empty()) {
            // It would make a folder `~` with the messages in every project, and a hub for each.
            if Path::new(&chosen).starts_with("~") {
                let cause = format!("{VARIABLE} starts with a `~` that no shell has expanded.");
                return Err(Refusal::new(Code::Io, cause, "Set it to the folder's whole path."));
            }
            let folder = std::path::absolute(chosen).map_err(|error| unplaced(&error))?;
            return Ok(Self { state: folder.clone(), config: folder });
        }
        let base = etcetera::choose_base_strategy().map_err(|error| unplaced(&error))?;
        let state = base.state_dir().unwrap_or_else(|| base.data_dir());
        Ok(Self { state: state.join("tieline"), config: base.config_dir().join("tieline") })
    }

    #[cfg(test)]
    pub(crate) fn in_folder(folder: &Path) -> Self {
        Self { state: folder.to_owned(), config: folder.to_owned() }
    }

    /// Whether a program with this environment comes here by default.
    pub fn is_reached_from(&self, environment: &Environment) -> bool {
        let path = |name| environment.get(name).filter(|it| !it.is_empty()).map(PathBuf::from);
        let standard = || {
            let state = match path("XDG_STATE_HOME") {
                Some(state) if state.is_absolute() => state,
                _ => path("HOME").or_else(env::home_dir)?.join(".local/state"),
            };
            Some(state.join("tieline"))
        };
        path(VARIABLE).or_else(standard).and_then(|it| it.canonicalize().ok()) == Some(self.real_state())
    }

    /// Too little room is left beside the ledger for one more transaction.
    pub fn is_nearly_full(&self) -> bool {
        !has_room(&self.state, 0)
    }

    /// Another home inside this one, for the terminals that a hub elsewhere opens on this machine.
    pub fn for_outpost(&self, id: &str) -> io::Result<Self> {
        let folder = self.state.join("outposts").join(id);
        private_folder(&self.state)?;
        let home = Self { state: folder.clone(), config: folder };
        private_folder(&home.outbox()).map(|()| home)
    }

    /// Tells this home from one that is made in its place. None if it cannot be stored.
    pub fn id(&self) -> Option<u32> {
        let file = self.state.join("id");
        let read = || std::fs::read_to_string(&file).ok()?.parse().ok();
        read().or_else(|| {
            write_private(&file, rand::random::<u32>().to_string().as_bytes()).ok().and_then(|()| read())
        })
    }

    /// Unlike [`Self::id`], it differs in a copy of the folder.
    pub fn instance(&self) -> String {
        let inode = self.state.metadata().map_or(0, |it| it.ino());
        format!("{inode}.{}", crate::provenance::times::created(&self.real_state()))
    }

    pub fn is_outpost(&self) -> bool {
        self.outbox().exists()
    }

    /// An outpost's sends that wait for the hub.
    pub fn outbox(&self) -> PathBuf {
        self.state.join("outbox")
    }

    pub fn outbox_marks(&self) -> PathBuf {
        self.temp().join("outbox")
    }

    /// What leads another process to this same home, from any folder.
    pub fn variables(&self) -> Vec<(String, OsString)> {
        if self.state == self.config {
            return vec![(VARIABLE.into(), self.state.clone().into())];
        }
        let inherited = |name: &str| Some((name.into(), env::var_os(name)?));
        ["HOME", "XDG_STATE_HOME", "XDG_CONFIG_HOME"].into_iter().filter_map(inherited).collect()
    }

    pub fn settings(&self) -> PathBuf {
        self.config.join("settings.toml")
    }

    pub fn contracts(&self) -> PathBuf {
        self.config.join("agents")
    }

    pub fn agent_programs(&self) -> PathBuf {
        self.state.join("agent-programs.json")
    }

    /// Has a list of the private files of each project.
    pub fn inventories(&self) -> PathBuf {
        self.state.join("inventories")
    }

    pub fn ledger(&self) -> PathBuf {
        self.state.join("ledger.sqlite")
    }

    pub fn log(&self) -> PathBuf {
        self.state.join("hub.log")
    }

    pub fn uploads(&self) -> PathBuf {
        self.state.join("uploads")
    }

    pub fn artifacts(&self) -> PathBuf {
        self.state.join("artifacts")
    }

    /// Out of a sandboxed agent's reach, unlike its project or the temp folder.
    pub fn worktrees(&self) -> PathBuf {
        self.state.join("worktrees")
    }

    /// A socket that a sandbox denies may well have a hub behind it.
    pub fn has_no_hub(&self) -> bool {
        UnixStream::connect(self.hub_socket()).is_err_and(|error| is_absent(&error)) && !self.is_hub_hidden()
    }

    /// A hub runs, and the folder of its socket is missing. It is in a `/tmp` that a sandbox hides, or has just been deleted.
    pub fn is_hub_hidden(&self) -> bool {
        !self.sockets().exists() && self.is_locked()
    }

    pub fn is_locked(&self) -> bool {
        File::open(self.lock())
            .is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    /// It runs, or will be started again. Not so after `down`.
    pub fn wants_a_hub(&self) -> bool {
        self.hub_binary().exists()
    }

    /// The generated certificate, and the key that signs pushes.
    pub fn phone_keys(&self) -> PathBuf {
        self.state.join("phone")
    }

    pub fn lock(&self) -> PathBuf {
        self.state.join("hub.lock")
    }

    /// Holds the id of the host's outpost, so that it is found again if the ledger forgets the host.
    pub fn outpost_id(&self, host: &str) -> PathBuf {
        self.state.join("hosts").join(host)
    }

    /// Names the hub that uses this outpost.
    pub fn claim(&self) -> PathBuf {
        self.state.join("claim")
    }

    pub fn guard_lock(&self) -> PathBuf {
        self.state.join("guard.lock")
    }

    /// A link, which is there for as long as a hub is wanted.
    pub fn hub_binary(&self) -> PathBuf {
        self.state.join("hub.binary")
    }

    /// Never in the temp folder: a sandboxed agent could swap a pre-approved program there.
    pub fn verbs(&self) -> PathBuf {
        self.state.join("bin").join(VERBS_NAME)
    }

    /// The folder for the files that a contract writes at launch.
    pub fn files(&self, terminal: TerminalId) -> PathBuf {
        self.state.join("terminals").join(terminal.to_string())
    }

    /// Where a keeper leaves the end of its program.
    pub fn ending(&self, terminal: TerminalId, generation: u32) -> PathBuf {
        self.files(terminal).join(format!("ending-{generation}"))
    }

    /// A copy of the hub's binary, which stays when the installed one is moved or deleted.
    pub fn kept_binary(&self) -> PathBuf {
        self.state.join("program").join("tieline")
    }

    pub fn hub_socket(&self) -> PathBuf {
        self.sockets().join("hub.sock")
    }

    pub fn uplink_socket(&self) -> PathBuf {
        self.sockets().join("uplink.sock")
    }

    /// Each with its terminal and generation.
    pub fn keeper_sockets(&self) -> impl Iterator<Item = (TerminalId, u32, PathBuf)> + use<> {
        self.sockets().read_dir().into_iter().flatten().flatten().filter_map(|entry| {
            let name = entry.file_name();
            let (terminal, generation) = name.to_str()?.strip_suffix(".sock")?.split_once('.')?;
            Some((terminal.parse().ok()?, generation.parse().ok()?, entry.path()))
        })
    }

    /// For a terminal on a host, the hub listens here and relays.
    pub fn keeper_socket(&self, terminal: TerminalId, generation: u32) -> PathBuf {
        self.sockets().join(format!("{terminal}.{generation}.sock"))
    }

    pub fn spool(&self, terminal: TerminalId) -> PathBuf {
        self.temp().join(terminal.to_string())
    }

    /// Makes the folders, private to the user.
    pub fn prepare(&self) -> io::Result<()> {
        private_folder(&self.state)?;
        private_file(&self.guard_lock()).map_err(naming(&self.guard_lock()))?;
        self.prepare_sockets()?;
        // The link is only a signpost, and a copy of the home may have made a folder of it.
        relink(&self.temp(), &self.state.join("temp")).ok();
        Ok(())
    }

    pub fn prepare_sockets(&self) -> io::Result<()> {
        open_in_temp(&self.temp()).map_err(naming(&self.temp()))?;
        private_folder(&self.sockets()).map_err(naming(&self.sockets()))
    }

    /// Points `tieline-agent` at that binary.
    pub fn provide_verbs(&self, binary: &Path) -> io::Result<()> {
        let folder = self.state.join("bin");
        private_folder(&folder).map_err(naming(&folder))?;
        relink(binary, &self.verbs())
    }

    pub fn sockets(&self) -> PathBuf {
        let beside_the_ledger = self.real_state().join("run");
        if beside_the_ledger.as_os_str().len() <= SOCKET_FOLDER_LIMIT {
            beside_the_ledger
        } else {
            self.temp()
        }
    }

    fn temp(&self) -> PathBuf {
        let hash = blake3::hash(self.real_state().as_os_str().as_encoded_bytes()).to_hex();
        Path::new(TEMP).join(format!("tieline-{}", rustix::process::geteuid().as_raw())).join(&hash[..12])
    }

    /// Two spellings of one home must meet at one socket.
    pub(crate) fn real_state(&self) -> PathBuf {
        self.state.canonicalize().unwrap_or_else(|_| self.state.clone())
    }
}

/// Whether the folder's disk takes that many bytes, and then one more transaction.
pub(crate) fn has_room(folder: &Path, bytes: u64) -> bool {
    // A file system that does not know its size reports none.
    let disk = rustix::fs::statvfs(folder).ok().filter(|disk| disk.f_blocks > 0);
    let free =
        |disk: &StatVfs| if rustix::process::geteuid().is_root() { disk.f_bfree } else { disk.f_bavail };
    disk.is_none_or(|disk| disk.f_frsize.saturating_mul(free(&disk)) >= bytes + LEAST_ROOM)
}

/// Where this program was when it first asked. After an upgrade, the system names the deleted file.
pub fn own_binary() -> io::Result<&'static Path> {
    static PATH: OnceLock<PathBuf> = OnceLock::new();
    match PATH.get() {
        Some(path) => Ok(path),
        None => env::current_exe()?.canonicalize().map(|path| PATH.get_or_init(|| path).as_path()),
    }
}
