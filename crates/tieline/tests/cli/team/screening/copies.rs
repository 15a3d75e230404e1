//! A private file stays so once it has been copied or moved.

use super::*;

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
    cat.run(r#"rm "$PWD.copies" "$(git rev-parse --git-dir)/TIELINE_COPIES""#).ok();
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

/// A shell function that moves what was written long ago.
const MOVE: &str = r#"move() { find "$1" -exec touch -t 202001010000 {} +; mv "$1" "$2"; }"#;

#[test]
fn data_that_was_moved_is_held_whatever_its_new_name() {
    let (world, ann, _bob) = pair();
    let api = world.project("api");
    write(&api, ".gitignore", "/data/\n/exports/\nmine.md\n");
    committed(&world, "api");
    for name in ["data/a.csv", "exports/2020/b.csv", "mine.md", "../elsewhere.json"] {
        write(&api, name, name);
    }
    let steps =
        "move data/a.csv x.tsv; move exports people; move mine.md plan.md; move ../elsewhere.json y.json";
    ann.run(&format!("{MOVE}; {steps}")).ok();
    for name in ["x.tsv", "people/2020/b.csv", "plan.md", "y.json"] {
        assert_is_held(&ann.json(&["link", "share", "bob", name]), "copied or moved");
    }
    refused(ann.attempt(&["link", "share", "bob", "--diff"]), "git");
}

#[test]
fn moved_source_code_and_renamed_committed_files_go_at_once() {
    let (world, ann, _bob) = pair();
    let api = world.project("api");
    ["docs/guide.md", "about.md"].iter().for_each(|name| write(&api, name, name));
    committed(&world, "api");
    for (name, text) in [("a.rs", "fn a() {}\n"), ("run", "#!/bin/sh\n"), ("docs/guide.md", "Edited\n")] {
        write(&api, name, text);
    }
    let steps = "move a.rs b.rs; move run deploy; move docs manual; move about.md intro.md";
    ann.run(&format!("{MOVE}; {steps}; echo New >manual/new.md")).ok();
    for name in ["b.rs", "deploy", "manual/guide.md", "manual/new.md", "intro.md"] {
        world.reaches(&ann.json(&["link", "share", "bob", name]), "delivered");
    }
}

#[test]
fn a_copy_out_of_an_ignored_folder_is_held_and_a_file_that_was_copied_into_one_is_not() {
    let (world, ann, _bob) = pair();
    let api = world.project("api");
    write(&api, ".gitignore", "/data/\n/dist/\nnode_modules/\n*.bak\n");
    committed(&world, "api");
    for name in ["data/2020/a.csv", "node_modules/a/LICENSE", "logo.svg", "orders.csv.bak"] {
        write(&api, name, name);
    }
    ann.run("cp data/2020/a.csv sample.txt; cp node_modules/a/LICENSE .; cp orders.csv.bak orders.csv").ok();
    ann.run("mkdir dist; cp logo.svg dist; seq 50 >data/log; cp data/log part.txt; seq 9 >>data/log").ok();
    let share = |name| ann.json(&["link", "share", "bob", name]);
    ["sample.txt", "orders.csv", "part.txt"]
        .iter()
        .for_each(|name| assert_is_held(&share(name), "copied or moved"));
    ["logo.svg", "LICENSE"].iter().for_each(|name| drop(world.reaches(&share(name), "delivered")));
}

#[test]
fn a_diff_has_both_sides_of_a_committed_file_that_was_edited_and_then_renamed() {
    let (world, ann, bob) = pair();
    let api = world.project("api");
    write(&api, "guide.md", &"A line of the guide\n".repeat(20));
    committed(&world, "api");
    ann.run(&format!("{MOVE}; echo More >>guide.md; move guide.md manual.md")).ok();
    let patch = text(
        &bob,
        &["link", "fetch", id(&world.reaches(&ann.json(&["link", "share", "bob", "--diff"]), "delivered"))],
    );
    assert!(patch.contains("rename to manual.md") && patch.contains("+More"), "{patch}");
}

#[test]
fn a_worktrees_agent_frees_no_private_file_by_committing_it_or_fetching_it_from_the_main_tree() {
    let (world, _ann, _bob) = pair();
    let api = world.project("api");
    write(&api, ".gitignore", "local.cfg\n/data/\n");
    write(&api, ".worktreeinclude", "local.cfg\n");
    committed(&world, "api");
    ["local.cfg", "data/list.csv"].iter().for_each(|name| write(&api, name, name));
    let run = ["run", "--detach", "--name", "cat", "--worktree", "--yes", "--", "fake-agent"];
    world.command(&api, run).run().ok();
    let cat = world.find_fake("cat");
    let commit = "git -c user.name=cat -c user.email=cat@example.com commit -m Work";
    cat.run(&format!(
        "echo 1 >a.rs; git add -f a.rs local.cfg; {commit}; cp '{}'/data/list.csv .",
        api.display()
    ))
    .ok();
    assert_is_held(&cat.json(&["link", "share", "bob", "local.cfg"]), "git ignores");
    assert_is_held(&cat.json(&["link", "share", "bob", "list.csv"]), "copied or moved");
    world.reaches(&cat.json(&["link", "share", "bob", "a.rs"]), "delivered");
}

#[test]
fn a_denied_file_is_held_under_a_new_name_and_in_a_worktree_that_lacks_its_rule() {
    let (world, ann, _bob) = pair();
    extend_contract(&world, "\n[unreadable]\nignore_files = ['denied.rules']\n");
    let api = world.project("api");
    write(&api, "hr/pay.py", "private\n");
    committed(&world, "api");
    write(&api, "denied.rules", "hr/\n");
    world.command(&api, ["run", "--detach", "--name", "cat", "--worktree", "--", "fake-agent"]).run().ok();
    assert_is_held(&world.find_fake("cat").json(&["link", "share", "bob", "hr/pay.py"]), "own rules");
    ann.run("mv hr/pay.py salaries.py").ok();
    assert_is_held(&ann.json(&["link", "share", "bob", "salaries.py"]), "copied or moved");
}

#[test]
fn a_copy_is_held_though_a_line_differs_or_its_original_was_only_moved() {
    let (world, ann, _bob) = pair();
    let api = world.project("api");
    write(&api, ".gitignore", "*.local\n/out/\n");
    committed(&world, "api");
    ann.run("seq 100 >a.local; sed s/90/x/ a.local >edited.txt").ok();
    ann.run(&format!("{MOVE}; mkdir out; echo 1 >out/b; move out/b moved.txt; cp moved.txt twin.txt")).ok();
    for name in ["edited.txt", "twin.txt"] {
        assert_is_held(&ann.json(&["link", "share", "bob", name]), "copied or moved");
    }
}
