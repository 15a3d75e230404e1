//! A real git repository in a throwaway folder.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;
use tieline_core::Refusal;
use tieline_machine::worktree;
use tieline_protocol::{
    Environment, LandingOptions, LandingOutcome, NewWorktree, PatchForm, Removal, Setup, Tree, WorkDiff,
    Worktree, WorktreeChoice,
};

pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn outside_the_temp_folder() -> Self {
        Self(tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }

    pub fn environment(&self) -> Environment {
        let path = std::env::var_os("PATH").unwrap();
        let path = [self.path("bin").into(), path].join(std::ffi::OsStr::new(":"));
        let variables =
            [("PATH", path), ("HOME", self.path("home").into()), ("GIT_CONFIG_NOSYSTEM", "1".into())];
        variables.map(|(name, value)| (name.to_owned(), value)).into()
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// Written by another process: one that this one forks meanwhile could keep the file busy.
    pub fn install(&self, name: &str, script: &str) {
        let source = self.write(&format!("bin/{name}.sh"), format!("#!/bin/sh\n{script}\n"));
        assert!(
            Command::new("install")
                .arg(source)
                .arg(self.path(&format!("bin/{name}")))
                .status()
                .unwrap()
                .success()
        );
    }

    pub fn setup(&self, choice: &WorktreeChoice) -> Result<Setup, Refusal> {
        fs::create_dir_all(self.path("trees")).unwrap();
        worktree::read_setup(&self.path("trees"), &self.path("app"), choice, &self.environment())
    }

    /// Makes `trees/NAME` from `app`.
    pub fn try_worktree(&self, name: &str, branch: Option<&str>) -> Result<Worktree, Refusal> {
        let choice = WorktreeChoice { branch: branch.map(str::to_owned) };
        let (setup, environment) = (self.setup(&choice)?, self.environment());
        let new = NewWorktree {
            source: self.path("app").into(),
            label: name.into(),
            name: name.into(),
            choice,
            setup,
            environment,
        };
        worktree::create(&self.path("trees"), &new).map(|made| made.worktree)
    }

    #[track_caller]
    pub fn worktree(&self, name: &str) -> Worktree {
        self.try_worktree(name, None).unwrap()
    }

    pub fn land_with(&self, worktree: &Worktree, options: LandingOptions) -> Result<LandingOutcome, Refusal> {
        worktree::land(worktree, "The task", &options, &self.environment(), &Default::default())
            .map(|(_, outcome)| outcome)
    }

    pub fn land(&self, worktree: &Worktree) -> Result<LandingOutcome, Refusal> {
        self.land_with(worktree, LandingOptions::default())
    }

    #[track_caller]
    pub fn remove(&self, worktree: &Worktree) -> Removal {
        worktree::remove_if_landed(worktree, &self.environment()).unwrap()
    }

    #[track_caller]
    pub fn diff(&self, worktree: &Worktree) -> WorkDiff {
        let tree = Tree::Own(worktree.clone());
        worktree::diff(&self.path("trees"), &tree, &PatchForm::Complete, &self.environment()).unwrap()
    }

    /// Writes a file in a tree, and commits it there.
    #[track_caller]
    pub fn commit(&self, folder: &str, name: &str, text: &str) {
        self.write(&format!("{folder}/{name}"), text);
        self.git(folder, &format!("add --force {name}"));
        self.git(folder, &format!("commit -m {name}"));
    }

    #[track_caller]
    pub fn git(&self, folder: impl AsRef<Path>, words: &str) -> String {
        let mut git = Command::new("git");
        git.env_clear().envs(self.environment()).current_dir(self.path("").join(folder));
        git.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]).args(words.split(' '));
        let output = git.output().unwrap();
        assert!(output.status.success(), "git {words}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// With one commit on `main`.
    pub fn repository(&self, name: &str) -> PathBuf {
        self.write(&format!("{name}/kept.txt"), format!("one of {name}\n"));
        self.write(&format!("{name}/.gitignore"), ".env\ntarget/\n");
        self.write(&format!("{name}/.gitattributes"), "*.txt diff=planted\n*.dat filter=planted\n");
        self.write(&format!("{name}/stored.dat"), "filtered\n");
        for words in ["init -b main", "add .", "commit -m first"] {
            self.git(name, words);
        }
        self.path(name)
    }

    /// Names a program wherever git takes one. Returns the file that it makes if it runs.
    pub fn plant(&self, name: &str) -> PathBuf {
        let trace = self.path("ran");
        let script = format!("#!/bin/sh\necho \"$0\" >> {}\n", trace.display());
        let hooks = [
            "post-checkout",
            "post-index-change",
            "reference-transaction",
            "pre-commit",
            "post-merge",
            "planted",
        ];
        for hook in hooks.map(|hook| self.write(&format!("{name}/.git/hooks/{hook}"), &script)) {
            fs::set_permissions(hook, fs::Permissions::from_mode(0o755)).unwrap();
        }
        let program = self.path(&format!("{name}/.git/hooks/planted"));
        let keys = "core.fsmonitor filter.planted.clean filter.planted.smudge diff.external \
                    diff.planted.textconv hook.planted.command";
        for key in keys.split(' ') {
            self.git(name, &format!("config {key} {}", program.display()));
        }
        self.git(name, "config hook.planted.event reference-transaction");
        trace
    }
}
