//! Files of the hub or of a host are lost, restored or copied, and no agent or send is lost without a word.

use std::collections::BTreeSet;

use super::outages::kept;
use super::*;

#[test]
fn the_sender_is_told_when_the_host_has_lost_what_it_kept() {
    let (world, host, ann, bob) = far_pair();
    host.wire().cut();
    let terminal = world.wait_for_state("bob", "unreachable");
    assert!(terminal["reason"]["text"].as_str().unwrap().contains("keys that you type are dropped"));
    for body in ["zeroed", "deleted", "kept"] {
        kept(bob.attempt(&["link", "send", "ann", body, "--no-reply"]));
    }
    let outbox = fs::read_dir(host.on_disk(host.outpost().join("outbox"))).unwrap();
    let files = Vec::from_iter(BTreeSet::from_iter(outbox.map(|entry| entry.unwrap().path())));
    fs::write(&files[0], [0; 40]).unwrap();
    fs::remove_file(&files[1]).unwrap();
    host.reconnect();
    ann.wait_for_prompt("kept");
    let told = || bob.prompts().concat().matches("has been lost").count();
    world.until("a note for each", || (told() == 2).then_some(()));
}

#[test]
fn a_restored_ledger_finds_what_was_started_on_a_host_since() {
    let (world, host, _ann, _bob) = far_pair();
    let (ledger, backup) = (world.tieline_home().join("ledger.sqlite"), world.home().join("backup"));
    world.json(&["down"]);
    fs::copy(&ledger, &backup).unwrap();
    world.wait_for_state("bob", "idle");
    let restarted = world.json(&["restart", "bob", "--fresh"]);
    let _cy = world.fake_on(&host, host.project("api"), "cy");
    let cy = world.terminal("cy").unwrap();
    world.json(&["down"]);
    fs::copy(&backup, &ledger).unwrap();

    assert_eq!(world.wait_for_state("bob", "idle")["generation"], restarted["generation"]);
    assert!(world.tieline(["ls"]).stderr.contains(&format!("on the host devbox: {}.", id(&cy))));
    world.json(&["close", "bob"]);
    assert!(refused(world.tieline(["host", "rm", "devbox", "--json"]), "wrong_state").contains(id(&cy)));
}

#[test]
fn a_host_stays_in_reach_while_the_ledger_cannot_take_what_it_kept() {
    let (world, host, _ann, bob) = far_pair();
    host.wire().cut();
    world.wait_for_state("bob", "unreachable");
    kept(bob.attempt(&["link", "send", "ann", "patient", "--no-reply"]));
    let (ledger, aside) = (world.tieline_home().join("ledger.sqlite"), world.home().join("aside"));
    fs::rename(&ledger, &aside).unwrap();
    host.reconnect();
    let connections = host.wire().connections();
    bob.print("Still in reach");
    world.until("the screen", || {
        world.tieline(["screen", "bob"]).stdout.contains("Still in reach").then_some(())
    });
    assert_eq!(world.json(&["close", "bob"])["state"], "closed");
    fs::rename(&aside, &ledger).unwrap();
    world.until("the note", || world.tieline(["log"]).stdout.contains("The note from").then_some(()));
    assert_eq!(host.wire().connections(), connections);
}

#[test]
fn a_dialog_on_a_host_is_shown_while_the_end_of_a_turn_waits_for_a_kept_send() {
    let (world, host, ann, bob) = far_pair();
    world.reaches(&ann.tell("bob", "Take a turn"), "delivered");
    host.wire().cut();
    world.wait_for_state("bob", "unreachable");
    kept(bob.attempt(&["link", "send", "ann", "patient", "--no-reply"]));
    let (ledger, aside) = (world.tieline_home().join("ledger.sqlite"), world.home().join("aside"));
    fs::rename(&ledger, &aside).unwrap();
    host.reconnect();
    world.wait_for_state("bob", "other_view");
    bob.open_dialog("Go on?");
    world.wait_for_state("bob", "blocked");
    fs::rename(&aside, &ledger).unwrap();
    ann.wait_for_prompt("patient");
}

#[test]
fn the_sender_is_told_when_the_hosts_whole_state_folder_has_gone() {
    let (world, host, ann, bob) = far_pair();
    host.wire().cut();
    world.wait_for_state("bob", "unreachable");
    kept(bob.attempt(&["link", "send", "ann", "doomed", "--no-reply"]));
    let outbox = host.on_disk(host.outpost().join("outbox"));
    let file = fs::read_dir(outbox).unwrap().next().unwrap().unwrap().path();
    let stored = fs::read(&file).unwrap();
    fs::remove_dir_all(host.on_disk(host.outpost())).unwrap();
    host.reconnect();
    bob.wait_for_prompt("has been lost");

    // By now it may have been sent again.
    fs::write(file, stored).unwrap();
    host.kill_outpost();
    bob.wait_for_prompt("has turned up again");
    assert_eq!(ann.count("doomed"), 0);
}

#[test]
fn a_copy_of_the_state_folder_leaves_the_host_to_the_hub_that_has_it() {
    let (world, host, ann, bob) = far_pair();
    let copy = world.home().join("copy");
    fs::create_dir(&copy).unwrap();
    let ledger = rusqlite::Connection::open(world.tieline_home().join("ledger.sqlite")).unwrap();
    ledger.execute("VACUUM INTO ?", [copy.join("ledger.sqlite").to_str()]).unwrap();
    let in_copy = |args: &[&str]| world.command(world.home(), args).env("TIELINE_HOME", &copy).run().stdout;
    let hosts = in_copy(&["host", "ls"]);
    bob.tell("ann", "to the right hub");
    in_copy(&["down"]);
    fs::remove_dir_all(copy.join("temp").canonicalize().unwrap()).unwrap();
    assert!(hosts.contains("another hub"), "{hosts}");
    ann.wait_for_prompt("to the right hub");
    let log = fs::read_to_string(host.on_disk(host.outpost().join("hub.log"))).unwrap();
    assert_eq!(log.matches("the hub has connected").count(), 1, "{log}");
}

#[test]
fn a_ledger_that_has_forgotten_a_host_finds_its_agents_and_leaves_their_sends_to_the_right_one() {
    let (world, host, _ann, bob) = far_pair();
    let (ledger, aside) = (world.tieline_home().join("ledger.sqlite"), world.home().join("aside"));
    let terminal = world.terminal("bob").unwrap();
    world.json(&["down"]);
    world.until("the connection to close", || (host.wire().connections().open == 0).then_some(()));
    kept(bob.attempt(&["link", "send", "person", "The result", "--no-reply"]));
    fs::rename(&ledger, &aside).unwrap();
    host.add().ok();
    assert!(world.tieline(["ls"]).stderr.contains(&format!("on the host devbox: {}.", id(&terminal))));
    world.json(&["down"]);
    fs::rename(&aside, &ledger).unwrap();
    world.until("the send", || world.tieline(["link", "inbox"]).stdout.contains("The result").then_some(()));
}

#[test]
fn a_terminal_that_was_given_up_is_taken_back_if_it_still_runs() {
    let (world, host, ann, _bob) = far_pair();
    world.reaches(&ann.tell("bob", "Hello"), "delivered");
    let before = world.wait_for_state("bob", "idle");
    world.json(&["host", "rm", "devbox", "--force"]);
    host.add().ok();
    assert_eq!(world.wait_for_state("bob", "idle")["host_pid"], before["host_pid"]);
    assert!(world.json(&["links"]).to_string().contains("found again"));
}

#[test]
fn a_terminal_is_taken_back_though_it_was_restarted_on_the_wrong_machine_meanwhile() {
    let (world, host, _ann, _bob) = far_pair();
    let before = world.wait_for_state("bob", "idle");
    let add_with_home = |folder: &str| {
        world.json(&["host", "rm", "devbox", "--force"]);
        host.add_line(".bashrc", &format!("TIELINE_HOME=$HOME/{folder}"));
        host.add().ok();
    };
    add_with_home("elsewhere");
    world.json(&["restart", "bob", "--fresh", "--current-env"]);
    assert_ne!(world.wait_for_state("bob", "idle")["host_pid"], before["host_pid"]);
    add_with_home("tieline");
    assert_eq!(world.wait_for_state("bob", "idle")["host_pid"], before["host_pid"]);
}

#[test]
fn a_host_that_answers_from_another_home_is_not_taken_for_one_whose_terminals_have_closed() {
    let (world, host, _ann, _bob) = far_pair();
    let before = world.wait_for_state("bob", "idle");
    host.add_line(".bashrc", "TIELINE_HOME=$HOME/elsewhere");
    host.wire().cut();
    world.wait_for_state("bob", "unreachable");
    host.wire().mend();
    world.until("the reason", || world.tieline(["host", "ls"]).stdout.contains("no trace").then_some(()));
    assert_eq!(world.terminal("bob").unwrap()["state"], "unreachable");
    host.add_line(".bashrc", "TIELINE_HOME=$HOME/tieline");
    host.wait_for_state("connected");
    assert_eq!(world.wait_for_state("bob", "idle")["host_pid"], before["host_pid"]);
}

#[test]
fn the_sender_is_told_though_the_outpost_that_stored_its_send_has_gone_too() {
    let (world, host, _ann, bob) = far_pair();
    host.wire().cut();
    world.wait_for_state("bob", "unreachable");
    kept(bob.attempt(&["link", "send", "ann", "doomed", "--no-reply"]));
    let outbox = fs::read_dir(host.on_disk(host.outpost().join("outbox"))).unwrap();
    outbox.for_each(|file| fs::remove_file(file.unwrap().path()).unwrap());
    host.kill_outpost();
    host.reconnect();
    bob.wait_for_prompt("has been lost");
}

#[test]
fn agents_on_a_host_get_their_command_back_after_it_is_deleted() {
    let (world, host, ann, bob) = far_pair();
    let outpost = host.on_disk(host.outpost());
    ["bin", "program"].iter().for_each(|folder| fs::remove_dir_all(outpost.join(folder)).unwrap());
    world.until("the link", || outpost.join("bin/tieline-agent").is_symlink().then_some(()));
    bob.tell("ann", "still here");
    ann.wait_for_prompt("still here");
}

#[test]
fn a_file_that_lies_among_the_contracts_and_is_none_stays_on_this_machine() {
    let (world, host, _ann, _bob) = far_pair();
    fs::write(world.tieline_home().join("agents/creds.toml"), "token = 'private'\n").unwrap();
    let there = host.on_disk(host.outpost().join("agents/creds.toml"));
    assert!(!world.until("its stand-in", || fs::read_to_string(&there).ok()).contains("private"));
}

#[test]
fn the_note_of_a_lost_send_outlasts_its_senders_restart() {
    let (world, host, _ann, bob) = far_pair();
    host.wire().cut();
    world.wait_for_state("bob", "unreachable");
    kept(bob.attempt(&["link", "send", "ann", "doomed", "--no-reply"]));
    let outbox = fs::read_dir(host.on_disk(host.outpost().join("outbox"))).unwrap();
    outbox.for_each(|file| fs::write(file.unwrap().path(), "").unwrap());
    bob.open_dialog("Go on?");
    host.reconnect();
    world.until("the note", || world.tieline(["log"]).stdout.contains("has been lost").then_some(()));
    world.json(&["restart", "bob", "--fresh"]);
    world.until("the note to wait for the person", || {
        world.tieline(["pending"]).stdout.contains("has been lost").then_some(())
    });
}

#[test]
fn a_terminal_that_was_given_up_and_removed_is_named_while_it_runs() {
    let (world, host, _ann, _bob) = far_pair();
    let bob = world.terminal("bob").unwrap();
    world.json(&["host", "rm", "devbox", "--force"]);
    world.json(&["rm", id(&bob)]);
    host.add().ok();
    assert!(world.tieline(["ls"]).stderr.contains(&format!("on the host devbox: {}.", id(&bob))));
}
