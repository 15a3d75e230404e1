//! Which files leave an agent unasked, and which wait for the person.

mod copies;
mod inventory;
mod lost_rules;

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
