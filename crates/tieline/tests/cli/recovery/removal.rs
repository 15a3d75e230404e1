//! Terminals that are gone for good.

use super::*;

#[test]
fn removing_a_terminal_settles_all_its_messages_and_frees_its_name() {
    let (world, ann, bob) = pair();
    let (owed, awaited) = (asked(&world, &ann, "bob", "one"), asked(&world, &bob, "ann", "two"));
    ann.work();
    bob.work();
    let (to_bob, from_bob) = (ann.tell("bob", "three"), bob.tell("ann", "four"));
    let before = world.terminal("bob").unwrap();
    assert_eq!(world.tieline(["rm", "bob", "--force"]).ok().stdout.trim(), "shop/bob is removed.");

    let messages = [&owed, &awaited, &to_bob, &from_bob].map(|message| world.status(message)).to_vec();
    assert_eq!(each(messages.clone(), "/state"), ["delivered", "delivered", "failed", "cancelled"]);
    assert_eq!(each(messages.clone(), "/reason/text"), ["The terminal shop/bob is gone for good."; 4]);
    assert_eq!(each(messages, "/open"), [false; 4]);
    assert_eq!((world.json(&["links"]), world.terminal("bob")), (json!([]), None));
    refused(ann.attempt(&["link", "send", "--reply-to", id(&awaited), "late"]), "terminal_closed");
    ann.finish();
    ann.wait_for_prompt(&format!("{} to shop/bob can no longer be answered.", id(&owed)));

    world.fake(world.project("shop"), "bob");
    assert_ne!(world.terminal("bob").unwrap()["id"], before["id"]);
}

#[test]
fn a_request_that_is_being_typed_as_its_asker_is_removed_does_not_stay_open() {
    let (world, ann, bob) = pair();
    bob.hold_transcript();
    bob.work_on_next_prompt();
    let request = ann.ask("bob", "Which port?");
    bob.wait_for_prompt("Which port?");
    world.json(&["rm", "ann", "--force"]);
    bob.release_transcript();
    world.until("it to be settled", || (world.status(&request)["open"] == false).then_some(()));
}

#[test]
fn a_week_after_it_closed_a_terminal_loses_its_links_but_not_its_conversation() {
    let (world, ann, _bob) = pair();
    let request = asked(&world, &ann, "bob", "Which port?");
    resumable(&world, "bob");
    world.json(&["close", "bob"]);
    let let_pass = |hours: u32| {
        world.json(&["down"]);
        let ledger = rusqlite::Connection::open(world.tieline_home().join("ledger.sqlite")).unwrap();
        ledger.execute("UPDATE terminals SET closed_at = closed_at - ? * 3600000", [hours]).unwrap();
        // The sweep follows the first command, in its transaction.
        world.json(&["ls"]);
    };
    let_pass(7 * 24 - 1);
    assert_eq!(each(world.list(&["links"]), "/state"), ["quarantined"; 2]);
    let_pass(1);
    assert_eq!(world.reaches(&request, "terminal_gone")["open"], false);
    assert_eq!(world.json(&["links"]), json!([]));
    assert_eq!(world.json(&["resume", "shop"])["terminals"], json!([]));
    assert_eq!(world.json(&["restart", "bob"])["resumed"], true);
}
