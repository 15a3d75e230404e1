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
