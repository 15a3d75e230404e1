//! A terminal window to time things in. Unlike the kit's `Pane`, it has no thread between the clock
//! and the PTY.

use std::io::{self, Read, Write};
use std::process::Child;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use pty_process::blocking::Pty;
use rustix::event::{PollFd, PollFlags, poll};
use tieline_terminal::emulator::{Emulator, OuterTerminal};
use tieline_terminal::screen::Screen;
use tieline_testkit::{Call, PANE_SIZE};

/// OpenCode, the slowest to start, needs 11 s.
const DEADLINE: Duration = Duration::from_secs(60);
/// How often a wait looks at what makes no output, such as a model's log.
const TICK: Duration = Duration::from_millis(20);

pub struct Window {
    pty: Pty,
    child: Child,
    emulator: Emulator,
    last_output: Instant,
}

impl Window {
    pub fn open(call: Call) -> Window {
        let emulator = Emulator::new(PANE_SIZE, OuterTerminal::default());
        let (pty, child) = call.pty();
        Window { pty, child, emulator, last_output: Instant::now() }
    }

    pub fn press(&mut self, keys: impl AsRef<[u8]>) -> Result<()> {
        Ok(self.pty.write_all(keys.as_ref())?)
    }

    /// Returns when the last output was read. It reads before it looks, so that looking is not timed.
    pub fn wait_until(&mut self, what: &str, mut fits: impl FnMut(&Screen) -> bool) -> Result<Instant> {
        let start = Instant::now();
        loop {
            let read = self.read(TICK);
            let screen = self.emulator.screen();
            if fits(&screen) {
                return Ok(self.last_output);
            }
            read.with_context(|| format!("waited for {what}:\n{}\n", screen.text()))?;
            ensure!(start.elapsed() < DEADLINE, "waited {DEADLINE:?} for {what}:\n{}", screen.text());
        }
    }

    /// Goes on reading meanwhile.
    pub fn rest(&mut self, time: Duration) -> Result<()> {
        let end = Instant::now() + time;
        while let Some(left) = end.checked_duration_since(Instant::now()) {
            self.read(left)?;
        }
        Ok(())
    }

    /// From now on it is the fastest of terminals, which reads everything and draws nothing. Returns
    /// its command's process id.
    pub fn discard_output(mut self) -> u32 {
        thread::spawn(move || io::copy(&mut self.pty, &mut io::sink()));
        self.child.id()
    }

    fn read(&mut self, patience: Duration) -> Result<()> {
        if poll(&mut [PollFd::new(&self.pty, PollFlags::IN)], Some(&patience.try_into()?))? == 0 {
            return Ok(());
        }
        let mut buffer = [0; 16 * 1024];
        let count = self.pty.read(&mut buffer).unwrap_or(0);
        self.last_output = Instant::now();
        ensure!(count > 0, "the window's command has ended");
        let replies = self.emulator.feed(&buffer[..count]).replies;
        self.press(replies)
    }
}
