//! From the end of a receiver's turn to the message that waited for it.

use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};
use tieline_testkit::Fake;
use tieline_testkit::fake::protocol::{Fact, PROGRAM};

use crate::Bench;
use crate::host::{self, Host, Tieline};
use crate::samples::{Samples, millis};
use crate::table::Figure;

const LIMIT_BESIDE_MARGIN: Duration = Duration::from_millis(30);

pub fn measure(bench: &Bench) -> Result<Vec<Figure>> {
    let tieline = Tieline::new(bench);
    let agent = &tieline.agents(1, &[])[0];
    let contracts = host::contracts(tieline.world());
    let margin = contracts.get(PROGRAM).context("the fake agent has no contract")?.timing.margin;

    agent.work();
    let rounds =
        (0..bench.scale(21, 5)).map(|round| time(&tieline, agent, &format!("Round {round} of many")));
    let (pasted, submitted) = rounds.collect::<Result<(Vec<_>, Vec<_>)>>()?;
    let [pasted, submitted] = [pasted, submitted].map(|times| Samples::new(times).median());
    let both = format!("{}; submitted at {}", millis(pasted), millis(submitted));
    let figure = Figure::new("Receiver ready to its queued message pasted", both)
        .beside(format!("the contract's margin is {} ms", margin.as_millis()))
        .target(
            format!("under {} ms plus the margin", LIMIT_BESIDE_MARGIN.as_millis()),
            pasted < LIMIT_BESIDE_MARGIN + margin,
        );
    Ok(vec![figure])
}

/// To the paste and to its Enter, by the agent's own clock. It is working before and after.
fn time(tieline: &Tieline, agent: &Fake, text: &str) -> Result<(Duration, Duration)> {
    let world = tieline.world();
    world.wait_for_state(agent.address(), "working");
    let receipt = world.tieline(["link", "send", "--no-reply", "--json", agent.address(), text]).ok().json();
    ensure!(receipt["reason"]["code"] == "working", "the message does not wait for the turn: {receipt}");
    agent.work_on_next_prompt();

    let start = SystemTime::now();
    agent.finish();
    let when = |what: &str, fits: &dyn Fn(&Fact) -> bool| {
        let find = || agent.timeline().into_iter().find(|(time, fact)| *time >= start && fits(fact));
        world.until(what, find).0.duration_since(start)
    };
    let submitted =
        when("the prompt", &|fact| matches!(fact, Fact::Prompt(prompt) if prompt.contains(text)))?;
    Ok((when("the paste", &|fact| matches!(fact, Fact::Keys(_)))?, submitted))
}
