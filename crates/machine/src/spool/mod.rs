//! Calls as files, for a caller whose sandbox denies sockets.
//!
//! In its terminal's folder the caller writes `NAME.request`: a signature by its ticket, a line
//! break, and the command. The hub renames that to `NAME.taken`, and in the end replaces it with
//! `NAME.response`. Until the rename the caller can withdraw it. A hub that finds a taken request
//! carries it out again, which is harmless, because a send has a key.

mod caller;
mod hub;

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::OwnedFd;

use rustix::fs::{Mode, OFlags};

pub use self::caller::call;
pub use self::hub::Spools;

const REQUEST: &str = "request";
const TAKEN: &str = "taken";
const RESPONSE: &str = "response";

/// The file appears whole or not at all, and nothing that was planted under its name is followed.
fn publish(folder: &OwnedFd, name: &str, extension: &str, bytes: &[u8]) -> io::Result<()> {
    let unfinished = format!("{:016x}.part", rand::random::<u64>());
    let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
    File::from(rustix::fs::openat(folder, &unfinished, flags, Mode::RUSR | Mode::WUSR)?).write_all(bytes)?;
    Ok(rustix::fs::renameat(folder, unfinished, folder, format!("{name}.{extension}"))?)
}

/// The name is signed too, so a copy under another name is no new request.
fn signed_part(name: &str, command: &[u8]) -> Vec<u8> {
    [name.as_bytes(), b"\n", command].concat()
}
