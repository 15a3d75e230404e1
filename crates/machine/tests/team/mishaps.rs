//! Landing after files were copied, moved, restored or damaged: nothing private lands, and no work is lost.

use std::fs;

use tieline_machine::artifact::{Reader, read_diff};
use tieline_protocol::{Removal, Worktree};

use crate::landings::{HAND_BACK, changed, pair};
use crate::repository::Scratch;

#[test]
fn a_copy_lands_under_no_other_name_and_what_the_set_up_made_is_no_work() {
    let scratch = Scratch::new();
    scratch.repository("app");
    scratch.commit("app", ".worktreeinclude", ".env\n");
    scratch.write("app/.env", "SECRET=1\n");
    let tree = scratch.worktree("helper");
    ["kept.txt", "generated.txt"]
        .iter()
        .for_each(|name| drop(scratch.write(&format!("trees/helper/{name}"), "by the set-up\n")));
    tieline_machine::worktree::seal(&tree, &scratch.environment()).unwrap();
    let duplicate = scratch.write("trees/helper/env.txt", "SECRET=1\n");
    assert!(scratch.land(&tree).unwrap_err().cause.starts_with("env.txt seems to be .env"));
    fs::write(duplicate, "SECRET=\n").unwrap();
    assert_eq!(changed(&scratch, &tree), ["env.txt +1 -0"]);
    scratch.land(&tree).unwrap();
    assert_eq!(
        (scratch.read("app/kept.txt"), scratch.remove(&tree)),
        ("one of app\n".into(), Removal::Removed)
    );
}

#[test]
fn an_edited_copy_lands_under_no_other_name() {
    let scratch = Scratch::new();
    scratch.repository("app");
    scratch.commit("app", ".gitignore", "conf/local.yml\n");
    scratch.commit("app", ".worktreeinclude", "conf/local.yml\n");
    scratch.commit("app", "conf/app.yml", "public\n");
    scratch.write("app/conf/local.yml", "private\n");
    let tree = scratch.worktree("helper");
    let cause = || scratch.land(&tree).unwrap_err().cause;
    scratch.write("trees/helper/conf/local.yml", "private\nport: 2\n");
    let twin = scratch.write("trees/helper/twin.yml", "private\nport: 2\n");
    assert!(cause().starts_with("twin.yml seems to be conf/local.yml"));
    fs::remove_file(twin).unwrap();
    let backup = scratch.write("trees/helper/conf/local.yml.bak", "private\nport: 1\n");
    assert!(cause().contains("conf/local.yml.bak, which seems to be a private file"));
    fs::remove_file(backup).unwrap();
    scratch.write("trees/helper/conf/local.yml.example", "private\nport: 1\n");
    for (name, text, why) in [
        ("conf-old/local.yml", "private\n\n", "seems to be a private file"),
        ("notes", "DB_PASSWORD=hunter2hunter2xyz\n", "seems to hold a new secret"),
    ] {
        let file = scratch.write(&format!("trees/helper/{name}"), text);
        assert!(cause().contains(&format!("{name}, which {why}")));
        fs::remove_file(file).unwrap();
    }
    scratch.land(&tree).unwrap();
    for words in ["mv conf settings", "add .", "commit -m Rename"] {
        scratch.git(&tree.folder, words);
    }
    assert!(cause().starts_with("settings/local.yml seems to be conf/local.yml"));
}

#[test]
fn a_committed_file_takes_no_copy_secret_or_older_version_to_the_branch() {
    let scratch = Scratch::new();
    scratch.repository("app");
    scratch.commit("app", ".worktreeinclude", ".env\n");
    scratch.commit("app", ".env.example", "NAME=\n");
    scratch.commit("app", "fixture", "DB_PASSWORD=hunter2hunter2xyz\n");
    scratch.write("app/.env", "NAME=private\n");
    let tree = scratch.worktree("helper");
    for (name, text, why) in [
        (".env.example", "NAME=private\n", "seems to be .env"),
        ("kept.txt", "API_KEY=hunter2hunter2xyz\n", "seems to hold a new secret"),
        ("kept.txt", "earlier\n", "seems to have been restored"),
    ] {
        let file = fs::File::open(scratch.write(&format!("trees/helper/{name}"), text)).unwrap();
        file.set_modified(std::time::UNIX_EPOCH).unwrap();
        let cause = scratch.land(&tree).unwrap_err().cause;
        assert!(cause.contains(name) && cause.contains(why), "{cause}");
        scratch.git(&tree.folder, "restore .");
    }
    scratch.write("trees/helper/fixture", "DB_PASSWORD=hunter2hunter2xyz\nPORT=80\n");
    scratch.land(&tree).unwrap();
    fs::rename(tree.folder.join("fixture"), tree.folder.join("renamed")).unwrap();
    scratch.land(&tree).unwrap();
    assert!(scratch.read("app/renamed").ends_with("PORT=80\n"));
}

#[test]
fn a_worktree_is_kept_while_git_cannot_read_what_has_landed() {
    let (scratch, tree) = pair();
    scratch.write("trees/helper/new.txt", "the only good copy\n");
    scratch.land(&tree).unwrap();
    let blob = scratch.git("app", "rev-parse HEAD:new.txt");
    let object = format!("app/.git/objects/{}/{}", &blob[..2], blob[2..].trim_end());
    fs::remove_file(scratch.path(&object)).unwrap();
    scratch.write(&object, "");
    assert!(matches!(scratch.remove(&tree), Removal::Kept(why) if why.contains("cannot read")));
}

#[test]
fn a_restored_folder_or_a_zeroed_file_undoes_nothing_on_the_branch() {
    let (scratch, tree) = pair();
    let file = scratch.write("trees/helper/new.txt", "new\n");
    scratch.land(&tree).unwrap();
    let cause = || scratch.land(&tree).unwrap_err().cause;
    for zeroed in ["\0".repeat(4), format!("start{}end\n", "\0".repeat(512))] {
        fs::write(&file, &zeroed).unwrap();
        assert!(cause().starts_with("new.txt is filled with zeros"));
        let added = scratch.write("trees/helper/added.txt", zeroed);
        assert!(cause().starts_with("added.txt is filled with zeros"));
        fs::remove_file(added).unwrap();
    }

    fs::write(&file, "earlier\n").unwrap();
    fs::File::open(&file).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    scratch.commit("trees/helper", "unrelated.txt", "later\n");
    assert!(cause().starts_with("new.txt seems to have been restored"));
    fs::remove_file(file).unwrap();
    let folder = fs::File::open(&tree.folder).unwrap();
    folder.set_modified(std::time::UNIX_EPOCH).unwrap();
    assert!(cause().starts_with("new.txt seems to have been restored"));
    folder.set_modified(std::time::SystemTime::now()).unwrap();
    let link = tree.folder.join(".git");
    fs::write(&link, fs::read(&link).unwrap()).unwrap();
    assert!(cause().starts_with("new.txt seems to have been restored"));
    assert_eq!(scratch.read("app/new.txt"), "new\n");
    scratch.git(&tree.folder, "commit -am Meant");
    scratch.land(&tree).unwrap();
    assert!(!scratch.path("app/new.txt").exists());
}

#[test]
fn a_folder_that_is_renamed_or_moved_in_is_work_however_old_its_files_are() {
    let scratch = Scratch::new();
    scratch.repository("app");
    scratch.commit("app", "src/a.rs", "code\n");
    scratch.write("drafts/one.rs", "the only copy\n");
    scratch.write("ignored/two.md", "another only copy\n");
    let tree = scratch.worktree("helper");
    for (from, to) in [("trees/helper/src", "lib"), ("drafts", "drafts"), ("ignored", "target")] {
        fs::rename(scratch.path(from), tree.folder.join(to)).unwrap();
    }
    scratch.land(&tree).unwrap();
    assert_eq!(scratch.git("app", "ls-files *.rs"), "drafts/one.rs\nlib/a.rs\n");

    fs::rename(tree.folder.join("lib"), tree.folder.join("src")).unwrap();
    scratch.land(&tree).unwrap();
    assert_eq!(scratch.read("app/src/a.rs"), "code\n");
    assert!(matches!(scratch.remove(&tree), Removal::Kept(why) if why.contains("target/two.md")));
}

#[test]
fn a_record_that_is_restored_damaged_or_lost_hides_no_work_and_lands_no_copy() {
    let mishaps: [fn(&std::path::Path) -> std::io::Result<()>; 4] = [
        |record| fs::write(record, fs::read(record)?),
        |record| fs::write(record, &fs::read(record)?[..12]),
        |record| fs::write(record, ""),
        |record| fs::remove_file(record),
    ];
    for mishap in mishaps {
        let scratch = Scratch::new();
        scratch.repository("app");
        scratch.write("app/.gitignore", "local.conf\n");
        scratch.write("app/.worktreeinclude", "local.conf\n");
        let original = scratch.write("app/local.conf", "private\n");
        let tree = scratch.worktree("helper");
        scratch.write("trees/helper/new.txt", "work\n");
        fs::remove_file(original).unwrap();
        for record in ["trees/helper.copies", "app/.git/worktrees/helper/TIELINE_COPIES"] {
            mishap(&scratch.path(record)).unwrap();
        }
        assert_eq!(changed(&scratch, &tree), ["new.txt +1 -0"]);
        assert!(matches!(scratch.remove(&tree), Removal::Kept(why) if why.contains("new.txt")));
    }
}

#[test]
fn a_loose_file_that_is_named_like_a_secret_lands_only_once_it_is_committed() {
    let (scratch, tree) = pair();
    scratch.write("trees/helper/.env.example", "KEY=\n");
    scratch.write("trees/helper/.env.local", "KEY=1\n");
    assert!(scratch.land(&tree).unwrap_err().cause.contains(".env.local, which looks like a secret"));
    scratch.commit("trees/helper", ".env.local", "KEY=1\n");
    scratch.land(&tree).unwrap();
    assert_eq!(scratch.read("app/.env.local"), "KEY=1\n");
}

#[test]
fn a_loose_file_does_not_land_because_its_ignore_rule_was_lost() {
    let scratch = Scratch::new();
    scratch.repository("app");
    scratch.commit("app", ".gitignore", "data/\n");
    let tree = scratch.worktree("helper");
    scratch.write("trees/helper/data/list.csv", "private\n");
    scratch.write("trees/helper/.gitignore", "");
    assert!(scratch.land(&tree).unwrap_err().cause.contains("data/list.csv, which git ignored"));
}

#[test]
fn a_lost_index_deletes_no_file_from_the_branch() {
    let (scratch, tree) = pair();
    tieline_machine::worktree::seal(&tree, &scratch.environment()).unwrap();
    scratch.write("trees/helper/new.txt", "new\n");
    let index = scratch.git(&tree.folder, "rev-parse --git-path index");
    fs::write(index.trim(), "").unwrap();
    assert!(scratch.land(&tree).unwrap_err().cause.contains(index.trim()));
    fs::remove_file(index.trim()).unwrap();
    assert!(scratch.land(&tree).unwrap_err().next.contains("git reset"));
    scratch.git(&tree.folder, "add new.txt");
    assert_eq!(changed(&scratch, &tree), ["new.txt +1 -0"]);
    scratch.land(&tree).unwrap();
    assert_eq!(scratch.read("app/kept.txt"), "one of app\n");
}

#[test]
fn a_conflict_that_has_no_markers_is_not_resolved_by_putting_the_folder_back_from_a_copy() {
    let (scratch, tree) = pair();
    scratch.write("trees/helper/picture", "\0the helper's");
    scratch.commit("app", "picture", "\0the person's");
    scratch.land_with(&tree, HAND_BACK).unwrap();
    for file in [".git", "picture"].map(|name| tree.folder.join(name)) {
        fs::write(&file, fs::read(&file).unwrap()).unwrap();
    }
    assert!(scratch.land(&tree).unwrap_err().cause.contains("in picture."));
    scratch.git(&tree.folder, "add picture");
    scratch.land(&tree).unwrap();
    assert_eq!(scratch.read("app/picture"), "\0the helper's");
}

#[test]
fn a_loose_file_that_sharing_would_hold_back_or_that_was_emptied_stops_the_landing() {
    let scratch = Scratch::new();
    scratch.repository("app");
    scratch.commit("app", ".gitignore", "/data/\n");
    scratch.write("app/data/list.csv", "private\n");
    let tree = scratch.worktree("helper");
    let stops_at = |why: &str| {
        let cause = scratch.land(&tree).unwrap_err().cause;
        assert!(cause.contains(why), "{cause}");
        scratch.git(&tree.folder, "clean -f");
    };
    scratch.write("trees/helper/fetched.csv", "private\n");
    stops_at("fetched.csv, which seems to be a private file");
    scratch.git(&tree.folder, "archive --output=backup.tgz HEAD");
    stops_at("backup.tgz, which is an archive");
    let moved = fs::File::open(scratch.write("trees/helper/moved.json", "{}")).unwrap();
    moved.set_modified(std::time::UNIX_EPOCH).unwrap();
    stops_at("moved.json, which seems to have been copied or moved");
    scratch.write("trees/helper/.bash_history", "ls\n");
    stops_at(".bash_history, which is hidden");
    scratch.write("trees/helper/long.txt", &"A line\n".repeat(600)[..4096]);
    stops_at("long.txt ends within a line");
    scratch.write("trees/helper/kept.txt", "private\n");
    stops_at("kept.txt, which seems to be a private file");
    for cut in ["one of a", ""] {
        scratch.write("trees/helper/kept.txt", cut);
        stops_at("kept.txt has been emptied or cut short");
    }
    scratch.git(&tree.folder, "commit -am Meant");
    for folder in ["a", "b"] {
        scratch.write(&format!("trees/helper/{folder}/.editorconfig"), "root = true\n");
    }
    scratch.land(&tree).unwrap();
}

#[test]
fn a_worktree_that_was_wiped_deletes_nothing_from_the_branch() {
    let scratch = Scratch::new();
    scratch.repository("app");
    scratch.commit("app", "second.txt", "two\n");
    let tree = scratch.worktree("helper");
    scratch.git(&tree.folder, "rm -r [a-z]*");
    assert!(scratch.land(&tree).unwrap_err().cause.contains("has lost all its files"));
}

#[test]
fn a_file_that_is_renamed_with_its_conflict_markers_does_not_land() {
    let (scratch, tree) = pair();
    scratch.write("trees/helper/kept.txt", "the helper's\n");
    scratch.commit("app", "kept.txt", "the person's\n");
    scratch.land_with(&tree, HAND_BACK).unwrap();
    fs::rename(tree.folder.join("kept.txt"), tree.folder.join("kept.rs")).unwrap();
    assert!(scratch.land(&tree).unwrap_err().cause.contains("in kept.rs."));
}

#[test]
fn what_the_set_up_changed_is_neither_shared_nor_landed_though_its_record_is_emptied() {
    let (scratch, tree) = pair();
    scratch.write("trees/helper/kept.txt", "private\n");
    tieline_machine::worktree::seal(&tree, &scratch.environment()).unwrap();
    scratch.write("trees/helper/new.txt", "work\n");
    scratch.write("trees/helper.copies", "");
    let shared = read_diff(&Reader { project: tree.folder.to_path_buf(), ..Reader::default() }).unwrap();
    assert_eq!(shared.left_out, ["kept.txt (which the worktree's set-up wrote)"]);
    scratch.land(&tree).unwrap();
    assert_eq!([scratch.read("app/kept.txt"), scratch.read("app/new.txt")], ["one of app\n", "work\n"]);
}

#[test]
fn a_copy_is_kept_once_its_original_has_a_block_of_zeros_or_is_its_template_or_a_link_to_it() {
    let scratch = Scratch::new();
    scratch.repository("app");
    scratch.commit("app", ".worktreeinclude", ".env\n");
    scratch.write("app/.env", "A=1\nB=2\nC=3\n");
    let tree = scratch.worktree("helper");
    scratch.write("app/.env", "A=1\n\0\0\0\0C=3\n");
    assert!(matches!(scratch.remove(&tree), Removal::Kept(why) if why.contains("copy of .env")));
    fs::copy(scratch.write("app/.env.example", "A=\nB=\nC=\n"), scratch.path("app/.env")).unwrap();
    assert!(matches!(scratch.remove(&tree), Removal::Kept(why) if why.contains("copy of .env")));
    fs::remove_file(scratch.path("app/.env")).unwrap();
    std::os::unix::fs::symlink(tree.folder.join(".env"), scratch.path("app/.env")).unwrap();
    assert!(matches!(scratch.remove(&tree), Removal::Kept(why) if why.contains("copy of .env")));
    fs::remove_file(scratch.path("app/.env")).unwrap();
    scratch.write("app/.env", "A=1\nB=4\nC=3\n");
    assert_eq!(scratch.remove(&tree), Removal::Removed);
}

#[test]
fn nothing_lands_on_a_branch_whose_checkout_has_been_moved_until_git_finds_it() {
    let (scratch, tree) = pair();
    scratch.write("trees/helper/new.txt", "work\n");
    scratch.git("app", "switch -c side");
    scratch.git("app", "worktree add ../second main");
    fs::rename(scratch.path("second"), scratch.path("third")).unwrap();
    assert!(scratch.land(&tree).unwrap_err().cause.contains("git cannot find"));
    scratch.git("third", "worktree repair");
    scratch.land(&tree).unwrap();
    assert_eq!(scratch.read("third/new.txt"), "work\n");
}

/// Leaves the worktree with a conflict in `kept.txt` that is resolved, and with the person's `oops.txt` merged in.
fn handed_back() -> (Scratch, Worktree) {
    let (scratch, tree) = pair();
    scratch.write("trees/helper/kept.txt", "edited\n");
    scratch.commit("app", "kept.txt", "the person's\n");
    scratch.commit("app", "oops.txt", "private\n");
    scratch.land_with(&tree, HAND_BACK).unwrap();
    scratch.write("trees/helper/kept.txt", "both\n");
    (scratch, tree)
}

#[test]
fn a_commit_that_is_dropped_after_a_hand_back_stays_gone() {
    for agent_commits in [false, true] {
        let (scratch, tree) = handed_back();
        if agent_commits {
            scratch.git(&tree.folder, "commit -a --no-edit");
        }
        scratch.git("app", "reset --hard HEAD~");
        assert_eq!(changed(&scratch, &tree), ["kept.txt +1 -1"]);
        scratch.land(&tree).unwrap();
        assert_eq!(scratch.git("app", "log --oneline --full-history -- oops.txt"), "");
        assert_eq!((&*scratch.read("app/kept.txt"), scratch.remove(&tree)), ("both\n", Removal::Removed));
    }
}

#[test]
fn files_that_are_put_back_undo_neither_a_merge_nor_a_landing() {
    let (scratch, tree) = handed_back();
    fs::remove_file(tree.folder.join("oops.txt")).unwrap();
    assert!(scratch.land(&tree).unwrap_err().cause.starts_with("oops.txt has lost what the merge"));

    let (scratch, tree) = pair();
    let landed = scratch.write("trees/helper/new.txt", "work\n");
    scratch.land(&tree).unwrap();
    fs::remove_file(landed).unwrap();
    for name in ["kept.txt", "stored.dat"] {
        fs::remove_file(tree.folder.join(name)).unwrap();
        fs::copy(scratch.path("app").join(name), tree.folder.join(name)).unwrap();
    }
    assert!(scratch.land(&tree).unwrap_err().cause.starts_with("new.txt seems to have been restored"));
}

#[test]
fn a_file_that_was_edited_and_then_cut_within_a_line_does_not_land() {
    let (scratch, tree) = pair();
    let text: String = (1..100).map(|line| format!("This is line {line} of the file.\n")).collect();
    scratch.commit("trees/helper", "long.txt", &text);
    let edited = text.replacen("This", "That one", 1);
    scratch.write("trees/helper/long.txt", &edited[..1000]);
    assert!(scratch.land(&tree).unwrap_err().cause.contains("cut short within a line"));
    scratch.write("trees/helper/long.txt", edited.trim_end());
    scratch.land(&tree).unwrap();
}

#[test]
fn what_only_the_index_still_has_stops_a_landing() {
    let (scratch, tree) = pair();
    for (name, afterwards) in [("new.txt", ""), ("kept.txt", "one of app\n")] {
        scratch.write(&format!("trees/helper/{name}"), "staged\n");
        scratch.git(&tree.folder, "add .");
        scratch.write(&format!("trees/helper/{name}"), afterwards);
        assert!(
            scratch.land(&tree).unwrap_err().cause.starts_with(&format!("{name} has lost what was staged"))
        );
        scratch.git(&tree.folder, "restore .");
    }
    scratch.write("trees/helper/kept.txt", "edited again\n");
    scratch.land(&tree).unwrap();
}

#[test]
fn work_is_not_taken_for_landed_because_another_agents_worktree_was_made_from_it() {
    let (scratch, tree) = pair();
    scratch.commit("trees/helper", "feature.txt", "work\n");
    scratch.git(&tree.folder, "worktree add -b tieline/reviewer ../reviewer");
    assert!(matches!(scratch.remove(&tree), Removal::Kept(why) if why.contains("no other branch")));
    scratch.land(&tree).unwrap();
    assert_eq!(scratch.remove(&tree), Removal::Removed);
}

#[test]
fn a_commit_whose_object_was_emptied_neither_lands_nor_lets_its_worktree_go() {
    let (scratch, tree) = pair();
    scratch.commit("trees/helper", "new.txt", "work\n");
    let blob = scratch.git(&tree.folder, "rev-parse HEAD:new.txt");
    let object = scratch.path(&format!("app/.git/objects/{}/{}", &blob[..2], blob[2..].trim_end()));
    let empty = || fs::remove_file(&object).and_then(|()| fs::write(&object, "")).unwrap();
    scratch.git("app", "switch -c other");
    empty();
    assert!(scratch.land(&tree).unwrap_err().cause.contains("cannot read its own copy"));
    fs::remove_file(&object).unwrap();
    scratch.git(&tree.folder, "add --renormalize .");
    scratch.land(&tree).unwrap();
    // It makes git trust the working tree's file again.
    scratch.git(&tree.folder, "status");
    empty();
    assert!(matches!(scratch.remove(&tree), Removal::Kept(why) if why.contains("cannot read its own copy")));
}

#[test]
fn a_folder_that_was_moved_and_left_a_link_behind_lands() {
    let (scratch, tree) = pair();
    scratch.commit("trees/helper", "src/a.rs", "code\n");
    fs::rename(tree.folder.join("src"), tree.folder.join("lib")).unwrap();
    std::os::unix::fs::symlink("lib", tree.folder.join("src")).unwrap();
    scratch.land(&tree).unwrap();
    assert!(scratch.path("app/src").is_symlink() && scratch.read("app/lib/a.rs") == "code\n");
}
