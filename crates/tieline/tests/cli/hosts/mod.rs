//! Terminals on another machine, which is a real `sshd` with files, processes and a network of its own.

mod adding;
mod callers;
mod delivery;
mod lost_files;
mod outages;
mod team;

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;
use tieline_testkit::Host;

use crate::*;

/// shop/ann on the laptop, and devbox:api/bob.
fn far_pair() -> (World, Host, Fake, Fake) {
    let world = world();
    let host = world.host("devbox");
    let (ann, bob) =
        (world.fake(world.project("shop"), "ann"), world.fake_on(&host, host.project("api"), "bob"));
    (world, host, ann, bob)
}

/// One field of each row of a list.
fn each(rows: &[Value], field: &str) -> Vec<Value> {
    rows.iter().map(|row| row[field].clone()).collect()
}

/// The message whose envelope brought these words to the agent.
#[track_caller]
fn brought(agent: &Fake, words: &str) -> Value {
    let prompt = agent.wait_for_prompt(words);
    let (before, _) = prompt.split_once(words).unwrap();
    json!({ "id": before.split(' ').rfind(|word| word.starts_with("m-")).expect("an envelope") })
}

/// Returns with the wire silent, and the message's paste held in it.
#[track_caller]
fn send_and_hold_paste(world: &World, host: &Host, send: impl FnOnce() -> Value) -> Value {
    host.wire().silence();
    let message = send();
    let is_delivering = || world.status(&message)["state"] == "delivering";
    world.until("the hub to send the paste", || host.wire().trickle_unless(is_delivering));
    message
}

/// Runs `tieline-agent --json ARGS` on a host with the socket denied, as a sandbox does.
#[track_caller]
fn sandboxed(host: &Host, agent: &Fake, args: &[&str]) -> Outcome {
    let socket = host.sockets().join("hub.sock");
    let before = fs::metadata(&socket).unwrap().permissions();
    fs::set_permissions(&socket, fs::Permissions::from_mode(0o000)).unwrap();
    let outcome = agent.attempt(args);
    fs::set_permissions(&socket, before).unwrap();
    outcome
}
