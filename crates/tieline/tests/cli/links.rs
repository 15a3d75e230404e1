//! The commands for links. The engine's own tests have the rules.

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

#[test]
fn links_are_made_asked_for_approved_and_removed() {
    let (world, ann, _bob) = pair();
    world.json(&["connect", "ann", "bob", "--for", "send", "--mode", "confirm"]);
    world.json(&["approve", id(&ann.json(&["link", "request", "bob", "--for", "ask,share-artifact"]))]);
    assert_eq!(links(&world), ["api/ann>shop/bob send,ask,share-artifact confirm active"]);
    world.json(&["disconnect", "ann", "bob"]);
    refused(ann.attempt(&["link", "send", "bob", "hello"]), "link_removed");
    assert_eq!(links(&world), [""; 0]);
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
