//! Tells the files that may leave an agent unasked from those that the person should see first.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use tieline_agents::{ReadRule, as_shown, read_text};
use tieline_core::Refusal;

use super::lost_rules::Lost;
use super::{arrivals, duplicates, lost_rules, moves, originals};
use crate::git::{self, Repository, covers, entries, run};
use crate::provenance::former_rules;
use crate::{credentials, worktree};

/// As `infer` names them. Its own list of archives also has documents and fonts.
const ARCHIVES: &[&str] = &["7z", "bz2", "cpio", "gz", "lz", "rar", "tar", "xz", "Z", "sqlite", "zip", "zst"];

/// Each completes "the file …".
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub(crate) enum Concern {
    #[strum(to_string = "lies outside the project")]
    Outside,
    #[strum(to_string = "the agent's own rules keep from it")]
    Denied,
    #[strum(to_string = "git stores through a filter, such as encryption or LFS")]
    Filtered,
    #[strum(to_string = "git ignores")]
    Ignored,
    #[strum(to_string = "git does not follow any more")]
    Unfollowed,
    #[strum(to_string = "git ignored under an earlier rule")]
    OnceIgnored,
    #[strum(to_string = "seems to be a private file, copied or moved")]
    Copied,
    #[strum(to_string = "seems to have been copied or moved here, perhaps from a private place")]
    Arrived,
    #[strum(
        to_string = "is new, while git's index, its core.excludesFile or another file of its rules is missing or damaged"
    )]
    RulesMissing,
    #[strum(to_string = "git may have ignored, until a file of its rules or settings was emptied")]
    RulesEmptied,
    #[strum(to_string = "is hidden and not committed")]
    Hidden,
    #[strum(to_string = "lies in the home folder and is not committed")]
    Personal,
    #[strum(to_string = "looks like a secret")]
    Secret,
    #[strum(to_string = "is an archive or a database, and may hold anything")]
    Archive,
    #[strum(to_string = "takes the place of one that is left out")]
    Moved,
    #[strum(to_string = "is a repository of its own")]
    Repository,
    #[strum(to_string = "is a hard link")]
    HardLink,
    #[strum(to_string = "is too large")]
    Large,
}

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
    filtered: HashSet<PathBuf>,
    /// New files whose rules have been lost.
    without_rules: HashSet<PathBuf>,
    with_emptied_rules: HashSet<PathBuf>,
    is_home: bool,
    is_shared: bool,
}

impl<'a> Screening<'a> {
    pub fn new(
        project: &'a Path,
        commit: Option<(&'a Repository, &str)>,
        files: &[PathBuf],
        purpose: Purpose,
    ) -> Result<Self, Refusal> {
        let (rules, is_shared) = match purpose {
            Purpose::Sharing(rules) => (rules, true),
            Purpose::Committing => (&[][..], false),
        };
        let home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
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
            filtered: HashSet::new(),
            without_rules: HashSet::new(),
            with_emptied_rules: HashSet::new(),
            is_shared,
            is_home: home.is_some_and(|home| home.starts_with(project)),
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
            let given = worktree::copied_into(repository)?;
            screening.ask_git(repository, &asked, &given)?;
            screening.trace(repository, &new, &originals)?;
            screening.find_copies(repository, &blobs, files, &new, &given)?;
        }
        for (file, original) in originals {
            if screening.is_private(&original) {
                screening.copies.insert(file.to_owned());
            }
        }
        Ok(screening)
    }

    /// `git rm --cached`, `--skip-worktree` and `--assume-unchanged` are how people make a committed file private.
    fn read_index(&mut self, repository: &Repository, files: &[PathBuf]) -> Result<(), Refusal> {
        let followed = index_of(repository)?;
        if !self.tracked.is_empty() && !repository.own.join("index").exists() {
            self.without_rules.extend(files.iter().cloned());
        }
        for file in files.iter().filter(|file| file.symlink_metadata().is_ok()) {
            if followed.get(file) != Some(&true) && self.tracked.remove(file) {
                self.unfollowed.insert(file.clone());
            }
        }
        self.unfollowed
            .extend(followed.into_iter().filter(|(_, is_followed)| !is_followed).map(|(file, _)| file));
        Ok(())
    }

    /// Finds the new files that today's rules miss, since the file or its rule has been moved, copied or damaged.
    fn trace(
        &mut self,
        repository: &Repository,
        new: &[&Path],
        originals: &[(&Path, PathBuf)],
    ) -> Result<(), Refusal> {
        let paths =
            new.iter().map(|&file| (file, file)).chain(originals.iter().map(|(file, it)| (*file, &**it)));
        for (file, path) in former_rules::covered(repository, &self.base, &Vec::from_iter(paths))? {
            let found = if file == path { &mut self.once_ignored } else { &mut self.copies };
            found.insert(file.to_owned());
        }
        let committed = |file: &Path| self.tracked.contains(file).then(|| self.committed(file));
        match lost_rules::find(repository, new, committed)? {
            Lost::Unknown => self.without_rules.extend(new.iter().copied().map(Into::into)),
            Lost::Emptied(files) => self.with_emptied_rules.extend(files.into_iter().map(Into::into)),
        }
        Ok(())
    }

    /// `blobs` has those of the committed files, and `given` the files that were copied into a worktree.
    fn find_copies(
        &mut self,
        repository: &Repository,
        blobs: &HashMap<PathBuf, String>,
        files: &[PathBuf],
        new: &[&Path],
        given: &BTreeSet<PathBuf>,
    ) -> Result<(), Refusal> {
        // In a home folder every new file waits anyway, and the search would be long.
        if self.is_home {
            return Ok(());
        }
        let others = git::paths(&mut repository.git(&["ls-files", "-z", "--others", "--exclude-standard"]))?;
        let others: Vec<PathBuf> = others.iter().map(|it| repository.root.join(it)).collect();
        let uncommitted = BTreeSet::from_iter(others.iter().map(PathBuf::as_path).chain(new.iter().copied()));
        let arrived = arrivals::find(repository, blobs, &Vec::from_iter(uncommitted))?;
        self.arrived = arrived.into_iter().map(Into::into).collect();

        let (gone, denied): (Vec<_>, Vec<_>) =
            blobs.iter().filter(|(file, _)| self.is_denied(file)).partition(|(file, _)| !file.exists());
        let gone = gone.into_iter().map(|(_, blob)| blob.as_str()).collect();
        let renamed = arrivals::with_blob_among(repository, new, &gone)?;

        let others = others.into_iter().filter(|it| self.is_private(it) || self.arrived.contains(it));
        let denied = denied.into_iter().map(|(file, _)| file);
        // A worktree's copy may have been renamed, but its original is still in the main tree.
        let originals = given.iter().filter_map(|path| Some(repository.main_folder()?.join(path)));
        let private = denied.chain(&self.unfollowed).cloned().chain(others).chain(originals);
        let may_differ: Vec<&Path> =
            new.iter().copied().filter(|file| !self.is_welcome_example(file)).collect();
        let mut found = duplicates::find(repository, files, &may_differ, private)?;
        // A private file may have been made from a committed template.
        found.retain(|file| !self.tracked.contains(file) || self.committed(file) != std::fs::read(file).ok());
        self.copies.extend(found.into_iter().chain(renamed.into_iter().map(Into::into)));
        Ok(())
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
        !self.is_shared && file.file_name().is_some_and(|name| credentials::is_example(name.as_ref()))
    }

    fn lies_in_copy_of_git_folder(&self, file: &Path) -> bool {
        let mut folders = file.ancestors().skip(1).take_while(|folder| folder.starts_with(self.project));
        folders.any(|folder| folder.join("HEAD").is_file() && folder.join("objects").is_dir())
    }

    fn is_denied(&self, file: &Path) -> bool {
        self.denied.iter().any(|rules| covers(rules, file))
    }

    /// The rules hold where git does not read them: with no repository, or above the file's own.
    fn read_rules_outside_git(&mut self, files: &[PathBuf]) {
        if self.repository.is_none() {
            let personal = GitignoreBuilder::new(self.project).build_global().0;
            self.ignored.extend(files.iter().filter(|file| covers(&personal, file)).cloned());
        }
        let mut by_folder = HashMap::new();
        for file in files {
            let place = self.repository.map_or(file, |repository| &repository.root);
            for folder in place.ancestors().skip(1).take_while(|it| it.starts_with(self.project)) {
                let rules = || (Gitignore::new(folder.join(".gitignore")).0, filters_in(folder));
                let (ignored, filtered) = by_folder.entry(folder).or_insert_with(rules);
                if covers(ignored, file) {
                    self.ignored.insert(file.clone());
                }
                if covers(filtered, file) {
                    self.filtered.insert(file.clone());
                }
            }
        }
    }

    fn ask_git(
        &mut self,
        repository: &Repository,
        files: &[PathBuf],
        given: &BTreeSet<PathBuf>,
    ) -> Result<(), Refusal> {
        let absolute = |path: &OsStr| repository.root.join(path);
        let inside: Vec<&OsStr> =
            files.iter().flat_map(|it| it.strip_prefix(&repository.root)).map(Path::as_os_str).collect();
        // The dot keeps a name that begins with a colon from being read as a pattern.
        let dotted: Vec<PathBuf> = inside.iter().map(|path| Path::new(".").join(path)).collect();
        let dotted: Vec<&OsStr> = dotted.iter().map(|path| path.as_os_str()).collect();
        let mut git = repository.git(&["check-ignore", "--no-index", "-z", "--stdin"]);
        let ignored = git::output(git.stdin(git::listed(&dotted)?))?;
        let mut ignored: HashSet<PathBuf> = entries(&ignored.stdout).map(absolute).collect();
        // A worktree may lack the rule for which a file was copied into it.
        ignored.extend(given.iter().map(|path| repository.root.join(path)));
        self.ignored.extend(ignored.difference(&self.tracked).cloned());
        // The agent may have edited the attributes, so those of the index count too.
        for source in [None, Some("--cached")] {
            let mut git = repository.git(&["check-attr", "-z", "--stdin"]);
            let listing = run(git.args(source).arg("filter").stdin(git::listed(&inside)?))?;
            let fields: Vec<&OsStr> = entries(&listing).collect();
            let filtered = fields.chunks_exact(3).filter(|it| it[2] != "unspecified" && it[2] != "unset");
            self.filtered.extend(filtered.map(|it| absolute(it[0])));
        }
        Ok(())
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

    /// For a new file. A filtered one is committed through its filter.
    pub fn against_committing(&self, file: &Path, bytes: &[u8]) -> Option<Concern> {
        if self.filtered.contains(file) {
            None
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
        }
    }

    /// Only what is new counts, since many a repository holds a key for its tests or a password for its examples.
    pub fn by_content(&self, file: &Path, bytes: &[u8]) -> Option<Concern> {
        let inside = file.strip_prefix(self.project).ok()?;
        let has_secret = |text: &str| credentials::is_name(inside) || credentials::is_in(text, inside);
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
        committed(self.repository?, &self.base, file)
    }
}

fn is_archive(bytes: &[u8]) -> bool {
    infer::get(bytes).is_some_and(|kind| ARCHIVES.contains(&kind.extension()))
}

pub(super) fn committed(repository: &Repository, commit: &str, file: &Path) -> Option<Vec<u8>> {
    let name = [commit.as_ref(), file.strip_prefix(&repository.root).ok()?.as_os_str()].join(OsStr::new(":"));
    run(repository.git(&["cat-file", "blob"]).arg(name)).ok()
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

/// Each file in the index, and whether git follows its changes.
fn index_of(repository: &Repository) -> Result<HashMap<PathBuf, bool>, Refusal> {
    let listing = run(&mut repository.git(&["ls-files", "-z", "-v"]))?;
    let tagged = entries(&listing).filter_map(|entry| git::split(entry, b' '));
    // The tag of an unmerged file is M. That of a skipped one is S, and that of an assumed one is in lower case.
    Ok(tagged.map(|(tag, path)| (repository.root.join(path), tag == "H" || tag == "M")).collect())
}

/// The patterns to which the folder's `.gitattributes` gives a filter.
fn filters_in(folder: &Path) -> Gitignore {
    let mut patterns = GitignoreBuilder::new(folder);
    for line in read_text(&folder.join(".gitattributes")).unwrap_or_default().lines() {
        let mut words = line.split_whitespace();
        if let Some(pattern) = words.next()
            && words.any(|word| word.starts_with("filter="))
        {
            patterns.add_line(None, pattern).ok();
        }
    }
    patterns.build().unwrap_or_else(|_| Gitignore::empty())
}

/// A rule that cannot be read is its agent's to complain about.
fn matchers(rules: &[ReadRule]) -> Vec<Gitignore> {
    let mut builders = BTreeMap::new();
    for ReadRule { folder, pattern } in rules {
        let real = || folder.canonicalize().unwrap_or_else(|_| folder.clone());
        builders.entry(folder).or_insert_with(|| GitignoreBuilder::new(real())).add_line(None, pattern).ok();
    }
    builders.values().flat_map(GitignoreBuilder::build).collect()
}
