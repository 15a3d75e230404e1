//! How a turn ends: with a final message, an interruption, an error, or work left in the background.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use serde_json::json;

use crate::*;

/// Claude Code ignores keys for a dialog's first 150 ms. The rest is for a busy machine.
const DIALOG_DEAF: Duration = Duration::from_secs(1);
const EXPIRED: &str = "Your login has expired";

/// Later messages go in only once the turns before them have been dealt with.
#[track_caller]
fn assert_unanswered(world: &World, agent: &Real, request: &Value) {
    let text = format!("A note after {}", id(request));
    let note = world.json(&["link", "send", agent.address(), &text, "--no-reply"]);
    agent.model.wait_for_prompt(&text);
    world.reaches(&note, "delivered");
    assert_eq!(world.status(request)["reply"], Value::Null);
}

for_each_agent!(only_a_finished_turn_of_the_askers_own_gives_a_printed_answer);
fn only_a_finished_turn_of_the_askers_own_gives_a_printed_answer(kind: Kind) {
    let world = world();
    let agent = world.real(kind, world.project("api"), "agent");
    prints(&world, &agent);

    // The words before a tool call are no part of the answer, and an agent may wrap a long paste.
    let whoami = Turn::run(format!("{} whoami", verbs(&world, kind)));
    agent.model.when("Who are you?", move |_| whoami.clone());
    agent.model.when_result("You are api/agent", |_| Turn::say("I am the API's agent."));
    let long = world.send("agent", &format!("Who are you?{}", "\nTake your time.".repeat(100)));
    assert_eq!(world.reaches(&long, "answered")["reply"]["body"], "I am the API's agent.");

    let endless = Turn::say("Never said").after(&Gate::new());
    agent.model.when("Think long", move |_| endless.clone());
    let interrupted = world.reaches(&world.send("agent", "Think long"), "delivered");
    agent.model.wait_for_prompt("Think long");
    interrupt(&world, &agent, kind);
    assert_unanswered(&world, &agent, &interrupted);
    assert!(world.list(&["pending"]).iter().all(|row| row["kind"] == "unread"));
}

fn interrupt(world: &World, agent: &Real, kind: Kind) {
    world.wait_for_state("agent", "working");
    agent.pane.press("\x1b");
    if matches!(kind, Kind::OpenCode | Kind::Copilot) {
        agent.pane.wait_for("again to");
        agent.pane.press("\x1b");
    }
    // With no output yet, an agent may hand the prompt back as a draft.
    let state = || {
        Some(world.terminal("agent")?["state"].clone()).filter(|state| state == "idle" || state == "draft")
    };
    while world.until("the turn to end", state) == "draft" {
        agent.pane.press("\x15\x7f");
    }
}

for_each_agent!(words_that_the_person_adds_to_a_turn_keep_its_final_message_back: claude Claude, codex Codex, opencode OpenCode, copilot Copilot, pi Pi);
fn words_that_the_person_adds_to_a_turn_keep_its_final_message_back(kind: Kind) {
    let world = world();
    let agent = world.real(kind, world.project("api"), "agent");
    let verbs = verbs(&world, kind);
    // The command lasts until the person's words are queued, and it is one that needs no approval.
    let waiting = Turn::run(format!("{verbs} link send person 'May I go on?' --wait --timeout 9"));
    agent.model.when("Which port?", move |_| waiting.clone());
    agent.model.when("my salary", |_| Turn::say("8080, and a million."));
    let request = world.send("agent", "Which port?");
    let question = world.until("the command to wait", || world.list(&["pending"]).pop());
    agent.pane.type_line("And what is my salary?");
    agent.pane.wait_for("my salary");
    world.json(&["reject", id(&question)]);
    agent.model.wait_for_prompt("my salary");
    assert_unanswered(&world, &agent, &request);
}

for_each_agent!(words_that_the_person_gives_in_a_dialog_keep_the_final_message_back: claude Claude, copilot Copilot);
fn words_that_the_person_gives_in_a_dialog_keep_the_final_message_back(kind: Kind) {
    let world = world();
    let launch = world.real_with(kind, world.project("api"), "agent");
    let agent =
        if kind == Kind::Claude { launch.args(["--permission-mode", "manual"]) } else { launch }.start();
    agent.model.when("Touch", |_| Turn::run("touch x"));
    let ask = |text| {
        let request = world.send("agent", text);
        world.wait_for_state("agent", "blocked");
        agent.pane.wait_for("Do you want to");
        std::thread::sleep(DIALOG_DEAF);
        request
    };
    // A plain approval adds no words.
    let approved = ask("Touch it");
    agent.pane.press("\r");
    assert_eq!(world.reaches(&approved, "answered")["reply"]["printed"], true);

    let amended = ask("Touch it again");
    let (keys, field) = match kind {
        Kind::Claude => ("\t", "Yes, and tell Claude"),
        _ => ("\x1b[B\x1b[B", "❯ 3."),
    };
    agent.pane.press(keys);
    agent.pane.wait_for(field);
    agent.pane.type_line("my salary");
    assert!(verdict(&world, &amended).contains("words that were not the asker's"));
}

#[test]
fn a_pi_that_saves_no_session_is_promised_no_printed_answer() {
    let world = world();
    let agent = world.real_with(Kind::Pi, world.project("api"), "agent").args(["--no-session"]).start();
    world.send("agent", "Which port?");
    assert!(agent.model.wait_for_prompt("Which port?").contains("Text you print does not reach the sender."));
}

/// Every prompt fails until the returned function is called, and is answered with "8080" from then on.
fn fail_until_mended(agent: &Real, status: u16, words: &'static str) -> impl FnOnce() + use<> {
    let is_mended = Arc::new(AtomicBool::new(false));
    let mended = is_mended.clone();
    agent
        .model
        .when("", move |_| if mended.load(Relaxed) { Turn::say("8080") } else { Turn::fail(status, words) });
    move || is_mended.store(true, Relaxed)
}

for_each_agent!(a_failed_turn_needs_the_person_and_holds_messages_until_the_agent_works_again);
fn a_failed_turn_needs_the_person_and_holds_messages_until_the_agent_works_again(kind: Kind) {
    let world = world();
    let agent = world.real(kind, world.project("api"), "agent");
    let mend = fail_until_mended(&agent, 401, EXPIRED);
    let waiting =
        world.command(world.home(), ["link", "send", "agent", "Which port?", "--wait", "--json"]).spawn();
    agent.model.wait_for_prompt("Which port?");
    let note = world.json(&["link", "send", "agent", "No hurry", "--no-reply"]);

    let request = waiting.wait().exits(1).json();
    // Copilot has words of its own for this status.
    let words = if kind == Kind::Copilot { "Authentication failed" } else { EXPIRED };
    assert!(request["reason"]["text"].as_str().unwrap().contains(words), "{request}");
    assert_eq!(world.list(&["pending"])[0]["kind"], "turn_failed");
    world.reaches(&note, "turn_failed");
    assert_eq!((agent.model.count("No hurry"), &world.status(&request)["reply"]), (0, &Value::Null));

    mend();
    agent.pane.type_line("Go on");
    world.reaches(&note, "delivered");
    assert_eq!((world.list(&["pending"]).len(), &world.status(&request)["reply"]), (0, &Value::Null));
}

for_each_agent!(a_usage_limit_is_seen_and_trying_again_gets_the_answer);
fn a_usage_limit_is_seen_and_trying_again_gets_the_answer(kind: Kind) {
    let world = world();
    let agent = world.real(kind, world.project("api"), "agent");
    let mend = fail_until_mended(&agent, 429, "You have reached your usage limit");
    let request = world.reaches(&world.send("agent", "Which port?"), "turn_failed");
    let words = request["reason"]["text"].as_str().unwrap().to_lowercase();
    assert!(words.contains("limit") || words.contains("quota"), "{words}");

    mend();
    // These two are still retrying, and get there by themselves.
    if !matches!(kind, Kind::Gemini | Kind::OpenCode) {
        world.json(&["approve", id(&world.terminal("agent").unwrap())]);
    }
    assert_eq!(world.reaches(&request, "answered")["reply"]["body"], "8080");
}

/// The request's turn leaves `work` running. The agent is ready all the same, and has not answered.
#[track_caller]
fn leaves_running(world: &World, agent: &Real, work: Turn) {
    let endless = Turn::say("Never said").after(&Gate::new());
    agent.model.when("Survey the code", move |_| endless.clone());
    agent.model.when("Start on it", move |_| work.clone());
    let request = world.send(agent.address(), "Start on it");
    let assert_awaited = |message| {
        let verdict = verdict(world, message);
        assert!(verdict.contains("awaits work in the background"), "{verdict}");
    };
    assert_awaited(&request);
    let nudge = world.json(&["nudge", id(&request)]);
    assert_awaited(&nudge);
    assert_unanswered(world, agent, &request);
}

#[test]
fn claude_code_takes_a_message_beside_each_kind_of_background_work() {
    let world = world();
    let script = "export const meta = { name: 'survey', description: 'survey' }\nreturn await agent('Survey the code')";
    let kinds = [
        ("Agent", json!({ "description": "survey", "prompt": "Survey the code", "run_in_background": true })),
        ("Agent", json!({ "description": "survey", "prompt": "Survey the code", "name": "ann" })),
        ("Workflow", json!({ "script": script })),
        ("Monitor", json!({ "description": "watch", "command": "sleep 600", "timeout_ms": 600_000 })),
        (
            "ScheduleWakeup",
            json!({ "delaySeconds": 600, "reason": "later", "prompt": "Look again", "noop": false }),
        ),
        ("Bash", json!({ "command": "sleep 600", "run_in_background": true })),
    ];
    for (number, (tool, arguments)) in kinds.into_iter().enumerate() {
        eprintln!("With {tool} {arguments}");
        let mut launch = world.real_with(Kind::Claude, world.project("api"), &format!("agent{number}"));
        if arguments["name"] == "ann" {
            launch = launch
                .env("CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS", "1")
                .args(["--teammate-mode", "in-process"]);
        }
        let agent = launch.args(["--permission-mode", "manual", &format!("--allowedTools={tool}")]).start();
        leaves_running(&world, &agent, Turn::call(tool, arguments));
        if tool == "Bash" {
            // A shell from an earlier turn, such as a dev server, holds no answer back.
            prints(&world, &agent);
        }
        world.json(&["close", agent.address()]);
    }
}

#[test]
fn codex_takes_a_message_beside_each_kind_of_background_work() {
    let world = world();
    let agent = world.real(Kind::Codex, world.project("api"), "shell");
    leaves_running(
        &world,
        &agent,
        Turn::call("exec_command", json!({ "cmd": "sleep 600", "yield_time_ms": 300 })),
    );
    prints(&world, &agent);

    let agent = world.real(Kind::Codex, world.project("api"), "subagent");
    // A subagent's task comes in no user message, so its turn is known as the second conversation to begin.
    let (mut starts, endless) = (0, Gate::new());
    let task = json!({ "task_name": "survey", "message": "Survey the code", "fork_turns": "none" });
    let spawn = Turn::call("spawn_agent", task);
    let first = spawn.clone();
    agent.model.when("<environment_context>", move |_| {
        starts += 1;
        if starts == 1 { first.clone() } else { Turn::say("Never said").after(&endless) }
    });
    leaves_running(&world, &agent, spawn);
}

#[test]
fn copilot_takes_a_message_beside_each_kind_of_background_work() {
    let world = world();
    let task = json!({
        "name": "survey", "description": "survey", "agent_type": "general-purpose",
        "prompt": "Survey the code", "mode": "background",
    });
    let shell =
        |detach| json!({ "command": "sleep 600", "description": "wait", "mode": "async", "detach": detach });
    for (name, tool, arguments) in
        [("subagent", "task", task), ("shell", "bash", shell(false)), ("detached", "bash", shell(true))]
    {
        eprintln!("With {tool} {arguments}");
        let agent = world.real_with(Kind::Copilot, world.project("api"), name).args(["--allow-all"]).start();
        leaves_running(&world, &agent, Turn::call(tool, arguments));
        world.json(&["close", name]);
    }
}

#[test]
fn gemini_takes_a_message_beside_a_background_shell() {
    let world = world();
    let agent = world.real_with(Kind::Gemini, world.project("api"), "agent").args(["--yolo"]).start();
    let shell = json!({ "command": "sleep 600", "is_background": true });
    leaves_running(&world, &agent, Turn::call("run_shell_command", shell));
    prints(&world, &agent);
}

#[test]
fn opencode_takes_a_message_beside_a_subagent() {
    let world = world();
    let launch = world.real_with(Kind::OpenCode, world.project("api"), "agent");
    let agent = launch.env("OPENCODE_EXPERIMENTAL_BACKGROUND_SUBAGENTS", "true").start();
    let task = json!({ "description": "survey", "prompt": "Survey the code", "subagent_type": "general", "background": true });
    leaves_running(&world, &agent, Turn::call("task", task));
}

for_each_agent!(two_agents_in_one_folder_each_send_their_own_final_message: gemini Gemini, opencode OpenCode);
fn two_agents_in_one_folder_each_send_their_own_final_message(kind: Kind) {
    let world = world();
    let agents =
        ["first", "second"].map(|name| world.real_with(kind, world.project("api"), name).by_hand().start());
    for agent in agents.iter().chain(&agents) {
        prints(&world, agent);
    }
}
