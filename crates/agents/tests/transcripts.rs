//! Finding and reading an agent's own record. The lines in `transcripts/` have the shapes that the
//! real agents wrote, less the fields that no rule reads. In each, `m-9` marks what must not count.

mod support;

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::time::UNIX_EPOCH;

use rusqlite::{Connection, params};
use serde_json::{Value, json};
use support::{CLAUDE, CODEX, COPILOT, GEMINI, PI, Scratch, StandIn, child, contracts, eventually};
use tieline_agents::{Entry, Role, Transcript};

/// An agent whose home, working folder and terminal's files are all one scratch folder.
struct Agent {
    process: StandIn,
    transcript: Transcript,
}

impl Agent {
    fn start(kind: &str, script: &str, home: &Scratch) -> Agent {
        let variables = [("HOME", &*home.path), ("CLAUDE_CONFIG_DIR", &home.path.join("moved"))];
        let process = StandIn::start(kind, script, &home.path, &variables);
        let running = contracts().in_foreground(process.pid()).unwrap();
        Agent { transcript: Transcript::follow(&running, &home.path).unwrap(), process }
    }

    fn next(&mut self) -> Vec<Entry> {
        eventually(|| Some(self.transcript.poll("m-")).filter(|entries| !entries.is_empty()))
    }

    fn expect_nothing(&mut self) {
        assert_eq!(self.transcript.poll("m-"), []);
    }

    fn expect_the_recording(&mut self) {
        assert_eq!(self.next(), [prompt("m-1 typed"), printed(), prompt("m-3 later")]);
        self.expect_nothing();
    }
}

fn prompt(text: &str) -> Entry {
    Entry { role: Role::Prompt, text: text.to_owned() }
}

fn printed() -> Entry {
    Entry { role: Role::ToolResult, text: "m-2 \"printed\"\né".to_owned() }
}

fn held_in(folder: &Path, recording: &str) -> String {
    recording.replace("FOLDER", folder.to_str().unwrap())
}

/// A Claude Code in the conversation `one`, whose file does not exist yet.
fn claude() -> (Scratch, Agent) {
    let home = Scratch::new();
    let agent = Agent::start("claude", "echo", &home);
    switch_claude(&home, &agent, "one");
    (home, agent)
}

fn switch_claude(home: &Scratch, agent: &Agent, session: &str) {
    home.write(
        &format!("moved/sessions/{}.json", agent.process.pid()),
        &json!({ "sessionId": session }).to_string(),
    );
}

fn typed(text: &str) -> String {
    format!("{}\n", json!({ "type": "user", "promptSource": "typed", "message": { "content": text } }))
}

fn append(file: &Path, bytes: &[u8]) {
    File::options().append(true).open(file).unwrap().write_all(bytes).unwrap();
}

#[test]
fn claude_is_found_by_its_pointer_file_once_its_transcript_exists() {
    let (home, mut agent) = claude();
    home.write("moved/projects/-work/neighbour.jsonl", CLAUDE);
    agent.expect_nothing();
    home.write("moved/projects/-work/one.jsonl", CLAUDE);
    agent.expect_the_recording();
}

#[test]
fn a_cleared_conversation_is_left_and_a_resumed_one_is_not_read_twice() {
    let (home, mut agent) = claude();
    let first = home.write("moved/projects/-work/one.jsonl", &typed("m-1"));
    assert_eq!(agent.next(), [prompt("m-1")]);

    home.write("moved/projects/-work/two.jsonl", &typed("m-2"));
    switch_claude(&home, &agent, "two");
    assert_eq!(agent.next(), [prompt("m-2")]);
    append(&first, typed("m-3").as_bytes());
    agent.expect_nothing();

    switch_claude(&home, &agent, "one");
    assert_eq!(agent.next(), [prompt("m-3")]);
}

#[test]
fn a_line_counts_once_it_is_whole_even_if_the_agent_has_exited() {
    let (home, mut agent) = claude();
    let file = home.write("moved/projects/-work/one.jsonl", &typed("m-1"));
    agent.next();
    let line = typed("m-2 é");
    let (start, end) = line.as_bytes().split_at(line.find('é').unwrap() + 1);
    append(&file, typed("no needle").as_bytes());
    append(&file, b"m-9 \xff is not JSON\n");
    append(&file, start);
    agent.expect_nothing();
    append(&file, end);
    agent.process.child.kill().unwrap();
    agent.process.child.wait().unwrap();
    assert_eq!(agent.next(), [prompt("m-2 é")]);
}

#[test]
fn a_file_that_is_cut_short_or_replaced_is_read_from_its_start() {
    let (home, mut agent) = claude();
    let file = home.write("moved/projects/-work/one.jsonl", &typed("m-1, a long one"));
    agent.next();
    fs::write(&file, typed("m-2")).unwrap();
    assert_eq!(agent.next(), [prompt("m-2")]);
    fs::rename(home.write("new", &typed("m-3")), &file).unwrap();
    assert_eq!(agent.next(), [prompt("m-3")]);
}

#[test]
fn a_gigabyte_between_two_polls_is_read_a_little_at_a_time_and_hides_nothing() {
    let (home, mut agent) = claude();
    let path = home.write("moved/projects/-work/one.jsonl", &typed("m-1"));
    agent.next();
    let file = File::options().write(true).open(&path).unwrap();
    // The second lies across the end of a look.
    for (endless_line, text) in [(0, "m-2"), ((16 << 20) - 20, "m-3"), (1 << 30, "m-4")] {
        file.set_len(file.metadata().unwrap().len() + endless_line).unwrap();
        append(&path, format!("\n{}", typed(text)).as_bytes());
    }
    assert_eq!(agent.transcript.poll("m-"), [prompt("m-2"), prompt("m-4")]);
    for _ in 0..3 {
        assert_eq!(agent.transcript.poll(""), [], "what is old must not pass for a prompt just typed");
    }
    append(&path, typed("m-5").as_bytes());
    assert_eq!(agent.transcript.poll("m-"), [prompt("m-5")]);
    assert_eq!(agent.next(), [prompt("m-3")]);
    assert!(agent.transcript.is_behind());
}

#[test]
fn a_flood_of_records_takes_several_polls_and_a_line_too_long_is_passed_over() {
    let (home, mut agent) = claude();
    let texts: Vec<_> = (0..2500).map(|number| format!("m-{number}")).collect();
    let file =
        home.write("moved/projects/-work/one.jsonl", &String::from_iter(texts.iter().map(|it| typed(it))));
    let polls = [agent.next(), agent.next(), agent.next()];
    assert_eq!(polls.concat(), Vec::from_iter(texts.iter().map(|text| prompt(text))));
    assert!(!agent.transcript.is_behind());
    for part in typed(&format!("{} m-9", "x".repeat(9 << 20))).as_bytes().chunks(4 << 20) {
        append(&file, part);
        agent.expect_nothing();
    }
    append(&file, typed("m-2").as_bytes());
    assert_eq!(agent.next(), [prompt("m-2")]);
}

#[test]
fn a_pipe_in_place_of_a_file_is_not_waited_for() {
    let home = Scratch::new();
    home.write("moved/sessions/.keep", "");
    home.write("moved/projects/-work/.keep", "");
    let mut agent =
        Agent::start("claude", "mkfifo moved/sessions/$$.json moved/projects/-work/one.jsonl; echo", &home);
    assert!(!agent.transcript.is_found());
    fs::remove_file(home.path.join(format!("moved/sessions/{}.json", agent.process.pid()))).unwrap();
    switch_claude(&home, &agent, "one");
    assert!(!agent.transcript.is_found());
}

#[test]
fn codex_is_found_by_the_locks_of_its_native_process_less_subagents_and_child_agents() {
    let home = Scratch::new();
    let recording = held_in(&home.path, CODEX);
    let subagent =
        recording.replace(r#""source":"cli""#, r#""source":{"subagent":{"thread_spawn":{"depth":1}}}"#);
    for (thread, text) in
        [("own", &recording), ("sub", &subagent), ("child", &recording), ("neighbour", &recording)]
    {
        home.write(&format!(".codex/thread-writer-locks/{thread}.lock"), "");
        let text = if thread == "own" { text.clone() } else { text.replace("m-1", "m-9") };
        home.write(&format!(".codex/sessions/2026/12/25/rollout-2026-12-25T11-38-37-{thread}.jsonl"), &text);
    }
    let locks = ".codex/thread-writer-locks";
    let from_the_shell_tool = child("codex", &format!("exec 3<{locks}/child.lock 4<&-; echo"));
    let native =
        child("codex", &format!("exec 3<{locks}/own.lock 4<{locks}/sub.lock; set -m; {from_the_shell_tool}"));
    Agent::start("codex", &native, &home).expect_the_recording();
}

#[test]
fn codex_on_its_shared_server_is_found_among_this_folders_live_threads() {
    let home = Scratch::new();
    let mut agent = Agent::start("codex", "echo", &home);
    let write =
        |thread, text: &str| home.write(&format!(".codex/sessions/2026/12/25/rollout-{thread}.jsonl"), text);
    let recording = held_in(&home.path, CODEX);
    write("elsewhere", CODEX);
    write("exec", &recording.replace("codex-tui", "codex_exec"));
    File::open(write("old", &recording)).unwrap().set_modified(UNIX_EPOCH).unwrap();
    write("own", &recording);
    agent.expect_the_recording();
}

#[test]
fn copilot_is_found_by_the_session_that_it_holds() {
    let home = Scratch::new();
    for session in ["own", "neighbour"] {
        home.write(&format!("session-state/{session}/events.jsonl"), COPILOT);
    }
    Agent::start("copilot", "exec 3>session-state/own/inuse.$$.hold; echo", &home).expect_the_recording();
}

#[test]
fn gemini_is_found_among_its_projects_main_sessions() {
    let home = Scratch::new();
    let mut agent = Agent::start("gemini", "echo", &home);
    home.write(
        ".gemini/projects.json",
        &json!({ "projects": { home.path.to_str().unwrap(): "own" } }).to_string(),
    );
    home.write(".gemini/tmp/elsewhere/chats/session-1.jsonl", GEMINI);
    home.write(".gemini/tmp/own/chats/session-2.jsonl", &GEMINI.replace("main", "subagent"));
    home.write(".gemini/tmp/own/chats/session-3.jsonl", GEMINI);
    agent.expect_the_recording();
}

#[test]
fn pi_started_by_hand_is_found_among_this_folders_sessions() {
    let home = Scratch::new();
    let mut agent = Agent::start("pi", "echo", &home);
    home.write(".pi/agent/sessions/--elsewhere--/1.jsonl", PI);
    home.write(".pi/agent/sessions/--own--/2.jsonl", &held_in(&home.path, PI));
    agent.expect_the_recording();
}

#[test]
fn pi_started_by_hand_is_found_in_the_session_folder_that_its_settings_name() {
    let home = Scratch::new();
    home.write(".pi/agent/settings.json", r#"{ "sessionDir": "talks" }"#);
    let mut agent = Agent::start("pi", "echo", &home);
    home.write("talks/1.jsonl", &held_in(&home.path, PI));
    agent.expect_the_recording();
}

#[test]
fn pi_with_our_extension_is_found_by_its_own_record_alone() {
    let home = Scratch::new();
    let mut agent = Agent::start("pi", "echo", &home);
    home.write(".pi/agent/sessions/--own--/neighbour.jsonl", &held_in(&home.path, PI));
    let record = home.write("record.jsonl", PI);
    home.write(&format!("pi-{}.json", agent.process.pid()), &json!({ "record": record }).to_string());
    agent.expect_the_recording();
}

#[test]
fn opencode_counts_a_prompt_once_it_is_answered_and_a_tool_once_it_completes() {
    let home = Scratch::new();
    let database = Connection::open(home.path.join("opencode.db")).unwrap();
    let schema = "PRAGMA journal_mode = WAL;
        CREATE TABLE session (id TEXT PRIMARY KEY, parent_id TEXT, directory TEXT, permission TEXT);
        CREATE TABLE message (id TEXT PRIMARY KEY, session_id TEXT, time_created INTEGER, data TEXT);
        CREATE TABLE part (id TEXT PRIMARY KEY, message_id TEXT, session_id TEXT, time_updated INTEGER, data TEXT)";
    database.execute_batch(schema).unwrap();
    let sessions = r#"INSERT INTO session VALUES
        ('own', NULL, ?1, NULL), ('sub', 'own', ?1, NULL), ('elsewhere', NULL, '/other', NULL),
        ('child', NULL, ?1, '[{"permission":"plan_enter","pattern":"*","action":"deny"}]')"#;
    database.execute(sessions, [home.path.to_str()]).unwrap();
    let mut agent = Agent::start("opencode", "exec 3<opencode.db; echo", &home);
    let say = |session: &str, number: u8, message: Value, part: Value| {
        let id = format!("{session}{number}");
        let add_message = "REPLACE INTO message VALUES (?, ?, ?, ?)";
        database.execute(add_message, params![id, session, number, message]).unwrap();
        let add_part = "REPLACE INTO part VALUES (?1, ?1, ?2, (unixepoch() + 1) * 1000, ?3)";
        database.execute(add_part, params![id, session, part]).unwrap();
    };
    let answer = |session: &str, part| {
        say(session, 2, json!({ "role": "assistant", "parentID": format!("{session}1") }), part);
    };
    let text = |text: &str| json!({ "type": "text", "text": text });
    for session in ["sub", "elsewhere", "child"] {
        say(session, 1, json!({ "role": "user" }), text("m-9"));
        answer(session, text("done"));
    }
    say("own", 1, json!({ "role": "user" }), text("m-1 typed"));
    agent.expect_nothing();

    answer(
        "own",
        json!({ "type": "tool", "state": { "status": "running", "input": { "command": "show m-2" } } }),
    );
    say("own", 3, json!({ "role": "user" }), text("m-9 only queued"));
    assert_eq!(agent.next(), [prompt("m-1 typed")]);
    answer("own", json!({ "type": "tool", "state": { "status": "completed", "output": printed().text } }));
    assert_eq!(agent.next(), [printed()]);

    // What a poll has passed over must not prove a later prompt like it.
    say("own", 0, json!({ "role": "user" }), text("go on"));
    database.execute("UPDATE part SET time_updated = unixepoch('subsec') * 1000 - 2", []).unwrap();
    agent.expect_nothing();
    say("own", 1, json!({ "role": "user" }), text("m-1 typed"));
    assert_eq!(agent.transcript.poll(""), []);
}

#[test]
fn an_agent_started_from_the_shell_tool_is_not_taken_for_the_terminals() {
    // Each script leaves the mark by which its agent ties a process to a record.
    let claude = r#"echo "{\"sessionId\": \"NAME\"}" >moved/sessions/$$.json"#;
    let copilot = "exec 3>session-state/NAME/inuse.$$.hold";
    let pi = r#"echo "{\"record\": \"NAME.jsonl\"}" >pi-$$.json"#;
    for (kind, mark, record, recording) in [
        ("claude", claude, "moved/projects/-work/NAME.jsonl", CLAUDE),
        ("copilot", copilot, "session-state/NAME/events.jsonl", COPILOT),
        ("pi", pi, "NAME.jsonl", PI),
    ] {
        let home = Scratch::new();
        home.write("moved/sessions/.keep", "");
        home.write(&record.replace("NAME", "own"), recording);
        home.write(&record.replace("NAME", "child"), &recording.replace("m-1", "m-9"));
        let from_the_shell_tool = child(kind, &format!("{}; echo", mark.replace("NAME", "child")));
        let script = format!("{}; set -m; {from_the_shell_tool}", mark.replace("NAME", "own"));
        Agent::start(kind, &script, &home).expect_the_recording();
    }
}

#[test]
fn an_agent_with_no_record_has_nothing_to_follow() {
    let process = StandIn::start("scribe", "echo", Path::new("/"), &[]);
    let running = contracts().in_foreground(process.pid()).unwrap();
    assert!(Transcript::follow(&running, Path::new("/")).is_none());
}
