//! Each kind of row in Needs you, and each action on it.

use crate::*;

/// The only row.
#[track_caller]
fn need(world: &World, kind: &str) -> Value {
    let rows =
        world.until("a row in Needs you", || Some(world.list(&["pending"])).filter(|rows| !rows.is_empty()));
    assert_eq!((rows.len(), &rows[0]["kind"]), (1, &kind.into()), "{rows:?}");
    rows[0].clone()
}

fn confirming() -> (World, Fake, Fake) {
    let (world, ann, bob) = pair();
    world.json(&["connect", "ann", "bob", "--mode", "confirm"]);
    (world, ann, bob)
}

#[test]
fn in_confirm_mode_the_person_sees_the_whole_text_and_the_receiver_none() {
    let (world, ann, bob) = confirming();
    let request = ann.ask("bob", &format!("secret\n{}\nlast line", "x".repeat(30_000)));
    assert_eq!(need(&world, "approval")["reason"], request["reason"]);
    assert!(
        world.tieline(["pending"]).ok().stdout.contains("x\n  | last line\n  Submit: tieline approve m-")
    );

    for args in [&["link", "status"][..], &["link", "status", id(&request)], &["link", "inbox"]] {
        assert!(!bob.json(args).to_string().contains("secret"), "{args:?}");
    }
    refused(bob.attempt(&["link", "show", id(&request)]), "not_approved");
    refused(bob.attempt(&["link", "send", "--reply-to", id(&request), "x"]), "not_approved");
    assert_eq!(bob.typed(), "");

    world.reaches(&world.json(&["approve", id(&request)]), "delivered");
    assert_eq!((bob.count("secret"), world.list(&["pending"]).len()), (1, 0));
}

#[test]
fn the_person_may_edit_a_message_first() {
    let (world, ann, bob) = confirming();
    let [by_flag, by_editor] = ["deploy now", "deploy it now"].map(|text| ann.tell("bob", text));
    let editing = |editor| {
        world
            .command(world.home(), ["approve", id(&by_editor), "--edit", "--json"])
            .env("EDITOR", editor)
            .run()
    };
    refused(editing("false"), "io");
    refused(world.tieline(["approve", id(&world.list(&["links"])[0]), "--edit", "--json"]), "usage");
    refused(world.tieline(["approve", id(&by_flag), "--text", " ", "--json"]), "empty_body");
    assert_eq!(bob.typed(), "");

    world.json(&["approve", id(&by_flag), "--text", "wait for me"]);
    assert!(bob.wait_for_prompt("wait for me").contains("from the agent api/ann, edited by the person:"));
    editing("perl -pi -e s/now/later/").ok();
    bob.wait_for_prompt(":\ndeploy it later\n");
    assert_eq!(ann.json(&["link", "status", id(&by_flag)])["original_body"], "deploy now");
    assert!(!bob.json(&["link", "show", id(&by_flag)]).to_string().contains("deploy"));
}

#[test]
fn a_message_is_held_while_the_editor_is_open_even_if_its_link_turns_to_auto() {
    let (world, ann, bob) = confirming();
    let message = ann.tell("bob", "deploy now");
    let editor = "tieline connect ann bob --mode auto >/dev/null && perl -pi -e s/now/later/";
    world.command(world.home(), ["approve", id(&message), "--edit"]).env("EDITOR", editor).run().ok();
    bob.wait_for_prompt("deploy later");
    assert_eq!(bob.count("deploy now"), 0);
}

#[test]
fn the_sender_learns_of_a_rejection() {
    let (world, ann, bob) = confirming();
    let request = ann.ask("bob", "drop the table");
    assert_eq!(world.json(&["reject", id(&request), "--because", "Too risky."])["state"], "cancelled");
    assert!(ann.wait_for_prompt(id(&request)).contains("Too risky."));
    refused(bob.attempt(&["link", "show", id(&request)]), "not_approved");

    let waiting = ann.tool("tieline-agent link send bob again --wait --timeout 100").spawn();
    world.json(&["reject", id(&need(&world, "approval"))]);
    assert!(waiting.wait().exits(1).stdout.contains("The person rejected it."));
    assert_eq!(
        (world.json(&["link", "status"])["sent"].as_array().unwrap().len(), bob.typed().len()),
        (1, 0)
    );
}

#[test]
fn switching_to_auto_releases_the_queue_in_order_and_to_confirm_holds_it() {
    let (world, ann, bob) = pair();
    bob.work();
    let notes = ["first", "second", "third"].map(|text| ann.tell("bob", text));
    world.json(&["connect", "ann", "bob", "--mode", "confirm"]);
    bob.finish();
    world.wait_for_state("bob", "idle");
    assert_eq!((world.list(&["pending"]).len(), bob.typed().len()), (3, 0));

    world.json(&["connect", "ann", "bob", "--mode", "auto"]);
    world.reaches(&notes[2], "delivered");
    let received = bob.prompts().concat();
    assert!(["first", "second", "third"].map(|text| received.find(text).unwrap()).is_sorted());
}

#[test]
fn a_second_submit_does_not_become_submit_now() {
    let world = world();
    let ann = world.fake(world.project("api"), "ann");
    let (bob, pane) = world.fake_with(world.project("shop"), "bob").attached();
    world.json(&["connect", "ann", "bob", "--mode", "confirm"]);
    pane.type_text("draft");
    let note = world.reaches(&world.json(&["approve", id(&ann.tell("bob", "hello"))]), "draft");
    refused(world.tieline(["approve", id(&note), "--json"]), "wrong_state");
    assert_eq!(bob.typed(), "draft");
}

#[test]
fn a_target_with_no_contract_asks_submit_now_or_cancel() {
    let world = world();
    world
        .command(world.home(), ["run", "--detach", "--name", "plain", "--", "sh", "-c", "cat >heard"])
        .run()
        .ok();
    world.json(&["reject", id(&world.reaches(&world.send("plain", "unwanted"), "no_contract"))]);
    let message = world.send("plain", "two\nlines");
    assert_eq!(id(&need(&world, "submit_now")), id(&message));

    world.tieline(["approve", id(&message)]);
    world.reaches(&message, "no_evidence");
    let heard = world.until("the line", || {
        std::fs::read_to_string(world.home().join("heard")).ok().filter(|it| it.ends_with('\n'))
    });
    assert!(heard.contains("two lines") && heard.lines().count() == 1, "{heard}");
    need(&world, "unconfirmed");
    assert_eq!(world.json(&["received", id(&message)])["evidence"], "person");
}

#[test]
fn an_agent_blocked_on_a_dialog_is_listed_and_not_even_submit_now_answers_it() {
    let (world, bob) = single();
    bob.open_dialog("Delete it all?");
    let row = need(&world, "dialog");
    assert_eq!(row["reason"]["text"], "The agent is showing a dialog: Delete it all?");
    assert!(
        refused(world.tieline(["approve", id(&row), "--json"]), "wrong_state").contains("tieline attach")
    );
    world.reaches(&world.json(&["approve", id(&world.send("bob", "y"))]), "dialog");
    assert_eq!(bob.typed(), "");
}

#[test]
fn an_unconfirmed_message_can_be_sent_again_or_dismissed() {
    let (world, bob) = single();
    bob.hold_transcript();
    bob.work();
    let [again, dismissed, proven] = ["again", "dismissed", "proven"].map(|text| world.send("bob", text));
    bob.finish();
    world.reaches(&again, "unconfirmed");
    assert_eq!(world.json(&["reject", id(&dismissed)])["reason"]["code"], "dismissed");
    world.json(&["resend", id(&again)]);
    world.until("the second copy", || (bob.count("again") == 2).then_some(()));

    bob.work();
    world.json(&["resend", id(&proven)]);
    bob.release_transcript();
    world.reaches(&proven, "delivered");
    bob.finish();
    world.reaches(&world.send("bob", "last"), "delivered");
    assert_eq!(["again", "dismissed", "proven"].map(|text| bob.count(text)), [2, 1, 1]);
    refused(world.tieline(["resend", id(&proven), "--json"]), "wrong_state");
}

#[test]
fn agents_that_talk_on_and_on_unattended_are_paused() {
    let (world, ann, bob) = pair();
    let thank = |agent: &Fake, peer: &str| {
        agent
            .run(&format!(
                "for n in $(seq 15); do tieline-agent link send {peer} thanks --no-reply || exit; done"
            ))
            .ok();
    };
    thank(&ann, "bob");
    thank(&bob, "ann");
    assert!(world.list(&["pending"]).is_empty());
    let paused = ann.tell("bob", "the 31st");
    assert!(
        need(&world, "loop_guard")["reason"]["text"]
            .as_str()
            .unwrap()
            .contains("30 messages within 10 minutes")
    );
    world.reaches(&world.fake(world.project("docs"), "eve").tell("bob", "another pair"), "delivered");
    assert_eq!(bob.count("the 31st"), 0);

    world.reaches(&world.json(&["approve", id(&paused)]), "delivered");
    world.reaches(&bob.tell("ann", "attended again"), "delivered");
}

#[test]
fn the_loop_guard_is_a_setting_and_the_persons_typing_resets_it() {
    let world = world();
    let (ann, pane) = world.fake_with(world.project("api"), "ann").attached();
    let _bob = world.fake(world.project("shop"), "bob");
    world.json(&["config", "set", "loop_guard.messages", "1"]);
    world.json(&["config", "set", "loop_guard.minutes", "60"]);
    world.reaches(&ann.tell("bob", "one"), "delivered");
    pane.type_text("go on");
    world.wait_for_state("ann", "draft");
    world.reaches(&ann.tell("bob", "two"), "delivered");
    assert!(ann.tell("bob", "three")["reason"]["text"].as_str().unwrap().contains("within 60 minutes"));
    world.send("ann", "input from the person");
    assert_eq!(ann.tell("bob", "four")["reason"]["code"], "loop_guard", "it must not overtake the third");
}
