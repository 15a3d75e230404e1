//! The project's chores, run as `cargo xtask CHORE`.

use std::env;
use std::ffi::OsString;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use tieline_testkit::install;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Chore {
    /// Install what the tests need, and run them
    #[command(disable_help_flag = true)]
    Test {
        /// Passed on to `cargo test`
        #[arg(allow_hyphen_values = true)]
        arguments: Vec<OsString>,
    },
    /// Type-check and lint the TypeScript
    Lint,
}

fn main() -> Result<()> {
    match Chore::parse() {
        // The parser drops a leading `--`, which cargo needs to see.
        Chore::Test { .. } => test(env::args_os().skip(2)),
        Chore::Lint => run(Command::new("npm").args(["run", "lint"]).current_dir(install::mcp_client()?)),
    }
}

fn test(arguments: impl Iterator<Item = OsString>) -> Result<()> {
    install::npm_agents()?;
    install::aider()?;
    install::mcp_client()?;
    // A run of one test target would leave the fake agent unbuilt. Built by way of its own test, it
    // has the features of the run below, so nothing is compiled twice.
    run(cargo().args(["build", "--workspace", "--locked", "--test", "fake_agent"]))?;
    run(cargo().args(["test", "--workspace", "--locked"]).args(arguments))
}

fn cargo() -> Command {
    Command::new(env!("CARGO"))
}

fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(status.success(), "{command:?} failed ({status})");
    Ok(())
}
