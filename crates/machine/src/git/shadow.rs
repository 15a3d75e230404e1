//! A throwaway git folder that borrows a repository's objects and working tree. It has a copy of the
//! index and none of the repository's settings that name a program, so nothing planted can run.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;
use tieline_core::{Code, Refusal};

use super::trusted::Trusted;
use super::{Repository, failed, line, shown};

/// The settings that decide whether a file counts as changed.
const CARRIED_OVER: &str =
    r"^core\.(autocrlf|eol|excludesfile|filemode|ignorecase|precomposeunicode|symlinks)$";
/// It has no refs, so a clean-up would take every object for garbage. Nor may an index keep a part of itself here.
const FIXED: [(&str, &str); 6] = [
    ("gc.auto", "0"),
    ("maintenance.auto", "false"),
    ("fetch.writeCommitGraph", "false"),
    ("core.splitIndex", "false"),
    ("core.logAllRefUpdates", "false"),
    // By default git leaves loose objects unsynced, and a landed worktree may be removed at once.
    ("core.fsync", "committed"),
];
/// Git runs no program that an address of these names.
const PROTOCOLS: &str = "file:git:http:https:ssh";

pub struct Shadow<'a> {
    pub repository: &'a Repository,
    folder: TempDir,
    settings: Vec<(OsString, OsString)>,
    protocols: &'static str,
    withheld_filters: BTreeSet<String>,
}

/// What becomes of the objects that git writes in a shadow.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Objects {
    Dropped,
    Kept,
}

impl<'a> Shadow<'a> {
    /// One that runs no filter and fetches nothing. It is made under `parent`, with HEAD at `commit`, or unborn.
    pub fn new(repository: &'a Repository, parent: &Path, commit: Option<&str>) -> Result<Self, Refusal> {
        Self::with(repository, parent, commit, repository.settings(CARRIED_OVER)?, Objects::Dropped)
    }

    /// One with the person's own filters, name and remotes. No sandboxed agent may be able to write to `parent`.
    pub fn for_person(
        repository: &'a Repository,
        parent: &Path,
        commit: Option<&str>,
        objects: Objects,
    ) -> Result<Self, Refusal> {
        let Trusted { settings, withheld_filters } = Trusted::read(repository)?;
        let shadow = Self::with(repository, parent, commit, settings, objects)?;
        shadow.lend_stores().map_err(failed)?;
        Ok(Self { protocols: PROTOCOLS, withheld_filters, ..shadow })
    }

    fn with(
        repository: &'a Repository,
        parent: &Path,
        commit: Option<&str>,
        mut settings: Vec<(OsString, OsString)>,
        objects: Objects,
    ) -> Result<Self, Refusal> {
        let hash = line(&mut repository.git(&["rev-parse", "--show-object-format"]))?;
        check_index(repository)?;
        let folder = tempfile::Builder::new().prefix(".tieline-git-").tempdir_in(parent).map_err(failed)?;
        settings.extend(FIXED.map(|(key, value)| (key.into(), value.into())));
        let shadow = Self { repository, folder, settings, protocols: "", withheld_filters: BTreeSet::new() };
        shadow.furnish(&hash, commit, objects).map_err(failed)?;
        Ok(shadow)
    }

    pub fn git(&self, arguments: &[&str]) -> Command {
        let mut git = self.repository.git_with(self.folder.path(), &self.settings, arguments);
        git.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
        git.env("GIT_ALLOW_PROTOCOL", self.protocols);
        git
    }

    /// The same on the working tree's own index, and not the copy.
    pub fn git_on_real_index(&self, arguments: &[&str]) -> Command {
        let mut git = self.git(arguments);
        git.env("GIT_INDEX_FILE", self.repository.own.join("index"));
        git
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// The filters that only the repository's own settings define, and that do not run here.
    pub fn withheld_filters(&self) -> &BTreeSet<String> {
        &self.withheld_filters
    }

    fn furnish(&self, hash: &str, commit: Option<&str>, objects: Objects) -> io::Result<()> {
        let Repository { own, common, .. } = self.repository;
        for folder in ["refs", "info"] {
            fs::create_dir(self.path(folder))?;
        }
        let extensions = format!("[extensions]\nobjectformat = {hash}\npreciousobjects = true\n");
        fs::write(self.path("config"), format!("[core]\nrepositoryformatversion = 1\n{extensions}"))?;
        fs::write(self.path("HEAD"), commit.unwrap_or("ref: refs/heads/unborn"))?;
        if objects == Objects::Kept {
            symlink(common.join("objects"), self.path("objects"))?;
        } else {
            fs::create_dir_all(self.path("objects/info"))?;
            symlink(common.join("objects"), self.path("borrowed"))?;
            fs::write(self.path("objects/info/alternates"), "../borrowed")?;
        }
        for name in ["info/exclude", "shallow"] {
            symlink(common.join(name), self.path(name))?;
        }
        for entry in fs::read_dir(own)? {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().into_owned();
            if (name == "index" || name.starts_with("sharedindex.")) && entry.file_type()?.is_file() {
                let mut original = File::open(entry.path())?;
                let mut copy = File::create(self.path(&name))?;
                io::copy(&mut original, &mut copy)?;
                // Git looks again at a file that is as new as the index.
                copy.set_modified(original.metadata()?.modified()?)?;
            }
        }
        Ok(())
    }

    /// Lets the filters find their files and keys, and a checkout its patterns.
    fn lend_stores(&self) -> io::Result<()> {
        let Repository { own, common, .. } = self.repository;
        // Else LFS would store a file here, and a commit would point to what is then deleted.
        if self.settings.iter().any(|(key, _)| key == "filter.lfs.process" || key == "filter.lfs.clean") {
            fs::create_dir_all(common.join("lfs"))?;
        }
        for name in ["lfs", "git-crypt", "info/attributes"] {
            symlink(common.join(name), self.path(name))?;
        }
        symlink(own.join("info/sparse-checkout"), self.path("info/sparse-checkout"))
    }
}

/// Git would complain of the copy, at a path that means nothing to the person.
fn check_index(repository: &Repository) -> Result<(), Refusal> {
    let index = repository.own.join("index");
    let mut start = Vec::new();
    if !index.is_file()
        || File::open(&index).and_then(|it| it.take(4).read_to_end(&mut start)).is_err()
        || start == b"DIRC"
    {
        return Ok(());
    }
    let next =
        format!("Delete it, and run `git reset` in {}, which changes no file.", shown(&repository.root));
    Err(Refusal::new(Code::Git, format!("Git's index {} is damaged.", shown(&index)), next))
}
