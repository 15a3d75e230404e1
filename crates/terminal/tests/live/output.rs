//! What viewers and watchers get of the program's output.

use tieline_terminal::emulator::{Emulator, OuterTerminal, Scheme};
use tieline_terminal::keeper::Spec;
use tieline_terminal::protocol::{Event, Exit, Request};

use crate::rig::{ECHO, Rig, SIZE, start};

#[tokio::test]
async fn a_query_gets_one_answer_with_any_number_of_viewers() {
    for count in 0..=2 {
        let rig = Rig::new();
        let script = r"stty raw -echo; read _ <cue; printf '\033[6n\033]11;?\007'; exec cat -uv";
        let mut hub = rig.start(script).await;
        let mut viewers = Vec::new();
        for _ in 0..count {
            viewers.push(rig.viewer(SIZE).await);
        }
        rig.cue().await;
        let view = hub.shows("^G").await;
        let answers = "^[[1;1R^[]11;rgb:0000/0000/0000^G";
        assert_eq!((view.screen.text().as_str(), view.keys, view.since_last_key), (answers, 0, None));
        hub.send(Request::Close).await;
        for viewer in &mut viewers {
            assert_eq!(viewer.rest().await.0, answers);
        }
    }
}

#[tokio::test]
async fn a_new_colour_scheme_reaches_the_program_after_its_colours_are_known() {
    let rig = Rig::new();
    let script = r"stty raw -echo; printf '\033[?2031h>'; read -rd n _; printf '\033]11;?\007\033[?996n'; exec cat -uv";
    let mut hub = start(Spec {
        outer: OuterTerminal { scheme: Some(Scheme::Dark), ..Default::default() },
        ..rig.spec(script)
    })
    .await
    .unwrap();
    hub.shows(">").await;
    let mut viewer = rig.viewer(SIZE).await;
    viewer.send(Request::Input("\x1b[?997;2n".into())).await;
    assert!(matches!(viewer.next().await, Event::Output(asked) if asked.starts_with(b"\x1b]10;?")));
    viewer.press("\x1b]11;rgb:ffff/ffff/ffff\x07\x1b[?62c").await;
    assert_eq!(hub.shows(">^[]11;rgb:ffff/ffff/ffff^G^[[?997;2n").await.keys, 0);
}

#[tokio::test]
async fn an_update_that_is_never_closed_is_shown_after_all() {
    let rig = Rig::new();
    rig.start(&format!(r"printf '\033[?2026h'; {ECHO}")).await.shows(">").await;
}

#[tokio::test]
async fn a_program_that_draws_without_pause_can_still_be_watched() {
    let rig = Rig::new();
    let script = r"while :; do printf '\033[?2026l\033[?2026h\033[Hframe'; done";
    rig.start(script).await.shows("frame").await;
}

#[tokio::test]
async fn a_watcher_gets_the_last_view_whatever_its_interval() {
    let rig = Rig::new();
    let mut hub = rig.start("read _ <cue; echo last").await;
    hub.send(Request::Watch { interval: crate::rig::FOR_EVER }).await;
    assert!(matches!(hub.next().await, Event::View(view) if view.screen.text().is_empty()));
    rig.cue().await;
    assert!(matches!(hub.next().await, Event::View(view) if view.screen.text() == "last"));
    assert_eq!(hub.next().await, Event::Exited(Exit::Code(0)));
}

#[tokio::test]
async fn a_quicker_pace_brings_the_change_that_was_held_back() {
    let rig = Rig::new();
    let mut hub = rig.start("read _ <cue; echo news; exec cat").await;
    hub.send(Request::Watch { interval: crate::rig::FOR_EVER }).await;
    assert!(matches!(hub.next().await, Event::View(view) if view.screen.text().is_empty()));
    rig.cue().await;
    while !hub.history().await.contains("news") {}
    hub.send(Request::Pace { interval: std::time::Duration::ZERO }).await;
    assert!(matches!(hub.next().await, Event::View(view) if view.screen.text() == "news"));
}

#[tokio::test]
async fn a_view_follows_the_foreground_job() {
    let rig = Rig::new();
    let mut hub = rig.start("set -m; read _ <cue; (echo job; exec cat); exit").await;
    let shell = hub.look().await.foreground;
    rig.cue().await;
    let job = hub.until(|view| view.foreground != shell).await.foreground;
    assert!(shell.is_some() && job.is_some());
}

#[tokio::test]
async fn a_viewer_that_does_not_read_stalls_nobody_and_is_brought_up_to_date() {
    let rig = Rig::new();
    // Strings that are passed on but not drawn make a flood that is cheap to model.
    let script =
        r"read _ <cue; for n in $(seq 200); do printf '\033_%50000s\033\\%s\n' '' $n; done; echo end; cat";
    let mut hub = rig.start(script).await;
    let mut viewer = rig.viewer(SIZE).await;
    rig.cue().await;
    let view = hub.shows("end").await;
    let mut received = 0;
    let snapshot = loop {
        match viewer.next().await {
            Event::Output(output) => received += output.len(),
            Event::Snapshot(snapshot) => break snapshot,
            other => panic!("{other:?}"),
        }
    };
    assert!(received < 200 * 50_000);
    let mut terminal = Emulator::new(SIZE, OuterTerminal::default());
    terminal.feed(&snapshot);
    assert_eq!((terminal.screen().into(), terminal.history_text()), (view.screen, hub.history().await));
}

#[tokio::test]
async fn a_pipe_loses_nothing_of_a_flood_and_requests_are_answered_meanwhile() {
    let rig = Rig::new();
    let script = r"read _ <cue; for n in $(seq 200); do printf '\033_%50000s\033\\' ''; done";
    let mut viewer = start(Spec { attached: true, ..rig.spec(script) }).await.unwrap();
    viewer.send(Request::Pipe).await;
    viewer.history().await;
    let mut hub = rig.connect("socket").await;
    rig.cue().await;
    for _ in 0..500 {
        hub.history().await;
    }
    assert_eq!(viewer.rest().await.0.len(), 200 * 50_004);
}
