//! The demo's throwaway folder, and all that runs in it. It is worked through the command line with
//! an environment of its own, so nothing in it can find the person's home, settings or accounts.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{env, io};

use serde::de::DeserializeOwned;
use serde_json::Value;
use tempfile::TempDir;
use tieline_core::Refusal;
use tieline_protocol::{HubView, TerminalState, TerminalView};

use super::script::{CAST, CONFIRM_LINK, OPENING};
use crate::report::warn;

/// The binary under a name that the contract recognises.
const AGENT: [&str; 3] = ["scripted-player", "demo", "--scripted-agent"];
/// What the page runs for a new agent, with no arguments.
const LAUNCHER: &str = "scripted-agent";

/// Dropping it ends its terminals and its hub, and removes its files.
pub struct Stage {
    folder: TempDir,
    binary: PathBuf,
}

impl Stage {
    pub fn new() -> io::Result<Self> {
        let private = Permissions::from_mode(0o700);
        let folder =
            tempfile::Builder::new().prefix("tieline-demo-").permissions(private.clone()).tempdir()?;
        let binary = env::current_exe()?;
        let bin = folder.path().join("bin");
        let projects = CAST.iter().map(|(project, _)| *project);
        for name in projects.chain(["bin", "tieline/agents"]) {
            fs::create_dir_all(folder.path().join(name))?;
        }
        fs::write(folder.path().join("tieline/agents/scripted.toml"), include_str!("contract.toml"))?;
        symlink(&binary, bin.join("tieline"))?;
        symlink(&binary, bin.join(AGENT[0]))?;
        fs::write(bin.join(LAUNCHER), format!("#!/bin/sh\nexec {}\n", AGENT.join(" ")))?;
        fs::set_permissions(bin.join(LAUNCHER), private)?;
        Ok(Self { folder, binary })
    }

    pub fn home(&self) -> PathBuf {
        self.folder.path().join("tieline")
    }

    /// Starts the page and the cast, and gives the prompt from which the opening scene follows.
    pub fn open(&self, port: Option<u16>) -> Result<HubView, Refusal> {
        let hub = self.tieline(".", &["up", "--no-open", "--port", &port.unwrap_or(0).to_string()])?;
        for (project, name) in CAST {
            let run = ["run", "--detach", "--project", ".", "--name", name, "--"];
            self.tieline::<Value>(project, &[&run[..], &AGENT].concat())?;
        }
        self.tieline::<Value>(".", &["connect", CONFIRM_LINK.0, CONFIRM_LINK.1, "--mode", "confirm"])?;
        self.tieline::<Value>(".", &["link", "send", OPENING.0, OPENING.1])?;
        Ok(hub)
    }

    fn tieline<View: DeserializeOwned>(&self, folder: &str, words: &[&str]) -> Result<View, Refusal> {
        let failed = |error: &dyn std::fmt::Display| Refusal::io("A step of the demo failed", error);
        let root = self.folder.path();
        let path = [root.join("bin").as_os_str(), "/usr/bin:/bin".as_ref()].join(":".as_ref());
        let mut command = Command::new(&self.binary);
        command.arg("--json").args(words).current_dir(root.join(folder)).stdin(Stdio::null());
        command.env_clear().env("HOME", root).env("TIELINE_HOME", self.home()).env("PATH", path);
        command.envs(env::var_os("LANG").map(|language| ("LANG", language)));
        // In a group of its own, Ctrl-C does not cut it short.
        let output = command.process_group(0).output().map_err(|error| failed(&error))?;
        let mut printed: Value = serde_json::from_slice(&output.stdout).map_err(|error| failed(&error))?;
        match printed.get_mut("error").map(Value::take) {
            Some(refusal) => Err(serde_json::from_value(refusal).map_err(|error| failed(&error))?),
            None => serde_json::from_value(printed).map_err(|error| failed(&error)),
        }
    }

    fn close_terminals(&self) -> Result<(), Refusal> {
        let terminals: Vec<TerminalView> = self.tieline(".", &["ls"])?;
        let open = terminals.iter().filter(|terminal| terminal.state != TerminalState::Closed);
        let closed = open.map(|terminal| self.tieline::<Value>(".", &["close", &terminal.id.to_string()]));
        // One that will not close must not spare the rest.
        closed.collect::<Vec<_>>().into_iter().try_for_each(|outcome| outcome.map(drop))
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        let steps = [self.close_terminals(), self.tieline::<Value>(".", &["down"]).map(drop)];
        for refusal in steps.into_iter().filter_map(Result::err) {
            warn(&format!("Some of the demo may still be running. {}", refusal.cause));
        }
        // The hub keeps its spools elsewhere, behind this link.
        if let Ok(spools) = fs::read_link(self.home().join("temp"))
            && spools.parent().is_some_and(|all| all.to_string_lossy().starts_with("/tmp/tieline-"))
        {
            fs::remove_dir_all(spools).ok();
        }
    }
}
