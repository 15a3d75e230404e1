//! A turn that ends in an error is seen by the person and the asker, and holds later messages back.

use crate::*;

const LIMIT: &str = "You have reached your usage limit.";

/// Bob's turn for Ann's request has failed, and a note of hers was waiting for him.
fn failed() -> (World, Fake, Fake, Value, Value) {
    let (world, ann, bob) = pair();
    bob.work_on_next_prompt();
    let request = world.reaches(&ann.ask("bob", "Which port?"), "delivered");
    let note = ann.tell("bob", "No hurry");
    bob.say("It is");
    bob.fail(LIMIT);
    world.reaches(&note, "turn_failed");
    (world, ann, bob, request, note)
}

#[test]
fn it_needs_the_person_tells_the_asker_once_and_is_no_answer() {
    let (world, ann, bob, request, _) = failed();
    let rows = world.list(&["pending"]);
    assert_eq!(
        (rows.len(), &rows[0]["kind"], &rows[0]["terminal"]["name"]),
        (1, &"turn_failed".into(), &"bob".into())
    );
    assert!(rows[0]["reason"]["text"].as_str().unwrap().ends_with(LIMIT));
    let terminal = world.terminal("bob").unwrap();
    assert_eq!([&terminal["state"], &terminal["needs_you"]], [&Value::from("blocked"), &true.into()]);
    let status = world.reaches(&request, "turn_failed");
    assert_eq!(
        [&status["state"], &status["open"], &status["reply"]],
        [&"delivered".into(), &true.into(), &Value::Null]
    );
    assert!(ann.wait_for_prompt(LIMIT).contains(id(&request)));
    assert!(refused(world.tieline(["--json", "nudge", id(&request)]), "wrong_state").contains(LIMIT));

    kill_hub(&world);
    world.wait_for_state("bob", "blocked");
    world.reaches(&world.json(&["link", "send", "ann", "Last", "--no-reply"]), "delivered");
    assert_eq!([ann.count(LIMIT), bob.count("No hurry")], [1, 0]);
}

#[test]
fn it_ends_a_wait_with_that_reason_and_then_no_note_follows() {
    let (world, ann, bob) = pair();
    bob.work_on_next_prompt();
    let waiting = ann.tool("tieline-agent link send bob 'Which port?' --wait --timeout 600").spawn();
    bob.wait_for_prompt("Which port?");
    bob.fail(LIMIT);
    assert!(waiting.wait().exits(1).stdout.contains(LIMIT));
    for target in ["bob", "bob,ann"] {
        // Ann answers at once, so only Bob's failure can end the second wait.
        let waiting = world.command(world.home(), ["link", "send", target, "And now?", "--wait"]).spawn();
        if target.contains("ann") {
            ann.run(&tieline_testkit::reply_command(&ann.wait_for_prompt("And now?"), "Fine")).ok();
        }
        assert!(waiting.wait().exits(1).stdout.contains(LIMIT));
    }
    assert_eq!(ann.count(LIMIT), 0);
}

#[test]
fn trying_again_lets_the_messages_in_and_nudges_for_the_answer() {
    let (world, _ann, bob, request, note) = failed();
    let terminal = world.terminal("bob").unwrap();
    world.json(&["approve", id(&terminal)]);
    world.reaches(&note, "delivered");
    bob.wait_for_prompt(&format!("You have yet to answer the request {}", id(&request)));
    assert!(world.list(&["pending"]).is_empty());
    refused(world.tieline(["--json", "approve", id(&terminal)]), "wrong_state");
}

#[test]
fn the_persons_word_outlasts_the_hub() {
    let (world, bob) = single();
    bob.work_on_next_prompt();
    world.reaches(&world.json(&["link", "send", "bob", "Hello", "--no-reply"]), "delivered");
    bob.fail(LIMIT);
    world.json(&["approve", id(&world.wait_for_state("bob", "blocked"))]);
    kill_hub(&world);
    world.reaches(&world.send("bob", "Again"), "delivered");
}

#[test]
fn it_clears_when_the_agent_works_again() {
    let (world, _ann, bob, request, note) = failed();
    bob.work();
    bob.say("Where was I?");
    world.reaches(&note, "working");
    assert!(world.list(&["pending"]).is_empty());
    bob.finish();
    world.reaches(&note, "delivered");
    assert_eq!([&world.status(&request)["reason"], &world.status(&request)["reply"]], [&Value::Null; 2]);
}

#[test]
fn a_restart_leaves_it_behind_though_the_conversation_goes_on() {
    let (world, _ann, _bob, _, _) = failed();
    world.until("a saved conversation", || world.terminal("bob").filter(|it| it["resumable"] == true));
    world.json(&["restart", "bob"]);
    world.reaches(&world.send("bob", "Again"), "delivered");
}

#[test]
fn a_key_that_the_error_quotes_is_masked() {
    let (world, bob) = single();
    bob.work_on_next_prompt();
    let request = world.reaches(&world.send("bob", "Hello"), "delivered");
    bob.fail(&format!("Bad key:\n\x1b[2J ghp_{}", "a1B2".repeat(9)));
    let reason = &world.reaches(&request, "turn_failed")["reason"]["text"];
    assert_eq!(reason, "The agent's turn failed: Bad key: ␛[2J [masked secret]");
}

#[test]
fn where_the_submit_key_cannot_be_known_nothing_is_typed_until_it_can() {
    let (world, bob) = single();
    let contract = world.tieline_home().join("agents/fake-agent.toml");
    let original = std::fs::read_to_string(&contract).unwrap();
    std::fs::write(
        &contract,
        format!("{original}\n[submit]\nkeys = ['enter', 'hyper+f13']\ntaken = ['return']\n"),
    )
    .unwrap();
    world.wait_for_state("bob", "blocked");

    let message = world.reaches(&world.send("bob", "Hello"), "no_submit_key");
    assert!(message["reason"]["text"].as_str().unwrap().contains("`hyper+f13`"), "{message}");
    assert_eq!(world.list(&["pending"])[0]["kind"], "submit_key");
    world.json(&["approve", id(&message)]);
    world.reaches(&message, "no_submit_key");
    assert_eq!(bob.typed(), "");

    std::fs::write(&contract, original).unwrap();
    world.reaches(&message, "delivered");
}
