//! What can be measured: a file for each.

mod echo;
mod idle;
mod ledger;
mod memory;
mod output;
mod ready;
mod throughput;

use anyhow::Result;
use clap::ValueEnum;

use crate::Bench;
use crate::table::Figure;

#[derive(Clone, Copy, ValueEnum)]
pub enum Row {
    /// From a receiver being ready to its queued message being pasted
    Ready,
    /// From a key to its echo, through `attach`
    Echo,
    /// Processor time for each MB of output
    Output,
    /// Memory for each terminal with a full history
    Memory,
    /// What 100 idle terminals cost
    Idle,
    /// `whoami` and `link status` as the ledger grows
    Ledger,
    /// Deliveries a second among 200 agents
    Throughput,
}

impl Row {
    pub fn name(self) -> String {
        self.to_possible_value().expect("no row is hidden").get_name().to_owned()
    }

    pub fn measure(self, bench: &Bench) -> Result<Vec<Figure>> {
        match self {
            Row::Ready => ready::measure(bench),
            Row::Echo => echo::measure(bench),
            Row::Output => output::measure(bench),
            Row::Memory => memory::measure(bench),
            Row::Idle => idle::measure(bench),
            Row::Ledger => ledger::measure(bench),
            Row::Throughput => throughput::measure(bench),
        }
    }
}
