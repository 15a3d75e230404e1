//! Measures Tieline beside its peers, and prints one table. `docs/figures.md` gives the method.

mod corpus;
mod guest;
mod host;
mod rows;
mod samples;
mod table;
mod usage;
mod window;

use std::env;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::{Parser, ValueEnum};
use guest::Guest;
use rows::Row;
use table::Table;
use tieline_testkit::World;

#[derive(Parser)]
#[command(bin_name = "cargo xtask bench", args_conflicts_with_subcommands = true)]
struct Arguments {
    /// With none, all
    #[arg(value_name = "ROW")]
    rows: Vec<Row>,
    /// The folder with `tieline` and `examples`, if not this program's own
    #[arg(long, value_name = "DIR")]
    binaries: Option<PathBuf>,
    /// Use small counts, to see that a row runs
    #[arg(long)]
    quick: bool,
    #[command(subcommand)]
    guest: Option<Guest>,
}

/// What every row is given.
pub struct Bench {
    binaries: PathBuf,
    quick: bool,
}

impl Bench {
    /// It lies beside the build, on a real disk: a ledger in memory would flatter every commit.
    fn world(&self) -> World {
        World::new(self.binaries.join("tieline"), self.binaries.with_file_name("tmp"))
    }

    fn scale<T>(&self, full: T, quick: T) -> T {
        if self.quick { quick } else { full }
    }
}

fn main() -> Result<ExitCode> {
    let Arguments { rows, binaries, quick, guest } = Arguments::parse();
    if let Some(guest) = guest {
        return guest.run().map(|()| ExitCode::SUCCESS);
    }
    let binaries = binaries.unwrap_or(env::current_exe()?.with_file_name(".."));
    let binaries = binaries.canonicalize().with_context(|| format!("cannot find {}", binaries.display()))?;
    ensure!(binaries.join("tieline").exists(), "there is no `tieline` in {}", binaries.display());

    let bench = Bench { binaries, quick };
    let mut table = Table::default();
    for row in if rows.is_empty() { Row::value_variants() } else { &rows } {
        table.attempt(&row.name(), || row.measure(&bench));
    }
    println!("{table}");
    Ok(if table.has_failed() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
