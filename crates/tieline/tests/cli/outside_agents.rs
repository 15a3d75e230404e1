//! An agent that runs in no Tieline terminal is not the person.

use crate::*;

#[test]
fn it_is_named_as_what_it_is_and_gets_its_answer() {
    let (world, bob) = single();
    let (outsider, _pane) = world.fake_with(world.project("api"), "outsider").bare();
    let asking = outsider.tool("tieline link send bob 'Which port?' --wait --timeout 600 --json").spawn();
    let envelope = bob.wait_for_prompt("Which port?");
    assert!(envelope.contains("from an agent outside Tieline") && !envelope.contains("person"), "{envelope}");
    bob.run(&tieline_testkit::reply_command(&envelope, "8080")).ok();
    let asked = asking.wait().ok().json();
    assert_eq!([&asked["from"], &asked["reply"]["body"]], ["outside agent", "8080"]);
    assert!(world.list(&["pending"]).is_empty());

    bob.run(&tieline_testkit::reply_command(&envelope, "No, 9090")).ok();
    let board = outsider.run("tieline link status --json").ok().json();
    assert_eq!([&board["waiting"][0]["body"], &board["sent"][0]["reply"]["body"]], ["8080", "No, 9090"]);
}

#[test]
fn it_can_neither_approve_nor_configure_nor_read_nor_share_what_is_private() {
    let (world, bob) = single();
    let (outsider, _pane) = world.fake_with(world.project("api"), "outsider").bare();
    let attempt = |verb: &str| outsider.run(&format!("tieline --json {verb}"));
    for verb in callers::PERSONS_VERBS.iter().chain(&["link read bob", "link delegate fake-agent hi"]) {
        refused(attempt(verb), "person_only");
    }
    std::fs::write(world.project("api").join(".env"), "private").unwrap();
    assert_eq!(attempt("link share bob .env").ok().json()["reason"]["code"], "review");
    let persons = world.reaches(&world.send("bob", "mine"), "delivered");
    refused(attempt(&format!("link show {}", id(&persons))), "not_your_message");

    world.json(&["config", "set", "links.auto_approve", "false"]);
    assert_eq!(attempt("link send bob unasked").ok().json()["reason"]["code"], "review");
    assert_eq!(bob.prompts().len(), 1);
}

#[test]
fn a_test_suite_that_it_runs_is_the_person_in_a_home_of_its_own() {
    let (theirs, suites) = (world(), world());
    let (outsider, _pane) = theirs.fake_with(theirs.project("api"), "outsider").bare();
    suites.json(&["ls"]);
    let home = suites.tieline_home();
    outsider.run(&format!("TIELINE_HOME='{}' tieline config set loop_guard.minutes 5", home.display())).ok();
    assert_eq!(suites.tieline(["config", "get", "loop_guard.minutes"]).ok().stdout, "5\n");
}

#[test]
fn it_stays_an_agent_when_its_contract_is_deleted_though_a_later_process_is_none() {
    let world = world();
    let (outsider, _pane) = world.fake_with(world.project("api"), "outsider").bare();
    let configure = "tieline --json config set loop_guard.minutes 5";
    refused(outsider.run(configure), "person_only");
    world.json(&["down"]);
    std::fs::remove_file(world.tieline_home().join("agents/fake-agent.toml")).unwrap();
    world.json(&["ls"]);
    refused(outsider.run(configure), "person_only");
    // A process's start is known only to a tick of the clock.
    std::thread::sleep(std::time::Duration::from_millis(50));
    let (later, _pane) = world.fake_with(world.project("api"), "later").bare();
    later.run(configure).ok();
    std::fs::write(world.tieline_home().join("agents/fake-agent.tml"), "").unwrap();
    refused(later.run(configure), "person_only");
}
