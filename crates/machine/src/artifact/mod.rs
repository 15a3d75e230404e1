//! Reads what is to be shared. This runs in the caller's process under a pre-approved verb, so it
//! trusts neither its environment nor the repository.

mod arrivals;
mod concern;
mod diff;
mod duplicates;
mod inventory;
mod lost_rules;
mod moves;
mod originals;
mod private_files;
mod screening;
mod source_code;

use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use rustix::fs::{Mode, OFlags};
use tieline_agents::ReadRule;
use tieline_core::{ARTIFACT_LIMIT, Code, Refusal};
use tieline_protocol::{Baseline, Environment};

use self::concern::Concern;
pub use self::diff::read_diff;
pub use self::inventory::Inventory;
pub(crate) use self::inventory::Schedule;
pub(crate) use self::screening::{Purpose, Screening};
use crate::git::{self, Repository, Shadow, shown};
use crate::home::TEMP;

/// Where systems install git. The caller's `PATH` could lead to any program.
const SYSTEM_PATH: &str = "/usr/bin:/bin:/usr/local/bin:/opt/homebrew/bin:/run/current-system/sw/bin";
const READ: OFlags = OFlags::RDONLY.union(OFlags::NONBLOCK).union(OFlags::NOCTTY).union(OFlags::CLOEXEC);
/// Passing through a folder needs no right to list it.
#[cfg(target_os = "linux")]
const PASS: OFlags = OFlags::PATH.union(OFlags::DIRECTORY).union(OFlags::CLOEXEC);
#[cfg(not(target_os = "linux"))]
const PASS: OFlags = OFlags::RDONLY.union(OFlags::DIRECTORY).union(OFlags::CLOEXEC);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Content {
    pub name: String,
    pub bytes: Vec<u8>,
    /// Why the person should approve it, as a sentence.
    pub concern: Option<String>,
    /// The changed files that a diff does not hold, each with the reason.
    pub left_out: Vec<String>,
}

/// The agent for which a file is read.
#[derive(Default)]
pub struct Reader {
    pub project: PathBuf,
    /// Its own rules on what it may not read.
    pub rules: Vec<ReadRule>,
    /// What it has committed since then is as new as its edits.
    pub baseline: Baseline,
    pub inventory: Inventory,
}

/// The system's own, whatever `TMPDIR` says: an agent could set that to any folder.
fn temp_folders() -> Vec<PathBuf> {
    let mut folders = vec![PathBuf::from(TEMP)];
    if cfg!(target_os = "macos") {
        let asked = Command::new("/usr/bin/getconf").arg("DARWIN_USER_TEMP_DIR").env_clear().output();
        let answer = asked.ok().filter(|output| output.status.success());
        folders.extend(answer.map(|output| git::text(output.stdout).into()));
    }
    folders
}

/// A regular file. For an agent, only one that lies in its project or the temp folder and nowhere else.
pub fn read_file(path: &Path, agent: Option<&Reader>) -> Result<Content, Refusal> {
    let unreadable = |error: io::Error| {
        Refusal::new(Code::Io, format!("{} cannot be read: {error}.", shown(path)), "Check the path.")
    };
    let real = path.canonicalize().map_err(unreadable)?;
    let holds_it = |folder: &PathBuf| folder.canonicalize().is_ok_and(|folder| real.starts_with(folder));
    if agent.is_some_and(|agent| !holds_it(&agent.project) && !temp_folders().iter().any(holds_it)) {
        let cause = format!("{} is outside your project and the temp folder.", shown(path));
        return Err(Refusal::new(Code::OutsideProject, cause, "Ask the person to share it."));
    }
    let check = |metadata: Metadata| {
        if !metadata.is_file() {
            let cause = format!("{} is not a regular file.", shown(path));
            return Err(Refusal::new(Code::Usage, cause, "Share one file. Pack a folder into an archive."));
        }
        if agent.is_some() && metadata.nlink() > 1 {
            let cause = format!("{} is a hard link, perhaps to a file outside your project.", shown(path));
            return Err(Refusal::new(Code::OutsideProject, cause, "Use a copy of it."));
        }
        check_size(&shown(path), metadata.len())
    };
    // Before, since opening a device can act on it, and after, since it may have been swapped.
    check(real.symlink_metadata().map_err(unreadable)?)?;
    let file = open_without_links(&real).map_err(unreadable)?;
    check(file.metadata().map_err(unreadable)?)?;
    let bytes = read_past_limit(file).map_err(unreadable)?;
    check_size(&shown(path), bytes.len() as u64)?;
    let concern = agent.map(|agent| concern_over(&real, &bytes, agent)).transpose()?.flatten();
    Ok(Content { name: shown(path.file_name().unwrap_or_default()), bytes, concern, left_out: Vec::new() })
}

fn concern_over(
    file: &Path,
    bytes: &[u8],
    Reader { project, rules, baseline, inventory }: &Reader,
) -> Result<Option<String>, Refusal> {
    let project = project.canonicalize().map_err(|error| crate::launch::unusable(project, &error))?;
    let folder = file.with_file_name("");
    let roots = folder.ancestors().filter(|it| folder.starts_with(&project) && git::is_root(it));
    // A stray `git init` must not put a file out of reach of the rules of the project's own repository.
    let own = project.ancestors().find(|it| git::is_root(it));
    let mut roots = roots.filter(|root| root.starts_with(&project) || Some(*root) == own);
    let files = [file.to_owned()];
    let repository = roots.next().map(find_repository).transpose()?;
    let base = match repository.as_ref().filter(|it| baseline.start.is_some() && Some(&*it.root) == own) {
        Some(it) => Shadow::new(it, Path::new(TEMP), it.commit("HEAD")?.as_deref())?.since(baseline)?,
        None => "HEAD".to_owned(),
    };
    let screening = Screening::new(
        &project,
        repository.as_ref().map(|it| (it, &*base)),
        &files,
        Purpose::Sharing(rules),
        inventory,
    )?;
    let mut concern = screening
        .by_path(file)
        .or_else(|| screening.by_content(file, bytes))
        .or_else(|| screening.by_arrival(file));
    for root in roots {
        let outer = find_repository(root)?;
        let found = Screening::new(
            &project,
            Some((&outer, "HEAD")),
            &files,
            Purpose::Sharing(rules),
            &Inventory::default(),
        )?
        .by_path(file);
        // To an outer repository every file is new, so only its rules count.
        let is_by_rule = |it: &Concern| {
            matches!(it, Concern::Ignored | Concern::OnceIgnored | Concern::Unfollowed | Concern::Filtered)
        };
        concern = concern.or(found.filter(is_by_rule));
    }
    Ok(concern
        .or(screening.by_memory(file))
        .map(|concern| format!("It holds {}, which {concern}.", shown(file))))
}

/// What HEAD holds of a file of rules and, for a worktree's, what the main tree does.
pub fn other_versions(file: &Path) -> Option<Vec<Vec<u8>>> {
    let folder = file.parent()?.canonicalize().ok().filter(|it| it.ancestors().any(git::is_root))?;
    let (repository, file) = (find_repository(&folder).ok()?, folder.join(file.file_name()?));
    let in_main = repository.main_folder().filter(|main| *main != repository.root);
    let in_main = in_main.and_then(|main| Some(main.join(file.strip_prefix(&repository.root).ok()?)));
    let in_main = in_main.filter(|it| it.is_file()).and_then(|it| std::fs::read(it).ok());
    Some(repository.stored("HEAD", &file).into_iter().chain(in_main).collect())
}

fn find_repository(folder: &Path) -> Result<Repository, Refusal> {
    repository_with(folder, tieline_protocol::environment::current())
}

fn repository_with(folder: &Path, mut environment: Environment) -> Result<Repository, Refusal> {
    environment.insert("PATH".into(), SYSTEM_PATH.into());
    let repository = Repository::find(folder, &environment)?;
    // This fails for a damaged branch, which would otherwise pass for one with no commit and no rules.
    repository.branch()?;
    Ok(repository)
}

fn check_size(what: &str, size: u64) -> Result<(), Refusal> {
    if size > ARTIFACT_LIMIT { Err(too_large(what)) } else { Ok(()) }
}

fn too_large(what: &str) -> Refusal {
    let cause = format!("{what} is larger than {} MiB.", ARTIFACT_LIMIT >> 20);
    Refusal::new(Code::TooLarge, cause, "Share a smaller part.")
}

fn read_past_limit(source: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(ARTIFACT_LIMIT + 1).read_to_end(&mut bytes).map(|_| bytes)
}

/// Step by step, so that a link put anywhere in the path since it was judged makes this fail.
fn open_without_links(real: &Path) -> io::Result<File> {
    let mut names = real.iter().peekable();
    let mut opened = rustix::fs::open("/", PASS, Mode::empty())?;
    while let Some(name) = names.next() {
        let flags = if names.peek().is_some() { PASS } else { READ };
        opened = rustix::fs::openat(opened, name, flags | OFlags::NOFOLLOW, Mode::empty())?;
    }
    Ok(opened.into())
}
