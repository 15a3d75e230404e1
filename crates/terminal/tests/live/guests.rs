//! Viewers that can draw any size, beside the person's own terminals.

use tieline_terminal::emulator::{OuterTerminal, Scheme};
use tieline_terminal::protocol::{Event, Request};
use tieline_terminal::screen::Size;

use crate::rig::{Client, ECHO, Rig, SIZE};

const PANE: Size = Size { columns: 60, rows: 15 };
const OTHER_PANE: Size = Size { columns: 70, rows: 16 };

async fn guest(rig: &Rig, size: Size) -> Client {
    let mut guest = rig.connect("socket").await;
    let outer = OuterTerminal { scheme: Some(Scheme::Light), ..OuterTerminal::default() };
    guest.send(Request::Visit { size, outer }).await;
    guest
}

async fn next_size(guest: &mut Client) -> (Size, bool) {
    loop {
        if let Event::Sized { size, is_yours } = guest.next().await {
            return (size, is_yours);
        }
    }
}

#[tokio::test]
async fn a_guest_takes_a_terminal_that_nobody_holds_and_learns_the_size_before_the_snapshot() {
    let rig = Rig::new();
    let _client = rig.start(ECHO).await;
    let mut guest = guest(&rig, PANE).await;
    assert_eq!(guest.next().await, Event::Sized { size: PANE, is_yours: true });
    assert!(matches!(guest.next().await, Event::Snapshot(_)));
}

#[tokio::test]
async fn a_guest_changes_the_size_only_by_claiming_and_until_the_person_types_elsewhere() {
    let rig = Rig::new();
    let (mut client, mut native) = rig.echo("").await;
    let mut guest = guest(&rig, OTHER_PANE).await;
    assert_eq!(next_size(&mut guest).await, (SIZE, false));
    guest.send(Request::Visit { size: PANE, outer: OuterTerminal::default() }).await;
    guest.press("\x1b[<64;1;1M").await;
    assert_eq!(client.look().await.screen.size, SIZE);

    guest.send(Request::Claim).await;
    assert_eq!(next_size(&mut guest).await, (PANE, true));
    native.press("a").await;
    assert_eq!(next_size(&mut guest).await, (SIZE, false));
}

#[tokio::test]
async fn a_holder_that_leaves_hands_over_to_a_native_terminal_before_a_guest() {
    let rig = Rig::new();
    let (_client, native) = rig.echo("").await;
    let mut staying = guest(&rig, OTHER_PANE).await;
    assert_eq!(next_size(&mut staying).await, (SIZE, false));
    let mut leaving = guest(&rig, PANE).await;
    leaving.send(Request::Claim).await;
    assert_eq!(next_size(&mut staying).await, (PANE, false));
    drop(leaving);
    assert_eq!(next_size(&mut staying).await, (SIZE, false));
    drop(native);
    assert_eq!(next_size(&mut staying).await, (OTHER_PANE, true));
}

#[tokio::test]
async fn the_colours_are_those_of_the_holder() {
    let rig = Rig::new();
    let (mut client, mut native) = rig.echo(r"\e[?2031h").await;
    let mut guest = guest(&rig, PANE).await;
    guest.press("looked").await;
    guest.send(Request::Claim).await;
    guest.press("claimed").await;
    native.press("back").await;
    let screen = client.shows("back").await.screen.text();
    assert_eq!(screen.trim_end(), ">looked^[[?997;2nclaimed^[[?997;1nback");
}

#[tokio::test]
async fn a_guest_that_takes_nothing_is_sent_a_snapshot_for_what_it_missed() {
    let rig = Rig::new();
    let mut client = rig.start(&format!("read _ <cue; seq 400000; {ECHO}")).await;
    let mut guest = guest(&rig, PANE).await;
    guest.history().await;
    rig.cue().await;
    client.shows(">").await;
    loop {
        if let Event::Snapshot(snapshot) = guest.next().await {
            break assert!(String::from_utf8(snapshot).unwrap().contains("400000"));
        }
    }
}
