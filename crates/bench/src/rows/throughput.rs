//! Proven deliveries a second while every agent sends, and that each arrived exactly once.

use std::fs::{self, File};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use rusqlite::Connection;
use tieline_testkit::{Fake, RunningTool};

use crate::host::{Host, Tieline};
use crate::samples::millis;
use crate::table::Figure;
use crate::{Bench, guest, usage};

const WANTED_A_SECOND: f64 = 500.0;
/// Between one agent's notes. It outlasts a delivery and its turn, so notes share a turn only when the
/// hub falls behind.
const PAUSE_MS: u64 = 250;
const TURN: &str = "--turn-ms=100";
/// The first notes make the links, and are not counted.
const WARM_UP: Duration = Duration::from_secs(3);
const NO_LOOP_GUARD: &str = "loop_guard.messages = 1000000";
const PROVEN: &str = "state ->> 'state' = 'delivered' AND state ->> 'detail' = 'transcript'";

pub fn measure(bench: &Bench) -> Result<Vec<Figure>> {
    let (count, window) = bench.scale((200, Duration::from_secs(20)), (10, Duration::from_secs(3)));
    let tieline = Tieline::new(bench);
    fs::write(tieline.world().tieline_home().join("settings.toml"), NO_LOOP_GUARD)?;
    let agents = tieline.agents(count, &[TURN]);
    let hub = tieline.hub()?;
    let keepers = tieline.keepers()?;
    let ledger = tieline.ledger()?;
    let look = || anyhow::Ok((number(&ledger, PROVEN)?, usage::cpu(&[hub])?, usage::cpu(&keepers)?));

    let senders = start_senders(&tieline, &agents, WARM_UP + window)?;
    thread::sleep(WARM_UP);
    let before = look()?;
    let start = Instant::now();
    thread::sleep(window);
    let after = look()?;
    let time = start.elapsed();

    let sent = senders.into_iter().map(|sender| sender.wait().ok().stdout.trim().parse());
    let sent: Vec<usize> = sent.collect::<Result<_, _>>()?;
    let total: usize = sent.iter().sum();
    let is_settled = || number(&ledger, "on_its_way").is_ok_and(|count| count == 0).then_some(());
    tieline.world().until("every note to be settled", is_settled);
    let proven = number(&ledger, PROVEN)?;
    ensure!(proven as usize == total, "{total} notes were sent, and {proven} are proven by a transcript");
    let turns =
        agents.iter().zip(sent).map(|(receiver, sent)| check(receiver, sent)).sum::<Result<usize>>()?;

    let delivered = after.0 - before.0;
    ensure!(delivered > 0, "nothing was delivered in {time:?}");
    let rate = f64::from(delivered) / time.as_secs_f64();
    let offered = count as u64 * 1000 / PAUSE_MS;
    let each = |cpu: Duration| millis(cpu / delivered);
    Ok(vec![
        Figure::new(
            format!("{count} agents all sending: proven deliveries a second"),
            format!(
                "{rate:.0}, {:.1} to a turn; none of {total} lost or doubled",
                total as f64 / turns as f64
            ),
        )
        .beside(format!("at most {offered} are offered"))
        .target(WANTED_A_SECOND.to_string(), rate >= WANTED_A_SECOND),
        Figure::new(
            "CPU per delivery",
            format!("hub {}, keepers {}", each(after.1 - before.1), each(after.2 - before.2)),
        ),
    ])
}

/// Returns the sender to each agent, which is its neighbour in a ring. All begin at once.
fn start_senders(tieline: &Tieline, agents: &[Fake], time: Duration) -> Result<Vec<RunningTool>> {
    let gate = tieline.world().home().join("gate");
    let closed = File::create(&gate)?;
    closed.lock()?;
    let gate = gate.display().to_string();
    let pause = PAUSE_MS.to_string();
    let seconds = time.as_secs().to_string();
    let start = |(receiver, sender): (&Fake, &Fake)| {
        let line = guest::line(["send", receiver.address(), &gate, &pause, &seconds])?;
        Ok(sender.tool(&line).in_background().spawn())
    };
    agents.iter().zip(agents.iter().cycle().skip(1)).map(start).collect()
}

fn number(ledger: &Connection, condition: &str) -> Result<u32> {
    Ok(ledger.query_row(&format!("SELECT count(*) FROM messages WHERE {condition}"), [], |row| row.get(0))?)
}

/// By what the agent really got: every note once, in order. Returns how many turns that took.
fn check(receiver: &Fake, sent: usize) -> Result<usize> {
    let prompts = receiver.prompts();
    let lines = prompts.iter().flat_map(|prompt| prompt.lines());
    let got: Vec<&str> = lines.filter(|line| line.starts_with("Note ")).collect();
    let is_whole = got == Vec::from_iter((0..sent).map(guest::note));
    ensure!(is_whole, "{} was sent {sent} notes, and got {got:#?}", receiver.address());
    Ok(prompts.len())
}
