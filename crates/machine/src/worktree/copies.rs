//! The files in a worktree that are nobody's work: those that were copied into it, and those that its
//! set-up made. A record beside its folder lists the first, and is as old as the end of the set-up.

use std::collections::BTreeSet;
use std::fs::{self, File, Metadata};
use std::io::{self, BufReader, ErrorKind, Read};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tieline_core::Refusal;
use tieline_protocol::Worktree;

use crate::git::{self, Repository, entries, failed, shown};
use crate::launch::spelled_exactly;

/// Ignored folders that a tool makes again. Others say so themselves, with a `CACHEDIR.TAG`.
const CACHES: &[&str] = &["node_modules", "__pycache__"];
/// Longer than a tick of the clock with which a kernel stamps files.
pub(super) const TICK: Duration = Duration::from_millis(20);

pub(super) struct Copies {
    pub paths: BTreeSet<PathBuf>,
    source: PathBuf,
    folder: PathBuf,
    sealed_at: (i64, i64),
}

pub(super) fn record_of(worktree: &Worktree) -> PathBuf {
    record_beside(&worktree.folder)
}

fn record_beside(folder: &Path) -> PathBuf {
    folder.with_added_extension("copies")
}

/// The absolute paths of the files that were copied into this tree, if it is one of our worktrees.
pub(crate) fn copied_into(tree: &Repository) -> Result<Vec<PathBuf>, Refusal> {
    if tree.own == tree.common {
        return Ok(Vec::new());
    }
    let record = record_beside(&tree.root);
    match fs::read(&record) {
        Ok(listing) => Ok(entries(&listing).map(|path| tree.root.join(path)).collect()),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        Err(error) => Err(Refusal::io(shown(record), error)),
    }
}

/// Copies each file that git ignores and one of `patterns` names.
pub(super) fn copy_included(
    worktree: &Worktree,
    source: &Repository,
    patterns: &[String],
) -> Result<(), Refusal> {
    let mut copied = Vec::new();
    if !patterns.is_empty() {
        let mut named = source.git(&["ls-files", "-z", "--others", "--ignored"]);
        let named = git::paths(named.args(patterns.iter().map(|it| format!("--exclude={}", it.trim_end()))))?;
        // The dot keeps a name that begins with a colon from being read as a pattern.
        let dotted = git::listed(named.iter().map(|path| Path::new(".").join(path)))?;
        let ignored = git::output(source.git(&["check-ignore", "-z", "--stdin"]).stdin(dotted))?;
        for path in entries(&ignored.stdout).flat_map(|path| Path::new(path).strip_prefix(".")) {
            let unusable =
                |error| Refusal::io(format!("{} cannot be copied", shown(source.root.join(path))), error);
            copy(&source.root, &worktree.folder, path).map_err(unusable)?;
            // One that is there already was committed by an earlier agent, and must not land either.
            copied.extend(path.as_os_str().as_encoded_bytes().iter().chain(b"\0"));
        }
    }
    crate::private::write_private(&record_of(worktree), &copied).map_err(failed)
}

/// It passes over what is no file or link, and what would replace one of the worktree's or be put through its link.
fn copy(source: &Path, folder: &Path, path: &Path) -> io::Result<()> {
    let (from, to) = (source.join(path), folder.join(path));
    let metadata = from.symlink_metadata()?;
    let is_in_the_way =
        |above: &Path| folder.join(above).symlink_metadata().is_ok_and(|it| above == path || !it.is_dir());
    if !(metadata.is_file() || metadata.is_symlink()) || path.ancestors().any(is_in_the_way) {
        return Ok(());
    }
    fs::create_dir_all(to.with_file_name(""))?;
    if metadata.is_symlink() {
        // It stays a link, so that none can be planted to have a file from elsewhere copied.
        let outside = from.canonicalize().ok().filter(|real| !real.starts_with(source));
        return symlink(outside.map_or_else(|| from.read_link(), Ok)?, to);
    }
    let mut original = File::options()
        .read(true)
        .custom_flags(rustix::fs::OFlags::NOFOLLOW.bits().cast_signed())
        .open(from)?;
    let mut copy = File::options().write(true).create_new(true).mode(metadata.mode()).open(to)?;
    io::copy(&mut original, &mut copy).map(drop)
}

/// Whatever is changed from now on counts as work.
pub fn seal(worktree: &Worktree) -> Result<(), Refusal> {
    let record = record_of(worktree);
    fs::read(&record).and_then(|paths| crate::private::write_private(&record, &paths)).map_err(failed)?;
    std::thread::sleep(TICK);
    Ok(())
}

impl Copies {
    pub fn of(worktree: &Worktree) -> Result<Self, Refusal> {
        let record = record_of(worktree);
        let (listing, sealed_at) =
            match fs::read(&record).and_then(|listing| Ok((listing, record.metadata()?))) {
                Ok((listing, metadata)) => (listing, (metadata.mtime(), metadata.mtime_nsec())),
                Err(error) if error.kind() == ErrorKind::NotFound => Default::default(),
                Err(error) => return Err(Refusal::io(shown(record), error)),
            };
        let paths = entries(&listing).map(PathBuf::from).collect();
        Ok(Self {
            paths,
            source: spelled_exactly(&worktree.repository),
            folder: worktree.folder.clone(),
            sealed_at,
        })
    }

    /// Nobody has touched this file of the worktree since its set-up ended.
    pub fn is_from_setup(&self, path: &Path) -> bool {
        self.folder
            .join(path)
            .symlink_metadata()
            .is_ok_and(|it| !it.is_dir() && changed_at(&it) <= self.sealed_at)
    }

    /// One of these files that has the content of a copy, as after a careless `cp` or `mv`, and that copy.
    pub fn find_duplicate(&self, paths: &BTreeSet<PathBuf>) -> Option<(PathBuf, PathBuf)> {
        let size = |file: &Path| {
            file.symlink_metadata().ok().filter(|it| it.is_file() && it.len() > 0).map(|it| it.len())
        };
        let copies = self.paths.iter().filter(|path| !is_in_cache(path));
        let by_size: BTreeSet<_> =
            copies.filter_map(|copy| Some((size(&self.source.join(copy))?, copy))).collect();
        paths.iter().find_map(|path| {
            let file = self.folder.join(path);
            let wanted = size(&file)?;
            let mut alike = by_size.iter().filter(|(size, _)| *size == wanted).map(|(_, copy)| *copy);
            let copy = alike.find(|copy| fs::read(self.source.join(copy)).ok() == fs::read(&file).ok())?;
            Some((path.clone(), copy.clone()))
        })
    }

    /// A copy whose original has since been moved, deleted, cut short or filled with zeros.
    pub fn find_last_copy(&self) -> Option<&PathBuf> {
        let bytes = |file: &Path| {
            File::open(file).into_iter().flat_map(|file| BufReader::new(file).bytes().map_while(Result::ok))
        };
        let has_lost_its_end = |original: &Path, copy: &Path| {
            let kept = bytes(original).zip(bytes(copy)).take_while(|(ours, theirs)| ours == theirs).count();
            bytes(original).skip(kept).all(|it| it == 0) && bytes(copy).skip(kept).any(|it| it != 0)
        };
        let mut copies = self.paths.iter().filter(|path| !is_in_cache(path));
        copies.find(|path| {
            let (copy, original) = (self.folder.join(path), self.source.join(path));
            copy.symlink_metadata().is_ok_and(|it| it.is_file())
                && (!original.is_file() || has_lost_its_end(&original, &copy))
        })
    }

    /// A file at or below this absolute path that may exist nowhere else. What cannot be read may.
    pub fn find_work(&self, path: &Path) -> Option<PathBuf> {
        let metadata = match path.symlink_metadata() {
            Ok(metadata) => metadata,
            Err(error) => return (error.kind() != ErrorKind::NotFound).then(|| path.to_owned()),
        };
        if path.strip_prefix(&self.folder).is_ok_and(is_in_cache) || path.join("CACHEDIR.TAG").is_file() {
            return None;
        }
        if !metadata.is_dir() {
            return (!self.is_as_given(path, &metadata)).then(|| path.to_owned());
        }
        let Ok(entries) = path.read_dir() else { return Some(path.to_owned()) };
        entries.flatten().find_map(|entry| self.find_work(&entry.path()))
    }

    fn is_as_given(&self, file: &Path, metadata: &Metadata) -> bool {
        let equals_original = || {
            let original = self.source.join(file.strip_prefix(&self.folder).ok()?);
            let has_same_size =
                original.metadata().is_ok_and(|it| it.is_file() && it.len() == metadata.len());
            Some(metadata.is_file() && has_same_size && fs::read(original).ok()? == fs::read(file).ok()?)
        };
        changed_at(metadata) <= self.sealed_at || equals_original() == Some(true)
    }
}

/// Unlike the time of its content, no program can set this back.
pub(super) fn changed_at(metadata: &Metadata) -> (i64, i64) {
    (metadata.ctime(), metadata.ctime_nsec())
}

fn is_in_cache(path: &Path) -> bool {
    path.iter().any(|name| CACHES.iter().any(|cache| name == *cache))
}
