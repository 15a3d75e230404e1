//! Finds the files that hold the same bytes as another.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use tieline_core::ARTIFACT_LIMIT;

/// In bytes. Of two files, one of which was added to, the other must be at least this long.
const SHORTEST_SHARED: u64 = 64;

/// The files among which to look. Empty ones are no copies of each other.
pub struct Twins {
    by_start: HashMap<Vec<u8>, Vec<PathBuf>>,
}

impl FromIterator<PathBuf> for Twins {
    fn from_iter<I: IntoIterator<Item = PathBuf>>(files: I) -> Self {
        let mut by_start = HashMap::<_, Vec<_>>::new();
        for (start, file) in files.into_iter().filter_map(|file| Some((start_of(&file)?, file))) {
            by_start.entry(start).or_default().push(file);
        }
        Self { by_start }
    }
}

impl Twins {
    pub fn equal_to<'a>(&'a self, file: &'a Path) -> impl Iterator<Item = &'a Path> {
        self.alike(file).filter(|other| are_twins(other, file))
    }

    /// Those that are equal to it, or would be if nothing had been added to the end of either.
    pub fn once_equal_to<'a>(&'a self, file: &'a Path) -> impl Iterator<Item = &'a Path> {
        self.alike(file).filter(|other| agree(other, file) == Some(true))
    }

    /// The same, or those that begin as it does and have nearly all of its lines.
    pub fn resembling<'a>(&'a self, file: &'a Path) -> impl Iterator<Item = &'a Path> {
        self.alike(file)
            .filter(|other| agree(other, file) == Some(true) || has_most_lines_of(other, file) == Some(true))
    }

    fn alike(&self, file: &Path) -> impl Iterator<Item = &Path> {
        start_of(file).and_then(|start| self.by_start.get(&start)).into_iter().flatten().map(PathBuf::as_path)
    }
}

/// Two files hold the same bytes, and are not empty.
pub fn are_twins(one: &Path, other: &Path) -> bool {
    length(one).is_some_and(|it| Some(it) == length(other)) && agree(one, other) == Some(true)
}

fn length(file: &Path) -> Option<u64> {
    file.metadata().ok().filter(|it| it.is_file() && it.len() > 0).map(|it| it.len())
}

fn start_of(file: &Path) -> Option<Vec<u8>> {
    length(file)?;
    let mut start = Vec::new();
    File::open(file).ok()?.take(SHORTEST_SHARED).read_to_end(&mut start).ok().map(|_| start)
}

/// Whether two files are the same up to the end of the shorter.
fn agree(one: &Path, other: &Path) -> Option<bool> {
    let (mut one, mut other) =
        (BufReader::new(File::open(one).ok()?), BufReader::new(File::open(other).ok()?));
    loop {
        let (ours, theirs) = (one.fill_buf().ok()?, other.fill_buf().ok()?);
        let shared = ours.len().min(theirs.len());
        if shared == 0 || ours[..shared] != theirs[..shared] {
            return Some(shared == 0);
        }
        one.consume(shared);
        other.consume(shared);
    }
}

/// Four in five, of files that are small enough to be shared.
fn has_most_lines_of(other: &Path, file: &Path) -> Option<bool> {
    let read = |file| length(file).filter(|&it| it <= ARTIFACT_LIMIT).and_then(|_| fs::read(file).ok());
    let (own, theirs) = (read(file)?, read(other)?);
    let [own, theirs] = [&own, &theirs].map(|bytes| bytes.split(|&it| it == b'\n').collect::<HashSet<_>>());
    Some(own.intersection(&theirs).count() * 5 >= own.len() * 4)
}
