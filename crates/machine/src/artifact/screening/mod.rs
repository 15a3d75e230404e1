//! Tells the files that may leave an agent unasked from those that the person should see first.

mod remembered;
mod rules;
mod tracing;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use ignore::gitignore::Gitignore;
use tieline_agents::{ReadRule, as_shown};
use tieline_core::Refusal;

pub(super) use self::rules::matchers;
use super::concern::Concern;
use super::{Inventory, moves, originals, private_files};
use crate::git::{self, Repository, covers, entries, run};
use crate::{credentials, worktree};

/// As `infer` names them. Its own list of archives also has documents and fonts.
const ARCHIVES: &[&str] = &["7z", "bz2", "cpio", "gz", "lz", "rar", "tar", "xz", "Z", "sqlite", "zip", "zst"];

#[derive(Clone, Copy)]
pub(crate) enum Purpose<'a> {
    /// With the agent's own rules on what it may not read.
    Sharing(&'a [ReadRule]),
    /// Hidden files, and examples that are named after private ones, are committed every day.
    Committing,
}

/// What is known of some files of a project. Every path is a real and absolute one.
pub(crate) struct Screening<'a> {
    project: &'a Path,
    repository: Option<&'a Repository>,
    /// The commit whose files count as committed. What an agent has committed since then is as new as its edits.
    base: String,
    denied: Vec<Gitignore>,
    /// Those of that commit that git still follows. One that is only staged may have come with a careless `git add -A`.
    tracked: HashSet<PathBuf>,
    /// Those whose changes git has been told to pass over, or that have left its index.
    unfollowed: HashSet<PathBuf>,
    ignored: HashSet<PathBuf>,
    once_ignored: HashSet<PathBuf>,
    copies: HashSet<PathBuf>,
    arrived: HashSet<PathBuf>,
    /// Committed files over which another was moved.
    replaced: HashSet<PathBuf>,
    filtered: HashSet<PathBuf>,
    /// A set-up runs as the person, and may write what is private into any file.
    from_setup: BTreeSet<PathBuf>,
    /// New files whose rules have been lost.
    without_rules: HashSet<PathBuf>,
    with_emptied_rules: HashSet<PathBuf>,
    /// What the inventory says.
    remembered: HashMap<PathBuf, Concern>,
    is_home: bool,
    is_shared: bool,
}

impl<'a> Screening<'a> {
    pub fn new(
        project: &'a Path,
        commit: Option<(&'a Repository, &str)>,
        files: &[PathBuf],
        purpose: Purpose,
        inventory: &Inventory,
    ) -> Result<Self, Refusal> {
        let (rules, is_shared) = match purpose {
            Purpose::Sharing(rules) => (rules, true),
            Purpose::Committing => (&[][..], false),
        };
        let (repository, base) = commit.unzip();
        let blobs = commit.map(files_of).transpose()?.unwrap_or_default();
        let mut screening = Self {
            project,
            repository,
            base: base.unwrap_or_default().to_owned(),
            denied: matchers(rules),
            tracked: blobs.keys().cloned().collect(),
            unfollowed: HashSet::new(),
            ignored: HashSet::new(),
            once_ignored: HashSet::new(),
            copies: HashSet::new(),
            arrived: HashSet::new(),
            replaced: HashSet::new(),
            filtered: HashSet::new(),
            from_setup: BTreeSet::new(),
            without_rules: HashSet::new(),
            with_emptied_rules: HashSet::new(),
            remembered: HashMap::new(),
            is_shared,
            is_home: private_files::holds_home(project),
        };
        if let Some(repository) = repository {
            screening.read_index(repository, files)?;
        }
        let is_new = |file: &&Path| !screening.tracked.contains(*file) && file.symlink_metadata().is_ok();
        let new: Vec<&Path> = files.iter().map(PathBuf::as_path).filter(is_new).collect();
        let moves = commit.map(|(it, base)| moves::find(it, base, &screening.tracked, &new)).transpose()?;
        let mut originals = originals::of(&new, project, &moves.unwrap_or_default());
        originals.retain(|(file, _)| !screening.is_welcome_example(file));
        let asked: Vec<PathBuf> = files.iter().chain(originals.iter().map(|(_, it)| it)).cloned().collect();
        screening.read_rules_outside_git(&asked);
        if let Some(repository) = repository {
            let given = worktree::given_to(repository, files)?;
            screening.ask_git(repository, &asked, &given.copied)?;
            screening.trace(repository, &new, &originals)?;
            screening.find_copies(repository, &blobs, files, &new, &given.copied, inventory)?;
            screening.from_setup = given.made;
        }
        for (file, original) in originals {
            if screening.is_private(&original) {
                screening.copies.insert(file.to_owned());
            }
        }
        screening.consult(inventory, files)?;
        Ok(screening)
    }

    /// Whether a file at this path waits for what it is, so that its copies must wait too. It need not be there.
    fn is_private(&self, file: &Path) -> bool {
        use Concern::{Denied, Filtered, Hidden, Ignored};
        matches!(self.by_path(file), Some(Denied | Filtered | Ignored | Hidden))
            || self.unfollowed.contains(file)
            || (!self.tracked.contains(file)
                && file.strip_prefix(self.project).is_ok_and(credentials::is_name))
    }

    fn is_welcome_example(&self, file: &Path) -> bool {
        !self.is_shared && is_template(file)
    }

    fn lies_in_copy_of_git_folder(&self, file: &Path) -> bool {
        let mut folders = file.ancestors().skip(1).take_while(|folder| folder.starts_with(self.project));
        folders.any(|folder| folder.join("HEAD").is_file() && folder.join("objects").is_dir())
    }

    fn is_denied(&self, file: &Path) -> bool {
        self.denied.iter().any(|rules| covers(rules, file))
    }

    pub fn by_path(&self, file: &Path) -> Option<Concern> {
        let Ok(inside) = file.strip_prefix(self.project) else { return Some(Concern::Outside) };
        let is_hidden = |path: &Path| path.iter().any(|name| name.as_encoded_bytes().starts_with(b"."));
        // A repository of its own does not make a folder such as `.password-store` part of the project.
        let nested = self.repository.and_then(|repository| repository.root.strip_prefix(self.project).ok());
        let is_tracked = self.tracked.contains(file) && !nested.is_some_and(is_hidden);
        let is_new = !is_tracked && file.symlink_metadata().is_ok();
        if self.is_denied(file) {
            Some(Concern::Denied)
        } else if self.filtered.contains(file) {
            Some(Concern::Filtered)
        } else if self.ignored.contains(file) {
            Some(Concern::Ignored)
        } else if is_new && self.unfollowed.contains(file) {
            Some(Concern::Unfollowed)
        } else if self.once_ignored.contains(file) {
            Some(Concern::OnceIgnored)
        } else if is_new && credentials::is_name(inside) {
            Some(Concern::Secret)
        } else if is_new && self.is_shared && is_hidden(inside) {
            Some(Concern::Hidden)
        } else if self.copies.contains(file) || (is_new && self.lies_in_copy_of_git_folder(file)) {
            Some(Concern::Copied)
        } else if self.replaced.contains(file) {
            Some(Concern::Arrived)
        } else if is_new && self.without_rules.contains(file) {
            Some(Concern::RulesMissing)
        } else if self.with_emptied_rules.contains(file) {
            Some(Concern::RulesEmptied)
        } else {
            (is_new && self.is_home).then_some(Concern::Personal)
        }
    }

    /// The weakest sign, which a caller sets aside for a committed file that was edited and then renamed.
    pub fn by_arrival(&self, file: &Path) -> Option<Concern> {
        self.arrived.contains(file).then_some(Concern::Arrived)
    }

    /// It is asked last, so that a file's reason does not depend on when the inventory was taken.
    pub fn by_memory(&self, file: &Path) -> Option<Concern> {
        self.remembered.get(file).copied()
    }

    /// A filtered file is committed through its filter.
    pub fn against_committing(&self, file: &Path, bytes: &[u8]) -> Option<Concern> {
        if self.filtered.contains(file) {
            return None;
        }
        let concern = if self.tracked.contains(file) {
            self.copies
                .contains(file)
                .then_some(Concern::Copied)
                .or(self.replaced.get(file).map(|_| Concern::Arrived))
        } else if self.once_ignored.contains(file) {
            Some(Concern::OnceIgnored)
        } else if self.copies.contains(file) {
            Some(Concern::Copied)
        } else if self.with_emptied_rules.contains(file) {
            Some(Concern::RulesEmptied)
        } else if file.strip_prefix(self.project).is_ok_and(credentials::is_name) {
            Some(Concern::Secret)
        } else if file.strip_prefix(self.project).is_ok_and(credentials::is_personal) {
            Some(Concern::Hidden)
        } else {
            is_archive(bytes).then_some(Concern::Archive).or_else(|| self.by_arrival(file))
        };
        concern.or(self.by_memory(file))
    }

    /// Only what is new counts, since many a repository holds a key for its tests or a password for its examples.
    pub fn by_content(&self, file: &Path, bytes: &[u8]) -> Option<Concern> {
        let inside = file.strip_prefix(self.project).ok()?;
        let has_secret = |text: &str| credentials::is_name(inside) || credentials::is_in(text, inside);
        if self.from_setup.contains(file) && self.repository?.stored("HEAD", file).as_deref() != Some(bytes) {
            return Some(Concern::FromSetup);
        }
        if is_archive(bytes) {
            return (self.committed(file).as_deref() != Some(bytes)).then_some(Concern::Archive);
        }
        let text = as_shown(bytes);
        if !has_secret(&text) {
            return None;
        }
        let committed = as_shown(&self.committed(file).unwrap_or_default());
        (text != committed && has_secret(&credentials::new_lines(&committed, &text)))
            .then_some(Concern::Secret)
    }

    fn committed(&self, file: &Path) -> Option<Vec<u8>> {
        self.repository?.stored(&self.base, file)
    }
}

fn is_template(file: &Path) -> bool {
    file.file_name().is_some_and(|name| credentials::is_example(name.as_ref()))
}

fn is_archive(bytes: &[u8]) -> bool {
    infer::get(bytes).is_some_and(|kind| ARCHIVES.contains(&kind.extension()))
}

/// Each with its blob.
fn files_of((repository, commit): (&Repository, &str)) -> Result<HashMap<PathBuf, String>, Refusal> {
    if commit == "HEAD" && repository.commit(commit)?.is_none() {
        return Ok(HashMap::new());
    }
    let listing = run(&mut repository.git(&["ls-tree", "-r", "-z", commit]))?;
    let file = |entry| {
        let (details, path) = git::split(entry, b'\t')?;
        Some((repository.root.join(path), details.to_str()?.rsplit(' ').next()?.to_owned()))
    };
    Ok(entries(&listing).filter_map(file).collect())
}
