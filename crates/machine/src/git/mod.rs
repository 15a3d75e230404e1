//! Runs git on a repository that an agent may have tampered with. Its settings can name programs, so
//! here git only reads and writes refs, and whatever touches a file's content runs in a [`Shadow`].

mod shadow;

use std::ffi::{OsStr, OsString};
use std::fmt::Display;
use std::io::{Seek, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::{fs, io};

use tieline_core::text::harmless_line;
use tieline_core::{Code, Refusal};
use tieline_protocol::Environment;

pub use self::shadow::Shadow;

/// Where git and the user's own settings are. No `GIT_*` variable is passed on.
const PASSED_ON: &[&str] = &["PATH", "HOME", "XDG_CONFIG_HOME"];

pub struct Repository {
    /// The top of the working tree.
    pub root: PathBuf,
    /// Holds this working tree's HEAD and index.
    pub own: PathBuf,
    /// Holds the objects and branches.
    pub common: PathBuf,
    variables: Environment,
    overrides: Vec<(OsString, OsString)>,
}

impl Repository {
    /// The one that holds `folder`. Git would follow whatever `.git` says, into any other repository.
    pub fn find(folder: &Path, environment: &Environment) -> Result<Self, Refusal> {
        let folder = folder.canonicalize().map_err(|error| crate::launch::unusable(folder, &error))?;
        let Some(root) = folder.ancestors().find(|folder| is_root(folder)).map(Path::to_owned) else {
            let cause = format!("{} is not in a git repository.", shown(&folder));
            return Err(Refusal::new(Code::Git, cause, "Run `git init` there, or choose another project."));
        };
        let mut variables = environment.clone();
        variables.retain(|name, _| PASSED_ON.contains(&name.as_str()));
        let overrides =
            [("core.hooksPath", "/dev/null"), ("core.fsmonitor", "false"), ("submodule.recurse", "false")];
        let overrides = overrides.map(|(key, value)| (key.into(), value.into())).into();
        let own = root.join(".git");
        let mut repository = Self { root, common: own.clone(), own, variables, overrides };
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

    pub fn git(&self, arguments: &[&str]) -> Command {
        self.git_in(&self.own, arguments)
    }

    /// The commit that a name stands for, if any.
    pub fn commit(&self, name: &str) -> Result<Option<String>, Refusal> {
        answer(&mut self.git(&["rev-parse", "--quiet", "--verify", &format!("{name}^{{commit}}")]))
    }

    fn git_in(&self, git_folder: &Path, arguments: &[&str]) -> Command {
        let mut git = Command::new("git");
        git.args(arguments).current_dir(&self.root).stdin(Stdio::null()).env_clear().envs(&self.variables);
        git.env("GIT_DIR", git_folder).env("GIT_WORK_TREE", &self.root);
        // A partial clone fetches what it lacks, with a program that its settings name.
        git.env("GIT_ALLOW_PROTOCOL", "").env("GIT_CONFIG_COUNT", self.overrides.len().to_string());
        for (index, (key, value)) in self.overrides.iter().enumerate() {
            git.env(format!("GIT_CONFIG_KEY_{index}"), key).env(format!("GIT_CONFIG_VALUE_{index}"), value);
        }
        git
    }

    fn settings(&self, keys: &str) -> Result<Vec<(OsString, OsString)>, Refusal> {
        let listing = output(&mut self.git(&["config", "--null", "--get-regexp", keys]))?.stdout;
        let setting = |entry: &OsStr| {
            let mut parts = entry.as_bytes().splitn(2, |&byte| byte == b'\n').map(OsStr::from_bytes);
            Some((parts.next()?.to_owned(), parts.next().unwrap_or("true".as_ref()).to_owned()))
        };
        Ok(entries(&listing).filter_map(setting).collect())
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

pub fn is_root(folder: &Path) -> bool {
    folder.join(".git/HEAD").exists() || folder.join(".git").is_file()
}

/// Standard input for a command that takes `-z --stdin`. From a pipe, git could wait for its output to be read.
pub fn listed(paths: &[&OsStr]) -> Result<fs::File, Refusal> {
    let write = || {
        let mut file = tempfile::tempfile_in(crate::home::TEMP)?;
        file.write_all(paths.join(OsStr::new("\0")).as_bytes())?;
        file.rewind().map(|()| file)
    };
    write().map_err(failed)
}

/// What git printed, or else its complaint.
pub fn run(git: &mut Command) -> Result<Vec<u8>, Refusal> {
    checked(output(git)?)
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
    let cause = format!("Git failed: {}.", harmless_line(why.to_string().trim_end_matches('.')));
    Refusal::new(Code::Git, cause, "Mend that and try again.")
}

pub fn output(git: &mut Command) -> Result<Output, Refusal> {
    git.output().map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => Refusal::new(Code::Git, "Git was not found.", "Install git."),
        _ => failed(error),
    })
}
