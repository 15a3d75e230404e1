//! The PTY and the program on it.
//!
//! The keeper leads the PTY's session and the program is its foreground job, as under a shell. Were
//! the program the leader, the system would discard the SIGTSTP that it sends itself on Ctrl-Z.

use std::io;
use std::os::fd::OwnedFd;
use std::process::Command;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{Access, Mode, OFlags};
use rustix::io::{Errno, FdFlags};
use rustix::process::{Pid, Signal, WaitOptions, kill_process_group, test_kill_process_group};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{self, InputModes, LocalModes, OptionalActions, SpecialCodeIndex, Winsize};
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;

use super::{Spec, StartError};
use crate::emulator::Emulator;
use crate::protocol::Exit;
use crate::system;

pub struct Program {
    pid: Pid,
    master: AsyncFd<OwnedFd>,
    /// Kept to see whether the program has read its input.
    slave: OwnedFd,
}

pub enum Change {
    Exited(Exit),
    Stopped { signal: i32 },
    Continued,
}

impl Program {
    pub fn start(spec: &Spec, emulator: &Emulator) -> Result<Self, StartError> {
        let (name, arguments) = spec.command.split_first().ok_or(StartError::NotFound)?;
        // Checked apart, since a spawn reports a missing folder as it does a missing command.
        rustix::fs::access(spec.folder.join("."), Access::EXEC_OK)
            .map_err(StartError::cannot(format_args!("enter the folder {}", spec.folder.display())))?;
        let mut command = Command::new(name);
        command.args(arguments).current_dir(&spec.folder).env_clear().envs(spec.environment.iter().cloned());
        system::as_foreground_job(&mut command);
        let mut open = || {
            let (master, slave) = open_pty()?;
            termios::tcsetwinsize(&master, window(emulator))?;
            command.stdin(slave.try_clone()?).stdout(slave.try_clone()?).stderr(slave.try_clone()?);
            io::Result::Ok((system::register(master, Interest::READABLE | Interest::WRITABLE)?, slave))
        };
        let (master, slave) = open().map_err(StartError::cannot("open a PTY"))?;
        let child = command.spawn().map_err(|error| match Errno::from_io_error(&error) {
            Some(Errno::NOENT | Errno::NOTDIR) => StartError::NotFound,
            Some(Errno::ACCESS | Errno::NOEXEC) => StartError::NotExecutable,
            _ => StartError::cannot(format_args!("run {}", name.display()))(error),
        })?;
        Ok(Self { pid: Pid::from_child(&child), master, slave })
    }

    pub fn id(&self) -> u32 {
        self.pid.as_raw_pid().unsigned_abs()
    }

    /// Waits for output, and takes all that there is until the buffer is full. Cancel-safe.
    pub async fn read(&self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let mut readiness = self.master.readable().await?;
            let length = self.read_ready(buffer);
            if length < buffer.len() {
                readiness.clear_ready();
            }
            if length > 0 {
                return Ok(length);
            }
        }
    }

    /// Takes the output that is there already, until the buffer is full.
    pub fn read_ready(&self, buffer: &mut [u8]) -> usize {
        let mut length = 0;
        while length < buffer.len()
            && let Ok(more @ 1..) = rustix::io::read(&self.master, &mut buffer[length..])
        {
            length += more;
        }
        length
    }

    /// Waits until [`Self::write`] may take more. Cancel-safe.
    pub async fn room(&self) -> io::Result<()> {
        self.master.writable().await.map(drop)
    }

    /// How many of the bytes are dealt with, or `None` if there is no room.
    pub fn write(&self, bytes: &[u8]) -> Option<usize> {
        match self.master.try_io(Interest::WRITABLE, |master| Ok(rustix::io::write(master, bytes)?)) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => None,
            // Input that the PTY rejects has no reader left.
            outcome => Some(outcome.unwrap_or(bytes.len())),
        }
    }

    pub fn has_unread_input(&self) -> bool {
        // Linux moves input across the PTY in the background. A poll waits for that; FIONREAD does not.
        let _ = poll(&mut [PollFd::new(&self.slave, PollFlags::IN)], Some(&Timespec::default()));
        rustix::io::ioctl_fionread(&self.slave).is_ok_and(|unread| unread > 0)
    }

    /// The key that ends input, if the program reads line by line.
    pub fn end_of_input_key(&self) -> Option<u8> {
        let modes = termios::tcgetattr(&self.slave).ok()?;
        modes.local_modes.contains(LocalModes::ICANON).then(|| modes.special_codes[SpecialCodeIndex::VEOF])
    }

    pub fn foreground(&self) -> Option<u32> {
        termios::tcgetpgrp(&self.master).ok().map(|group| group.as_raw_pid().unsigned_abs())
    }

    pub fn resize(&self, emulator: &Emulator) {
        let _ = termios::tcsetwinsize(&self.master, window(emulator));
    }

    /// Signals the program's group, and the job that it has in the foreground.
    pub fn signal(&self, signal: Signal) {
        let job = termios::tcgetpgrp(&self.master).ok().filter(|group| *group != self.pid);
        for group in job.into_iter().chain([self.pid]) {
            // It fails only for a group that has ended.
            let _ = kill_process_group(group, signal);
        }
    }

    /// Reaps every child, adopted orphans too, and tells what last became of the program.
    pub fn reap(&self) -> Option<Change> {
        let options = WaitOptions::NOHANG | WaitOptions::UNTRACED | WaitOptions::CONTINUED;
        let changes = std::iter::from_fn(|| rustix::process::wait(options).ok().flatten());
        let (_, status) = changes.filter(|(pid, _)| *pid == self.pid).last()?;
        let exit = status.exit_status().map(Exit::Code).or(status.terminating_signal().map(Exit::Signal));
        let stop = status.stopping_signal().map(|signal| Change::Stopped { signal });
        Some(exit.map(Change::Exited).or(stop).unwrap_or(Change::Continued))
    }
}

/// A suspended group has not ended.
pub fn has_ended(group: u32) -> bool {
    Pid::from_raw(group.cast_signed()).is_some_and(|group| test_kill_process_group(group) == Err(Errno::SRCH))
}

/// Opens a PTY and makes it this session's terminal.
fn open_pty() -> io::Result<(OwnedFd, OwnedFd)> {
    let master = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY)?;
    rustix::io::fcntl_setfd(&master, FdFlags::CLOEXEC)?;
    pty::grantpt(&master)?;
    pty::unlockpt(&master)?;
    let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
    let slave = rustix::fs::open(pty::ptsname(&master, Vec::new())?, flags, Mode::empty())?;
    rustix::process::ioctl_tiocsctty(&slave)?;
    rustix::io::ioctl_fionbio(&master, true)?;
    let mut modes = termios::tcgetattr(&slave)?;
    modes.input_modes |= InputModes::IUTF8;
    termios::tcsetattr(&slave, OptionalActions::Now, &modes)?;
    Ok((master, slave))
}

fn window(emulator: &Emulator) -> Winsize {
    let size = emulator.size();
    let area = emulator.outer().text_area(size).unwrap_or_default();
    Winsize { ws_row: size.rows, ws_col: size.columns, ws_xpixel: area.width, ws_ypixel: area.height }
}
