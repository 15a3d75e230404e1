//! Agents that come and go in a terminal, and contracts that the person changes.

use std::fs;

use crate::*;

#[test]
fn an_agent_started_by_hand_is_a_target_until_it_exits() {
    let world = world();
    let (bob, pane) = world.fake_with(world.project("shop"), "bob").by_hand();
    assert_eq!(world.list(&["link", "peers"])[0]["agent"], "fake-agent");
    assert_eq!(world.reaches(&world.send("bob", "hello"), "delivered")["evidence"], "transcript");

    bob.work();
    let waiting = world.reaches(&world.send("bob", "touch ran #"), "working");
    bob.exit(0);
    world.reaches(&waiting, "exited");
    assert!(world.list(&["link", "peers"]).is_empty());
    kill_hub(&world);
    refused(world.tieline(["link", "send", "bob", "touch ran #", "--json"]), "agent_exited");
    pane.press("echo still a $((1+1))hell\r");
    pane.wait_for("2hell");
    assert!(!pane.history().contains("touch ran"));
}

#[test]
fn a_dead_agents_last_screen_is_not_mistaken_for_a_composer() {
    let world = world();
    let (folder, pid) = (world.home(), world.home().join("pid"));
    let script = "sh -c 'echo $$ >pid; exec fake-agent --folder=.'; exec cat >leftover";
    world.command(&folder, ["run", "--detach", "--name", "bob", "--", "sh", "-c", script]).run().ok();
    world.wait_for_state("bob", "idle");
    signal(&fs::read_to_string(pid).unwrap().trim().parse().unwrap(), Signal::KILL);
    world.until("the leftover program", || folder.join("leftover").exists().then_some(()));

    let outcome = world.tieline(["link", "send", "bob", "hello", "--json"]).json();
    assert!(outcome["reason"]["code"] == "exited" || outcome["error"]["code"] == "agent_exited", "{outcome}");
    assert!(!world.tieline(["screen", "bob"]).ok().stdout.contains("hello"));
}

#[test]
fn a_changed_screen_is_a_question_to_the_person_and_a_mended_contract_applies_live() {
    let (world, bob) = single();
    let path = world.tieline_home().join("agents/fake-agent.toml");
    let good = fs::read_to_string(&path).unwrap();
    fs::write(&path, good.replace("top = '─+'", "top = '═+'")).unwrap();
    let message = world.reaches(&world.send("bob", "hello"), "unknown_screen");
    assert_eq!((&world.list(&["pending"])[0]["kind"], bob.typed().as_str()), (&"submit_now".into(), ""));

    let seen = world.json(&["doctor", "bob"]);
    let composer = |seen: &Value| seen["rules"].as_array().unwrap()[0].clone();
    assert_eq!((&seen["reading"], &composer(&seen)["matched"]), (&"unknown".into(), &false.into()));

    fs::write(&path, good).unwrap();
    world.reaches(&message, "delivered");
    assert_eq!(composer(&world.json(&["doctor", "bob"]))["matched"], true);
}

#[test]
fn submit_now_on_an_unknown_screen_knows_a_long_paste_by_its_chip() {
    let (world, bob) = single();
    let path = world.tieline_home().join("agents/fake-agent.toml");
    fs::write(&path, fs::read_to_string(&path).unwrap().replace("top = '─+'", "top = '═+'")).unwrap();
    let message = world.reaches(&world.send("bob", &"long ".repeat(2000)), "unknown_screen");
    world.reaches(&world.json(&["approve", id(&message)]), "delivered");
    assert_eq!(bob.count("long"), 2000);
}

#[test]
fn an_agent_that_left_while_no_hub_ran_leaves_nothing_to_its_successor() {
    let world = world();
    let ann = world.fake(world.project("api"), "ann");
    let (bob, pane) = world.fake_with(world.project("shop"), "bob").by_hand();
    world.json(&["config", "set", "links.auto_approve", "false"]);
    bob.work();
    let (linking, queued) = (ann.tell("bob", "hello"), world.reaches(&world.send("bob", "hello"), "working"));
    world.json(&["down"]);
    bob.exit(0);
    pane.wait_for(tieline_testkit::SHELL_PROMPT);
    pane.press("clear; fake-plain .\r");
    pane.wait_until("the next agent", |screen| {
        !screen.text().contains("shell>") && screen.text().contains("ready")
    });
    world.wait_for_state("bob", "idle");
    assert_eq!(
        [linking, queued].map(|it| world.status(&it)["reason"]["code"].clone()),
        ["terminal_changed", "exited"]
    );
}

#[test]
fn a_broken_contract_is_named_with_its_line() {
    let world = world();
    fs::write(world.tieline_home().join("agents/claude.toml"), "# mine\n[timing]\nmargin_ms = 'soon'\n")
        .unwrap();
    let report = world.tieline(["doctor"]).exits(1).stdout;
    assert!(
        report.contains("claude.toml") && report.contains("line 3") && report.contains("Claude Code"),
        "{report}"
    );
    assert!(world.tieline(["ls"]).ok().stderr.contains("claude.toml"));
}

#[test]
fn a_shell_gets_the_variables_that_contracts_name_unless_the_person_has_set_them() {
    let world = world();
    let script = "echo \"$CLAUDE_CODE_DISABLE_AGENT_VIEW and $CODEX_EXEC_SERVER_URL\"";
    let run = world.command(world.home(), ["run", "--", "sh", "-c", script]);
    run.env("CODEX_EXEC_SERVER_URL", "mine").pane().wait_for("1 and mine");
}

#[test]
fn submit_now_gives_no_words_to_a_shell_or_a_repl() {
    let world = world();
    let (ann, shop) = (world.fake(world.project("api"), "ann"), world.project("shop"));
    let readers: [&[&str]; 4] = [
        &["bash", "--norc"],
        &["sh"],
        &["perl", "-de1"],
        &["sh", "-c", "printf 'db> '; read line; eval \"$line\""],
    ];
    for (number, reader) in readers.into_iter().enumerate() {
        let name = format!("reader-{number}");
        world.command(&shop, ["run", "--detach", "--name", &name, "--"]).args(reader).run().ok();
        world.until("its prompt", || Some(world.json(&["screen", &name])).filter(|it| it["text"] != ""));
        let request = world.reaches(&ann.ask(&name, "`touch ran`"), "no_contract");
        refused(world.tieline(["approve", id(&request), "--json"]), "shell_command");
        assert!(!world.tieline(["screen", &name]).ok().stdout.contains("touch"));
    }
    assert!(!world.tieline(["pending", "--json"]).ok().stdout.contains("Submit now"));
}

#[test]
fn nor_to_a_command_that_reads_nothing_and_leaves_them_to_its_shell() {
    let world = world();
    let pane = world.shell(world.project("shop"), "bob");
    pane.press("echo $((6 * 7)); sleep 600\r");
    pane.wait_for("42");
    let request = world.reaches(&world.send("bob", "`touch ran`"), "no_contract");
    refused(world.tieline(["approve", id(&request), "--json"]), "shell_command");
}

#[test]
fn the_bare_placeholder_is_no_answer() {
    let (world, bob) = single();
    let request = world.reaches(&world.send("bob", "Which port?"), "delivered");
    refused(bob.attempt(&["link", "send", "--reply-to", id(&request), "<your answer>"]), "empty_body");
    assert_eq!(world.status(&request)["state"], "delivered");
}

#[test]
fn an_agent_whose_contract_cannot_be_read_is_neither_said_to_have_exited_nor_removed_unasked() {
    let (world, bob) = single();
    let contract = world.tieline_home().join("agents/fake-agent.toml");
    let sound = std::fs::read(&contract).unwrap();
    world.wait_for_state("bob", "idle");
    world.json(&["down"]);
    extend_contract(&world, "oops");
    let sent = world.reaches(&world.send("bob", "Still there?"), "other_view");
    assert!(sent["reason"]["text"].as_str().unwrap().contains("contract"), "{sent}");
    assert!(refused(world.tieline(["rm", "bob", "--json"]), "wrong_state").contains("may be working"));
    std::fs::write(contract, sound).unwrap();
    world.reaches(&sent, "delivered");
    assert_eq!(bob.count("Still there?"), 1);
}

#[test]
fn an_agent_is_neither_the_person_nor_gone_once_its_contract_misses_it_or_is_deleted() {
    for is_deleted in [false, true] {
        let (world, _bob) = single();
        world.wait_for_state("bob", "idle");
        world.json(&["down"]);
        let contract = world.tieline_home().join("agents/fake-agent.toml");
        let mistyped =
            std::fs::read_to_string(&contract).unwrap().replace("[\"fake-agent\"]", "[\"fake-agnet\"]");
        if is_deleted { std::fs::remove_file(contract) } else { std::fs::write(contract, mistyped) }.unwrap();
        world.reaches(&world.send("bob", "Still there?"), "other_view");
        let diagnosis = world.tieline(["doctor", "--json"]).exits(1).json();
        assert_eq!(diagnosis["terminals"][0]["checks"][0]["verdict"], "failed");

        let script = "#!/bin/sh\ntieline config set delegation.allow always\nexit $?\n";
        install_script(&world, "fake-agent", script);
        world.json(&["run", "--detach", "--name", "ann", "--", "fake-agent"]);
        assert_eq!(world.wait_for_state("ann", "closed")["exit_status"], 1);
        assert_eq!(world.tieline(["config", "get", "delegation.allow"]).json(), "ask");
    }
}
