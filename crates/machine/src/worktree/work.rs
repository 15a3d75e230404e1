//! The work in a tree, as git objects: its files as they are now, and what merging them would give.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use tieline_core::{Code, Refusal};
use tieline_protocol::{Environment, Worktree};

use super::copies::Copies;
use crate::git::{self, Objects, Repository, Shadow, entries, line, run, shown};
use crate::launch::spelled_exactly;

/// It does not look into submodules, where git would go by their own settings.
pub const STATUS: &[&str] = &[
    "status",
    "--porcelain",
    "-z",
    "--no-renames",
    "--untracked-files=all",
    "--ignored=matching",
    "--ignore-submodules=dirty",
];
/// Files of git's that show an unfinished operation.
const UNFINISHED: &[(&str, &str)] = &[
    ("rebase-merge", "A rebase"),
    ("rebase-apply", "A rebase"),
    ("CHERRY_PICK_HEAD", "A cherry-pick"),
    ("REVERT_HEAD", "A revert"),
    ("sequencer", "A cherry-pick or revert"),
    ("BISECT_LOG", "A bisection"),
    ("MERGE_HEAD", MERGE),
];
pub const MERGE: &str = "A merge";
pub const NOT_FOUND: &str = "If the folder was moved, run `git worktree repair` in it. If it was deleted, run \
                             `git worktree prune`.";

/// The two letters and the path of one entry of [`STATUS`].
pub fn status_of(entry: &OsStr) -> (&[u8], &Path) {
    let (code, path) = entry.as_bytes().split_at("XY ".len());
    (&code[..2], Path::new(OsStr::from_bytes(path)))
}

pub fn unfinished_in(tree: &Repository) -> Option<&'static str> {
    UNFINISHED.iter().find(|(file, _)| tree.own.join(file).exists()).map(|(_, operation)| *operation)
}

pub fn in_progress(operation: &str, tree: &Repository) -> Refusal {
    let cause = format!("{operation} is in progress in {}.", shown(&tree.root));
    Refusal::new(Code::WrongState, cause, "Finish or abort it, and land again.")
}

/// A worktree's repository, and that of the tree that it was made from.
pub struct Pair {
    pub tree: Repository,
    pub source: Repository,
    pub scratch: PathBuf,
    /// The branch that it lands on.
    pub origin: Option<String>,
}

impl Pair {
    pub fn open(worktree: &Worktree, environment: &Environment) -> Result<Self, Refusal> {
        let advise = |next: &'static str| {
            move |refusal: Refusal| {
                if refusal.code == Code::Io { Refusal { next: next.into(), ..refusal } } else { refusal }
            }
        };
        let source = Repository::find_for_person(&spelled_exactly(&worktree.repository), environment)
            .map_err(advise(
                "If the project has moved, run `tieline relocate`, and `git worktree repair` in it.",
            ))?;
        let folder = crate::launch::project_folder(&worktree.folder).map_err(advise(
            "What was committed there is still on its branch. `tieline rm` forgets the worktree.",
        ))?;
        let is_ours = |tree: &Repository| tree.common == source.common && tree.root == folder;
        let Some(tree) = Repository::find_for_person(&folder, environment).ok().filter(is_ours) else {
            let cause = format!("{} is no longer a worktree of {}.", shown(&folder), shown(&source.root));
            return Err(Refusal::new(
                Code::Git,
                cause,
                "If the project has moved, run `git worktree repair` in it.",
            ));
        };
        let origin = worktree.origin.clone().map_or_else(|| source.branch(), |origin| Ok(Some(origin)))?;
        Ok(Self { tree, source, scratch: folder.with_file_name(""), origin })
    }

    pub fn shadow(&self, objects: Objects) -> Result<Shadow<'_>, Refusal> {
        Shadow::for_person(&self.tree, &self.scratch, self.tree.commit("HEAD")?.as_deref(), objects)
    }
}

/// A working tree's files as they are now.
pub struct Snapshot {
    pub tree: String,
    /// The repositories inside it that are no submodules. It has nothing of them.
    pub nested: Vec<PathBuf>,
}

/// Takes all but what git ignores, and what a worktree was given. A copy counts once `base` has a file of its name.
pub fn snapshot(shadow: &Shadow, copies: Option<&Copies>, base: &str) -> Result<Snapshot, Refusal> {
    let Repository { root, own, .. } = shadow.repository;
    // Without it, a committed file that a rule ignores would look deleted.
    if !own.join("index").exists() && !run(&mut shadow.git(&["ls-tree", base]))?.is_empty() {
        let cause = format!("Git's index of {} is missing.", shown(root));
        return Err(Refusal::new(Code::Git, cause, "Run `git reset` there, which changes no file."));
    }
    let is_from_setup = |path: &PathBuf| copies.is_some_and(|copies| copies.is_from_setup(path));
    let mut loose = edited(shadow)?;
    loose.retain(|path| !is_from_setup(path));
    // A committed file that the set-up changed may have dropped out of the index, and would look deleted.
    let others = git::paths(&mut shadow.git(&["ls-files", "-z", "--others", "--exclude-standard"]))?;
    let old = others.iter().filter(|path| is_from_setup(path)).cloned().collect();
    loose.extend(&others - &untracked(shadow, &old, base)?);
    let left_out =
        copies.map(|copies| untracked(shadow, &copies.paths, base)).transpose()?.unwrap_or_default();
    // A repository inside this one is listed as a folder.
    let (nested, files): (Vec<_>, Vec<_>) =
        (&loose - &left_out).into_iter().partition(|path| path.as_os_str().as_bytes().ends_with(b"/"));
    // Git refuses a path whose folder has become a link.
    let (behind_links, files): (Vec<_>, Vec<_>) = files.into_iter().partition(|path| {
        path.ancestors().skip(1).any(|above| root.join(above).components().as_path().is_symlink())
    });
    let gone = git::listed(left_out.into_iter().chain(behind_links))?;
    run(shadow.git(&["update-index", "--force-remove", "-z", "--stdin"]).stdin(gone))?;
    run(shadow
        .git(&["update-index", "--add", "--remove", "--replace", "-z", "--stdin"])
        .stdin(git::listed(files)?))?;
    Ok(Snapshot { tree: line(&mut shadow.git(&["write-tree", "--missing-ok"]))?, nested })
}

/// The files that may differ from the index.
pub fn edited(shadow: &Shadow) -> Result<BTreeSet<PathBuf>, Refusal> {
    git::paths(&mut shadow.git(&["diff-files", "-z", "--name-only", "--ignore-submodules=dirty"]))
}

/// Those of the paths that the commit does not have.
pub fn untracked(
    shadow: &Shadow,
    paths: &BTreeSet<PathBuf>,
    commit: &str,
) -> Result<BTreeSet<PathBuf>, Refusal> {
    if paths.is_empty() {
        return Ok(BTreeSet::new());
    }
    Ok(paths - &git::paths(&mut shadow.git(&["ls-tree", "-r", "-z", "--name-only", commit]))?)
}

pub fn tree_of(shadow: &Shadow, commit: &str) -> Result<String, Refusal> {
    line(&mut shadow.git(&["rev-parse", &format!("{commit}^{{tree}}")]))
}

pub fn changed(shadow: &Shadow, from: &str, to: &str) -> Result<BTreeSet<PathBuf>, Refusal> {
    git::paths(&mut shadow.git(&["diff-tree", "-r", "-z", "--name-only", from, to]))
}

/// Git can read each file that `to` adds or changes. Counting lines makes it try, and an index would let it read the
/// working tree's instead.
pub fn is_stored_whole(shadow: &Shadow, from: &str, to: &str) -> bool {
    let mut git = shadow.git(&["diff-tree", "-r", "--numstat", "--diff-filter=AM", from, to]);
    run(git.env("GIT_INDEX_FILE", shadow.path("no-index"))).is_ok()
}

pub struct Merge {
    /// A file that conflicts has its markers in it.
    pub tree: String,
    pub is_clean: bool,
    /// The versions of those files, as `update-index --index-info` takes them.
    pub stages: Vec<OsString>,
}

impl Merge {
    pub fn of(shadow: &Shadow, ours: &str, theirs: &str) -> Result<Self, Refusal> {
        let output = git::output(&mut shadow.git(&[
            "merge-tree",
            "--write-tree",
            "-z",
            "--no-messages",
            "--",
            ours,
            theirs,
        ]))?;
        let is_clean = output.status.success();
        let printed = if output.status.code() == Some(1) && !output.stdout.is_empty() {
            output.stdout
        } else {
            git::checked(output)?
        };
        let mut printed = entries(&printed).map(OsStr::to_owned);
        let tree = printed.next().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self { tree, is_clean, stages: printed.collect() })
    }

    pub fn conflicts(&self) -> BTreeSet<&OsStr> {
        self.stages.iter().filter_map(|stage| Some(git::split(stage, b'\t')?.1)).collect()
    }
}

/// A file whose changes git was told to overlook, if there is one.
pub fn overlooked(shadow: &Shadow) -> Result<Option<String>, Refusal> {
    let tracked = run(&mut shadow.git(&["ls-files", "-z", "-v"]))?;
    let mut files = entries(&tracked).filter_map(|entry| git::split(entry, b' '));
    let found =
        files.find(|(tag, path)| *tag != "H" && *tag != "M" && shadow.repository.root.join(path).exists());
    Ok(found.map(|(_, path)| format!("Git was told to overlook changes to its file {}.", shown(path))))
}
