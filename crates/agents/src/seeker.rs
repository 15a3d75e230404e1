//! Looks at the live agent, for what a contract's placeholders need to know of it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use crate::options::words;
use crate::values::Scope;
use crate::{Running, process};

/// Asking after the worker is most of a search's cost, and the answer changes only while an agent starts.
const WORKER_TRUSTED: Duration = Duration::from_secs(1);
/// One that has a conversation of its own is past that.
const PROVEN_WORKER_TRUSTED: Duration = Duration::from_secs(30);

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
    is_proven: bool,
}

impl Seeker {
    pub fn new(running: &Running, files: &Path) -> Seeker {
        Seeker { running: running.clone(), files: files.to_owned(), worker: None }
    }

    /// Gives `look` the agent's placeholders and its worker. None if the process is gone.
    pub fn within<T>(&mut self, look: impl FnOnce(&Scope<'_>, &Worker) -> Option<T>) -> Option<T> {
        let folder = self.folder()?;
        let worker = self.worker.as_ref()?;
        let given = [
            ("folder", folder.display().to_string()),
            ("files", self.files.display().to_string()),
            ("pid", worker.pid.to_string()),
        ];
        let scope = Scope {
            values: &self.running.contract.values,
            environment: &worker.environment,
            arguments: &worker.arguments,
            given: given.map(|(name, value)| (name.to_owned(), value)).into(),
        };
        look(&scope, worker)
    }

    /// Where the worker is now. If it has ended, another may have taken its place.
    pub fn folder(&mut self) -> Option<PathBuf> {
        let trusted = self.worker.as_ref().filter(|worker| worker.is_trusted());
        trusted.and_then(|worker| process::folder(worker.pid)).or_else(|| {
            self.worker = Worker::of(&self.running);
            process::folder(self.worker.as_ref()?.pid)
        })
    }

    /// Takes note of whether the last look found a conversation that can only be the worker's.
    pub fn set_proven(&mut self, is_proven: bool) {
        if let Some(worker) = &mut self.worker {
            worker.is_proven = is_proven;
        }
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
            is_proven: false,
        })
    }

    fn is_trusted(&self) -> bool {
        self.asked.elapsed() < if self.is_proven { PROVEN_WORKER_TRUSTED } else { WORKER_TRUSTED }
    }
}
