//! A private file stays so once the rule that ignored it has gone, or cannot be read.

use super::*;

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
fn a_file_is_held_once_the_persons_own_rules_have_been_emptied_and_a_later_one_is_not() {
    let (world, ann, _bob) = pair();
    let api = committed(&world, "api");
    write(&api, ".git/info/exclude", "notes.txt\n");
    write(&api, "notes.txt", "private\n");
    let share = |name| ann.json(&["link", "share", "bob", name]);
    assert_is_held(&share("notes.txt"), "git ignores");
    write(&api, ".git/info/exclude", "");
    assert_is_held(&share("notes.txt"), "emptied");
    write(&api, "later.txt", "public\n");
    world.reaches(&share("later.txt"), "delivered");
}

#[test]
fn a_file_is_held_once_an_uncommitted_gitignore_or_the_persons_git_settings_have_been_emptied() {
    let (world, ann, _bob) = pair();
    let api = committed(&world, "api");
    write(&api, "data/.gitignore", "*\n");
    ["data/list.csv", "notes.md"].iter().for_each(|name| write(&api, name, name));
    let share = |name| ann.json(&["link", "share", "bob", name]);
    assert_is_held(&share("data/list.csv"), "git ignores");
    write(&api, "data/.gitignore", "");
    assert_is_held(&share("data/list.csv"), "emptied");
    world.reaches(&share("notes.md"), "delivered");
    write(&world.home(), ".gitconfig", "");
    assert_is_held(&share("notes.md"), "emptied");
}
