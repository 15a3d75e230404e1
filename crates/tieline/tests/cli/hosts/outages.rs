//! The wire is cut or silent, or the hub is gone, and the agents go on.

use std::collections::BTreeSet;

use super::*;

/// Asserts that a send was kept on the host.
#[track_caller]
fn kept(outcome: Outcome) {
    let receipt = outcome.ok().json();
    assert_eq!([&receipt["state"], &receipt["reason"]["code"]], ["queued", "host_unreachable"], "{receipt}");
    assert_eq!(receipt["id"], json!(null));
}

/// Waits for the last of them, and asserts that each came once and in this order.
#[track_caller]
fn arrive_once_in_order(agent: &Fake, bodies: &[&str]) {
    agent.wait_for_prompt(bodies.last().unwrap());
    let prompts = agent.prompts().join("\n");
    assert_eq!(Vec::from_iter(prompts.lines().filter(|line| bodies.contains(line))), bodies);
}

#[test]
fn through_a_cut_everything_waits_on_its_own_side_and_then_arrives_once() {
    let (world, host, ann, bob) = far_pair();
    world.fake(world.project("shop"), "cy");
    let request = world.reaches(&ann.ask("bob", "Which port?"), "delivered");
    let pane = world.command(world.home(), ["attach", "bob"]).pane();
    pane.wait_for("Ask me anything");
    let before = world.terminal("bob").unwrap();

    host.wire().cut();
    world.wait_for_state("bob", "unreachable");
    let waiting = [ann.tell("bob", "out one"), ann.tell("bob", "out two")];
    waiting
        .iter()
        .for_each(|message| assert_eq!(world.reaches(message, "host_unreachable")["state"], "queued"));
    assert_eq!(each(&world.list(&["links"]), "state"), ["active"; 2]);
    assert_eq!(world.json(&["pending"]), json!([]));
    assert_eq!(host.wait_for_state("unreachable")["problem"]["code"], "host_unreachable");
    refused(world.tieline(["--json", "close", "bob"]), "host_unreachable");

    let twice = ["link", "send", "ann", "back one", "--no-reply", "--key", "once"];
    kept(bob.attempt(&twice));
    kept(bob.attempt(&["link", "send", "cy", "to one who has left"]));
    kept(sandboxed(&host, &bob, &["link", "send", "--reply-to", id(&request), "back two"]));
    host.kill_outpost();
    kept(bob.attempt(&twice));
    bob.attempt(&["link", "send", "ann", "back three", "--wait"]).exits(3);
    assert_eq!(bob.json(&["whoami"])["name"], "bob");
    refused(bob.attempt(&["link", "peers"]), "hub_unreachable");
    world.json(&["close", "cy"]);
    bob.print("Printed meanwhile");

    // No command asks for the host from here on.
    host.wire().mend();
    arrive_once_in_order(&ann, &["back one", "back two", "back three"]);
    arrive_once_in_order(&bob, &["out one", "out two"]);
    world.reaches(&request, "answered");
    let refusal = bob.wait_for_prompt("shop/cy");
    assert!(refusal.contains("closed"), "{refusal}");
    assert!(
        world.tieline(["log"]).ok().stdout.lines().any(|it| it.contains("bob") && it.contains("shop/cy"))
    );

    let after = world.wait_for_state("bob", "idle");
    assert_eq!([&after["host_pid"], &after["generation"]], [&before["host_pid"], &before["generation"]]);
    pane.wait_for("Printed meanwhile");
    pane.type_line("still attached");
    bob.wait_for_prompt("still attached");
}

/// There are so many that the last would not come if each waited for the hub to give up on a sight.
#[test]
fn sends_that_were_kept_do_not_wait_for_the_end_of_the_turn_that_waits_for_them() {
    let (world, host, ann, bob) = far_pair();
    world.reaches(&ann.tell("bob", "Take a turn"), "delivered");
    world.tieline(["config", "set", "loop_guard.messages", "1000"]).ok();
    host.wire().cut();
    world.wait_for_state("bob", "unreachable");
    let bodies = Vec::from_iter((0..40).map(|number| format!("kept {number}")));
    bodies.iter().for_each(|body| kept(bob.attempt(&["link", "send", "ann", body, "--no-reply"])));

    host.wire().mend();
    arrive_once_in_order(&ann, &Vec::from_iter(bodies.iter().map(String::as_str)));
    world.wait_for_state("bob", "idle");
}

#[test]
fn a_silent_wire_is_given_up_and_what_it_held_back_does_no_harm() {
    let (world, host, ann, bob) = far_pair();
    let cut_short = send_and_hold_paste(&world, &host, || ann.tell("bob", "on its way"));
    // This one leaves the host, whose outpost cannot know whether it got there.
    kept(bob.attempt(&["link", "send", "ann", "back one", "--no-reply"]));
    world.wait_for_state("bob", "unreachable");
    assert_eq!(world.reaches(&cut_short, "host_unreachable")["state"], "delivering");
    let waiting = world.reaches(&ann.tell("bob", "afterwards"), "host_unreachable");
    // This ends when the outpost too has given the connection up.
    refused(bob.attempt(&["link", "peers"]), "hub_unreachable");
    kept(bob.attempt(&["link", "send", "ann", "back two", "--no-reply"]));

    host.wire().mend();
    arrive_once_in_order(&ann, &["back one", "back two"]);
    world.reaches(&waiting, "delivered");
    arrive_once_in_order(&bob, &["on its way", "afterwards"]);
    assert_eq!(world.status(&cut_short)["state"], "delivered");
    assert_eq!(each(&world.list(&["links"]), "state"), ["active"; 2]);
}

#[test]
fn the_next_hub_finds_the_host_as_the_last_one_left_it() {
    let (world, host, ann, bob) = far_pair();
    let cy = world.fake_on(&host, host.project("api"), "cy");
    bob.work();
    let waiting = world.reaches(&ann.tell("bob", "for later"), "working");
    kill_hub(&world);
    bob.finish();
    world.reaches(&waiting, "delivered");

    world.json(&["down"]);
    world.until("the connection to close", || (host.wire().connections().open == 0).then_some(()));
    kept(bob.attempt(&["link", "send", "ann", "while it was down"]));
    cy.exit(0);
    world.wait_for_state("cy", "closed");
    world.reaches(&brought(&ann, "while it was down"), "delivered");
    assert_eq!((bob.count("for later"), ann.count("while it was down")), (1, 1));
    assert!(each(&world.list(&["links"]), "state").iter().all(|state| state == "active"));
}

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
    let connections = host.wire().connections();
    let in_copy = |args: &[&str]| world.command(world.home(), args).env("TIELINE_HOME", &copy).run().stdout;
    let hosts = in_copy(&["host", "ls"]);
    bob.tell("ann", "to the right hub");
    in_copy(&["down"]);
    fs::remove_dir_all(copy.join("temp").canonicalize().unwrap()).unwrap();
    assert!(hosts.contains("Another hub"), "{hosts}");
    ann.wait_for_prompt("to the right hub");
    assert_eq!(host.wire().connections(), connections);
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
    let (world, host, _ann, _bob) = far_pair();
    let before = world.wait_for_state("bob", "idle");
    world.json(&["host", "rm", "devbox", "--force"]);
    host.add().ok();
    assert_eq!(world.wait_for_state("bob", "idle")["host_pid"], before["host_pid"]);
}
