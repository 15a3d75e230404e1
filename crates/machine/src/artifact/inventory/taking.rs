//! Finds the private files that a repository has now.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use ignore::DirEntry;
use tieline_agents::{Running, as_shown};
use tieline_core::Refusal;

use super::lines::Lines;
use super::list::{Entry, FileId, List, MOST_WITH_LINES};
use crate::artifact::private_files::{self, walk};
use crate::artifact::screening::matchers;
use crate::artifact::source_code::{has_source_name, is_source};
use crate::artifact::{other_versions, repository_with};
use crate::git::{self, Repository, covers, failed};
use crate::provenance::are_twins;
use crate::provenance::backup_names::original_names;
use crate::provenance::times::{born_at, changed_at};
use crate::{Home, credentials, environment_of, worktree};

/// A younger file may be the temporary one through which an editor saves another.
pub(super) const YOUNGEST: Duration = Duration::from_millis(200);
/// In bytes, of a file whose lines are taken.
const LARGEST_READ: u64 = 1 << 20;
/// The system allows a user only so many watches, and their editor needs most.
const MOST_WATCHED: usize = 64;
const BUILD_FOLDERS: &[&str] = &[
    "_build",
    "_site",
    "bin",
    "build",
    "coverage",
    "deps",
    "dist",
    "gen",
    "generated",
    "lib",
    "obj",
    "out",
    "public",
    "site",
    "target",
    "vendor",
];

#[derive(Clone, Copy, PartialEq)]
enum Privacy {
    Ignored,
    InIgnoredFolder,
    /// In an ignored folder that is named as a build's is.
    InBuildFolder,
    /// By its name, a filter, a set-up or an agent's own rules.
    Other,
}

/// The files that are not private, by their names.
struct OwnFiles<'a> {
    by_name: HashMap<&'a OsStr, Vec<&'a Path>>,
    prefixes: HashSet<&'a OsStr>,
}

/// Renews the repository's list. Returns the folders in which the next private file is likeliest to appear.
pub(super) fn take(home: &Home, root: &Path, agents: &[Running]) -> Result<BTreeSet<PathBuf>, Refusal> {
    let environment = agents.iter().find_map(|agent| environment_of(agent.pid));
    let repository = repository_with(root, environment.unwrap_or_default())?;
    let untracked = private_files::untracked(&repository)?;
    let visible = [private_files::tracked(&repository)?, untracked.clone()].concat();
    let others = private_among(&repository, &visible, untracked, agents)?;
    let own = OwnFiles::new(visible.iter().filter(|file| !others.contains(*file)));
    // What a link leads to may be another project's own.
    let is_folder =
        |path: &PathBuf| path.components().as_path().symlink_metadata().is_ok_and(|it| it.is_dir());
    let (folders, ignored): (Vec<_>, Vec<_>) =
        private_files::ignored(&repository)?.into_iter().partition(is_folder);
    // The files of a repository inside this one are private only by its own rules, and a home has copies of shared ones.
    let state = home.real_state();
    let skipped = {
        let state = state.clone();
        move |folder: &Path| git::is_root(folder) || folder == state
    };
    let inside = folders.iter().flat_map(|top| walk(top.clone(), skipped.clone())).map(DirEntry::into_path);
    let (subfolders, inside): (Vec<_>, Vec<_>) = inside.partition(is_folder);

    let whole = private_files::ignored_whole(&repository, &folders)?;
    let found = (whole.iter().chain(&ignored).map(|it| (it, Privacy::Ignored)))
        .chain(others.iter().map(|it| (it, Privacy::Other)))
        .chain(inside.iter().map(|it| (it, privacy_inside(it.strip_prefix(&repository.root).unwrap_or(it)))));
    let file = home.inventories().join(List::name_for(&repository.root));
    let list = List::read(&file).renewed(|known| entries_for(found, &own, known));
    list.write(&file).map_err(failed)?;

    let above = ignored.iter().chain(&visible).filter_map(|file| file.parent());
    let all: BTreeSet<&Path> =
        above.chain(subfolders.iter().chain([&repository.root]).map(PathBuf::as_path)).collect();
    let mut watched = Vec::from_iter(all.into_iter().filter(|folder| !folder.starts_with(&state)));
    watched.sort_by_key(|folder| folder.components().count());
    Ok(watched.into_iter().take(MOST_WATCHED).map(Path::to_owned).collect())
}

fn privacy_inside(path: &Path) -> Privacy {
    // Hidden folders are tools' too, as `.next` and `.history` are.
    let is_a_builds = |name: &OsStr| {
        name.as_encoded_bytes().starts_with(b".") || BUILD_FOLDERS.iter().any(|it| name == *it)
    };
    if path.parent().is_some_and(|folder| folder.iter().any(is_a_builds)) {
        Privacy::InBuildFolder
    } else {
        Privacy::InIgnoredFolder
    }
}

fn private_among(
    repository: &Repository,
    visible: &[PathBuf],
    untracked: Vec<PathBuf>,
    agents: &[Running],
) -> Result<BTreeSet<PathBuf>, Refusal> {
    let mut private = worktree::given_to(repository, visible)?.made;
    private.extend(private_files::filtered(repository)?);
    for agent in agents {
        let denied = matchers(&agent.read_rules(other_versions).unwrap_or_default());
        private.extend(visible.iter().filter(|file| denied.iter().any(|rules| covers(rules, file))).cloned());
    }
    let is_named_so = |path: &Path| credentials::is_name(path) || credentials::is_personal(path);
    private
        .extend(untracked.into_iter().filter(|it| it.strip_prefix(&repository.root).is_ok_and(is_named_so)));
    Ok(private)
}

fn entries_for<'a>(
    found: impl Iterator<Item = (&'a PathBuf, Privacy)>,
    own: &OwnFiles,
    known: &mut HashMap<FileId, Entry>,
) -> Vec<Entry> {
    let mut readable = 0..MOST_WITH_LINES;
    let entry = |(file, privacy): (&PathBuf, Privacy)| {
        let metadata = file
            .symlink_metadata()
            .ok()
            .filter(|_| !born_at(file).elapsed().is_ok_and(|age| age < YOUNGEST))?;
        let (id, written, length) = (FileId::of(&metadata)?, metadata.modified().ok()?, metadata.len());
        let (path, is_ignored) =
            (file.components().as_path().to_string_lossy().into_owned(), privacy != Privacy::Other);
        let is_read = metadata.is_file()
            && length <= LARGEST_READ
            && !own.is_derived(file, privacy)
            && readable.next().is_some();
        // The project's own files may have come and gone since, as with `git stash`, which changes nothing about this one.
        let earlier = match known.remove(&id) {
            Some(entry) if entry.written == written => {
                return Some(Entry { path, is_ignored, gone_at: None, ..entry });
            }
            earlier => earlier,
        };
        let text =
            is_read.then(|| as_shown(&fs::read(file).unwrap_or_default())).filter(|it| !it.contains('\0'));
        let lines = Lines::of(&text.unwrap_or_default());
        // A copy of what it held before is private still.
        if let Some(version) = earlier.filter(|it| !it.lines.is_like(&lines)).map(Entry::into_former_version)
        {
            known.insert(version.id, version);
        }
        Some(Entry {
            id,
            path,
            written,
            lines,
            length,
            is_ignored,
            is_copy: own.is_copy(file, privacy),
            gone_at: None,
        })
    };
    found.filter_map(entry).collect()
}

impl<'a> OwnFiles<'a> {
    fn new(files: impl Iterator<Item = &'a PathBuf>) -> Self {
        let mut own = Self { by_name: HashMap::new(), prefixes: HashSet::new() };
        for file in files {
            own.by_name.entry(file.file_name().unwrap_or_default()).or_default().push(file);
            own.prefixes.extend(file.file_prefix());
        }
        own
    }

    fn named(&self, name: &OsStr) -> &[&'a Path] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// Those that it is named as a backup of.
    fn originals_of(&self, file: &Path) -> Vec<&'a Path> {
        let names = original_names(&file.file_name().unwrap_or_default().to_string_lossy());
        names.iter().flat_map(|name| self.named(name.as_ref())).copied().collect()
    }

    /// Its lines may be one of theirs. A compiler writes `a.js` beside `a.ts`, and a build makes copies and bundles.
    fn is_derived(&self, file: &Path, privacy: Privacy) -> bool {
        let has_namesake = || !self.named(file.file_name().unwrap_or_default()).is_empty();
        let is_compiled =
            || file.file_prefix().is_some_and(|it| self.prefixes.contains(it)) && is_source(file);
        let is_built = match privacy {
            Privacy::InBuildFolder => has_namesake() || is_source(file),
            Privacy::InIgnoredFolder => has_namesake() || is_compiled(),
            Privacy::Ignored | Privacy::Other => is_compiled(),
        };
        is_built || !self.originals_of(file).is_empty() || is_backup_of_source(file, privacy)
    }

    fn is_copy(&self, file: &Path, privacy: Privacy) -> bool {
        let was_copied = |own: &&Path| changed_at(own) <= changed_at(file) && are_twins(own, file);
        let namesakes = self.named(file.file_name().unwrap_or_default());
        is_backup_of_source(file, privacy) || namesakes.iter().chain(&self.originals_of(file)).any(was_copied)
    }
}

/// It lies beside its original, which is listed itself if it is private, and which may have been edited or renamed since.
fn is_backup_of_source(file: &Path, privacy: Privacy) -> bool {
    let originals = || original_names(&file.file_name().unwrap_or_default().to_string_lossy());
    privacy == Privacy::Ignored
        && originals().iter().any(|it| has_source_name(it.as_ref()))
        && !has_source_name(file)
}
