//! Which conversation an agent is in, and what a peer reads of it.

mod support;

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::time::{Duration, SystemTime};

use rusqlite::Connection;
use serde_json::{Value, json};
use support::{Scratch, StandIn, contracts};
use tieline_agents::{Excerpt, Transcript};

const ROOMY: usize = 10_000;

fn start(kind: &str, script: &str, home: &Scratch) -> (StandIn, Transcript) {
    let process = StandIn::start(kind, script, &home.path, &[("HOME", &home.path)]);
    let running = contracts().in_foreground(process.pid()).unwrap();
    (process, Transcript::follow(&running, &home.path).unwrap())
}

fn lines(records: impl IntoIterator<Item = Value>) -> String {
    records.into_iter().map(|record| format!("{record}\n")).collect()
}

fn shown(excerpt: &Excerpt) -> Vec<String> {
    excerpt.entries.iter().map(|it| format!("{:?} {}", it.role, it.text)).collect()
}

fn typed(text: &str) -> Value {
    json!({ "type": "user", "promptSource": "typed", "message": { "content": text } })
}

/// Moves a Claude Code to a new conversation, and returns its file.
fn enter(home: &Scratch, agent: &StandIn, id: &str) -> File {
    home.write(&format!(".claude/sessions/{}.json", agent.pid()), &json!({ "sessionId": id }).to_string());
    File::options().append(true).open(home.write(&format!(".claude/projects/-work/{id}.jsonl"), "")).unwrap()
}

#[test]
fn a_cursor_yields_what_is_new_in_the_current_conversation_and_nothing_else() {
    let home = Scratch::new();
    let (agent, mut transcript) = start("claude", "echo", &home);
    assert!(!transcript.is_found() && transcript.read_since(None, ROOMY).unwrap().entries.is_empty());
    let mut file = enter(&home, &agent, "one");
    assert!(transcript.is_found() && transcript.conversation().is_none());

    let content = json!([
        { "type": "thinking", "thinking": "hidden" },
        { "type": "text", "text": "On it" },
        { "type": "tool_use", "name": "Write", "input": { "content": "a\n\"b\"" } },
    ]);
    let half = lines([typed("later")]);
    write!(
        file,
        "{}{}",
        lines([typed("go"), json!({ "type": "assistant", "message": { "content": content } })]),
        &half[..9]
    )
    .unwrap();
    let first = transcript.read_since(None, ROOMY).unwrap();
    assert_eq!(shown(&first), ["Prompt go", "Assistant On it", "ToolCall Write\ncontent: a\n\"b\""]);
    assert_eq!((first.omitted, transcript.conversation()), (false, Some("one".into())));
    write!(file, "{}", &half[9..]).unwrap();
    assert_eq!(shown(&transcript.read_since(Some(&first.cursor), ROOMY).unwrap()), ["Prompt later"]);

    write!(enter(&home, &agent, "two"), "{}", lines([typed("anew")])).unwrap();
    assert_eq!(shown(&transcript.read_since(Some(&first.cursor), ROOMY).unwrap()), ["Prompt anew"]);
    assert_eq!(shown(&transcript.read_since(Some("one.jsonl-0"), ROOMY).unwrap()), ["Prompt anew"]);
    assert_eq!(transcript.read_since(Some("../one"), ROOMY).unwrap_err().kind(), ErrorKind::InvalidInput);
}

#[test]
fn a_gigabyte_yields_its_end_and_a_cut_splits_no_word() {
    let home = Scratch::new();
    let (agent, mut transcript) = start("claude", "echo", &home);
    let mut file = enter(&home, &agent, "one");
    file.set_len(1 << 30).unwrap();
    write!(file, "\n{}", lines(["older", "é key sk-0123456789 ends", "last"].map(typed))).unwrap();
    let whole = transcript.read_since(None, ROOMY).unwrap();
    assert_eq!((whole.entries.len(), whole.omitted), (3, true));
    assert_eq!(shown(&transcript.read_since(None, 24).unwrap()), ["Prompt é key […]", "Prompt last"]);
    let next = transcript.read_since(Some(&whole.cursor), 0).unwrap();
    assert_eq!(next, Excerpt { entries: Vec::new(), cursor: whole.cursor, omitted: false, missing: false });
}

#[test]
fn gemini_under_seatbelt_is_read_from_its_cache_folder() {
    let home = Scratch::new();
    let script = "SANDBOX=sandbox-exec exec -a gemini bash -c 'echo; read -r' -s";
    let (_agent, mut transcript) = start("gemini", script, &home);
    for (folder, id) in [(".cache/.gemini", "confined"), (".gemini", "free")] {
        let projects = json!({ "projects": { home.path.to_str().unwrap(): "own" } });
        home.write(&format!("{folder}/projects.json"), &projects.to_string());
        let said = json!({ "id": "2", "type": "gemini", "content": id });
        let session = lines([json!({ "sessionId": id, "kind": "main" }), said]);
        home.write(&format!("{folder}/tmp/own/chats/session-{id}.jsonl"), &session);
    }
    assert_eq!(shown(&transcript.read_since(None, ROOMY).unwrap()), ["Assistant confined"]);
}

#[test]
fn gemini_is_told_from_its_twin_by_its_briefing_or_else_is_not_read() {
    let home = Scratch::new();
    let folder = home.path.to_str().unwrap();
    home.write(".gemini/projects.json", &json!({ "projects": { folder: "own" } }).to_string());
    let briefed = "exec -a gemini bash -c 'echo; read -r' \"--include-directories=$HOME/briefing\"";
    let (first, mut marked) = start("gemini", briefed, &home);
    let (_second, mut unmarked) = start("gemini", "echo", &home);
    let session = |id: &str, included: &str, time: &str| {
        let context = format!("<session_context>\n  - {folder}/{included}\n");
        let said = json!({ "id": "2", "type": "gemini", "content": id });
        let mut grown = said.clone();
        grown["toolCalls"] = json!([{ "name": "ls", "args": {} }]);
        let header = json!({ "sessionId": id, "kind": "main" });
        let used = json!({ "$set": { "lastUpdated": time } });
        let text =
            lines([header, json!({ "type": "user", "content": [{ "text": context }] }), said, grown, used]);
        File::open(home.write(&format!(".gemini/tmp/own/chats/session-{id}.jsonl"), &text)).unwrap()
    };
    session("current", "briefing", "12:02");
    session("twin", "other", "12:03");
    session("summarised", "briefing", "12:01")
        .set_modified(SystemTime::now() + Duration::from_secs(60))
        .unwrap();

    assert_eq!(marked.conversation().unwrap(), "current");
    assert_eq!(shown(&marked.read_since(None, ROOMY).unwrap()), ["Assistant current", "ToolCall ls"]);
    assert!(unmarked.read_since(None, ROOMY).unwrap_err().to_string().contains("another Gemini CLI"));
    assert_eq!(unmarked.conversation(), None);
    drop(first);
    assert_eq!(unmarked.conversation().unwrap(), "twin");
}

#[test]
fn opencode_is_told_from_its_twin_by_its_title_and_a_part_is_read_once_it_has_ended() {
    let home = Scratch::new();
    let database = Connection::open(home.path.join("opencode.db")).unwrap();
    let contents = r#"
        CREATE TABLE session (id, title, time_updated, directory, parent_id, permission);
        CREATE TABLE message AS SELECT 'answer' AS id, '{"role":"assistant"}' AS data;
        CREATE TABLE part (message_id, session_id, time_updated, data);
        INSERT INTO part VALUES
            ('answer', 'own', 1, '{"type":"reasoning","text":"hidden","time":{"end":1}}'),
            ('answer', 'own', 2, '{"type":"tool","tool":"bash","state":{"input":{"command":"ls"}}}'),
            ('answer', 'own', 3, '{"type":"text","text":"Looking","time":{"end":3}}')"#;
    database.execute_batch(contents).unwrap();
    let sessions = "INSERT INTO session (id, title, time_updated, directory)
        VALUES ('own', 'Fix the cart and its tests', 1, ?1), ('twin', 'Other', 9e15, ?1)";
    database.execute(sessions, [home.path.to_str()]).unwrap();
    let [(_own, mut transcript), _twin] =
        [(); 2].map(|()| start("opencode", "exec 3<opencode.db; echo", &home));
    assert!(transcript.read_since(None, ROOMY).is_err());

    transcript.set_title("OC | Fix the cart…");
    let first = transcript.read_since(None, ROOMY).unwrap();
    assert_eq!(
        (shown(&first), transcript.conversation()),
        (vec!["Assistant Looking".into()], Some("own".into()))
    );
    let end = "UPDATE part SET time_updated = 4, data = json_set(data, '$.state.time.end', 4, '$.state.output', 'a')
        WHERE time_updated = 2";
    database.execute(end, []).unwrap();
    let next = transcript.read_since(Some(&first.cursor), ROOMY).unwrap();
    assert_eq!(shown(&next), ["ToolCall bash\ncommand: ls", "ToolResult a"]);
    transcript.set_title("OpenCode");
    assert_eq!(transcript.conversation(), None);
}
