//! `tieline-agent mcp`, driven by the official TypeScript SDK's client.

use serde_json::json;
use tieline_testkit::{mcp_client_command, shell_line};

use crate::*;

fn client(calls: &Value, server: &str) -> Vec<std::ffi::OsString> {
    [mcp_client_command(), vec![calls.to_string().into(), server.into(), "mcp".into()]].concat()
}

fn call(name: &str, arguments: Value) -> Value {
    json!({ "name": name, "arguments": arguments })
}

#[test]
fn the_agent_verbs_are_tools() {
    let (world, ann, bob) = pair();
    ann.work();
    let request = world.reaches(&bob.ask("ann", "a question"), "working");
    let calls = json!([
        call("whoami", json!({})),
        call("link_peers", json!({})),
        call("link_inbox", json!({})),
        call("link_show", json!({ "id": id(&request) })),
        call("link_send", json!({ "reply_to": id(&request), "text": "an answer" })),
        call("link_request", json!({ "target": "bob", "permissions": ["read-screen"] })),
        call("link_status", json!({})),
        call("link_cancel", json!({ "id": id(&request) })),
        call("link_send", json!({ "target": "nobody", "text": "x" })),
        call("link_send", json!({ "text": "x" })),
    ]);
    let session = ann.run(&shell_line(client(&calls, "tieline-agent"))).ok().json();

    let names: Vec<&Value> = session["tools"].as_array().unwrap().iter().map(|tool| &tool["name"]).collect();
    let verbs = [
        "link_cancel",
        "link_inbox",
        "link_peers",
        "link_request",
        "link_send",
        "link_show",
        "link_status",
        "whoami",
    ];
    assert_eq!(names, verbs);
    let expected = [
        (false, "You are api/ann"),
        (false, "shop/bob"),
        (false, "Tieline request m-"),
        (false, "a question"),
        (false, "reply m-"),
        (false, "asks for read access"),
        (false, "an answer"),
        (true, "You did not send"),
        (true, "Use one of: shop/bob."),
        (true, "Give either target or reply_to"),
    ];
    for (index, (is_error, text)) in expected.into_iter().enumerate() {
        let result = &session["results"][index];
        assert!(
            result["isError"] == is_error && result["content"][0]["text"].as_str().unwrap().contains(text),
            "{result}"
        );
    }
    world.reaches(&request, "answered");
    assert_eq!(bob.count("an answer"), 1);
}

#[test]
fn the_server_never_acts_as_the_person() {
    let (world, bob) = single();
    let words = client(&json!([call("link_send", json!({ "target": "bob", "text": "x" }))]), "tieline");
    let session = world.program(world.home(), &words[0]).args(&words[1..]).run().ok().json();
    assert_eq!(session["results"][0]["structuredContent"]["error"]["code"], "unknown_caller");
    assert_eq!(bob.typed(), "");
}
