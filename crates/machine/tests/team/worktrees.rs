//! Making a worktree, and removing it only when nothing would be lost.

use std::fs;

use tieline_machine::worktree;
use tieline_protocol::{Removal, Worktree};

use crate::repository::Scratch;

#[track_caller]
fn is_kept(scratch: &Scratch, tree: &Worktree, expected: &str) {
    let removal = scratch.remove(tree);
    assert!(matches!(&removal, Removal::Kept(why) if why.contains(expected)), "{}: {removal:?}", tree.branch);
}

#[test]
fn a_worktree_comes_and_goes_without_running_what_was_planted() {
    let scratch = Scratch::new();
    scratch.repository("app");
    let trace = scratch.plant("app");
    let tree = scratch.worktree("helper");
    assert_eq!(fs::read_to_string(tree.folder.join("kept.txt")).unwrap(), "one of app\n");
    assert_eq!(scratch.git(&tree.folder, "branch --show-current"), "tieline/helper\n");
    assert_eq!(scratch.git("app", "rev-parse HEAD").trim(), tree.base);

    scratch.write("trees/helper/kept.txt", "one of app\n");
    scratch.write("trees/helper/target/CACHEDIR.TAG", "");
    assert_eq!(scratch.remove(&tree), Removal::Removed);
    assert_eq!(fs::read_dir(scratch.path("trees")).unwrap().count(), 0);
    assert_eq!(scratch.git("app", "branch"), "* main\n");
    assert!(!trace.exists(), "{:?}", fs::read_to_string(trace));
    scratch.git("app", "status");
    assert!(trace.exists(), "plain git does run it");
}

#[test]
fn unmerged_work_keeps_a_worktree() {
    let scratch = Scratch::new();
    scratch.repository("app");
    let cases: &[(&str, &str, &[&str], &str)] = &[
        ("edited", "kept.txt", &[], "uncommitted changes, such as kept.txt"),
        ("staged", "new", &["add new"], "uncommitted changes, such as new"),
        ("untracked", "new", &["config status.showUntrackedFiles no"], "untracked files, such as new"),
        ("ignored", ".env", &[], "ignored files"),
        ("overlooked", "kept.txt", &["update-index --assume-unchanged kept.txt"], "overlook"),
        ("committed", "kept.txt", &["commit -am a"], "no other branch"),
        ("detached", "kept.txt", &["switch --detach", "commit -am b"], "no other branch"),
        ("left", "kept.txt", &["commit -am c", "switch --detach main"], "no other branch"),
        ("switched", "kept.txt", &["switch -c other", "commit -am d"], "no other branch"),
        (
            "rebasing",
            "kept.txt",
            &["commit -am e", "-c sequence.editor=echo\tbreak\t> rebase -i main"],
            "A rebase",
        ),
        ("undone", "kept.txt", &["commit -am f", "revert --no-edit HEAD"], "no other branch"),
    ];
    for (name, file, commands, expected) in cases {
        let tree = scratch.worktree(name);
        let work = scratch.write(&format!("trees/{name}/{file}"), name);
        commands.iter().for_each(|words| drop(scratch.git(&tree.folder, words)));
        is_kept(&scratch, &tree, expected);
        assert!(work.exists());
        if *name == "committed" {
            scratch.git("app", "merge tieline/committed");
            assert_eq!(scratch.remove(&tree), Removal::Removed);
        }
    }
    let unlinked = scratch.worktree("unlinked");
    scratch.write("trees/unlinked/.git", "");
    let refusal = worktree::remove_if_landed(&unlinked, &scratch.environment()).unwrap_err();
    assert!(refusal.cause.contains("no longer a worktree"), "{refusal}");
}

#[test]
fn a_worktree_that_cannot_be_made_is_refused_and_leaves_nothing() {
    let scratch = Scratch::new();
    scratch.write("app/file", "");
    let refusal = |name: &str, branch: &str| scratch.try_worktree(name, Some(branch)).unwrap_err().cause;
    assert!(refusal("tree", "helper").contains("not in a git repository"));
    scratch.git("app", "init -b main");
    assert!(refusal("tree", "helper").contains("no commit"));
    scratch.git("app", "commit --allow-empty -m first");
    assert!(refusal("tree", "main").contains("already"));
    assert!(refusal("tree", "--force").contains("not a valid branch name"));
    scratch.write("trees/file", "");
    assert!(refusal("file/tree", "helper").starts_with("Git failed"));
    assert_eq!(scratch.git("app", "branch"), "* main\n");
    assert!(!scratch.path("trees/tree").exists());

    scratch.install("git", "echo 'git version 2.30.9 (Apple Git-1)'");
    assert!(refusal("tree", "helper").contains("needs git 2.31 or newer, and this is git 2.30"));
}

#[test]
fn a_worktree_is_kept_when_the_branch_that_it_started_from_is_gone() {
    let scratch = Scratch::new();
    scratch.repository("app");
    scratch.git("app", "switch -c feature");
    scratch.git("app", "commit --allow-empty -m precious");
    let tree = scratch.worktree("helper");
    scratch.git("app", "switch main");
    scratch.git("app", "branch -D feature");
    is_kept(&scratch, &tree, "no other branch");
}

#[test]
fn a_worktree_goes_however_its_work_was_merged() {
    let ways: &[(&str, &[&str])] = &[
        ("squashed", &["merge --squash tieline/squashed", "commit -m all"]),
        ("picked", &["cherry-pick main..tieline/picked"]),
        ("copied", &["checkout tieline/copied -- kept.txt new.txt", "commit -m all"]),
    ];
    for (name, commands) in ways {
        let scratch = Scratch::new();
        scratch.repository("app");
        let (tree, folder) = (scratch.worktree(name), format!("trees/{name}"));
        scratch.commit(&folder, "kept.txt", "two\n");
        scratch.commit(&folder, "new.txt", "new\n");
        scratch.commit("app", "other.txt", "meanwhile\n");
        commands.iter().for_each(|words| drop(scratch.git("app", words)));
        scratch.commit("app", "kept.txt", "three\n");

        let more = scratch.write(&format!("{folder}/more.txt"), "not landed\n");
        is_kept(&scratch, &tree, "untracked files, such as more.txt");
        fs::remove_file(more).unwrap();
        assert_eq!(scratch.remove(&tree), Removal::Removed, "{name}");
        assert_eq!(scratch.git("app", "branch"), "* main\n");
    }
}

#[test]
fn loose_work_that_was_applied_as_a_patch_counts_as_landed_once_that_is_committed() {
    let scratch = Scratch::new();
    scratch.repository("app");
    let tree = scratch.worktree("helper");
    scratch.write("trees/helper/kept.txt", "two\n");
    scratch.write("trees/helper/picture.bin", [0, 159, 146, 150]);
    scratch.write("changes.diff", scratch.diff(&tree).patch.unwrap().0);
    scratch.git("app", "apply --index ../changes.diff");
    is_kept(&scratch, &tree, "uncommitted changes");
    scratch.git("app", "commit -m applied");
    assert_eq!(scratch.remove(&tree), Removal::Removed);
}

#[test]
fn a_worktree_that_was_moved_can_be_repaired_after_its_removal() {
    let scratch = Scratch::new();
    scratch.repository("app");
    let tree = scratch.worktree("helper");
    scratch.write("trees/helper/new.txt", "work\n");
    fs::rename(&tree.folder, scratch.path("moved")).unwrap();
    assert!(matches!(scratch.remove(&tree), Removal::BranchKept(why) if why.contains("worktree repair")));
    scratch.git("moved", "worktree repair");
    assert_eq!(scratch.git("moved", "status --porcelain"), "?? new.txt\n");
}

#[test]
fn a_commit_that_was_left_on_a_detached_head_keeps_its_worktree() {
    let scratch = Scratch::new();
    scratch.repository("app");
    let tree = scratch.worktree("helper");
    scratch.git("trees/helper", "checkout --detach");
    scratch.commit("trees/helper", "new.txt", "work\n");
    let commit = scratch.git("trees/helper", "rev-parse HEAD");
    scratch.git("trees/helper", "checkout tieline/helper");
    assert!(matches!(scratch.remove(&tree), Removal::Kept(why) if why.contains(&commit[..10])));
    scratch.git("app", &format!("branch saved {}", commit.trim()));
    assert_eq!(scratch.remove(&tree), Removal::Removed);
}

#[test]
fn a_removal_says_which_branch_it_left() {
    let scratch = Scratch::new();
    scratch.repository("app");
    let deleted = scratch.worktree("deleted");
    scratch.commit("trees/deleted", "new.txt", "work\n");
    fs::remove_dir_all(&deleted.folder).unwrap();
    assert!(matches!(scratch.remove(&deleted), Removal::BranchKept(why) if why.contains("worktree prune")));
    scratch.git("app", "worktree prune");
    assert_eq!(scratch.worktree("deleted").branch, "tieline/deleted-2");

    let borrowed = scratch.try_worktree("borrower", Some("tieline/deleted")).unwrap();
    assert_eq!(scratch.diff(&borrowed).files[0].path, "new.txt");
    assert!(matches!(scratch.remove(&borrowed), Removal::BranchKept(why) if why.contains("there before")));
    assert_eq!(scratch.git("app", "show tieline/deleted:new.txt"), "work\n");
    assert_eq!(scratch.git("app", "worktree list").lines().count(), 2);
}

#[test]
fn included_files_are_copied_and_go_with_the_worktree_unless_they_were_changed() {
    let scratch = Scratch::new();
    scratch.repository("app");
    scratch.commit("app", ".gitignore", ".env\n*.local\nbuild/\n");
    let text = "\u{feff}# Secrets\r\n.env\r\n*.local \r\n!skipped.local\r\nkept.txt\r\nnotes.md\r\n";
    scratch.write("app/.worktreeinclude", text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    for name in [".env", "deep/er/a.local", "skipped.local", "notes.md", "kept.txt", "../outside"] {
        scratch.write(&format!("app/{name}"), "the person's");
    }
    std::os::unix::fs::symlink("../outside", scratch.path("app/link.local")).unwrap();

    let tree = scratch.worktree("helper");
    let copied = scratch.git(&tree.folder, "ls-files --others");
    assert_eq!(copied, ".env\ndeep/er/a.local\nlink.local\n", "only what is named and ignored");
    assert_eq!(scratch.read("trees/helper/kept.txt"), "one of app\n");
    assert_eq!(tree.folder.join("link.local").read_link().unwrap(), scratch.path("outside"));

    scratch.write("trees/helper/build/made-by-the-set-up", "");
    worktree::seal(&tree, &scratch.environment()).unwrap();
    scratch.write("trees/helper/.env", "the helper's");
    is_kept(&scratch, &tree, "Its copy of .env has been changed");
    scratch.write("trees/helper/.env", "the person's");
    let notes = scratch.write("trees/helper/build/notes", "the helper's");
    is_kept(&scratch, &tree, "such as build/notes");
    fs::remove_file(notes).unwrap();
    fs::remove_file(scratch.path("app/deep/er/a.local")).unwrap();
    is_kept(&scratch, &tree, "a copy of deep/er/a.local, whose original is gone");
    for damaged in ["", "the pers", "\0\0\0"] {
        scratch.write("app/deep/er/a.local", damaged);
        is_kept(&scratch, &tree, "a copy of deep/er/a.local, whose original is gone, damaged");
    }
    let restored = fs::File::open(scratch.write("app/deep/er/a.local", "an earlier version")).unwrap();
    restored.set_modified(std::time::UNIX_EPOCH).unwrap();
    is_kept(&scratch, &tree, "a copy of deep/er/a.local, whose original is gone, damaged or older");
    scratch.write("app/deep/er/a.local", "changed since");
    assert_eq!(scratch.remove(&tree), Removal::Removed);
    assert_eq!(scratch.read("outside"), "the person's");
}

#[test]
fn a_set_up_changes_with_the_scripts_that_its_command_names() {
    let scratch = Scratch::new();
    scratch.repository("app");
    let review = || scratch.setup(&Default::default()).unwrap().review(None);
    assert_eq!(review(), None);
    scratch.write("app/tieline.toml", "[worktree]\nsetup = 'true&&./bin/prepare /etc/passwd ../up'\n");
    scratch.commit("app", "bin/prepare", "echo one\n");
    let first = review().unwrap();
    assert_eq!(first.terms[1..], ["It names the file bin/prepare:\n  | echo one"]);

    scratch.commit("app", "kept.txt", "no part of it\n");
    scratch.write(
        "app/tieline.toml",
        "# Saved on Windows.\r\n[worktree]\r\nsetup = 'true&&./bin/prepare /etc/passwd ../up'\r\n",
    );
    assert_eq!(review().unwrap().content, first.content);
    scratch.commit("app", "bin/prepare", "echo two\n");
    assert_ne!(review().unwrap().content, first.content);
}

#[test]
fn a_script_is_found_however_the_command_reaches_it() {
    for (command, is_committed) in [
        ("cd bin && sh prepare", true),
        ("sh $PWD/bin/prepare", true),
        ("sh \"${TIELINE_SOURCE_TREE}\"/bin/prepare", false),
    ] {
        let scratch = Scratch::new();
        scratch.repository("app");
        scratch.write("app/.env", "SECRET=1");
        scratch.write(
            "app/tieline.toml",
            format!("worktree.setup = 'cp $TIELINE_SOURCE_TREE/.env . && {command}'"),
        );
        let reviews = ["echo one", "echo two"].map(|script| {
            if is_committed {
                scratch.commit("app", "bin/prepare", script)
            } else {
                drop(scratch.write("app/bin/prepare", script))
            }
            scratch.setup(&Default::default()).unwrap().review(None).unwrap()
        });
        assert_ne!(reviews[0].content, reviews[1].content, "{command}");
        assert!(reviews[1].terms.len() == 2 && reviews[1].terms[1].ends_with("| echo two"), "{reviews:?}");
    }
}

#[test]
fn a_branch_that_only_a_remote_has_is_checked_out_from_there() {
    let scratch = Scratch::new();
    scratch.repository("origin");
    scratch.git("origin", "switch -c feature");
    scratch.commit("origin", "new.txt", "theirs\n");
    scratch.git("", "clone --branch main origin app");
    let tree = scratch.try_worktree("helper", Some("feature")).unwrap();
    assert_eq!(scratch.git(&tree.folder, "status --short --branch"), "## feature...origin/feature\n");
    assert_eq!(scratch.diff(&tree).files[0].path, "new.txt");
}
