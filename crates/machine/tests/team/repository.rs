//! A real git repository in a throwaway folder.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;
use tieline_protocol::Environment;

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
        [("PATH".into(), std::env::var_os("PATH").unwrap()), ("HOME".into(), self.path("home").into())].into()
    }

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
        let hooks = ["post-checkout", "post-index-change", "reference-transaction", "planted"];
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
