//! Lists the private files of one repository, and adds them to what was known of it.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::fs::{self, DirBuilder};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use ignore::DirEntry;
use tieline_agents::{Running, as_shown};
use tieline_core::Refusal;

use super::lines::Lines;
use super::{Entry, FileId, file_for, read};
use crate::artifact::private_files::{self, walk};
use crate::artifact::screening::matchers;
use crate::artifact::source_code::is_source;
use crate::artifact::{other_versions, repository_with};
use crate::git::{self, Repository, covers, failed};
use crate::private::write_whole;
use crate::provenance::backup_names::original_names;
use crate::provenance::times::written_at;
use crate::{Home, credentials, environment_of, worktree};

/// How long a file is remembered after it was last seen to be private.
const MEMORY: Duration = Duration::from_hours(30 * 24);
/// Of the files that are no longer seen. A build leaves new ones each time.
const MOST_REMEMBERED: usize = 10_000;
/// How many files have their lines taken, and how many bytes each may have.
const MOST_READ: usize = 1000;
const LARGEST_READ: u64 = 1 << 20;

struct Private {
    file: PathBuf,
    is_ignored: bool,
    /// It is not made from one of the project's own files, whose lines would then count as private.
    has_own_lines: bool,
}

pub(super) fn take(home: &Home, root: &Path, agent: &Running) -> Result<(), Refusal> {
    // In a home folder every new file waits anyway, and the search would be long.
    if private_files::holds_home(root) || home.is_nearly_full() {
        return Ok(());
    }
    let repository = repository_with(root, environment_of(agent.pid).unwrap_or_default())?;
    let file = file_for(home, &repository.root);
    let entries = merged(read(&file), list(&repository, agent)?);
    if entries.is_empty() {
        return Ok(());
    }
    // Not recursively, which would bring back a home that has been deleted.
    DirBuilder::new().mode(0o700).create(home.inventories()).ok();
    for other in home.inventories().read_dir().map_err(failed)?.flatten().map(|it| it.path()) {
        if written_at(&other).is_some_and(is_forgotten) {
            fs::remove_file(other).ok();
        }
    }
    write_whole(&file, &serde_json::to_vec(&entries).map_err(failed)?).map_err(failed)
}

/// Those in ignored folders come last, as the least likely to matter.
fn list(repository: &Repository, agent: &Running) -> Result<Vec<Private>, Refusal> {
    let untracked = private_files::untracked(repository)?;
    let tracked = git::paths(&mut repository.git(&["ls-files", "-z"]))?;
    let visible: Vec<PathBuf> =
        tracked.iter().map(|it| repository.root.join(it)).chain(untracked.iter().cloned()).collect();
    let denied = matchers(&agent.read_rules(other_versions).unwrap_or_default());
    let mut others = worktree::given_to(repository, &visible)?.made;
    others.extend(private_files::filtered(repository)?);
    others.extend(visible.iter().filter(|file| denied.iter().any(|rules| covers(rules, file))).cloned());
    let is_named_so = |path: &Path| credentials::is_name(path) || credentials::is_personal(path);
    others
        .extend(untracked.into_iter().filter(|it| it.strip_prefix(&repository.root).is_ok_and(is_named_so)));

    let own = || visible.iter().filter(|file| !others.contains(*file));
    let names: HashSet<&OsStr> = own().filter_map(|file| file.file_name()).collect();
    let prefixes: HashSet<&OsStr> = own().filter_map(|file| file.file_prefix()).collect();
    let is_backup = |file: &Path| {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        original_names(&name).iter().any(|original| names.contains(OsStr::new(original)))
    };
    // A compiler writes `a.js` beside `a.ts`, and a build fills its folder with copies and bundles.
    let alone = |file: PathBuf, is_ignored| {
        let is_compiled = is_source(&file) && file.file_prefix().is_some_and(|it| prefixes.contains(it));
        Private { has_own_lines: !is_compiled && !is_backup(&file), file, is_ignored }
    };
    let in_folder = |file: PathBuf| {
        let is_built = file.file_name().is_some_and(|it| names.contains(it)) || is_source(&file);
        Private { has_own_lines: !is_built && !is_backup(&file), file, is_ignored: true }
    };
    let (folders, ignored): (Vec<_>, Vec<_>) =
        private_files::ignored(repository)?.into_iter().partition(|it| it.is_dir());
    let ignored = ignored.into_iter().map(|file| alone(file, true));
    // The files of a repository inside this one are private only by its own rules.
    let in_folders =
        folders.into_iter().flat_map(|top| walk(top, git::is_root)).map(DirEntry::into_path).map(in_folder);
    Ok(ignored.chain(others.iter().map(|file| alone(file.clone(), false))).chain(in_folders).collect())
}

fn merged(known: Vec<Entry>, files: Vec<Private>) -> Vec<Entry> {
    let mut known: HashMap<FileId, Entry> = known.into_iter().map(|it| (it.id, it)).collect();
    let (seen, mut readable) = (SystemTime::now(), 0..MOST_READ);
    let entry = |Private { file, is_ignored, has_own_lines }| {
        let metadata = file.symlink_metadata().ok()?;
        let (id, written) = (FileId::of(&metadata)?, metadata.modified().ok()?);
        let is_read = has_own_lines && metadata.len() <= LARGEST_READ && readable.next().is_some();
        // A copy that has appeared under its name since then takes nothing away from them.
        let kept = known.remove(&id).filter(|it| it.written == written && !it.lines.is_empty());
        let lines = kept.map(|it| it.lines).or_else(|| lines_of(is_read.then_some(&file)?));
        let path = file.to_string_lossy().into_owned();
        Some(Entry { id, path, is_ignored, seen, written, lines: lines.unwrap_or_default() })
    };
    let mut entries: Vec<Entry> = files.into_iter().filter_map(entry).collect();

    let mut gone: Vec<Entry> = known.into_values().filter(|it| !is_forgotten(it.seen)).collect();
    gone.sort_by_key(|it| Reverse((!it.lines.is_empty(), it.seen)));
    gone.truncate(MOST_REMEMBERED);
    gone.iter_mut().skip(MOST_READ).for_each(|it| it.lines = Lines::default());
    entries.extend(gone);
    entries
}

fn lines_of(file: &Path) -> Option<Lines> {
    let text = as_shown(&fs::read(file).ok()?);
    (!text.contains('\0')).then(|| Lines::of(&text))
}

fn is_forgotten(seen: SystemTime) -> bool {
    seen.elapsed().is_ok_and(|age| age > MEMORY)
}
