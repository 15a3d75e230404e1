//! Landing a worktree's work: all of it or nothing, and never over anybody's changes.

use std::fs;

use tieline_core::Code;
use tieline_protocol::{LandingOptions, LandingOutcome, Removal, Worktree};

use crate::repository::Scratch;

const SQUASH: LandingOptions =
    LandingOptions { squash: true, message: None, onto: None, only: None, hand_back: false };
pub const HAND_BACK: LandingOptions =
    LandingOptions { squash: false, message: None, onto: None, only: None, hand_back: true };

/// `app`, and its worktree `trees/helper`.
pub fn pair() -> (Scratch, Worktree) {
    let scratch = Scratch::new();
    scratch.repository("app");
    let tree = scratch.worktree("helper");
    (scratch, tree)
}

/// All that a refused landing must leave alone.
fn state(scratch: &Scratch) -> String {
    let commands = ["for-each-ref", "status --porcelain --ignored", "diff HEAD", "diff --cached"];
    ["app", "trees/helper"]
        .into_iter()
        .flat_map(|folder| commands.map(|words| scratch.git(folder, words)))
        .collect()
}

pub fn changed(scratch: &Scratch, tree: &Worktree) -> Vec<String> {
    scratch.diff(tree).files.iter().map(|file| format!("{} {}", file.path, file.extent())).collect()
}

#[test]
fn a_diff_names_the_work_that_git_does_not_show() {
    let (scratch, tree) = pair();
    assert_eq!(scratch.diff(&tree).unseen, [""; 0]);
    scratch.git("trees/helper", "init scaffold");
    scratch.write("trees/helper/scaffold/main.py", "");
    scratch.git("trees/helper", "update-index --assume-unchanged kept.txt");
    let unseen = scratch.diff(&tree).unseen.join(" ");
    assert!(unseen.contains("scaffold/") && unseen.contains("kept.txt"), "{unseen}");
}

#[test]
fn commits_edits_and_new_files_land_beside_the_persons_own_changes() {
    let (scratch, tree) = pair();
    scratch.git("app", "config user.name Ann");
    scratch.git("app", "config user.email ann@example.com");
    scratch.commit("trees/helper", "first.txt", "committed\n");
    scratch.write("trees/helper/kept.txt", "edited\n");
    scratch.write("trees/helper/a b/新.txt", "new\n");
    scratch.commit("app", "other.txt", "meanwhile\n");
    scratch.write("app/other.txt", "the person's edit\n");
    scratch.write("app/staged.txt", "");
    scratch.git("app", "add staged.txt");
    assert_eq!(changed(&scratch, &tree), ["a b/新.txt +1 -0", "first.txt +1 -0", "kept.txt +1 -1"]);

    let trace = scratch.plant("app");
    assert!(matches!(scratch.land(&tree), Ok(LandingOutcome::Landed { squashed: false, .. })));
    assert_eq!(scratch.land(&tree), Ok(LandingOutcome::NothingNew));
    assert_eq!(changed(&scratch, &tree), [""; 0]);
    assert_eq!(scratch.remove(&tree), Removal::Removed);
    assert!(!trace.exists(), "{:?}", fs::read_to_string(trace));

    let files = ["kept.txt", "a b/新.txt", "other.txt"].map(|name| scratch.read(&format!("app/{name}")));
    assert_eq!(files, ["edited\n", "new\n", "the person's edit\n"]);
    assert_eq!(scratch.git("app", "status --porcelain -- *.txt"), " M other.txt\nA  staged.txt\n");
    let log = scratch.git("app", "log --format=%an:%s --topo-order -3");
    assert_eq!(log, "Ann:Merge branch 'tieline/helper'\nAnn:The task\nTest:first.txt\n");
}

#[test]
fn after_a_squash_only_what_is_new_shows_and_lands() {
    let (scratch, tree) = pair();
    scratch.commit("trees/helper", "kept.txt", "two\n");
    scratch.write("trees/helper/new.txt", "new\n");
    scratch.land_with(&tree, SQUASH).unwrap();
    assert!(
        scratch.git("app", "log -1 --format=%B").starts_with("The task\n\n* kept.txt\n\nSquashed-from: ")
    );

    scratch.commit("app", "new.txt", "the person's\n");
    scratch.write("trees/helper/kept.txt", "three\n");
    assert_eq!(changed(&scratch, &tree), ["kept.txt +1 -1"]);
    scratch.land(&tree).unwrap();
    assert_eq!([scratch.read("app/kept.txt"), scratch.read("app/new.txt")], ["three\n", "the person's\n"]);
    assert_eq!(scratch.git("app", "rev-list --count HEAD"), "4\n");
    assert_eq!(scratch.remove(&tree), Removal::Removed);
}

#[test]
fn a_conflict_changes_nothing_and_is_handed_back_as_a_merge_that_needs_only_edits() {
    let (scratch, tree) = pair();
    scratch.write("trees/helper/kept.txt", "the helper's\n");
    scratch.commit("app", "kept.txt", "the person's\n");
    scratch.commit("app", "other.txt", "meanwhile\n");
    let before = state(&scratch);
    let refusal = scratch.land(&tree).unwrap_err();
    assert!(refusal.code == Code::Conflict && refusal.cause.contains("with main in kept.txt"), "{refusal}");
    assert_eq!(state(&scratch), before);

    let handed_back = Ok(LandingOutcome::HandedBack { files: vec!["kept.txt".into()] });
    assert_eq!(scratch.land_with(&tree, HAND_BACK), handed_back);
    let marked = "<<<<<<< HEAD\nthe helper's\n=======\nthe person's\n>>>>>>> main\n";
    assert_eq!(scratch.read("trees/helper/kept.txt"), marked);
    assert_eq!(scratch.git(&tree.folder, "status --porcelain"), "UU kept.txt\nA  other.txt\n");
    assert_eq!(scratch.land(&tree).unwrap_err().code, Code::Conflict, "the markers are still there");
    assert_eq!(scratch.land_with(&tree, HAND_BACK), handed_back);

    scratch.write("trees/helper/kept.txt", "both\n");
    assert_eq!(changed(&scratch, &tree), ["kept.txt +1 -1"]);
    scratch.land(&tree).unwrap();
    assert_eq!([scratch.read("app/kept.txt"), scratch.read("app/other.txt")], ["both\n", "meanwhile\n"]);
    assert_eq!(scratch.remove(&tree), Removal::Removed);
}

#[test]
fn nothing_of_the_persons_is_overwritten() {
    let cases: &[(&str, &str, &[&str])] = &[
        ("kept.txt", "kept.txt", &[]),
        ("kept.txt", "kept.txt", &["add kept.txt", "restore --source=HEAD kept.txt"]),
        ("kept.txt", "kept.txt", &["update-index --assume-unchanged kept.txt"]),
        ("kept.txt", "kept.txt", &["update-index --skip-worktree kept.txt"]),
        ("new.txt", "new.txt", &[]),
        (".env", ".env", &[]),
        (".env/inside", ".env", &[]),
        ("target", "target/ignored", &[]),
    ];
    for (landing, persons, commands) in cases {
        let (scratch, tree) = pair();
        scratch.commit("trees/helper", landing, "the helper's\n");
        scratch.write("trees/helper/loose.txt", "");
        scratch.write(&format!("app/{persons}"), "the person's\n");
        commands.iter().for_each(|words| drop(scratch.git("app", words)));
        let before = (state(&scratch), scratch.read(&format!("app/{persons}")));
        let refusal = scratch.land(&tree).expect_err(&format!("{persons} {commands:?}"));
        assert!(refusal.cause.contains(&persons[..4]), "{refusal}");
        assert_eq!(
            (state(&scratch), scratch.read(&format!("app/{persons}"))),
            before,
            "{persons} {commands:?}"
        );
    }
}

#[test]
fn a_file_may_become_a_folder_and_the_other_way_round() {
    let (scratch, tree) = pair();
    scratch.commit("trees/helper", "folder/inside", "one\n");
    scratch.land(&tree).unwrap();
    fs::remove_file(tree.folder.join("kept.txt")).unwrap();
    fs::remove_dir_all(tree.folder.join("folder")).unwrap();
    scratch.write("trees/helper/kept.txt/inside", "two\n");
    scratch.write("trees/helper/folder", "three\n");
    scratch.land(&tree).unwrap();
    assert_eq!([scratch.read("app/kept.txt/inside"), scratch.read("app/folder")], ["two\n", "three\n"]);
    assert_eq!(scratch.git("app", "status --porcelain"), "");
}

#[test]
fn it_lands_on_the_branch_that_it_came_from_wherever_that_is() {
    let (scratch, tree) = pair();
    scratch.write("trees/helper/new.txt", "one\n");
    scratch.git("app", "switch -c elsewhere");
    scratch.land(&tree).unwrap();
    assert_eq!(
        (scratch.git("app", "show main:new.txt"), scratch.path("app/new.txt").exists()),
        ("one\n".into(), false)
    );

    scratch.git("app", "worktree add ../second main");
    scratch.write("trees/helper/new.txt", "two\n");
    scratch.git("second", "-c sequence.editor=echo\tbreak\t> rebase -i HEAD");
    assert!(scratch.land(&tree).unwrap_err().cause.starts_with("A rebase is in progress in"));
    scratch.git("second", "rebase --abort");
    let seen = scratch.diff(&tree).tree;
    scratch.write("trees/helper/new.txt", "three\n");
    let refusal = scratch.land_with(&tree, LandingOptions { only: Some(seen), ..SQUASH }).unwrap_err();
    assert!(refusal.cause.contains("has changed since"), "{refusal}");
    scratch.land_with(&tree, LandingOptions { only: Some(scratch.diff(&tree).tree), ..SQUASH }).unwrap();
    assert_eq!(scratch.read("second/new.txt"), "three\n");
}

#[test]
fn a_copied_file_lands_in_no_commit_though_its_helper_committed_it() {
    let scratch = Scratch::new();
    scratch.repository("app");
    scratch.commit("app", ".worktreeinclude", ".env\n");
    scratch.write("app/.env", "SECRET=1\n");
    for (name, commands) in
        [("unignored", &[][..]), ("committed", &["add --force .env", "commit -m careless"])]
    {
        scratch.commit("app", ".gitignore", &format!(".env\n# {name}\n"));
        let tree = scratch.worktree(name);
        scratch.write(&format!("trees/{name}/.gitignore"), "# Nothing\n");
        commands.iter().for_each(|words| drop(scratch.git(&tree.folder, words)));
        assert_eq!(changed(&scratch, &tree), [".gitignore +1 -2"]);
        scratch.land(&tree).unwrap();
        assert_eq!(scratch.git("app", "log --oneline -- .env"), "");
        assert_eq!(scratch.remove(&tree), Removal::Removed);
    }
    assert_eq!(scratch.read("app/.env"), "SECRET=1\n");
}

/// Each command that changes anything is in turn the first that does not run, as after a kill.
#[test]
fn a_landing_that_is_cut_short_at_any_step_loses_nothing_and_can_be_finished() {
    let git = which::which("git").unwrap();
    for is_conflict in [false, true] {
        for step in 1.. {
            let (scratch, tree) = pair();
            scratch.commit("trees/helper", "first.txt", "committed\n");
            scratch.write("trees/helper/kept.txt", "edited\n");
            scratch.commit("app", if is_conflict { "kept.txt" } else { "second.txt" }, "meanwhile\n");
            scratch.commit("app", "other.txt", "committed\n");
            scratch.write("app/other.txt", "the person's edit\n");
            let count = scratch.write("count", "").display().to_string();
            let counted =
                format!(r#"case "$1 $GIT_INDEX_FILE" in update-ref*|*/index) echo >>'{count}';; esac"#);
            let cut = format!("[ $(wc -l <'{count}') -lt {step} ] || kill -9 $$");
            scratch.install("git", &format!("{counted}\n{cut}\nexec '{}' \"$@\"", git.display()));
            let was_cut = scratch.land_with(&tree, HAND_BACK).is_err();
            fs::remove_file(scratch.path("bin/git")).unwrap();

            assert!(scratch.read("trees/helper/kept.txt").contains("edited\n"), "step {step}");
            if is_conflict {
                assert!(
                    matches!(scratch.land_with(&tree, HAND_BACK), Ok(LandingOutcome::HandedBack { .. })),
                    "step {step}"
                );
                scratch.write("trees/helper/kept.txt", "edited\n");
            }
            scratch.land(&tree).unwrap_or_else(|refusal| panic!("step {step}: {refusal}"));
            let files =
                ["first.txt", "kept.txt", "other.txt"].map(|name| scratch.read(&format!("app/{name}")));
            assert_eq!(files, ["committed\n", "edited\n", "the person's edit\n"], "step {step}");
            assert_eq!(scratch.git("app", "status --porcelain"), " M other.txt\n", "step {step}");
            assert_eq!(scratch.remove(&tree), Removal::Removed, "step {step}");
            if !was_cut {
                assert!(step > 5, "{step}");
                break;
            }
        }
    }
}

#[test]
fn a_checkout_that_was_cut_short_between_two_files_is_finished() {
    let (scratch, tree) = pair();
    for name in ["trees/helper/kept.txt", "trees/helper/new.txt", "trees/helper/last.txt", "app/new.txt"] {
        scratch.write(name, "landed\n");
    }
    fs::remove_file(scratch.path("app/kept.txt")).unwrap();
    scratch.land(&tree).unwrap();
    assert_eq!(
        (scratch.read("app/last.txt"), scratch.git("app", "status --porcelain")),
        ("landed\n".into(), "".into())
    );
}

#[test]
fn a_checkout_that_ran_out_of_room_within_a_file_says_so_and_is_finished() {
    let (scratch, tree) = pair();
    let long = "landed\n".repeat(10_000);
    scratch.write("trees/helper/kept.txt", &long);
    let limit = r#"case "$1 $GIT_INDEX_FILE" in read-tree*/app/.git/index) trap '' XFSZ; ulimit -f 8;; esac"#;
    scratch.install("git", &format!("{limit}\nexec '{}' \"$@\"", which::which("git").unwrap().display()));
    let refusal = scratch.land(&tree).unwrap_err();
    assert!(refusal.next.starts_with("Only some files"), "{refusal}");

    fs::remove_file(scratch.path("bin/git")).unwrap();
    scratch.land(&tree).unwrap();
    assert_eq!((scratch.read("app/kept.txt"), scratch.git("app", "status --porcelain")), (long, "".into()));
}

#[test]
fn a_hand_back_that_ran_out_of_room_is_finished_and_deletes_nothing() {
    let (scratch, tree) = pair();
    let long = "meanwhile\n".repeat(10_000);
    scratch.write("trees/helper/kept.txt", "edited\n");
    scratch.commit("app", "kept.txt", "meanwhile\n");
    scratch.commit("app", "long.txt", &long);
    let limit =
        r#"case "$1 $2 $GIT_INDEX_FILE" in "read-tree -m"*/helper/index) trap '' XFSZ; ulimit -f 8;; esac"#;
    scratch.install("git", &format!("{limit}\nexec '{}' \"$@\"", which::which("git").unwrap().display()));
    assert!(scratch.land_with(&tree, HAND_BACK).unwrap_err().next.starts_with("Only some files"));

    fs::remove_file(scratch.path("bin/git")).unwrap();
    assert!(matches!(scratch.land_with(&tree, HAND_BACK), Ok(LandingOutcome::HandedBack { .. })));
    assert_eq!(scratch.read("trees/helper/long.txt"), long);
    scratch.write("trees/helper/kept.txt", "both\n");
    scratch.land(&tree).unwrap();
    assert_eq!([scratch.read("app/kept.txt"), scratch.read("app/long.txt")], ["both\n", &long]);
}

#[test]
fn what_the_person_has_dropped_or_amended_since_does_not_come_back() {
    for (commands, conflicts) in [
        (&["reset --hard HEAD~"][..], false),
        (&["rm oops.txt", "commit --amend --allow-empty -m better"], true),
    ] {
        let scratch = Scratch::new();
        scratch.repository("app");
        scratch.commit("app", "oops.txt", "a secret\n");
        let tree = scratch.worktree("helper");
        scratch.write("trees/helper/kept.txt", "edited\n");
        commands.iter().for_each(|words| drop(scratch.git("app", words)));
        if conflicts {
            scratch.commit("app", "kept.txt", "the person's\n");
            scratch.land_with(&tree, HAND_BACK).unwrap();
            scratch.write("trees/helper/kept.txt", "edited\n");
        }
        assert_eq!(changed(&scratch, &tree), ["kept.txt +1 -1"]);
        scratch.land(&tree).unwrap();
        assert_eq!(
            (scratch.git("app", "log --oneline --full-history -- oops.txt"), scratch.read("app/kept.txt")),
            ("".into(), "edited\n".into())
        );
        assert_eq!(scratch.remove(&tree), Removal::Removed);
    }
}

#[test]
fn a_conflict_that_has_no_markers_is_not_resolved_until_its_file_is_touched() {
    let (scratch, tree) = pair();
    scratch.write("trees/helper/picture", "\0the helper's");
    scratch.write("trees/helper/kept.txt", "edited\n");
    scratch.write("trees/helper/about-git.md", ">>>>>>> main is how a conflict ends\n");
    scratch.commit("app", "picture", "\0the person's");
    scratch.git("app", "rm kept.txt");
    scratch.git("app", "commit -m gone");
    scratch.land_with(&tree, HAND_BACK).unwrap();
    assert!(scratch.land(&tree).unwrap_err().cause.contains("in kept.txt, picture."));
    fs::remove_file(tree.folder.join("kept.txt")).unwrap();
    assert!(scratch.land(&tree).unwrap_err().cause.contains("in picture."));
    scratch.write("trees/helper/picture", "\0the helper's");
    scratch.land(&tree).unwrap();
    assert_eq!(
        (scratch.read("app/picture"), scratch.path("app/kept.txt").exists()),
        ("\0the helper's".into(), false)
    );
}

#[test]
fn work_that_the_files_do_not_show_is_not_passed_over() {
    let (scratch, tree) = pair();
    scratch.commit("trees/helper", "new.txt", "new\n");
    scratch.git(&tree.folder, "switch --detach main");
    assert!(scratch.land(&tree).unwrap_err().cause.contains("has left its branch tieline/helper"));
    scratch.git(&tree.folder, "switch tieline/helper");
    scratch.git(&tree.folder, "update-index --assume-unchanged kept.txt");
    assert!(scratch.land(&tree).unwrap_err().cause.contains("overlook changes to its file kept.txt"));
    scratch.git(&tree.folder, "update-index --no-assume-unchanged kept.txt");
    scratch.git("app", "branch --move trunk");
    assert!(scratch.land(&tree).unwrap_err().next.contains("--onto"));
    scratch.land_with(&tree, LandingOptions { onto: Some("trunk".into()), ..SQUASH }).unwrap();
    assert_eq!((scratch.read("app/new.txt"), scratch.remove(&tree)), ("new\n".into(), Removal::Removed));
}
