//! The files that Tieline stores on a machine, and their expiry. Each artifact or upload is a folder with one file.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use jiff::Timestamp;
use rustix::fs::{Access, access};
use tieline_core::{Artifact, Code, MessageId, Refusal, safe_file_name};
use tieline_protocol::{Sweep, UPLOAD_DIGITS, is_stored_folder};

use crate::home::has_room;
use crate::private::private_folder;
use crate::provenance::times::changed_at;
use crate::{Home, log};

const READ_ONLY: u32 = 0o400;
const WRITABLE: u32 = 0o600;
const MOST_VERDICTS: usize = 1024;

/// Returns its path. Only the person can read it there.
pub fn save_upload(uploads: &Path, name: &str, bytes: &[u8]) -> Result<String, Refusal> {
    let folder = uploads.join(format!("{:0UPLOAD_DIGITS$x}", rand::random::<u32>()));
    let path = folder.join(safe_file_name(name));
    write_new(&path, bytes, WRITABLE).map_err(|error| Refusal::io("The file cannot be saved", error))?;
    Ok(path.to_string_lossy().into_owned())
}

/// Keeps the copies that messages share within their quota.
pub struct ArtifactStore {
    folder: PathBuf,
    /// In bytes. Files may have been deleted since, so the folder is measured again before a refusal.
    size: Option<u64>,
    /// Whether each copy was sound, with its time of change then.
    verdicts: HashMap<PathBuf, (SystemTime, bool)>,
}

impl ArtifactStore {
    pub fn new(home: &Home) -> Self {
        Self { folder: home.artifacts(), size: None, verdicts: HashMap::new() }
    }

    /// Stores a copy at each of the paths, or none, and returns once they are on disk.
    pub fn store(&mut self, paths: &[PathBuf], bytes: &[u8], quota_mib: u32) -> Result<(), Refusal> {
        let added = (bytes.len() * paths.len()) as u64;
        let with_added = |size: u64| Some(size + added).filter(|&total| total <= u64::from(quota_mib) << 20);
        let Some(total) = self.size.and_then(with_added).or_else(|| with_added(self.measure())) else {
            let cause = format!("The stored artifacts would take more than {quota_mib} MiB.");
            let next = format!(
                "The person can delete old ones from {}, or change `artifacts.quota_mib` or `retention.file_days`.",
                self.folder.display()
            );
            return Err(Refusal::new(Code::QuotaFull, cause, next));
        };
        for path in paths {
            write_durably(path, bytes).map_err(|error| {
                for path in paths {
                    fs::remove_file(path).ok();
                    fs::remove_dir(path.with_file_name("")).ok();
                }
                Refusal::io(format_args!("The copy cannot be kept at {}", path.display()), error)
            })?;
        }
        self.size = Some(total);
        Ok(())
    }

    /// This is asked often, so a copy is read only the first time and after it has changed.
    pub fn has_copy(&mut self, path: &Path, artifact: &Artifact) -> bool {
        let has_size = path.metadata().is_ok_and(|it| it.is_file() && it.len() == u64::from(artifact.size));
        let Some(changed) = changed_at(path).filter(|_| has_size) else { return false };
        if let Some(&(_, is_sound)) = self.verdicts.get(path).filter(|(at, _)| *at == changed) {
            return is_sound;
        }
        if self.verdicts.len() >= MOST_VERDICTS {
            self.verdicts.clear();
        }
        let is_sound = fs::read(path).is_ok_and(|bytes| artifact.describes(&bytes));
        self.verdicts.insert(path.to_owned(), (changed, is_sound));
        is_sound
    }

    /// It writes nothing to find out.
    pub fn can_store(&self, bytes: u64) -> bool {
        // The folder is made with its first file.
        let nearest = self.folder.ancestors().find(|folder| folder.symlink_metadata().is_ok());
        nearest.is_some_and(|folder| {
            folder.is_dir()
                && access(folder, Access::WRITE_OK | Access::EXEC_OK).is_ok()
                && has_room(folder, bytes)
        })
    }

    fn measure(&self) -> u64 {
        let folders = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let ours = folders.filter(|folder| is_stored_folder(&folder.file_name().to_string_lossy()));
        let files = ours.flat_map(|folder| fs::read_dir(folder.path())).flatten().flatten();
        files.flat_map(|file| file.metadata()).map(|file| file.len()).sum()
    }
}

fn write_durably(path: &Path, bytes: &[u8]) -> io::Result<()> {
    write_new(path, bytes, READ_ONLY)?.sync_all()?;
    path.ancestors().skip(1).take(2).try_for_each(|folder| File::open(folder)?.sync_all())
}

/// The ledger has the body too, so a copy that cannot be written is no reason to hold the message.
pub(crate) fn store_body(path: &Path, body: &str) {
    // The person may have edited it since an earlier attempt.
    fs::remove_file(path).ok();
    if let Err(error) = write_new(path, body.as_bytes(), READ_ONLY) {
        tracing::warn!(?path, %error, "cannot store a copy of a long message");
    }
}

fn write_new(path: &Path, bytes: &[u8], mode: u32) -> io::Result<File> {
    private_folder(path.parent().expect("a copy has a folder of its own"))?;
    let mut file = File::options().write(true).create_new(true).mode(mode).open(path)?;
    // Half a file would pass for the whole, and keep its room.
    file.write_all(bytes).inspect_err(|_| drop(fs::remove_file(path))).map(|()| file)
}

/// Returns the artifacts that are old enough to go if their messages have.
pub fn sweep(home: &Home, Sweep { retention, needed }: &Sweep) -> Vec<MessageId> {
    let now = Timestamp::now().as_millisecond();
    if let Some(cutoff) = retention.log_days.cutoff(now) {
        log::expire(&home.log(), cutoff);
    }
    let [by_age, with_message] = [retention.file_days, retention.message_days].map(|it| it.cutoff(now));
    if by_age.is_none() && with_message.is_none() {
        return Vec::new();
    }
    let mut doubtful = Vec::new();
    for entry in [home.artifacts(), home.uploads()].into_iter().flat_map(fs::read_dir).flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        let folder = entry.path();
        let is_before =
            |cutoff: Option<i64>| modified_at(&folder).zip(cutoff).is_some_and(|(at, it)| at < it);
        if needed.contains(&name) {
            // Its age starts afresh, so that none goes just as its message has been delivered.
            File::open(&folder).and_then(|folder| folder.set_modified(SystemTime::now())).ok();
        } else if is_stored_folder(&name) && is_before(by_age) {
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

fn modified_at(path: &Path) -> Option<i64> {
    Some(Timestamp::try_from(path.metadata().ok()?.modified().ok()?).ok()?.as_millisecond())
}
