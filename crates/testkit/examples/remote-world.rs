//! Holds a world for one of the page's tests, until its input closes.

use std::path::PathBuf;

use clap::Parser;
use tieline_testkit::{World, remote};

#[derive(Parser)]
struct Arguments {
    tieline_binary: PathBuf,
    /// Where the world's own folder is made
    scratch: PathBuf,
}

fn main() -> anyhow::Result<()> {
    let Arguments { tieline_binary, scratch } = Arguments::parse();
    remote::serve(&World::new(tieline_binary, scratch))
}
