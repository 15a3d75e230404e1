//! From a key to its echo in an attached window.

use std::time::{Duration, Instant};

use anyhow::Result;

use crate::Bench;
use crate::corpus::{self, Corpus};
use crate::host::{self, Host, Tieline, Tmux};
use crate::samples::{Samples, millis};
use crate::table::Figure;
use crate::window::Window;

/// Long enough for every process to go back to sleep, as it does between a person's keys.
const PAUSE: Duration = Duration::from_millis(2);
/// The program does the echoing, as an agent does, and not the kernel.
const PARROT: &str = "stty raw -echo; printf 'parrot>'; exec cat";
const FLOOD_BYTES: usize = 1_000_000;

pub fn measure(bench: &Bench) -> Result<Vec<Figure>> {
    let keys = bench.scale(2000, 200);
    let quiet = when_quiet(bench, keys)?;
    let flooded = host::each(bench, |host| in_a_flood(host, keys))?;
    let mut figures = Vec::new();
    for ((ours, theirs), when) in [(quiet, ""), (flooded, " while another terminal floods")] {
        for (percent, name) in [(50, "median"), (99, "p99")] {
            let ours = ours.percentile(percent);
            let theirs = theirs.percentile(percent);
            let figure = Figure::new(format!("Key to echo{when}, {name}"), millis(ours));
            let figure = figure.beside(format!("tmux {}", millis(theirs)));
            figures.push(figure.target("no worse than tmux", ours <= theirs));
        }
    }
    Ok(figures)
}

fn when_quiet(bench: &Bench, keys: usize) -> Result<(Samples, Samples)> {
    let tieline = Tieline::new(bench);
    let tmux = Tmux::new(bench)?;
    let mut ours = parrot(&tieline)?;
    let mut theirs = parrot(&tmux)?;
    Samples::take_turns(keys, |number| Ok((echo(&mut ours, number)?, echo(&mut theirs, number)?)))
}

fn in_a_flood(host: &dyn Host, keys: usize) -> Result<Samples> {
    let flooder = &host.agents(1, &[])[0];
    let mut window = parrot(host)?;
    let pour = corpus::pour(&Corpus::Plain.write(&host.world().home(), FLOOD_BYTES)?);
    let _flood = flooder.tool(&format!("while {pour}; do : >\"$HOME/flooding\"; done")).spawn();
    host.world().until("the flood", || host.world().home().join("flooding").exists().then_some(()));
    Samples::take(keys, |number| echo(&mut window, number))
}

fn parrot(host: &dyn Host) -> Result<Window> {
    host.launcher("parrot").args(["sh", "-c", PARROT]).run().ok();
    host.attach("parrot", "parrot>")
}

/// Each key differs from the one before, so that its echo can be told.
fn echo(window: &mut Window, number: usize) -> Result<Duration> {
    let key = ('a'..='z').cycle().nth(number).expect("a cycle has no end");
    window.rest(PAUSE)?;
    let bytes = key.to_string();
    let start = Instant::now();
    window.press(bytes)?;
    Ok(window.wait_until("an echo", |screen| screen.text().trim_end().ends_with(key))? - start)
}
