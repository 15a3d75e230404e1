//! Takes a repository's inventory in the background whenever its files change, for as long as an agent runs there.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};
use tieline_agents::{Running, process};
use tokio::sync::watch;
use tokio::time::sleep;

use super::taking::{YOUNGEST, take};
use crate::artifact::private_files::holds_home;
use crate::{Home, blocking, git};

const FULL_DISK_PAUSE: Duration = Duration::from_secs(2);
/// The work earns a rest that is this many times as long, so that a large repository takes little of a core.
const REST_FACTOR: u32 = 30;
/// So much rest may be owed before any is taken. Changes come in bursts, and a file may be private only for moments.
const REST_OWED: Duration = Duration::from_secs(120);

/// Each repository's task, with the agents that work there.
type Tasks = Mutex<HashMap<PathBuf, watch::Sender<Vec<Running>>>>;

#[derive(Clone)]
pub(crate) struct Schedule {
    home: Home,
    tasks: Arc<Tasks>,
    /// One for all, since the system allows a user few. It is made on first use.
    watcher: Arc<Mutex<Option<RecommendedWatcher>>>,
}

impl Schedule {
    pub fn new(home: Home) -> Self {
        Self { home, tasks: Arc::default(), watcher: Arc::default() }
    }

    /// For the repository around `folder`, in which this agent works.
    pub fn take_soon(&self, folder: &Path, agent: &Running) {
        // In a home folder every new file waits anyway, and the search would be long.
        let Some(root) = folder.ancestors().find(|it| git::is_root(it)).filter(|it| !holds_home(it)) else {
            return;
        };
        let start = || {
            let (sender, asked) = watch::channel(Vec::new());
            tokio::spawn(self.clone().keep_taking(root.to_owned(), asked));
            sender
        };
        lock(&self.tasks).entry(root.to_owned()).or_insert_with(start).send_modify(|agents| {
            agents.retain(|it| it.pid != agent.pid && process::is_alive(it.pid));
            agents.push(agent.clone());
        });
    }

    async fn keep_taking(self, root: PathBuf, mut asked: watch::Receiver<Vec<Running>>) {
        let (mut watched, mut rested_at) = (BTreeSet::new(), Instant::now());
        while asked.changed().await.is_ok() {
            sleep(YOUNGEST).await;
            while self.home.is_nearly_full() {
                sleep(FULL_DISK_PAUSE).await;
            }
            // What has changed meanwhile is too young, and still calls for the next one.
            let mut agents = asked.borrow().clone();
            agents.retain(|it| process::is_alive(it.pid));
            let (schedule, root, began) = (self.clone(), root.clone(), Instant::now());
            watched = blocking(move || schedule.take_and_watch(&root, &agents, watched)).await;
            rested_at = rested_at.max(began) + began.elapsed() * REST_FACTOR;
            sleep(rested_at.saturating_duration_since(Instant::now()).saturating_sub(REST_OWED)).await;
        }
    }

    fn take_and_watch(
        &self,
        root: &Path,
        agents: &[Running],
        watched: BTreeSet<PathBuf>,
    ) -> BTreeSet<PathBuf> {
        let wanted = if agents.is_empty() { Ok(BTreeSet::new()) } else { take(&self.home, root, agents) };
        let outcome = wanted.map_err(|it| it.cause).and_then(|wanted| {
            self.watch(&watched, &wanted).map_err(|error| error.to_string()).map(|()| wanted)
        });
        outcome.unwrap_or_else(|cause| {
            tracing::debug!(repository = %root.display(), cause, "cannot follow the private files");
            watched
        })
    }

    fn watch(&self, watched: &BTreeSet<PathBuf>, wanted: &BTreeSet<PathBuf>) -> notify::Result<()> {
        let mut watcher = lock(&self.watcher);
        let watcher = match &mut *watcher {
            Some(watcher) => watcher,
            none => {
                let tasks = self.tasks.clone();
                none.insert(notify::recommended_watcher(move |event| wake(&tasks, event))?)
            }
        };
        let mut paths = watcher.paths_mut();
        // A folder may have gone, or have been made anew under its old name.
        watched.difference(wanted).for_each(|folder| drop(paths.remove(folder)));
        wanted.iter().for_each(|folder| drop(paths.add(folder, RecursiveMode::NonRecursive)));
        paths.commit()
    }
}

/// A log that is held open and written to wakes nobody.
fn wake(tasks: &Tasks, event: notify::Result<Event>) {
    use EventKind::{Access, Create, Modify};
    let Ok(Event {
        kind: Create(_) | Modify(ModifyKind::Name(_)) | Access(AccessKind::Close(AccessMode::Write)),
        paths,
        ..
    }) = event
    else {
        return;
    };
    let tasks = lock(tasks);
    for task in paths.iter().filter_map(|path| path.ancestors().find_map(|root| tasks.get(root))) {
        task.send_modify(|_| ());
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("nothing panics with the lock")
}
