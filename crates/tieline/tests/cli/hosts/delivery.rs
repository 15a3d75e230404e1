//! The promises, when the hub's view of a screen is always out of date.

use tieline_testkit::FAR_AWAY;

use super::*;

#[test]
fn over_a_slow_wire_the_person_comes_first_and_both_ways_have_evidence() {
    let (world, host, ann, bob) = far_pair();
    let pane = world.command(world.home(), ["attach", "bob"]).pane();
    pane.wait_for("Ask me anything");
    host.wire().delay(FAR_AWAY);

    let request = send_and_hold_paste(&world, &host, || ann.ask("devbox:api/bob", "Which port?"));
    bob.open_dialog("Delete it all?");
    host.wire().mend();
    world.reaches(&request, "dialog");
    assert_eq!(bob.typed(), "");
    bob.show_composer();
    assert_eq!(world.reaches(&request, "delivered")["evidence"], "transcript");

    let command = tieline_testkit::reply_command(&bob.wait_for_prompt("Which port?"), "8080");
    let reply = bob.run(&format!("{command} --json")).ok().json();
    assert_eq!(world.reaches(&reply, "delivered")["evidence"], "transcript");
    assert_eq!(world.status(&request)["state"], "answered");

    let before = bob.typed();
    pane.type_text("my own words");
    let second = world.reaches(&ann.ask("bob", "Which host?"), "draft");
    assert_eq!(bob.typed(), before + "my own words");
    pane.press("\r");
    world.reaches(&second, "delivered");
    sandboxed(&host, &bob, &["link", "send", "--reply-to", id(&second), "from a sandbox"]).ok();
    world.reaches(&second, "answered");

    bob.open_dialog_after_echo("Delete the rest?");
    world.reaches(&ann.tell("bob", "too late"), "unconfirmed");
    assert!(bob.dialogs_answered().is_empty() && bob.typed().ends_with("\x1b[201~"));
    assert_eq!(bob.prompts()[1], "my own words");
    assert_eq!(["Which port?", "Which host?"].map(|text| bob.count(text)), [1, 1]);
    assert_eq!(["8080", "from a sandbox"].map(|text| ann.count(&format!("\n{text}\n"))), [1, 1]);
}
