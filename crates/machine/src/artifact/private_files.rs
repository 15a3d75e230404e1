//! Lists the files of a repository by what git does with them. Every path is an absolute one.

use std::path::{Path, PathBuf};

use ignore::{DirEntry, WalkBuilder};
use tieline_core::Refusal;

use crate::git::{self, Repository};
use crate::worktree;

/// How many entries of each ignored folder are looked at.
const MOST_ENTRIES: usize = 10_000;

/// A folder that is ignored whole stands for its files.
pub(super) fn ignored(repository: &Repository) -> Result<Vec<PathBuf>, Refusal> {
    list(repository, &["--others", "--ignored", "--exclude-standard", "--directory"])
}

/// Those of the folders in which git would ignore any file. It also lists one whose files just happen to be ignored.
pub(super) fn ignored_whole(repository: &Repository, folders: &[PathBuf]) -> Result<Vec<PathBuf>, Refusal> {
    let probes = git::listed(folders.iter().map(|folder| folder.join("any-file")))?;
    let ignored = git::output(repository.git(&["check-ignore", "-z", "--stdin"]).stdin(probes))?.stdout;
    Ok(git::entries(&ignored).filter_map(|probe| Path::new(probe).parent()).map(Path::to_owned).collect())
}

pub(super) fn filtered(repository: &Repository) -> Result<Vec<PathBuf>, Refusal> {
    list(repository, &["--", ":(exclude,attr:!filter)"])
}

pub(super) fn tracked(repository: &Repository) -> Result<Vec<PathBuf>, Refusal> {
    list(repository, &[])
}

pub(super) fn untracked(repository: &Repository) -> Result<Vec<PathBuf>, Refusal> {
    list(repository, &["--others", "--exclude-standard"])
}

fn list(repository: &Repository, options: &[&str]) -> Result<Vec<PathBuf>, Refusal> {
    let paths = git::paths(repository.git(&["ls-files", "-z"]).args(options))?;
    Ok(paths.into_iter().map(|it| repository.root.join(it)).collect())
}

/// What lies in a folder, apart from what tools have installed or cached there and from the folders that are `skipped`.
pub(super) fn walk(
    top: PathBuf,
    skipped: impl Fn(&Path) -> bool + Send + Sync + 'static,
) -> impl Iterator<Item = DirEntry> {
    let is_left_out =
        move |it: &Path| worktree::is_cache(it) || it.join("pyvenv.cfg").is_file() || skipped(it);
    let is_wanted_top = !is_left_out(&top);
    let is_wanted =
        move |it: &DirEntry| !(it.file_type().is_some_and(|it| it.is_dir()) && is_left_out(it.path()));
    let all =
        is_wanted_top.then(|| WalkBuilder::new(top).standard_filters(false).filter_entry(is_wanted).build());
    all.into_iter().flatten().flatten().take(MOST_ENTRIES)
}

/// The project is the person's home folder, or lies above it.
pub(super) fn holds_home(project: &Path) -> bool {
    std::env::home_dir()
        .and_then(|home| home.canonicalize().ok())
        .is_some_and(|home| home.starts_with(project))
}
