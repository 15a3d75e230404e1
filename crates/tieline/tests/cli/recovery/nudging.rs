//! Nudges, by the person and by Autopilot, and Stop waiting.

use super::*;

#[test]
fn the_person_and_autopilot_each_nudge_an_idle_agent() {
    let (world, ann, bob) = pair();
    let first = asked(&world, &ann, "bob", "Which port?");
    world.reaches(&world.json(&["nudge", id(&first)]), "delivered");
    world.json(&["config", "set", "autopilot.idle_seconds", "1"]);
    let second = asked(&world, &ann, "bob", "Which host?");
    bob.wait_for_prompt(&format!("You have yet to answer the request {}", id(&second)));
    assert_eq!(bob.count("You have yet to answer"), 2);
}

#[test]
fn stopping_the_wait_closes_a_request_and_tells_its_asker_but_a_late_answer_counts() {
    let (world, ann, bob) = pair();
    let request = asked(&world, &ann, "bob", "Which port?");
    let stopped = world.json(&["reject", id(&request), "--because", "Use 80."]);
    assert_eq!([&stopped["open"], &stopped["reason"]["code"]], [&json!(false), &json!("stopped_waiting")]);
    let prompt = ann.wait_for_prompt("Stop waiting for shop/bob");
    assert!(prompt.contains(id(&request)) && prompt.contains("Use 80."), "{prompt}");
    refused(world.tieline(["nudge", id(&request), "--json"]), "wrong_state");
    bob.reply(&request, "8080");
    assert_eq!(world.reaches(&request, "answered")["reason"], Value::Null);

    let waiting = ann.tool("tieline-agent link send bob 'Which host?' --wait --timeout 600").spawn();
    bob.wait_for_prompt("Which host?");
    let request = world.reaches(&bob.json(&["link", "status"])["waiting"][0], "delivered");
    world.json(&["reject", id(&request)]);
    assert!(waiting.wait().exits(1).stdout.contains("The person stopped waiting"));
    assert_eq!(activity(&world, Some("message"), "Stop waiting").len(), 1);
}
