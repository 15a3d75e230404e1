//! `run`, `attach`, `ls`, `screen` and `close`.

use crate::*;

const DETACH: &str = "\x1c";

#[test]
fn run_passes_on_the_output_and_the_exit_status() {
    let world = world();
    for (script, status) in [("echo hello; exit 7", 7), ("echo hello; kill -TERM $$", 128 + 15)] {
        let pane = world.command(world.home(), ["run", "--", "sh", "-c", script]).pane();
        assert_eq!((pane.wait_exit(), pane.text().as_str(), pane.is_raw()), (status, "hello", false));
    }
}

#[test]
fn a_terminal_can_be_left_and_come_back_to() {
    let world = world();
    let first = world.shell(world.project("api"), "sh");
    first.press("seq 100; printf '\\033[?1049h\\033[HFULL%s' SCREEN; read; printf '\\033[?1049l'\r");
    first.wait_for("FULLSCREEN");
    first.press(DETACH);
    assert_eq!((first.wait_exit(), first.screen().modes.alternate_screen), (0, false));
    assert!(first.text().contains("api/sh is running."));
    assert_eq!(world.tieline(["screen", "sh"]).ok().stdout, "FULLSCREEN\n");

    let second = world.command(world.home(), ["attach", "sh"]).pane();
    second.wait_until("the program's screen", |screen| {
        screen.modes.alternate_screen && screen.text() == "FULLSCREEN"
    });
    second.resize(70, 20);
    second.press("\r");
    second.wait_for("100\nshell>");
    second.press("until [ \"$(stty size)\" = '20 70' ]; do :; done; exit 3\r");
    assert_eq!(second.wait_exit(), 3);
    assert!(second.history().contains("\n1\n2\n3\n"));
}

#[test]
fn a_project_is_the_git_root_and_names_are_unique_in_it() {
    let world = world();
    let inner = world.project("api").join("src/deep");
    std::fs::create_dir_all(&inner).unwrap();
    let open = |extra: &[&str]| {
        let terminal = world
            .command(&inner, ["run", "--detach", "--json"])
            .args(extra)
            .args(["--", "cat"])
            .run()
            .ok()
            .json();
        format!("{}/{}", terminal["project"].as_str().unwrap(), terminal["name"].as_str().unwrap())
    };
    let opened = [open(&[]), open(&[]), open(&["--project", ".."]), open(&["--name", "審査"])];
    assert_eq!(opened, ["api/cat", "api/cat-2", "src/cat", "api/審査"]);
}

#[test]
fn close_ends_the_program_and_the_name_comes_back_as_the_next_generation() {
    let (world, _bob) = single();
    let first = world.terminal("bob").unwrap();
    assert_eq!(world.json(&["close", "bob"])["state"], "closed");
    assert!(!tieline_agents::process::is_alive(first["pid"].as_u64().unwrap() as u32));
    assert!(
        refused(world.tieline(["attach", "bob", "--json"]), "terminal_closed").contains("tieline restart")
    );
    assert_eq!(world.list(&["log", "bob"]).last().unwrap()["event"], "closed");
    refused(world.tieline(["log", "bbo", "--json"]), "unknown_target");

    let bob = world.fake(world.project("shop"), "bob");
    let second = world.terminal("bob").unwrap();
    assert_eq!((id(&second), &second["generation"]), (id(&first), &2.into()));
    assert_eq!(bob.run("echo $PPID").ok().stdout.trim(), second["pid"].to_string());
}

#[test]
fn a_terminal_cannot_show_itself() {
    let world = world();
    let pane = world.shell(world.project("api"), "sh");
    pane.press("tieline attach sh\r");
    pane.wait_for("cannot show itself");
}

#[test]
fn a_recorded_screen_reads_back_as_it_was_judged() {
    let (world, bob) = single();
    bob.open_dialog("Go on?");
    let recording = world.tieline(["screen", "bob", "--record"]).ok().stdout;
    assert!(recording.starts_with("expect: dialog: Go on?\n"));
    let screen = tieline_agents::screen::recording::parse(&recording).unwrap();
    assert_eq!(screen.text(), world.json(&["screen", "bob"])["text"]);
}

#[test]
fn a_closed_terminal_keeps_its_last_screen_and_its_status_even_if_no_hub_saw_it_end() {
    let world = world();
    let run =
        |name, script| world.tieline(["run", "--detach", "--name", name, "--", "sh", "-c", script]).ok();
    run("at-once", "echo no such key; exit 7");
    run("unseen", "echo no such key; until [ -e go ]; do sleep 0.05; done; exit 7");
    let keeper = keeper_of(&world, "unseen");
    world.json(&["down"]);
    std::fs::write(world.home().join("go"), "").unwrap();
    world.until("its keeper to end", || (!tieline_agents::process::is_alive(keeper)).then_some(()));
    for name in ["at-once", "unseen"] {
        assert_eq!(world.wait_for_state(name, "closed")["exit_status"], 7);
        assert_eq!(world.tieline(["screen", name]).ok().stdout, "no such key\n");
    }
    assert_eq!(world.tieline(["ls"]).ok().stdout.matches("closed (exit 7)").count(), 2);
}

#[test]
fn a_saved_conversation_is_replaced_only_when_that_is_asked_for() {
    let world = world();
    let run = |options: &[&str]| {
        let run = world.command(world.project("shop"), ["run", "--detach", "--json"]);
        run.args(options).args(["--", "fake-agent", "hello"]).run()
    };
    run(&[]).ok();
    world.until("its conversation", || world.terminal("fake-agent").filter(|it| it["resumable"] == true));
    world.json(&["close", "fake-agent"]);
    assert!(refused(run(&["--name", "fake-agent"]), "name_taken").contains("--replace"));
    assert_eq!(run(&[]).ok().json()["name"], "fake-agent-2");
    assert_eq!(run(&["--name", "fake-agent", "--replace"]).ok().json()["generation"], 2);
}

#[test]
fn rm_ends_no_turn_and_no_command_unasked() {
    let (world, bob) = single();
    bob.work();
    world.shell(world.project("shop"), "sh").press("sleep 600\r");
    for (name, work) in [("bob", "middle of a turn"), ("sh", "running a command")] {
        world.until("it to be busy", || world.terminal(name).filter(|it| it["busy"] == true));
        assert!(refused(world.tieline(["rm", name, "--json"]), "wrong_state").contains(work));
        world.json(&["rm", name, "--force"]);
    }
    assert!(world.list(&["ls"]).is_empty());
}
