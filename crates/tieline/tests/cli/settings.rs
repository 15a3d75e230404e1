//! The settings file, changed by `config` and by hand.

use std::fs;

use crate::*;

const OFF: &str = "# my policy\n[links]\nauto_approve = false # for now\n";

fn auto_approve(world: &World) -> Outcome {
    world.tieline(["config", "get", "links.auto_approve"]).ok()
}

#[test]
fn config_set_keeps_comments_and_writes_through_a_link() {
    let world = world();
    let dotfile = world.home().join("dotfile.toml");
    fs::write(&dotfile, OFF).unwrap();
    std::os::unix::fs::symlink(&dotfile, world.tieline_home().join("settings.toml")).unwrap();
    assert_eq!(auto_approve(&world).stdout, "false\n");
    world.json(&["config", "set", "links.auto_approve", "on"]);
    assert_eq!(fs::read_to_string(dotfile).unwrap(), OFF.replace("false", "true"));
}

#[test]
fn an_edit_applies_with_no_command_to_wake_the_hub() {
    let (world, ann, bob) = pair();
    let path = world.tieline_home().join("settings.toml");
    fs::write(&path, OFF).unwrap();
    assert_eq!(ann.tell("bob", "hello")["reason"]["code"], "link_requested");
    fs::write(&path, "# the defaults\n").unwrap();
    bob.wait_for_prompt("hello");
}

#[test]
fn a_mistake_names_its_line_and_the_last_good_settings_stay_even_across_a_restart() {
    let world = world();
    let path = world.tieline_home().join("settings.toml");
    fs::write(&path, OFF).unwrap();
    assert_eq!(auto_approve(&world).stderr, "");
    let broken = OFF.replace("false", "flase");
    fs::write(&path, &broken).unwrap();
    for _ in ["this hub", "the next"] {
        let outcome = auto_approve(&world);
        assert!(outcome.stdout == "false\n" && outcome.stderr.contains("settings.toml, line 3"), "{outcome}");
        world.json(&["down"]);
    }
    assert!(
        refused(world.tieline(["config", "set", "loop_guard.minutes", "5", "--json"]), "bad_setting")
            .contains("line 3")
    );
    assert_eq!(fs::read_to_string(path).unwrap(), broken);
}

#[test]
fn a_mistyped_kind_of_agent_is_pointed_out() {
    let world = world();
    world.json(&["config", "set", "delegation.kinds", "claude, codx"]);
    world.json(&["config", "set", "roles.review.agent", "gemni"]);
    let warnings = auto_approve(&world).stderr;
    assert!(warnings.contains("`codx`") && warnings.contains("`gemni`") && !warnings.contains("claude"));
}

#[test]
fn an_unknown_key_or_a_wrong_value_changes_nothing() {
    let world = world();
    let unknown = refused(world.tieline(["config", "set", "links.auto", "true", "--json"]), "bad_setting");
    assert!(unknown.contains("links.auto_approve, loop_guard.messages, loop_guard.minutes"));
    refused(world.tieline(["config", "set", "loop_guard.messages", "-3", "--json"]), "bad_setting");
    let model = refused(world.tieline(["config", "set", "roles.tester.model", "x", "--json"]), "bad_setting");
    assert!(model.contains("There is no role `tester`"), "{model}");
    assert!(!world.tieline_home().join("settings.toml").exists());
}

#[test]
fn settings_that_cannot_be_read_grant_nothing_and_say_so() {
    let spoil: [fn(&std::path::Path); 2] = [
        |path| fs::write(path, OFF.replace("auto_approve", "auto_aprove")).unwrap(),
        |path| std::os::unix::fs::symlink("/not/mounted/settings.toml", path).unwrap(),
    ];
    for spoil in spoil {
        let world = world();
        let path = world.tieline_home().join("settings.toml");
        spoil(&path);
        let (ann, bob) = (world.fake(world.project("api"), "ann"), world.fake(world.project("api"), "bob"));
        assert_eq!(ann.tell("bob", "hello")["reason"]["code"], "link_requested");
        assert!(world.tieline(["ls"]).ok().stderr.contains("new links and helpers wait for you"));
        fs::remove_file(path).unwrap();
        bob.wait_for_prompt("hello");
    }
}

#[test]
fn config_set_mends_a_link_that_leads_nowhere_and_leaves_auto_approve_off() {
    let world = world();
    let (link, dotfile) = (world.tieline_home().join("settings.toml"), world.home().join("dotfile.toml"));
    std::os::unix::fs::symlink(&dotfile, &link).unwrap();
    world.json(&["config", "set", "loop_guard.minutes", "5"]);
    assert!(link.is_symlink() && fs::read_to_string(dotfile).unwrap().contains("minutes = 5"));
    assert_eq!(auto_approve(&world).stdout, "false\n");
}

#[test]
fn a_file_that_is_emptied_or_moved_away_approves_nothing() {
    let (world, ann, _bob) = pair();
    let path = world.tieline_home().join("settings.toml");
    fs::write(&path, OFF).unwrap();
    let held = ann.tell("bob", "hello");
    let approves_nothing = |warning: &str| {
        world.until("the warning", || world.tieline(["ls"]).stderr.contains(warning).then_some(()));
        refused(world.tieline(["config", "set", "layout.auto", "false", "--json"]), "bad_setting");
        assert_eq!(world.status(&held)["reason"]["code"], "link_requested");
    };
    fs::write(&path, "\u{feff}\r\n").unwrap();
    approves_nothing("has been emptied");
    fs::remove_file(&path).unwrap();
    approves_nothing("has been moved or deleted");
}

#[test]
fn deleting_a_file_that_held_no_safeguard_gives_the_defaults() {
    let world = world();
    world.json(&["config", "set", "layout.auto", "false"]);
    fs::remove_file(world.tieline_home().join("settings.toml")).unwrap();
    let is_default = || world.tieline(["config", "get", "layout.auto"]).stdout == "true\n";
    world.until("the default", || is_default().then_some(()));
    assert_eq!(auto_approve(&world).stderr, "");
}

#[test]
fn a_home_with_an_unexpanded_tilde_is_refused() {
    let world = world();
    let shop = world.project("shop");
    let listing = world.command(&shop, ["status", "--json"]).env("TIELINE_HOME", "~/tieline").run();
    assert!(refused(listing, "io").contains("whole path"));
}

#[test]
fn a_new_hub_takes_an_emptied_file_for_lost_at_once() {
    let world = world();
    world.json(&["config", "set", "delegation.allow", "always"]);
    world.json(&["down"]);
    fs::write(world.tieline_home().join("settings.toml"), "").unwrap();
    assert_eq!(world.tieline(["config", "get", "delegation.allow"]).json(), "ask");
}

#[test]
fn a_file_that_kept_devices_off_the_network_is_missed() {
    let world = world();
    world.json(&["config", "set", "phone.address", "127.0.0.1"]);
    fs::remove_file(world.tieline_home().join("settings.toml")).unwrap();
    world.until("the warning", || world.tieline(["ls"]).stderr.contains("moved or deleted").then_some(()));
    assert_eq!(world.tieline(["config", "get", "phone.address"]).json(), "127.0.0.1");
}

#[test]
fn a_setting_that_has_slipped_under_the_models_is_named() {
    let world = world();
    fs::write(world.tieline_home().join("settings.toml"), "[models]\nallow = 'never'\n").unwrap();
    assert!(world.tieline(["ls"]).stderr.contains("`allow`, which is no kind of agent"));
}

#[test]
fn a_profile_is_not_said_to_be_missing_from_a_file_that_cannot_be_read() {
    let world = world();
    fs::write(world.tieline_home().join("settings.toml"), "[profiles.work]\ncommand = 'cat'\noops").unwrap();
    let run = world.tieline(["run", "--detach", "--profile", "work", "--json"]);
    assert!(refused(run, "bad_setting").contains("while the settings cannot be read"));
}
