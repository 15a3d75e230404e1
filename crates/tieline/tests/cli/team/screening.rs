//! Which files leave an agent unasked, and which wait for the person.

use std::os::unix::fs::symlink;

use super::*;

/// Joined here, so that no scanner takes it for a leak.
fn token() -> String {
    ["ghp", &"a1B2".repeat(9)].join("_")
}

fn write(project: &Path, name: &str, text: &str) {
    fs::create_dir_all(project.join(name).parent().unwrap()).unwrap();
    fs::write(project.join(name), text).unwrap();
}

/// Gives the project api one file of each kind that must not leave unasked. Returns each with the reason.
fn plant(world: &World) -> [(&'static str, &'static str); 8] {
    extend_contract(world, "\n[unreadable]\nignore_files = ['${folder}/denied.rules']\n");
    let api = world.project("api");
    let tracked = [
        (".gitignore", "local.cfg\n"),
        (".gitattributes", "vault/* filter=crypt\n"),
        ("denied.rules", "customers/\n"),
        ("vault/plan", "as it was\n"),
        ("customers/list.csv", "as it was\n"),
        ("config.py", "port = 80\n"),
    ];
    tracked.iter().for_each(|(name, text)| write(&api, name, text));
    committed(world, "api");
    write(&api, "config.py", &format!("key = '{}' # private\n", token()));
    write(&api, "deploy.sh", "export DB_PASSWORD=private-word\n");
    let by_path =
        ["local.cfg", ".aws/config", "vault/plan", "customers/list.csv", "server.pem", "credentials.json"];
    by_path.iter().for_each(|name| write(&api, name, "private\n"));
    [
        ("local.cfg", "git ignores"),
        (".aws/config", "is hidden"),
        ("vault/plan", "through a filter"),
        ("customers/list.csv", "own rules"),
        ("server.pem", "like a secret"),
        ("credentials.json", "like a secret"),
        ("config.py", "like a secret"),
        ("deploy.sh", "like a secret"),
    ]
}

#[track_caller]
fn assert_is_held(sent: &Value, because: &str) {
    let reason = &sent["reason"];
    assert!(reason["code"] == "review" && reason["text"].as_str().unwrap().contains(because), "{sent}");
}

#[test]
fn a_private_file_waits_for_the_person_however_it_is_sent() {
    let (world, ann, bob) = pair();
    let planted = plant(&world);
    for (name, because) in planted {
        assert_is_held(&ann.json(&["link", "share", "bob", name]), because);
    }
    symlink("local.cfg", world.project("api").join("notes.md")).unwrap();
    let temp = tempfile::NamedTempFile::new_in("/tmp").unwrap();
    assert_is_held(
        &ann.json(&["link", "share", "bob", temp.path().to_str().unwrap()]),
        "outside the project",
    );
    assert_is_held(&ann.json(&["link", "share", "bob", "notes.md"]), "git ignores");
    assert_is_held(
        &ann.json(&["link", "send", "shop/", "Look", "--attach", "local.cfg"])["messages"][0],
        "ignores",
    );
    let attached = ann.json(&["link", "send", "bob", "Look", "--attach", "local.cfg"]);
    let as_body = ann.json(&["link", "send", "bob", "--file", "local.cfg"]);
    [&attached, &as_body].iter().for_each(|sent| assert_is_held(sent, "git ignores"));

    // Neither a new hub, a change of the link nor the receiver's own commands release it.
    kill_hub(&world);
    world.json(&["connect", "ann", "bob", "--mode", "auto"]);
    refused(bob.attempt(&["link", "fetch", id(&attached)]), "not_approved");
    let seen = [bob.json(&["link", "status"]), bob.json(&["link", "inbox"])];
    assert!(!format!("{seen:?}").contains("private") && bob.typed().is_empty(), "{seen:?}");
    assert_eq!(world.list(&["pending"]).len(), planted.len() + 5);
    world.json(&["approve", id(&as_body)]);
    bob.wait_for_prompt("private");
}

#[test]
fn tracked_files_and_new_source_files_go_at_once() {
    let (world, ann, _bob) = pair();
    let api = world.project("api");
    write(&api, "tests/key.pem", &token());
    write(&api, ".github/ci.yml", "on: push\n");
    committed(&world, "api");
    write(&api, "src/token.rs", "const PASSWORD: &str = env!(\"PASSWORD\");\n");
    write(&api, "env.example", "DB_PASSWORD=change-me\n");
    for name in ["prices.txt", "tests/key.pem", ".github/ci.yml", "src/token.rs", "env.example"] {
        world.reaches(&ann.json(&["link", "share", "bob", name]), "delivered");
    }
}

#[test]
fn an_archive_goes_at_once_only_while_each_byte_is_as_it_was_committed() {
    let (world, ann, _bob) = pair();
    let archive = world.project("api").join("data.gz");
    fs::write(&archive, b"\x1f\x8b\x08\xf8").unwrap();
    committed(&world, "api");
    world.reaches(&ann.json(&["link", "share", "bob", "data.gz"]), "delivered");
    fs::write(&archive, b"\x1f\x8b\x08\xf9").unwrap();
    assert_is_held(&ann.json(&["link", "share", "bob", "data.gz"]), "an archive");
}

#[test]
fn a_diff_leaves_private_files_out_and_names_them() {
    let (world, ann, bob) = pair();
    let planted = plant(&world);
    refused(ann.attempt(&["link", "share", "bob", "--diff"]), "git");
    write(&world.project("api"), "prices.txt", "tea 4\n");
    write(&world.project("api"), "src/new.rs", "fn new() {}\n");
    let sent = world.reaches(&ann.json(&["link", "send", "bob", "Review it", "--diff"]), "delivered");

    let patch = text(&bob, &["link", "fetch", id(&sent)]);
    assert_eq!(patch.matches("diff --git").count(), 2, "{patch}");
    assert!(patch.contains("+tea 4") && patch.contains("+fn new") && !patch.contains("private"), "{patch}");
    // What git ignores is no change at all.
    let prompt = bob.wait_for_prompt("Review it");
    assert!(planted[1..].iter().all(|(name, _)| prompt.contains(name)), "{prompt}");
}

#[test]
fn a_home_that_is_a_repository_gives_away_nothing_untracked() {
    let (world, _bob) = single();
    git(&world, &world.home(), &["init"]);
    write(&world.home(), ".ssh/work", "private\n");
    write(&world.home(), "Documents/taxes.txt", "private\n");
    let ann = world.fake(world.home(), "ann");
    assert_is_held(&ann.json(&["link", "share", "bob", ".ssh/work"]), "is hidden");
    assert_is_held(&ann.json(&["link", "share", "bob", "Documents/taxes.txt"]), "home folder");
}

#[test]
fn copies_stop_at_their_quota_until_some_are_deleted() {
    let (world, ann, _bob) = pair();
    set(&world, "artifacts.quota_mib", "1");
    fs::File::create(world.project("api").join("dump")).unwrap().set_len(600 << 10).unwrap();
    let share = ["link", "share", "bob", "dump"];
    let first = ann.json(&share);
    assert!(refused(ann.attempt(&share), "quota_full").contains("artifacts.quota_mib"));
    fs::remove_dir_all(world.tieline_home().join("artifacts").join(id(&first))).unwrap();
    ann.json(&share);
}

#[test]
fn an_agent_in_another_checkout_does_not_send_its_projects_diff_for_that_ones() {
    let (world, ann, _bob) = pair();
    write(&committed(&world, "api"), "prices.txt", "tea 4\n");
    refused(ann.run("cd ../shop && tieline-agent link share bob --diff --json"), "outside_project");
}

#[test]
fn a_secret_is_held_however_its_file_was_saved() {
    let (world, ann, _bob) = pair();
    committed(&world, "api");
    let line = "DB_PASSWORD=private-word\r\n";
    let marked = format!("\u{feff}{line}");
    for (name, bytes) in [
        ("marked.txt", marked.clone().into_bytes()),
        ("little.txt", marked.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("big.txt", marked.encode_utf16().flat_map(u16::to_be_bytes).collect()),
        ("returns.txt", format!("port=80\r{}\rhost=db", line.trim()).into_bytes()),
    ] {
        fs::write(world.project("api").join(name), bytes).unwrap();
        assert_is_held(&ann.json(&["link", "share", "bob", name]), "like a secret");
    }
}

#[test]
fn the_agents_own_rules_hold_however_they_were_saved_and_nothing_goes_while_they_are_unknown() {
    let (world, ann, _bob) = pair();
    plant(&world);
    let rules = world.project("api").join("denied.rules");
    let marked = "\u{feff}customers/\r\n";
    let wide = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [marked.as_bytes().to_vec(), wide, b"# f\xfcr mich\ncustomers/\n".to_vec()] {
        fs::write(&rules, bytes).unwrap();
        assert_is_held(&ann.json(&["link", "share", "bob", "customers/list.csv"]), "own rules");
    }
    let refusal = || refused(ann.run("tieline-agent link share bob customers/list.csv --json"), "io");
    fs::remove_file(&rules).unwrap();
    symlink("/not/mounted", &rules).unwrap();
    assert!(refusal().contains("denied.rules"));
    fs::write(world.tieline_home().join("agents/fake-agent.toml"), "oops =").unwrap();
    assert!(refusal().contains("contract"));
}

#[test]
fn an_ignored_file_is_held_though_it_is_staged_or_in_a_repository_of_its_own() {
    let (world, ann, _bob) = pair();
    committed(&world, "api");
    let api = world.project("api");
    write(&api, "staged.csv", "private\n");
    world.program(&api, "git").args(["add", "-A"]).run().ok();
    write(&api, ".gitignore", "staged.csv\nprivate/\n");
    write(&api, "private/diary.txt", "private\n");
    world.program(&api, "git").args(["init", "-q", "private"]).run().ok();
    for name in ["staged.csv", "private/diary.txt"] {
        assert_is_held(&ann.json(&["link", "share", "bob", name]), "git ignores");
    }
}

#[test]
fn an_ignored_file_is_held_though_its_rule_has_been_deleted() {
    let (world, ann, _bob) = pair();
    let api = world.project("api");
    write(&api, ".gitignore", "/data/\n");
    committed(&world, "api");
    write(&api, "data/customers.csv", "private\n");
    write(&api, "new.rs", "fn new() {}\n");
    write(&api, ".gitignore", "target\n");
    world.reaches(&ann.json(&["link", "share", "bob", "new.rs"]), "delivered");
    assert_is_held(&ann.json(&["link", "share", "bob", "data/customers.csv"]), "an earlier rule");

    let branch = git(&world, &api, &["symbolic-ref", "HEAD"]);
    write(&api.join(".git"), branch.trim(), "");
    refused(ann.run("tieline --json link share bob data/customers.csv"), "git");
}

#[test]
fn an_ignored_file_is_held_though_a_checkout_or_a_stash_has_taken_its_rule_away() {
    let (world, ann, _bob) = pair();
    let api = committed(&world, "api");
    let move_in_2001 = |arguments: &[&str]| {
        world.program(&api, "git").args(arguments).env("GIT_COMMITTER_DATE", "2001-01-01T00:00Z").run().ok();
    };
    git(&world, &api, &["branch", "old"]);
    write(&api, ".gitignore", "*.db\n");
    committed(&world, "api");
    write(&api, "customers.db", "private\n");
    write(&api, "notes.txt", "private\n");
    write(&api, ".gitignore", "*.db\nnotes.txt\n");
    git(&world, &api, &["stash"]);
    git(&world, &api, &["checkout", "old"]);
    for name in ["customers.db", "notes.txt"] {
        assert_is_held(&ann.json(&["link", "share", "bob", name]), "an earlier rule");
    }
    refused(ann.attempt(&["link", "share", "bob", "--diff"]), "git");

    // A rule that was gone before a file was made has no say over it.
    git(&world, &api, &["reflog", "expire", "--expire=all", "--all"]);
    move_in_2001(&["checkout", "--detach", "refs/stash"]);
    move_in_2001(&["checkout", "old"]);
    world.reaches(&ann.json(&["link", "share", "bob", "customers.db"]), "delivered");
}

#[test]
fn an_ignored_file_is_held_though_its_uncommitted_rule_has_been_stashed() {
    let (world, ann, _bob) = pair();
    let api = committed(&world, "api");
    write(&api, ".gitignore", "customers.csv\n");
    write(&api, "customers.csv", "private\n");
    git(&world, &api, &["stash", "--include-untracked"]);
    assert_is_held(&ann.json(&["link", "share", "bob", "customers.csv"]), "an earlier rule");
}

#[test]
fn a_backup_is_held_though_it_lost_its_ending_or_either_file_has_grown() {
    let (world, ann, _bob) = pair();
    let api = world.project("api");
    write(&api, ".gitignore", "notes.txt\n*.local\n");
    committed(&world, "api");
    ann.run("seq 100 >notes.txt; echo 1 >notes.bak; seq 90 >shorter.md; seq 110 >longer.md; seq 2 >tiny.md")
        .ok();
    ann.run("echo 2 >db.local; touch -t 202001010000 db.local; mv db.local db.old").ok();
    for name in ["notes.bak", "shorter.md", "longer.md", "db.old"] {
        assert_is_held(&ann.json(&["link", "share", "bob", name]), "copied or moved");
    }
    world.reaches(&ann.json(&["link", "share", "bob", "tiny.md"]), "delivered");
}

#[test]
fn a_private_file_is_held_in_place_of_its_template_and_the_template_itself_is_not() {
    let (world, ann, _bob) = pair();
    let api = world.project("api");
    write(&api, ".gitignore", ".env\n*~\n");
    ann.run("seq 100 >.env.example; cp .env.example ~/shared; ln -s ~/shared .env").ok();
    committed(&world, "api");
    let share = |name| ann.json(&["link", "share", "bob", name]);
    world.reaches(&share(".env.example"), "delivered");
    ann.run("echo NEW= >>.env.example; echo code >a.rs; cp a.rs a.rs~").ok();
    [".env.example", "a.rs"].iter().for_each(|name| drop(world.reaches(&share(name), "delivered")));
    ann.run("echo private >.env; cp .env .env.example; cp .env scratch.txt").ok();
    [".env.example", "scratch.txt"].iter().for_each(|name| assert_is_held(&share(name), "copied or moved"));
}

#[test]
fn an_ignored_file_is_held_though_its_folder_was_put_aside_or_its_dot_dropped() {
    let (world, ann, _bob) = pair();
    let api = world.project("api");
    write(&api, ".gitignore", "db/*.csv\n.env\n");
    write(&api, "db/schema.sql", "CREATE TABLE customers;\n");
    committed(&world, "api");
    ann.run("echo 1 >db/customers.csv; mv db aside; git restore db").ok();
    ann.run("echo 2 >.env; touch -t 202001010000 .env; mv .env env.txt; echo 3 >env.py").ok();
    for name in ["aside/customers.csv", "env.txt"] {
        assert_is_held(&ann.json(&["link", "share", "bob", name]), "copied or moved");
    }
    world.reaches(&ann.json(&["link", "share", "bob", "env.py"]), "delivered");
}

#[test]
fn a_backup_in_another_folder_is_held_by_its_name() {
    let (world, ann, _bob) = pair();
    let api = world.project("api");
    write(&api, ".gitignore", "config/local.yml\n/notes.txt\n/data/\n");
    committed(&world, "api");
    let backups = ["backups/local.yml", "old/data/list.csv", "docs/notes.txt.bak", "docs/local-old.yml"];
    for name in backups.into_iter().chain(["config/local.yml", "notes.txt", "docs/notes.txt"]) {
        write(&api, name, name);
    }
    for name in backups {
        assert_is_held(&ann.json(&["link", "share", "bob", name]), "copied or moved");
    }
    world.reaches(&ann.json(&["link", "share", "bob", "docs/notes.txt"]), "delivered");
}

#[test]
fn a_committed_file_is_held_once_git_has_been_told_not_to_follow_it() {
    let (world, ann, _bob) = pair();
    let api = world.project("api");
    let names = ["removed.txt", "skipped.txt", "assumed.txt"];
    names.iter().for_each(|name| write(&api, name, "template\n"));
    committed(&world, "api");
    git(&world, &api, &["rm", "--cached", "removed.txt"]);
    git(&world, &api, &["update-index", "--skip-worktree", "skipped.txt"]);
    git(&world, &api, &["update-index", "--assume-unchanged", "assumed.txt"]);
    for name in names {
        write(&api, name, "private\n");
        assert_is_held(&ann.json(&["link", "share", "bob", name]), "does not follow");
    }
}

#[test]
fn a_copied_file_is_held_though_its_worktree_lacks_the_rule_that_ignores_it() {
    let (world, _ann, _bob) = pair();
    let api = committed(&world, "api");
    for name in [".gitignore", ".worktreeinclude"] {
        write(&api, name, "customers.csv\n");
    }
    write(&api, "customers.csv", "private\n");
    let run = ["run", "--detach", "--name", "cat", "--worktree", "--yes", "--", "fake-agent"];
    world.command(&api, run).run().ok();
    let cat = world.find_fake("cat");
    assert_is_held(&cat.json(&["link", "share", "bob", "customers.csv"]), "git ignores");
    cat.run(r#"rm "$PWD.copies""#).ok();
    assert_is_held(&cat.json(&["link", "share", "bob", "customers.csv"]), "git ignores");
    cat.run("mv customers.csv list.csv").ok();
    assert_is_held(&cat.json(&["link", "share", "bob", "list.csv"]), "copied or moved");
    cat.run("rm .git").ok();
    assert!(refused(cat.attempt(&["link", "share", "bob", "list.csv"]), "io").contains("lost its .git"));
}

#[test]
fn a_backup_of_a_private_file_is_held_by_its_name_or_its_content() {
    let (world, ann, _bob) = pair();
    let api = world.project("api");
    write(&api, ".gitignore", "data/\nnotes.txt\nempty.log\n");
    committed(&world, "api");
    let files = [
        ("notes.txt", "private\n"),
        ("twin.md", "private\n"),
        ("notes.txt~", "private, earlier\n"),
        ("notes.txt.mine", "private, later\n"),
        ("data.old/list.csv", "private too\n"),
        ("empty.log", ""),
        ("__init__.py", ""),
        ("prices-old.txt", "tea 2.5\n"),
    ];
    files.iter().for_each(|(name, text)| write(&api, name, text));
    for name in ["twin.md", "notes.txt~", "notes.txt.mine", "data.old/list.csv"] {
        assert_is_held(&ann.json(&["link", "share", "bob", name]), "copied or moved");
    }
    let diff = ann.json(&["link", "share", "bob", "--diff"]);
    let patch = world.tieline(["link", "fetch", id(&diff)]).ok().stdout;
    assert!(
        patch.contains("__init__.py") && patch.contains("tea 2.5") && !patch.contains("private"),
        "{patch}"
    );
}

#[test]
fn an_ignored_file_is_held_though_its_folder_has_been_renamed() {
    let (world, ann, _bob) = pair();
    let api = world.project("api");
    write(&api, ".gitignore", "/conf/prod.yml\n");
    write(&api, "conf/dev.yml", "port: 80\n");
    committed(&world, "api");
    write(&api, "conf/prod.yml", "private\n");
    for step in [&["mv", "conf", "config"][..], &["commit", "-m", "Rename"]] {
        git(&world, &api, step);
        assert_is_held(&ann.json(&["link", "share", "bob", "config/prod.yml"]), "copied or moved");
    }
    world.reaches(&ann.json(&["link", "share", "bob", "config/dev.yml"]), "delivered");
}

#[test]
fn an_ignored_file_is_held_though_it_has_been_moved_out_of_its_rules_reach() {
    let (world, ann, _bob) = pair();
    let api = world.project("api");
    write(&api, ".gitignore", "/mine.md\n/build\n");
    write(&api, "conf/.gitignore", "*.local\n");
    write(&api, "conf/dev.yml", "port: 80\n");
    committed(&world, "api");
    ann.run("echo 1 >mine.md; echo 2 >conf/a.local; mkdir config; mv conf/* mine.md config; cp -R .git git")
        .ok();
    for name in ["config/mine.md", "config/a.local", "git/config"] {
        assert_is_held(&ann.json(&["link", "share", "bob", name]), "copied or moved");
    }
    write(&api, "src/build/plan.rs", "fn plan() {}\n");
    world.reaches(&ann.json(&["link", "share", "bob", "src/build/plan.rs"]), "delivered");
}

#[test]
fn a_copy_is_held_whatever_makes_its_original_private() {
    let (world, ann, _bob) = pair();
    let api = world.project("api");
    write(&api, "conf/app.yml", "host: example\n");
    committed(&world, "api");
    git(&world, &api, &["update-index", "--skip-worktree", "conf/app.yml"]);
    let share = |name| ann.json(&["link", "share", "bob", name]);
    for (original, copy) in [("conf/app.yml", "a.md"), ("credentials.json", "b.md"), (".localrc", "c.md")] {
        write(&api, original, copy);
        write(&api, copy, copy);
        assert_is_held(&share(copy), "copied or moved");
    }
    ann.run("rm a.md; mv conf config; echo 1 >'credentials (1).json'; echo 2 >localrc.bak").ok();
    for name in ["config/app.yml", "credentials (1).json", "localrc.bak"] {
        assert_is_held(&share(name), "copied or moved");
    }
}

#[test]
fn a_file_that_a_wildcard_ignored_is_held_once_moved_and_a_new_one_of_its_kind_is_not() {
    let (world, ann, _bob) = pair();
    let api = world.project("api");
    write(&api, ".gitignore", "data/*.csv\nlocal.yml\n");
    committed(&world, "api");
    let files = [("data/moved.csv", "1"), ("data/copied.csv", "2"), ("copied.csv", "3"), ("new.csv", "4")];
    files.iter().for_each(|(name, text)| write(&api, name, text));
    ann.run("touch -t 202001010000 data/moved.csv; mv data/moved.csv .").ok();
    ann.run("echo 5 >local.yml; touch -t 202001010000 local.yml; mv local.yml local.yaml").ok();
    for name in ["moved.csv", "copied.csv", "local.yaml"] {
        assert_is_held(&ann.json(&["link", "share", "bob", name]), "copied or moved");
    }
    world.reaches(&ann.json(&["link", "share", "bob", "new.csv"]), "delivered");
}

#[test]
fn an_ignored_file_stays_private_while_head_has_no_commit() {
    let (world, ann, _bob) = pair();
    let api = world.project("api");
    write(&api, ".gitignore", "notes.txt\n");
    committed(&world, "api");
    write(&api, "notes.txt", "private\n");
    git(&world, &api, &["switch", "--orphan", "pages"]);
    assert_is_held(&ann.json(&["link", "share", "bob", "notes.txt"]), "an earlier rule");
    ann.run("rm -rf .git/objects/??").ok();
    refused(ann.attempt(&["link", "share", "bob", "notes.txt"]), "git");
}

#[test]
fn nothing_is_shared_while_an_earlier_rule_cannot_be_read() {
    let (world, ann, _bob) = pair();
    let api = world.project("api");
    write(&api, ".gitignore", "notes.txt\n");
    committed(&world, "api");
    write(&api, "notes.txt", "private\n");
    git(&world, &api, &["rm", ".gitignore"]);
    git(&world, &api, &["commit", "-m", "Tidy"]);
    ann.run("rm -f .git/objects/$(git rev-parse HEAD~:.gitignore | sed 's|^..|&/|')").ok();
    refused(ann.attempt(&["link", "share", "bob", "notes.txt"]), "git");
}

#[test]
fn a_stray_repository_in_a_folder_lifts_none_of_the_projects_rules() {
    let (world, ann, _bob) = pair();
    let api = world.project("api");
    write(&api, ".gitignore", "/conf/db.yml\n");
    committed(&world, "api");
    write(&api, ".git/info/exclude", "mine.md\n");
    ["conf/db.yml", "conf/mine.md", "conf/app.yml"].iter().for_each(|name| write(&api, name, name));
    git(&world, &api, &["init", "conf"]);
    for name in ["conf/db.yml", "conf/mine.md"] {
        assert_is_held(&ann.json(&["link", "share", "bob", name]), "git ignores");
    }
    world.reaches(&ann.json(&["link", "share", "bob", "conf/app.yml"]), "delivered");
    fs::copy(world.tieline_home().join("ledger.sqlite"), api.join("messages")).unwrap();
    assert_is_held(&ann.json(&["link", "share", "bob", "messages"]), "a database");
}

#[test]
fn a_new_file_is_held_while_the_persons_own_ignore_rules_are_missing() {
    let (world, ann, _bob) = pair();
    let api = committed(&world, "api");
    git(&world, &api, &["config", "--global", "core.excludesFile", "~/ignored"]);
    write(&api, "notes.txt", "private\n");
    assert_is_held(&ann.json(&["link", "share", "bob", "notes.txt"]), "core.excludesFile");
    world.reaches(&ann.json(&["link", "share", "bob", "prices.txt"]), "delivered");
    write(&world.home(), "ignored", "*.swp\n");
    world.reaches(&ann.json(&["link", "share", "bob", "notes.txt"]), "delivered");
}

#[test]
fn a_new_file_is_held_while_the_disk_has_lost_a_file_of_rules() {
    let (world, ann, _bob) = pair();
    let api = committed(&world, "api");
    write(&api, "notes.txt", "private\n");
    let share = || ann.json(&["link", "share", "bob", "notes.txt"]);
    for rules in
        [api.join(".gitignore"), api.join(".git/info/exclude"), world.home().join(".config/git/ignore")]
    {
        fs::create_dir_all(rules.parent().unwrap()).unwrap();
        fs::write(&rules, [0; 10]).unwrap();
        assert_is_held(&share(), "missing or damaged");
        fs::remove_file(rules).unwrap();
    }
    world.reaches(&share(), "delivered");
    fs::remove_file(api.join(".git/index")).unwrap();
    assert_is_held(&share(), "missing or damaged");
}

#[test]
fn the_persons_own_ignore_rules_outlast_a_damaged_or_lost_repository() {
    let (world, ann, _bob) = pair();
    let api = committed(&world, "api");
    write(&world.home(), ".config/git/ignore", "*.mine\n");
    write(&api, ".git/info/exclude", "local.txt\n");
    ["local.txt", "diary.mine"].iter().for_each(|name| write(&api, name, name));
    fs::remove_file(api.join(".git/HEAD")).unwrap();
    refused(ann.attempt(&["link", "share", "bob", "local.txt"]), "git");
    fs::remove_dir_all(api.join(".git")).unwrap();
    assert_is_held(&ann.json(&["link", "share", "bob", "diary.mine"]), "git ignores");
}

#[test]
fn a_copy_of_a_filtered_or_denied_file_is_held_and_damaged_rules_share_nothing() {
    let (world, ann, _bob) = pair();
    plant(&world);
    let api = world.project("api");
    for (original, copy) in [("vault/plan", "a.md"), ("customers/list.csv", "b.md")] {
        write(&api, original, copy);
        write(&api, copy, copy);
        assert_is_held(&ann.json(&["link", "share", "bob", copy]), "copied or moved");
    }
    write(&api, "denied.rules", "cust");
    assert_is_held(&ann.json(&["link", "share", "bob", "customers/list.csv"]), "own rules");
    fs::write(api.join("denied.rules"), [0; 11]).unwrap();
    let share = ann.agent(["link", "share", "bob", "customers/list.csv"]).exits(1);
    assert!(share.stderr.contains("denied.rules is damaged"), "{}", share.stderr);
}

#[test]
fn an_empty_git_folder_makes_no_project() {
    let (world, _bob) = single();
    let work = world.home().join("work");
    // A world may itself lie in a repository.
    world.program(world.home(), "git").args(["init", "-q", "work"]).run().ok();
    fs::create_dir_all(work.join("notes/.git")).unwrap();
    fs::create_dir_all(work.join("notes/draft")).unwrap();
    world.command(work.join("notes/draft"), ["run", "--detach", "--name", "sh", "--", "sh"]).run().ok();
    assert_eq!(world.terminal("sh").unwrap()["project"], "work");
}

#[test]
fn nothing_is_shared_while_only_the_learned_part_of_a_contract_can_be_read() {
    let (world, ann, _bob) = pair();
    let own = world.tieline_home().join("agents/fake-agent.toml");
    let without_rules = fs::read_to_string(&own).unwrap();
    plant(&world);
    fs::write(own.with_extension("learned.toml"), without_rules).unwrap();
    extend_contract(&world, "oops =");
    let refusal = refused(ann.run("tieline-agent link share bob customers/list.csv --json"), "io");
    assert!(refusal.contains("contract"), "{refusal}");
}
