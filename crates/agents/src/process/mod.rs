//! Questions about live processes. All but [`all`] ask after one process, and are cheap.

#[cfg(any(test, target_os = "macos"))]
mod procargs;
#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
mod system;

use std::collections::VecDeque;

use system::session;
pub(crate) use system::started;
pub use system::{all, children, command, environment, folder, group, open_files, parent};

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

/// The group of `pid`, or of the wrapper that gave it a terminal of its own, on the terminal of `neighbour`.
pub fn group_beside(pid: u32, neighbour: u32) -> Option<u32> {
    let wanted = session(neighbour);
    let outer = ancestors(pid).into_iter().find(|&pid| wanted.is_some() && session(pid) == wanted);
    group(outer.unwrap_or(pid))
}

/// The processes that a group's keys may reach, outermost first. A wrapper such as `script` or `sudo` passes
/// them on to the foreground group of a terminal that it has made.
pub fn reached_from(group: u32) -> impl Iterator<Item = u32> {
    let mut queue = VecDeque::from([group]);
    std::iter::from_fn(move || {
        let pid = queue.pop_front()?;
        let own = self::group(pid);
        queue.extend(system::children(pid).into_iter().filter_map(|child| {
            let leads_a_terminal = session(child) == Some(child);
            if leads_a_terminal {
                system::foreground(child)
            } else {
                (self::group(child) == own).then_some(child)
            }
        }));
        Some(pid)
    })
}

/// All that it has started runs on terminals of its own.
pub(crate) fn only_hosts_terminals(pid: u32) -> bool {
    let children = system::children(pid);
    let leads_a_terminal =
        |&child: &u32| session(child) == Some(child) && system::foreground(child).is_some();
    !children.is_empty() && children.iter().all(leads_a_terminal)
}

pub(crate) fn children_in_group(pid: u32, wanted: u32) -> Vec<u32> {
    system::children(pid).into_iter().filter(|&child| group(child) == Some(wanted)).collect()
}
