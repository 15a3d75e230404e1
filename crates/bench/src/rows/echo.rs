//! From a key to its echo in an attached window.

use std::time::{Duration, Instant};

use anyhow::Result;

use crate::Bench;
use crate::corpus::{self, Corpus};
use crate::host::{self, Host};
use crate::samples::{Samples, millis};
use crate::table::Figure;
use crate::window::Window;

/// Long enough for every process to go back to sleep, as it does between a person's keys.
const PAUSE: Duration = Duration::from_millis(2);
/// The program does the echoing, as an agent does, and not the kernel.
const PARROT: &str = "stty raw -echo; printf 'parrot>'; exec cat";
const FLOOD_BYTES: usize = 1_000_000;

pub fn measure(bench: &Bench) -> Result<Vec<Figure>> {
    let (tieline, tmux) = host::each(bench, |host| time(host, bench.scale(2000, 200)))?;
    let mut figures = Vec::new();
    for ((ours, theirs), when) in tieline.iter().zip(&tmux).zip(["", " while another terminal floods"]) {
        for (percent, name) in [(50, "median"), (99, "p99")] {
            let (ours, theirs) = (ours.percentile(percent), theirs.percentile(percent));
            let figure = Figure::new(format!("Key to echo{when}, {name}"), millis(ours));
            let figure = figure.beside(format!("tmux {}", millis(theirs)));
            figures.push(figure.target("no worse than tmux", ours <= theirs));
        }
    }
    Ok(figures)
}

/// Quiet, and then in a flood.
fn time(host: &dyn Host, keys: usize) -> Result<[Samples; 2]> {
    let flooder = &host.agents(1, &[])[0];
    host.launcher("parrot").args(["sh", "-c", PARROT]).run().ok();
    let mut window = host.attach("parrot", "parrot>")?;
    let mut letters = ('a'..='z').cycle();
    let mut sample = |_| echo(&mut window, letters.next().expect("a cycle has no end"));
    let quiet = Samples::take(keys, &mut sample)?;

    let pour = corpus::pour(&Corpus::Plain.write(&host.world().home(), FLOOD_BYTES)?);
    let _flood = flooder.tool(&format!("while {pour}; do : >\"$HOME/flooding\"; done")).spawn();
    host.world().until("the flood", || host.world().home().join("flooding").exists().then_some(()));
    Ok([quiet, Samples::take(keys, sample)?])
}

fn echo(window: &mut Window, key: char) -> Result<Duration> {
    window.rest(PAUSE)?;
    let (bytes, start) = (key.to_string(), Instant::now());
    window.press(bytes)?;
    Ok(window.wait_until("an echo", |screen| screen.text().trim_end().ends_with(key))? - start)
}
