//! Reading a file or a diff to share, and nothing else.

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use tieline_core::{ARTIFACT_LIMIT, Code, Refusal};
use tieline_machine::artifact::{self, Content, Reader, read_file};

use crate::repository::Scratch;

fn read_diff(project: &Path) -> Result<Content, Refusal> {
    artifact::read_diff(&Reader { project: project.into(), ..Reader::default() })
}

fn diff(project: &Path) -> String {
    String::from_utf8(read_diff(project).unwrap().bytes).unwrap()
}

#[test]
fn an_agent_shares_only_regular_files_of_its_own_folders() {
    let scratch = Scratch::outside_the_temp_folder();
    let outside = scratch.write("app-private/key", "private");
    let inside = scratch.write("app/notes.md", "notes");
    symlink(&inside, scratch.path("app/near")).unwrap();
    symlink(&outside, scratch.path("app/far")).unwrap();
    symlink(scratch.path("app-private"), scratch.path("app/door")).unwrap();
    fs::hard_link(&outside, scratch.path("app/twin")).unwrap();
    assert!(Command::new("mkfifo").arg(scratch.path("app/pipe")).status().unwrap().success());
    for (name, size) in [("app/full", ARTIFACT_LIMIT), ("app/over", ARTIFACT_LIMIT + 1)] {
        File::create(scratch.path(name)).unwrap().set_len(size).unwrap();
    }
    let reader = Reader { project: scratch.path("app"), ..Reader::default() };
    let read = |name: &str| read_file(&scratch.path(name), Some(&reader));

    let near = read("app/near").unwrap();
    assert_eq!((near.name.as_str(), near.bytes.as_slice()), ("near", b"notes".as_slice()));
    assert_eq!(read("app/full").unwrap().bytes.len() as u64, ARTIFACT_LIMIT);
    for name in ["app-private/key", "app/../app-private/key", "app/far", "app/door/key", "app/twin"] {
        assert_eq!(read(name).unwrap_err().code, Code::OutsideProject, "{name}");
        assert_eq!(read_file(&scratch.path(name), None).unwrap().bytes, b"private");
    }
    let refused = ["app/pipe", "app", "app/over", "app/missing"].map(|name| read(name).unwrap_err().code);
    assert_eq!(refused, [Code::Usage, Code::Usage, Code::TooLarge, Code::Io]);
    assert_eq!(read_file("/dev/zero".as_ref(), None).unwrap_err().code, Code::Usage);
}

#[test]
fn a_worktrees_diff_applies_elsewhere_and_changes_nothing() {
    let scratch = Scratch::new();
    scratch.repository("app");
    scratch.git("app", "worktree add ../tree");
    assert!(read_diff(&scratch.path("tree")).unwrap_err().cause.contains("no changes"));
    let files: [(&str, &[u8]); 4] = [
        ("kept.txt", b"two of app\n"),
        ("staged", b"a\r\n"),
        ("src/絵 *.bin", b"\0\xff\x01"),
        ("empty", b""),
    ];
    files.iter().for_each(|(name, bytes)| drop(scratch.write(&format!("tree/{name}"), bytes)));
    scratch.write("tree/.env", "ignored");
    scratch.git("tree", "add staged");
    scratch.git("tree", "init nested");
    fs::remove_file(scratch.path("tree/.gitattributes")).unwrap();
    let state = || {
        (
            fs::read(scratch.path("app/.git/worktrees/tree/index")).unwrap(),
            scratch.git("app", "count-objects"),
        )
    };

    let before = state();
    scratch.write("patch", diff(&scratch.path("tree")));
    assert_eq!(state(), before);
    scratch.git("app", "apply ../patch");
    for (name, bytes) in files {
        assert_eq!(fs::read(scratch.path("app").join(name)).unwrap(), bytes, "{name}");
    }
    assert!(!scratch.path("app/.env").exists() && !scratch.path("app/.gitattributes").exists());
    assert_eq!(diff(&scratch.path("tree/src")).matches("diff --git").count(), 1);

    scratch.write("fresh/first", "words\n");
    scratch.git("fresh", "init");
    assert!(diff(&scratch.path("fresh")).contains("+words"));
    let half = "a line of text\n".repeat(ARTIFACT_LIMIT as usize / 30);
    ["fresh/a", "fresh/b"].iter().for_each(|name| drop(scratch.write(name, &half)));
    assert_eq!(read_diff(&scratch.path("fresh")).unwrap_err().code, Code::TooLarge);
}

#[test]
fn an_archive_waits_for_the_person_until_it_is_committed() {
    let scratch = Scratch::outside_the_temp_folder();
    scratch.repository("app");
    scratch.write("app/kept.txt", "edited\n");
    let reader = Reader { project: scratch.path("app"), ..Reader::default() };
    let concern = |name: &str| read_file(&scratch.path("app").join(name), Some(&reader)).unwrap().concern;
    for format in ["tar", "tgz", "zip"] {
        scratch.git("app", &format!("archive --format={format} --output=saved-{format} HEAD"));
        assert!(concern(&format!("saved-{format}")).unwrap().contains("is an archive"), "{format}");
    }
    assert!(!diff(&scratch.path("app")).contains("b/saved"));
    scratch.git("app", "add saved-zip");
    scratch.git("app", "commit -m fixture");
    assert_eq!(concern("saved-zip"), None);
}

#[test]
fn a_diff_runs_nothing_planted_and_reads_no_other_folder() {
    let scratch = Scratch::new();
    let (app, other) = (scratch.repository("app"), scratch.repository("other"));
    scratch.repository("app/inner");
    scratch.git("app", "add inner");
    scratch.plant("app/inner");
    let trace = scratch.plant("app");
    scratch.git("app", &format!("config core.worktree {}", other.display()));
    scratch.write("app/kept.txt", "two\n");
    scratch.write("app/stored.dat", "changed\n");
    symlink(other.join("kept.txt"), app.join("link")).unwrap();
    let patch = diff(&app);
    assert!(patch.contains("+two") && !patch.contains("one of other"), "{patch}");
    assert!(!trace.exists());

    fs::hard_link(other.join("kept.txt"), app.join("twin")).unwrap();
    assert!(read_diff(&app).unwrap().left_out.contains(&"twin (which is a hard link)".to_owned()));
    assert!(!diff(&app).contains("one of other"));
    scratch.git("", "clone --shared other borrower");
    assert!(read_diff(&scratch.path("borrower")).unwrap_err().cause.contains("borrows"));
    scratch.git("other", "worktree add ../tree");
    for target in [".git", ".git/worktrees/tree"] {
        scratch.write("pointer/.git", format!("gitdir: {}\n", other.join(target).display()));
        assert!(read_diff(&scratch.path("pointer")).unwrap_err().cause.contains("not its own"));
    }
}

#[test]
fn the_callers_variables_do_not_steer_a_diff() {
    const PROJECT: &str = "PROJECT_TO_DIFF";
    if let Some(project) = std::env::var_os(PROJECT) {
        let reader = Reader { project: project.clone().into(), ..Reader::default() };
        let in_its_temp = read_file(&std::env::temp_dir().join("kept.txt"), Some(&reader));
        assert_eq!(in_its_temp.unwrap_err().code, Code::OutsideProject);
        return assert!(diff(project.as_ref()).contains("-one of app\n+two\n"));
    }
    let scratch = Scratch::outside_the_temp_folder();
    let (app, other) = (scratch.repository("app"), scratch.repository("other"));
    scratch.write("app/kept.txt", "two\n");
    let trace = scratch.plant("other");
    let hooks = other.join(".git/hooks");
    fs::copy(hooks.join("planted"), hooks.join("git")).unwrap();
    fs::copy(other.join(".git/config"), other.join(".gitconfig")).unwrap();
    let mut again = Command::new(std::env::current_exe().unwrap());
    again.arg("the_callers_variables_do_not_steer_a_diff").env(PROJECT, app).env("PATH", &hooks);
    again.envs(["HOME", "TMPDIR", "GIT_WORK_TREE"].map(|name| (name, &other)));
    again.env("GIT_DIR", other.join(".git")).env("GIT_EXTERNAL_DIFF", hooks.join("planted"));
    let printed = String::from_utf8(again.output().unwrap().stdout).unwrap();
    assert!(printed.contains("ok. 1 passed") && !trace.exists(), "{printed}");
}

#[test]
fn a_diff_leaves_out_what_was_moved_or_only_staged_and_names_a_submodule_with_changes() {
    let scratch = Scratch::new();
    let (app, library) = (scratch.repository("app"), scratch.repository("library"));
    scratch.write("app/second.dat", "filtered too\n");
    for name in ["clean", "edited"] {
        scratch
            .git("app", &format!("-c protocol.file.allow=always submodule add {} {name}", library.display()));
    }
    scratch.git("app", "add .");
    scratch.git("app", "commit -m more");
    scratch.git("app", "mv stored.dat plain.md");
    // As a filter leaves it: nothing like what git has stored.
    scratch.write("app/.gitattributes", "/*.dat filter=planted\n");
    scratch.write("app/archive/second.dat", "private\n");
    fs::remove_file(app.join("second.dat")).unwrap();
    scratch.write("app/.aws/config", "private\n");
    scratch.git("app", "add .aws .gitattributes");
    scratch.write("app/edited/kept.txt", "two\n");

    let left_out = read_diff(&app).unwrap().left_out;
    let names: Vec<&str> = left_out.iter().flat_map(|line| line.split(' ').next()).collect();
    assert_eq!(
        names,
        [".aws/config", "archive/second.dat", "edited", "plain.md", "second.dat", "stored.dat"]
    );
    assert_eq!(diff(&app).matches("diff --git").count(), 1);
}

#[test]
fn a_gitignore_counts_where_there_is_no_repository_and_utf16_is_read_as_text() {
    let scratch = Scratch::new();
    scratch.write("app/.gitignore", "*.local.json\n");
    let wide: Vec<u8> = "DB_PASSWORD=private\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let reader = Reader { project: scratch.path("app"), ..Reader::default() };
    let is_held = |name: &str, bytes: &[u8]| {
        read_file(&scratch.write(name, bytes), Some(&reader)).unwrap().concern.is_some()
    };
    assert!(is_held("app/a/config.local.json", b"{}") && is_held("app/wide.txt", &wide));
    scratch.write("app/.gitattributes", "*.json text\nvault/** -text filter=crypt\n");
    assert!(is_held("app/vault/plan.md", b"plain"));
    assert!(!is_held("app/a/config.json", b"{}"));
}
