//! Who may send what to whom.

use serde_json::json;

use crate::*;

/// Each link as "from>to permissions mode state".
fn links(world: &World) -> Vec<String> {
    let text = |value: &Value| value.to_string().replace(['"', '[', ']'], "");
    let line = |link: &Value| {
        let [from, to, permissions, mode, state] =
            ["from", "to", "permissions", "mode", "state"].map(|key| text(&link[key]));
        format!("{from}>{to} {permissions} {mode} {state}")
    };
    world.list(&["links"]).iter().map(line).collect()
}

fn auto_approve(world: &World, on: &str) {
    world.json(&["config", "set", "links.auto_approve", on]);
}

#[test]
fn a_first_send_makes_its_link_and_a_request_opens_the_return_link() {
    let (world, ann, _bob) = pair();
    ann.tell("bob", "a note");
    assert_eq!(links(&world), ["api/ann>shop/bob send auto active"]);
    ann.ask("bob", "a request");
    assert_eq!(links(&world), ["api/ann>shop/bob send,ask auto active", "shop/bob>api/ann send auto active"]);
}

#[test]
fn each_permission_is_enforced_and_only_the_person_gives_what_they_withheld() {
    let (world, ann, bob) = pair();
    world.json(&["connect", "ann", "bob", "--for", "ask"]);
    refused(ann.attempt(&["link", "send", "bob", "a note", "--no-reply"]), "not_permitted");
    world.json(&["connect", "ann", "bob", "--for", "send"]);
    assert!(
        refused(ann.attempt(&["link", "send", "bob", "a request"]), "not_permitted").contains("--for ask")
    );

    let link = ann.json(&["link", "request", "bob", "--for", "ask"]);
    assert_eq!(
        (&link["permissions"], &link["requested"], &link["reason"]["code"]),
        (&json!(["send"]), &json!(["ask"]), &json!("withheld"))
    );
    world.json(&["approve", id(&link)]);
    world.reaches(&ann.ask("bob", "a request"), "delivered");
    assert_eq!(bob.prompts().len(), 1);
}

#[test]
fn auto_approve_grants_sending_asking_and_sharing_but_never_reading() {
    let (world, ann, bob) = pair();
    assert_eq!(ann.json(&["link", "request", "bob", "--for", "send,ask,share-artifact"])["state"], "active");
    for permission in ["read-screen", "read-transcript"] {
        assert_eq!(bob.json(&["link", "request", "ann", "--for", permission])["state"], "requested");
    }
    auto_approve(&world, "false");
    auto_approve(&world, "true");
    let [need] = &world.list(&["pending"])[..] else { panic!("one request waits") };
    assert_eq!(
        need["reason"]["text"],
        "Auto-approve is on — this one waits because it asks for read access."
    );
    world.json(&["approve", id(need)]);
    assert_eq!(links(&world)[1], "shop/bob>api/ann read-screen,read-transcript auto active");
}

#[test]
fn with_auto_approve_off_a_link_waits_but_its_return_link_does_not() {
    let (world, ann, bob) = pair();
    auto_approve(&world, "false");
    let request = world.reaches(&ann.ask("bob", "question"), "link_requested");
    assert_eq!(
        links(&world),
        ["api/ann>shop/bob send,ask auto requested"],
        "asking must not open the way back"
    );
    refused(world.tieline(["approve", id(&request), "--json"]), "wrong_state");

    world.json(&["approve", id(&world.list(&["pending"])[0])]);
    bob.reply(&world.reaches(&request, "delivered"), "answer");
    world.reaches(&request, "answered");
}

#[test]
fn answering_a_note_is_an_ordinary_link_request() {
    let (world, ann, bob) = pair();
    let note = world.reaches(&ann.tell("bob", "a note"), "delivered");
    auto_approve(&world, "false");
    let reply = world.reaches(&bob.reply(&note, "thanks"), "link_requested");
    auto_approve(&world, "true");
    world.reaches(&reply, "delivered");
    assert_eq!(world.status(&note)["state"], "delivered");
}

#[test]
fn turning_auto_approve_on_releases_requests_unless_a_terminal_has_changed() {
    let (world, ann, _bob) = pair();
    let docs = world.project("docs");
    let (_closed, _restarted) = (world.fake(&docs, "closed"), world.fake(&docs, "restarted"));
    let (replaced, _pane) = world.fake_with(&docs, "replaced").by_hand();
    auto_approve(&world, "false");
    let [kept, changed @ ..] =
        ["bob", "closed", "restarted", "replaced"].map(|target| ann.tell(target, "hello"));
    world.json(&["close", "closed"]);
    world.json(&["close", "restarted"]);
    let restarted = world.fake(&docs, "restarted");
    replaced.exit(0);
    world.wait_for_state("replaced", "running");

    auto_approve(&world, "true");
    world.reaches(&kept, "delivered");
    for message in changed.map(|message| world.status(&message)) {
        assert_eq!([&message["state"], &message["reason"]["code"]], ["cancelled", "terminal_changed"]);
    }
    assert_eq!(
        (links(&world), restarted.typed()),
        (vec!["api/ann>shop/bob send auto active".to_owned()], String::new())
    );
}

#[test]
fn no_request_turns_a_confirm_link_into_an_auto_one() {
    let (world, ann, bob) = pair();
    world.json(&["connect", "bob", "ann", "--mode", "confirm"]);
    bob.json(&["link", "request", "ann", "--for", "send,ask,share-artifact"]);
    auto_approve(&world, "false");
    auto_approve(&world, "true");
    let request = world.reaches(&ann.ask("bob", "question"), "delivered");
    assert_eq!(links(&world)[0], "shop/bob>api/ann send,ask,share-artifact confirm active");

    world.reaches(&bob.reply(&request, "a secret answer"), "approval");
    let asked = ann.json(&["link", "status", id(&request)]);
    assert_eq!((&asked["state"], &asked["reply"]["body"]), (&json!("delivered"), &Value::Null));
}

#[test]
fn no_request_brings_back_a_link_that_the_person_removed() {
    let (world, ann, bob) = pair();
    ann.work();
    let queued = world.reaches(&bob.tell("ann", "queued"), "working");
    world.json(&["disconnect", "bob", "ann"]);
    assert_eq!(world.status(&queued)["reason"]["code"], "link_removed");

    let request = world.reaches(&ann.ask("bob", "question"), "delivered");
    refused(bob.attempt(&["link", "send", "--reply-to", id(&request), "answer"]), "link_removed");
    refused(bob.attempt(&["link", "send", "ann", "hello"]), "link_removed");
    refused(bob.attempt(&["link", "request", "ann", "--for", "send"]), "link_removed");
    assert_eq!(links(&world), ["api/ann>shop/bob send,ask auto active"]);

    world.json(&["connect", "bob", "ann"]);
    ann.finish();
    bob.reply(&request, "answer");
    world.reaches(&request, "answered");
    assert_eq!(ann.count("queued"), 0);
}

#[test]
fn a_rejected_link_request_cancels_its_messages_and_tells_the_sender() {
    let (world, ann, bob) = pair();
    auto_approve(&world, "false");
    let request = ann.ask("bob", "question");
    world.json(&["reject", id(&world.list(&["pending"])[0])]);
    assert_eq!(world.status(&request)["reason"]["code"], "rejected");
    ann.wait_for_prompt(&format!("I rejected your request {}", id(&request)));
    auto_approve(&world, "true");
    refused(ann.attempt(&["link", "send", "bob", "again"]), "not_permitted");
    assert_eq!((links(&world).len(), bob.typed().len()), (0, 0));
}

#[test]
fn at_most_200_messages_wait_on_a_link_and_other_senders_still_get_through() {
    let (world, ann, bob) = pair();
    world.json(&["connect", "ann", "bob", "--mode", "confirm"]);
    ann.run("for n in $(seq 200); do tieline-agent link send bob $n >/dev/null || exit; done").ok();
    refused(ann.attempt(&["link", "send", "bob", "one too many"]), "link_full");
    world.reaches(&world.fake(world.project("docs"), "eve").tell("bob", "mine"), "delivered");
    assert_eq!((world.list(&["pending"]).len(), bob.prompts().len()), (200, 1));
}

#[test]
fn the_log_tells_what_became_of_a_message_and_keeps_its_text_out() {
    let (world, ann, _bob) = pair();
    world.json(&["connect", "ann", "bob", "--mode", "confirm"]);
    let note = ann.tell("bob", "a secret");
    world.reaches(&world.json(&["approve", id(&note)]), "delivered");
    let mut events: Vec<Value> =
        world.list(&["log", id(&note)]).iter().map(|entry| entry["event"].clone()).collect();
    events.retain(|event| event != "queued");
    events.dedup();
    assert_eq!(events, ["approved", "delivering", "delivered"]);
    let log = world.tieline(["log"]).ok().stdout;
    assert!(
        log.contains("The link from api/ann to shop/bob (send, ask; confirm) is active.")
            && !log.contains("secret")
    );
}
