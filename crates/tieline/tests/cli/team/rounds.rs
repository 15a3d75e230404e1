//! One send to several, its board, and the keys that all the verbs share.

use super::*;

/// api/ann, shop/bob and shop/cat.
fn trio() -> (World, Fake, Fake, Fake) {
    let (world, ann, bob) = pair();
    let cat = world.fake(world.project("shop"), "cat");
    (world, ann, bob, cat)
}

fn receivers(round: &Value) -> Vec<&str> {
    round["messages"].as_array().unwrap().iter().map(|message| message["to"].as_str().unwrap()).collect()
}

#[test]
fn it_goes_once_to_each_of_a_list_or_a_project_or_else_to_none() {
    let (world, ann, bob, cat) = trio();
    world.shell(world.project("shop"), "shell");
    world.json(&["disconnect", "ann", "cat"]);
    for (targets, code) in [
        ("bob,cat", "link_removed"),
        ("bob,dan", "unknown_target"),
        ("bob,ann", "own_terminal"),
        ("api/", "unknown_project"),
        (",", "usage"),
    ] {
        refused(ann.attempt(&["link", "send", targets, "lost"]), code);
    }
    assert_eq!((world.list(&["links"]).len(), bob.typed()), (0, String::new()));

    world.json(&["connect", "ann", "cat"]);
    assert_eq!(receivers(&ann.tell("cat, shop/,bob", "listed")), ["shop/cat", "shop/bob"]);
    assert_eq!(receivers(&bob.tell("shop/", "neighbours")), ["shop/cat"]);
    cat.wait_for_prompt("neighbours");
    bob.wait_for_prompt("listed");
    assert_eq!((bob.count("listed"), cat.count("listed")), (1, 1));

    world.fake(world.project("docs"), "bob,cat");
    assert_eq!(ann.tell("bob,cat", "a name")["to"], "docs/bob,cat");
}

#[test]
fn the_board_shows_who_has_answered_and_a_wait_collects_them_all() {
    let (world, ann, bob, cat) = trio();
    ann.work();
    let asking = waiting(&ann, "send shop/ 'Which port?'");
    let [to_bob, to_cat] = [&bob, &cat].map(|agent| request_to(&world, agent, "Which port?"));
    let first = bob.reply(&to_bob, "port 80");
    let board = world.tieline(["link", "round", id(&to_cat)]).ok().stdout;
    assert!(board.contains("replied, and the reply is queued") && board.contains("0 of 2"), "{board}");
    refused(bob.attempt(&["link", "round", id(&to_bob)]), "wrong_state");

    let second = cat.reply(&to_cat, "port 443");
    let printed = asking.wait().ok().stdout;
    for words in ["2 of 2 have answered.", "port 80", "port 443"] {
        assert_eq!(printed.matches(words).count(), 1, "{printed}");
    }
    ann.finish();
    for reply in [first, second] {
        assert_eq!(world.reaches(&reply, "delivered")["evidence"], "fetched");
    }
    assert_eq!(ann.typed(), "");
}

#[test]
fn a_wait_that_ends_early_hands_over_what_has_come_and_says_why() {
    let (world, ann, bob, cat) = trio();
    ann.work();
    let round = ann.ask("bob,cat", "Which port?");
    let [to_bob, to_cat] = [&bob, &cat].map(|agent| request_to(&world, agent, "Which port?"));
    bob.reply(&to_bob, "port 80");
    let printed = ann.agent(["link", "round", id(&round), "--wait", "--timeout", "0"]).exits(3).stdout;
    assert!(printed.contains("1 of 2 have answered.") && printed.contains("port 80"), "{printed}");

    let asking = waiting(&ann, &format!("round {}", id(&round)));
    cat.ask("ann", "Of which service?");
    assert!(asking.wait().exits(3).stdout.contains("Of which service?"));

    world.reaches(&to_bob, "answered");
    world.json(&["reject", id(&to_cat)]);
    let printed = waiting(&ann, &format!("round {}", id(&round))).wait().exits(1).stdout;
    assert!(printed.contains("The person stopped waiting"), "{printed}");
}

#[test]
fn a_wait_that_says_the_person_gave_up_is_not_followed_by_a_note() {
    let (world, ann, bob, cat) = trio();
    ann.work();
    let asking = waiting(&ann, "send shop/ 'Which port?'");
    for request in [&bob, &cat].map(|agent| request_to(&world, agent, "Which port?")) {
        world.json(&["reject", id(&request)]);
    }
    assert!(asking.wait().exits(1).stdout.contains("The person stopped waiting"));
    let sent = world.json(&["link", "status"])["sent"].take();
    assert!(sent.as_array().unwrap().iter().all(|note| note["to"] != "api/ann"), "{sent}");
}

#[test]
fn a_key_gives_the_first_receipt_again_and_never_that_of_another_message() {
    let (world, ann, _bob, _cat) = trio();
    for name in ["plan", "other"] {
        fs::write(world.project("api").join(name), name).unwrap();
    }
    let commands = [
        "send bob x",
        "send bob x --no-reply",
        "send bob,cat x",
        "share bob plan",
        "share bob other",
        "delegate fake-agent x",
        "delegate fake-plain x",
    ];
    let attempt = |command: &str, key: &str| {
        ann.attempt(&["link"].into_iter().chain(command.split(' ')).chain(["--key", key]).collect::<Vec<_>>())
    };
    let first = commands.map(|command| attempt(command, command).ok().json());
    for (key, first) in commands.into_iter().zip(first) {
        assert_eq!(id(&attempt(key, key).ok().json()), id(&first));
        for command in commands.into_iter().filter(|&command| command != key) {
            refused(attempt(command, key), "key_reused");
        }
    }
    attempt("send bob, x", "fewer").ok();
    refused(attempt("send bob,cat x", "fewer"), "key_reused");
    refused(attempt("send bob x", "k\n1"), "usage");
}
