//! What the tests share: contracts from text, and child processes that stand in for agents.

// Each test binary uses its own part of this module.
#![allow(dead_code)]

use std::ffi::OsString;
use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;
use tieline_agents::{ContractError, Contracts};

/// Only a failing test waits this long.
const DEADLINE: Duration = Duration::from_secs(60);

/// The smallest contract that a user can write.
pub const MINIMAL: &str = r#"name = "Scribe"
recognise = { programs = ["scribe"], packages = ["scribe-chat"] }
timing = { settle_ms = 300, echo_ms = 20, margin_ms = 1 }
screen = { composer = [], idle = [], empty = [] }
"#;

pub const CLAUDE: &str = include_str!("../transcripts/claude.jsonl");
pub const CODEX: &str = include_str!("../transcripts/codex.jsonl");
pub const COPILOT: &str = include_str!("../transcripts/copilot.jsonl");
pub const GEMINI: &str = include_str!("../transcripts/gemini.jsonl");
pub const PI: &str = include_str!("../transcripts/pi.jsonl");
pub const RECORDINGS: &[(&str, &str)] =
    &[("claude", CLAUDE), ("codex", CODEX), ("copilot", COPILOT), ("gemini", GEMINI), ("pi", PI)];

pub fn load(files: &[(&str, &str)]) -> (Contracts, Vec<ContractError>) {
    let folder = Scratch::new();
    for (name, text) in files {
        folder.write(name, text);
    }
    Contracts::load(&folder.path)
}

/// The built-in contracts and [`MINIMAL`].
pub fn contracts() -> Contracts {
    let (contracts, errors) = load(&[("scribe.toml", MINIMAL)]);
    assert_eq!(errors, []);
    contracts
}

pub fn command(line: &str) -> Vec<OsString> {
    shlex::split(line).unwrap().into_iter().map(OsString::from).collect()
}

pub fn eventually<T>(mut look: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        match look() {
            Some(found) => return found,
            None => assert!(began.elapsed() < DEADLINE, "it never happened"),
        }
        std::thread::yield_now();
    }
}

/// A temporary folder whose name would mean something in a glob or a shell.
pub struct Scratch {
    pub path: PathBuf,
    _removed_on_drop: TempDir,
}

impl Scratch {
    pub fn new() -> Scratch {
        let folder = TempDir::with_prefix("it's [a] b").unwrap();
        Scratch { path: folder.path().canonicalize().unwrap(), _removed_on_drop: folder }
    }

    pub fn write(&self, name: &str, text: &str) -> PathBuf {
        let file = self.path.join(name);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(&file, text).unwrap();
        file
    }
}

/// A shell under another name, in a process group of its own. It ends when its input closes.
pub struct StandIn {
    pub child: Child,
    /// The first line that its script printed.
    pub said: String,
}

impl StandIn {
    /// Returns once `script` has printed a line.
    pub fn start(name: &str, script: &str, folder: &Path, variables: &[(&str, &Path)]) -> StandIn {
        let mut child = Command::new("bash")
            .arg0(name)
            .args(["-c", &format!("{script}; read -r")])
            .current_dir(folder)
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap())
            .envs(variables.iter().copied())
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let said = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        StandIn { child, said }
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }
}

impl Drop for StandIn {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

/// Shell code that runs `script` in a child called `name`, which then waits as a [`StandIn`] does.
pub fn child(name: &str, script: &str) -> String {
    let script = format!("{script}; read -r");
    format!("(exec -a {} bash -c {})", shlex::try_quote(name).unwrap(), shlex::try_quote(&script).unwrap())
}
