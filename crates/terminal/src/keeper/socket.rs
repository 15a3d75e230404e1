//! The keeper's socket, whose file a cleaner of temporary files may remove, or a restored folder replace.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustix::process::{Pid, Signal};
use tokio::net::UnixListener;

/// Asks a keeper to make its socket again. Any other process, an earlier keeper included, ignores it.
pub(super) const RENEW: Signal = Signal::URG;
/// How often a keeper also looks by itself, for the clients that do not know its process.
pub(super) const CHECK_INTERVAL: Duration = Duration::from_secs(60);

pub fn ask_to_listen_again(keeper: u32) {
    if let Some(keeper) = Pid::from_raw(keeper.cast_signed()) {
        // It fails only for a keeper that has ended.
        rustix::process::kill_process(keeper, RENEW).ok();
    }
}

/// A listening socket whose file goes with it.
pub(super) struct Socket {
    pub listener: UnixListener,
    path: PathBuf,
    inode: Option<u64>,
}

impl Socket {
    pub fn bind(path: &Path) -> io::Result<Self> {
        Ok(Self { listener: listen(path)?, path: std::path::absolute(path)?, inode: inode_of(path) })
    }

    /// Only in a folder of the user's own, since anybody may have made one in the place of ours.
    pub fn renew(&mut self) {
        let folder = self.path.with_file_name("").components().collect::<PathBuf>().symlink_metadata();
        let is_ours = folder.is_ok_and(|it| it.is_dir() && it.uid() == rustix::process::geteuid().as_raw());
        if !is_ours || inode_of(&self.path) == self.inode {
            return;
        }
        if UnixStream::connect(&self.path).is_err_and(|it| it.kind() == io::ErrorKind::ConnectionRefused) {
            fs::remove_file(&self.path).ok();
        }
        if let Ok(listener) = listen(&self.path) {
            self.listener = listener;
            self.inode = inode_of(&self.path);
        }
    }
}

fn inode_of(path: &Path) -> Option<u64> {
    path.metadata().ok().map(|file| file.ino())
}

fn listen(path: &Path) -> io::Result<UnixListener> {
    let listener = UnixListener::bind(path)?;
    fs::set_permissions(path, Permissions::from_mode(0o600))?;
    Ok(listener)
}

impl Drop for Socket {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}
