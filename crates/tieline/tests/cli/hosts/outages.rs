//! The wire is cut or silent, or the hub is gone, and the agents go on.

use super::*;

/// Asserts that a send was kept on the host.
#[track_caller]
pub(super) fn kept(outcome: Outcome) {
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
fn a_kept_send_comes_back_if_its_target_has_come_to_mean_another_terminal() {
    let (world, host, _ann, bob) = far_pair();
    let first = world.terminal("ann").unwrap();
    let elsewhere = world.fake(world.project("docs"), "ann");
    host.wire().cut();
    world.wait_for_state("bob", "unreachable");
    for (target, body) in [("ann", "to the first"), ("cy", "to nobody yet"), ("docs/ann", "as meant")] {
        kept(bob.attempt(&["link", "send", target, body, "--no-reply"]));
    }
    // The age of a send is off by as long as its way to the hub takes.
    std::thread::sleep(std::time::Duration::from_secs(1));
    world.json(&["close", id(&first)]);
    let cy = world.fake(world.project("docs"), "cy");
    host.reconnect();
    elsewhere.wait_for_prompt("as meant");
    bob.wait_for_prompt("`ann` now means docs/ann");
    bob.wait_for_prompt("`cy` now means docs/cy");
    assert_eq!((elsewhere.count("to the first"), cy.prompts().len()), (0, 0));
}

#[test]
fn a_wait_that_is_cut_off_does_not_say_that_its_request_has_yet_to_go_out() {
    let (_world, host, ann, bob) = far_pair();
    let waiting = bob.tool("tieline-agent link send ann 'Which port?' --wait").spawn();
    ann.wait_for_prompt("Which port?");
    host.wire().cut();
    assert!(waiting.wait().stdout.contains("may have been delivered already"));
}
