//! A throwaway machine for one test: a home, projects and an environment of its own.

use std::ffi::OsStr;
use std::os::unix::fs::{DirBuilderExt, symlink};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::{fs, thread};

use anyhow::{Context, Result};
use serde_json::Value;
use tempfile::TempDir;

use crate::real::Stage;
use crate::site::Site;
use crate::{Call, Outcome, Pane, fake, install, sweep};

/// What a shell of [`World::shell`] prompts with.
pub const SHELL_PROMPT: &str = "shell>";

/// Dropping it ends every process that it started and removes every file, also after a panic.
pub struct World {
    pub(crate) site: Arc<Site>,
    pub(crate) stage: OnceLock<Stage>,
    #[cfg(target_os = "linux")]
    pub(crate) hosts: parking_lot::Mutex<Vec<crate::Host>>,
    _folder: TempDir,
}

impl World {
    /// Takes `CARGO_BIN_EXE_tieline` and `CARGO_TARGET_TMPDIR`.
    pub fn new(tieline_binary: impl AsRef<Path>, scratch: impl AsRef<Path>) -> World {
        World::create(tieline_binary.as_ref(), scratch.as_ref()).expect("the world's folders can be made")
    }

    fn create(tieline_binary: &Path, scratch: &Path) -> Result<World> {
        // Codex's sandbox may write anywhere in /tmp, so a home there would prove nothing.
        let in_temp = scratch.starts_with("/tmp") || scratch.starts_with("/private/tmp");
        let scratch = if in_temp { install::cache()?.join("worlds") } else { scratch.to_owned() };
        fs::create_dir_all(&scratch).with_context(|| format!("cannot create {}", scratch.display()))?;
        let folder = TempDir::with_prefix_in("w", scratch)?;
        let site = Site::new(folder.path().canonicalize()?);
        for folder in [site.tieline_home().join("agents"), site.bin(), site.temp()] {
            fs::DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
        }
        symlink(tieline_binary, site.bin().join("tieline"))?;
        fake::install(&site, tieline_binary)?;
        Ok(World {
            site,
            stage: OnceLock::new(),
            #[cfg(target_os = "linux")]
            hosts: Default::default(),
            _folder: folder,
        })
    }

    pub fn home(&self) -> PathBuf {
        self.site.home()
    }

    pub fn tieline_home(&self) -> PathBuf {
        self.site.tieline_home()
    }

    /// The folder of the hub's socket and the keepers', while a hub is up.
    #[track_caller]
    pub fn sockets(&self) -> PathBuf {
        let folders = ["run", "temp"].map(|name| self.tieline_home().join(name).canonicalize());
        folders.into_iter().flatten().find(|folder| folder.join("hub.sock").exists()).expect("a hub")
    }

    #[track_caller]
    pub fn hub_socket(&self) -> PathBuf {
        self.sockets().join("hub.sock")
    }

    /// Empty until a hub has started.
    pub fn hub_log(&self) -> String {
        self.site.hub_log().unwrap_or_default()
    }

    /// A git repository of that name, made on first use.
    #[track_caller]
    pub fn project(&self, name: &str) -> PathBuf {
        let folder = self.site.root.join("projects").join(name);
        if !folder.exists() {
            self.program(self.home(), "git").args(["init", "--quiet"]).args([&folder]).run().ok();
        }
        folder
    }

    /// Runs `tieline ARGS` as the person, in their home.
    #[track_caller]
    pub fn tieline(&self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Outcome {
        self.command(self.home(), args).run()
    }

    /// Prepares `tieline ARGS` as the person, in `folder`.
    pub fn command(&self, folder: impl AsRef<Path>, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Call {
        self.program(folder, "tieline").args(args)
    }

    /// Prepares any program, in `folder`.
    pub fn program(&self, folder: impl AsRef<Path>, program: impl AsRef<OsStr>) -> Call {
        Call::new(&self.site, folder.as_ref().to_owned(), program)
    }

    /// A Tieline terminal that holds a plain shell, attached and showing its prompt.
    #[track_caller]
    pub fn shell(&self, folder: impl AsRef<Path>, name: &str) -> Pane {
        open_shell(self.command(folder, ["run", "--name", name, "--"]))
    }

    /// The row of `tieline ls --json` for a name, `project/name` or id.
    #[track_caller]
    pub fn terminal(&self, target: &str) -> Option<Value> {
        let Value::Array(terminals) = self.tieline(["ls", "--json"]).ok().json() else {
            self.site.fail("`tieline ls --json` did not print a list")
        };
        terminals.into_iter().find(|terminal| match target.split_once('/') {
            Some((project, name)) => terminal["project"] == project && terminal["name"] == name,
            None => terminal["name"] == target || terminal["id"] == target,
        })
    }

    /// Waits until `tieline ls` shows the terminal in that state, and returns its row.
    #[track_caller]
    pub fn wait_for_state(&self, target: &str, state: &str) -> Value {
        let probe = || self.terminal(target).filter(|terminal| terminal["state"] == state);
        self.until(&format!("{target} to be {state}"), probe)
    }

    /// Probes until there is something. `what` completes "waited for …".
    #[track_caller]
    pub fn until<T>(&self, what: &str, probe: impl FnMut() -> Option<T>) -> T {
        self.site.until(what, probe)
    }
}

impl Drop for World {
    fn drop(&mut self) {
        if thread::panicking() {
            eprintln!("{}", self.site.report_once());
        }
        let all_ended = sweep::end_processes(&self.site).is_some();
        #[cfg(target_os = "linux")]
        let all_ended =
            self.hosts.lock().iter().fold(all_ended, |all, host| host.switch_off().is_ok() && all);
        if let Ok(spool) = fs::read_link(self.tieline_home().join("temp")) {
            // A test may have removed it, as a system's cleaner would.
            let _ = fs::remove_dir_all(spool);
        }
        assert!(all_ended || thread::panicking(), "some of the world's processes would not end");
    }
}

/// Completes `launcher` with a shell that reads no start-up file.
#[track_caller]
pub(crate) fn open_shell(launcher: Call) -> Pane {
    let pane = launcher.args(["bash", "--norc", "--noprofile"]).env("PS1", format!("{SHELL_PROMPT} ")).pane();
    pane.wait_for(SHELL_PROMPT);
    pane
}

/// `project/name`, which stays unambiguous when two projects use one name.
pub(crate) fn address(project: &Path, name: &str) -> String {
    format!("{}/{name}", project.file_name().expect("a project has a name").display())
}
