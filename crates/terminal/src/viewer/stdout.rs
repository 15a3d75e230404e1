//! Standard output, written without blocking the viewer: the detach key must work on a stalled terminal.

use std::io;
use std::os::fd::OwnedFd;

use rustix::fs::{Mode, OFlags};
use rustix::{stdio, termios};
use tokio::io::unix::AsyncFd;
use tokio::io::{AsyncWriteExt, Interest};

use crate::system;

pub enum Stdout {
    /// Opened anew, since the shell shares the blocking mode of the descriptor that it gave us.
    Terminal(AsyncFd<OwnedFd>),
    /// A pipe, a file or another user's terminal. Each write goes by way of a thread, and echoes lag.
    Other(tokio::io::Stdout),
}

impl Stdout {
    pub fn new() -> Self {
        reopen().map_or_else(|_| Self::Other(tokio::io::stdout()), Self::Terminal)
    }

    pub async fn write(&mut self, mut bytes: &[u8]) -> io::Result<()> {
        match self {
            Self::Terminal(terminal) => {
                while !bytes.is_empty() {
                    let write = |terminal: &OwnedFd| Ok(rustix::io::write(terminal, bytes)?);
                    bytes = &bytes[terminal.async_io(Interest::WRITABLE, write).await?..];
                }
                Ok(())
            }
            Self::Other(stdout) => {
                stdout.write_all(bytes).await?;
                stdout.flush().await
            }
        }
    }
}

fn reopen() -> io::Result<AsyncFd<OwnedFd>> {
    let flags = OFlags::WRONLY | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
    let terminal = rustix::fs::open(termios::ttyname(stdio::stdout(), Vec::new())?, flags, Mode::empty())?;
    system::register(terminal, Interest::WRITABLE)
}
