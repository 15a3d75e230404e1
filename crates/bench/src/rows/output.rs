//! Processor time for each MB that a terminal's program writes.

use std::time::Duration;

use anyhow::Result;
use tieline_testkit::Fake;

use crate::corpus::{self, Corpus};
use crate::host::{Host, Tieline, Tmux, agent_name};
use crate::samples::{Samples, millis};
use crate::table::Figure;
use crate::{Bench, usage};

const MB: usize = 1_000_000;
const TURNS: usize = 7;
/// Each with the most that it may cost, as a share of what it costs tmux.
const CORPORA: [(Corpus, &str, f64); 3] =
    [(Corpus::Plain, "plain text", 1.0), (Corpus::Redraws, "redraws", 0.5), (Corpus::Cjk, "CJK", 0.5)];

pub fn measure(bench: &Bench) -> Result<Vec<Figure>> {
    let tieline = Tieline::new(bench);
    let tmux = Tmux::new(bench)?;
    let mut ours = Terminal::open(&tieline)?;
    let mut theirs = Terminal::open(&tmux)?;
    let megabytes = bench.scale(8, 1);
    let mut figures = Vec::new();
    for attached in [false, true] {
        if attached {
            ours.attach(&tieline)?;
            theirs.attach(&tmux)?;
        }
        for (corpus, name, share) in CORPORA {
            let pour = corpus::pour(&corpus.write(&tieline.world().home(), megabytes as usize * MB)?);
            let turn = |_| Ok((ours.cost(&pour)? / megabytes, theirs.cost(&pour)? / megabytes));
            let (ours, theirs) = Samples::take_turns(TURNS, turn)?;
            let ours = ours.median();
            let theirs = theirs.median();
            let ratio = ours.div_duration_f64(theirs);
            let measure = format!("CPU per MB of {name}{}", if attached { ", attached" } else { "" });
            let figure = Figure::new(measure, format!("{} ({ratio:.2} × tmux)", millis(ours)));
            let figure = figure.beside(format!("tmux {}", millis(theirs)));
            let target = format!("at most {share} × tmux");
            figures.push(if attached { figure } else { figure.target(target, ratio <= share) });
        }
    }
    Ok(figures)
}

/// A fake agent's, with the processes that its output passes through.
struct Terminal {
    agent: Fake,
    processes: Vec<u32>,
}

impl Terminal {
    fn open(host: &dyn Host) -> Result<Terminal> {
        let agent = host.agents(1, &[]).remove(0);
        Ok(Terminal { agent, processes: host.processes()? })
    }

    fn attach(&mut self, host: &dyn Host) -> Result<()> {
        self.processes.push(host.attach(&agent_name(0), "Fake agent")?.discard_output());
        Ok(())
    }

    /// A fake agent's tool ends only when the terminal has answered a query that follows the output.
    fn cost(&self, command: &str) -> Result<Duration> {
        let before = usage::cpu(&self.processes)?;
        self.agent.run(command).ok();
        Ok(usage::cpu(&self.processes)? - before)
    }
}
