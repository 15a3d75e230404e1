//! Runs git on a repository that an agent may have tampered with. Its settings can name programs, so
//! here git only reads and writes refs, and whatever touches a file's content runs in a [`Shadow`].

mod baseline;
mod shadow;
mod trusted;

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::fmt::Display;
use std::io::{Read, Seek, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::{Duration, SystemTime, UNIX_EPOCH};
use std::{fs, io};

use ignore::gitignore::Gitignore;
use tieline_core::text::harmless_line;
use tieline_core::{Code, Refusal};
use tieline_protocol::Environment;

pub use self::baseline::SQUASH_TRAILER;
pub use self::shadow::{Objects, Shadow};

/// Where git and the user's own settings are. For an agent no other variable is passed on.
const PASSED_ON: &[&str] = &["PATH", "HOME", "XDG_CONFIG_HOME"];
/// The starts of git's own variables that say nothing of one repository, and so are passed on for the person.
const PERSONAL: &[&str] = &[
    "SSH",
    "SSL_",
    "ASKPASS",
    "AUTHOR_",
    "COMMITTER_",
    "LFS_",
    "CONFIG_GLOBAL",
    "CONFIG_SYSTEM",
    "CONFIG_NOSYSTEM",
    "EXEC_PATH",
];
/// An older git ignores `GIT_CONFIG_COUNT`, and would run the repository's hooks.
const OLDEST: Version = (2, 31);
/// It brought `merge-tree --write-tree`, which merges without touching a file.
const OLDEST_TO_MERGE: Version = (2, 38);
/// A command line has a limit.
pub const PATHS_AT_ONCE: usize = 200;

type Version = (u32, u32);

pub struct Repository {
    /// The top of the working tree.
    pub root: PathBuf,
    /// Holds this working tree's HEAD and index.
    pub own: PathBuf,
    /// Holds the objects and branches.
    pub common: PathBuf,
    version: Version,
    variables: Environment,
    overrides: Vec<(OsString, OsString)>,
}

impl Repository {
    /// The one that holds `folder`. Git would follow whatever `.git` says, into any other repository.
    pub fn find(folder: &Path, environment: &Environment) -> Result<Self, Refusal> {
        let mut variables = environment.clone();
        variables.retain(|name, _| PASSED_ON.contains(&name.as_str()));
        Self::open(folder, variables)
    }

    /// The same in an environment that is the person's, with which git can reach their remotes and keys.
    pub fn find_for_person(folder: &Path, environment: &Environment) -> Result<Self, Refusal> {
        let is_personal = |rest: &str| PERSONAL.iter().any(|start| rest.starts_with(start));
        let mut variables = environment.clone();
        variables.retain(|name, _| name.strip_prefix("GIT_").is_none_or(is_personal));
        variables.insert("GIT_TERMINAL_PROMPT".into(), "0".into());
        Self::open(folder, variables)
    }

    fn open(folder: &Path, variables: Environment) -> Result<Self, Refusal> {
        let folder = folder.canonicalize().map_err(|error| crate::launch::unusable(folder, &error))?;
        let Some(root) = folder.ancestors().find(|folder| is_root(folder)).map(Path::to_owned) else {
            let cause = format!("{} is not in a git repository.", shown(&folder));
            return Err(Refusal::new(Code::Git, cause, "Run `git init` there, or choose another project."));
        };
        let version = version_of(&variables)?;
        require(version, OLDEST, "Tieline")?;
        let overrides =
            [("core.hooksPath", "/dev/null"), ("core.fsmonitor", "false"), ("submodule.recurse", "false")];
        let overrides = overrides.map(|(key, value)| (key.into(), value.into())).into();
        let own = root.join(".git");
        let mut repository = Self { root, common: own.clone(), own, version, variables, overrides };
        if repository.own.is_symlink() || !repository.own.is_dir() {
            (repository.own, repository.common) = repository.linked_folders().ok_or_else(|| {
                let cause = format!("{} leads to a repository that is not its own.", shown(&repository.own));
                Refusal::new(Code::Git, cause, "If it was moved, run `git worktree repair` there.")
            })?;
        }
        // Since git 2.54 a setting can define a hook too.
        for (key, _) in repository.settings(r"^hook\..+\.event$")? {
            repository.overrides.push((Path::new(&key).with_extension("enabled").into(), "false".into()));
        }
        Ok(repository)
    }

    /// The top of the main working tree, unless the repository is bare.
    pub fn main_folder(&self) -> Option<&Path> {
        self.common.parent().filter(|_| self.common.ends_with(".git"))
    }

    pub fn main_tree(&self) -> Result<Option<Self>, Refusal> {
        self.main_folder().map(|folder| Self::open(folder, self.variables.clone())).transpose()
    }

    pub fn git(&self, arguments: &[&str]) -> Command {
        self.git_in(&self.own, arguments)
    }

    /// The commit that a name stands for, if any.
    pub fn commit(&self, name: &str) -> Result<Option<String>, Refusal> {
        answer(&mut self.git(&["rev-parse", "--quiet", "--verify", &format!("{name}^{{commit}}")]))
    }

    /// The commit that a branch is at, if there is such a branch.
    pub fn tip(&self, branch: &str) -> Result<Option<String>, Refusal> {
        // No branch has these in its name, and git would take `main~1` for a commit.
        if branch.contains(['~', '^', ':']) || branch.contains("@{") {
            return Ok(None);
        }
        self.commit(&format!("refs/heads/{branch}"))
    }

    /// The full name of the branch that one remote, and only one, has under this name.
    pub fn remote_branch(&self, branch: &str) -> Result<Option<String>, Refusal> {
        let found = line(&mut self.git(&[
            "for-each-ref",
            "--format=%(refname)",
            &format!("refs/remotes/*/{branch}"),
        ]))?;
        Ok((found.lines().count() == 1 && found.ends_with(&format!("/{branch}"))).then_some(found))
    }

    /// The branch that is checked out, if any.
    pub fn branch(&self) -> Result<Option<String>, Refusal> {
        let name = answer(&mut self.git(&["symbolic-ref", "--quiet", "HEAD"]))?;
        Ok(name.and_then(|name| Some(name.strip_prefix("refs/heads/")?.to_owned())))
    }

    /// The last commit or, before the first one, the empty tree.
    pub fn head_or_nothing(&self) -> Result<String, Refusal> {
        let nothing = || line(&mut self.git(&["hash-object", "-t", "tree", "--stdin"]));
        self.commit("HEAD")?.map_or_else(nothing, Ok)
    }

    /// What a commit holds of the file at this absolute path. With `:0` for the commit, what is staged of it.
    pub fn stored(&self, commit: &str, file: &Path) -> Option<Vec<u8>> {
        let name = [commit.as_ref(), file.strip_prefix(&self.root).ok()?.as_os_str()].join(OsStr::new(":"));
        run(self.git(&["cat-file", "blob"]).arg(name)).ok()
    }

    /// To the second, when the file last changed in the history of `commit`.
    pub fn last_commit_time(&self, commit: &str, file: &Path) -> Result<Option<SystemTime>, Refusal> {
        let latest =
            ["--literal-pathspecs", "rev-list", "-1", "--no-commit-header", "--format=%ct", commit, "--"];
        let second = line(self.git(&latest).arg(file))?.parse().ok();
        Ok(second.map(|it| UNIX_EPOCH + Duration::from_secs(it)))
    }

    /// Each working tree's folder, with the branch that is checked out there. A submodule is listed by its git folder.
    pub fn worktrees(&self) -> Result<Vec<(PathBuf, Option<String>)>, Refusal> {
        let listing = run(&mut self.git(&["worktree", "list", "--porcelain", "-z"]))?;
        let mut trees: Vec<(PathBuf, Option<String>)> = Vec::new();
        for (key, value) in entries(&listing).filter_map(|field| split(field, b' ')) {
            if key == "worktree" {
                trees.push((value.into(), None));
            } else if let Some((_, branch)) = trees.last_mut().filter(|_| key == "branch") {
                *branch = value.to_string_lossy().strip_prefix("refs/heads/").map(str::to_owned);
            }
        }
        Ok(trees)
    }

    /// It lacks the objects that it has had no need of.
    pub fn is_partial(&self) -> Result<bool, Refusal> {
        Ok(!self.settings(r"^(remote\..+\.promisor|extensions\.partialclone)$")?.is_empty())
    }

    pub fn check_can_merge(&self) -> Result<(), Refusal> {
        require(self.version, OLDEST_TO_MERGE, "Landing")
    }

    /// Copies this repository, with no checkout, to a folder whose git folder lies elsewhere.
    pub fn clone_to(&self, folder: &Path, git_folder: &Path) -> Result<(), Refusal> {
        let mut git = self.git(&["clone", "--quiet", "--no-checkout", "--separate-git-dir"]);
        git.arg(git_folder).arg("--").arg(&self.common).arg(folder);
        run(git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env("GIT_ALLOW_PROTOCOL", "file")).map(drop)
    }

    fn git_in(&self, git_folder: &Path, arguments: &[&str]) -> Command {
        self.git_with(git_folder, &[], arguments)
    }

    fn git_with(&self, git_folder: &Path, settings: &[(OsString, OsString)], arguments: &[&str]) -> Command {
        let mut git = Command::new("git");
        git.args(arguments).current_dir(&self.root).stdin(Stdio::null()).env_clear().envs(&self.variables);
        git.env("GIT_DIR", git_folder).env("GIT_WORK_TREE", &self.root);
        // A partial clone fetches what it lacks, with a program that its settings name.
        git.env("GIT_ALLOW_PROTOCOL", "");
        git.env("GIT_CONFIG_COUNT", (settings.len() + self.overrides.len()).to_string());
        for (index, (key, value)) in settings.iter().chain(&self.overrides).enumerate() {
            git.env(format!("GIT_CONFIG_KEY_{index}"), key).env(format!("GIT_CONFIG_VALUE_{index}"), value);
        }
        git
    }

    fn settings(&self, keys: &str) -> Result<Vec<(OsString, OsString)>, Refusal> {
        let listing = output(&mut self.git(&["config", "--null", "--get-regexp", keys]))?.stdout;
        Ok(entries(&listing).map(setting).collect())
    }

    /// A linked worktree's or a submodule's folders, provided that they point back here.
    fn linked_folders(&self) -> Option<(PathBuf, PathBuf)> {
        let line = |path: &Path| path.is_file().then(|| fs::read_to_string(path).ok())?;
        let own =
            self.root.join(line(&self.own)?.strip_prefix("gitdir: ")?.trim_end()).canonicalize().ok()?;
        let (tree, common) = match line(&own.join("gitdir")) {
            Some(back) => (own.join(back.trim_end()).parent()?.to_owned(), own.ancestors().nth(2)?),
            None => {
                (own.join(run(&mut self.git_in(&own, &["config", "core.worktree"])).map(text).ok()?), &*own)
            }
        };
        (tree.canonicalize().ok()? == self.root).then(|| (own.clone(), common.to_owned()))
    }
}

/// One entry of `git config --null`.
fn setting(entry: &OsStr) -> (OsString, OsString) {
    let (key, value) = split(entry, b'\n').unwrap_or((entry, "true".as_ref()));
    (key.to_owned(), value.to_owned())
}

fn version_of(variables: &Environment) -> Result<Version, Refusal> {
    let said = line(Command::new("git").arg("version").stdin(Stdio::null()).env_clear().envs(variables))?;
    let mut numbers = said.split([' ', '.']).filter_map(|word| word.parse().ok());
    numbers.next().zip(numbers.next()).ok_or_else(|| failed(format!("`git version` printed `{said}`")))
}

fn require((major, minor): Version, oldest: Version, what: &str) -> Result<(), Refusal> {
    if (major, minor) >= oldest {
        return Ok(());
    }
    let cause =
        format!("{what} needs git {}.{} or newer, and this is git {major}.{minor}.", oldest.0, oldest.1);
    Err(Refusal::new(Code::Git, cause, "Install a newer one."))
}

/// For a commit that is not the person's, or where git does not know who they are.
pub fn sign_as_tieline(git: &mut Command) {
    for role in ["AUTHOR", "COMMITTER"] {
        git.env(format!("GIT_{role}_NAME"), "Tieline").env(format!("GIT_{role}_EMAIL"), "tieline@localhost");
    }
}

pub fn split(entry: &OsStr, at: u8) -> Option<(&OsStr, &OsStr)> {
    let bytes = entry.as_bytes();
    let at = bytes.iter().position(|&byte| byte == at)?;
    Some((OsStr::from_bytes(&bytes[..at]), OsStr::from_bytes(&bytes[at + 1..])))
}

/// The submodules in what `ls-files -z --stage` printed, each with its commit.
pub fn submodules(staged: &[u8]) -> impl Iterator<Item = (&Path, &OsStr)> {
    entries(staged).filter_map(|entry| {
        let (commit, rest) = split(OsStr::from_bytes(entry.as_bytes().strip_prefix(b"160000 ")?), b' ')?;
        Some((Path::new(split(rest, b'\t')?.1), commit))
    })
}

/// A repository that has lost some of its files is still one, and git then refuses it. An empty `.git` is none.
pub fn is_root(folder: &Path) -> bool {
    let git = folder.join(".git");
    git.is_file() || ["HEAD", "objects", "refs", "info"].iter().any(|name| git.join(name).exists())
}

/// Standard input for a command that takes `-z --stdin`. From a pipe, git could wait for its output to be read.
pub fn listed(paths: impl IntoIterator<Item: AsRef<OsStr>>) -> Result<fs::File, Refusal> {
    input(&listing(paths))
}

/// The opposite of [`entries`].
pub fn listing(paths: impl IntoIterator<Item: AsRef<OsStr>>) -> Vec<u8> {
    paths.into_iter().flat_map(|path| [path.as_ref().as_bytes(), b"\0"].concat()).collect()
}

/// Whether these rules ignore the file at this absolute path.
pub fn covers(rules: &Gitignore, file: &Path) -> bool {
    let inside = file.strip_prefix(rules.path());
    inside.is_ok_and(|inside| rules.matched_path_or_any_parents(inside, false).is_ignore())
}

pub fn input(bytes: &[u8]) -> Result<fs::File, Refusal> {
    let write = || {
        let mut file = tempfile::tempfile_in(crate::home::TEMP)?;
        file.write_all(bytes)?;
        file.rewind().map(|()| file)
    };
    write().map_err(failed)
}

/// What git printed, or else its complaint.
pub fn run(git: &mut Command) -> Result<Vec<u8>, Refusal> {
    checked(output(git)?)
}

pub fn line(git: &mut Command) -> Result<String, Refusal> {
    run(git).map(text)
}

/// The paths that a command with `-z` prints.
pub fn paths(git: &mut Command) -> Result<BTreeSet<PathBuf>, Refusal> {
    Ok(entries(&run(git)?).map(PathBuf::from).collect())
}

/// What git printed, unless that is more than `limit` bytes.
pub fn run_within(git: &mut Command, limit: u64) -> Result<Option<Vec<u8>>, Refusal> {
    let mut run = || {
        // To a file, since a second pipe could fill while the first is read.
        let mut complaints = tempfile::tempfile_in(crate::home::TEMP)?;
        let mut running = git.stderr(complaints.try_clone()?).stdout(Stdio::piped()).spawn()?;
        let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
        let read = running.stdout.take().expect("it is piped").take(limit + 1).read_to_end(&mut stdout);
        let status = running.wait()?;
        read.and(complaints.rewind()).and_then(|()| complaints.read_to_end(&mut stderr))?;
        io::Result::Ok(Output { status, stdout, stderr })
    };
    let output = run().map_err(failed)?;
    if output.stdout.len() as u64 > limit { Ok(None) } else { checked(output).map(Some) }
}

/// For the commands that say "there is none" with status 1.
pub fn answer(git: &mut Command) -> Result<Option<String>, Refusal> {
    let output = output(git)?;
    if output.status.code() == Some(1) { Ok(None) } else { checked(output).map(text).map(Some) }
}

pub fn checked(output: Output) -> Result<Vec<u8>, Refusal> {
    if output.status.success() { Ok(output.stdout) } else { Err(failed(text(output.stderr))) }
}

/// The paths in a listing that git made with `-z`.
pub fn entries(listing: &[u8]) -> impl Iterator<Item = &OsStr> {
    listing.split(|&byte| byte == 0).filter(|entry| !entry.is_empty()).map(OsStr::from_bytes)
}

pub fn text(printed: Vec<u8>) -> String {
    String::from_utf8_lossy(&printed).trim_end().to_owned()
}

pub fn shown(path: impl AsRef<Path>) -> String {
    harmless_line(&path.as_ref().to_string_lossy())
}

pub fn failed(why: impl Display) -> Refusal {
    let cause = format!(
        "Git failed: {}.",
        harmless_line(why.to_string().split_whitespace().collect::<Vec<_>>().join(" ").trim_end_matches('.'))
    );
    Refusal::new(Code::Git, cause, "Mend that and try again.")
}

pub fn output(git: &mut Command) -> Result<Output, Refusal> {
    git.output().map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => Refusal::new(Code::Git, "Git was not found.", "Install git."),
        _ => failed(error),
    })
}
