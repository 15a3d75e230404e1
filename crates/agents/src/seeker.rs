//! Looks at the live agent, for what a contract's placeholders need to know of it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use crate::options::words;
use crate::values::Scope;
use crate::{Running, process};

/// Asking after the worker is most of a search's cost, and the answer changes only while an agent starts.
const WORKER_TRUSTED: Duration = Duration::from_secs(1);

pub(crate) struct Seeker {
    pub running: Running,
    files: PathBuf,
    worker: Option<Worker>,
}

/// The process that does the agent's work.
pub(crate) struct Worker {
    pub pid: u32,
    pub started: SystemTime,
    environment: Vec<(OsString, OsString)>,
    arguments: Vec<String>,
    asked: Instant,
}

impl Seeker {
    pub fn new(running: &Running, files: &Path) -> Seeker {
        Seeker { running: running.clone(), files: files.to_owned(), worker: None }
    }

    /// Gives `look` the agent's placeholders and its worker. None if the process is gone.
    pub fn within<T>(&mut self, look: impl FnOnce(&Scope<'_>, &Worker) -> Option<T>) -> Option<T> {
        let known = self.worker.take().filter(|worker| worker.asked.elapsed() < WORKER_TRUSTED);
        let worker = known.or_else(|| Worker::of(&self.running))?;
        let folder = process::folder(worker.pid)?.display().to_string();
        let given = [
            ("folder", folder),
            ("files", self.files.display().to_string()),
            ("pid", worker.pid.to_string()),
        ];
        let scope = Scope {
            values: &self.running.contract.values,
            environment: &worker.environment,
            arguments: &worker.arguments,
            given: given.map(|(name, value)| (name.to_owned(), value)).into(),
        };
        let seen = look(&scope, &worker);
        self.worker = Some(worker);
        seen
    }
}

impl Worker {
    fn of(running: &Running) -> Option<Worker> {
        let pid = running.worker();
        Some(Worker {
            pid,
            started: process::started(pid)?,
            environment: process::environment(pid)?,
            arguments: words(&process::command(pid)?),
            asked: Instant::now(),
        })
    }
}
