//! Takes inventories in the background, one at a time for each repository.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tieline_agents::Running;
use tokio::sync::watch;

use super::taking::take;
use crate::{Home, blocking, git};

const SHORTEST_PAUSE: Duration = Duration::from_secs(1);
/// The pause is this many times as long as the work was, so that a large repository takes little of a core.
const PAUSE_FACTOR: u32 = 30;

#[derive(Clone)]
pub(crate) struct Schedule {
    home: Home,
    /// Each repository's task, with the agent that last asked for it.
    tasks: Arc<Mutex<HashMap<PathBuf, watch::Sender<Running>>>>,
}

impl Schedule {
    pub fn new(home: Home) -> Self {
        Self { home, tasks: Arc::default() }
    }

    /// For the repository around `folder`, in which this agent works.
    pub fn take_soon(&self, folder: &Path, agent: &Running) {
        let Some(root) = folder.ancestors().find(|it| git::is_root(it)) else { return };
        let mut tasks = self.tasks.lock().expect("nothing panics with the lock");
        tasks.retain(|_, task| !task.is_closed());
        let start = || {
            let (sender, asked) = watch::channel(agent.clone());
            tokio::spawn(take_while_asked(self.home.clone(), root.to_owned(), asked));
            sender
        };
        tasks.entry(root.to_owned()).or_insert_with(start).send_replace(agent.clone());
    }
}

async fn take_while_asked(home: Home, root: PathBuf, mut asked: watch::Receiver<Running>) {
    while asked.changed().await.is_ok() && root.exists() {
        let (home, folder, agent) = (home.clone(), root.clone(), asked.borrow_and_update().clone());
        let began = Instant::now();
        if let Err(refusal) = blocking(move || take(&home, &folder, &agent)).await {
            tracing::debug!(project = %root.display(), cause = refusal.cause, "cannot list the private files");
        }
        tokio::time::sleep(SHORTEST_PAUSE.max(began.elapsed() * PAUSE_FACTOR)).await;
    }
}
