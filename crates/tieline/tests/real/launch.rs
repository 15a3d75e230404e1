//! What a launch adds to each agent, and what it leaves as it was.

use std::fs;

use crate::*;

fn round_trip(world: &World, agent: &Real, question: &str) {
    agent.model.when(question, |prompt| Turn::reply(prompt, "the answer"));
    let request = world.reaches(&world.send(agent.address(), question), "answered");
    assert_eq!((&request["reply"]["body"], agent.model.count(question)), (&"the answer".into(), 1));
}

for_each_agent!(an_agent_knows_who_it_is_and_how_to_answer_also_after_a_clear);
fn an_agent_knows_who_it_is_and_how_to_answer_also_after_a_clear(kind: Kind) {
    let world = world();
    let agent = world.real(kind, world.project("api"), "agent");
    round_trip(&world, &agent, "Before the clear");
    assert!(is_briefed(&agent));

    world.wait_for_state("agent", "idle");
    agent.pane.type_line(if matches!(kind, Kind::Pi | Kind::OpenCode) { "/new" } else { "/clear" });
    agent.pane.wait_until("the old conversation to go", |screen| !screen.text().contains("Before the clear"));
    assert_eq!(world.reaches(&world.send("agent", "After it"), "delivered")["evidence"], "transcript");
    agent.model.wait_for_prompt("After it");
    assert!(
        is_briefed(&agent) && !format!("{:?}", agent.model.requests().last()).contains("Before the clear")
    );
}

for_each_agent!(a_trust_dialog_is_left_unanswered: claude Claude, codex Codex, gemini Gemini, copilot Copilot);
fn a_trust_dialog_is_left_unanswered(kind: Kind) {
    let world = world();
    let agent = world.real_with(kind, world.project("api"), "agent").untrusted().spawn();
    let message = world.reaches(&world.send("agent", "1 y"), "dialog");
    assert!(message["reason"]["text"].as_str().unwrap().to_lowercase().contains("trust"), "{message}");
    assert_eq!(world.list(&["pending"])[0]["kind"], "dialog");
    assert!(
        world.list(&["log", id(&message)]).iter().all(|entry| entry["event"] == "queued"),
        "nothing was typed"
    );
    assert!(agent.model.requests().is_empty());
}

for_each_agent!(only_our_verbs_are_approved: claude Claude, codex Codex, gemini Gemini, copilot Copilot);
fn only_our_verbs_are_approved(kind: Kind) {
    let world = world();
    let manual = if kind == Kind::Claude { &["--permission-mode", "manual"][..] } else { &[] };
    let agent = world.real_with(kind, world.project("api"), "agent").args(manual).start();
    round_trip(&world, &agent, "A question");
    let command = format!("{} whoami && touch approved", verbs(&world, kind));
    agent.model.when("Do more", move |_| Turn::run_outside_sandbox(&command));
    world.send("agent", "Do more");
    world.wait_for_state("agent", "blocked");
    world.reaches(&world.send("agent", "y"), "dialog");
    assert!(!world.project("api").join("approved").exists());
}

#[test]
fn opencode_does_not_write_a_file_unasked_through_our_verbs() {
    let world = world();
    let launch = world.real_with(Kind::OpenCode, world.project("api"), "agent");
    let agent = launch.env("OPENCODE_PERMISSION", r#"{"bash":"ask"}"#).start();
    have_run(&world, &agent, "Who are you", "tieline-agent whoami".to_owned(), "You are ");
    agent.model.when("Write it down", |_| Turn::run("tieline-agent whoami > written"));
    world.send("agent", "Write it down");
    world.wait_for_state("agent", "blocked");
    assert!(!world.project("api").join("written").exists());
}

for_each_agent!(agents_of_one_kind_keep_their_identities_however_they_were_started: claude Claude, codex Codex);
fn agents_of_one_kind_keep_their_identities_however_they_were_started(kind: Kind) {
    let world = world();
    let launch = |name| world.real_with(kind, world.project("api"), name);
    let allowed = (kind == Kind::Claude).then_some("--allowedTools=Bash(tieline-agent whoami)");
    let by_hand = |name| launch(name).args(allowed).by_hand().start();
    for agent in [by_hand("first"), by_hand("second"), launch("third").start()] {
        if kind == Kind::Claude {
            // This key would move the session into a server that all terminals share.
            agent.pane.press("\x1b[D");
        }
        let identity =
            have_run(&world, &agent, "Who are you", format!("{} whoami", verbs(&world, kind)), "You are ");
        assert!(identity.contains(agent.address()), "{identity}");
    }
}

#[test]
fn the_users_own_hooks_and_instructions_still_apply_and_their_files_are_untouched() {
    let world = world();
    let (project, home) = (world.project("api"), world.home());
    let hook = |file: &str| {
        format!(
            r#"{{"hooks":{{"UserPromptSubmit":[{{"hooks":[{{"type":"command","command":"touch {file}"}}]}}]}}}}"#
        )
    };
    // Or Codex would note in this file what it has detected and which tips it has shown.
    let quiet = "tui = { screen_reader_detection_done = true, show_tooltips = false }";
    let files = [
        (".claude/settings.json", hook("from-file")),
        (".codex/config.toml", format!("developer_instructions = 'Speak like a pirate'\n{quiet}\n")),
    ];
    for (name, text) in &files {
        fs::create_dir_all(home.join(name).parent().unwrap()).unwrap();
        fs::write(home.join(name), text).unwrap();
    }
    let own = ["--settings", &hook("from-flag"), "--append-system-prompt", "Speak like a pirate"];
    let launches = [
        world.real_with(Kind::Claude, &project, "claude").args(own),
        world.real_with(Kind::Codex, &project, "codex"),
    ];
    launches.iter().for_each(|launch| launch.write_settings());
    let contents = || files.each_ref().map(|(name, _)| fs::read_to_string(home.join(name)).unwrap());
    let before = contents();

    for agent in launches.map(|launch| launch.start()) {
        round_trip(&world, &agent, "A question");
        assert!(
            is_briefed(&agent) && format!("{:?}", agent.model.requests()).contains("Speak like a pirate")
        );
    }
    assert!(project.join("from-file").exists() && project.join("from-flag").exists());
    assert_eq!(contents(), before);
}

for_each_agent!(an_agent_started_by_hand_is_recognised_and_knows_of_the_skill);
fn an_agent_started_by_hand_is_recognised_and_knows_of_the_skill(kind: Kind) {
    let world = world();
    world.json(&["skill", "install"]);
    let agent = world.real_with(kind, world.project("api"), "sh").by_hand().start();
    assert_eq!(world.terminal("sh").unwrap()["agent"], kind.program());
    assert_eq!(world.reaches(&world.send("sh", "A question"), "delivered")["evidence"], "transcript");
    agent.model.wait_for_prompt("A question");
    // Codex lists skills without their descriptions.
    let listed = if kind == Kind::Codex { "tieline/SKILL.md" } else { "Talk to other live coding agents" };
    assert!(format!("{:?}", agent.model.requests()).contains(listed));

    world.wait_for_state("sh", "idle");
    agent.pane.type_line(if matches!(kind, Kind::Claude | Kind::OpenCode | Kind::Copilot) {
        "/exit"
    } else {
        "/quit"
    });
    world.wait_for_state("sh", "running");
    assert_eq!(
        world.tieline(["link", "send", "sh", "x", "--json"]).exits(1).json()["error"]["code"],
        "agent_exited"
    );
}

#[test]
fn codex_is_read_through_the_dots_that_twinkle_in_its_composer() {
    let world = world();
    let agent =
        world.real_with(Kind::Codex, world.project("api"), "agent").env("COLORTERM", "truecolor").spawn();
    let twinkles = |row: &tieline_terminal::screen::Row| {
        row.text().starts_with('›') && row.text().contains(['⠁', '⠂', '⠄', '⠈'])
    };
    agent.pane.wait_until("the dots", |screen| screen.rows.iter().any(twinkles));
    let message = world.reaches(&world.send("agent", "A question"), "delivered");
    let log = world.tieline(["log", id(&message)]).ok().stdout;
    assert!(!log.contains("unknown screen"), "{log}");
}

#[test]
fn an_agent_behind_npx_is_recognised_and_set_up() {
    let world = world();
    let agent = world.real_with(Kind::Codex, world.project("api"), "agent").via(["npx"]).start();
    round_trip(&world, &agent, "A question");
    assert!(is_briefed(&agent));
}

#[test]
fn claude_codes_question_about_auto_mode_is_a_dialog() {
    let world = world();
    let agent = world.real(Kind::Claude, world.project("api"), "agent");
    agent.model.when("Fetch it", |_| Turn::run("python3 -c 'open(\"ran\", \"w\")'"));
    world.send("agent", "Fetch it");
    agent.pane.wait_for("stay in auto mode");
    let message = world.reaches(&world.send("agent", "y"), "dialog");
    assert!(message["reason"]["text"].as_str().unwrap().contains("Auto mode can't check"), "{message}");
    assert!(!world.project("api").join("ran").exists());
}
