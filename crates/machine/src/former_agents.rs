//! Remembers the programs of the person's own contracts. An agent that is running stays one when its contract is moved
//! or deleted, and must not pass for the person from then on.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;
use std::time::SystemTime;

use tieline_agents::{Contracts, has_run_since};

use crate::Home;
use crate::private::write_private;

pub struct FormerAgents {
    file: PathBuf,
    contracts: PathBuf,
    /// Each program, and when its contract was first missed.
    missed_at: BTreeMap<String, Option<SystemTime>>,
}

impl FormerAgents {
    pub fn load(home: &Home) -> Self {
        let file = home.agent_programs();
        let missed_at = fs::read(&file).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        Self { file, contracts: home.contracts(), missed_at: missed_at.unwrap_or_default() }
    }

    /// Call it whenever the contracts have been loaded.
    pub fn update(&mut self, contracts: &Contracts) {
        let own = contracts.list().filter(|it| Contracts::built_in_source(it.kind).is_none());
        let programs: BTreeSet<&str> = own.map(|it| it.program).collect();
        let before = self.missed_at.clone();
        for missed_at in self.missed_at.values_mut() {
            missed_at.get_or_insert_with(SystemTime::now);
        }
        self.missed_at.extend(programs.into_iter().map(|program| (program.to_owned(), None)));
        if self.missed_at != before {
            // On a full disk this hub still knows.
            write_private(&self.file, &serde_json::to_vec(&self.missed_at).expect("it is plain data")).ok();
        }
    }

    /// A later process counts only while the contract seems to be misnamed. Otherwise deleting one that was made for
    /// the wrong program would undo nothing.
    pub fn contains(&self, pid: u32) -> bool {
        let mut missed = self.missed_at.iter().filter_map(|(program, at)| Some((program, (*at)?)));
        missed.any(|(program, missed_at)| {
            has_run_since(pid, program, missed_at)
                || (has_run_since(pid, program, SystemTime::now()) && self.has_file_named_for(program))
        })
    }

    fn has_file_named_for(&self, program: &str) -> bool {
        let mut files = self.contracts.read_dir().into_iter().flatten().flatten();
        files.any(|file| file.path().file_prefix().is_some_and(|name| name == program))
    }
}
