//! What one more terminal with a full history adds to memory.

use std::thread;
use std::time::Duration;

use anyhow::Result;
use tieline_terminal::keeper::HISTORY_LINES;
use tieline_testkit::PANE_SIZE;

use crate::corpus::{self, Corpus};
use crate::host::{self, Host};
use crate::table::Figure;
use crate::{Bench, usage};

/// For either host to give back what it needed only during the output.
const REST: Duration = Duration::from_secs(2);

pub fn measure(bench: &Bench) -> Result<Vec<Figure>> {
    let (ours, theirs) = host::each(bench, |host| growth(host, bench.scale(10, 2)))?;
    let figure = Figure::new("Memory per terminal with 10,000 lines of history", format!("{ours:.2} MiB"));
    Ok(vec![figure.beside(format!("tmux {theirs:.2} MiB")).target("no more than tmux", ours <= theirs)])
}

fn growth(host: &dyn Host, terminals: usize) -> Result<f64> {
    // The history is all but full: at its limit, tmux drops a tenth of it.
    let lines = HISTORY_LINES - usize::from(PANE_SIZE.rows);
    let pour = corpus::pour(&Corpus::Plain.write_pieces(&host.world().home(), lines)?);
    let add = |number| drop(host.agent(number, &[]).run(&pour).ok());
    let weigh = || {
        let processes = host.processes()?;
        thread::sleep(REST);
        usage::proportional_mib(&processes)
    };
    // The first terminal brings in the code that all share.
    add(0);
    let before = weigh()?;
    (1..=terminals).for_each(add);
    Ok((weigh()? - before) / terminals as f64)
}
