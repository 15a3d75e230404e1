//! Telling the person from an agent.

use crate::*;

pub const PERSONS_VERBS: &[&str] = &[
    "approve m-00000000",
    "reject m-00000000",
    "received m-00000000",
    "resend m-00000000",
    "connect ann bob",
    "disconnect ann bob",
    "config set links.auto_approve false",
    "run -- true",
    "attach bob",
    "screen bob",
    "close bob",
    "doctor bob",
    "pending",
    "log",
    "skill install",
    "up --no-open",
    "down",
];

/// Runs `tieline ARGS` with no environment, in a session of its own, after its parent has gone.
fn cut_loose(world: &World, agent: &Fake, args: &str) -> Value {
    let (home, output) = (world.tieline_home(), world.home().join("loose.json"));
    let (home, shown) = (home.display(), output.display());
    let script = format!(
        "my $parent = $$; fork and exit; POSIX::setsid(); select undef, undef, undef, 0.01 while getppid == $parent; \
         %ENV = (TIELINE_HOME => q({home})); exec @ARGV"
    );
    agent
        .run(&format!("perl -MPOSIX -e '{script}' \"$(command -v tieline)\" --json {args} >'{shown}' 2>&1"))
        .ok();
    world.until("its output", || serde_json::from_slice(&std::fs::read(&output).ok()?).ok())
}

#[test]
fn the_persons_verbs_are_refused_from_inside_an_agent() {
    let (_world, ann, _bob) = pair();
    for verb in PERSONS_VERBS {
        refused(ann.run(&format!("tieline --json {verb}")), "person_only");
        refused(ann.run(&format!("tieline-agent --json {verb}")), "usage");
    }
    assert_eq!(ann.run("tieline whoami --json").ok().json()["name"], "ann");
}

#[test]
fn an_agent_that_drops_its_environment_is_still_that_agent() {
    let (_world, ann, _bob) = pair();
    let bare = "env -i TIELINE_HOME=\"$TIELINE_HOME\" \"$(command -v tieline)\" --json";
    refused(ann.run(&format!("{bare} close bob")), "person_only");
    assert_eq!(ann.run(&format!("{bare} whoami")).ok().json()["name"], "ann");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "only Linux lets a keeper adopt orphans")]
fn an_agent_that_detaches_is_still_that_agent() {
    let world = world();
    let launched = world.fake(world.project("api"), "ann");
    let (by_hand, _pane) = world.fake_with(world.project("shop"), "bob").by_hand();
    for agent in [launched, by_hand] {
        assert_eq!(cut_loose(&world, &agent, "pending")["error"]["code"], "person_only");
    }
}

#[test]
fn a_hub_that_an_agent_started_knows_that_agent() {
    let (world, ann, _bob) = pair();
    world.json(&["down"]);
    refused(ann.run("env -u TIELINE_TICKET tieline close bob --json"), "person_only");
}

#[test]
fn in_a_shell_terminal_the_person_is_the_person_and_its_agent_is_not() {
    let world = world();
    let (bob, pane) = world.fake_with(world.project("shop"), "bob").by_hand();
    refused(bob.run("tieline pending --json"), "person_only");
    assert_eq!(bob.json(&["whoami"])["agent"], "fake-agent");
    bob.exit(0);
    world.wait_for_state("bob", "running");
    pane.press("tieline whoami; tieline-agent whoami\r");
    pane.wait_for("You are the person.");
    pane.wait_for("You are shop/bob");
}

#[test]
fn an_agent_that_an_agent_started_is_handed_none_of_its_messages() {
    let (world, ann, _bob) = pair();
    ann.work();
    let waiting = world.reaches(&world.send("ann", "for ann herself"), "working");
    // A shell under an agent's name, in a process group of its own as a shell tool's commands are.
    let as_child = |verb: &str| {
        let child = format!("set -m; (exec -a gemini bash -c 'tieline-agent --json {verb}; exit $?')");
        ann.tool(&tieline_testkit::shell_line(["bash", "-c", &child])).in_background().run()
    };
    refused(as_child("link inbox"), "not_your_message");
    refused(as_child("link send bob hello --wait"), "not_your_message");
    as_child("link send bob hello").ok();
    assert_eq!(world.status(&waiting)["state"], "queued");
}

#[test]
fn an_agent_started_by_hand_stays_one_without_its_contract_and_after_its_terminal() {
    let world = world();
    let (bob, _pane) = world.fake_with(world.project("shop"), "bob").by_hand();
    std::fs::write(world.tieline_home().join("agents/fake-agent.toml"), "oops").unwrap();
    refused(bob.run("tieline pending --json"), "person_only");
    let ticket = bob.run("printf %s \"$TIELINE_TICKET\"").ok().stdout;
    let leftover = world.command(world.home(), ["pending", "--json"]).env("TIELINE_TICKET", ticket);
    world.json(&["close", "bob"]);
    refused(leftover.clone().run(), "unknown_caller");
    let replacing = ["run", "--detach", "--name", "bob", "--replace", "--", "sh"];
    world.command(world.project("shop"), replacing).run().ok();
    refused(leftover.run(), "unknown_caller");
}

#[test]
fn an_agent_that_only_a_lost_ledger_knew_is_not_the_person() {
    let (world, bob) = single();
    world.json(&["down"]);
    for file in ["ledger.sqlite", "agents/fake-agent.toml", "agent-programs.json"] {
        std::fs::remove_file(world.tieline_home().join(file)).unwrap();
    }
    world.json(&["pending"]);
    for command in ["tieline pending --json", "env -u TIELINE_TICKET tieline pending --json"] {
        assert!(refused(bob.run(command), "unknown_caller").contains("the ledger does not know"));
    }
}

#[test]
fn an_agent_that_starts_while_its_contract_has_a_mistake_is_not_the_person() {
    let world = world();
    let shop = world.project("shop");
    let contracts = world.tieline_home().join("agents");
    std::fs::create_dir_all(&contracts).unwrap();
    std::fs::write(contracts.join("mine.toml"), "[recognise]\nprograms = ['scribe']\n[screen]\noops")
        .unwrap();
    for (program, expected) in [("scribe", "person_only"), ("mine", "person_only"), ("no-agent", "[]")] {
        let script = format!("exec -a {program} bash -c 'tieline pending --json; read line'");
        world.command(&shop, ["run", "--", "bash", "-c", &script]).pane().wait_for(expected);
    }
}

#[test]
fn tieline_agent_is_never_the_person() {
    let (world, _bob) = single();
    let verbs = world.program(world.home(), world.tieline_home().join("bin/tieline-agent"));
    refused(verbs.clone().args(["link", "send", "bob", "x", "--json"]).run(), "unknown_caller");
    let guessed = format!("{}.{:032x}", id(&world.terminal("bob").unwrap()), 0);
    refused(verbs.env("TIELINE_TICKET", guessed).args(["whoami", "--json"]).run(), "unknown_caller");
}

#[test]
fn the_ticket_places_a_caller_anywhere_and_is_not_on_disk() {
    let (world, bob) = single();
    let ticket = bob.tool("printf %s \"$TIELINE_TICKET\"").unrecorded().run().ok().stdout;
    let elsewhere = world.command(world.home(), ["whoami", "--json"]).env("TIELINE_TICKET", &ticket);
    assert_eq!(elsewhere.clone().run().ok().json()["name"], "bob");
    world.program(world.home(), "grep").args(["-rqF", "-D", "skip", "--", &ticket, "."]).run().exits(1);
    world.json(&["close", "bob"]);
    refused(elsewhere.run(), "unknown_caller");
}
