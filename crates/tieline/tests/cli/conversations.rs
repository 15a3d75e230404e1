//! Requests and replies between agents, and the commands that follow them.

use tieline_testkit::reply_command;

use crate::*;

#[test]
fn a_request_is_answered_by_running_the_command_in_its_envelope() {
    let (world, ann, bob) = pair();
    let request = ann.ask("shop/bob", "Does the cart call /v1/prices?");
    let prompt = bob.wait_for_prompt("/v1/prices");
    assert!(prompt.starts_with(&format!("Tieline request {} from the agent api/ann:", id(&request))));
    bob.run(&reply_command(&prompt, "- yes, it's in cart.ts")).ok();

    let answered = world.reaches(&request, "answered");
    assert_eq!((&answered["from"], &answered["to"]), (&"api/ann".into(), &"shop/bob".into()));
    assert_eq!(
        (&answered["reply"]["kind"], &answered["reply"]["body"]),
        (&"reply".into(), &"- yes, it's in cart.ts".into())
    );
    assert!(ann.wait_for_prompt("cart.ts").contains("No answer is wanted."));
    assert_eq!((ann.prompts().len(), bob.prompts().len()), (1, 1), "receipts cost no turn");
}

#[test]
fn a_request_stays_open_until_its_reply_is_delivered() {
    let (world, ann, bob) = pair();
    let request = world.reaches(&ann.ask("bob", "question"), "delivered");
    ann.open_dialog("Go on?");
    let withdrawn = world.reaches(&bob.reply(&request, "first thought"), "dialog");
    assert_eq!(bob.json(&["link", "cancel", id(&withdrawn)])["reason"]["code"], "withdrawn");
    world.reaches(&bob.reply(&request, "second thought"), "dialog");
    let open = &bob.json(&["link", "status"])["waiting"][0];
    assert_eq!(
        (id(open), &open["state"], &open["reply"]["state"]),
        (id(&request), &"delivered".into(), &"queued".into())
    );

    ann.show_composer();
    world.reaches(&request, "answered");
    assert_eq!(bob.json(&["link", "status"])["waiting"], serde_json::json!([]));
    assert_eq!((ann.count("first thought"), ann.count("second thought")), (0, 1));
}

#[test]
fn a_receipt_promises_no_answer_whose_way_back_is_closed() {
    let (world, ann, _bob) = pair();
    world.json(&["connect", "bob", "ann"]);
    world.json(&["disconnect", "bob", "ann"]);
    // A repeat gives the receipt as it stands by then, however slow the delivery was.
    let send = ["link", "send", "bob", "question", "--key", "once"];
    world.reaches(&ann.json(&send), "delivered");
    let receipt = ann.agent(send).ok().stdout;
    assert!(receipt.contains("No answer can come") && !receipt.contains("will arrive"), "{receipt}");
}

#[test]
fn a_reply_is_evidence_of_what_it_answers() {
    let (world, ann, bob) = pair();
    bob.hold_transcript();
    let request = ann.ask("bob", "question");
    bob.wait_for_prompt("question");
    bob.reply(&request, "answer");
    assert_eq!(world.reaches(&request, "answered")["evidence"], "reply");
}

#[test]
fn a_reply_to_the_person_is_delivered_once_it_is_on_their_board() {
    let (world, bob) = single();
    let request = world.reaches(&world.send("bob", "question"), "delivered");
    assert_eq!(bob.reply(&request, "the answer")["state"], "delivered");
    let board = world.json(&["link", "status"]);
    assert_eq!(
        (&board["sent"][0]["state"], &board["waiting"][0]["body"]),
        (&"answered".into(), &"the answer".into())
    );
    assert!(world.tieline(["link", "inbox"]).ok().stdout.ends_with("from shop/bob to person:\nthe answer\n"));
    assert_eq!(world.tieline(["link", "inbox"]).ok().stdout, "No message is waiting.\n");
}

#[test]
fn the_person_can_wait_for_an_answer() {
    let (world, bob) = single();
    let waiting = world.command(world.home(), ["link", "send", "bob", "question", "--wait"]).spawn();
    bob.run(&reply_command(&bob.wait_for_prompt("question"), "the answer")).ok();
    assert!(waiting.wait().ok().stdout.ends_with("\nthe answer\n"));
}

#[test]
fn an_answer_that_wait_printed_is_not_typed_as_well() {
    for format in ["", "--json"] {
        let (world, ann, bob) = pair();
        let waiting =
            ann.tool(&format!("tieline-agent link send bob question --wait --timeout 100 {format}")).spawn();
        let printed =
            bob.run(&(reply_command(&bob.wait_for_prompt("question"), "the answer") + " --json")).ok();
        assert!(waiting.wait().ok().stdout.contains("the answer"));
        assert_eq!(world.reaches(&printed.json(), "delivered")["evidence"], "fetched");
        assert_eq!(ann.json(&["link", "status"])["sent"][0]["state"], "answered");
        assert_eq!(ann.typed(), "");
    }
}

#[test]
fn an_answer_whose_printing_the_agent_never_saw_is_typed_after_all() {
    let (world, ann, bob) = pair();
    let waiting = ann.tool("tieline-agent link send bob question --wait --timeout 100").unrecorded().spawn();
    let reply =
        bob.run(&(reply_command(&bob.wait_for_prompt("question"), "the answer") + " --json")).ok().json();
    waiting.wait().ok();
    assert_eq!(world.reaches(&reply, "delivered")["evidence"], "transcript");
    assert_eq!(ann.count("the answer"), 1);
}

#[test]
fn a_wait_that_runs_out_says_so_and_the_answer_still_comes() {
    let (world, ann, bob) = pair();
    let request =
        ann.attempt(&["link", "send", "bob", "question", "--wait", "--timeout", "0.1"]).exits(3).json();
    bob.reply(&world.reaches(&request, "delivered"), "the answer");
    ann.wait_for_prompt("the answer");
}

#[test]
fn two_agents_that_wait_for_each_other_do_not_deadlock() {
    let (_world, ann, bob) = pair();
    ann.work();
    bob.work();
    let ask = |agent: &Fake, peer: &str| {
        agent
            .tool(&format!("tieline-agent link send {peer} 'for {peer}' --wait --timeout 1000"))
            .in_background()
            .spawn()
    };
    let (anns, bobs) = (ask(&ann, "bob"), ask(&bob, "ann"));
    assert!(anns.wait().exits(3).stdout.contains(":\nfor ann\n"));
    assert!(bobs.wait().exits(3).stdout.contains(":\nfor bob\n"));
}

#[test]
fn inbox_takes_waiting_messages_in_the_middle_of_a_turn() {
    let (world, ann, bob) = pair();
    bob.work();
    let note = world.reaches(&ann.tell("bob", "mind the tests"), "working");
    assert!(
        bob.tool("tieline-agent link inbox").in_background().run().ok().stdout.contains("mind the tests")
    );
    assert_eq!(world.reaches(&note, "delivered")["evidence"], "fetched");
    bob.finish();
    world.reaches(&world.send("bob", "next"), "delivered");
    assert_eq!(bob.count("mind the tests"), 0);
}

#[test]
fn eight_workers_reports_cost_their_lead_one_turn() {
    let world = world();
    let project = world.project("api");
    let lead = world.fake(&project, "lead");
    lead.work();
    let report =
        |number| world.fake(&project, &format!("w{number}")).tell("lead", &format!("report {number}"));
    let reports: Vec<Value> = (0..8).map(report).collect();
    lead.finish();
    reports.iter().for_each(|report| drop(world.reaches(report, "delivered")));
    let [turn] = &lead.prompts()[..] else { panic!("{:?}", lead.prompts()) };
    assert!((0..8).map(|number| turn.find(&format!("report {number}")).unwrap()).is_sorted());
}

#[test]
fn the_same_key_gives_the_first_receipt_even_from_another_hub() {
    let (world, ann, bob) = pair();
    let send = ["link", "send", "bob", "only once", "--key", "k1"];
    let first = world.reaches(&ann.json(&send), "delivered");
    kill_hub(&world);
    assert_eq!(id(&ann.json(&send)), id(&first));
    refused(ann.attempt(&["link", "send", "bob", "other words", "--key", "k1"]), "key_reused");
    assert_eq!(bob.count("only once"), 1);
    assert_ne!(id(&world.json(&send)), id(&first), "a key is its sender's own");
    refused(world.tieline(["link", "send", "ann", "another", "--key", "k1", "--json"]), "key_reused");
}

#[test]
fn a_body_of_one_mib_arrives_as_its_start_and_the_command_for_the_rest() {
    let (world, bob) = single();
    let body = format!("start{}end", "界".repeat((1024 * 1024 - 8) / 3));
    let message = world
        .command(world.home(), ["link", "send", "bob", "-", "--json"])
        .stdin(body.clone())
        .run()
        .ok()
        .json();
    world.reaches(&message, "delivered");
    let prompt = bob.wait_for_prompt("start界");
    let command = prompt.split('`').nth(1).unwrap();
    assert!(prompt.len() <= 16 * 1024 && bob.run(command).ok().stdout.contains(&body));
}

#[test]
fn whoami_and_peers_say_who_is_there() {
    let (world, ann, _bob) = pair();
    world.shell(world.project("api"), "sh");
    ann.ask("bob", "question");
    let identity = ann.json(&["whoami"]);
    assert_eq!([&identity["name"], &identity["project"], &identity["agent"]], ["ann", "api", "fake-agent"]);
    assert_eq!([&identity["links_out"][0]["to"], &identity["links_in"][0]["from"]], ["shop/bob", "shop/bob"]);
    let peers = ann.agent(["link", "peers"]).ok().stdout;
    assert!(peers.contains("shop/bob") && peers.lines().count() == 2, "{peers}");
    assert_eq!(world.tieline(["whoami"]).ok().stdout, "You are the person.\n");
}

#[test]
fn the_board_always_has_what_is_open_and_says_when_it_leaves_out_the_settled() {
    let (world, _bob) = single();
    let open = world.send("bob", "unanswered");
    let notes = ["one", "two"]
        .map(|text| world.reaches(&world.json(&["link", "send", "bob", text, "--no-reply"]), "delivered"));
    let board = world.json(&["link", "status", "--limit", "1"]);
    assert_eq!(
        board["sent"].as_array().unwrap().iter().map(id).collect::<Vec<_>>(),
        [id(&open), id(&notes[1])]
    );
    assert_eq!((&board["more"], &world.json(&["link", "status"])["more"]), (&true.into(), &false.into()));
}
