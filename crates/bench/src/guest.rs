//! What this program does when a row runs it inside a world.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::{Result, ensure};
use tieline_machine::Home;
use tieline_machine::client::Client;
use tieline_protocol::{Draft, Purpose, verb};
use tieline_testkit::{Outcome, shell_line};

use crate::samples::Samples;

#[derive(clap::Subcommand)]
pub enum Guest {
    /// Runs a command that often, and prints its median time in nanoseconds
    #[command(hide = true)]
    Time {
        count: usize,
        #[arg(trailing_var_arg = true)]
        command: Vec<OsString>,
    },
    /// Once `gate` is unlocked, sends notes as this terminal's agent, and then prints how many
    #[command(hide = true)]
    Send { target: String, gate: PathBuf, pause_ms: u64, seconds: u64 },
}

/// The shell command for a guest.
pub fn line(arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Result<String> {
    Ok(format!("{} {}", shell_line([env::current_exe()?]), shell_line(arguments)))
}

/// The body of a sender's note of that number.
pub fn note(number: usize) -> String {
    format!("Note {number}: the cart's total now rounds once, at the end, and its tests pass.")
}

impl Guest {
    pub fn run(self) -> Result<()> {
        match self {
            Guest::Time { count, command } => {
                println!("{}", Samples::take(count, |_| time(&command))?.median().as_nanos());
            }
            Guest::Send { target, gate, pause_ms, seconds } => {
                File::open(gate)?.lock_shared()?;
                println!("{}", send(&target, Duration::from_millis(pause_ms), Duration::from_secs(seconds))?);
            }
        }
        Ok(())
    }
}

fn time(command: &[OsString]) -> Result<Duration> {
    let start = Instant::now();
    let output = Command::new(&command[0]).args(&command[1..]).output()?;
    let elapsed = start.elapsed();
    ensure!(output.status.success(), "{}", Outcome::new(shell_line(command), &output));
    Ok(elapsed)
}

/// A note leaves `pause` after the one before, or when that one has its receipt if that is later.
fn send(target: &str, pause: Duration, time: Duration) -> Result<usize> {
    let client = Client::new(Home::locate()?, true, |warning| eprintln!("{warning}"));
    let start = Instant::now();
    let mut sent = 0;
    // Agents do not keep step with each other.
    let mut due = start + pause.mul_f64(rand::random());
    while due < start + time {
        thread::sleep(due.saturating_duration_since(Instant::now()));
        let draft = Draft::new(Purpose::Note { target: target.to_owned() }, note(sent), None);
        client.call(verb::Send { draft })?;
        sent += 1;
        due = Instant::now().max(due + pause);
    }
    Ok(sent)
}
