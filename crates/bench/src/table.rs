//! The figures of a run, as Markdown.

use std::fmt;
use std::panic::{self, AssertUnwindSafe};
use std::time::Instant;

use anyhow::{Error, Result, anyhow};

pub const FAILED: &str = "**failed**";

pub struct Figure {
    measure: String,
    tieline: String,
    peer: String,
    /// With whether it is met.
    target: Option<(String, bool)>,
    failure: Option<Error>,
}

impl Figure {
    pub fn new(measure: impl Into<String>, tieline: impl Into<String>) -> Figure {
        Figure {
            measure: measure.into(),
            tieline: tieline.into(),
            peer: String::new(),
            target: None,
            failure: None,
        }
    }

    pub fn beside(self, peer: impl Into<String>) -> Figure {
        Figure { peer: peer.into(), ..self }
    }

    pub fn target(self, target: impl Into<String>, met: bool) -> Figure {
        Figure { target: Some((target.into(), met)), ..self }
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Figure { measure, tieline, peer, target, .. } = self;
        let (target, met) = match target {
            Some((target, met)) => (target.as_str(), if *met { "yes" } else { "**no**" }),
            None => ("", ""),
        };
        write!(formatter, "| {measure} | {tieline} | {peer} | {target} | {met} |")
    }
}

#[derive(Default)]
pub struct Table {
    figures: Vec<Figure>,
}

impl Table {
    /// Tells the result at once. A failure, which in the test kit is a panic, costs only this row.
    pub fn attempt(&mut self, name: &str, measure: impl FnOnce() -> Result<Vec<Figure>>) {
        eprintln!("Measuring {name}");
        let start = Instant::now();
        let outcome = panic::catch_unwind(AssertUnwindSafe(measure));
        let outcome = outcome.unwrap_or_else(|_| Err(anyhow!("see above")));
        let figures = outcome
            .unwrap_or_else(|error| vec![Figure { failure: Some(error), ..Figure::new(name, FAILED) }]);
        for figure in &figures {
            if let Some(error) = &figure.failure {
                eprintln!("{name} failed: {error:#}");
            }
            eprintln!("{figure}");
        }
        eprintln!("That took {:.0?}\n", start.elapsed());
        self.figures.extend(figures);
    }

    /// A target that is missed is a result, and no failure.
    pub fn has_failed(&self) -> bool {
        self.figures.iter().any(|figure| figure.failure.is_some())
    }
}

impl fmt::Display for Table {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "| Measure | Tieline | Beside it | Target | Met |\n|---|---|---|---|---|")?;
        self.figures.iter().try_for_each(|figure| write!(formatter, "\n{figure}"))
    }
}
