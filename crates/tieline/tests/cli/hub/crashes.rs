//! A hub or a keeper is killed, or goes wrong.

use std::io::Write;
use std::os::unix::fs::symlink;
use std::os::unix::net::UnixListener;
use std::path::Path;
use std::time::{Duration, Instant};

use tieline_terminal::client::Connection;
use tokio::runtime::Runtime;
use tokio_util::bytes::BytesMut;
use tokio_util::codec::{Encoder, LengthDelimitedCodec};

use super::*;

#[test]
fn a_killed_hub_comes_back_by_itself_with_its_queue_and_its_port() {
    let world = world();
    let ann = world.fake(world.project("api"), "ann");
    let (bob, pane) = world.fake_with(world.project("shop"), "bob").attached();
    let keepers = ["ann", "bob"].map(|name| keeper_of(&world, name));
    let page =
        world.json(&["up", "--no-open"])["url"].as_str().unwrap().split('/').nth(2).unwrap().to_owned();
    bob.work();
    let request = world.reaches(&ann.ask("bob", "hello"), "working");

    kill_hub(&world);
    bob.finish();
    bob.wait_for_prompt("hello");
    pane.type_line("still attached");
    bob.wait_for_prompt("still attached");
    let hub = world.until("the hub to listen", || hubs(&world).get(1).copied());
    std::net::TcpStream::connect(page).unwrap();
    assert!(!process::ancestors(hub).iter().any(|pid| keepers.contains(pid)), "it is part of no terminal");
    world.reaches(&request, "delivered");
    assert_eq!((bob.count("hello"), hubs(&world).len()), (1, 2));
}

#[test]
fn a_hub_that_cannot_start_is_tried_by_one_keeper_until_it_can() {
    let (world, _ann, _bob) = pair();
    let (stand_in, starters) = (world.home().join("stand-in"), world.home().join("starters"));
    let link = world.tieline_home().join("hub.binary");
    let lead_to = |binary: &Path| {
        fs::remove_file(&link).unwrap();
        symlink(binary, &link).unwrap();
    };
    // Until it leaves, a process is in the group of the keeper that started it.
    let script = format!("#!/bin/sh\nps -o pgid= -p $$ >>'{}'; exit 1", starters.display());
    let write = ["-c", "cat >stand-in; chmod +x stand-in"];
    world.program(world.home(), "sh").args(write).stdin(script).run().ok();
    lead_to(&stand_in);
    kill_hub(&world);
    let tries =
        world.until("three tries", || fs::read_to_string(&starters).ok().filter(|it| it.lines().count() > 2));
    assert_eq!(tries.lines().collect::<BTreeSet<_>>().len(), 1, "{tries}");
    lead_to(env!("CARGO_BIN_EXE_tieline").as_ref());
    world.until("the hub to come back", || hubs(&world).get(1).copied());
}

#[test]
fn a_message_caught_mid_delivery_is_submitted_by_the_next_hub_and_never_typed_again() {
    let (world, bob) = single();
    bob.stall_before_echo();
    let message = world.send("bob", "hello");
    bob.wait_until_stalled();
    kill_hub(&world);
    bob.resume();
    world.reaches(&message, "delivered");
    assert_eq!((bob.typed().matches("hello").count(), bob.prompts().len()), (1, 1));
}

#[test]
fn a_paste_that_the_person_has_touched_since_a_crash_is_theirs() {
    let world = world();
    let (bob, pane) = world.fake_with(world.project("shop"), "bob").attached();
    bob.stall_before_echo();
    let message = world.send("bob", "hello");
    bob.wait_until_stalled();
    world.json(&["down"]);
    bob.resume();
    pane.type_text("mine");
    world.reaches(&message, "enter_withheld");
    world.wait_for_state("bob", "draft");
    assert_eq!((bob.typed().matches("hello").count(), bob.prompts().len()), (1, 0));
}

#[test]
fn a_killed_keeper_costs_only_its_terminal() {
    let (world, _ann, bob) = pair();
    // The first keeper is the one that stands guard.
    signal(&keeper_of(&world, "ann").into(), Signal::KILL);
    world.wait_for_state("ann", "closed");
    world.reaches(&world.send(bob.address(), "hello"), "delivered");
    assert_eq!(hubs(&world).len(), 1);
    kill_hub(&world);
    world.until("the next keeper to bring the hub back", || hubs(&world).get(1).copied());
}

#[test]
fn a_keeper_that_talks_nonsense_is_dialled_at_intervals_and_its_messages_wait() {
    let (world, _ann, bob) = pair();
    let socket = world.sockets().join(format!("{}.1.sock", id(&world.terminal("bob").unwrap())));
    let greeting = Runtime::new().unwrap().block_on(Connection::open(&socket)).unwrap().greeting().clone();
    let mut answer = BytesMut::new();
    for frame in [rmp_serde::to_vec_named(&greeting).unwrap(), b"nonsense".to_vec()] {
        LengthDelimitedCodec::new().encode(frame.as_slice(), &mut answer).unwrap();
    }
    let moved = socket.with_extension("real");
    world.json(&["down"]);
    fs::rename(&socket, &moved).unwrap();
    let stand_in = UnixListener::bind(&socket).unwrap();
    stand_in.set_nonblocking(true).unwrap();
    let message = world.send("bob", "hello");

    // Each line stays open, so that only the nonsense can end it.
    let answer_with_nonsense = || {
        world.until("the hub to dial", || {
            let (mut line, _) = stand_in.accept().ok()?;
            let answered_at = Instant::now();
            // A new hub first looks whether anything listens, and hangs up.
            line.write_all(&answer).ok().map(|()| (answered_at, line))
        })
    };
    let (first, second) = (answer_with_nonsense(), answer_with_nonsense());
    assert!(second.0 - first.0 >= Duration::from_secs(1), "the hub dialled again without a pause");
    assert!(world.hub_log().contains("cannot understand the keeper"));
    world.reaches(&world.send("ann", "still there?"), "delivered");
    assert_eq!(world.status(&message)["state"], "queued");

    fs::rename(&moved, &socket).unwrap();
    drop(stand_in);
    world.reaches(&message, "delivered");
    assert_eq!(bob.count("hello"), 1);
}

#[test]
fn a_stopped_keeper_is_the_reason_and_needs_the_person_until_it_goes_on() {
    let (world, _ann, bob) = pair();
    let keeper = keeper_of(&world, "bob").into();
    signal(&keeper, Signal::STOP);
    let message = world.send("bob", "hello");
    for _ in ["this hub", "the next"] {
        world.reaches(&message, "unresponsive");
        assert_eq!(world.until("a need", || world.list(&["pending"]).pop())["kind"], "unresponsive");
        kill_hub(&world);
    }
    signal(&keeper, Signal::CONT);
    world.reaches(&message, "delivered");
    assert_eq!((bob.count("hello"), world.list(&["pending"]).len()), (1, 0));
}
