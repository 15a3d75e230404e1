//! A terminal closes or restarts: its links are held until the person relinks or clears them.

use super::*;

#[test]
fn a_closed_terminals_messages_are_kept_with_the_reason_until_it_is_back_and_relinked() {
    let (world, ann, bob) = pair();
    let question = asked(&world, &bob, "ann", "Which port?");
    bob.work();
    let note = world.reaches(&ann.tell("bob", "ann's note"), "working");
    let own = world.reaches(&world.send("bob", "the person's own"), "working");

    world.json(&["close", "bob"]);
    let answer = ann.reply(&question, "on 8080");
    let reasons = || {
        let messages = [&note, &answer].map(|message| world.status(message));
        each([world.list(&["links"]), messages.to_vec()].concat(), "/reason/text")
    };
    assert_eq!(reasons(), ["The link is quarantined because shop/bob was closed."; 4]);
    assert_eq!(activity(&world, Some("link"), "was closed").len(), 2);
    assert_eq!(each(world.list(&["pending"]), "/reason/code"), ["quarantined", "exited"]);
    assert!(refused(world.tieline(["relink", "--json"]), "terminal_closed").contains("shop/bob"));
    refused(world.tieline(["approve", id(&own), "--json"]), "terminal_closed");

    assert!(world.tieline(["restart", "bob"]).ok().stdout.contains("quarantined until `tieline relink"));
    let bob = world.find_fake("bob");
    assert_eq!(reasons(), ["The link is quarantined because shop/bob was restarted."; 4]);
    assert_eq!(each(world.list(&["pending"]), "/kind"), ["quarantine", "approval"]);
    assert_eq!(bob.json(&["link", "inbox"]), json!([]));
    refused(bob.attempt(&["link", "show", id(&note)]), "not_approved");
    assert_eq!(bob.typed(), "");

    assert_eq!(each(world.list(&["relink", "bob"]), "/state"), ["active"; 2]);
    world.reaches(&question, "answered");
    assert_eq!(["ann's note", "on 8080", "the person's own"].map(|it| bob.count(it)), [1, 1, 0]);
    world.json(&["approve", id(&own)]);
    bob.wait_for_prompt("the person's own");
    assert_eq!(world.tieline(["relink"]).ok().stdout.trim(), "No link is quarantined.");
}

#[test]
fn an_agent_that_leaves_its_shell_gets_nothing_typed_there_and_clearing_settles_what_waited() {
    let world = world();
    let ann = world.fake(world.project("api"), "ann");
    let (bob, pane) = world.fake_with(world.project("shop"), "bob").by_hand();
    bob.work();
    let note = world.reaches(&ann.tell("bob", "touch proof"), "working");
    bob.exit(0);
    let reason = world.reaches(&note, "quarantined")["reason"]["text"].clone();
    assert_eq!(reason, "The link is quarantined because shop/bob lost its agent.");
    assert_eq!(each(world.json(&["resume", "shop"])["terminals"].take(), "/outcome"), ["skipped"]);
    refused(world.tieline(["relink", "--json"]), "terminal_closed");

    assert_eq!(world.list(&["relink", "--clear"]).len(), 1);
    assert_eq!(world.reaches(&note, "cancelled")["reason"]["code"], "link_removed");
    assert_eq!(world.json(&["links"]), json!([]));
    assert!(!pane.history().contains("touch proof"));
}

#[test]
fn a_restart_keeps_the_conversation_and_the_options_but_not_the_first_prompt() {
    let world = world();
    world.fake_with(world.project("shop"), "bob").args(["--model", "small", "first prompt"]).detached();
    let before = resumable(&world, "bob");
    for generation in [2, 3] {
        let after = world.json(&["restart", "bob"]);
        assert_eq!([&after["id"], &after["generation"]], [&before["id"], &json!(generation)]);
        let bob = world.find_fake("bob");
        let resume = format!("--resume={}", first_conversation(&before).unwrap());
        assert_eq!(bob.arguments(), ["--model", "small", &resume]);
    }
    assert_eq!(world.json(&["restart", "bob", "--fresh"])["resumed"], false);
    assert_eq!(world.find_fake("bob").arguments(), ["--model", "small"]);
}

#[test]
fn a_restart_that_would_replay_a_prompt_is_refused_and_ends_nothing() {
    let world = world();
    world.fake_with(world.project("shop"), "bob").without_transcript().args(["first prompt"]).detached();
    let before = world.terminal("bob").unwrap();
    refused(world.tieline(["restart", "bob", "--json"]), "cannot_resume");
    assert_eq!(world.terminal("bob").unwrap()["pid"], before["pid"]);
}

#[test]
fn a_newcomer_does_not_take_a_closed_members_name_by_chance() {
    let world = world();
    let (shop, ann) = (world.project("shop"), world.fake(world.project("api"), "ann"));
    world.fake(&shop, "fake-agent");
    asked(&world, &ann, "fake-agent", "Which port?");
    resumable(&world, "fake-agent");
    world.json(&["close", "fake-agent"]);
    let newcomer = world.command(&shop, ["run", "--detach", "--json", "--", "fake-agent"]).run().ok().json();
    assert_eq!(newcomer["name"], "fake-agent-2");
}
