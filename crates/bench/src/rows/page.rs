//! From a key to its echo being painted in the page. `web/tests/benchmark/keys.ts` does the timing.

use std::fs;
use std::time::Duration;

use anyhow::{Result, ensure};
use tieline_testkit::install;

use crate::Bench;
use crate::samples::{Samples, millis};
use crate::table::Figure;

const LIMIT: Duration = Duration::from_millis(20);

pub fn measure(bench: &Bench) -> Result<Vec<Figure>> {
    let file = tempfile::NamedTempFile::new()?;
    let mut vitest = install::vitest(&bench.binaries)?;
    vitest.args(["--mode", "bench-keys"]).env("TIELINE_KEYS", bench.scale("200", "20"));
    // Standard output is for the table.
    let status = vitest.env("TIELINE_TIMES", file.path()).stdout(std::io::stderr()).status()?;
    ensure!(status.success(), "Vitest failed ({status})");

    let times: Vec<f64> = serde_json::from_slice(&fs::read(file.path())?)?;
    let times = Samples::new(times.into_iter().map(|time| Duration::from_secs_f64(time / 1000.0)).collect());
    let ours = format!("{} (p99 {})", millis(times.median()), millis(times.percentile(99)));
    let target = format!("under {} ms", LIMIT.as_millis());
    Ok(vec![Figure::new("Key to paint in the page, median", ours).target(target, times.median() < LIMIT)])
}
