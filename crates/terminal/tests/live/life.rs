//! From a keeper's start to its end.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::process::Command;

use rustix::process::Signal;
use tieline_terminal::keeper::{self, Spec, StartError};
use tieline_terminal::protocol::{Exit, Request};

use crate::rig::{ECHO, HOST, Rig, SIZE, signal, start, within};

#[tokio::test]
async fn a_program_that_ends_at_once_still_gives_its_output_and_status() {
    let rig = Rig::new();
    let mut viewer = start(Spec { attached: true, ..rig.spec("echo hi; exit 7") }).await.unwrap();
    assert_eq!(viewer.rest().await, ("hi\r\n".to_owned(), Exit::Code(7)));
    assert_eq!(within(viewer.connection.receive()).await.unwrap(), None);
    assert!(!rig.path("socket").exists());
}

#[tokio::test]
async fn the_program_gets_its_folder_and_no_environment_but_its_own() {
    let rig = Rig::new();
    // Only Linux has file names that are not UTF-8.
    let folder =
        rig.folder.path().join(OsStr::from_bytes(if cfg!(target_os = "linux") { b"\xe9" } else { b"e" }));
    std::fs::create_dir(&folder).unwrap();
    std::fs::write(folder.join("here"), "").unwrap();
    let spec = Spec { folder, attached: true, ..rig.spec("echo * $HOST $CARGO_PKG_NAME") };
    assert_eq!(start(spec).await.unwrap().rest().await.0, format!("here {}\r\n", *HOST));
}

#[tokio::test]
async fn a_start_that_fails_names_the_cause_and_leaves_no_socket() {
    let rig = Rig::new();
    std::fs::write(rig.path("plain"), "").unwrap();
    let running = |name: &str| Spec { command: vec![name.into()], ..rig.spec("") };
    assert_eq!(start(running("no-such-command")).await.err(), Some(StartError::NotFound));
    assert_eq!(start(running("./plain")).await.err(), Some(StartError::NotExecutable));
    let lost = start(Spec { folder: rig.path("gone"), ..rig.spec("") }).await.err().unwrap();
    assert!(lost.to_string().starts_with("cannot enter the folder"), "{lost}");
    assert!(keeper::start(Command::new("true"), rig.spec("")).await.is_err());
    assert!(!rig.path("socket").exists());
}

#[tokio::test]
async fn the_program_outlives_its_launcher_and_later_clients_get_the_memo() {
    let rig = Rig::new();
    let mut first = rig.start("read _ <cue; exit 3").await;
    let greeting = first.connection.greeting().clone();
    first.ends_program = false;
    drop(first);
    let mut later = rig.connect("socket").await;
    assert_eq!((later.connection.greeting(), greeting.memo.as_str()), (&greeting, "memo"));
    assert_eq!(later.look().await.foreground, Some(greeting.program_pid));
    rig.cue().await;
    assert_eq!(later.rest().await.1, Exit::Code(3));
}

#[tokio::test]
async fn close_hangs_up_and_then_kills() {
    for (trap, signal) in [("", Signal::HUP), ("trap '' HUP;", Signal::KILL)] {
        let rig = Rig::new();
        let mut client = rig.start(&format!("{trap} {ECHO}")).await;
        client.shows(">").await;
        client.send(Request::Close).await;
        assert_eq!(client.rest().await.1, Exit::Signal(signal.as_raw()));
    }
}

#[tokio::test]
async fn a_background_child_does_not_delay_the_exit() {
    let rig = Rig::new();
    let mut client = rig.start("trap '' HUP; read _ <cue & exit 4").await;
    assert_eq!(client.rest().await.1, Exit::Code(4));
    rig.cue().await;
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn the_keeper_adopts_orphans_and_holds_none_of_its_launchers_files() {
    let rig = Rig::new();
    let mut process = Command::new("bash");
    process.args(["-c", r#"exec "$0" keeper 9>"$1""#, &HOST]).arg(rig.path("stray"));
    let script =
        r#"(read _ <cue & echo $! >orphan); grep PPid /proc/$(<orphan)/status; ls -l /proc/{$PPID,$$}/fd"#;
    let connection =
        keeper::start(process, Spec { attached: true, ..rig.spec(&format!("trap '' HUP; {script}")) })
            .await
            .unwrap();
    let keeper = connection.greeting().keeper_pid;
    let (output, _) = crate::rig::Client { connection, ends_program: true }.rest().await;
    rig.cue().await;
    assert!(output.starts_with(&format!("PPid:\t{keeper}\r\n")), "{output}");
    assert!(output.contains("0 -> /dev/null") && !output.contains("stray"), "{output}");
}

#[tokio::test]
async fn a_program_that_suspends_itself_with_no_viewer_goes_on() {
    let rig = Rig::new();
    assert_eq!(rig.start("kill -TSTP 0; exit 5").await.rest().await.1, Exit::Code(5));
}

#[tokio::test]
async fn a_stop_from_outside_is_left_alone_and_its_keys_stay_unread() {
    let rig = Rig::new();
    let (mut client, mut viewer) = rig.echo("").await;
    let program = client.connection.greeting().program_pid;
    viewer.press("a").await;
    client.shows(">a").await;
    signal(program, Signal::STOP);
    let state =
        || Command::new("ps").args(["-o", "stat=", "-p", &program.to_string()]).output().unwrap().stdout;
    within(async {
        while !state().starts_with(b"T") {
            client.history().await;
        }
    })
    .await;
    viewer.press("b").await;
    let view = client.until(|view| view.keys == 2).await;
    assert_eq!((view.since_last_key, view.foreground), (Some(std::time::Duration::ZERO), Some(program)));
    assert!(state().starts_with(b"T"));
    signal(program, Signal::CONT);
    client
        .until(|view| view.screen.text() == ">ab" && view.since_last_key.is_some_and(|age| !age.is_zero()))
        .await;
}

#[tokio::test]
async fn status_reports_last_while_their_job_is_suspended_and_go_when_it_is_killed() {
    let rig = Rig::new();
    let mut client = rig.start("PS1='ready>' exec bash --norc --noediting +o history -i").await;
    let report = |id| format!(r"printf '\033]7501;state=working:id={id}\007'");
    let mut viewer = rig.viewer(SIZE).await;
    client.shows("ready>").await;
    viewer.press(&format!("{}\r", report("shell"))).await;
    client.until(|view| view.screen.status.contains_key("shell")).await;
    viewer.press(&format!("({}; exec cat)\r", report("job"))).await;
    let job = client.until(|view| view.screen.status.contains_key("job")).await.foreground.unwrap();

    signal(job, Signal::STOP);
    assert!(client.shows("Stopped").await.screen.status.contains_key("job"));

    signal(job, Signal::KILL);
    viewer.press(&format!("while kill -0 {job}; do :; done\r")).await;
    client.until(|view| view.screen.status.keys().eq(["shell"])).await;
}
