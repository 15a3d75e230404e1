//! Starting the outpost through the person's own `ssh`, and explaining why that failed.

use std::io;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use tieline_agents::shell_word;
use tieline_core::text::preview;
use tieline_core::{Code, Refusal};
use tieline_protocol::HostEntry;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::sync::watch;
use tokio::time::timeout;

use crate::line::{GREETING, PROTOCOL};
use crate::outpost::{HUB_VARIABLE, IN_USE, OUTPOST_ARGUMENT};

/// Nothing here concerns host keys, so the person's settings for those hold. The hub has nobody to ask,
/// so `BatchMode` makes an unknown key or a password an error. The rest undoes what their
/// configuration may mean for their own logins: a terminal, a command, and lending the host their
/// ports, keys or display.
const OPTIONS: &[&str] = &[
    "BatchMode=yes",
    "RequestTTY=no",
    "RemoteCommand=none",
    "ClearAllForwardings=yes",
    "ForwardAgent=no",
    "ForwardX11=no",
    // It may ride on a shared connection of theirs, but none of theirs must end when this one does.
    "ControlMaster=no",
    "ConnectTimeout=10",
    // So that an `ssh` which outlives its hub ends too.
    "ServerAliveInterval=15",
];
/// `ssh` runs a command without the login's start-up files, which are what put these on `PATH`.
const SCRIPT: &str = r#"PATH="$PATH:$HOME/.local/bin:$HOME/.cargo/bin"; exec "$0" "$@""#;
/// For the connection, the login shell and the outpost to start.
const GREETING_DEADLINE: Duration = Duration::from_secs(40);
/// A shared connection's master keeps `ssh`'s error output open after `ssh` has ended.
const LAST_WORDS_DEADLINE: Duration = Duration::from_millis(500);
/// In bytes: of what start-up files may print before the greeting, and of what `ssh` says.
const CHATTER_LIMIT: u64 = 1 << 20;
const WORDS_KEPT: usize = 4096;
const WORDS_SHOWN: usize = 400;

/// The exit statuses of `ssh` itself, of a shell that finds no such program, and of a wrong command line.
const SSH_FAILED: i32 = 255;
const NOT_RUNNABLE: [i32; 2] = [126, 127];
const USAGE: i32 = 2;

/// Dropping the child ends it. `hub` tells this hub from that of a copy of its state folder.
pub async fn connect(
    entry: &HostEntry,
    hub: &str,
) -> Result<(Child, (BufReader<ChildStdout>, ChildStdin)), Refusal> {
    let mut ssh = command(entry, hub).spawn().map_err(|error| {
        Refusal::new(Code::Io, format!("`ssh` cannot be started: {error}."), "Install OpenSSH's client.")
    })?;
    let mut words = collect(ssh.stderr.take().expect("a piped output"));
    let mut output = BufReader::new(ssh.stdout.take().expect("a piped output"));
    let input = ssh.stdin.take().expect("a piped input");
    let status = match timeout(GREETING_DEADLINE, greeting(&mut output)).await {
        Ok(Ok(Some(protocol))) if protocol == PROTOCOL.to_string() => return Ok((ssh, (output, input))),
        Ok(Ok(Some(_))) => Some(USAGE),
        Ok(_) => timeout(GREETING_DEADLINE, ssh.wait()).await.ok().and_then(|status| status.ok()?.code()),
        Err(_) => None,
    };
    timeout(LAST_WORDS_DEADLINE, words.wait_for(|_| false)).await.ok();
    let words = String::from_utf8_lossy(&words.borrow()).into_owned();
    Err(explain(entry, status, &words))
}

fn command(HostEntry { target, program, outpost, environment, .. }: &HostEntry, hub: &str) -> Command {
    // The command starts in the home there.
    let program = program.as_deref().unwrap_or("tieline");
    let program = program.strip_prefix("~/").map_or(program.to_owned(), |rest| format!("./{rest}"));
    let program = shell_word(Path::new(&program));
    let remote =
        format!("sh -c 'export {HUB_VARIABLE}={hub}; {SCRIPT}' {program} {OUTPOST_ARGUMENT} {outpost}");
    let mut ssh = Command::new("ssh");
    ssh.args(OPTIONS.iter().flat_map(|option| ["-o", option])).args(["--", target, &remote]);
    ssh.env_clear().envs(environment).kill_on_drop(true);
    ssh.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    ssh
}

/// The protocol that it names, or `None` if the output ends first.
async fn greeting(output: &mut BufReader<ChildStdout>) -> io::Result<Option<String>> {
    let mut lines = output.take(CHATTER_LIMIT).split(b'\n');
    while let Some(line) = lines.next_segment().await? {
        if let Some(protocol) = line.strip_prefix(GREETING.as_bytes()) {
            return Ok(Some(String::from_utf8_lossy(protocol).into_owned()));
        }
    }
    Ok(None)
}

/// The end of what it says, read for as long as it runs so that it never blocks.
fn collect(mut errors: ChildStderr) -> watch::Receiver<Vec<u8>> {
    let (words, receiver) = watch::channel(Vec::new());
    tokio::spawn(async move {
        let mut chunk = [0; WORDS_KEPT];
        while let Ok(length @ 1..) = errors.read(&mut chunk).await {
            words.send_modify(|words| {
                words.extend(&chunk[..length]);
                words.drain(..words.len().saturating_sub(WORDS_KEPT));
            });
        }
    });
    receiver
}

/// `ssh` has one status for all its failures, so only its words tell them apart. It does not translate them.
fn explain(HostEntry { name, target, program, .. }: &HostEntry, status: Option<i32>, words: &str) -> Refusal {
    let login = format!("`ssh {}`", shell_word(Path::new(target)));
    let is_refused = words.contains("Permission denied (") || words.contains("Too many authentication");
    let (code, fault, next) = match status {
        Some(SSH_FAILED) if words.contains("REMOTE HOST IDENTIFICATION HAS CHANGED") => (
            Code::HostKey,
            "shows another key than the one that you know".to_owned(),
            format!("Someone may be in between. Run {login} for the details, and find out why."),
        ),
        Some(SSH_FAILED) if words.contains("Host key verification failed") => (
            Code::HostKey,
            "has a key that you have not accepted".to_owned(),
            format!("Run {login} once, and check the fingerprint before you accept it."),
        ),
        Some(SSH_FAILED) if is_refused => (
            Code::HostLogin,
            "refused the login".to_owned(),
            format!(
                "Make {login} work with no password or passphrase, by a key or `ssh-add`. Then try again."
            ),
        ),
        Some(status) if NOT_RUNNABLE.contains(&status) => (
            Code::HostProgram,
            format!("has no `{}` that runs", program.as_deref().unwrap_or("tieline")),
            "Install Tieline there, on PATH or in ~/.local/bin, or give its path with --program.".to_owned(),
        ),
        Some(status) if status == i32::from(IN_USE) => (
            Code::WrongState,
            "is used by another hub, whose state folder is a copy of this one or its original".to_owned(),
            "Stop one of them with `tieline down`, and run `tieline host ls`.".to_owned(),
        ),
        Some(USAGE) => (
            Code::HostIncompatible,
            "has a Tieline that this one cannot talk to".to_owned(),
            format!("Install version {} there.", env!("CARGO_PKG_VERSION")),
        ),
        Some(status) if status != SSH_FAILED => (
            Code::HostUnreachable,
            format!("is unreachable, since `{}` ends at once there", program.as_deref().unwrap_or("tieline")),
            format!("Run {login}, and see whether that is Tieline and works."),
        ),
        _ => (Code::HostUnreachable, "is unreachable".to_owned(), format!("See whether {login} works.")),
    };
    let lines: Vec<&str> = words.lines().filter(|line| !line.trim().is_empty()).collect();
    let said = preview(&lines[lines.len().saturating_sub(2)..].join(" "), WORDS_SHOWN);
    let said = if said.is_empty() { said } else { format!(" ({said})") };
    Refusal::new(code, format!("The host {name} {fault}{said}."), next)
}
