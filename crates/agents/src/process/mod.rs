//! Questions about live processes. All but [`all`] ask after one process, and are cheap.

#[cfg(any(test, target_os = "macos"))]
mod procargs;
#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
mod system;

use rustix::process::{Pid, getpgid};
pub(crate) use system::{all, children, folder, open_files, started};
pub use system::{command, environment, parent};

/// `pid` itself, then its parent, and so on up. Empty if there is no such process.
pub fn ancestors(pid: u32) -> Vec<u32> {
    let mut line = Vec::new();
    let mut next = pid;
    // A process id that is reused while we climb could otherwise close a circle.
    while !line.contains(&next)
        && let Some(parent) = system::parent(next)
    {
        line.push(next);
        next = parent;
    }
    line
}

/// A stopped process is alive; a zombie is not.
pub fn is_alive(pid: u32) -> bool {
    system::is_alive(pid)
}

pub fn group(pid: u32) -> Option<u32> {
    let group = getpgid(Some(Pid::from_raw(pid.try_into().ok()?)?)).ok()?;
    group.as_raw_pid().try_into().ok()
}

pub(crate) fn children_in_group(pid: u32, wanted: u32) -> Vec<u32> {
    system::children(pid).into_iter().filter(|&child| group(child) == Some(wanted)).collect()
}
