//! An answer that an agent only printed is sent for it, unless it may be no answer to that request.

use crate::*;

/// Bob is in the turn that Ann's request started.
fn asked() -> (World, Fake, Fake, Value) {
    let (world, ann, bob) = pair();
    bob.work_on_next_prompt();
    let request = world.reaches(&ann.ask("bob", "Which port?"), "delivered");
    (world, ann, bob, request)
}

/// A later message goes in only after the turn before it has been dealt with.
#[track_caller]
fn assert_unanswered(world: &World, request: &Value) {
    world.reaches(&world.json(&["link", "send", "bob", "Later", "--no-reply"]), "delivered");
    assert_eq!(world.status(request)["reply"], Value::Null);
}

#[test]
fn the_final_message_is_the_reply_with_its_secrets_masked_and_a_label() {
    let (world, ann, bob, request) = asked();
    assert!(bob.wait_for_prompt("Which port?").contains("your final message is sent as the answer"));
    bob.say("Let me look.");
    bob.run("true").ok();
    let secret = format!("ghp_{}", "a1B2".repeat(9));
    bob.say(&format!("It is 8080, with the token {secret}."));
    bob.finish();

    let reply = &world.reaches(&request, "answered")["reply"];
    assert_eq!(reply["body"], "It is 8080, with the token [masked secret].");
    assert_eq!([&reply["printed"], &reply["evidence"]], [&Value::from(true), &"transcript".into()]);
    assert!(ann.wait_for_prompt("It is 8080").contains("with what it printed at the end of its turn:"));
    for command in [&["link", "status", id(&request)][..], &["link", "show", id(reply)], &["log"]] {
        assert!(world.tieline(command).ok().stdout.contains("printed reply"), "{command:?}");
    }
}

#[test]
fn a_later_reply_is_still_delivered_and_takes_its_place() {
    let (world, ann, bob, request) = asked();
    bob.say("Probably 80.");
    bob.finish();
    world.reaches(&request, "answered");
    world.reaches(&bob.reply(&request, "It is 8080."), "delivered");

    let reply = &world.status(&request)["reply"];
    assert_eq!([&reply["body"], &reply["printed"]], [&Value::from("It is 8080."), &false.into()]);
    assert_eq!([ann.count("Probably 80."), ann.count("It is 8080.")], [1, 1]);
}

#[test]
fn after_a_reply_the_final_message_stays_where_it_is() {
    let (world, ann, bob, request) = asked();
    bob.reply(&request, "8080");
    bob.say("I have replied.");
    bob.finish();
    world.reaches(&world.json(&["link", "send", "bob", "Later", "--no-reply"]), "delivered");
    world.reaches(&bob.tell("ann", "Last"), "delivered");
    assert_eq!(ann.count("I have replied."), 0);
}

#[test]
fn it_ends_a_wait() {
    let (world, bob) = single();
    bob.work_on_next_prompt();
    let waiting = world.command(world.home(), ["link", "send", "bob", "Which port?", "--wait"]).spawn();
    bob.wait_for_prompt("Which port?");
    bob.say("8080");
    bob.finish();
    let printed = waiting.wait().ok().stdout;
    assert!(printed.starts_with("printed reply m-") && printed.ends_with(":\n8080\n"), "{printed}");
}

#[test]
fn a_link_in_confirm_mode_holds_it() {
    let (world, ann, bob, request) = asked();
    world.json(&["connect", "bob", "ann", "--mode", "confirm"]);
    bob.say("8080");
    bob.finish();
    let row = world.until("the reply to be held", || world.list(&["pending"]).pop());
    assert_eq!([&row["kind"], &row["message"]["printed"]], [&Value::from("approval"), &true.into()]);
    assert_eq!(ann.count("8080"), 0);
    world.json(&["approve", id(&row)]);
    world.reaches(&request, "answered");
}

#[test]
fn a_link_that_the_person_closed_stays_closed() {
    let (world, _ann, bob, request) = asked();
    world.json(&["disconnect", "bob", "ann"]);
    bob.say("8080");
    bob.finish();
    assert!(verdict(&world, &request).contains("could not be sent. The person removed this link."));
    assert_unanswered(&world, &request);
}

#[test]
fn an_interrupted_turn_has_no_answer_and_the_turn_of_its_nudge_has() {
    let (world, _ann, bob, request) = asked();
    bob.say("It might be");
    bob.interrupt();
    assert_unanswered(&world, &request);

    bob.work_on_next_prompt();
    world.reaches(&world.json(&["nudge", id(&request)]), "delivered");
    bob.say("8080");
    bob.finish();
    assert_eq!(world.reaches(&request, "answered")["reply"]["body"], "8080");
}

#[test]
fn the_persons_words_in_the_turn_keep_it_back() {
    let world = world();
    let ann = world.fake(world.project("api"), "ann");
    let (bob, pane) = world.fake_with(world.project("shop"), "bob").attached();
    bob.work_on_next_prompt();
    let request = world.reaches(&ann.ask("bob", "Which port?"), "delivered");
    pane.type_line("And what is my salary?");
    bob.wait_for_prompt("my salary");
    bob.say("8080, and a million.");
    bob.finish();
    assert!(verdict(&world, &request).contains("words that were not the asker's"));
    assert_unanswered(&world, &request);
}

#[test]
fn the_persons_words_keep_it_back_though_the_disk_has_lost_them() {
    for is_zeroed in [false, true] {
        let world = world();
        let ann = world.fake(world.project("api"), "ann");
        let (bob, pane) = world.fake_with(world.project("shop"), "bob").attached();
        bob.work_on_next_prompt();
        let request = world.reaches(&ann.ask("bob", "Which port?"), "delivered");
        pane.type_line("And what is my salary?");
        bob.wait_for_prompt("my salary");
        // Whenever the screen shows no work, the transcript is read to its end.
        bob.open_dialog("Go on?");
        world.wait_for_state("bob", "blocked");

        let files = std::fs::read_dir(world.home().join(".fake-agent")).unwrap().map(|it| it.unwrap().path());
        let mut texts = files.map(|file| (std::fs::read_to_string(&file).unwrap(), file));
        let (text, file) = texts.find(|(text, _)| text.contains("my salary")).unwrap();
        let line = text.split_inclusive('\n').find(|line| line.contains("my salary")).unwrap();
        if is_zeroed {
            world.json(&["down"]);
        }
        std::fs::write(file, text.replace(line, if is_zeroed { "\0\0\0\0\n" } else { "" })).unwrap();
        bob.show_composer();
        world.wait_for_state("bob", "working");
        bob.say("Millions.");
        bob.finish();
        assert_unanswered(&world, &request);
    }
}

#[test]
fn another_senders_request_keeps_it_back_however_it_came() {
    for is_in_the_prompt in [true, false] {
        let (world, ann, bob) = pair();
        let cat = world.fake(world.project("docs"), "cat");
        bob.work();
        bob.work_on_next_prompt();
        let request = ann.ask("bob", "Which port?");
        if is_in_the_prompt {
            cat.ask("bob", "Which host?");
        }
        bob.finish();
        world.reaches(&request, "delivered");
        if !is_in_the_prompt {
            cat.ask("bob", "Which host?");
            bob.agent(["link", "inbox"]).ok();
        }
        bob.say("8080, on the secret host.");
        bob.finish();
        assert!(verdict(&world, &request).contains("another sender's request"));
        assert_unanswered(&world, &request);
    }
}

#[test]
fn two_requests_of_one_sender_in_one_turn_are_both_answered() {
    let (world, ann, bob) = pair();
    bob.work();
    bob.work_on_next_prompt();
    let requests = [ann.ask("bob", "Which port?"), ann.ask("bob", "Which host?")];
    bob.finish();
    bob.wait_for_prompt("Which host?");
    bob.say("localhost:8080");
    bob.finish();
    for request in &requests {
        assert_eq!(world.reaches(request, "answered")["reply"]["body"], "localhost:8080");
    }
}

#[test]
fn an_agent_that_has_asked_another_is_not_done() {
    let (world, _ann, bob, request) = asked();
    let _cat = world.fake(world.project("docs"), "cat");
    bob.ask("cat", "Do you know the port?");
    bob.say("I have asked cat.");
    bob.finish();
    assert!(verdict(&world, &request).contains("awaits an answer of its own"));
    assert_unanswered(&world, &request);
}

#[test]
fn the_setting_turns_it_off_and_an_agent_that_was_told_so_is_not_surprised() {
    let (world, ann, bob) = pair();
    bob.work();
    bob.work_on_next_prompt();
    let request = ann.ask("bob", "Which port?");
    world.json(&["config", "set", "autopilot.send_printed", "false"]);
    bob.finish();
    assert!(bob.wait_for_prompt("Which port?").contains("Text you print does not reach the sender."));
    world.json(&["config", "set", "autopilot.send_printed", "true"]);
    bob.say("Between you and me, 8080.");
    bob.finish();
    assert_unanswered(&world, &request);

    bob.work_on_next_prompt();
    let request = world.reaches(&ann.ask("bob", "Which host?"), "delivered");
    world.json(&["config", "set", "autopilot.send_printed", "false"]);
    bob.say("localhost");
    bob.finish();
    assert_unanswered(&world, &request);
}

#[test]
fn a_turn_that_ends_while_the_hub_is_down_is_answered_once() {
    let (world, ann, bob, request) = asked();
    world.json(&["down"]);
    bob.say("8080");
    bob.finish();
    world.reaches(&request, "answered");
    kill_hub(&world);
    world.wait_for_state("bob", "idle");
    world.reaches(&bob.tell("ann", "Last"), "delivered");
    assert_eq!(ann.count("\n8080\n"), 1);
}

#[test]
fn a_transcript_that_lags_behind_the_screen_is_waited_for() {
    let (world, _ann, bob, request) = asked();
    bob.hold_transcript();
    bob.say("8080");
    bob.finish();
    // By now the hub has given up waiting, and takes the agent for idle.
    world.wait_for_state("bob", "idle");
    bob.release_transcript();
    bob.print("a change of the screen");
    assert_eq!(world.reaches(&request, "answered")["reply"]["body"], "8080");
}

#[test]
fn a_transcript_that_was_cut_while_no_hub_ran_does_not_hide_the_persons_words() {
    for is_typed in [false, true] {
        let (world, _ann, bob, request) = asked();
        let in_home = |script: &str| world.program(world.home(), "sh").args(["-ec", script]).run().ok();
        in_home("cp -R .fake-agent backup");
        bob.interrupt();
        world.wait_for_state("bob", "idle");
        bob.work_on_next_prompt();
        if is_typed {
            let pane = world.command(world.home(), ["attach", "bob"]).pane();
            pane.wait_for("Which port?");
            pane.type_line("A private question");
            bob.wait_for_prompt("A private question");
        } else {
            world.json(&["prompt", "bob", "A private question"]);
        }
        world.json(&["down"]);
        in_home("cp backup/* .fake-agent");
        bob.say("A private answer");
        bob.finish();
        assert_unanswered(&world, &request);
    }
}
