//! The command that `ssh` runs on a host: it sees that the outpost runs, and joins it to the hub.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::Shutdown;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use tieline_core::{Code, Refusal};
use tieline_machine::client::Client;
use tieline_machine::{Home, own_binary, succession};
use tieline_protocol::{Environment, environment, verb};

use super::claim::Claim;
use crate::line::{GREETING, PROTOCOL};

/// What makes the binary a bridge or, with no id after it, print its environment.
pub const OUTPOST_ARGUMENT: &str = "outpost";
/// Tells the hub that connects from any other. It is no argument, since an older Tieline would refuse that.
pub const HUB_VARIABLE: &str = "TIELINE_HUB";
/// The exit status of a bridge whose outpost another hub uses.
pub const IN_USE: u8 = 3;
const BINARY_VARIABLE: &str = "TIELINE_BINARY";
/// Start-up files that take longer are waiting for something, such as a key.
const LOGIN_DEADLINE: Duration = Duration::from_secs(10);

/// Returns its exit status, when either end has gone.
pub fn bridge(home: &Home, id: u64) -> Result<u8, Refusal> {
    let failed = |error: io::Error| {
        Refusal::new(Code::Io, format!("The outpost cannot be reached: {error}."), "Mend that on the host.")
    };
    let home = home.for_outpost(&id.to_string()).map_err(failed)?;
    // A claim that cannot be written, as on a full disk, is no reason to give up a host.
    let claim = Claim::take(&home.claim(), &std::env::var(HUB_VARIABLE).unwrap_or_default());
    if matches!(claim, Ok(None)) {
        return Ok(IN_USE);
    }
    Client::new(home.clone(), false, |_| ()).call(verb::Mistakes {})?;
    // The outpost cannot, if its own program was the copy that has gone.
    succession::mend_links(&home).ok();
    let mut environment = login_environment().unwrap_or_else(environment::current);
    environment.remove(HUB_VARIABLE);
    join(UnixStream::connect(home.uplink_socket()).map_err(failed)?, &environment).map_err(failed)?;
    Ok(0)
}

fn join(mut outpost: UnixStream, environment: &Environment) -> io::Result<()> {
    writeln!(outpost, "{}", serde_json::to_string(environment)?)?;
    // Past the standard library's buffers, which would wait for the end of a line.
    let mut input = File::from(io::stdin().as_fd().try_clone_to_owned()?);
    let mut output = File::from(io::stdout().as_fd().try_clone_to_owned()?);
    // A start-up file may have left a line unfinished.
    output.write_all(format!("\n{GREETING}{PROTOCOL}\n").as_bytes())?;
    let mut inward = outpost.try_clone()?;
    thread::spawn(move || {
        relay(&mut input, &mut inward).ok();
        inward.shutdown(Shutdown::Both)
    });
    relay(&mut outpost, &mut output)
}

/// With the reader's type hidden: `io::copy` would otherwise use `splice`, and so hold the pipe's lock
/// while it waits for the socket.
fn relay(from: &mut dyn Read, to: &mut impl Write) -> io::Result<()> {
    io::copy(from, to).map(drop)
}

/// What the person has when they log in here. A command that `ssh` runs has too little to find an
/// agent, or its keys. Version managers set `PATH` only for an interactive shell.
fn login_environment() -> Option<Environment> {
    let mut shell = Command::new(std::env::var_os("SHELL")?);
    shell.args(["-i", "-l", "-c", &format!("exec \"${BINARY_VARIABLE}\" {OUTPOST_ARGUMENT}")]);
    shell.env(BINARY_VARIABLE, own_binary().ok()?).stdin(Stdio::null()).stderr(Stdio::null());
    let mut shell = shell.stdout(Stdio::piped()).spawn().ok()?;
    let (output, (sender, found)) = (BufReader::new(shell.stdout.take()?), mpsc::channel());
    thread::spawn(move || {
        let mut lines = output.split(b'\n').map_while(Result::ok);
        let printed =
            |line: Vec<u8>| serde_json::from_slice(line.strip_prefix(BINARY_VARIABLE.as_bytes())?).ok();
        sender.send(lines.find_map(printed)).ok();
    });
    let environment = found.recv_timeout(LOGIN_DEADLINE);
    shell.kill().and_then(|()| shell.wait()).ok();
    environment.ok()?
}

/// On a line of its own, marked off from whatever start-up files print.
pub fn print_environment() -> io::Result<()> {
    let mut environment = environment::current();
    environment.remove(BINARY_VARIABLE);
    writeln!(io::stdout(), "\n{BINARY_VARIABLE}{}", serde_json::to_string(&environment)?)
}
