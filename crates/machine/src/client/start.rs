//! Starting a hub on demand. Several clients may do so at once: the lock decides.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::Stdio;

use tieline_core::{Code, Refusal};

use super::RETRY_PAUSE;
use crate::home::own_binary;
use crate::{Home, succession};

const LISTENING: &str = "listening";

/// Returns once the new hub listens, or has found that another is ahead of it. The last hub's
/// binary comes first, so that an older client cannot slip in while a newer hub starts.
pub(super) fn hub(home: &Home) -> Result<(), Refusal> {
    let own = own_binary().map_err(failed)?;
    let appointed = home.hub_binary().canonicalize().ok().filter(|binary| binary != own);
    if appointed.is_some_and(|binary| run(home, binary).is_ok()) { Ok(()) } else { run(home, own.into()) }
}

fn run(home: &Home, binary: PathBuf) -> Result<(), Refusal> {
    let mut child =
        succession::revival(home).command(binary).stdout(Stdio::piped()).spawn().map_err(failed)?;
    let mut report = String::new();
    child.stdout.take().expect("a piped output").read_to_string(&mut report).map_err(failed)?;
    if report == LISTENING {
        std::thread::spawn(move || child.wait());
        return Ok(());
    }
    let status = child.wait().map_err(failed)?;
    std::thread::sleep(RETRY_PAUSE);
    match serde_json::from_str(&report) {
        Ok(refusal) => Err(refusal),
        // One that was killed says nothing of the next.
        Err(_) if status.code().is_none_or(|code| code == 0) => Ok(()),
        Err(_) => Err(failed(io::Error::other(format!("it ended with {status}")))),
    }
}

fn failed(error: io::Error) -> Refusal {
    Refusal::new(Code::HubUnreachable, format!("The hub cannot be started: {error}."), "Try again.")
}

/// The hub's half: tells the client that started it how that went, and lets go of the client.
pub fn report_start(outcome: Result<(), &Refusal>) -> io::Result<()> {
    let report = outcome.map_or_else(serde_json::to_string, |()| Ok(LISTENING.to_owned()))?;
    let mut output = io::stdout();
    output.write_all(report.as_bytes())?;
    output.flush()?;
    Ok(rustix::stdio::dup2_stdout(File::options().write(true).open("/dev/null")?)?)
}
