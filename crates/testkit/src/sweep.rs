//! Ends the processes that one world started.

use std::collections::HashSet;
use std::ffi::OsString;

use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};

use crate::site::{self, DEADLINE, Site};

/// Returns whether all are gone. It goes round until a look finds none, since keepers bring back a
/// hub that was killed.
pub(crate) fn end_processes(site: &Site) -> bool {
    let marks = [("HOME=", site.home()), ("TIELINE_HOME=", site.tieline_home())]
        .map(|(name, folder)| OsString::from_iter([name.into(), folder.into_os_string()]));
    let none_left = || {
        let mut system = System::new().expect("this system lists its processes");
        let details = ProcessRefreshKind::nothing().without_tasks().with_environ(UpdateKind::Always);
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, details);
        let started = started_by_world(&system, &marks);
        for process in started.iter().filter_map(|pid| system.process(*pid)) {
            process.kill();
        }
        started.is_empty().then_some(())
    };
    site::poll(DEADLINE, none_left).is_some()
}

/// Hubs and keepers leave our process tree, so they are known by the world's unique home in their
/// environment. A process that dropped its environment is known by its ancestors.
fn started_by_world(system: &System, marks: &[OsString]) -> HashSet<Pid> {
    let mut started = HashSet::new();
    loop {
        let known = started.len();
        for (pid, process) in system.processes() {
            let ours = process.environ().iter().any(|variable| marks.contains(variable))
                || process.parent().is_some_and(|parent| started.contains(&parent));
            if ours && process.status() != ProcessStatus::Zombie {
                started.insert(*pid);
            }
        }
        if started.len() == known {
            return started;
        }
    }
}
