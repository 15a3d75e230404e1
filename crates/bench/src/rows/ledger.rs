//! How long the commands that agents run most take, as the ledger grows tenfold.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rusqlite::Connection;
use tieline_testkit::Fake;

use crate::host::{Host, Tieline};
use crate::samples::{Samples, millis};
use crate::table::Figure;
use crate::{Bench, guest};

const TURNS: usize = 15;
const RUNS_PER_TURN: &str = "5";
const LIMIT: Duration = Duration::from_millis(10);
/// What still counts as flat: two timings of one command differ by nearly this much.
const MOST_GROWTH: f64 = 1.25;
const COMMANDS: [&str; 4] =
    ["tieline-agent whoami", "tieline-agent link status", "tieline whoami", "tieline link status"];

pub fn measure(bench: &Bench) -> Result<Vec<Figure>> {
    let (few, many) = bench.scale((100_000, 1_000_000), (1_000, 10_000));
    let ledgers = [filled(bench, few)?, filled(bench, many)?];
    let figure = |command: &str| {
        let [small, large] =
            ledgers.each_ref().map(|(tieline, agents)| move || time(tieline, &agents[0], command));
        let (before, after) = Samples::take_turns(TURNS, |_| Ok((small()?, large()?)))?;
        let before = before.median();
        let after = after.median();
        let met = after < LIMIT && after <= before.mul_f64(MOST_GROWTH);
        Ok(Figure::new(format!("`{command}` with {} messages", thousands(many)), millis(after))
            .beside(format!("{} with {}", millis(before), thousands(few)))
            .target(format!("under {} ms, and flat", LIMIT.as_millis()), met))
    };
    COMMANDS.into_iter().map(figure).collect()
}

fn filled(bench: &Bench, messages: u32) -> Result<(Tieline, Vec<Fake>)> {
    let tieline = Tieline::new(bench);
    let agents = tieline.agents(2, &[]);
    converse(&tieline, &agents[0], &agents[1])?;
    tieline.world().tieline(["down"]).ok();
    let originals = count(&tieline.ledger()?)?;
    multiply(&tieline.ledger()?, originals, messages)?;
    tieline.settle();
    ensure!(count(&tieline.ledger()?)? >= messages, "the hub did not keep the messages");
    Ok((tieline, agents))
}

/// Leaves settled messages of each kind, to and from both `ann` and the person.
fn converse(tieline: &Tieline, ann: &Fake, bob: &Fake) -> Result<()> {
    const QUESTION: &str = "Does the cart still round each line? I am about to change how prices are stored.";
    const ANSWER: &str = "It rounds once now, at the end. I changed both callers, and the tests pass.";
    let world = tieline.world();
    let by = |sender: Option<&Fake>, words: &[&str]| {
        let words = [&["link"], words, &["--json"]].concat();
        let message = sender.map_or_else(|| world.tieline(&words), |agent| agent.agent(&words)).ok().json();
        Ok::<_, anyhow::Error>(message["id"].as_str().context("a message has an id")?.to_owned())
    };
    for (asker, asked) in [(Some(ann), bob), (Some(bob), ann), (None, ann)] {
        let request = by(asker, &["send", asked.address(), QUESTION])?;
        asked.wait_for_prompt(&request);
        let reply = by(Some(asked), &["send", "--reply-to", &request, ANSWER])?;
        match asker {
            Some(agent) => agent.wait_for_prompt(&reply),
            None => by(None, &["show", &reply])?,
        };
    }
    by(Some(ann), &["send", "--no-reply", bob.address(), ANSWER])?;
    let ledger = tieline.ledger()?;
    let is_open = || ledger.prepare("SELECT 1 FROM messages WHERE open")?.exists([]);
    world.until("every message to be settled", || (is_open() == Ok(false)).then_some(()));
    Ok(())
}

fn count(ledger: &Connection) -> Result<u32> {
    Ok(ledger.query_row("SELECT count(*) FROM messages", [], |row| row.get(0))?)
}

/// Copies the first messages, with their events, until there are `wanted`.
fn multiply(ledger: &Connection, originals: u32, wanted: u32) -> Result<()> {
    let first = count(ledger)? / originals;
    let last = wanted.div_ceil(originals) - 1;
    let id = |message: &str| format!("printf('m-%08d', copy * {originals} + {message}.position)");
    let own = id("it");
    let asked = format!("(SELECT {} FROM originals asked WHERE id = it.reply_to)", id("asked"));
    let copies = format!(
        "WITH RECURSIVE copies (copy) AS (SELECT {first} UNION ALL SELECT copy + 1 FROM copies WHERE copy < {last})"
    );
    let messages = copying(ledger, "messages", "it", &[("id", &own), ("key", &own), ("reply_to", &asked)])?;
    let events = copying(ledger, "events", "step", &[("subject", &own)])?;
    Ok(ledger.execute_batch(&format!(
        "PRAGMA foreign_keys = OFF; PRAGMA cache_size = -500000; PRAGMA journal_mode = OFF;
         CREATE TEMP TABLE originals AS SELECT * FROM messages ORDER BY position LIMIT {originals};
         CREATE TEMP TABLE steps AS SELECT * FROM events WHERE subject IN (SELECT id FROM originals);
         {copies} {messages} FROM copies CROSS JOIN originals it;
         {copies} {events} FROM copies CROSS JOIN steps step CROSS JOIN originals it ON it.id = step.subject;
         PRAGMA journal_mode = WAL;"
    ))?)
}

/// `INSERT … SELECT …` of every column that the table has today, from `source` unless it is `changed`.
fn copying(ledger: &Connection, table: &str, source: &str, changed: &[(&str, &str)]) -> Result<String> {
    let mut listing = ledger.prepare("SELECT name FROM pragma_table_info(?) WHERE name != 'position'")?;
    let columns: Vec<String> = listing.query_map([table], |row| row.get(0))?.collect::<Result<_, _>>()?;
    let value = |column: &String| match changed.iter().find(|(name, _)| name == column) {
        Some((_, value)) => (*value).to_owned(),
        None => format!("{source}.{column}"),
    };
    let values: Vec<String> = columns.iter().map(value).collect();
    Ok(format!("INSERT INTO {table} ({}) SELECT {}", columns.join(", "), values.join(", ")))
}

/// `tieline-agent` runs as the agent's tool, and `tieline` as the person.
fn time(tieline: &Tieline, agent: &Fake, command: &str) -> Result<Duration> {
    let world = tieline.world();
    let line = guest::line(["time", RUNS_PER_TURN].into_iter().chain(command.split(' ')))?;
    let outcome = if command.starts_with("tieline-agent") {
        agent.run(&line)
    } else {
        world.program(world.home(), "sh").args(["-c", &line]).run()
    };
    Ok(Duration::from_nanos(outcome.ok().stdout.trim().parse()?))
}

fn thousands(number: u32) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", thousands(number / 1000), number % 1000)
    }
}
