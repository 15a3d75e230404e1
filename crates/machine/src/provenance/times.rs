//! What a file's times say of its past.

use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

/// Longer than a tick of the clock with which a kernel stamps files.
pub const TICK: Duration = Duration::from_millis(20);
/// A program that saves by renaming does so sooner than this after it has written.
const SAVING_TIME: Duration = Duration::from_millis(500);

/// A file whose age is unknown may be of any.
pub fn born_at(file: &Path) -> SystemTime {
    file.symlink_metadata().and_then(|it| it.created()).unwrap_or(UNIX_EPOCH)
}

/// The same in Unix seconds, as git gives times.
pub fn created(file: &Path) -> u64 {
    born_at(file).duration_since(UNIX_EPOCH).unwrap_or_default().as_secs()
}

pub fn written_at(file: &Path) -> Option<SystemTime> {
    file.metadata().and_then(|it| it.modified()).ok()
}

/// When it got its content. A move leaves this as it was, and a copy that keeps the times does not.
pub fn filled_at(file: &Path) -> Option<SystemTime> {
    written_at(file).max(Some(born_at(file)))
}

/// When it was last written or moved. Unlike the time of its content, no program can set this back.
pub fn changed_at(file: &Path) -> Option<SystemTime> {
    file.symlink_metadata().ok().map(|it| change_time(&it))
}

pub fn change_time(metadata: &Metadata) -> SystemTime {
    let seconds = metadata.ctime().try_into().unwrap_or_default();
    UNIX_EPOCH + Duration::new(seconds, metadata.ctime_nsec().try_into().unwrap_or_default())
}

/// When a file or a folder was moved or restored to its place, unless it has been written since.
pub fn moved_at(path: &Path) -> Option<SystemTime> {
    let metadata = path.symlink_metadata().ok()?;
    let changed = change_time(&metadata);
    (changed.duration_since(metadata.modified().ok()?).ok()? > SAVING_TIME).then_some(changed)
}

/// The same if its folder has changed since it was written, as it has not after a mere change of mode.
pub fn arrived_at(path: &Path) -> Option<SystemTime> {
    let (moved, written) = moved_at(path).zip(written_at(path))?;
    (written + SAVING_TIME < changed_at(path.parent()?)?).then_some(moved)
}
