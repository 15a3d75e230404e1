//! The viewer, in a terminal that another keeper plays.

use std::process::Stdio;

use rustix::process::Signal;
use tieline_terminal::emulator::{Emulator, OuterTerminal};
use tieline_terminal::keeper::Spec;
use tieline_terminal::protocol::{Event, Request};
use tieline_terminal::screen::Size;
use tokio::io::AsyncWriteExt;

use crate::rig::{Client, ECHO, HOST, Rig, SIZE, signal, start, within};

const EVERY_MODE: &str = concat!(
    r"\033[>1u\033[?1049h\033[>5u\033[>7u\033[?1;1003;1004;1006;2004;2031h\033[?25l\033[>4;2m\033[5 q\033=",
    r"\033]2;agent\007\033]11;#102030\007\033]4;1;#405060\007\033]7501;state=idle\007\033[2;9r\033[1;41m",
);

/// Runs `script` in a terminal, where `sh program` runs `program`, and attaches to that terminal.
async fn outer(rig: &Rig, program: &str, script: &str) -> Client {
    std::fs::write(rig.path("program"), program).unwrap();
    start(Spec { attached: true, ..rig.spec(&format!("{script}; read _")) }).await.unwrap()
}

/// All that a snapshot sets up after the cells and the saved cursor, but for the cursor's place.
async fn modes(rig: &Rig) -> String {
    let mut client = rig.connect("socket").await;
    client.send(Request::Attach { size: None, outer: None }).await;
    let Event::Snapshot(snapshot) = client.next().await else { panic!("no snapshot") };
    let mut terminal = Emulator::new(SIZE, OuterTerminal::default());
    terminal.feed(&snapshot);
    terminal.feed(b"\x1b[H\x1b7");
    let snapshot = String::from_utf8(terminal.snapshot()).unwrap();
    snapshot.rsplit("\r\n").next().unwrap().to_owned()
}

#[tokio::test]
async fn output_appears_in_place_and_the_program_sees_the_outer_terminal() {
    let rig = Rig::new();
    std::fs::write(
        rig.path("program"),
        r"stty -echo -icanon; printf '\033[6n\033]11;?\007'; head -c 30 | cat -v; echo; exit 7",
    )
    .unwrap();
    let mut spec = rig.spec("echo one; echo two; $HOST run inner sh program; echo left $?; read _");
    spec.outer.colours.insert("11".to_owned(), "rgb:ffff/eeee/dddd".to_owned());
    let screen = start(spec).await.unwrap().shows("left").await.screen;
    assert_eq!(screen.text(), "one\ntwo\n^[[3;1R^[]11;rgb:ffff/eeee/dddd^G\nleft 7");
}

#[tokio::test]
async fn keys_arrive_when_the_input_is_dev_tty() {
    let rig = Rig::new();
    std::fs::write(rig.path("program"), ECHO).unwrap();
    let mut client = rig.start("$HOST run inner sh program </dev/tty").await;
    client.shows(">").await;
    let mut inner = rig.connect("inner").await;
    inner.ends_program = true;
    rig.viewer(SIZE).await.press("typed").await;
    client.shows(">typed").await;
}

#[tokio::test]
async fn the_terminal_is_restored_on_every_way_of_leaving() {
    let ways = [
        ("\x1c", 100),
        ("\x1b[92;5u", 100),
        ("\x1b[27;5;92~", 100),
        ("viewer terminated", 100),
        ("viewer hung up", 100),
        ("keeper killed", 101),
        ("program killed", 137),
    ];
    for (way, status) in ways {
        let rig = Rig::new();
        // macOS sets `pendin` by itself whenever line editing comes back on.
        let script = r#"modes() { echo $(stty -a | sed 's/-*pendin//'); }
            echo before; m=$(modes); read _ <cue
            sh -c 'echo $$ >viewer; exec $HOST run inner sh program'
            s=$?; [ "$m" = "$(modes)" ] && echo restored; echo left $s"#;
        let mut terminal = outer(&rig, &format!("printf '{EVERY_MODE}'; {ECHO}"), script).await;
        terminal.shows("before").await;
        let before = modes(&rig).await;
        rig.cue().await;
        assert!(terminal.shows(">").await.screen.modes.alternate_screen);
        assert_ne!(modes(&rig).await, before);
        let mut inner = rig.connect("inner").await;
        let greeting = inner.connection.greeting().clone();
        let viewer = std::fs::read_to_string(rig.path("viewer")).unwrap().trim().parse().unwrap();
        match way {
            "viewer terminated" => signal(viewer, Signal::TERM),
            "viewer hung up" => signal(viewer, Signal::HUP),
            "keeper killed" => signal(greeting.keeper_pid, Signal::KILL),
            "program killed" => signal(greeting.program_pid, Signal::KILL),
            key => terminal.press(key).await,
        }
        inner.ends_program = status == 100;
        let screen = terminal.shows("left").await.screen;
        assert_eq!(screen.text(), format!("before\nrestored\nleft {status}"), "{way:?}");
        assert_eq!((modes(&rig).await, screen.status.len()), (before, 0), "{way:?}");
        if inner.ends_program {
            assert_eq!(inner.look().await.keys, 0, "{way:?}");
        }
    }
}

#[tokio::test]
async fn a_later_attach_brings_back_history_screen_and_modes() {
    let rig = Rig::new();
    let program = format!("seq 50; printf '{EVERY_MODE}'; {ECHO}");
    let script =
        r"$HOST run inner sh program; printf '\033[H\033[2J\033[3Jleft'; read _ <cue; $HOST attach inner";
    let mut terminal = outer(&rig, &program, script).await;
    terminal.shows(">").await;
    let mut inner = rig.connect("inner").await;
    inner.ends_program = true;
    let attached = modes(&rig).await;
    terminal.press("\x1c").await;
    terminal.shows("left").await;
    rig.cue().await;
    terminal.until(|view| view.screen.title == "agent").await;
    assert_eq!(terminal.history().await, inner.history().await);
    assert_eq!(modes(&rig).await, attached);
}

#[tokio::test]
async fn keys_typed_ahead_pastes_and_resizes_reach_the_program() {
    let rig = Rig::new();
    let mut terminal = outer(
        &rig,
        &format!("head -c 6; {ECHO}"),
        "stty -echo; echo ready; read _ <cue; $HOST run inner sh program",
    )
    .await;
    terminal.shows("ready").await;
    terminal.press("ahead\r").await;
    rig.cue().await;
    terminal.shows("ahead\n>").await;
    let mut inner = rig.connect("inner").await;
    inner.ends_program = true;
    terminal.press("\x1b[200~\x1c\x1b[201~\x03\x1b[13;2u").await;
    terminal.shows(r">^[[200~^\^[[201~^C^[[13;2u").await;
    let size = Size { columns: 60, rows: 15 };
    terminal.send(Request::Resize(size)).await;
    inner.until(|view| view.screen.size == size).await;
}

#[tokio::test]
async fn ctrl_z_goes_to_the_shell_and_fg_comes_back() {
    for stop in ["TSTP", "STOP"] {
        let rig = Rig::new();
        let program = format!(
            r"stty raw -echo; printf '\033[?2004hready\r\n'; head -c 1 >/dev/null; kill -{stop} 0; {ECHO}"
        );
        let script = "set -m; $HOST run inner sh program; echo in the shell; read _ <cue; fg";
        let mut terminal = outer(&rig, &program, script).await;
        terminal.shows("ready").await;
        let mut inner = rig.connect("inner").await;
        inner.ends_program = true;
        terminal.press("\x1a").await;
        assert!(!terminal.shows("in the shell").await.screen.modes.bracketed_paste);
        assert_eq!(inner.look().await.foreground, None);
        rig.cue().await;
        assert!(terminal.shows(">").await.screen.modes.bracketed_paste);
        terminal.press("a").await;
        assert_eq!(terminal.shows(">a").await.screen.cursor, inner.shows(">a").await.screen.cursor);
    }
}

#[tokio::test]
async fn ending_a_suspended_viewer_lets_the_program_go_on() {
    let rig = Rig::new();
    let script = "set -m; $HOST run inner sh program; echo in the shell; read _ <cue; kill %1";
    let mut terminal =
        outer(&rig, &format!("stty -isig raw; echo ready; head -c 1; kill -TSTP 0; {ECHO}"), script).await;
    terminal.shows("ready").await;
    let mut inner = rig.connect("inner").await;
    inner.ends_program = true;
    terminal.press("\x1a").await;
    terminal.shows("in the shell").await;
    rig.cue().await;
    inner.shows(">").await;
}

#[tokio::test]
async fn with_no_terminal_the_output_and_status_still_come() {
    let rig = Rig::new();
    let run = |script: &str, input: Stdio| {
        let mut command = tokio::process::Command::new(&*HOST);
        command.arg("run").arg(rig.path("socket")).args(["sh", "-c", script]);
        command.stdin(input).stdout(Stdio::piped()).spawn().unwrap()
    };
    let output = within(run("echo hi; exit 7", Stdio::null()).wait_with_output()).await.unwrap();
    assert_eq!((&output.stdout[..], output.status.code()), (&b"hi\r\n"[..], Some(7)));

    let mut piped = run("tr a-z A-Z", Stdio::piped());
    piped.stdin.take().unwrap().write_all(b"no line end").await.unwrap();
    let output = within(piped.wait_with_output()).await.unwrap();
    assert!(output.status.success() && output.stdout.ends_with(b"NO LINE END"), "{output:?}");
}
