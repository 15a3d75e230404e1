//! The files in a worktree that are nobody's work: those that were copied into it, and those that its set-up made.

use std::collections::BTreeSet;
use std::fs::{self, File, Metadata};
use std::io::{self, BufReader, ErrorKind, Read};
use std::iter::repeat;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, symlink};
use std::path::{Path, PathBuf};

use tieline_core::Refusal;

use super::record::Record;
use super::setup::include_patterns;
use crate::credentials;
use crate::git::{self, Repository, entries, shown};
use crate::provenance::times::written_at;
use crate::provenance::{Twins, are_twins};

/// Ignored folders that a tool makes again. Others say so themselves, with a `CACHEDIR.TAG`.
const CACHES: &[&str] = &["node_modules", "__pycache__"];

pub(super) struct Copies {
    pub paths: BTreeSet<PathBuf>,
    source: PathBuf,
    folder: PathBuf,
    record: Record,
}

/// What a tree was given, if it is a worktree.
#[derive(Default)]
pub(crate) struct Given {
    pub copied: BTreeSet<PathBuf>,
    /// Those of the files that were asked about which its set-up left, and nobody has touched since. They are absolute.
    pub made: BTreeSet<PathBuf>,
}

pub(crate) fn given_to(tree: &Repository, files: &[PathBuf]) -> Result<Given, Refusal> {
    if tree.own == tree.common {
        return Ok(Given::default());
    }
    let record = match Record::read(tree)? {
        Some(record) => Some(record),
        None => tree.main_tree()?.map(|source| rebuild_record(tree, &source)).transpose()?,
    };
    let Some(record) = record else { return Ok(Given::default()) };
    let is_made =
        |file: &&PathBuf| file.strip_prefix(&tree.root).is_ok_and(|it| record.is_from_setup(&tree.root, it));
    Ok(Given { copied: record.copied(), made: files.iter().filter(is_made).cloned().collect() })
}

pub(super) fn record_of(tree: &Repository, source: &Repository) -> Result<Record, Refusal> {
    Record::read(tree)?.map_or_else(|| rebuild_record(tree, source), Ok)
}

/// Without its record, all that would be copied today counts as a copy, and all else as work.
fn rebuild_record(tree: &Repository, source: &Repository) -> Result<Record, Refusal> {
    let patterns = include_patterns(source)?;
    Ok(Record::new(&(&included(tree, source, &patterns)? | &included(source, source, &patterns)?)))
}

/// The files of `tree` that one of `patterns` names, and that git ignores in `source`.
fn included(
    tree: &Repository,
    source: &Repository,
    patterns: &[String],
) -> Result<BTreeSet<PathBuf>, Refusal> {
    if patterns.is_empty() {
        return Ok(BTreeSet::new());
    }
    let mut named = tree.git(&["ls-files", "-z", "--others", "--cached", "--ignored"]);
    let named = git::paths(named.args(patterns.iter().map(|it| format!("--exclude={}", it.trim_end()))))?;
    // The dot keeps a name that begins with a colon from being read as a pattern.
    let dotted = git::listed(named.iter().map(|path| Path::new(".").join(path)))?;
    let ignored = git::output(source.git(&["check-ignore", "-z", "--stdin"]).stdin(dotted))?;
    Ok(entries(&ignored.stdout)
        .flat_map(|path| Path::new(path).strip_prefix("."))
        .map(Path::to_owned)
        .collect())
}

/// Copies each file that git ignores and one of `patterns` names.
pub(super) fn copy_included(
    tree: &Repository,
    source: &Repository,
    patterns: &[String],
) -> Result<(), Refusal> {
    let paths = included(source, source, patterns)?;
    for path in &paths {
        let unusable =
            |error| Refusal::io(format!("{} cannot be copied", shown(source.root.join(path))), error);
        copy(&source.root, &tree.root, path).map_err(unusable)?;
    }
    // One that was there already was committed by an earlier agent, and must not land either.
    Record::new(&paths).write(tree)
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

impl Copies {
    pub fn of(tree: &Repository, source: &Repository) -> Result<Self, Refusal> {
        let record = record_of(tree, source)?;
        Ok(Self { paths: record.copied(), source: source.root.clone(), folder: tree.root.clone(), record })
    }

    /// The copies that no tool would make again.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.paths.iter().filter(|path| !is_in_cache(path))
    }

    pub fn is_from_setup(&self, path: &Path) -> bool {
        self.record.is_from_setup(&self.folder, path)
    }

    /// One of these files that is a copy under another name, as after a careless `cp` or `mv`, and that copy.
    pub fn find_duplicate(&self, paths: &BTreeSet<PathBuf>) -> Option<(PathBuf, PathBuf)> {
        let tops = [&self.folder, &self.source];
        let twins: Twins = self.files().flat_map(|copy| tops.map(|top| top.join(copy))).collect();
        let gone: Vec<_> =
            self.files().filter(|copy| self.folder.join(copy).symlink_metadata().is_err()).collect();
        paths.iter().find_map(|path| {
            let file = self.folder.join(path);
            file.symlink_metadata().ok().filter(|it| it.is_file() && it.len() > 0)?;
            // A copy that was written later was made from the file, as from a template.
            let came_first = |version: &Path| {
                !version.starts_with(&self.folder) || written_at(version) <= written_at(&file)
            };
            let equal = twins.equal_to(&file).filter(|version| came_first(version));
            let equal =
                equal.filter_map(|version| tops.iter().find_map(|top| version.strip_prefix(top).ok()));
            let moved = gone.iter().filter(|copy| copy.file_name() == path.file_name());
            let copy = equal.chain(moved.map(|copy| copy.as_path())).next()?;
            Some((path.clone(), copy.to_path_buf()))
        })
    }

    /// A copy whose original has since been moved, deleted, cut short, filled with zeros or replaced by an older one
    /// or by its template.
    pub fn find_last_copy(&self) -> Option<&PathBuf> {
        let bytes = |file: &Path| {
            File::open(file).into_iter().flat_map(|file| BufReader::new(file).bytes().map_while(Result::ok))
        };
        let is_damaged = |original: &Path, copy: &Path| {
            let padded = |file| bytes(file).chain(repeat(0));
            bytes(original).zip(padded(copy)).all(|(ours, theirs)| ours == theirs || ours == 0)
                && bytes(copy).zip(padded(original)).any(|(ours, theirs)| ours != theirs)
        };
        let has_gone_back = |original: &Path, copy: &Path| {
            let beside = original.with_file_name("").read_dir().into_iter().flatten().flatten();
            let mut templates = beside.filter(|it| credentials::is_example(it.file_name().as_ref()));
            (written_at(original) < written_at(copy) || templates.any(|it| are_twins(&it.path(), original)))
                && bytes(original).ne(bytes(copy))
        };
        self.files().find(|path| {
            let copy = self.folder.join(path);
            copy.symlink_metadata().is_ok_and(|it| it.is_file())
                && self.original(path).is_none_or(|it| is_damaged(&it, &copy) || has_gone_back(&it, &copy))
        })
    }

    /// A file at or below this absolute path that may exist nowhere else. What cannot be read may.
    pub fn find_work(&self, path: &Path) -> Option<PathBuf> {
        let metadata = match path.symlink_metadata() {
            Ok(metadata) => metadata,
            Err(error) => return (error.kind() != ErrorKind::NotFound).then(|| path.to_owned()),
        };
        if path.strip_prefix(&self.folder).is_ok_and(is_in_cache) || is_cache(path) {
            return None;
        }
        if !metadata.is_dir() {
            return (!self.is_as_given(path, &metadata)).then(|| path.to_owned());
        }
        let Ok(entries) = path.read_dir() else { return Some(path.to_owned()) };
        entries.flatten().find_map(|entry| self.find_work(&entry.path()))
    }

    fn is_as_given(&self, file: &Path, metadata: &Metadata) -> bool {
        let Ok(path) = file.strip_prefix(&self.folder) else { return false };
        let is_alike = |original: PathBuf| {
            are_twins(&original, file)
                || (metadata.len() == 0 && original.metadata().is_ok_and(|it| it.len() == 0))
        };
        self.is_from_setup(path) || (metadata.is_file() && self.original(path).is_some_and(is_alike))
    }

    /// The file at that path of the main tree, unless it is only a link into the worktree.
    fn original(&self, path: &Path) -> Option<PathBuf> {
        self.source
            .join(path)
            .canonicalize()
            .ok()
            .filter(|real| real.is_file() && !real.starts_with(&self.folder))
    }
}

/// Whether a tool would make this folder again.
pub(crate) fn is_cache(folder: &Path) -> bool {
    CACHES.iter().any(|cache| folder.ends_with(cache)) || folder.join("CACHEDIR.TAG").is_file()
}

fn is_in_cache(path: &Path) -> bool {
    path.iter().any(|name| CACHES.iter().any(|cache| name == *cache))
}
