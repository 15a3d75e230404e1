//! An agent never comes back on another endpoint or account unasked.

use super::*;

const COMPANYS: [(&str, &str); 4] = [
    ("FAKE_BASE_URL", "https://llm.company.example"),
    ("FAKE_API_KEY", "hunter2"),
    ("https_proxy", "http://proxy.company.example"),
    ("AWS_PROFILE", "work"),
];

fn as_company(call: tieline_testkit::Call) -> tieline_testkit::Call {
    COMPANYS.iter().fold(call, |call, (name, value)| call.env(name, value))
}

fn start_bob(world: &World) -> Fake {
    let run = world.command(world.project("shop"), ["run", "--detach", "--name", "bob", "--"]);
    let bob = world.fake_with(world.project("shop"), "bob").under(as_company(run));
    in_conversation(world, "bob");
    bob
}

#[track_caller]
fn assert_is_companys(agent: &Fake) {
    let echo = COMPANYS.map(|(name, _)| format!("${name}")).join(" ");
    let seen = agent.tool(&format!("echo {echo} $PERSONAL_API_KEY")).unrecorded().run().stdout;
    assert_eq!(seen.trim(), COMPANYS.map(|(_, value)| value).join(" "));
}

#[test]
fn an_open_terminal_and_its_helpers_keep_its_environment_even_under_a_new_hub() {
    let world = world();
    start_bob(&world);
    world.json(&["config", "set", "delegation.allow", "always"]);
    for _ in ["as it was started", "as it was restarted"] {
        world.json(&["down"]);
        world.command(world.home(), ["restart", "bob"]).env("PERSONAL_API_KEY", "mine").run().ok();
        assert_is_companys(&world.find_fake("bob"));
    }
    kill_hub(&world);
    let task = world.find_fake("bob").json(&["link", "delegate", "fake-agent", "Count", "--new"]);
    world.reaches(&task, "delivered");
    assert_is_companys(&world.find_fake(text(&task["to"])));
}

#[test]
fn an_agent_started_by_hand_keeps_what_was_set_in_its_shell() {
    let world = world();
    let pane = world.shell(world.project("shop"), "bob");
    pane.press(COMPANYS.map(|(name, value)| format!("{name}={value}")).join(" ") + " fake-agent\r");
    in_conversation(&world, "bob");
    world.json(&["restart", "bob"]);
    assert_is_companys(&world.find_fake("bob"));
}

#[test]
fn a_closed_one_is_refused_by_the_names_of_what_differs_and_no_value_is_stored() {
    let world = world();
    start_bob(&world);
    world.json(&["close", "bob"]);
    let restart = world.command(world.home(), ["restart", "bob", "--json"]);
    let said = refused(restart.clone().env("AWS_PROFILE", "home").run(), "environment_differs");
    for part in ["AWS_PROFILE differs", "FAKE_BASE_URL is missing", "https_proxy is missing", "--current-env"]
    {
        assert!(said.contains(part), "{said}");
    }
    let with_more = as_company(restart).env("PERSONAL_API_KEY", "mine");
    assert!(refused(with_more.run(), "environment_differs").contains("PERSONAL_API_KEY was not set"));
    assert!(world.tieline(["resume", "shop"]).exits(1).stdout.contains("FAKE_API_KEY is missing"));

    as_company(world.command(world.home(), ["resume", "shop"])).run().ok();
    assert_is_companys(&world.find_fake("bob"));
    let as_json_bytes = serde_json::to_string(b"hunter").unwrap();
    let search = ["-rqF", "-D", "skip", "-e", "hunter2", "-e", as_json_bytes.trim_matches(['[', ']']), "."];
    world.program(world.tieline_home(), "grep").args(search).args(["--exclude-dir=program"]).run().exits(1);

    world.json(&["close", "bob"]);
    assert_eq!(world.json(&["restart", "bob", "--current-env"])["resumed"], true);
    assert_eq!(world.find_fake("bob").run("echo $AWS_PROFILE").stdout.trim(), "");
}
