//! The fake agent misbehaves as promised: a cue that did nothing would let a delivery test pass unearned.

use std::fs;

use tieline_agents::{Contracts, Entry, Role, Transcript, Voice};
use tieline_core::{Composer, Stance};
use tieline_testkit::{Fake, Pane, World};

/// No Tieline runs here. Anything in its folder, such as `deps`, serves to find the fake agent.
fn new_world() -> World {
    World::new(std::env::current_exe().unwrap().parent().unwrap(), env!("CARGO_TARGET_TMPDIR"))
}

fn start() -> (World, Fake, Pane) {
    let world = new_world();
    let (fake, pane) = world.fake_with(world.project("shop"), "ann").bare();
    (world, fake, pane)
}

fn paste(text: &str) -> String {
    format!("\x1b[200~{text}\x1b[201~")
}

fn transcript(world: &World, pane: &Pane, conversation: u32) -> String {
    fs::read_to_string(world.home().join(format!(".fake-agent/{}-{conversation}.jsonl", pane.pid()))).unwrap()
}

#[test]
fn an_enter_read_along_with_a_paste_is_a_newline() {
    let (_world, fake, pane) = start();
    fake.stall_before_echo();
    pane.press(paste("héllo") + "\r");
    fake.wait_until_stalled();
    assert!(!pane.text().contains("héllo"));
    fake.resume();
    assert!(pane.text().contains("❯ héllo"));
    assert!(fake.prompts().is_empty());
    pane.press("\r");
    assert_eq!(fake.prompts(), ["héllo\n"]);
}

#[test]
fn an_enter_that_waited_out_a_stall_submits() {
    let (_world, fake, pane) = start();
    fake.stall_after_echo();
    pane.press(paste("hello"));
    pane.wait_for("❯ hello");
    pane.press("\r");
    assert!(fake.prompts().is_empty());
    fake.resume();
    assert_eq!(fake.wait_for_prompt("hello"), "hello");
}

#[test]
fn any_key_answers_a_dialog() {
    let (_world, fake, pane) = start();
    fake.open_dialog_after_echo("Delete it?");
    pane.press(paste("hello"));
    pane.wait_for("❯ 1. Yes");
    assert!(fake.dialogs_answered().is_empty());
    pane.press("\r");
    assert_eq!(fake.dialogs_answered(), ["Delete it?"]);
    assert_eq!(fake.typed(), paste("hello") + "\r");
    assert!(fake.prompts().is_empty());
}

#[test]
fn enter_is_dropped_when_swallowed_or_unfocused() {
    let (_world, fake, pane) = start();
    fake.need_focus();
    fake.swallow_next_enter();
    pane.press("hello\r\x1b[O\r");
    assert!(fake.prompts().is_empty());
    assert!(!pane.screen().cursor.visible);
    pane.press("\x1b[I\r");
    assert_eq!(fake.prompts(), ["hello"]);
    assert_eq!(fake.focus_reports(), [false, true]);
}

#[test]
fn a_long_paste_shows_as_a_chip_and_may_lose_its_start() {
    let (_world, fake, pane) = start();
    let rest = "x".repeat(20_000);
    fake.lose_start_of_next_paste(5);
    pane.press(paste(&format!("start{rest}")));
    pane.wait_for("❯ [Pasted 20000 characters]");
    pane.press("\r");
    assert_eq!(fake.prompts(), [rest]);
}

#[test]
fn the_transcript_can_be_late_and_moves_on_a_clear() {
    let (world, fake, pane) = start();
    fake.hold_transcript();
    pane.type_line("first");
    fake.wait_for_prompt("first");
    assert_eq!(transcript(&world, &pane, 1), "");
    fake.release_transcript();
    assert!(transcript(&world, &pane, 1).starts_with(r#"{"type":"prompt","text":"first","at":"#));
    pane.press("/clear\r");
    fake.tool("echo lost").unrecorded().run().ok();
    assert_eq!(fake.run("echo kept; exit 3").exits(3).stdout, "kept\n");
    let second = transcript(&world, &pane, 2);
    let results: Vec<_> = second.lines().filter(|line| line.contains("tool_result")).collect();
    assert!(matches!(results[..], [only] if only.contains(r#""text":"kept\n""#)), "{second}");
}

#[test]
fn it_works_while_a_tool_runs_in_the_foreground() {
    let (world, fake, pane) = start();
    let state = || pane.screen().status[""].state.clone();
    fake.run("mkfifo gate").ok();
    let tool = fake.tool("cat gate").spawn();
    assert_eq!(state(), "working");
    fs::write(world.project("shop").join("gate"), "open").unwrap();
    assert_eq!(tool.wait().stdout, "open");
    assert_eq!(state(), "idle");
    fake.exit(7);
    assert_eq!(pane.wait_exit(), 7);
}

#[test]
fn a_world_leaves_no_process_or_file_behind() {
    let (world, fake, pane) = start();
    let orphan = fake.run("nohup sleep 1000 >/dev/null 2>&1 & echo $!").stdout;
    let (home, pids) = (world.home(), [orphan.trim().parse().unwrap(), pane.pid()]);
    let alive = |pid: u32| {
        let state = std::process::Command::new("ps").args(["-o", "stat=", "-p", &pid.to_string()]).output();
        state.unwrap().stdout.first().is_some_and(|letter| *letter != b'Z')
    };
    assert_eq!(pids.map(alive), [true, true]);
    drop(world);
    assert_eq!(pids.map(alive), [false, false]);
    assert!(!home.exists());
}

#[test]
fn its_contracts_read_every_screen_and_find_its_transcript() {
    let world = new_world();
    let (fake, pane) = world.fake_with(world.project("shop"), "ann").slow().bare();
    let (contracts, errors) = Contracts::load(&world.tieline_home().join("agents"));
    assert_eq!(errors, []);
    assert!(!contracts.get("fake-plain").unwrap().has_transcript());
    let running = contracts.in_foreground(pane.pid()).unwrap();
    let stance = || {
        fake.typed();
        running.contract.screen.read(&pane.screen()).stance
    };

    assert_eq!(stance(), Stance::Starting);
    fake.show_composer();
    assert_eq!(stance(), Stance::Idle(Composer::Empty));
    fake.work();
    assert_eq!(stance(), Stance::Working);
    fake.finish();
    fake.open_dialog("Delete it?");
    assert_eq!(stance(), Stance::Dialog { question: "Delete it?".into() });
    fake.enter_shell_mode();
    assert_eq!(stance(), Stance::OtherView { name: "shell mode".into() });
    fake.show_unknown_screen();
    assert_eq!(stance(), Stance::Unknown);
    fake.show_composer();
    pane.press(paste("one\n\ntwo"));
    assert_eq!(stance(), Stance::Idle(Composer::Text("one\n\ntwo".into())));
    pane.press("\r".to_owned() + &paste(&"long\n".repeat(50)));
    assert_eq!(stance(), Stance::Idle(Composer::Chip));

    let entries = Transcript::follow(&running, &world.home()).unwrap().poll("two");
    assert_eq!(entries, [Entry { role: Role::Prompt, text: "one\n\ntwo".into() }]);
}

#[test]
fn its_contract_reads_its_conversation_and_resumes_it() {
    let world = new_world();
    let launch = world.fake_with(world.project("shop"), "ann").args(["--model", "large", "begin"]);
    let (fake, pane) = launch.bare();
    let (contracts, _) = Contracts::load(&world.tieline_home().join("agents"));
    let follow = |pane: &Pane| {
        let running = contracts.in_foreground(pane.pid()).unwrap();
        (Transcript::follow(&running, &world.home()).unwrap(), running)
    };
    let (mut transcript, running) = follow(&pane);
    let (contract, environment) = (&running.contract, running.environment());
    assert_eq!(contract.installed_version(&environment).ok(), contract.tested_version);
    assert_eq!(contract.list_models(&environment).unwrap().unwrap(), ["small", "large"]);
    assert_eq!(contract.installed_version(&[]).unwrap_err().kind(), std::io::ErrorKind::NotFound);

    fake.say("begun");
    fake.run("true");
    let roles: Vec<_> = transcript.read_since(None, 100).unwrap().entries.iter().map(|it| it.role).collect();
    assert_eq!(roles, [Voice::Prompt, Voice::Assistant, Voice::ToolCall]);
    let conversation = transcript.conversation().unwrap();
    fake.clear();
    assert_eq!(transcript.conversation(), None);

    let again = contract.restart_command(&running.command().unwrap(), Some(&conversation)).unwrap();
    assert_eq!(again[1..], ["--model", "large", &format!("--resume={conversation}")]);
    let pane = world.program(world.home(), &again[0]).args(&again[1..]).pane();
    pane.wait_for("Model: large");
    assert_eq!(follow(&pane).0.conversation(), Some(conversation));
    world.program(world.home(), "fake-agent").args(["--resume=none"]).run().exits(1);
}
