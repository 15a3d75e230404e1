//! Repeated timings of one thing.

use std::time::Duration;

use anyhow::Result;

/// In order, and never empty.
pub struct Samples(Vec<Duration>);

impl Samples {
    pub fn take(count: usize, sample: impl FnMut(usize) -> Result<Duration>) -> Result<Samples> {
        (0..count).map(sample).collect::<Result<_>>().map(Samples::new)
    }

    /// Of two things that take turns, so that a slow spell of the machine falls on both.
    pub fn take_turns(
        count: usize,
        turn: impl FnMut(usize) -> Result<(Duration, Duration)>,
    ) -> Result<(Samples, Samples)> {
        let (first, second) = (0..count).map(turn).collect::<Result<_>>()?;
        Ok((Samples::new(first), Samples::new(second)))
    }

    pub fn new(mut samples: Vec<Duration>) -> Samples {
        assert!(!samples.is_empty(), "nothing was timed");
        samples.sort();
        Samples(samples)
    }

    pub fn median(&self) -> Duration {
        self.percentile(50)
    }

    /// By nearest rank.
    pub fn percentile(&self, percent: usize) -> Duration {
        self.0[(self.0.len() * percent).div_ceil(100) - 1]
    }
}

/// With about as many digits as mean anything.
pub fn millis(time: Duration) -> String {
    let millis = time.as_secs_f64() * 1000.0;
    let decimals = [1.0, 10.0, 100.0].into_iter().filter(|limit| millis < *limit).count();
    format!("{millis:.decimals$} ms")
}
