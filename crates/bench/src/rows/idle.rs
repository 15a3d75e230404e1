//! What many terminals cost while nothing happens in them.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::host::{Host, Tieline, Tmux};
use crate::table::Figure;
use crate::{Bench, usage};

/// For the work of starting to end.
const REST: Duration = Duration::from_secs(5);
const MOST_PERCENT: f64 = 0.2;
const MOST_MIB: f64 = 40.0;

pub fn measure(bench: &Bench) -> Result<Vec<Figure>> {
    let (count, seconds) = bench.scale((100, 20), (10, 5));
    let tieline = Tieline::new(bench);
    let tmux = Tmux::new(bench)?;
    // The prompt gives each a transcript for the hub to follow.
    let prompt = ["Why does the cart round twice?"];
    let _agents = (tmux.agents(count, &prompt), tieline.agents(count, &prompt));
    let hub = tieline.hub()?;
    let keepers = tieline.keepers()?;
    let server = tmux.processes()?;
    let used = || anyhow::Ok([usage::cpu(&[hub])?, usage::cpu(&keepers)?, usage::cpu(&server)?]);

    thread::sleep(REST);
    let before = used()?;
    let start = Instant::now();
    thread::sleep(Duration::from_secs(seconds));
    let after = used()?;
    let time = start.elapsed();
    let [by_hub, by_keepers, by_tmux] =
        std::array::from_fn(|index| 100.0 * (after[index] - before[index]).div_duration_f64(time));

    let ours = by_hub + by_keepers;
    let memory = usage::resident_mib(hub)?;
    Ok(vec![
        Figure::new(
            format!("{count} idle terminals, CPU"),
            format!("{ours:.3}% of a core (hub {by_hub:.3}%)"),
        )
        .beside(format!("tmux {by_tmux:.3}%"))
        .target(format!("under {MOST_PERCENT}%"), ours < MOST_PERCENT),
        Figure::new(format!("{count} idle terminals, the hub's memory"), format!("{memory:.1} MiB"))
            .target(format!("under {MOST_MIB} MiB"), memory < MOST_MIB),
    ])
}
