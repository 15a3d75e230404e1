//! Commands run in a world, and what came of them.

use std::ffi::OsStr;
use std::io::Write;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::{ffi::OsString, fmt, io};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Pane;
use crate::site::Site;

/// A command that has yet to be started, with the world's environment.
#[derive(Clone)]
#[must_use = "nothing happens until `run`, `spawn` or `pane`"]
pub struct Call {
    pub(crate) site: Arc<Site>,
    pub(crate) folder: PathBuf,
    pub(crate) words: Vec<OsString>,
    pub(crate) environment: Vec<(OsString, OsString)>,
    stdin: Vec<u8>,
}

/// A command that runs while the test goes on.
pub struct Running {
    site: Arc<Site>,
    command: String,
    pid: u32,
    waiter: JoinHandle<io::Result<Output>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outcome {
    pub command: String,
    /// As a shell reports it: the exit code, or 128 plus the signal.
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Call {
    pub(crate) fn new(site: &Arc<Site>, folder: PathBuf, program: impl AsRef<OsStr>) -> Call {
        let words = vec![program.as_ref().to_owned()];
        Call { site: site.clone(), folder, words, environment: site.environment(), stdin: Vec::new() }
    }

    pub fn args(mut self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Call {
        self.words.extend(args.into_iter().map(|arg| arg.as_ref().to_owned()));
        self
    }

    pub fn env(mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Call {
        self.environment.push((name.as_ref().to_owned(), value.as_ref().to_owned()));
        self
    }

    pub fn stdin(mut self, bytes: impl Into<Vec<u8>>) -> Call {
        self.stdin = bytes.into();
        self
    }

    /// Runs the command to its end, whatever its status.
    #[track_caller]
    pub fn run(self) -> Outcome {
        self.spawn().wait()
    }

    /// Runs the command in a terminal of the person's.
    #[track_caller]
    pub fn pane(self) -> Pane {
        Pane::open(self)
    }

    #[track_caller]
    pub fn spawn(self) -> Running {
        let command = self.to_string();
        let spawned = Command::new(&self.words[0])
            .args(&self.words[1..])
            .current_dir(&self.folder)
            .env_clear()
            .envs(self.environment)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn();
        let mut child = self.site.expect(spawned, &format!("start `{command}`"));
        let mut stdin = child.stdin.take().expect("standard input is piped");
        // A command is free to refuse its input half read, so a failed write is no fault.
        thread::spawn(move || stdin.write_all(&self.stdin));
        let pid = child.id();
        Running { site: self.site, command, pid, waiter: thread::spawn(|| child.wait_with_output()) }
    }
}

impl fmt::Display for Call {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}", self.words.join(OsStr::new(" ")).display())
    }
}

impl Running {
    pub fn pid(&self) -> u32 {
        self.pid
    }

    /// The command has exited, and nothing that it started still holds its output open.
    pub fn has_ended(&self) -> bool {
        self.waiter.is_finished()
    }

    #[track_caller]
    pub fn wait(self) -> Outcome {
        let what = format!("`{}` to end and close its output", self.command);
        self.site.until(&what, || self.has_ended().then_some(()));
        let output = self.waiter.join().expect("waiting does not panic");
        let output = self.site.expect(output, "read a command's output");
        Outcome::new(self.command, &output)
    }
}

impl Outcome {
    pub fn new(command: String, output: &Output) -> Outcome {
        Outcome {
            command,
            status: shell_status(output.status),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }

    /// Asserts that the command succeeded.
    #[track_caller]
    pub fn ok(self) -> Outcome {
        self.exits(0)
    }

    /// Asserts the command's status.
    #[track_caller]
    pub fn exits(self, status: i32) -> Outcome {
        assert!(self.status == status, "expected status {status}, but {self}");
        self
    }

    /// Standard output, which must be one JSON value.
    #[track_caller]
    pub fn json(&self) -> Value {
        match serde_json::from_str(&self.stdout) {
            Ok(value) => value,
            Err(error) => panic!("expected JSON ({error}), but {self}"),
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Outcome { command, status, stdout, stderr } = self;
        write!(
            formatter,
            "`{command:.500}` exited with {status}\nstdout: {stdout:.4000}\nstderr: {stderr:.4000}"
        )
    }
}

pub(crate) fn shell_status(status: std::process::ExitStatus) -> i32 {
    status.code().or(status.signal().map(|signal| 128 + signal)).expect("an ended process has one of them")
}

/// The words as one line for a POSIX shell.
pub fn shell_line(words: impl IntoIterator<Item: AsRef<OsStr>>) -> String {
    let words: Vec<String> = words.into_iter().map(|word| word.as_ref().display().to_string()).collect();
    shlex::try_join(words.iter().map(String::as_str)).expect("a shell cannot pass on NUL")
}
