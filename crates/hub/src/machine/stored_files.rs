//! The files that Tieline stores on a machine, and their expiry. Each artifact or upload is a folder with one file.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::time::SystemTime;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tieline_core::{MessageId, Refusal};

use crate::artifact::safe_file_name;
use crate::private::private_folder;
use crate::settings::Retention;
use crate::{Home, log};

const UPLOAD_DIGITS: usize = 8;

#[derive(Clone, Serialize, Deserialize)]
pub struct Sweep {
    pub retention: Retention,
    /// The names of the folders that stay, however old they are.
    pub needed: HashSet<String>,
}

/// Returns its path. Only the person can read it there.
pub fn save_upload(uploads: &Path, name: &str, bytes: &[u8]) -> Result<String, Refusal> {
    let folder = uploads.join(format!("{:0UPLOAD_DIGITS$x}", rand::random::<u32>()));
    let path = folder.join(safe_file_name(name));
    let write = || -> io::Result<()> {
        private_folder(&folder)?;
        File::options().write(true).create_new(true).mode(0o600).open(&path)?.write_all(bytes)
    };
    write()
        .map(|()| path.to_string_lossy().into_owned())
        .map_err(|error| Refusal::io("The file cannot be saved", error))
}

/// On disk before the message that names it.
pub fn store_artifact(path: &Path, bytes: &[u8]) -> io::Result<()> {
    write_copy(path, bytes)?.sync_all()?;
    path.ancestors().skip(1).take(2).try_for_each(|folder| File::open(folder)?.sync_all())
}

/// The ledger has the body too, so a copy that cannot be written is no reason to hold the message.
pub(super) fn store_body(path: &Path, body: &str) {
    // The person may have edited it since an earlier attempt.
    fs::remove_file(path).ok();
    if let Err(error) = write_copy(path, body.as_bytes()) {
        tracing::warn!(?path, %error, "cannot store a copy of a long message");
    }
}

fn write_copy(path: &Path, bytes: &[u8]) -> io::Result<File> {
    private_folder(path.parent().expect("a copy has a folder of its own"))?;
    let mut file = File::options().write(true).create_new(true).mode(0o400).open(path)?;
    file.write_all(bytes).map(|()| file)
}

/// In bytes.
pub fn size_of_artifacts(home: &Home) -> u64 {
    let folders = fs::read_dir(home.artifacts()).into_iter().flatten().flatten();
    let ours = folders.filter(|folder| is_ours(&folder.file_name().to_string_lossy()));
    let files = ours.flat_map(|folder| fs::read_dir(folder.path())).flatten().flatten();
    files.flat_map(|file| file.metadata()).map(|file| file.len()).sum()
}

/// The folders that a text names. Only the end of a path is compared: its start may be quoted, escaped
/// or shortened.
pub fn named_in(text: &str) -> impl Iterator<Item = String> {
    let is_end = |it: char| !it.is_ascii_alphanumeric() && it != '-';
    let rests = ["artifacts/", "uploads/"].into_iter().flat_map(|shelf| text.split(shelf).skip(1));
    rests.filter_map(move |rest| rest.split(is_end).next()).filter(|name| is_ours(name)).map(str::to_owned)
}

/// Returns the artifacts that are old enough to go if their messages have.
pub fn sweep(home: &Home, Sweep { retention, needed }: &Sweep) -> Vec<MessageId> {
    let now = Timestamp::now().as_millisecond();
    if let Some(cutoff) = retention.log_days.cutoff(now) {
        log::expire(&home.log(), cutoff);
    }
    let [by_age, with_message] = [retention.file_days, retention.message_days].map(|it| it.cutoff(now));
    let stored_files =
        [home.artifacts(), home.uploads()].into_iter().filter(|_| by_age.or(with_message).is_some());
    let mut doubtful = Vec::new();
    for entry in stored_files.flat_map(fs::read_dir).flatten().flatten() {
        let (name, folder) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
        let is_before =
            |cutoff: Option<i64>| modified_at(&folder).zip(cutoff).is_some_and(|(at, it)| at < it);
        if needed.contains(&name) {
            // Its age starts afresh, so that none goes just as its message has been delivered.
            File::open(&folder).and_then(|folder| folder.set_modified(SystemTime::now())).ok();
        } else if is_ours(&name) && is_before(by_age) {
            remove(&folder);
        } else if is_before(with_message) {
            doubtful.extend(name.parse::<MessageId>());
        }
    }
    doubtful
}

pub fn remove(folder: &Path) {
    if let Err(error) = fs::remove_dir_all(folder) {
        tracing::warn!(?folder, %error, "cannot remove an expired file");
    }
}

/// A home may be a folder of the person's that had an `artifacts` already.
fn is_ours(name: &str) -> bool {
    let is_upload = name.len() == UPLOAD_DIGITS && name.chars().all(|it| it.is_ascii_hexdigit());
    is_upload || name.parse::<MessageId>().is_ok_and(|id| id.to_string() == name)
}

fn modified_at(path: &Path) -> Option<i64> {
    Some(Timestamp::try_from(path.metadata().ok()?.modified().ok()?).ok()?.as_millisecond())
}
