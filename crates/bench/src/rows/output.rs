//! Processor time for each MB that a terminal's program writes.

use std::time::Duration;

use anyhow::Result;
use tieline_testkit::Fake;

use crate::corpus::{self, Corpus};
use crate::host::{self, Host, agent_name};
use crate::samples::{Samples, millis};
use crate::table::Figure;
use crate::{Bench, usage};

const MB: usize = 1_000_000;
const ROUNDS: usize = 3;
/// Each with the most that it may cost, as a share of what it costs tmux.
const CORPORA: [(Corpus, &str, f64); 3] =
    [(Corpus::Plain, "plain text", 1.0), (Corpus::Redraws, "redraws", 0.5), (Corpus::Cjk, "CJK", 0.5)];

pub fn measure(bench: &Bench) -> Result<Vec<Figure>> {
    let (tieline, tmux) = host::each(bench, |host| costs(host, bench.scale(8, 1)))?;
    let cases = [false, true].into_iter().flat_map(|attached| CORPORA.map(|corpus| (corpus, attached)));
    let figures = cases.zip(tieline.into_iter().zip(tmux)).map(|(case, (ours, theirs))| {
        let (((_, name, share), attached), ratio) = (case, ours.div_duration_f64(theirs));
        let measure = format!("CPU per MB of {name}{}", if attached { ", attached" } else { "" });
        let figure = Figure::new(measure, format!("{} ({ratio:.2} × tmux)", millis(ours)));
        let figure = figure.beside(format!("tmux {}", millis(theirs)));
        if attached { figure } else { figure.target(format!("at most {share} × tmux"), ratio <= share) }
    });
    Ok(figures.collect())
}

/// Of each corpus detached, and then of each attached.
fn costs(host: &dyn Host, megabytes: usize) -> Result<Vec<Duration>> {
    let agent = &host.agents(1, &[])[0];
    let of_each = |processes: &[u32]| {
        let of = |(corpus, _, _)| cost(agent, corpus, megabytes, host, processes);
        CORPORA.into_iter().map(of).collect::<Result<Vec<_>>>()
    };
    let mut processes = host.processes()?;
    let detached = of_each(&processes)?;
    processes.push(host.attach(&agent_name(0), "Fake agent")?.discard_output());
    Ok([detached, of_each(&processes)?].concat())
}

/// A fake agent's tool ends only when the terminal has answered a query that follows the output.
fn cost(agent: &Fake, corpus: Corpus, megabytes: usize, host: &dyn Host, pids: &[u32]) -> Result<Duration> {
    let pour = corpus::pour(&corpus.write(&host.world().home(), megabytes * MB)?);
    let round = |_| {
        let before = usage::cpu(pids)?;
        agent.run(&pour).ok();
        Ok((usage::cpu(pids)? - before) / u32::try_from(megabytes)?)
    };
    Ok(Samples::take(ROUNDS, round)?.median())
}
