//! Which agent is in a terminal right now. One may be launched with it, started by hand in its
//! shell, hidden behind a wrapper, or gone while its last screen still shows.

use std::ops::Range;
use std::path::Path;

use tieline_agents::{Contracts, Entry, Running, Transcript, process};
use tieline_core::Stance;
use tieline_core::envelope::MARK;
use tieline_terminal::protocol::View;

use super::{Brief, Occupant};
use crate::api::Recipe;
use crate::environment;

/// An [`Occupant`] as its own machine knows it.
pub(super) struct Resident {
    pub running: Running,
    pub transcript: Option<Transcript>,
    /// A first reading also returns what was there long before.
    has_read: bool,
    /// Its process group, which must be the terminal's foreground one for keys to reach it.
    group: u32,
    pub presumed: bool,
}

/// Where a resident is looked for.
pub(super) struct Premises<'a> {
    pub brief: &'a Brief,
    pub program_pid: u32,
    pub contracts: &'a Contracts,
    pub files: &'a Path,
}

impl Premises<'_> {
    /// The agent that was last seen here, if it is there still, be it in the background.
    pub fn last_resident(&self) -> Option<Resident> {
        let pid = self.brief.agent_pid.filter(|&pid| self.contracts.running(pid).is_some())?;
        let contract = self.contracts.get(self.brief.seen_agent.as_ref()?)?.clone();
        Some(self.settle(Running { contract, pid }, process::group(pid)?, false))
    }

    /// Returns whoever has taken the place of `current`, if the answer has changed.
    pub fn successor(&self, current: Option<&Resident>, view: &View) -> Option<Option<Resident>> {
        let alive = current.filter(|resident| process::is_alive(resident.running.pid));
        if alive.is_some_and(|resident| !resident.presumed && Some(resident.group) == view.foreground) {
            return None;
        }
        match (view.foreground.and_then(|group| self.find(group)), alive) {
            (Some(found), Some(alive)) if found.presumed && alive.presumed => None,
            (Some(found), _) => Some(Some(found)),
            (None, Some(_)) => None,
            (None, None) => current.map(|_| None),
        }
    }

    fn find(&self, group: u32) -> Option<Resident> {
        let launched = self.brief.launched_agent.as_deref().and_then(|kind| self.contracts.get(kind));
        let (running, presumed) = match (self.contracts.in_foreground(group), launched) {
            (Some(Running { pid, .. }), Some(contract)) => {
                (Running { contract: contract.clone(), pid }, false)
            }
            (Some(running), None) => (running, false),
            (None, Some(contract)) if self.brief.seen_agent.is_none() && self.program_pid == group => {
                (Running { contract: contract.clone(), pid: group }, true)
            }
            (None, _) => return None,
        };
        Some(self.settle(running, group, presumed))
    }

    fn settle(&self, running: Running, group: u32, presumed: bool) -> Resident {
        let transcript = Transcript::follow(&running, self.files);
        Resident { running, transcript, has_read: false, group, presumed }
    }
}

impl Resident {
    pub fn describe(&self, is_launched: bool, contracts: &Contracts) -> Occupant {
        Occupant {
            kind: self.running.contract.kind.clone(),
            pid: self.running.pid,
            presumed: self.presumed,
            recipe: if is_launched { None } else { self.recipe(contracts) },
        }
    }

    fn recipe(&self, contracts: &Contracts) -> Option<Recipe> {
        let environment = environment::from_pairs(self.running.environment());
        Some(Recipe {
            command: self.running.command()?,
            // Where the command was typed: an option of its own may have moved the agent since.
            folder: environment.get("PWD").cloned().or_else(|| Some(self.running.folder()?.into()))?,
            environment: environment::without_secrets(&environment, contracts),
            profile: None,
        })
    }

    /// Takes up a contract that the person has changed.
    pub fn renew(&mut self, contracts: &Contracts, files: &Path) {
        if let Some(contract) = contracts.get(&self.running.contract.kind) {
            self.running.contract = contract.clone();
            (self.transcript, self.has_read) = (Transcript::follow(&self.running, files), false);
        }
    }

    /// What is new in its record: the entries that may hold an envelope, or `everything`.
    pub fn read_record(&mut self, everything: bool) -> Vec<Entry> {
        let is_current = std::mem::replace(&mut self.has_read, true) && !self.is_behind();
        let needle = if is_current && everything { "" } else { MARK };
        self.transcript.as_mut().map(|transcript| transcript.poll(needle)).unwrap_or_default()
    }

    /// The last reading left some of its record for later.
    pub fn is_behind(&self) -> bool {
        self.transcript.as_ref().is_some_and(Transcript::is_behind)
    }

    /// The stance, and the rows that it rests on.
    pub fn read(&self, view: &View) -> (Stance, Range<usize>) {
        if view.foreground != Some(self.group) {
            return (Stance::OtherView { name: "the background".to_owned() }, 0..0);
        }
        let reading = self.running.read(&view.screen);
        (reading.stance, reading.rows)
    }
}
