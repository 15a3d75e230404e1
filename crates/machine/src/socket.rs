//! Unix sockets whose listeners come and go.

use std::fs::{self, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::time::Duration;

use rustix::io::Errno;
use rustix::net::{AddressFamily, SocketAddrUnix, SocketType};
use tokio::net::{UnixListener, UnixStream};

/// Keeps a full table of file descriptors from turning the accept loop into a busy one.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

/// For the holder of the lock, to whom a socket that is there was left by one that died.
pub fn bind_anew(socket: &Path) -> io::Result<UnixListener> {
    fs::remove_file(socket).ok();
    let listener = UnixListener::bind(socket)?;
    fs::set_permissions(socket, Permissions::from_mode(0o600))?;
    Ok(listener)
}

/// Waits out what keeps it from taking a connection.
pub async fn accept(listener: &UnixListener) -> UnixStream {
    loop {
        match listener.accept().await {
            Ok((stream, _)) => return stream,
            Err(error) => tracing::warn!(%error, "cannot accept a client"),
        }
        tokio::time::sleep(ACCEPT_PAUSE).await;
    }
}

/// It does not wait for a listener that is stopped, and whose queue is full.
pub fn is_listening(socket: &Path) -> bool {
    let connect = || {
        let probe = rustix::net::socket(AddressFamily::UNIX, SocketType::STREAM, None)?;
        rustix::io::ioctl_fionbio(&probe, true)?;
        rustix::net::connect(&probe, &SocketAddrUnix::new(socket)?)
    };
    matches!(connect(), Ok(()) | Err(Errno::AGAIN))
}

/// Nothing listens at the socket.
pub fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::ConnectionRefused | ErrorKind::NotADirectory)
}
