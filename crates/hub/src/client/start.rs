//! Starting a hub on demand. Several clients may do so at once: the lock decides.

use std::fs::File;
use std::io::{self, Read, Write};
use std::process::{Command, Stdio};

use tieline_core::{Code, Refusal};

use super::RETRY_PAUSE;
use crate::Home;
use crate::home::own_binary;

/// What makes the binary a hub.
pub const HUB_ARGUMENT: &str = "hub";
const LISTENING: &str = "listening";

/// Returns once the new hub listens, or has found that another is ahead of it.
pub(super) fn hub(home: &Home) -> Result<(), Refusal> {
    let failed = |error: io::Error| {
        Refusal::new(Code::HubUnreachable, format!("The hub cannot be started: {error}."), "Try again.")
    };
    // Whoever happens to start it must leave no mark on it. `PATH` finds the system's own tools.
    let mut child = Command::new(own_binary().map_err(failed)?)
        .arg(HUB_ARGUMENT)
        .env_clear()
        .envs(home.variables())
        .env("PATH", "/usr/bin:/bin:/usr/sbin:/sbin")
        .current_dir("/")
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .map_err(failed)?;
    let mut report = String::new();
    child.stdout.take().expect("a piped output").read_to_string(&mut report).map_err(failed)?;
    std::thread::spawn(move || child.wait());
    if report != LISTENING {
        std::thread::sleep(RETRY_PAUSE);
    }
    serde_json::from_str::<Refusal>(&report).map_or(Ok(()), Err)
}

/// The hub's half: tells the client that started it how that went, and lets go of the client.
pub fn report_start(outcome: Result<(), &Refusal>) -> io::Result<()> {
    let report = outcome.map_or_else(serde_json::to_string, |()| Ok(LISTENING.to_owned()))?;
    let mut output = io::stdout();
    output.write_all(report.as_bytes())?;
    output.flush()?;
    Ok(rustix::stdio::dup2_stdout(File::options().write(true).open("/dev/null")?)?)
}
