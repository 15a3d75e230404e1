//! Terminals that close and come back, what is stuck, and looking back.

mod activity;
mod diagnosis;
mod environment;
mod moved_files;
mod nudging;
mod permission;
mod quarantine;
mod removal;
mod resuming;

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;

use serde_json::json;

use crate::*;

/// A verb that only the page has, to a hub that is up.
#[track_caller]
fn call(world: &World, verb: Value) -> Value {
    let mut hub = UnixStream::connect(world.hub_socket()).unwrap();
    writeln!(hub, "{}", json!({ "as_agent": false, "command": { "person": verb } })).unwrap();
    let response = BufReader::new(hub).lines().next().expect("a response").unwrap();
    let outcome = serde_json::from_str::<Value>(&response).unwrap()["outcome"].take();
    outcome.get("Ok").unwrap_or_else(|| panic!("{outcome}")).clone()
}

#[track_caller]
fn activity(world: &World, topic: Option<&str>, search: &str) -> Vec<Value> {
    let page = call(world, json!({ "activity": { "topic": topic, "search": search, "limit": 500 } }));
    page["entries"].as_array().unwrap().clone()
}

/// One field of each row of a list, by its JSON pointer.
#[track_caller]
fn each(rows: impl Into<Value>, pointer: &str) -> Vec<Value> {
    let rows = rows.into();
    rows.as_array().unwrap().iter().map(|row| row.pointer(pointer).cloned().unwrap_or_default()).collect()
}

#[track_caller]
fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("no text: {value}"))
}

/// A request that has been delivered.
#[track_caller]
fn asked(world: &World, asker: &Fake, target: &str, question: &str) -> Value {
    world.reaches(&asker.ask(target, question), "delivered")
}

/// Returns its row of `ls`.
#[track_caller]
fn resumable(world: &World, target: &str) -> Value {
    world.until("a conversation to resume", || world.terminal(target).filter(|it| it["resumable"] == true))
}

/// Gives an agent its first prompt, and with that a conversation. Returns its row of `ls`.
#[track_caller]
fn in_conversation(world: &World, target: &str) -> Value {
    world.wait_for_state(target, "idle");
    world.reaches(&world.json(&["link", "send", target, "hello", "--no-reply"]), "delivered");
    resumable(world, target)
}

/// The conversation that a restarted fake agent was told to go on with.
fn resumed(fake: &Fake) -> Option<String> {
    fake.arguments().iter().find_map(|word| word.strip_prefix("--resume=")).map(str::to_owned)
}

/// That of a fake agent which has this row in `ls`.
fn first_conversation(terminal: &Value) -> Option<String> {
    Some(format!("{}-1", terminal["pid"]))
}
