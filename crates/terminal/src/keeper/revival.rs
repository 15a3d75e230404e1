//! Bringing back the process that keepers serve. One keeper at a time stands guard, asleep on that
//! process's lock, and the others sleep until it is their turn.

use std::ffi::OsString;
use std::fs::{File, TryLockError};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{io, thread};

use serde::{Deserialize, Serialize};

use super::launch::any_path;
use crate::system;

/// Doubles with each start, so that a process that cannot live is not started in a busy loop.
const FIRST_PAUSE: Duration = Duration::from_millis(250);
/// A process that has lived this long has recovered, and the pauses start over.
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// Between looks at a process that was stopped on purpose.
const IDLE_PAUSE: Duration = Duration::from_secs(1);

/// "Whenever nobody holds this lock, start this program."
#[derive(Clone, Serialize, Deserialize)]
pub struct Revival {
    #[serde(with = "any_path")]
    pub lock: PathBuf,
    /// Locked by the keeper that stands guard.
    #[serde(with = "any_path")]
    pub post: PathBuf,
    /// A link, followed anew each time. While it leads nowhere, nothing is started.
    #[serde(with = "any_path")]
    pub program: PathBuf,
    pub arguments: Vec<OsString>,
    /// The program's whole environment.
    pub environment: Vec<(OsString, OsString)>,
}

impl Revival {
    /// A keeper that cannot stand guard still keeps its terminal, so a failure is nobody's concern.
    pub(super) fn enlist(self) {
        thread::Builder::new().spawn(move || self.stand_guard()).ok();
    }

    /// Also for whoever else finds the process gone.
    pub fn command(&self, program: PathBuf) -> Command {
        let mut command = Command::new(program);
        command.args(&self.arguments).env_clear().envs(self.environment.iter().cloned()).current_dir("/");
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        command
    }

    fn stand_guard(&self) -> io::Result<()> {
        let post = File::create(&self.post)?;
        post.lock()?;
        let mut pause = FIRST_PAUSE;
        loop {
            thread::sleep(pause);
            pause = match (self.outlive_holder(), self.program.canonicalize()) {
                (Some(life), _) if life >= LONGEST_PAUSE => FIRST_PAUSE,
                (Some(_), _) => pause,
                (None, Ok(program)) => {
                    system::spawn_orphan(self.command(program)).ok();
                    LONGEST_PAUSE.min(pause * 2)
                }
                (None, Err(_)) => IDLE_PAUSE,
            };
        }
    }

    /// Returns how long the lock stayed held, or `None` if it was free.
    fn outlive_holder(&self) -> Option<Duration> {
        let lock = File::open(&self.lock).ok()?;
        let began = Instant::now();
        let Err(TryLockError::WouldBlock) = lock.try_lock_shared() else { return None };
        lock.lock_shared().ok();
        Some(began.elapsed())
    }
}
