//! Runs an agent's program for what it prints, such as its version.

use std::ffi::OsString;
use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::{LazyLock, mpsc};
use std::thread;
use std::time::Duration;

use regex::Regex;
use rustix::process::{Pid, Signal, kill_process_group};

use crate::Contract;

/// Guards against a program that waits for a login or the network. The slowest agent needs seconds to load.
const DEADLINE: Duration = Duration::from_secs(60);

static VERSION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\d+(\.\d+)+([-+][\w.-]*\w)?").expect("the pattern is a constant"));

pub(crate) struct Printed {
    pub output: String,
    errors: String,
}

impl Printed {
    /// Some agents answer on standard error.
    pub fn all(&self) -> String {
        format!("{}\n{}", self.output, self.errors)
    }
}

impl Contract {
    /// The version of the program on the `PATH` of `environment`, spelled as `tested_version` is.
    /// The error is `NotFound` if there is none. This may take seconds.
    pub fn installed_version(&self, environment: &[(OsString, OsString)]) -> io::Result<String> {
        let printed = self.ask(&["--version".to_owned()], environment)?.all();
        let version = VERSION.find(&printed).map(|found| found.as_str().to_owned());
        version.ok_or_else(|| io::Error::other(format!("`{} --version` printed no version", self.program())))
    }

    pub(crate) fn ask(
        &self,
        arguments: &[String],
        environment: &[(OsString, OsString)],
    ) -> io::Result<Printed> {
        let mut command = Command::new(self.program());
        // In a project's folder, an agent would load that project's settings and plugins.
        command.args(arguments).current_dir("/").stdout(Stdio::piped());
        run(command, environment)
    }
}

pub(crate) fn run(mut command: Command, environment: &[(OsString, OsString)]) -> io::Result<Printed> {
    let words: Vec<_> = std::iter::once(command.get_program()).chain(command.get_args()).collect();
    let line = format!("`{}`", words.join(" ".as_ref()).display());
    command.env_clear().envs(environment.iter().cloned()).process_group(0);
    let child = command.stdin(Stdio::null()).stderr(Stdio::piped()).spawn()?;

    let group = Pid::from_child(&child);
    let (sender, ended) = mpsc::channel();
    thread::spawn(move || sender.send(child.wait_with_output()));
    let Ok(outcome) = ended.recv_timeout(DEADLINE) else {
        kill_process_group(group, Signal::KILL)?;
        return Err(io::Error::new(
            io::ErrorKind::TimedOut,
            format!("{line} did not end within {DEADLINE:?}"),
        ));
    };
    let outcome = outcome?;
    let [output, errors] =
        [outcome.stdout, outcome.stderr].map(|it| String::from_utf8_lossy(&it).into_owned());
    if !outcome.status.success() {
        let cause = errors.lines().find(|line| !line.trim().is_empty()).unwrap_or("it gave no reason");
        return Err(io::Error::other(format!("{line} failed ({}): {cause}", outcome.status)));
    }
    Ok(Printed { output, errors })
}
