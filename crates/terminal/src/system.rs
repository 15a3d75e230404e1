//! The calls to the system that have no safe form: all of this crate's unsafe code.
#![allow(unsafe_code)]

use std::fs::{self, File};
use std::io;
use std::os::fd::{AsFd, OwnedFd, RawFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::Command;

use rustix::{process, stdio, termios};
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;

/// Every standard signal has a lower number, on Linux and on macOS.
const STANDARD_SIGNALS: libc::c_int = 32;

/// Lets the runtime wait for a descriptor.
pub fn register(descriptor: OwnedFd, interest: Interest) -> io::Result<AsyncFd<OwnedFd>> {
    // SAFETY: an owned descriptor stays open, and the same, until the `AsyncFd` drops it.
    Ok(unsafe { AsyncFd::register_with_interest(descriptor, interest) }?)
}

/// Lets go of the session and the files, apart from the standard three, of whoever started this
/// process. Call it before the process has opened a file or started a thread.
pub fn leave_session() -> io::Result<()> {
    let open: Vec<RawFd> =
        fs::read_dir("/dev/fd")?.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok()).collect();
    for descriptor in open.into_iter().filter(|descriptor| *descriptor > libc::STDERR_FILENO) {
        // SAFETY: nothing in this process owns a descriptor yet. The listing's own is closed already.
        unsafe { libc::close(descriptor) };
    }
    unblock_signals();
    Ok(process::setsid().map(drop)?)
}

/// Makes this process a keeper, and returns the socket that came as standard input.
pub fn leave_launcher() -> io::Result<UnixStream> {
    leave_session()?;
    let launcher = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    launcher
        .local_addr()
        .map_err(|_| io::Error::other("a keeper is started by Tieline itself, over a socket"))?;
    launcher.set_nonblocking(true)?;
    stdio::dup2_stdin(File::open("/dev/null")?)?;
    adopt_orphans(true)?;
    // SAFETY: no handler is installed. The keeper works on its terminal from the background.
    unsafe { libc::signal(libc::SIGTTOU, libc::SIG_IGN) };
    Ok(launcher)
}

/// Makes the command start as a shell's foreground job does, whatever the launcher had ignored.
pub fn as_foreground_job(command: &mut Command) {
    let prepare = || {
        process::setpgid(None, None)?;
        termios::tcsetpgrp(stdio::stdin(), process::getpid())?;
        for signal in 1..STANDARD_SIGNALS {
            // SAFETY: no handler is installed. The signals that cannot be changed just refuse.
            unsafe { libc::signal(signal, libc::SIG_DFL) };
        }
        Ok(())
    };
    // SAFETY: the closure makes only system calls that are safe between fork and exec.
    unsafe { command.pre_exec(prepare) };
}

/// Starts a process that is no descendant of this keeper, so that neither it nor what it starts is
/// ever taken for part of this terminal.
pub fn spawn_orphan(mut command: Command) -> io::Result<()> {
    // SAFETY: the child of a fork has one thread, and the go-between does nothing but end.
    let leave_parent = || match unsafe { libc::fork() } {
        -1 => Err(io::Error::last_os_error()),
        0 => Ok(()),
        // SAFETY: as above.
        _ => unsafe { libc::_exit(0) },
    };
    // SAFETY: the closure makes only system calls that are safe between fork and exec.
    unsafe { command.pre_exec(leave_parent) };
    adopt_orphans(false)?;
    // The wait fails if the keeper's loop has reaped the go-between first, which is as good.
    let spawned = command.spawn().map(|mut go_between| drop(go_between.wait()));
    adopt_orphans(true).and(spawned)
}

#[cfg(target_os = "linux")]
fn adopt_orphans(adopts: bool) -> io::Result<()> {
    Ok(process::set_child_subreaper(adopts.then(process::getpid))?)
}

/// Orphans go to the system's first process, which reaps them.
#[cfg(not(target_os = "linux"))]
fn adopt_orphans(_: bool) -> io::Result<()> {
    Ok(())
}

/// Gives the system back what glibc keeps after a large piece of work. Other allocators do so unasked.
pub fn release_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it touches only memory that is free.
    unsafe {
        libc::malloc_trim(0);
    }
}

fn unblock_signals() {
    let mut none = std::mem::MaybeUninit::uninit();
    // SAFETY: `sigemptyset` initialises the set before `sigprocmask` reads it.
    unsafe {
        libc::sigemptyset(none.as_mut_ptr());
        libc::sigprocmask(libc::SIG_SETMASK, none.as_ptr(), std::ptr::null_mut());
    }
}
