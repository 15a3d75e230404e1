//! The key that submits, as each agent's own key settings give it.

mod support;

use support::{Scratch, StandIn, contracts};
use tieline_agents::SubmitKey;

const CTRL_ENTER: &str = "\x1b[13;5u";
const CTRL_S: &str = "\x1b[115;5u";

fn key_of(kind: &str, files: &[(&str, &str)]) -> SubmitKey {
    let home = Scratch::new();
    for (name, text) in files {
        home.write(name, text);
    }
    let process = StandIn::start(kind, "echo", &home.path, &[("HOME", &home.path)]);
    contracts().in_foreground(process.pid()).unwrap().submit_key(&home.path)
}

fn other(bytes: &str) -> SubmitKey {
    SubmitKey::Other(bytes.to_owned())
}

fn claude(bindings: &str) -> SubmitKey {
    let settings = format!(r#"{{"bindings": [{{"context": "Chat", "bindings": {bindings}}}]}}"#);
    key_of("claude", &[(".claude/keybindings.json", &settings)])
}

#[test]
fn with_no_key_settings_it_is_enter() {
    for kind in ["claude", "codex", "gemini", "opencode", "copilot", "pi", "scribe"] {
        assert_eq!(key_of(kind, &[]), SubmitKey::Enter, "{kind}");
    }
}

#[test]
fn enter_is_kept_while_it_still_submits() {
    assert_eq!(claude(r#"{"ctrl+s": "chat:submit", "shift+enter": "chat:newline"}"#), SubmitKey::Enter);
    let either = "tui.keymap.composer.submit = ['ctrl-s', 'enter']";
    assert_eq!(key_of("codex", &[(".codex/config.toml", either)]), SubmitKey::Enter);
}

#[test]
fn a_key_may_have_any_spelling_or_be_a_chord() {
    assert_eq!(claude(r#"{"Return": "chat:newline", "Control+S": "chat:submit"}"#), other(CTRL_S));
    assert_eq!(claude(r#"{"enter": "chat:newline", "ctrl+x s": "chat:submit"}"#), other("\x1b[120;5us"));
    assert_eq!(claude(r#"{"enter": "chat:newline"}"#), other(CTRL_ENTER));
    let leader = r#"{"keybinds": {"leader": "ctrl+s", "input_submit": "<leader>return"}}"#;
    assert_eq!(key_of("opencode", &[(".config/opencode/tui.json", leader)]), other(&format!("{CTRL_S}\r")));
}

#[test]
fn a_file_as_an_editor_saves_it_gives_the_same_key() {
    let saved = "\u{feff}// Mine\r\n{\"keybinds\": {\r\n\"input_submit\": \"ctrl+s\",\r\n},}\r\n";
    assert_eq!(key_of("opencode", &[(".config/opencode/tui.jsonc", saved)]), other(CTRL_S));
}

#[test]
fn a_projects_key_comes_before_the_users() {
    let submit = |key| format!(r#"{{"keybinds": {{"input_submit": "{key}"}}}}"#);
    let files = [("tui.json", &*submit("ctrl+s")), (".config/opencode/tui.json", &*submit("ctrl+t"))];
    assert_eq!(key_of("opencode", &files), other(CTRL_S));
}

#[test]
fn where_no_key_can_be_pressed_the_cause_is_named() {
    let unknown = |cause: &str| SubmitKey::Unknown(cause.to_owned());
    let pi = |settings| key_of("pi", &[(".pi/agent/keybindings.json", settings)]);
    assert_eq!(pi(r#"{"tui.input.submit": "f9"}"#), unknown("its key settings submit with `f9`"));
    assert_eq!(
        pi(r#"{"tui.input.newLine": "enter"}"#),
        unknown("its key settings leave no key that submits")
    );
    assert_eq!(
        claude(r#"{"hyper+enter": "chat:newline"}"#),
        unknown("its key settings hold `hyper+enter`, which is not understood")
    );
}
