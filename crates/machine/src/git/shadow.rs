//! A throwaway git folder that borrows a repository's objects and working tree. It has a copy of the
//! index and no setting that names a program, so nothing planted can run and the repository is not written.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;
use tieline_core::Refusal;

use super::{Repository, failed, run, text};

/// The settings that decide whether a file counts as changed.
const CARRIED_OVER: &str =
    r"^core\.(autocrlf|eol|excludesfile|filemode|ignorecase|precomposeunicode|symlinks)$";

pub struct Shadow<'a> {
    repository: &'a Repository,
    folder: TempDir,
    settings: Vec<(OsString, OsString)>,
}

impl<'a> Shadow<'a> {
    /// Made under `parent`, with HEAD at `commit`, or unborn.
    pub fn new(repository: &'a Repository, parent: &Path, commit: Option<&str>) -> Result<Self, Refusal> {
        let hash = run(&mut repository.git(&["rev-parse", "--show-object-format"])).map(text)?;
        let folder = tempfile::Builder::new().prefix(".tieline-git-").tempdir_in(parent).map_err(failed)?;
        let shadow = Self { repository, folder, settings: repository.settings(CARRIED_OVER)? };
        shadow.furnish(&hash, commit).map_err(failed)?;
        Ok(shadow)
    }

    pub fn git(&self, arguments: &[&str]) -> Command {
        let mut git = self.repository.git_in(self.folder.path(), &[]);
        for (key, value) in &self.settings {
            git.arg("-c").arg([key.as_os_str(), value].join("=".as_ref()));
        }
        git.args(arguments).env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
        git
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn furnish(&self, hash: &str, commit: Option<&str>) -> io::Result<()> {
        let Repository { own, common, .. } = self.repository;
        for folder in ["objects/info", "refs", "info"] {
            fs::create_dir_all(self.path(folder))?;
        }
        let config = format!("[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = {hash}\n");
        fs::write(self.path("config"), config)?;
        fs::write(self.path("HEAD"), commit.unwrap_or("ref: refs/heads/unborn"))?;
        symlink(common.join("objects"), self.path("borrowed"))?;
        fs::write(self.path("objects/info/alternates"), "../borrowed")?;
        symlink(common.join("info/exclude"), self.path("info/exclude"))?;
        for entry in fs::read_dir(own)? {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().into_owned();
            if (name == "index" || name.starts_with("sharedindex.")) && entry.file_type()?.is_file() {
                let mut copy = File::create(self.path(&name))?;
                io::copy(&mut File::open(entry.path())?, &mut copy)?;
                // Git looks again at a file that is as new as the index.
                copy.set_modified(entry.metadata()?.modified()?)?;
            }
        }
        Ok(())
    }
}
